"""Messages, and the bounded channel that carries them. Knows nothing of who answers."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Generic, TypeVar

import msgspec
import trio

from castoff.kernel.errors import ActorError, ActorStopped, RankViolation

R = TypeVar("R")

# Tasks that belong to no actor may ask anyone.
current_rank: ContextVar[float] = ContextVar("current_rank", default=math.inf)


class Ask(msgspec.Struct, Generic[R], frozen=True):
    """A message whose reply is an `R`."""


class Envelope(Generic[R]):
    """One message on its way, with room for the answer."""

    _reply: R

    def __init__(self, message: Ask[R]) -> None:
        self.message = message
        # The handler runs inside this scope, and the caller cancels it by leaving.
        self.scope = trio.CancelScope()
        self._error: BaseException | None = None
        self._answered = trio.Event()

    def reply(self, value: R) -> None:
        """Hand the caller its reply."""
        self._reply = value
        self._answered.set()

    def fail(self, error: BaseException) -> None:
        """Hand the caller an error, unless it has been answered."""
        if not self._answered.is_set():
            self._error = error
            self._answered.set()

    async def answer(self) -> R:
        """Wait for the reply, or raise the error."""
        await self._answered.wait()
        if self._error is None:
            return self._reply
        try:
            raise self._error
        finally:
            # The traceback holds this frame, and through it the message: break the cycle.
            self._error = None


class Address:
    """Where an actor is reached. It stays the same when the actor is restarted."""

    def __init__(self, name: str, rank: int, capacity: int) -> None:
        self.name = name
        self.rank = rank
        self.pending = 0
        self.last_used = trio.current_time()
        self._send, self._receive = trio.open_memory_channel[Envelope[Any]](capacity)
        self._closed: type[ActorError] | None = None
        self._why = ""

    @property
    def closed(self) -> bool:
        return self._closed is not None

    async def ask(self, message: Ask[R]) -> R:
        """Send a message and wait for its reply. Leaving early cancels the handler."""
        if current_rank.get() <= self.rank:
            raise RankViolation(f"rank {current_rank.get()} asked {self.name}, rank {self.rank}")
        envelope = Envelope(message)
        self.pending += 1
        try:
            await self._send.send(envelope)
            return await envelope.answer()
        except trio.ClosedResourceError:
            if self._closed is None:
                raise
            raise self._closed(self._why) from None
        finally:
            envelope.scope.cancel()
            self.pending -= 1
            self.last_used = trio.current_time()

    async def take(self) -> Envelope[Any]:
        return await self._receive.receive()

    def close(self, error: type[ActorError] = ActorStopped, why: str = "has stopped") -> None:
        """Fail everything that waits, and everything sent from now on."""
        if self._closed is not None:
            return
        self._closed, self._why = error, f"{self.name} {why}"
        self._send.close()
        while self._receive.statistics().current_buffer_used:
            self._receive.receive_nowait().fail(error(self._why))


@contextmanager
def unranked() -> Iterator[None]:
    """Let a task inside an actor ask anyone. It is safe only if no handler waits for that task."""
    token = current_rank.set(math.inf)
    try:
        yield
    finally:
        current_rank.reset(token)
