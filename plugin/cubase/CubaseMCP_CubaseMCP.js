// castoff's MIDI Remote script: Cubase's end of Bridge Protocol v1, over SysEx.
//
// Cubase runs scripts in Duktape, so this is ES5. It must stay one file, and the driver's names
// must match its path, CubaseMCP/CubaseMCP/CubaseMCP_CubaseMCP.js.
//
// Everything known about the transport comes from callbacks on Cubase's own host values. The
// script's variables are only for writing: they echo a write even when Cubase ignores it.

var HEADER = [0xf0, 0x7d, 0x43, 0x4d, 0x43, 0x50, 0x01];
var END = 0xf7;
var MAX_JSON_BYTES = 65536;
// How long before an activation a report can still be taken as part of it.
var EARLY_REPORT_MS = 1000;
// Bars, beats, sixteenths and ticks. The format's label is localized, so only the shape tells.
var MUSICAL_TIME = /^\s*(-?\d+)\.\s*(\d+)\.\s*\d+\.\s*\d+\s*$/;

// The clock is mixed in because two engines may seed their random numbers alike.
var INSTANCE_ID = Date.now().toString(36) + '-' + Math.random().toString(36).slice(2, 12);

var driver = require('midiremote_api_v1').makeDeviceDriver('CubaseMCP', 'CubaseMCP', 'castoff');
var input = driver.mPorts.makeMidiInput('Cubase MCP To Cubase');
var output = driver.mPorts.makeMidiOutput('Cubase MCP From Cubase');
driver.makeDetectionUnit()
    .detectPortPair(input, output)
    .expectInputNameContains('Cubase MCP To Cubase')
    .expectOutputNameContains('Cubase MCP From Cubase');

var page = driver.mMapping.makePage('Transport');
var transport = page.mHostAccess.mTransport;

// What Cubase has shown since the page was activated, each value null until it is reported.
// Null as a whole while the page is inactive: globals outlive a device, and this must not.
var shown = null;
// The command that waits for Cubase to show its goal.
var waiting = null;
// Reports that came while the page was inactive. Cubase can make them just ahead of activating.
var early = {};

// Frames

