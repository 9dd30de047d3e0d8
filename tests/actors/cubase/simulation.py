"""The real script in Duktape, inside a simulated Cubase.

Frames are made and read here without castoff's codec, so that each checks the other.
"""

import json
from pathlib import Path

import pytest

from castoff.actors.cubase.install import script

HEADER = bytes([0xF0, 0x7D, 0x43, 0x4D, 0x43, 0x50, 0x01])
# What a Windows MIDI buffer may hold. Every frame of every test is held to it.
FRAME_LIMIT = 1024
# Longer than any quiet that the script waits for.
SETTLED_MS = 5000

# The ways in which Cubase might report its values. Steinberg promises none of them.
HOSTS = {
    "full": "every value at activation, and every change",
    "nonzero": "never calls back with a zero or an empty name",
    "changes": "nothing at activation, and every change",
    "early": "every value before the page is activated, and every change",
    "once": "only changes, after the page was switched off and on",
    "lost": "nothing at all, after the page was switched off and on",
    "variables": "nothing on host values; their bound variables call back",
    "polled": "nothing on host values; their bound variables change without calling back",
}


def frame(content):
    """Make the frame of a JSON value, or of raw bytes."""
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    return HEADER + bytes(nibble for byte in data for nibble in divmod(byte, 16)) + b"\xf7"


def unframe(sysex):
    """Read the JSON value in a frame."""
    assert sysex.startswith(HEADER)
    assert sysex.endswith(b"\xf7")
    body = sysex[len(HEADER) : -1]
    return json.loads(bytes(16 * a + b for a, b in zip(body[::2], body[1::2], strict=True)))


def request(method, id="r1", **more):
    return {"version": 1, "type": "request", "id": id, "method": method, "params": {}} | more


def response(id, **result):
    return {"version": 1, "type": "response", "id": id, "result": result}


def failure(id, code, message="No."):
    return {"version": 1, "type": "error", "id": id, "error": {"code": code, "message": message}}


def event(name="tempo.changed", **data):
    return {"version": 1, "type": "event", "event": name, "data": data or {"tempo": 90}}


def to_cubase(target, message):
    return {"midi_transport_version": 1, "target_instance_id": target, "message": message}


def from_cubase(source, message):
    return {"midi_transport_version": 1, "source_instance_id": source, "message": message}


class Cubase:
    """The script, loaded in a Cubase that reports as `host` does, and lacks some API members.

    Its modes of obeying: prompt, lagging (just after the reply), slow (on `catchUp`), deaf
    (ignores writes) and broken (raises). With `api`, typed.js holds the script to that table.
    """

    def __init__(self, started=True, host="full", lacks=(), api=None):
        self.host = host
        dukpy = pytest.importorskip("dukpy", reason="needs Duktape, which has no wheel here")
        self.engine = dukpy.JSInterpreter()
        self._load("host.js")
        self.put(host=host, lacks=lacks, api=api)
        if api is not None:
            self._load("typed.js")
        self.engine.evaljs(script().decode() + ";null")
        self.id = self.engine.evaljs("INSTANCE_ID")
        self.send = lambda sysex: None
        # Gives the time in seconds. Unless a test sets another, only `wait` moves Cubase's clock.
        self.clock, self._seconds = lambda: 0, None
        if started:
            self.start()

    def _load(self, name):
        self.engine.evaljs(Path(__file__).with_name(name).read_text("utf-8") + ";null")

    def do(self, action, *arguments):
        """Call a function of host.js. Sends on, and returns, the frames that the script made."""
        before, self._seconds = self._seconds, self.clock()
        made = self.engine.evaljs(
            "cubase.wait(dukpy.ms); cubase[dukpy.action].apply(null, dukpy.values);"
            "cubase.frames.splice(0, cubase.frames.length)",
            ms=0 if before is None else (self._seconds - before) * 1000,
            action=action,
            values=arguments,
        )
        frames = [bytes(sysex) for sysex in made]
        for sysex in frames:
            assert len(sysex) < FRAME_LIMIT
            self.send(sysex)
        return frames

    def get(self, name):
        """Read a field of host.js's `cubase`."""
        return self.engine.evaljs("cubase[dukpy.name]", name=name)

    def put(self, **fields):
        """Set fields of host.js's `cubase`."""
        for name, value in fields.items():
            self.engine.evaljs("cubase[dukpy.name] = dukpy.value; null", name=name, value=value)

    def become(self, mode):
        self.put(mode=mode)

    def start(self):
        """Activate the page, far enough back for the mixer to have settled.

        A host that differs only after the page was switched off and on is taken through that.
        """
        self.do("activate")
        if self.host in ("once", "lost"):
            self.do("deactivate")
            self.do("activate")
        self.do("wait", SETTLED_MS)

    def receive(self, sysex):
        return self.do("receive", list(sysex))
