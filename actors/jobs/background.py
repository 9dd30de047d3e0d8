"""Calls that run in the background, as jobs."""

import logging
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any, TypeAlias

import msgspec
import trio

from castoff.actors.jobs.ledger import Failure, Headway, Job, Ledger
from castoff.actors.jobs.work import Work
from castoff.actors.support.progress import Progress, Step
from castoff.engraving.errors import Busy, NotFound, Refusal, as_refusal
from castoff.kernel import sole_exception, unranked

log = logging.getLogger(__name__)

# A job's work: it reports progress, and comes to a tool's reply as JSON.
Task: TypeAlias = Callable[[Progress], Awaitable[dict[str, Any]]]

# More would only share the same engines, and each holds its score's pages in memory.
MOST_RUNNING = 8
# How often another server's job is looked at.
_LOOK_EVERY_SECONDS = 0.5


class Background:
    """The jobs that this server runs. Those that have ended are only in the ledger."""

    def __init__(self, nursery: trio.Nursery, ledger: Ledger) -> None:
        self._nursery, self._ledger = nursery, ledger
        self._jobs: dict[str, Job] = {}
        self._work: dict[str, Work[None]] = {}
        self._starting = trio.Lock()

    async def start(self, tool: str, task: Task) -> Job:
        """Start a job, or refuse one too many."""
        async with self._starting:
            if len(self._jobs) >= MOST_RUNNING:
                raise Busy(
                    f"{MOST_RUNNING} jobs are running. Wait for one with job_status, or stop one "
                    "with job_cancel, and call again."
                )
            with trio.CancelScope(shield=True):
                job = await trio.to_thread.run_sync(self._ledger.begin, tool)
            self._jobs[job.job_id] = job
            self._work[job.job_id] = Work(self._nursery, partial(self._run, job.job_id, task))
        return job

    def _note(self, job_id: str, **changes: Any) -> None:
        self._jobs[job_id] = msgspec.structs.replace(self._jobs[job_id], **changes)

    async def _run(self, job_id: str, task: Task) -> None:
        """Do a job's work, and record how it ended. If the server stops, it stays "running"."""

        async def progress(text: str) -> None:
            old = self._jobs[job_id].progress
            done, total = old.done, old.total
            if isinstance(text, Step) and text.total and text.done >= done:
                done, total = text.done, text.total
            self._note(job_id, progress=Headway(done, total, str(text)))

        try:
            with unranked():  # It is the front end's call, and no actor waits for it.
                result = await task(progress)
            total = self._jobs[job_id].progress.total
            self._note(job_id, state="done", progress=Headway(total, total, "Done"), result=result)
        except Exception as raised:
            if not isinstance(error := sole_exception(raised), Refusal):
                log.error("A job failed", exc_info=error)
            refusal = as_refusal(error)
            self._note(job_id, state="failed", error=Failure(refusal.code, refusal.text))
        finally:
            with trio.CancelScope(shield=True):
                await trio.to_thread.run_sync(self._ledger.end, self._jobs[job_id])
            del self._jobs[job_id], self._work[job_id]

    async def status(self, job_id: str, seconds: float) -> Job:
        """Give a job once it has ended, or as it is after so long."""
        with trio.move_on_after(seconds):
            if job_id in self._work:
                await self._work[job_id].done.wait()
            while (await self._find(job_id)).state == "running":  # noqa: ASYNC110
                await trio.sleep(_LOOK_EVERY_SECONDS)
        return await self._find(job_id)

    async def cancel(self, job_id: str) -> Job:
        """Stop a job and its engines. One that has ended is left as it is."""
        if work := self._work.get(job_id):
            if self._jobs[job_id].state == "running":
                self._note(job_id, state="cancelled")
                work.cancel()
            await work.done.wait()
        if (job := await self._find(job_id)).state == "running":
            raise Busy(f"Job {job_id} belongs to another castoff server, which alone can stop it.")
        return job

    async def all(self) -> list[Job]:
        """List the jobs, the latest first."""
        stored = await trio.to_thread.run_sync(self._ledger.all)
        return [self._jobs.get(job.job_id, job) for job in stored]

    async def _find(self, job_id: str) -> Job:
        job = self._jobs.get(job_id) or await trio.to_thread.run_sync(self._ledger.read, job_id)
        if job is None:
            raise NotFound(f"There is no job {job_id[:60]!r}. job_status with no id lists them.")
        return job
