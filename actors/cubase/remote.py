"""Reads a Cubase project, and reads back what was written to it.

Each read is a request of its own, and the waits between them are outside the actor. So a Stop is
never queued behind a write that Cubase is slow to confirm.
"""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec
import trio

from castoff.actors.cubase.actor import Send
from castoff.actors.cubase.project import (
    CHANNEL_SLOTS,
    CONTROL_SLOTS,
    Bank,
    ChannelRow,
    ControlRow,
    Row,
    WholeTransport,
)
from castoff.actors.cubase.protocol import BridgeError, Code, Declined, Done, Method, malformed
from castoff.kernel import Address

T = TypeVar("T")

# The pause between readings starts at a screen refresh or two, in which Cubase usually reports.
# It then doubles, to spare a Cubase that will not, up to less than a bar at any tempo.
FIRST_PAUSE_SECONDS = 0.03
LONGEST_PAUSE_SECONDS = 0.4
# How long Cubase has to confirm a write, unless the bridge's timeout says otherwise.
PATIENCE_SECONDS = 2.0
# The script wants 300 ms of quiet after a name changes. This allows for a few changes in a row.
SETTLE_SECONDS = 1.5

_INSTALL = (
    "This needs castoff's MIDI Remote script, and Cubase is running another or an older one. Run "
    "`castoff serve --install-midi-remote`, then choose Reload Scripts in Cubase's MIDI Remote tab."
)


def _pauses() -> Iterator[float]:
    """Yield the pauses between one reading and the next."""
    pause = FIRST_PAUSE_SECONDS
    while True:
        yield pause
        pause = min(2 * pause, LONGEST_PAUSE_SECONDS)


@dataclass(frozen=True)
class Remote:
    """Cubase, as the tools use it."""

    address: Address
    patience: float = PATIENCE_SECONDS

    async def ask(self, method: Method, result: type[T], **params: Any) -> T:
        """Call one method."""
        return await self.address.ask(Send(method, result, params))

    async def transport(self) -> WholeTransport:
        """Read the transport, with its cycle, click and locators."""
        return await self._read(Method.GET_TRANSPORT, WholeTransport)

    async def channels(self, first: int = 1, last: int = CHANNEL_SLOTS) -> Bank[ChannelRow]:
        """Read the mixer's channels in these slots."""
        return await self._settled(Method.GET_CHANNELS, Bank[ChannelRow], first, last)

    async def controls(self, first: int = 1, last: int = CONTROL_SLOTS) -> Bank[ControlRow]:
        """Read these Quick Controls of the selected channel."""
        return await self._settled(Method.GET_CONTROLS, Bank[ControlRow], first, last)

    async def write(
        self,
        method: Method,
        params: dict[str, Any],
        read: Callable[[], Awaitable[T]],
        confirms: Callable[[T], bool],
    ) -> tuple[T, bool]:
        """Send a write once, and read back. Gives the last reading, and whether it confirms."""
        await self.ask(method, Done, **params)
        return await self.read_back(method, read, confirms)

    async def read_back(
        self, method: Method, read: Callable[[], Awaitable[T]], confirms: Callable[[T], bool]
    ) -> tuple[T, bool]:
        """Read until a reading confirms the write `method`, or patience runs out."""
        deadline, pauses = trio.current_time() + self.patience, _pauses()
        try:
            while not (confirmed := confirms(reading := await read())):
                if trio.current_time() >= deadline:
                    break
                await trio.sleep(next(pauses))
        except BridgeError as error:
            raise error.after_writing(method) from None
        return reading, confirmed

    async def _read(self, method: Method, result: type[T], **params: Any) -> T:
        """Call a reading method of castoff's, or say how to get a script that has it."""
        try:
            return await self.ask(method, result, **params)
        except Declined as error:
            if error.code == Code.NOT_SUPPORTED:
                raise Declined(Code.NOT_SUPPORTED, _INSTALL) from None
            raise

    async def _settled(
        self, method: Method, kind: type[Bank[Row]], first: int, last: int
    ) -> Bank[Row]:
        """Read a bank, trying again for a moment while its names are changing."""
        deadline, pauses = None, _pauses()
        while True:
            try:
                return await self._joined(method, kind, first, last)
            except Declined as error:
                # The clock starts now, since the first try may have had to find Cubase.
                deadline = deadline or trio.current_time() + SETTLE_SECONDS
                if error.code != Code.BUSY or trio.current_time() >= deadline:
                    raise
            await trio.sleep(next(pauses))

    async def _joined(
        self, method: Method, kind: type[Bank[Row]], first: int, last: int
    ) -> Bank[Row]:
        """Read a bank frame by frame, and join the frames if they are all of one generation."""
        bank: Bank[Row] = await self._read(method, kind, first=first, last=last)
        while bank.next is not None:
            if not first < bank.next <= last:
                raise malformed("a list of slots does not move forward")
            first = bank.next
            more: Bank[Row] = await self._read(method, kind, first=first, last=last)
            if more.generation != bank.generation:
                raise Declined(Code.BUSY, "Cubase's channels are changing. Call again in a moment.")
            bank = msgspec.structs.replace(more, rows=[*bank.rows, *more.rows])
        return bank
