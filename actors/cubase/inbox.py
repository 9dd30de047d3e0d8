"""The bounded queue between the MIDI driver's thread and trio."""

import threading
from contextlib import suppress

import trio

from castoff.actors.cubase.sysex import Reassembler

MAX_FRAMES = 64


class Inbox:
    def __init__(self) -> None:
        self._token = trio.lowlevel.current_trio_token()
        self._arrived = trio.Event()
        self._lock = threading.Lock()
        self._reassembler = Reassembler()
        self._payloads: list[bytes] = []
        self._overflowed = False

    def put(self, chunk: bytes) -> None:
        """Accept MIDI bytes from any thread. Notes and foreign SysEx take no room."""
        with self._lock:
            payloads = self._reassembler.feed(chunk)
            room = MAX_FRAMES - len(self._payloads)
            self._payloads += payloads[:room]
            self._overflowed |= len(payloads) > room
        if payloads:
            with suppress(trio.RunFinishedError):
                # Idempotent, or trio's own queue of calls would grow with a flood.
                self._token.run_sync_soon(self._wake, idempotent=True)

    def take(self) -> tuple[list[bytes], bool]:
        """The waiting payloads, and whether any were lost after them."""
        with self._lock:
            taken = self._payloads, self._overflowed
            self._payloads, self._overflowed = [], False
        return taken

    async def wait(self) -> None:
        await self._arrived.wait()
        self._arrived = trio.Event()

    def _wake(self) -> None:
        self._arrived.set()
