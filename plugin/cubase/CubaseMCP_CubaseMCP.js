// castoff's MIDI Remote script: Cubase's end of Bridge Protocol v1, over SysEx.
//
// Cubase runs scripts in Duktape, so this is ES5. It must stay one file, and the driver's names
// must match its path, CubaseMCP/CubaseMCP/CubaseMCP_CubaseMCP.js.
//
// Three rules hold throughout:
//
// - Stop is written unless Cubase has shown that it is stopped. It waits for no other report.
// - Only what comes from Cubase is shown. Steinberg promises no report, so each value is taken from
//   wherever it turns up: the host value's callback, the bound variable's, or the variable itself.
//   A variable also echoes a write that Cubase ignored, and an echo shows nothing.
// - Cubase 12 gives a script no timer. So the castoff.* methods answer at once, and the server
//   reads back what they wrote.

var HEADER = [0xf0, 0x7d, 0x43, 0x4d, 0x43, 0x50, 0x01];
var END = 0xf7;
// The protocol's limit on a message.
var MAX_JSON_BYTES = 65536;
// A Windows MIDI buffer may hold no more than this of a frame.
var FRAME_LIMIT = 1024;
// With texts cut to these sizes, every reply fits a frame beside a request id of 64 bytes.
var NAME_BYTES = 80;
var DISPLAY_BYTES = 24;
var EXCEPTION_BYTES = 100;
// A server that is not reading keeps 64 frames, and after more it refuses even Stop.
var MAX_EVENTS_BETWEEN_REQUESTS = 32;
// How long before an activation a report can still be taken as part of it.
var EARLY_REPORT_MS = 1000;
// Names and values reach a bank one by one, and nothing marks the last. This much quiet is a guess.
var SETTLE_MS = 300;
// A bank cannot be paged safely, so there is one, as wide as a large mix.
var CHANNEL_SLOTS = 64;
// The Quick Controls of a track.
var CONTROL_SLOTS = 8;
// A switch is on from here up.
var ON = 0.5;
// A variable may keep single precision, so values this close are the same.
var SAME = 1e-6;
// Enough to count as a change of a variable, and too little to flip a switch or be heard.
var NUDGE = 0.001;
// Finer than any fader's step, and short on the wire.
var DECIMALS = 4;
// Bars, beats, sixteenths and ticks. The format's label is localized, so only the shape tells.
var MUSICAL_TIME = /^\s*(-?\d{1,6})\.\s*(\d{1,3})\.\s*(\d{1,3})\.\s*(\d{1,5})\s*$/;
// All in the category Transport. None opens a dialog, deletes or undoes.
var COMMANDS = [
    'Return to Zero', 'Insert Marker', 'Locate Next Marker', 'Locate Previous Marker',
    'To Marker 1', 'To Marker 2', 'To Marker 3', 'To Marker 4', 'To Marker 5',
    'To Marker 6', 'To Marker 7', 'To Marker 8', 'To Marker 9'
];

// castoff's server knows this script by the prefix. The clock is mixed in because two engines may
// seed their random numbers alike.
var INSTANCE_ID = 'castoff-' + Date.now().toString(36).slice(-6) +
    Math.random().toString(36).slice(2, 8);

var driver = require('midiremote_api_v1').makeDeviceDriver('CubaseMCP', 'CubaseMCP', 'castoff');
var input = driver.mPorts.makeMidiInput('Cubase MCP To Cubase');
var output = driver.mPorts.makeMidiOutput('Cubase MCP From Cubase');
driver.makeDetectionUnit()
    .detectPortPair(input, output)
    .expectInputNameContains('Cubase MCP To Cubase')
    .expectOutputNameContains('Cubase MCP From Cubase');

// Saved controllers find the page by its name, so the name must never change.
var page = driver.mMapping.makePage('Transport');
var host = page.mHostAccess;
var transport = host.mTransport;

// Text and frames

