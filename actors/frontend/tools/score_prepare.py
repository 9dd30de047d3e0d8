"""The tool `score_prepare`."""

from functools import partial

from castoff.actors.concert.actor import PrepareScore
from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.prepared import PrepareOptions, as_job
from castoff.actors.jobs.ledger import Job


class PrepareArguments(PrepareOptions, frozen=True, kw_only=True):
    score_id: str


@tool("Prepare a score and its parts", Effect.DESTROYS)
async def score_prepare(call: Call, args: PrepareArguments) -> Job:
    """Do a copyist's whole job, and write Score.pdf, Score.mscz, Parts/, Editable/ and report.html
    in `directory`. Styles, casts off and repairs the score; for an ensemble, also makes or keeps
    each part, with cues and good turns, and reads it back against the score. Mend anything with
    other tools and call it again: mends stay, and follow a revision. `like` also follows an earlier
    layout. It is a job: while that is running, call job_status. Its result has `needs`, worst
    first. Put each question to the user, and give them the `headline` and the `report`.
    """
    return await as_job(
        call, "score_prepare", partial(PrepareScore, args.score_id, args.options), args.offset
    )
