// Stands between the script and host.js, and holds both to the table of Steinberg's API.
//
// `cubase.api` maps "Class.member" to {kind, takes, gives}. Faults are listed and not thrown, since
// the script catches what Cubase throws.

cubase.used = {};
cubase.faults = [];

(function () {
    var load = require;

    function raw(value) {
        return value && value.$raw || value;
    }

    function isA(value, type) {
        if (/^(string|number|boolean)$/.test(type)) {
            return typeof value === type;
        }
        if (type === 'MidiMessage') {
            return Array.isArray(value) && value.every(function (n) { return isA(n, 'number'); });
        }
        var own = value && value.$type, base = cubase.api[own + '.inherits'];
        if (base && base.gives === type) {
            cubase.used[own + '.inherits'] = true;
            return true;
        }
        return own === type;
    }

    function check(key, values) {
        var takes = cubase.api[key].takes;
        cubase.used[key] = true;
        if (values.length !== takes.length || !values.every(function (value, i) {
            return isA(value, takes[i]);
        })) {
            cubase.faults.push(key + ' got other arguments than ' + takes.join(', '));
        }
    }

    function find(key, kinds) {
        var member = cubase.api[key];
        if (!member || kinds.indexOf(member.kind) < 0) {
            cubase.faults.push(key + ' is no ' + kinds.join(' or '));
            return null;
        }
        return member;
    }

    function read(owner, type, name) {
        var key = type + '.' + name, member = find(key, ['property', 'method']);
        if (member === null) {
            return undefined;
        }
        if (member.kind === 'property') {
            cubase.used[key] = true;
            return typed(owner[name], member.gives);
        }
        return function () {
            var values = Array.prototype.slice.call(arguments);
            check(key, values);
            var gives = member.gives === 'this' ? type : member.gives;
            return typed(owner[name].apply(owner, values.map(raw)), gives);
        };
    }

    function listen(owner, type, name, callback) {
        var key = type + '.' + name, member = find(key, ['callback']);
        if (member === null) {
            return;
        }
        if (callback.length > member.takes.length) {
            cubase.faults.push(key + ' expects more than it is given');
        }
        owner[name] = function () {
            var values = Array.prototype.map.call(arguments, function (value, i) {
                return typed(value, member.takes[i]);
            });
            check(key, values);
            callback.apply(null, values);
        };
    }

    function typed(value, type) {
        if (typeof value !== 'object' || Array.isArray(value)) {
            return value;
        }
        return new Proxy(value, {
            get: function (owner, name) {
                return { $raw: owner, $type: type }[name] || read(owner, type, name);
            },
            set: function (owner, name, callback) {
                listen(owner, type, name, callback);
                return true;
            }
        });
    }

    require = function (name) { return typed(load(name), 'MidiRemoteAPI'); };
})();
