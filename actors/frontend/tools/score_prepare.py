"""The tool `score_prepare`."""

from functools import partial

from castoff.actors.concert.actor import PrepareScore
from castoff.actors.concert.options import Options
from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.prepared import as_job
from castoff.actors.jobs.ledger import Job


class PrepareArguments(Options, frozen=True, kw_only=True):
    score_id: str


@tool("Prepare a score and its parts", Effect.DESTROYS)
async def score_prepare(call: Call, args: PrepareArguments) -> Job:
    """Do a copyist's whole job, and write Score.pdf, Score.mscz, Parts/ and report.html in
    `directory`. Styles, casts off and repairs the score; for an ensemble, also makes or keeps each
    part, with cues and good turns, and proofreads it. A good page, and a part's own layout, stay.
    The edits are ordinary versions. `like` follows an earlier revision's layout, and lists what to
    `reprint`. It is a job: while that is running, call job_status. Its result has `needs`, what is
    left for a person, worst first: tell the user, and give them the `report`.
    """
    return await as_job(call, "score_prepare", args, partial(PrepareScore, args.score_id, args))
