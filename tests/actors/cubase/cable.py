"""MIDI ports in memory, between the real bridge and simulated Cubases."""

import math
from contextlib import asynccontextmanager

import trio

from castoff.actors.cubase.protocol import BridgeError, Code
from tests.actors.cubase.simulation import FRAME_LIMIT, Cubase, frame, from_cubase, unframe

# The bridge's default, in seconds. The tests' clock is virtual.
TIMEOUT = 2


class Cable:
    """Ports on which every attached Cubase hears every frame."""

    def __init__(self):
        self.cubases, self.sent = [], []
        self.plugged, self.virtual, self.openings = True, False, 0
        self.deliver = lambda sysex: None

    def attach(self, started=True, **options):
        """Put a Cubase on the ports."""
        cubase = Cubase(started=False, **options)
        cubase.send = lambda sysex: self.deliver(sysex)
        self.cubases.append(cubase)
        if started:
            cubase.start()
        return cubase

    def say(self, source, message):
        self.deliver(frame(from_cubase(source, message)))

    @property
    def methods(self):
        return [sent["message"]["method"].split(".")[1] for sent in self.sent]

    @property
    def last_id(self):
        return self.sent[-1]["message"]["id"]

    @asynccontextmanager
    async def open(self):
        if not self.plugged:
            raise BridgeError(Code.NOT_CONNECTED, "No such port.")
        self.openings += 1
        arrivals, arrived = trio.open_memory_channel(math.inf)
        self.deliver, self.receive = arrivals.send_nowait, arrived.receive
        yield self

    def unplug(self):
        self.plugged = False
        self.deliver(b"")

    async def send(self, sysex):
        assert len(sysex) < FRAME_LIMIT
        self.sent.append(unframe(sysex))
        for cubase in self.cubases:
            cubase.clock = trio.current_time
            cubase.receive(sysex)


def soon(nursery, action):
    """Run `action` while the next request is waiting for its reply."""

    async def later():
        await trio.sleep(TIMEOUT / 4)
        action()

    nursery.start_soon(later)
