"""The tool `job_cancel`."""

from castoff.actors.frontend.table import Arguments, Call, Effect, tool
from castoff.actors.jobs.actor import CancelJob
from castoff.actors.jobs.ledger import Job


class CancelArguments(Arguments, frozen=True, kw_only=True):
    job_id: str


@tool("Cancel a job", Effect.SETS)
async def job_cancel(call: Call, args: CancelArguments) -> Job:
    """Stop a job and its engines, and reply with it. What it had not committed as a version is
    dropped. A job that has already ended stays as it is.
    """
    return await call.services.jobs.ask(CancelJob(args.job_id))
