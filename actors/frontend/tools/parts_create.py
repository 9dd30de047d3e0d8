"""The tool `parts_create`."""

from typing import Annotated

from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import (
    EditSummary,
    ExpectedVersion,
    InBackground,
    Reply,
    ScoreArguments,
    edit_score,
    fields,
)
from castoff.actors.frontend.tools.findings import Needed, needs_of_parts
from castoff.actors.support.threads import compute
from castoff.engraving.drafts.version import Score
from castoff.engraving.parts import derive
from castoff.engraving.parts.lineup import Lineup


class CreateArguments(ScoreArguments, frozen=True, kw_only=True):
    split: Annotated[bool, Meta(description="A part for each wind player of a shared staff")] = (
        False
    )
    combine: Annotated[
        list[list[str | int]] | None,
        Meta(description="Each list of instruments, by name or position from 1, becomes one part"),
    ] = None
    expected_version: ExpectedVersion = None
    background: InBackground = False


class PartEntry(Reply, frozen=True, kw_only=True):
    name: str | None
    position: int
    created: bool
    # Whether a saved .mscz holds it.
    linked: bool


class PartsCreated(EditSummary, frozen=True, kw_only=True):
    parts: list[PartEntry]
    needs: list[Needed]


def _entries(before: Score, after: Score) -> list[PartEntry]:
    unlinked = {part.document for part in after.left_out}
    return [
        PartEntry(
            name=part.part_name,
            position=position,
            created=position > len(before.parts),
            linked=part.document not in unlinked,
        )
        for position, part in enumerate(after.parts, 1)
    ]


@tool("Create parts", Effect.SETS, more={"parts": "their positions", "needs": "score_prepare"})
async def parts_create(call: Call, args: CreateArguments) -> PartsCreated:
    """Make a part for each instrument that has none: at written pitch on 7 mm staves, with
    multimeasure rests, its name on every page, and the score's instructions from whichever staff
    has them: tempi, rehearsal marks, repeats, jumps, pauses and headings. A silent movement is one
    line, "Tacet". `split` follows voices, chords, "a 2", "1." and "2."; `combine` serves a
    percussionist. Parts made in those ways are not linked to the score. `needs` has a question for
    each guess: put them to the user. Replies with all the parts; pass a name or
    position as `part` to the other tools. Next come parts_cues, layout_page_turns and parts_export.
    """
    asked = Lineup(args.split, args.combine or ())
    edited = await edit_score(
        call,
        args.score_id,
        args.expected_version,
        None,
        lambda score: derive.create_parts(score, asked),
    )
    entries = await compute(_entries, edited.before.score, edited.result)
    needs = await compute(needs_of_parts, args.score_id, edited.after.score)
    return PartsCreated(**fields(edited.summary), parts=entries, needs=needs)
