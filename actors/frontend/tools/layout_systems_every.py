"""The tool `layout_systems_every`."""

from typing import Annotated, Literal

from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import Count, EditSummary, RangeArguments, edit, fields
from castoff.engraving.casting import every
from castoff.engraving.casting.breaks import BreakAt


class EveryArguments(RangeArguments, frozen=True, kw_only=True):
    every: Annotated[Count, Meta(description="Measures on each system")]
    method: Literal["lock", "breaks"] = "lock"
    systems_per_page: Count | None = None
    count_pickup: bool = False
    restart_at_marks: Annotated[
        bool, Meta(description="Each rehearsal mark and double barline begins a line")
    ] = False


class SystemsSet(EditSummary, frozen=True, kw_only=True):
    kept_breaks: list[BreakAt]


@tool("Set measures per system", Effect.SETS, more={"keptBreaks": "layout_inspect"})
async def layout_systems_every(call: Call, args: EveryArguments) -> SystemsSet:
    """Put `every` measures on each system, in the whole score or in `from` to `to`. `lock` holds a
    system together even when it is tight; `breaks` uses line breaks, so a system that is too full
    splits. First clears line breaks, nobreaks and locks in the range; page and section breaks stay,
    are listed in keptBreaks, and restart the count. A pickup is not counted unless `count_pickup`,
    and a multimeasure rest counts once. `systems_per_page` adds page breaks.
    """
    edited = await edit(
        call,
        args,
        lambda draft: every.systems_every(
            draft,
            args.every,
            draft.check_measures(args.first, args.last),
            lock=args.method == "lock",
            systems_per_page=args.systems_per_page,
            count_pickup=args.count_pickup,
            restart_at_marks=args.restart_at_marks,
        ),
    )
    return SystemsSet(**fields(edited.summary), kept_breaks=edited.result)
