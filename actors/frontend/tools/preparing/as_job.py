"""Runs a tool that is always a job."""

import math
from collections.abc import Awaitable, Callable
from dataclasses import replace
from typing import Any, cast

import trio

from castoff.actors.frontend.cutting import MAX_OF_A_RESULT, as_fields
from castoff.actors.frontend.table import Call
from castoff.actors.jobs.actor import AwaitJob, CancelJob, StartJob
from castoff.actors.jobs.ledger import Job
from castoff.actors.support.progress import Progress

__all__ = ["as_job"]

WAIT_SECONDS = 40
_MORE = dict.fromkeys(("needs", "pieces", "reprint", "unmatched", "warnings"), "the report")
_MORE |= dict.fromkeys(("players", "backups"), "the directory")


async def as_job(call: Call, name: str, work: Callable[[Call], Awaitable[object]]) -> Job:
    """Start work as a job, and wait a while for it.

    The command line gets the work's whole result in place of a job, whose result is cut to length.
    """
    services = call.services
    if services.settings.patient:
        return cast(Job, await work(call))

    async def task(progress: Progress) -> dict[str, Any]:
        reply = await work(replace(call, progress=progress, deadline=math.inf))
        return as_fields(reply, _MORE, MAX_OF_A_RESULT)

    job = await services.jobs.ask(StartJob(name, task))
    try:
        wait = min(WAIT_SECONDS, services.settings.reply_seconds)
        return await services.jobs.ask(AwaitJob(job.job_id, wait))
    except trio.Cancelled:  # The caller never learnt the job's id, and could not stop it.
        with trio.CancelScope(shield=True):
            await services.jobs.ask(CancelJob(job.job_id))
        raise
