"""Runs actors, restarts those that die, and stops them in reverse order."""

import logging
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import trio

from castoff.kernel.errors import ActorDied
from castoff.kernel.mailbox import Address, Ask, Envelope, current_rank

log = logging.getLogger(__name__)

MAX_RESTARTS = 3
RESTART_WINDOW_SECONDS = 60.0


class Actor(ABC):
    """Something that owns state, and is reached only through messages."""

    @abstractmethod
    async def handle(self, message: Ask[Any]) -> object:
        """Return the reply that the message's type names."""

    async def live(self, task_status: trio.TaskStatus[None]) -> None:
        """Own whatever outlasts a message. Messages arrive once this has called `started`.

        It is cancelled when the actor stops. If it raises, the actor is dead.
        """
        task_status.started()


def sole_exception(error: BaseException) -> BaseException:
    """The exception inside nested groups, when all of them are of one type."""
    if not isinstance(error, BaseExceptionGroup):
        return error
    leaves = [sole_exception(inner) for inner in error.exceptions]
    return leaves[0] if len({type(leaf) for leaf in leaves}) == 1 else error


class _Child:
    """One supervised actor, through all its lives."""

    def __init__(self, address: Address, build: Callable[[], Actor], workers: int) -> None:
        self.address = address
        self.scope = trio.CancelScope(shield=True)  # Only `stop` ends it, so order is kept.
        self.ended = trio.Event()
        self._build = build
        self._workers = workers

    async def run(self) -> None:
        """Keep the actor alive until it is stopped, or has died too often."""
        current_rank.set(self.address.rank)
        deaths: deque[float] = deque(maxlen=MAX_RESTARTS + 1)
        try:
            with self.scope:
                while not self.address.closed:
                    try:
                        await self._one_life()
                    except Exception as error:
                        log.exception("%s died", self.address.name)
                        deaths.append(trio.current_time())
                        recent = deaths[-1] - deaths[0] < RESTART_WINDOW_SECONDS
                        if len(deaths) > MAX_RESTARTS and recent:
                            self.address.close(ActorDied, f"keeps dying: {sole_exception(error)}")
        finally:
            self.address.close()
            self.ended.set()

    async def _one_life(self) -> None:
        actor = self._build()
        async with trio.open_nursery() as nursery:
            await nursery.start(actor.live)
            for _ in range(self._workers):
                nursery.start_soon(self._work, actor)

    async def _work(self, actor: Actor) -> None:
        with suppress(trio.EndOfChannel):
            while True:
                await self._answer(actor, await self.address.take())

    async def _answer(self, actor: Actor, envelope: Envelope[Any]) -> None:
        """Handle one message, and answer it whatever happens."""
        try:
            with envelope.scope:
                await trio.lowlevel.checkpoint_if_cancelled()
                envelope.reply(await actor.handle(envelope.message))
        except Exception as error:
            envelope.fail(sole_exception(error))
        finally:
            envelope.fail(ActorDied(f"{self.address.name} ended before it could answer"))


class Supervisor:
    """Starts actors and stops them."""

    def __init__(self, nursery: trio.Nursery) -> None:
        self._nursery = nursery
        self._children: dict[Address, _Child] = {}

    def spawn(
        self,
        name: str,
        build: Callable[[], Actor],
        *,
        rank: int,
        workers: int = 1,
        capacity: int = 64,
    ) -> Address:
        """Start an actor. With one worker, it handles its messages one at a time, in order."""
        child = _Child(Address(name, rank, capacity), build, workers)
        self._children[child.address] = child
        self._nursery.start_soon(child.run, name=name)
        return child.address

    async def stop(self, address: Address) -> None:
        """Stop an actor and wait until it has ended. Its waiting messages fail."""
        child = self._children.get(address)
        if child is None:
            return
        address.close()
        child.scope.cancel()
        with trio.CancelScope(shield=True):
            await child.ended.wait()
        self._children.pop(address, None)

    async def ended(self, address: Address) -> None:
        """Wait until an actor has been stopped, or has died too often to be restarted."""
        if child := self._children.get(address):
            await child.ended.wait()

    async def stop_all(self) -> None:
        """Stop every actor, the last started first."""
        while self._children:
            await self.stop(next(reversed(self._children)))


@asynccontextmanager
async def supervise() -> AsyncIterator[Supervisor]:
    """One nursery of actors. An exception from the body comes out as itself, not in a group."""
    try:
        async with trio.open_nursery() as nursery:
            supervisor = Supervisor(nursery)
            try:
                yield supervisor
            finally:
                await supervisor.stop_all()
    except BaseExceptionGroup as group:
        error = sole_exception(group)
        raise error from error.__cause__
