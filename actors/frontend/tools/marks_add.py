"""The tool `marks_add`."""

from typing import Annotated

from msgspec import Meta

from castoff.actors.frontend.table import Arguments, Call, Effect, tool
from castoff.actors.frontend.tools.common import EditArguments, EditSummary, Measure, edit_score
from castoff.engraving import limits
from castoff.engraving.parts.added_marks import add_marks
from castoff.engraving.parts.wanted_marks import MarkKind, Wanted


class NewMark(Arguments, frozen=True, kw_only=True):
    kind: MarkKind
    measure: Measure
    staff: Annotated[str | int | None, Meta(description="Name or position. Default: all")] = None
    beat: Annotated[float, Meta(ge=1, le=1000)] = 1
    text: Annotated[str, Meta(max_length=limits.NAME)] | None = None
    editorial: Annotated[bool, Meta(description="In brackets")] = False


class MarksArguments(EditArguments, frozen=True, kw_only=True):
    marks: Annotated[list[NewMark], Meta(min_length=1, max_length=limits.MEASURES)]


@tool("Add marks", Effect.SETS)
async def marks_add(call: Call, args: MarksArguments) -> EditSummary:
    """Add what the music lacks: a text such as "arco", a dynamic, a tempo ("Lento quarter = 60"), a
    rehearsal mark, a fermata, or a cautionary accidental on the notes of a beat (`text` names
    one, as "F4"). Without `part` a mark goes into the score and every part that should have it. No
    note changes, and score_undo takes it back. Add only what the user has agreed to.
    """
    wanted = [Wanted(m.kind, m.measure, m.staff, m.beat, m.text, m.editorial) for m in args.marks]
    edited = await edit_score(
        call,
        args.score_id,
        args.expected_version,
        args.part,
        lambda score: add_marks(score, args.part, wanted),
    )
    return edited.summary