function isObject(value) {
    return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function isText(value) {
    return typeof value === 'string' && value !== '';
}

function isNumber(value) {
    return typeof value === 'number' && isFinite(value);
}

function has(object, key) {
    return Object.prototype.hasOwnProperty.call(object, key);
}

function hasKeys(value, sortedKeys) {
    return isObject(value) &&
        JSON.stringify(Object.keys(value).sort()) === JSON.stringify(sortedKeys);
}

// Encode a value as the bytes of its JSON in UTF-8.
function jsonBytes(value) {
    // ES5's only UTF-8 encoder throws on half a surrogate pair, so surrogates go as escapes.
    var json = JSON.stringify(value).replace(/[\ud800-\udfff]/g, function (unit) {
        return '\\u' + unit.charCodeAt(0).toString(16);
    });
    var escaped = encodeURIComponent(json);
    var bytes = [];
    for (var i = 0; i < escaped.length; i++) {
        if (escaped.charAt(i) === '%') {
            bytes.push(parseInt(escaped.slice(i + 1, i + 3), 16));
            i += 2;
        } else {
            bytes.push(escaped.charCodeAt(i));
        }
    }
    return bytes;
}

// Split a text into whole characters, each in UTF-16 as a decoded request would spell it.
function characters(text) {
    return (text.match(/[\ud800-\udbff][\udc00-\udfff]|[\s\S]/g) || []).map(function (character) {
        // Duktape keeps a character that the host gave it in UTF-8 as one unit, however high.
        var beyond = character.charCodeAt(0) - 0x10000;
        if (beyond >= 0) {
            return String.fromCharCode(0xd800 + (beyond >> 10), 0xdc00 + (beyond & 0x3ff));
        }
        return /^[\ud800-\udfff]$/.test(character) ? '\ufffd' : character;
    });
}

// Cut a text from Cubase to so many bytes of JSON, between characters.
function shorten(text, maxBytes) {
    if (/^[ !#-[\]-~]*$/.test(text)) {
        return text.slice(0, maxBytes); // Plain ASCII: a callback at activation must be quick.
    }
    var bytes = 0;
    return characters(text.slice(0, maxBytes)).filter(function (character) {
        bytes += jsonBytes(character).length - '""'.length;
        return bytes <= maxBytes;
    }).join('');
}

// Decode the JSON value in a frame, or give null if the frame is foreign or damaged.
function readFrame(bytes) {
    var end = bytes.length - 1;
    var length = (end - HEADER.length) / 2;
    var ours = HEADER.every(function (expected, i) { return bytes[i] === expected; });
    if (!ours || bytes[end] !== END || length % 1 !== 0 || length > MAX_JSON_BYTES) {
        return null;
    }
    var escaped = [];
    for (var i = HEADER.length; i < end; i += 2) {
        if (bytes[i] > 0x0f || bytes[i + 1] > 0x0f) {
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

// Make the frame that carries a message, two nibbles for each byte of JSON.
function makeFrame(message) {
    message.version = 1;
    var wrapped = { midi_transport_version: 1, source_instance_id: INSTANCE_ID, message: message };
    var json = jsonBytes(wrapped);
    var frame = HEADER.slice();
    for (var i = 0; i < json.length; i++) {
        frame.push(json[i] >> 4, json[i] & 0x0f);
    }
    frame.push(END);
    return frame;
}

// Send a message, unless a huge id makes it too long for the protocol: no reply can do without it.
function send(state, message) {
    var frame = makeFrame(message);
    if (frame.length <= HEADER.length + 2 * MAX_JSON_BYTES + 1) {
        output.sendMidi(state.device, frame);
    }
}

function response(id, result) {
    return { type: 'response', id: id, result: result };
}

// What a method throws to answer with one of the protocol's errors.
function Refusal(code, message) {
    this.code = code;
    this.message = message;
}

// Send an event about the transport, unless so many have gone unread that they could do harm.
function announce(state, event, data) {
    if (state.active && ++state.events <= MAX_EVENTS_BETWEEN_REQUESTS) {
        send(state, { type: 'event', event: event, data: data });
    }
}

// The state of each device

// Globals are shared by every device of this driver, and a device itself can keep only text. So
// each device keeps its position in this list.
var states = [];
// Counts changes of names. The random start keeps a number from before a reload from matching.
var lastGeneration = Math.floor(Math.random() * 1e6);

// Find a device's state, or start one.
function stateOf(device) {
    var key = device.getState(INSTANCE_ID);
    if (!key) {
        key = String(states.length);
        device.setState(INSTANCE_ID, key);
        states.push(forget({ active: false, variables: {}, events: 0, lastReport: 0 }));
    }
    states[key].device = device;
    return states[key];
}

// Drop all that Cubase has shown. What the variables hold outlasts this, as the variables do.
function forget(state) {
    state.shown = {};    // What Cubase has reported, by key.
    state.fromHost = {}; // The keys whose host value calls back, so that silence means no change.
    state.asked = {};    // The keys that were written, and not reported since.
    state.banks = {};    // Each bank's generation, and when its names last changed.
    state.reportsZeros = false;
    state.stopSent = false;
    state.waiting = null; // The command that waits for Cubase to show its goal.
    return state;
}

// Give what Cubase has reported under a key, or null.
function shown(state, key) {
    return has(state.shown, key) ? state.shown[key] : null;
}

// Drop the reports of an inactive page, unless they are so fresh that they belong to an activation.
function dropOldReports(state) {
    if (Date.now() - state.lastReport > EARLY_REPORT_MS) {
        forget(state);
    }
}

// Find the state that a report from Cubase goes into. It can come just ahead of the activation.
function reporting(device) {
    var state = stateOf(device);
    if (!state.active) {
        dropOldReports(state);
        state.lastReport = Date.now();
    }
    return state;
}

// Links: host values, each with the variable that is bound to it

var links = {};

function same(a, b) {
    return Math.abs(a - b) <= SAME;
}

function asSwitch(value) {
    return value >= ON;
}

function asLevel(value) {
    return Number(value.toFixed(DECIMALS));
}

// Give what a link's variable was last seen to hold, and the values last written to it.
function memory(state, key) {
    state.variables[key] = state.variables[key] || { held: 0, written: [] };
    return state.variables[key];
}

// Take a link's value as Cubase's own.
function report(state, key, value) {
    var before = shown(state, key);
    state.shown[key] = isNumber(value) ? links[key].read(value) : null;
    delete state.asked[key];
    if (TRANSPORT_SWITCHES.indexOf(key) >= 0) {
        transportReported(state, key, before);
    }
}

// Take a variable's value as a report, unless it is what the script wrote.
function hearVariable(state, key, value) {
    var variable = memory(state, key);
    variable.held = value;
    if (!variable.written.some(function (written) { return same(written, value); })) {
        variable.written = [];
        report(state, key, value);
    }
}

// Read a link's variable. One that cannot be read counts as unchanged: nothing may hold up Stop.
function peek(state, key) {
    try {
        var value = links[key].variable.getProcessValue(state.device);
        return isNumber(value) ? value : memory(state, key).held;
    } catch (error) {
        return memory(state, key).held;
    }
}

// Give a link's value, after looking whether Cubase has changed its variable without calling back.
// A variable starts at 0, so a 0 that has always been there shows nothing.
function look(state, key) {
    var value = peek(state, key);
    if (!same(value, memory(state, key).held)) {
        hearVariable(state, key, value);
    }
    return shown(state, key);
}

// Bind a variable to a host value, and listen to both. `read` turns 0 to 1 into what is shown.
function link(key, hostValue, read) {
    var variable = driver.mSurface.makeCustomValueVariable(key);
    // A plain binding sets the host value, where a toggle or increment() might flip it.
    page.makeValueBinding(variable, hostValue);
    links[key] = { variable: variable, read: read };
    hostValue.mOnProcessValueChange = function (device, mapping, value) {
        var state = reporting(device);
        state.fromHost[key] = true;
        state.reportsZeros = state.reportsZeros || value === 0;
        report(state, key, value);
    };
    variable.mOnProcessValueChange = function (device, value) {
        hearVariable(reporting(device), key, value);
    };
    return variable;
}

// Link a value from 0 to 1, and keep the text that Cubase displays for it.
function linkLevel(key, hostValue) {
    function showText(device, text, units) {
        var words = [text, units].filter(isText).join(' ').trim();
        reporting(device).shown[key + '.text'] = shorten(words, DISPLAY_BYTES) || null;
    }
    var variable = link(key, hostValue, asLevel);
    variable.mOnDisplayValueChange = showText;
    hostValue.mOnDisplayValueChange = function (device, mapping, text, units) {
        showText(device, text, units);
    };
    return variable;
}

// Write values to a link's variable, one after the other.
function write(state, key, values) {
    var silenceMeansNo = state.fromHost[key] && (state.reportsZeros || values[0] > NUDGE);
    if (!silenceMeansNo) {
        delete state.shown[key]; // If Cubase obeys, only an echo may come of it.
    }
    // All this comes first, as Cubase may call back during the write.
    state.asked[key] = true;
    memory(state, key).written = values;
    values.forEach(function (value) {
        links[key].variable.setProcessValue(state.device, value);
    });
}

// Give a value that is as good as this one, but is a change for a variable that holds this one.
function beside(value) {
    return value >= ON ? value - NUDGE : value + NUDGE;
}

// Set a switch or a level, unless Cubase shows that value and no other is on its way.
function set(state, key, wanted) {
    if (look(state, key) !== wanted || state.asked[key]) {
        var value = Number(wanted);
        write(state, key, same(peek(state, key), value) ? [beside(value), value] : [value]);
    }
}

// Press a button of the transport with a single write, since Stop acts on each one. Going by way
// of 0 could switch off what a slow Cubase has only just switched on.
function press(state, key) {
    write(state, key, [same(peek(state, key), 1) ? beside(1) : 1]);
}

// Play, stop and record

var TRANSPORT_SWITCHES = ['stopped', 'playing', 'recording'];

link('playing', transport.mValue.mStart, asSwitch);
link('stopped', transport.mValue.mStop, asSwitch);
link('recording', transport.mValue.mRecord, asSwitch);

function lookAtTransport(state) {
    TRANSPORT_SWITCHES.forEach(function (key) { look(state, key); });
}

function transportIsKnown(state) {
    return shown(state, 'playing') !== null && shown(state, 'recording') !== null;
}

// Fill in what Cubase's Stop button tells of Play and Record, which may never report themselves.
function learnFromStop(state, wasStopped) {
    if (shown(state, 'stopped')) {
        ['playing', 'recording'].forEach(function (key) {
            if (shown(state, key) === null || !(state.fromHost[key] && state.reportsZeros)) {
                state.shown[key] = false;
            }
        });
    } else if (wasStopped && state.asked.playing && shown(state, 'playing') === null) {
        state.shown.playing = true;
        delete state.asked.playing;
    }
}

// Act on a report of Play, Stop or Record: announce a change, and answer a command that waits.
function transportReported(state, key, before) {
    if (key === 'stopped') {
        learnFromStop(state, before);
    } else if (key === 'playing' && shown(state, key) === false && state.asked.stopped) {
        // The Stop itself may only have echoed, but Cubase has obeyed it.
        state.shown.stopped = true;
        state.shown.recording = Boolean(shown(state, 'recording'));
    }
    var now = { playing: shown(state, 'playing'), recording: shown(state, 'recording') };
    if (transportIsKnown(state) && JSON.stringify(now) !== state.shown.announced) {
        state.shown.announced = JSON.stringify(now);
        announce(state, 'transport.changed', now);
    }
    answerIfReached(state);
}

function answerIfReached(state) {
    var waiting = state.waiting;
    if (waiting !== null && shows(state, waiting.goal)) {
        state.waiting = null;
        send(state, response(waiting.id, {}));
    }
}

function shows(state, goal) {
    return Object.keys(goal).every(function (key) { return shown(state, key) === goal[key]; });
}

// Press a button, and answer once Cubase shows the goal. A server that sends `or_unconfirmed` gets
// `confirmed: false` at once where no report can be counted on. Any other would read that as done.
function pressFor(state, request, button, goal) {
    state.waiting = { id: request.id, goal: goal };
    press(state, button);
    lookAtTransport(state);
    answerIfReached(state);
    var willReport = Object.keys(goal).every(function (key) { return state.fromHost[key]; });
    if (state.waiting !== null && request.params.or_unconfirmed && !willReport) {
        state.waiting = null;
        return { confirmed: false };
    }
    return null;
}

function play(state, request) {
    if (shown(state, 'playing')) {
        return {};
    }
    if (shown(state, 'recording')) {
        throw new Refusal('BUSY', RECORDING);
    }
    return pressFor(state, request, 'playing', { playing: true });
}

function record(state, request) {
    var goal = { recording: true };
    return shows(state, goal) ? {} : pressFor(state, request, 'recording', goal);
}

// Write Stop, unless Cubase shows that it is stopped and has no Play or Record still to obey. That
// one exception is there because a second Stop moves the cursor back.
function stop(state, request) {
    var goal = { playing: false, recording: false };
    if (shows(state, goal) && !state.asked.playing && !state.asked.recording) {
        return {};
    }
    var result = pressFor(state, request, 'stopped', goal);
    if (!shown(state, 'playing')) { // While it runs on, it may also be recording as it was asked.
        delete state.asked.playing;
        delete state.asked.recording;
    }
    state.stopSent = true;
    return result;
}

var RECORDING = 'Cubase is recording, so nothing was changed. cubase_stop ends the recording.';

// Refuse a write during a recording, and where a recording cannot be ruled out. A Cubase that has
// reported Play would have reported Record with it, and a Stop has ended what ran before.
function refuseWhileRecording(state) {
    var recording = shown(state, 'recording');
    if (recording) {
        throw new Refusal('BUSY', RECORDING);
    }
    var unheard = recording === null && shown(state, 'playing') === null && !state.stopSent;
    if (unheard || state.asked.recording) {
        throw new Refusal('BUSY', 'Cubase may be recording: it has not said. Nothing was ' +
            'changed. If the user is not recording, call cubase_stop and try again.');
    }
}

// Tempo, cursor and loop

var DISPLAYS = ['mPrimary', 'mSecondary'];
// Each time that a display holds, by its key.
var TIMES = { cursor: 'mTransportLocator', left: 'mCycleLocatorLeft', right: 'mCycleLocatorRight' };

// Keep one of a display's times as [bars, beats, sixteenths, ticks], and whether it shows bars.
function watchTime(display, key) {
    var time = transport.mTimeDisplay[display][TIMES[key]];
    if (time) { // Cubase 12's reference names none of them.
        time.mOnChange = function (device, mapping, text) {
            var state = reporting(device);
            var parts = MUSICAL_TIME.exec(text);
            state.shown[display + '.' + key] = parts && parts.slice(1).map(Number);
            state.shown[display] = isText(text) ? parts !== null : null;
        };
    }
}

// Choose the display that shows bars, or else one that still may. Null if neither can.
function barDisplay(state) {
    function showing(bars) {
        return DISPLAYS.filter(function (display) { return shown(state, display) === bars; })[0];
    }
    return showing(true) || showing(null) || null;
}

function shownTime(state, key) {
    return shown(state, barDisplay(state) + '.' + key);
}

// Move the cursor or a locator. A display takes a time only as text in its own format.
function setTime(state, display, key, bar, beat) {
    var time = transport.mTimeDisplay[display][TIMES[key]];
    time.setTime(state.mapping, bar + '. ' + beat + '. 1. 0');
}

// Move the loop's ends in an order that never crosses them, wherever they were.
function setLoop(state, display, bar, beat, endBar) {
    var left = shownTime(state, 'left');
    if (left === null || left[0] >= endBar) {
        // Towards the start is safe for the left end, and from there the right end is free.
        setTime(state, display, 'left', left === null ? Math.min(bar, 1) : bar, 1);
    }
    setTime(state, display, 'right', endBar, 1);
    setTime(state, display, 'left', bar, beat);
}

// Move the cursor. With `end_bar`, also loop from there to the start of that bar.
function locate(state, request) {
    var to = request.params;
    var display = barDisplay(state);
    if (display === null) {
        throw new Refusal('NOT_SUPPORTED', 'Neither of Cubase\'s time displays shows bars. Set ' +
            'the primary or the secondary one to Bars+Beats.');
    }
    if (has(to, 'end_bar')) {
        if (!features.loop || to.end_bar <= to.bar) {
            throw new Refusal('INVALID_ARGUMENT', 'This loop cannot be set.');
        }
        setLoop(state, display, to.bar, to.beat, to.end_bar);
        set(state, 'cycle', true);
    }
    setTime(state, display, 'cursor', to.bar, to.beat);
    return {};
}

function setTransport(state, request) {
    var wanted = request.params;
    // An unchanged tempo is not written, since a write may also touch the tempo track.
    if (has(wanted, 'tempo') && (wanted.tempo !== shown(state, 'tempo') || state.asked.tempo)) {
        state.asked.tempo = true;
        transport.mTimeDisplay.setTempoBPM(state.mapping, wanted.tempo);
    }
    ['cycle', 'metronome'].filter(has.bind(null, wanted)).forEach(function (key) {
        set(state, key, wanted[key]);
    });
    return {};
}

// Give all that Cubase has shown of the transport.
function wholeTransport(state) {
    var display = barDisplay(state);
    return {
        playing: shown(state, 'playing'),
        recording: shown(state, 'recording'),
        tempo: shown(state, 'tempo'),
        cycle: look(state, 'cycle'),
        metronome: look(state, 'metronome'),
        shows_bars: display !== null && shown(state, display),
        can_loop: features.loop,
        cursor: shownTime(state, 'cursor'),
        left: shownTime(state, 'left'),
        right: shownTime(state, 'right')
    };
}

link('cycle', transport.mValue.mCycleActive, asSwitch);
link('metronome', transport.mValue.mMetronomeActive, asSwitch);
DISPLAYS.forEach(function (display) {
    Object.keys(TIMES).forEach(function (key) { watchTime(display, key); });
});
transport.mTimeDisplay.mOnChangeTempoBPM = function (device, mapping, bpm) {
    var state = reporting(device);
    var before = shown(state, 'tempo');
    delete state.asked.tempo;
    state.shown.tempo = isNumber(bpm) && bpm > 0 ? bpm : null;
    if (state.shown.tempo !== null && bpm !== before) {
        announce(state, 'tempo.changed', { tempo: bpm });
    }
};

// Banks: the mixer's channels, and the Quick Controls of the selected one
//
// A slot has no lasting id, and what is in it shifts. So a bank's generation rises whenever a name
// in it changes, and a write must name the slot, its name and the generation.

// Each bank's slots have these links. A row of its list is the slot, the name, and then these
// values in this order, each level followed by its text.
var CHANNELS = {
    key: 'channel',
    size: CHANNEL_SLOTS,
    switches: { selected: 'mSelected', mute: 'mMute', solo: 'mSolo', armed: 'mRecordEnable' },
    levels: { volume: 'mVolume', pan: 'mPan' }
};
var CONTROLS = { key: 'control', size: CONTROL_SLOTS, switches: {}, levels: { value: null } };

function slotKey(bank, slot, field) {
    return bank.key + slot + '.' + field;
}

// Give a bank's generation, and the time at which a name in it last changed.
function bankState(state, bank) {
    state.banks[bank.key] = state.banks[bank.key] || { generation: ++lastGeneration, changed: 0 };
    return state.banks[bank.key];
}

// Take a name that Cubase reports. An empty one means an empty slot.
function showName(device, bank, key, title) {
    var state = reporting(device);
    var whole = isText(title) ? title : '';
    if (shown(state, key + '.whole') !== whole) {
        state.shown[key + '.whole'] = whole; // Two names can be the same once they are cut.
        state.shown[key] = shorten(whole, NAME_BYTES);
        state.banks[bank.key] = { generation: ++lastGeneration, changed: Date.now() };
    }
}

// Take a channel's name from the channel and from a variable bound to it: either can stay silent.
function watchChannelName(bank, key, channel, variable) {
    channel.mOnTitleChange = function (device, mapping, title) {
        showName(device, bank, key, title);
    };
    variable.mOnTitleChange = function (device, objectTitle) {
        showName(device, bank, key, objectTitle);
    };
}

function linkChannel(slot, channel) {
    function linkAll(fields, linkOne) {
        Object.keys(fields).forEach(function (field) {
            var hostValue = channel.mValue[fields[field]];
            var variable = linkOne(slotKey(CHANNELS, slot, field), hostValue, asSwitch);
            // With a single binding, some releases of Cubase 12 let the names go stale.
            page.makeValueBinding(variable, hostValue);
        });
    }
    linkAll(CHANNELS.switches, link);
    linkAll(CHANNELS.levels, linkLevel);
    var fader = links[slotKey(CHANNELS, slot, 'volume')].variable;
    watchChannelName(CHANNELS, slotKey(CHANNELS, slot, 'name'), channel, fader);
}

function linkMixer() {
    // Excluding keeps the kinds of channel that later releases add, which including would miss.
    var zone = host.mMixConsole.makeMixerBankZone('castoff')
        .excludeInputChannels()
        .excludeOutputChannels()
        .setFollowVisibility(false);
    for (var slot = 1; slot <= CHANNELS.size; slot++) {
        linkChannel(slot, zone.makeMixerBankChannel());
    }
}

function linkControl(slot, hostValue) {
    var key = slotKey(CONTROLS, slot, 'name');
    var variable = linkLevel(slotKey(CONTROLS, slot, 'value'), hostValue);
    hostValue.mOnTitleChange = function (device, mapping, objectTitle, valueTitle) {
        showName(device, CONTROLS, key, valueTitle);
    };
    variable.mOnTitleChange = function (device, objectTitle, valueTitle) {
        showName(device, CONTROLS, key, valueTitle);
    };
}

function linkControls() {
    var channel = host.mTrackSelection.mMixerChannel;
    var fader = driver.mSurface.makeCustomValueVariable('selected channel');
    page.makeValueBinding(fader, channel.mValue.mVolume);
    watchChannelName(CONTROLS, CONTROLS.key + '.owner', channel, fader);
    for (var slot = 1; slot <= CONTROLS.size; slot++) {
        linkControl(slot, channel.mQuickControls.getByIndex(slot - 1));
    }
}

// Refuse a bank whose names have just changed: its values may still be those of the old channels.
function refuseUnsettled(state, bank) {
    // Either way from now, or a clock that was put back would block the bank until it caught up.
    if (Math.abs(Date.now() - bankState(state, bank).changed) < SETTLE_MS) {
        throw new Refusal('BUSY', 'Cubase\'s channels are changing. Call again in a moment.');
    }
}

function slotName(state, bank, slot) {
    return shown(state, slotKey(bank, slot, 'name'));
}

function row(state, bank, slot) {
    var values = [slot, slotName(state, bank, slot)];
    Object.keys(bank.switches).forEach(function (field) {
        values.push(look(state, slotKey(bank, slot, field)));
    });
    Object.keys(bank.levels).forEach(function (field) {
        var key = slotKey(bank, slot, field);
        values.push(look(state, key), shown(state, key + '.text'));
    });
    return values;
}

// List as many of a bank's filled slots, from `first` to `last`, as fit a frame. `next` is the
// slot to go on from.
function listBank(bank, state, request) {
    refuseUnsettled(state, bank);
    var result = {
        generation: bankState(state, bank).generation,
        owner: shown(state, bank.key + '.owner') || undefined,
        unheard: 0,
        full: Boolean(slotName(state, bank, bank.size)),
        next: null,
        rows: []
    };
    var filled = [];
    for (var slot = 1; slot <= bank.size; slot++) {
        var name = slotName(state, bank, slot);
        result.unheard += name === null ? 1 : 0;
        if (name && slot >= request.params.first && slot <= request.params.last) {
            filled.push(slot);
        }
    }
    var room = (FRAME_LIMIT - 1 - makeFrame(response(request.id, result)).length) / 2;
    for (var i = 0; i < filled.length && result.next === null; i++) {
        var values = row(state, bank, filled[i]);
        room -= jsonBytes(values).length + ','.length;
        if (room >= 0 || i === 0) {
            result.rows.push(values);
        } else {
            result.next = filled[i];
        }
    }
    return result;
}

// Write to a slot, if it still holds what the request says.
function setSlot(bank, state, request) {
    var wanted = request.params;
    if (wanted.generation !== bankState(state, bank).generation ||
            wanted.name !== slotName(state, bank, wanted.slot)) {
        throw new Refusal('TRACK_NOT_FOUND', 'The slot has changed, so nothing was written. ' +
            'Call cubase_get_tracks again.');
    }
    refuseUnsettled(state, bank);
    var fields = Object.keys(bank.levels).concat(Object.keys(bank.switches).reverse());
    // Selecting comes last, because it can scroll the bank.
    fields.filter(has.bind(null, wanted)).forEach(function (field) {
        set(state, slotKey(bank, wanted.slot, field), wanted[field]);
    });
    return {};
}

// Commands

var commandVariables = {};

function linkCommands() {
    COMMANDS.forEach(function (name) {
        commandVariables[name] = driver.mSurface.makeCustomValueVariable(name);
        page.makeCommandBinding(commandVariables[name], 'Transport', name);
    });
}

function runCommand(state, request) {
    if (!has(commandVariables, request.params.name)) {
        throw new Refusal('COMMAND_NOT_ALLOWED', 'The command is not on the script\'s list.');
    }
    var variable = commandVariables[request.params.name];
    variable.setProcessValue(state.device, 1);
    variable.setProcessValue(state.device, 0);
    return {};
}

// Methods

// Make a feature's bindings, and say whether this Cubase took them. Stop must work without them.
function attempt(makeBindings) {
    try {
        makeBindings();
        return true;
    } catch (error) {
        return false;
    }
}

// What the castoff.* methods can do in this Cubase.
var features = {
    locate: Boolean(transport.mTimeDisplay.mPrimary.mTransportLocator),
    loop: Boolean(transport.mTimeDisplay.mPrimary.mCycleLocatorLeft),
    mixer: attempt(linkMixer),
    controls: attempt(linkControls),
    commands: attempt(linkCommands)
};

function isSwitch(value) {
    return typeof value === 'boolean';
}

function isWhole(value) {
    return isNumber(value) && value % 1 === 0;
}

function isLevel(value) {
    return isNumber(value) && value >= 0 && value <= 1;
}

function isTempo(value) {
    return isNumber(value) && value > 0;
}

var COMMAND_OPTIONS = { or_unconfirmed: isSwitch };
var RANGE = { first: isWhole, last: isWhole };
var SLOT = { slot: isWhole, name: isText, generation: isWhole };

// `run` gives the result, or null if the answer is sent separately. `needs` and `takes` test the
// required and the optional parameters. A method that `writes` is refused during a recording.
var METHODS = {
    'system.discover': {
        run: function () { return { instance_id: INSTANCE_ID }; }
    },
    'system.get_status': {
        run: function (state) {
            return {
                connected: true,
                project_open: null, // The API cannot tell.
                playing: shown(state, 'playing'),
                recording: shown(state, 'recording'),
                tempo: shown(state, 'tempo')
            };
        }
    },
    'transport.get': {
        run: function (state) {
            if (!transportIsKnown(state)) { // Version 1 has no null for these two.
                throw new Refusal('BUSY', 'Cubase has not yet reported its transport state.');
            }
            // Ticks are left out: the display counts them within a sixteenth, at a resolution
            // that the user sets and the API does not give.
            var cursor = shownTime(state, 'cursor');
            return {
                playing: shown(state, 'playing'),
                recording: shown(state, 'recording'),
                tempo: shown(state, 'tempo'),
                position: cursor && { bars: cursor[0], beats: cursor[1] }
            };
        }
    },
    'transport.play': { run: play, takes: COMMAND_OPTIONS },
    'transport.stop': { run: stop, takes: COMMAND_OPTIONS },
    'transport.record': { run: record, takes: COMMAND_OPTIONS },
    'capabilities.get': {
        run: function () {
            // The protocol's own flags stand for methods that this script does not have.
            return {
                transport: { read: true, write: true },
                tracks: {
                    list: false, select: false, mute: false, solo: false, volume: false, pan: false
                },
                markers: false,
                commands: false,
                audio_analysis: false,
                plugin_parameters: false,
                castoff: features
            };
        }
    },
    'castoff.get_transport': { run: wholeTransport },
    'castoff.set_transport': {
        run: setTransport,
        writes: true,
        takes: { tempo: isTempo, cycle: isSwitch, metronome: isSwitch }
    },
    'castoff.locate': {
        run: locate,
        feature: 'locate',
        writes: true,
        needs: { bar: isWhole, beat: isWhole },
        takes: { end_bar: isWhole }
    },
    'castoff.get_channels': { run: listBank.bind(null, CHANNELS), feature: 'mixer', needs: RANGE },
    'castoff.set_channel': {
        run: setSlot.bind(null, CHANNELS),
        feature: 'mixer',
        writes: true,
        needs: SLOT,
        takes: { selected: isSwitch, mute: isSwitch, solo: isSwitch, volume: isLevel, pan: isLevel }
    },
    'castoff.get_controls': {
        run: listBank.bind(null, CONTROLS),
        feature: 'controls',
        needs: RANGE
    },
    'castoff.set_control': {
        run: setSlot.bind(null, CONTROLS),
        feature: 'controls',
        writes: true,
        needs: SLOT,
        takes: { value: isLevel }
    },
    'castoff.run_command': {
        run: runCommand,
        feature: 'commands',
        writes: true,
        needs: { name: isText }
    }
};

// Say whether parameters are all that a method needs, and only what it takes.
function suit(params, method) {
    var needs = method.needs || {};
    var takes = method.takes || {};
    return Object.keys(needs).every(function (key) { return needs[key](params[key]); }) &&
        Object.keys(params).every(function (key) {
            return has(needs, key) || (has(takes, key) && takes[key](params[key]));
        });
}

// Check a request and carry it out.
function run(state, request) {
    if (!hasKeys(request, ['id', 'method', 'params', 'type', 'version']) ||
            request.version !== 1 || !isText(request.method) || !isObject(request.params)) {
        throw new Refusal('PROTOCOL_ERROR', 'This is not a request of protocol version 1.');
    }
    if (!state.active) {
        throw new Refusal('NOT_CONNECTED', 'The CubaseMCP mapping page is not active in Cubase.');
    }
    if (!has(METHODS, request.method)) {
        throw new Refusal('NOT_SUPPORTED', 'The script has no such method.');
    }
    var method = METHODS[request.method];
    if (method.feature && !features[method.feature]) {
        throw new Refusal('INTERNAL_ERROR', 'This Cubase does not give the script what it ' +
            'needs for: ' + method.feature + '.');
    }
    if (!suit(request.params, method)) {
        throw new Refusal('INVALID_ARGUMENT', 'The method does not take these parameters.');
    }
    lookAtTransport(state);
    if (method.writes) {
        refuseWhileRecording(state);
    }
    return method.run(state, request);
}

// Give the request in a frame, or null unless it is meant for this instance and can be answered.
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

// What Cubase calls

input.mOnSysex = function (device, bytes) {
    var request = requestIn(bytes);
    if (request === null) {
        return;
    }
    var state = stateOf(device);
    state.waiting = null; // Whoever sends a new request has given up on the last.
    state.events = 0;
    try {
        var result = run(state, request);
        if (result !== null) {
            send(state, response(request.id, result));
        }
    } catch (error) {
        state.waiting = null;
        var problem = error instanceof Refusal ? error : {
            code: 'INTERNAL_ERROR',
            message: 'Cubase raised ' + shorten(String(error), EXCEPTION_BYTES)
        };
        send(state, { type: 'error', id: request.id, error: problem });
    }
};

function announceConnection(state) {
    send(state, { type: 'event', event: 'connection.changed', data: { connected: state.active } });
}

// Forget what was shown, and note what the variables hold, so that none passes for a new report.
function leave(state) {
    Object.keys(links).forEach(function (key) { memory(state, key).held = peek(state, key); });
    forget(state);
}

page.mOnActivate = function (device, mapping) {
    var state = stateOf(device);
    if (state.active) {
        leave(state);
    } else {
        dropOldReports(state);
    }
    state.active = true;
    state.mapping = mapping;
    announceConnection(state);
};

function deactivate(device) {
    var state = stateOf(device);
    leave(state);
    if (state.active) {
        state.active = false;
        announceConnection(state);
    }
}

page.mOnDeactivate = deactivate;
driver.mOnDeactivate = deactivate;

// From Cubase 13 on, a command that waits also sees a variable that changes without calling back.
attempt(function () {
    page.mOnIdle = function (device) {
        var state = stateOf(device);
        if (state.waiting !== null) {
            lookAtTransport(state);
        }
    };
});
