// The part of Cubase's MIDI Remote API that a transport script needs, over a simulated transport.
// As in Cubase, host values can be watched but not read, and a variable echoes whatever is written.

var cubase = {
    state: { mStart: 0, mStop: 1, mRecord: 0 },
    writes: [],   // every change that the script made to a bound variable
    delayed: [],  // writes that a slow Cubase has yet to obey
    frames: [],
    mode: 'prompt',
    now: Date.now()
};
Date.now = function () { return cubase.now; };

(function () {
    var device = {}, mapping = {}, variables = [];
    var values = { mStart: {}, mStop: {}, mRecord: {} };
    var display = { mPrimary: { mTransportLocator: {} }, mSecondary: { mTransportLocator: {} } };
    var input = {};
    var page = {
        mHostAccess: { mTransport: { mValue: values, mTimeDisplay: display } },
        makeValueBinding: function (variable, hostValue) {
            variable.bound = Object.keys(values).filter(function (name) {
                return values[name] === hostValue;
            })[0];
        }
    };
    var detection = {
        expectInputNameContains: function (name) { cubase.input = name; return detection; },
        expectOutputNameContains: function (name) { cubase.output = name; return detection; }
    };
    var driver = {
        mPorts: {
            makeMidiInput: function () { return input; },
            makeMidiOutput: function () {
                return { sendMidi: function (d, bytes) { cubase.frames.push(bytes); } };
            }
        },
        makeDetectionUnit: function () {
            return { detectPortPair: function () { return detection; } };
        },
        mMapping: { makePage: function () { return page; } },
        mSurface: { makeCustomValueVariable: makeVariable }
    };

    function fire(owner, name) {
        if (owner[name]) {
            owner[name].apply(null, Array.prototype.slice.call(arguments, 2));
        }
    }

    function makeVariable() {
        var variable = {
            value: 0,
            getProcessValue: function () { return variable.value; },
            setProcessValue: function (d, value) {
                if (cubase.mode === 'broken') {
                    throw new Error('no project');
                }
                if (value === variable.value) {
                    return;
                }
                variable.value = value;
                fire(variable, 'mOnProcessValueChange', device, value, 0);
                cubase.writes.push([variable.bound, value >= 0.5]);
                if (cubase.mode === 'prompt') {
                    cubase.press(variable.bound, value >= 0.5);
                } else if (cubase.mode === 'slow') {
                    cubase.delayed.push([variable.bound, value >= 0.5]);
                }
            }
        };
        variables.push(variable);
        return variable;
    }

    function change(name, value) {
        if (cubase.state[name] !== value) {
            cubase.state[name] = value;
            cubase.show(name);
        }
    }

    cubase.show = function (name) {
        variables.forEach(function (variable) {
            if (variable.bound === name) {
                variable.value = cubase.state[name];
            }
        });
        fire(values[name], 'mOnProcessValueChange', device, mapping, cubase.state[name]);
    };
    cubase.press = function (name, on) {
        if (!on) {
            change(name, 0);
            return;
        }
        var stop = name === 'mStop';
        change('mStop', Number(stop));
        change('mStart', Number(!stop));
        if (name !== 'mStart') {
            change('mRecord', Number(!stop));
        }
    };
    cubase.catchUp = function () {
        cubase.delayed.splice(0, cubase.delayed.length).forEach(function (write) {
            cubase.press(write[0], write[1]);
        });
    };
    cubase.tempo = function (bpm) { fire(display, 'mOnChangeTempoBPM', device, mapping, bpm); };
    cubase.locate = function (which, time) {
        fire(display[which].mTransportLocator, 'mOnChange', device, mapping, time, 'Takte');
    };
    cubase.activate = function () {
        fire(driver, 'mOnActivate', device);
        fire(page, 'mOnActivate', device, mapping);
    };
    cubase.deactivate = function () { fire(page, 'mOnDeactivate', device, mapping); };
    cubase.unplug = function () { fire(driver, 'mOnDeactivate', device); };
    cubase.wait = function (ms) { cubase.now += ms; };
    cubase.receive = function (bytes) { fire(input, 'mOnSysex', device, bytes); };

    require = function (name) {
        return name === 'midiremote_api_v1' && {
            makeDeviceDriver: function (vendor, model) {
                cubase.names = [vendor, model];
                return driver;
            }
        };
    };
})();
