"""The tool `parts_edit`."""

from typing import Annotated

from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import (
    EditSummary,
    ExpectedVersion,
    InBackground,
    PartName,
    ScoreArguments,
    edit_score,
    fields,
    part_names,
)
from castoff.actors.support.threads import compute
from castoff.engraving import limits
from castoff.engraving.parts.editing import edit_part


class PartEditArguments(ScoreArguments, frozen=True, kw_only=True):
    part: Annotated[str | int, Meta(description="A part's name, or its position from 1")]
    name: Annotated[str, Meta(max_length=limits.NAME, description="Its new name")] | None = None
    remove: Annotated[bool, Meta(description="Remove it. The score keeps its music")] = False
    expected_version: ExpectedVersion = None
    background: InBackground = False


class PartEdited(EditSummary, frozen=True, kw_only=True):
    parts: list[PartName]


@tool("Rename or remove a part", Effect.CHANGES, more={"parts": "their positions"})
async def parts_edit(call: Call, args: PartEditArguments) -> PartEdited:
    """Give a part a new `name`, on its pages and its file, or `remove` it. The full score does not
    change, and score_undo takes either back. Replies with the parts in order: after a removal, the
    later ones' positions are one less.
    """
    edited = await edit_score(
        call,
        args.score_id,
        args.expected_version,
        None,
        lambda score: edit_part(score, args.part, args.name, remove=args.remove),
    )
    return PartEdited(**fields(edited.summary), parts=await compute(part_names, edited.after.score))
