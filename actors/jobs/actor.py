"""The jobs actor: owns all work that takes long, which outlives the call that began it."""

from collections.abc import Awaitable, Callable, Hashable
from typing import Any, TypeVar

import trio

from castoff.actors.jobs.background import Background, Task
from castoff.actors.jobs.driver import Oracles
from castoff.actors.jobs.editor import Editor, MakeEdit, Travel
from castoff.actors.jobs.ledger import Job, Ledger
from castoff.actors.jobs.work import Caller, Search, Shelf, Work
from castoff.actors.support.settings import Settings
from castoff.engraving.plan import Plan
from castoff.kernel import Actor, Address, Ask

R = TypeVar("R")


class Read(Ask[R], frozen=True):
    """Asks for a plan that only looks to be run, or taken up again, until the caller's deadline."""

    plan: Plan[R]
    caller: Caller


class Finish(Ask[R | None], frozen=True):
    """Asks for work that goes on even if its caller leaves. None if it outlasts the deadline."""

    work: Callable[[], Awaitable[R]]
    caller: Caller


class StartJob(Ask[Job], frozen=True):
    tool: str
    task: Task


class AwaitJob(Ask[Job], frozen=True):
    job_id: str
    seconds: float


class CancelJob(Ask[Job], frozen=True):
    job_id: str


class ListJobs(Ask[list[Job]], frozen=True):
    pass


class Jobs(Actor):
    """Runs edits, searches and background jobs."""

    def __init__(self, settings: Settings, library: Address, oracles: Oracles) -> None:
        self._settings, self._library, self._oracles = settings, library, oracles
        self._shelf = Shelf()
        # What a `Finish` is waiting for, which the same call shares if it comes again meanwhile.
        self._finishing: dict[Hashable, Work[Any]] = {}

    async def live(self, task_status: trio.TaskStatus[None]) -> None:
        """Hold the work, and give up what has been left unfinished for long."""
        async with trio.open_nursery() as self._nursery:
            self._editor = Editor(self._nursery, self._shelf, self._library, self._oracles)
            self._background = Background(self._nursery, Ledger(self._settings.work))
            task_status.started()
            while True:
                await trio.sleep(self._settings.idle_seconds / 2)
                self._shelf.expire(self._settings.idle_seconds)

    async def handle(self, message: Ask[Any]) -> object:
        match message:
            case MakeEdit():
                return await self._editor.edit(message)
            case Travel():
                return await self._editor.travel(message)
            case Read():
                return await self._read(message)
            case Finish():
                return await self._finish(message)
            case StartJob():
                return await self._background.start(message.tool, message.task)
            case AwaitJob():
                return await self._background.status(message.job_id, message.seconds)
            case CancelJob():
                return await self._background.cancel(message.job_id)
            case ListJobs():
                return await self._background.all()
        raise TypeError(message)

    async def _read(self, read: Read[R]) -> R:
        shelved, _ = self._shelf.take(read.caller.request)
        search: Search[R] = shelved or Search(self._nursery, self._oracles, read.plan)
        result, ended = await search.attend(read.caller)
        if not ended:
            self._shelf.put(read.caller.request, search)
        return result

    async def _finish(self, finish: Finish[R]) -> R | None:
        key = finish.caller.request
        work: Work[R] = self._finishing.get(key) or self._shelf.take(key)[0]
        self._finishing[key] = work = work or Work(self._nursery, finish.work)
        try:
            with trio.move_on_at(finish.caller.deadline):
                await work.done.wait()
                return work.result()
            return None
        finally:
            if not work.done.is_set():
                self._shelf.put(key, work)
            self._finishing.pop(key, None)
