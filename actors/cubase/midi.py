"""The bridge over a pair of MIDI ports: discover one Cubase, then address it."""

import logging
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Protocol

import msgspec
import trio

from castoff.actors.cubase import sysex
from castoff.actors.cubase.bridge import Bridge
from castoff.actors.cubase.discovery import Roster
from castoff.actors.cubase.protocol import (
    COMMANDS,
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
from castoff.actors.cubase.relay import ports_lost

log = logging.getLogger(__name__)

# The size of the protocol's receive queue.
MAX_WAITING_FRAMES = 64
# How the instance id of castoff's own script begins. Any other script refuses a parameter to Stop.
OWN_SCRIPT = "castoff-"


class Ports(Protocol):
    """An open pair of MIDI ports."""

    virtual: bool

    async def send(self, frame: bytes) -> None:
        """Write one frame."""

    async def receive(self) -> bytes:
        """Wait for MIDI bytes. There are none once the ports are gone."""


@dataclass
class _Wait:
    """A request that has been sent, and what has come of it."""

    request: Request
    target: str | None  # None in discovery, which no reply ends
    heard: int = 0
    outcome: Reply | BridgeError | None = None
    ended: trio.Event = field(default_factory=trio.Event)

    def end(self, outcome: Reply | BridgeError) -> None:
        """End the wait. Only the first outcome counts."""
        if self.outcome is None:
            self.outcome = outcome
            self.ended.set()


class MidiBridge(Bridge):
    """Reaches the one Cubase that is on a pair of MIDI ports."""

    _nursery: trio.Nursery

    def __init__(
        self, open_ports: Callable[[], AbstractAsyncContextManager[Ports]], timeout: float
    ) -> None:
        super().__init__()
        self._open_ports = open_ports
        self._timeout = timeout
        self._roster = Roster()
        self._wait: _Wait | None = None
        self._ports: Ports | None = None
        self._listening = trio.CancelScope()
        self._connecting = trio.Lock()
        # Windows lends a port to one process at a time, so old ports close before new ones open.
        self._holding_ports = trio.Lock()
        self._met_silence = False

    async def run(self) -> None:
        """Open the ports, and keep them until cancelled."""
        async with trio.open_nursery() as self._nursery:
            try:
                # Cubase starts the script only once it sees the ports, so open them now.
                await self._connect()
            except BridgeError as error:
                log.warning("%s", error)
            await trio.sleep_forever()

    async def exchange(self, request: Request) -> Reply:
        """Send a request to the selected Cubase, after discovering one if there is none."""
        ports = await self._connect()
        self._roster.refuse_rivals()
        target = self._roster.target or await self._discover(ports)
        if request.method in COMMANDS and target.startswith(OWN_SCRIPT):
            # The script need not wait for a report that this Cubase may never make.
            request = msgspec.structs.replace(request, params={"or_unconfirmed": True})
        try:
            reply = await self._send_and_wait(ports, _Wait(request, target))
            if reply is None:
                self._met_silence = True
                self._roster.forget()
                raise timed_out(self._timeout)
        except BridgeError as error:
            raise error.after_sending(request) from None
        if isinstance(reply, Failure) and reply.error.code == Code.TIMEOUT:
            self._roster.forget()
        return reply

    async def _connect(self) -> Ports:
        """Give the open ports, opening them first if they are closed or may be dead."""
        async with self._connecting:
            # A port that went and came back has its old name but is no longer connected, and only
            # silence shows it. Virtual ports are ours, and remaking them would unload the script.
            if self._met_silence and self._ports is not None and not self._ports.virtual:
                self._ports = None
                self._listening.cancel()
            self._met_silence = False
            if self._ports is None:
                await self._nursery.start(self._listen)
        if self._ports is None:
            raise ports_lost()
        return self._ports

    async def _listen(self, task_status: trio.TaskStatus[None]) -> None:
        """Read for as long as the ports last: a second Cubase can turn up between calls."""
        async with self._holding_ports, self._open_ports() as ports:
            self._roster.forget()
            reassembler = sysex.Reassembler()
            with trio.CancelScope() as self._listening:
                try:
                    self._ports = ports
                    task_status.started()
                    while chunk := await ports.receive():
                        self._read(reassembler.feed(chunk))
                    self._fail(ports_lost())
                finally:
                    self._ports = None

    async def _discover(self, ports: Ports) -> str:
        """Listen a full timeout for instances, and give the id of the only one."""
        wait = _Wait(self.request(Method.DISCOVER), None)
        self._roster.begin_discovery(wait.request.id)
        await self._send_and_wait(ports, wait)
        self._met_silence = wait.heard == 0
        return self._roster.end_discovery()

    async def _send_and_wait(self, ports: Ports, wait: _Wait) -> Reply | None:
        """Send a request and give its reply, or None after a full timeout."""
        self._wait = wait
        try:
            with trio.move_on_after(self._timeout):
                await ports.send(sysex.write(wait.request, wait.target))
                await wait.ended.wait()
        finally:
            self._wait = None
        if isinstance(wait.outcome, BridgeError):
            raise wait.outcome
        return wait.outcome

    def _read(self, payloads: list[bytes]) -> None:
        """Handle frames that arrived together."""
        for payload in payloads[:MAX_WAITING_FRAMES]:
            try:
                self._hear(sysex.read(payload))
            except BridgeError as error:
                self._fail(error)
        if len(payloads) > MAX_WAITING_FRAMES:
            # A frame that was lost may have announced a second Cubase.
            self._roster.forget()
            message = f"Over {MAX_WAITING_FRAMES} MIDI frames came at once, and some were lost."
            self._fail(BridgeError(Code.BUSY, message))

    def _hear(self, frame: sysex.FromCubase) -> None:
        """Note who sent a message, and end the wait if it is the reply or a goodbye."""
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
        """End the waiting call, if there is one, with an error."""
        # Between calls there is nobody to tell, and the next call is not to blame.
        if self._wait is not None:
            self._wait.end(error)
