"""The tool `layout_set_break`."""

from typing import Annotated, Literal

from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import EditArguments, EditSummary, Measure, edit
from castoff.engraving import limits
from castoff.engraving.casting import manual


class BreakArguments(EditArguments, frozen=True, kw_only=True):
    measures: Annotated[list[Measure], Meta(min_length=1, max_length=limits.MEASURES)]
    kind: Literal["line", "page", "section", "nobreak", "none"]
    add: Annotated[bool, Meta(description="Keep the breaks that are there")] = False


@tool("Set breaks", Effect.SETS)
async def layout_set_break(call: Call, args: BreakArguments) -> EditSummary:
    """Put a break after each of these measures, replacing the one that is there. `line` ends the
    system, `page` the page, and `section` a movement (measure numbers restart). `nobreak` keeps the
    measure with the next, and `none` removes the break. With `add`, a section can also end its
    page. To choose all the breaks at once, use layout_balance.
    """
    edited = await edit(
        call, args, lambda draft: manual.set_break(draft, args.measures, args.kind, add=args.add)
    )
    return edited.summary
