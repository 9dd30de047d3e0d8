// A simulated Cubase: a small project behind the part of the MIDI Remote API that the script uses.
//
// As in Cubase, host values can be watched but not read, and a variable echoes whatever is written.
// Steinberg does not say when a value is reported, so `cubase.host` chooses among the possibilities,
// and `cubase.mode` chooses how writes are obeyed. simulation.py describes both.

var cubase = {
    state: {
        mStart: 0, mStop: 1, mRecord: 0, mCycleActive: 0, mMetronomeActive: 0,
        tempo: 96.5, cursor: [2, 3], left: [9, 1], right: [13, 1], markers: [5, 21]
    },
    formats: { mPrimary: 'bars', mSecondary: 'seconds' },
    channels: [],
    writes: [],   // every change that the script made, as [what, value]
    delayed: [],  // writes that a slow Cubase has yet to obey
    frames: [],   // what the script sent on the chosen device's port
    crossings: 0, // how often the left locator passed the right one
    host: 'full',
    mode: 'prompt',
    lacks: [],    // members of the API that this Cubase does not have
    now: Date.now()
};
Date.now = function () { return cubase.now; };

(function () {
    var BEATS_IN_A_BAR = 4;
    // A level has this many steps, so that Cubase's value can differ a little from the script's.
    var STEPS = 1000;
    var FIELDS = ['mSelected', 'mMute', 'mSolo', 'mRecordEnable', 'mVolume', 'mPan'];
    var TIMES = {
        mTransportLocator: 'cursor', mCycleLocatorLeft: 'left', mCycleLocatorRight: 'right'
    };
    var devices = [], chosen = 0, sources = [], variableCount = 0, slotCount = 0;
    var input = {}, driver, page;

    // Devices

    function deviceAt(index) {
        devices[index] = devices[index] ||
            { index: index, state: {}, variables: {}, told: {}, activations: 0, live: false };
        return devices[index];
    }

    // Each callback gets a new object, as nothing says that Cubase's stays the same.
    function handle(device) {
        return {
            index: device.index,
            getState: function (key) { return device.state[key] || ''; },
            setState: function (key, value) { device.state[key] = String(value); }
        };
    }

    function fire(owner, name, device, values) {
        if (owner[name]) {
            owner[name].apply(null, [handle(device)].concat(values));
        }
    }

    // Reports

    function hostOf(device) {
        var second = device.activations > 1;
        if (cubase.host === 'once' || cubase.host === 'lost') {
            return second ? { once: 'changes', lost: 'silent' }[cubase.host] : 'full';
        }
        return cubase.host;
    }

    // Tell a device of one source's value, in the ways that its host does.
    function tell(device, source, value) {
        var host = hostOf(device);
        var zero = value[0] === 0 || value[value.length - 1] === '' && source.isTitle;
        var calls = host !== 'silent' && !(host === 'nonzero' && zero);
        var variablesOnly = host === 'variables' || host === 'polled';
        if (calls && !(variablesOnly && source.variables)) {
            fire(source.owner, source.callback, device, [{ mapping: true }].concat(value));
        }
        (source.variables ? source.variables() : []).forEach(function (variable) {
            var difference = [];
            if (source.callback === 'mOnProcessValueChange' && host !== 'silent') {
                difference = [value[0] - (device.variables[variable.id] || 0)];
                device.variables[variable.id] = value[0];
                if (host === 'polled') {
                    return;
                }
            }
            if (calls && source.owner.bound) {
                fire(variable, source.callback, device, value.concat(difference));
            }
        });
    }

    // Tell a device of every value that differs from what it was last told.
    function refresh(device, quietly) {
        sources.forEach(function (source, i) {
            var value = source.read(), text = value.join('|');
            if (device.told[i] !== text) {
                device.told[i] = text;
                if (!quietly) {
                    tell(device, source, value);
                }
            }
        });
    }

    function changed() {
        devices.forEach(function (device) {
            if (device.live) {
                refresh(device);
            }
        });
    }

    function watch(owner, callback, read, bindable) {
        sources.push({
            owner: owner, callback: callback, read: read, isTitle: callback === 'mOnTitleChange',
            variables: bindable && function () { return owner.bound || []; }
        });
    }

    // Writes

    function obey(what, value, action) {
        if (cubase.mode === 'broken') {
            throw new Error(cubase.fault || 'no project');
        }
        cubase.writes.push([what, value]);
        if (cubase.mode === 'prompt') {
            action();
            changed();
        } else if (cubase.mode !== 'deaf') {
            cubase.delayed.push(action);
        }
    }

    function makeVariable() {
        var variable = {
            id: variableCount++,
            getProcessValue: function (d) {
                if (cubase.unreadable) {
                    throw new Error('unreadable');
                }
                return devices[d.index].variables[variable.id] || 0;
            },
            setProcessValue: function (d, value) {
                var device = devices[d.index];
                if (cubase.mode !== 'broken') {
                    if (value === (device.variables[variable.id] || 0)) {
                        return;
                    }
                    device.variables[variable.id] = value;
                    fire(variable, 'mOnProcessValueChange', device, [value, 0]);
                }
                variable.write(value);
            }
        };
        return variable;
    }

    // The transport

    function pressButton(name, on) {
        var state = cubase.state;
        if (!on) {
            state[name] = 0;
            return;
        }
        var stop = name === 'mStop';
        if (stop && state.mStop) {
            state.cursor = [1, 1]; // A second Stop goes back.
        }
        state.mStop = Number(stop);
        state.mStart = Number(!stop);
        state.mRecord = name === 'mStart' ? state.mRecord : Number(!stop);
    }

    function transportValue(name, isButton) {
        var value = {
            write: function (level) {
                obey(name, level >= 0.5, function () {
                    if (isButton) {
                        pressButton(name, level >= 0.5);
                    } else {
                        cubase.state[name] = Number(level >= 0.5);
                    }
                });
            }
        };
        watch(value, 'mOnProcessValueChange', function () { return [cubase.state[name]]; }, true);
        return value;
    }

    function beats(time) {
        return (time[0] - 1) * BEATS_IN_A_BAR + time[1] - 1;
    }

    function timeAt(count) {
        var from = Math.max(count, 0);
        return [Math.floor(from / BEATS_IN_A_BAR) + 1, from % BEATS_IN_A_BAR + 1];
    }

    function makeTime(display, key) {
        var time = {
            setTime: function (mapping, text) {
                var parts = text.split('.').map(Number);
                obey(mapping.mapping && key, text, function () {
                    // A display of seconds takes the first number as seconds.
                    var inBars = cubase.formats[display] === 'bars';
                    cubase.state[key] = timeAt(inBars ? beats(parts) : parts[0]);
                    cubase.crossings += beats(cubase.state.left) > beats(cubase.state.right);
                    if (key === 'cursor' && cubase.state.mStart) {
                        cubase.state.cursor.push(2, 17); // Playback has moved on by the report.
                    }
                });
            }
        };
        watch(time, 'mOnChange', function () {
            var at = cubase.state[key];
            return cubase.formats[display] === 'bars' ?
                ['  ' + at[0] + '. ' + at[1] + '. ' + (at[2] || 1) + '.  ' + (at[3] || 0), 'Takte'] :
                ['0:00:' + beats(at) + '.000', 'Sekunden'];
        });
        return time;
    }

    function makeDisplay(name) {
        var display = {};
        Object.keys(TIMES).forEach(function (member) {
            if (cubase.lacks.indexOf(member) < 0) {
                display[member] = makeTime(name, TIMES[member]);
            }
        });
        return display;
    }

    function runCommand(name) {
        var state = cubase.state, now = beats(state.cursor);
        var bars = state.markers.slice().sort(function (a, b) { return a - b; });
        var to = {
            'Return to Zero': 1,
            'Locate Next Marker': bars.filter(function (b) { return beats([b, 1]) > now; })[0],
            'Locate Previous Marker': bars.filter(function (b) { return beats([b, 1]) < now; }).pop()
        }[name] || (/^To Marker \d$/.test(name) && state.markers[name.slice(-1) - 1]);
        if (name === 'Insert Marker') {
            state.markers.push(state.cursor[0]);
        } else if (to) {
            state.cursor = [to, 1];
        }
    }

    // The mixer

    function makeChannel(name, i) {
        return {
            name: name, mSelected: Number(i === 0), mMute: Number(i === 1), mSolo: 0,
            mRecordEnable: Number(i === 0), mVolume: 0.75, mPan: 0.5,
            controls: [{ name: 'Cutoff', level: 0.25 }, { name: i ? 'Drive' : 'Air', level: 0 }]
        };
    }

    function selected() {
        return cubase.channels.filter(function (channel) { return channel.mSelected; })[0];
    }

    // A host value for one field of whatever `find` finds.
    function makeValue(find, field, titles, display) {
        function level() {
            return find() ? find()[field] : 0;
        }
        var value = {
            write: function (to) {
                var target = find() || {};
                obey(target.name + '.' + field, display ? to : to >= 0.5, function () {
                    if (field === 'mSelected' && to >= 0.5 && selected()) {
                        selected().mSelected = 0;
                    }
                    var steps = display ? target.steps || STEPS : 1;
                    target[field] = Math.round(to * steps) / steps;
                });
            }
        };
        watch(value, 'mOnProcessValueChange', function () { return [level()]; }, true);
        if (display) {
            watch(value, 'mOnTitleChange', titles, true);
            watch(value, 'mOnDisplayValueChange', function () {
                return find() ? [cubase.text || display[0](level()), display[1]] : ['', ''];
            }, true);
        }
        return value;
    }

    function percent(level) {
        return String(Math.round(level * 100));
    }

    function decibels(level) {
        return (40 * (level - 0.75)).toFixed(2);
    }

    function makeStrip(find) {
        function name() {
            return find() ? find().name : '';
        }
        var strip = { mValue: {} };
        FIELDS.forEach(function (field) {
            var display = { mVolume: [decibels, 'dB'], mPan: [percent, ''] }[field];
            strip.mValue[field] = makeValue(find, field, function () {
                return [name(), name() && field];
            }, display);
        });
        watch(strip, 'mOnTitleChange', function () { return [name()]; }, true);
        strip.mQuickControls = {
            getByIndex: function (i) {
                function control() {
                    return find() && find().controls[i];
                }
                return makeValue(control, 'level', function () {
                    return control() ? ['Synth', control().name] : ['', ''];
                }, [percent, '%']);
            }
        };
        return strip;
    }

    function makeZone() {
        var zone = {
            excludeInputChannels: function () { return zone; },
            excludeOutputChannels: function () { return zone; },
            setFollowVisibility: function () { return zone; },
            makeMixerBankChannel: function () {
                var slot = slotCount++;
                return makeStrip(function () { return cubase.channels[slot]; });
            }
        };
        return zone;
    }

    // The API

    function makePage(name) {
        cubase.page = name;
        var values = {}, display = {};
        ['mStart', 'mStop', 'mRecord', 'mCycleActive', 'mMetronomeActive'].forEach(function (key) {
            values[key] = transportValue(key, !/Active$/.test(key));
        });
        display.mPrimary = makeDisplay('mPrimary');
        display.mSecondary = makeDisplay('mSecondary');
        display.setTempoBPM = function (mapping, bpm) {
            obey(mapping.mapping && 'tempo', bpm, function () { cubase.state.tempo = bpm; });
        };
        watch(display, 'mOnChangeTempoBPM', function () { return [cubase.state.tempo]; });
        page = {
            mHostAccess: {
                mTransport: { mValue: values, mTimeDisplay: display },
                mMixConsole: cubase.lacks.indexOf('mMixConsole') < 0 ?
                    { makeMixerBankZone: makeZone } : undefined,
                mTrackSelection: { mMixerChannel: makeStrip(selected) }
            },
            makeValueBinding: function (variable, hostValue) {
                variable.write = hostValue.write;
                hostValue.bound = [variable];
            },
            makeCommandBinding: function (variable, category, command) {
                variable.write = function (value) {
                    if (value) {
                        obey(category, command, function () { runCommand(command); });
                    }
                };
            }
        };
        return page;
    }

    var detection = {
        expectInputNameContains: function (name) { cubase.input = name; return detection; },
        expectOutputNameContains: function (name) { cubase.output = name; return detection; }
    };

    function sendMidi(d, bytes) {
        if (d.index === chosen) {
            cubase.frames.push(bytes);
        }
    }

    driver = {
        mPorts: {
            makeMidiInput: function () { return input; },
            makeMidiOutput: function () { return { sendMidi: sendMidi }; }
        },
        makeDetectionUnit: function () {
            return { detectPortPair: function () { return detection; } };
        },
        mMapping: { makePage: makePage },
        mSurface: { makeCustomValueVariable: makeVariable }
    };

    require = function (name) {
        return name === 'midiremote_api_v1' && {
            makeDeviceDriver: function (vendor, model) {
                cubase.names = [vendor, model];
                return driver;
            }
        };
    };

    // What a test can do, as the user or as Cubase

    function user(action) {
        return function () {
            action.apply(null, arguments);
            changed();
        };
    }

    cubase.press = user(pressButton);
    cubase.change = user(function (key, value) { cubase.state[key] = value; });
    cubase.tempo = function (bpm) { cubase.change('tempo', bpm); };
    cubase.format = user(function (display, format) { cubase.formats[display] = format; });
    cubase.load = user(function (names) { cubase.channels = names.map(makeChannel); });
    cubase.edit = user(function (i, field, value) { cubase.channels[i][field] = value; });
    // A name as Cubase hands it over, in UTF-8: Duktape keeps each code point as one unit.
    cubase.rename = function (i, codePoints) {
        cubase.edit(i, 'name', codePoints.map(function (point) {
            return point > 0xffff ? Duktape.dec('jx', '"\\U' +
                ('0000000' + point.toString(16)).slice(-8) + '"') : String.fromCharCode(point);
        }).join(''));
    };
    cubase.catchUp = function () {
        cubase.delayed.splice(0, cubase.delayed.length).forEach(function (action) {
            action();
            changed();
        });
    };
    // Choose the device that is activated, spoken to and heard from here on.
    cubase.choose = function (index) { chosen = index; };
    cubase.reportAll = function () {
        deviceAt(chosen).told = {};
        refresh(deviceAt(chosen), /changes|silent/.test(hostOf(deviceAt(chosen))));
    };
    cubase.activate = function () {
        var device = deviceAt(chosen), early = cubase.host === 'early';
        device.activations++;
        device.live = true;
        fire(driver, 'mOnActivate', device, []);
        if (early) {
            cubase.reportAll();
        }
        fire(page, 'mOnActivate', device, [{ mapping: true }]);
        if (!early) {
            cubase.reportAll();
        }
    };
    cubase.deactivate = function () {
        deviceAt(chosen).live = false;
        fire(page, 'mOnDeactivate', deviceAt(chosen), [{ mapping: true }]);
    };
    cubase.unplug = function () {
        deviceAt(chosen).live = false;
        fire(driver, 'mOnDeactivate', deviceAt(chosen), []);
    };
    cubase.idle = function () { fire(page, 'mOnIdle', deviceAt(chosen), [{ mapping: true }]); };
    cubase.wait = function (ms) { cubase.now += ms; };
    cubase.receive = function (bytes) {
        fire(input, 'mOnSysex', deviceAt(chosen), [bytes]);
        if (cubase.mode === 'lagging') {
            cubase.catchUp();
        }
    };

    cubase.load(['Violin', 'Viola', 'Cello']);
})();
