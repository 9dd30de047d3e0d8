"""The bridge over a pair of MIDI ports: discover one Cubase, then address it."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

import trio

from castoff.actors.cubase import sysex
from castoff.actors.cubase.bridge import Bridge
from castoff.actors.cubase.discovery import Roster
from castoff.actors.cubase.inbox import MAX_FRAMES, Inbox
from castoff.actors.cubase.protocol import (
    MAX_MESSAGES_BEFORE_REPLY,
    BridgeError,
    Code,
    Event,
    Failure,
    Method,
    Reply,
    Request,
    flooded,
    timed_out,
)

log = logging.getLogger(__name__)

T = TypeVar("T")

# Clients allow two seconds between closing stdin and a signal.
CLOSE_SECONDS = 1.0


class Ports(Protocol):
    """Every method may block, and raises `BridgeError` for a port that cannot be used."""

    def connect(self, receive: Callable[[bytes], None], suspect: bool) -> bool:
        """Have the ports open, and say whether they are new. `suspect` follows a silence."""

    def send(self, frame: bytes) -> None: ...

    def close(self) -> None: ...


@dataclass
class _Wait:
    request: Request
    target: str | None  # None in discovery, which no reply ends
    heard: int = 0
    outcome: Reply | BridgeError | None = None
    ended: trio.Event = field(default_factory=trio.Event)

    def end(self, outcome: Reply | BridgeError) -> None:
        if self.outcome is None:
            self.outcome = outcome
            self.ended.set()


class MidiBridge(Bridge):
    def __init__(self, ports: Ports, timeout: float) -> None:
        super().__init__()
        self._ports = ports
        self._timeout = timeout
        self._inbox = Inbox()
        self._roster = Roster()
        self._wait: _Wait | None = None
        self._met_silence = False
        # A driver that hangs keeps one thread, and none of those that scores are worked on.
        self._driver = trio.CapacityLimiter(1)

    async def run(self) -> None:
        try:
            try:
                # Cubase starts the script only once it sees the ports, so open them now.
                await self._connect()
            except BridgeError as error:
                log.warning("%s", error)
            # Reading between calls keeps events from filling the inbox, and notices a rival.
            while True:
                await self._inbox.wait()
                self._read_inbox()
        finally:
            with trio.move_on_after(CLOSE_SECONDS, shield=True), suppress(BridgeError):
                await self._in_driver(self._ports.close)

    async def exchange(self, request: Request) -> Reply:
        await self._connect()
        self._read_inbox()
        self._roster.refuse_rivals()
        target = self._roster.target or await self._discover()
        try:
            reply = await self._send_and_listen(_Wait(request, target))
            if reply is None:
                self._met_silence = True
                self._roster.forget()
                raise timed_out(self._timeout)
        except BridgeError as error:
            raise error.after_sending(request) from None
        if isinstance(reply, Failure) and reply.error.code == Code.TIMEOUT:
            self._roster.forget()
        return reply

    async def _connect(self) -> None:
        suspect, self._met_silence = self._met_silence, False
        with trio.move_on_after(self._timeout):
            if await self._in_driver(lambda: self._ports.connect(self._inbox.put, suspect)):
                self._roster.forget()
            return
        raise BridgeError(Code.NOT_CONNECTED, "The MIDI driver is not responding.")

    async def _discover(self) -> str:
        wait = _Wait(self.request(Method.DISCOVER), None)
        self._roster.begin_discovery(wait.request.id)
        await self._send_and_listen(wait)
        self._met_silence = wait.heard == 0
        return self._roster.end_discovery()

    async def _send_and_listen(self, wait: _Wait) -> Reply | None:
        """The reply, or None after a full timeout."""
        frame = sysex.write(wait.request, wait.target)
        self._wait = wait
        try:
            with trio.move_on_after(self._timeout):
                await self._in_driver(lambda: self._ports.send(frame))
                await wait.ended.wait()
            self._read_inbox()  # What came in time counts, even if this process was slow to look.
        finally:
            self._wait = None
        if isinstance(wait.outcome, BridgeError):
            raise wait.outcome
        return wait.outcome

    async def _in_driver(self, work: Callable[[], T]) -> T:
        return await trio.to_thread.run_sync(work, limiter=self._driver, abandon_on_cancel=True)

    def _read_inbox(self) -> None:
        payloads, overflowed = self._inbox.take()
        for payload in payloads:
            try:
                self._hear(sysex.read(payload))
            except BridgeError as error:
                self._fail(error)
        if overflowed:
            # One of the lost frames may have announced a second Cubase.
            self._roster.forget()
            message = f"Over {MAX_FRAMES} MIDI frames came at once, and some were lost."
            self._fail(BridgeError(Code.BUSY, message))

    def _hear(self, frame: sysex.FromCubase) -> None:
        source, message, wait = frame.source_instance_id, frame.message, self._wait
        self._roster.hear(source, message)
        if wait is None:
            return
        if source == wait.target:
            if not isinstance(message, Event) and message.id == wait.request.id:
                wait.end(message)
            elif self._roster.target is None:
                wait.end(BridgeError(Code.NOT_CONNECTED, "Cubase deactivated the script."))
        wait.heard += 1
        if wait.heard > MAX_MESSAGES_BEFORE_REPLY:
            wait.end(flooded())

    def _fail(self, error: BridgeError) -> None:
        # Between calls there is nobody to tell, and the next call is not to blame.
        if self._wait is not None:
            self._wait.end(error)
