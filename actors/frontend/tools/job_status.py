"""The tool `job_status`."""

from typing import Annotated

import msgspec
from msgspec import Meta

from castoff.actors.frontend.table import Arguments, Call, Effect, tool
from castoff.actors.frontend.tools.common import Reply
from castoff.actors.jobs.actor import AwaitJob, ListJobs
from castoff.actors.jobs.ledger import Job

# Clients give up after a minute.
LONGEST_WAIT = 50


class JobArguments(Arguments, frozen=True, kw_only=True):
    job_id: Annotated[str | None, Meta(description="Leave out to list the jobs")] = None
    wait_seconds: Annotated[float, Meta(ge=0, description=f"At most {LONGEST_WAIT} are waited")] = (
        40
    )


class JobList(Reply, frozen=True, kw_only=True):
    jobs: list[Job]


@tool("Wait for a job", Effect.READS, more={"jobs": "their ids"})
async def job_status(call: Call, args: JobArguments) -> Job | JobList:
    """Wait up to `wait_seconds` for a job to end, and reply with it: its `state` (running, done,
    failed or cancelled), its `progress`, and at the end `result`, which is the tool's usual reply,
    or `error`. While it is running, call again. Without `job_id`, lists the jobs, the latest first
    and without their results. A tool becomes a job when it is sent `background`.
    """
    jobs = call.services.jobs
    if args.job_id is not None:
        return await jobs.ask(AwaitJob(args.job_id, min(args.wait_seconds, LONGEST_WAIT)))
    listed = await jobs.ask(ListJobs())
    return JobList(jobs=[msgspec.structs.replace(job, result=None) for job in listed])