function isObject(value) {
    return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function isText(value) {
    return typeof value === 'string' && value !== '';
}

function hasKeys(value, sortedKeys) {
    return isObject(value) &&
        JSON.stringify(Object.keys(value).sort()) === JSON.stringify(sortedKeys);
}

// The JSON value in a frame, or null if the frame is foreign or damaged.
function readFrame(bytes) {
    var end = bytes.length - 1;
    var length = (end - HEADER.length) / 2;
    var ours = HEADER.every(function (expected, i) { return bytes[i] === expected; });
    if (!ours || bytes[end] !== END || length % 1 !== 0 || length > MAX_JSON_BYTES) {
        return null;
    }
    var escaped = [];
    for (var i = HEADER.length; i < end; i += 2) {
        if (bytes[i] > 15 || bytes[i + 1] > 15) {
            return null;
        }
        escaped.push('%' + bytes[i].toString(16) + bytes[i + 1].toString(16));
    }
    try {
        // ES5's only UTF-8 decoder.
        return JSON.parse(decodeURIComponent(escaped.join('')));
    } catch (error) {
        return null;
    }
}

function send(device, message) {
    message.version = 1;
    var json = JSON.stringify({
        midi_transport_version: 1,
        source_instance_id: INSTANCE_ID,
        message: message
    }).replace(/[^\x00-\x7f]/g, function (unit) {
        // With JSON's own escapes, each character is one byte of UTF-8.
        return '\\u' + ('000' + unit.charCodeAt(0).toString(16)).slice(-4);
    });
    if (json.length > MAX_JSON_BYTES) {
        return; // Only a huge id does this, and no reply can do without the id.
    }
    var bytes = HEADER.slice();
    for (var i = 0; i < json.length; i++) {
        bytes.push(json.charCodeAt(i) >> 4, json.charCodeAt(i) & 15);
    }
    bytes.push(END);
    output.sendMidi(device, bytes);
}

function respond(device, id, result) {
    send(device, { type: 'response', id: id, result: result });
}

// Messages are short, because a Windows MIDI buffer may hold only 1,024 bytes of a frame.
function refuse(device, id, code, message) {
    send(device, { type: 'error', id: id, error: { code: code, message: message } });
}

function announce(device, event, data) {
    send(device, { type: 'event', event: event, data: data });
}

// What Cubase shows

function transportIsKnown() {
    return shown.playing !== null && shown.recording !== null;
}

function report(device, field, value) {
    if (shown === null) {
        early[field] = { value: value, time: Date.now() };
        return;
    }
    if (shown[field] === value) {
        return;
    }
    shown[field] = value;
    if (field === 'tempo' && value !== null) {
        announce(device, 'tempo.changed', { tempo: value });
    } else if ((field === 'playing' || field === 'recording') && transportIsKnown()) {
        announce(device, 'transport.changed', {
            playing: shown.playing,
            recording: shown.recording
        });
        if (waiting !== null && waiting.reached()) {
            var id = waiting.id;
            waiting = null;
            respond(device, id, {});
        }
    }
}

function watchSwitch(hostValue, field) {
    hostValue.mOnProcessValueChange = function (device, mapping, value) {
        report(device, field, typeof value === 'number' && isFinite(value) ? value >= 0.5 : null);
    };
}

function watchLocator(display, field) {
    display.mTransportLocator.mOnChange = function (device, mapping, time) {
        // Ticks are left out: the display counts them within a sixteenth, at a resolution that
        // the user sets and the API does not give.
        var parts = MUSICAL_TIME.exec(time);
        report(device, field, parts && { bars: Number(parts[1]), beats: Number(parts[2]) });
    };
}

watchSwitch(transport.mValue.mStart, 'playing');
watchSwitch(transport.mValue.mRecord, 'recording');
watchLocator(transport.mTimeDisplay.mPrimary, 'primaryPosition');
watchLocator(transport.mTimeDisplay.mSecondary, 'secondaryPosition');
transport.mTimeDisplay.mOnChangeTempoBPM = function (device, mapping, bpm) {
    report(device, 'tempo', typeof bpm === 'number' && isFinite(bpm) && bpm > 0 ? bpm : null);
};

page.mOnActivate = function (device) {
    shown = {
        playing: null,
        recording: null,
        tempo: null,
        primaryPosition: null,
        secondaryPosition: null
    };
    Object.keys(early).forEach(function (field) {
        if (Date.now() - early[field].time <= EARLY_REPORT_MS) {
            shown[field] = early[field].value;
        }
    });
    early = {};
    waiting = null;
    announce(device, 'connection.changed', { connected: true });
};

function deactivate(device) {
    var wasActive = shown !== null;
    shown = waiting = null;
    early = {};
    if (wasActive) {
        announce(device, 'connection.changed', { connected: false });
    }
}

page.mOnDeactivate = deactivate;
driver.mOnDeactivate = deactivate;

// Methods

function needsTransport(method) {
    return function (device, id) {
        if (transportIsKnown()) {
            method(device, id);
        } else {
            refuse(device, id, 'BUSY', 'Cubase has not yet reported its transport state.');
        }
    };
}

function command(name, hostValue, reached) {
    // A plain binding sets the host value, where a toggle or increment() might flip it.
    var variable = driver.mSurface.makeCustomValueVariable(name);
    page.makeValueBinding(variable, hostValue);
    return needsTransport(function (device, id) {
        if (reached()) {
            respond(device, id, {});
            return;
        }
        waiting = { id: id, reached: reached }; // First, as Cubase may call back during the write.
        // An ignored write leaves the variable at 1, and 1 again would be no change. Going by way
        // of 0 could switch off what a slow Cubase has only just switched on.
        variable.setProcessValue(device, variable.getProcessValue(device) === 1 ? 0.99 : 1);
    });
}

var METHODS = {
    'system.discover': function (device, id) {
        respond(device, id, { instance_id: INSTANCE_ID });
    },
    'system.get_status': function (device, id) {
        respond(device, id, {
            connected: true,
            project_open: null, // The API cannot tell.
            playing: shown.playing,
            recording: shown.recording,
            tempo: shown.tempo
        });
    },
    'transport.get': needsTransport(function (device, id) {
        respond(device, id, {
            playing: shown.playing,
            recording: shown.recording,
            tempo: shown.tempo,
            position: shown.primaryPosition || shown.secondaryPosition
        });
    }),
    'transport.play': command('play', transport.mValue.mStart, function () {
        return shown.playing;
    }),
    'transport.stop': command('stop', transport.mValue.mStop, function () {
        return !shown.playing && !shown.recording;
    }),
    'transport.record': command('record', transport.mValue.mRecord, function () {
        return shown.recording;
    }),
    'capabilities.get': function (device, id) {
        respond(device, id, {
            transport: { read: true, write: true },
            tracks: {
                list: false, select: false, mute: false, solo: false, volume: false, pan: false
            },
            markers: false,
            commands: false,
            audio_analysis: false,
            plugin_parameters: false
        });
    }
};

// The request in a frame, or null unless it is meant for this instance and can be answered.
function requestIn(bytes) {
    var frame = readFrame(bytes);
    if (!hasKeys(frame, ['message', 'midi_transport_version', 'target_instance_id']) ||
            frame.midi_transport_version !== 1 || !isObject(frame.message)) {
        return null;
    }
    var request = frame.message;
    var target = request.method === 'system.discover' ? null : INSTANCE_ID;
    var mine = frame.target_instance_id === target && request.type === 'request';
    return mine && isText(request.id) ? request : null;
}

input.mOnSysex = function (device, bytes) {
    var request = requestIn(bytes);
    if (request === null) {
        return;
    }
    var id = request.id;
    waiting = null; // Whoever sends a new request has given up on the last.
    if (!hasKeys(request, ['id', 'method', 'params', 'type', 'version']) ||
            request.version !== 1 || !isText(request.method) || !isObject(request.params)) {
        refuse(device, id, 'PROTOCOL_ERROR', 'This is not a request of protocol version 1.');
    } else if (shown === null) {
        refuse(device, id, 'NOT_CONNECTED', 'The CubaseMCP mapping page is not active in Cubase.');
    } else if (!Object.prototype.hasOwnProperty.call(METHODS, request.method)) {
        refuse(device, id, 'NOT_SUPPORTED', 'The script has no such method.');
    } else if (Object.keys(request.params).length > 0) {
        refuse(device, id, 'INVALID_ARGUMENT', 'The method takes no parameters.');
    } else {
        try {
            METHODS[request.method](device, id);
        } catch (error) {
            waiting = null;
            refuse(device, id, 'INTERNAL_ERROR', 'Cubase raised ' + String(error).slice(0, 100));
        }
    }
};
