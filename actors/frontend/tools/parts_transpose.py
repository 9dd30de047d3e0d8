"""The tool `parts_transpose`."""

from typing import Annotated, Literal

from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import (
    EditSummary,
    ExpectedVersion,
    InBackground,
    ScoreArguments,
    edit_score,
    fields,
    see_in_time,
    summarise,
)
from castoff.actors.frontend.tools.findings import Needed, as_needed
from castoff.actors.support.threads import compute
from castoff.engraving import limits
from castoff.engraving.concert.versions import transpose_part
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.proof.audit import untrue
from castoff.engraving.proof.music.questions import questions
from castoff.engraving.proof.needs import needs_of_remarks
from castoff.engraving.score.part_edits import ForReader

_Words = Annotated[str, Meta(max_length=limits.NAME)]


class TransposeArguments(ScoreArguments, frozen=True, kw_only=True):
    to: Annotated[_Words, Meta(description='Such as "Horn in F", "Euphonium T.C." or "Bb"')]
    part: Annotated[
        str | int | None, Meta(description="A part or instrument. Default: the whole score")
    ] = None
    clef: Literal["treble", "bass", "alto", "tenor"] | None = None
    octave: Annotated[
        Annotated[int, Meta(ge=-3, le=3)] | None,
        Meta(description="Sound this many octaves higher. 0 moves no phrase"),
    ] = None
    name: _Words | None = None
    expected_version: ExpectedVersion = None
    background: InBackground = False


class PartTransposed(EditSummary, frozen=True, kw_only=True):
    position: int
    needs: list[Needed]


def _needs(score_id: str, score: Score, part: Draft) -> list[Needed]:
    alone = Score(score.full, (part,))
    needs = needs_of_remarks(score.full, [*untrue(part), *questions(alone)])
    return [as_needed(need, part.name, {"score_id": score_id}) for need in needs]


@tool("Transpose a part", Effect.SETS, more={"needs": "score_prepare"})
async def parts_transpose(call: Call, args: TransposeArguments) -> PartTransposed:
    """Add a part that sounds the same for another reader: in another key or clef, or for another
    instrument, whose phrases are moved by octaves to fit. `to` is an instrument, a key or "treble
    clef". Without `part` it is made from the whole score and keeps its lines, as for a lead sheet.
    It gets its own cues, turns and repair, and is read back against the score. The score and the
    old part do not change. Put the questions in `needs` to the user. Write it with parts_export; or
    use `also` in score_prepare, which does both.
    """
    asked = ForReader(" ".join(args.to.split()), args.clef, args.octave)
    edited = await edit_score(
        call,
        args.score_id,
        args.expected_version,
        None,
        lambda score: transpose_part(score, args.part, asked, args.name),
    )
    score, old = edited.after.score, edited.summary
    part = next(each for each in score.parts if each.document.id == edited.result.document.id)
    summary = summarise(await see_in_time(call, part), args.score_id, old.version, old.warnings)
    return PartTransposed(
        **fields(summary),
        changed=old.changed,
        position=score.position(part) or 0,
        needs=await compute(_needs, args.score_id, score, part),
    )
