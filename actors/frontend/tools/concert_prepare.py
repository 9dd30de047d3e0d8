"""The tool `concert_prepare`."""

from functools import partial
from typing import Annotated

from msgspec import Meta

from castoff.actors.concert.actor import PrepareConcert
from castoff.actors.concert.options import Options
from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.prepared import as_job
from castoff.actors.jobs.ledger import Job


class ConcertArguments(Options, frozen=True, kw_only=True):
    paths: Annotated[list[str], Meta(min_length=1, description="The scores, in programme order")]
    players: Annotated[
        dict[str, list[str]] | None, Meta(description="A player's name to their parts' names")
    ] = None


@tool("Prepare a concert", Effect.DESTROYS)
async def concert_prepare(call: Call, args: ConcertArguments) -> Job:
    """score_prepare for each file, in a numbered folder of `directory`, and then a PDF for each
    player in Players/, in programme order, with a tacet page where they rest. Players are matched
    by instrument and number; correct `unmatched` with `players`. A bad piece is reported and the
    rest are finished. Sent again, it reuses the finished pieces. It is a job: while that is
    running, call job_status.
    """
    players = args.players or {}
    return await as_job(
        call, "concert_prepare", args, partial(PrepareConcert, args.paths, players, args)
    )
