"""The tool `score_list`."""

from datetime import UTC, datetime
from typing import Annotated

from msgspec import Meta

from castoff.actors.frontend.table import Arguments, Call, Effect, tool
from castoff.actors.frontend.tools.common import Reply, ScoreReply
from castoff.actors.library import Browse


class ListArguments(Arguments, frozen=True, kw_only=True):
    offset: Annotated[int, Meta(ge=0, description="Skip this many")] = 0


class Listed(ScoreReply, frozen=True, kw_only=True):
    title: str | None
    path: str | None
    last_change: str
    awake: bool
    problem: str | None
    bytes: int = 0


class Listing(Reply, frozen=True, kw_only=True, omit_defaults=True):
    scores: list[Listed]
    total_bytes: int = 0


@tool("List scores", Effect.READS, more={"scores": "offset"})
async def score_list(call: Call, args: ListArguments) -> Listing:
    """The scores in the work folder, those of earlier runs included, the latest changed first.
    Any of their score_ids can be used at once, with its whole history. `bytes` is the disk space
    of each, and `totalBytes` that of all, counting once what scores from the same file share.
    score_close with discard frees it.
    """
    shelf = await call.services.library.ask(Browse())
    return Listing(
        scores=[
            Listed(
                score_id=entry.score_id,
                title=entry.manifest.title if entry.manifest else None,
                path=entry.manifest.path if entry.manifest else None,
                last_change=f"{datetime.fromtimestamp(entry.last_change, UTC):%Y-%m-%dT%H:%M:%SZ}",
                awake=entry.awake,
                problem=entry.problem,
                bytes=sum(entry.sizes.values()),
            )
            for entry in shelf[args.offset :]
        ],
        total_bytes=sum({file: n for entry in shelf for file, n in entry.sizes.items()}.values()),
    )
