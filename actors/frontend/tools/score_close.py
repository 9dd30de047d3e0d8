"""The tool `score_close`."""

from typing import Annotated

import trio
from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import ScoreArguments, ScoreReply
from castoff.actors.library import PutAway
from castoff.actors.score.actor import Discard


class CloseArguments(ScoreArguments, frozen=True, kw_only=True):
    discard: Annotated[bool, Meta(description="Delete its history for good")] = False


class Closed(ScoreReply, frozen=True, kw_only=True):
    discarded: bool


@tool("Close a score", Effect.DESTROYS)
async def score_close(call: Call, args: CloseArguments) -> Closed:
    """Put a score away, freeing its memory; its score_id still works later. With `discard`, delete
    its history and every unsaved edit for good. The original and saved files are never touched.
    """
    if args.discard:
        await call.services.ask_score(args.score_id, Discard())
    with trio.CancelScope(shield=args.discard):
        await call.services.library.ask(PutAway(args.score_id, must_exist=not args.discard))
    return Closed(score_id=args.score_id, discarded=args.discard)
