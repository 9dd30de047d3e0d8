"""The tool `score_titles`."""

from typing import Annotated, get_args

from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import (
    EditSummary,
    ExpectedVersion,
    ScoreArguments,
    edit_score,
)
from castoff.engraving import limits
from castoff.engraving.parts.credits import set_credits
from castoff.engraving.score.edits import Credit

Words = Annotated[str, Meta(max_length=limits.NAME)] | None


class TitlesArguments(ScoreArguments, frozen=True, kw_only=True):
    title: Words = None
    subtitle: Words = None
    composer: Words = None
    arranger: Words = None
    lyricist: Words = None
    copyright: Words = None
    expected_version: ExpectedVersion = None


@tool("Set the title and credits", Effect.SETS)
async def score_titles(call: Call, args: TitlesArguments) -> EditSummary:
    """Set the title and credits on the first page of the score and of every part, and in their
    tags. "" takes one off. Those that are left out stay as they are.
    """
    given = ((role, getattr(args, role)) for role in get_args(Credit))
    asked = {role: text for role, text in given if text is not None}
    edited = await edit_score(
        call, args.score_id, args.expected_version, None, lambda score: set_credits(score, asked)
    )
    return edited.summary
