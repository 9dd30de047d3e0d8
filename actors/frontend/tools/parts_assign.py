"""The tool `parts_assign`."""

from typing import Annotated

import msgspec
from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import (
    EditSummary,
    ExpectedVersion,
    Measure,
    ScoreArguments,
    edit_score,
)
from castoff.engraving.revising.remaking import assign


class AssignArguments(ScoreArguments, frozen=True, kw_only=True):
    instrument: Annotated[str | int, Meta(description="A shared staff's name, or position from 1")]
    first: Measure = msgspec.field(name="from")
    last: Measure | None = msgspec.field(name="to", default=None)
    players: Annotated[list[int], Meta(description="Their numbers: [1], [2] or [1, 2]")]
    expected_version: ExpectedVersion = None


@tool("Say who plays", Effect.SETS)
async def parts_assign(call: Call, args: AssignArguments) -> EditSummary:
    """Say which of two wind players has the single line of their shared staff in these measures.
    It answers a who_plays question, and overrules "a 2", "1." and "2."; chords and two-part writing
    stay as they are. Their parts are written again and keep their layout. The score's own pages do
    not change.
    """
    span = (args.first, args.first if args.last is None else args.last)
    edited = await edit_score(
        call,
        args.score_id,
        args.expected_version,
        None,
        lambda score: assign(score, args.instrument, span, args.players),
    )
    return edited.summary
