"""The real script in Duktape, inside a simulated Cubase.

Frames are made and read here without castoff's codec, so that each checks the other.
"""

import json
from pathlib import Path

import dukpy

from castoff.actors.cubase.install import script

HEADER = bytes([0xF0, 0x7D, 0x43, 0x4D, 0x43, 0x50, 0x01])


def frame(content):
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    return HEADER + bytes(nibble for byte in data for nibble in divmod(byte, 16)) + b"\xf7"


def unframe(sysex):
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
    """Its modes: prompt, slow (obeys on `catchUp`), deaf (ignores writes) and broken (raises)."""

    def __init__(self, started=True):
        self.engine = dukpy.JSInterpreter()
        self.engine.evaljs(Path(__file__).with_name("host.js").read_text("utf-8") + ";null")
        self.engine.evaljs(script().decode() + ";null")
        self.id = self.engine.evaljs("INSTANCE_ID")
        self.send = lambda sysex: None
        if started:
            self.start()

    def do(self, action, *arguments):
        """Call a function of host.js. Sends on, and returns, the frames that the script made."""
        made = self.engine.evaljs(
            "cubase[dukpy.action].apply(null, dukpy.values);"
            "cubase.frames.splice(0, cubase.frames.length)",
            action=action,
            values=arguments,
        )
        frames = [bytes(sysex) for sysex in made]
        for sysex in frames:
            self.send(sysex)
        return frames

    def get(self, name):
        return self.engine.evaljs("cubase[dukpy.name]", name=name)

    def become(self, mode):
        self.engine.evaljs("cubase.mode = dukpy.mode", mode=mode)

    def start(self):
        self.do("activate")
        self.show_transport()
        self.do("tempo", 96.5)
        self.do("locate", "mPrimary", "  2. 3. 1.  0")

    def show_transport(self):
        for name in ("mStart", "mStop", "mRecord"):
            self.do("show", name)

    def receive(self, sysex):
        return self.do("receive", list(sysex))
