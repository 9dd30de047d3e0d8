"""The pool: starts, times and stops every child. Each of its workers is one slot."""

import os
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, TypeVar

import trio

from castoff.actors.pool.child import Child, Program
from castoff.actors.pool.failure import BadOutput, TimedOut, explain
from castoff.actors.pool.home import Home, remove_old_runs
from castoff.actors.pool.residents import Resident, Residents
from castoff.actors.support.settings import Settings
from castoff.actors.support.threads import compute
from castoff.engraving.errors import Refusal, StorageFailed
from castoff.kernel import Actor, Ask, sole_exception

R = TypeVar("R")

# MuseScore can hang after a good export, so the output is looked at this often.
LOOK_EVERY_SECONDS = 3.0
# A resident that is waited for, and uses no processor for this long, has frozen.
FROZEN_SECONDS = 10.0
_LOOKS_WHEN_FROZEN = 5


class Run(Ask[R], frozen=True):
    """Runs a program once. It is judged by its output alone: exit codes lie both ways."""

    program: Program
    seconds: float
    # Parses the output, in a thread. Raises `BadOutput` unless it is all there.
    collect: Callable[[Home], R]


class Converse(Ask[R], frozen=True):
    """Lends a resident, if possible one that has `subject` loaded. Any failure ends it."""

    program: Program
    seconds: float
    subject: str
    talk: Callable[[Resident], Awaitable[R]]
    lasting: bool = True


class Pool(Actor):
    """The actor that owns every child process."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._children: set[Child] = set()
        self._residents = Residents(settings.residents)
        self._closing = False

    async def live(self, task_status: trio.TaskStatus[None]) -> None:
        """Retire idle residents, and see that no child outlives the pool."""
        await trio.to_thread.run_sync(remove_old_runs, self._settings)
        self._lifeline, held = os.pipe()
        try:
            async with trio.open_nursery() as self._background:
                task_status.started()
                try:
                    while True:
                        await trio.sleep(min(self._settings.idle_seconds / 2, 10))
                        self._retire(self._settings.idle_seconds)
                finally:
                    for child in self._children:
                        child.hurry()
                    self._retire(0)
                    self._closing = True
        finally:
            # Closing the pipe kills every group, so first let the jobs stop their own.
            with trio.move_on_after(2, shield=True):
                while self._children:  # noqa: ASYNC110 (happens once, for a moment)
                    await trio.sleep(0.01)
            os.close(held)
            os.close(self._lifeline)

    async def handle(self, message: Ask[Any]) -> object:
        match message:
            case Run():
                return await self._run(message)
            case Converse():
                return await self._converse(message)
        raise TypeError(message)

    async def _start(self, program: Program) -> Child:
        """Make a private home, and start a program in it."""
        home = Home(self._settings)
        try:
            await trio.to_thread.run_sync(home.create)
            prepared = await trio.to_thread.run_sync(program.prepare, home)
            child = await Child.start(program, home, self._lifeline)
        except BaseException as error:
            home.remove()
            if isinstance(error, OSError):
                raise StorageFailed(
                    f"{program.name} could not be started in {home.path.parent}: {error}. "
                    "Put that right, or set MSCORE_SANDBOX to another folder."
                ) from None
            raise
        child.prepared = prepared
        self._children.add(child)
        if self._closing:
            child.hurry()
        return child

    async def _end(self, child: Child, problem: BadOutput | None = None) -> Refusal | None:
        """Stop a child and clear its home away. With a problem, return its explanation."""
        exit_code = child.process.returncode
        try:
            await child.stop()
            keep = problem is not None and self._settings.keep_failed_runs
            refusal = explain(child, problem, exit_code, keep) if problem else None
            with trio.CancelScope(shield=True):
                await trio.to_thread.run_sync(
                    child.home.keep_as_failed if keep else child.home.remove
                )
            return refusal
        finally:
            self._children.discard(child)

    async def _guarded(self, child: Child, seconds: float, job: Callable[[], Awaitable[R]]) -> R:
        """Run a job within its time. On any failure the child is gone before this raises."""
        try:
            with trio.move_on_after(seconds):
                return await job()
            raise TimedOut(seconds)
        except BaseException as raised:
            error = sole_exception(raised)
            if isinstance(error, OSError):
                error = BadOutput(f"its files could not be used ({error})")
            refusal = await self._end(child, error if isinstance(error, BadOutput) else None)
            if refusal:
                raise refusal from None
            raise

    async def _run(self, run: Run[R]) -> R:
        """Run a program until its output is whole."""
        child = await self._start(run.program)

        async def job() -> R:
            while True:
                with trio.move_on_after(min(LOOK_EVERY_SECONDS, run.seconds / 2)):
                    await child.process.wait()
                if child.process.returncode is not None:
                    return await compute(run.collect, child.home)
                with suppress(BadOutput):
                    return await compute(run.collect, child.home)

        result = await self._guarded(child, run.seconds, job)
        await self._end(child)
        return result

    async def _converse(self, message: Converse[R]) -> R:
        """Lend a resident, or a new one, for one job."""
        resident = self._residents.take(message.program.name, message.subject)
        survivor = None
        try:
            if resident and not resident.child.home.cwd.is_dir():  # Someone emptied the cache.
                await self._end(resident.child)
                resident = None
            lent = resident or Resident(await self._start(message.program))
            result = await self._guarded(lent.child, message.seconds, lambda: _talk(message, lent))
            if self._closing:
                await self._end(lent.child)
            else:
                lent.subject, lent.lasting, survivor = message.subject, message.lasting, lent
                if message.program.idle_seconds < self._settings.idle_seconds:
                    self._background.start_soon(self._retire_after, message.program.idle_seconds)
            return result
        finally:
            self._residents.give_back(survivor)
            self._retire(self._settings.idle_seconds)

    async def _retire_after(self, seconds: float) -> None:
        await trio.sleep(seconds)
        self._retire(self._settings.idle_seconds)

    def _retire(self, idle_seconds: float) -> None:
        for resident in self._residents.surplus(idle_seconds):
            self._background.start_soon(self._end, resident.child)


async def _talk(message: Converse[R], resident: Resident) -> R:
    """Hold a conversation, which fails at once if the process ends, and soon if it freezes."""
    child = resident.child

    async def watch() -> None:
        # Told by its use of the processor, which goes on however busy the machine is.
        used, still = None, 0
        while still < _LOOKS_WHEN_FROZEN:
            with trio.move_on_after(FROZEN_SECONDS / _LOOKS_WHEN_FROZEN):
                await child.process.wait()
                raise BadOutput("it ended in the middle of its work")
            before, used = used, child.processor_seconds() if resident.awaited else None
            still = still + 1 if used is not None and used == before else 0
        raise BadOutput(f"it did nothing for {FROZEN_SECONDS:g} s")

    async with trio.open_nursery() as nursery:
        nursery.start_soon(watch)
        result = await message.talk(resident)
        nursery.cancel_scope.cancel()
    return result
