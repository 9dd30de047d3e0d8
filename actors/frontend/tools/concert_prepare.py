"""The tool `concert_prepare`."""

from functools import partial
from typing import Annotated

from msgspec import Meta

from castoff.actors.concert.actor import PrepareFiles
from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.prepared import PrepareOptions, as_job
from castoff.actors.jobs.ledger import Job


class ConcertArguments(PrepareOptions, frozen=True, kw_only=True):
    paths: Annotated[
        Annotated[list[str], Meta(min_length=1)] | None,
        Meta(description="The scores, in programme order. Default: repeat the last request"),
    ] = None
    players: Annotated[
        dict[str, list[str]] | None, Meta(description="A player's name to their parts' names")
    ] = None
    works: Annotated[
        list[list[int]] | None,
        Meta(description="Positions in paths to join as movements. Default: by title. []: none"),
    ] = None


@tool("Prepare a concert", Effect.DESTROYS)
async def concert_prepare(call: Call, args: ConcertArguments) -> Job:
    """score_prepare for each file, in a numbered folder of `directory`, and then a PDF for each
    player in Players/. A work's movements are joined. A bad piece is reported and the rest are
    finished. Call it again after any change: a corrected file, another order, or mends made through
    a piece's score_id. Only what has changed is done, and `reprint` lists the pages. With only
    `directory`, it repeats the last request and gives the pieces' ids. It is a job: while that is
    running, call job_status.
    """
    return await as_job(
        call,
        "concert_prepare",
        partial(PrepareFiles, args.paths or (), False, args.options),
        args.offset,
    )
