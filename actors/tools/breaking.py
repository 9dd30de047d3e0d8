"""Breaks and stretch, set by hand."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.tools.common import Count, EditArguments, EditSummary, Measure, edit, fields
from castoff.engraving import limits
from castoff.engraving.casting import every, manual
from castoff.engraving.casting.breaks import BreakAt


class BreakArguments(EditArguments, frozen=True, kw_only=True):
    measures: Annotated[list[Measure], Meta(min_length=1, max_length=limits.MEASURES)]
    kind: Literal["line", "page", "section", "nobreak", "none"]


@tool("Set breaks", Effect.SETS)
async def layout_set_break(call: Call, args: BreakArguments) -> EditSummary:
    """Put a break after each of these measures, replacing the one that is there. `line` ends the
    system, `page` the page, and `section` a movement (measure numbers restart). `nobreak` keeps the
    measure with the next, and `none` removes the break. To choose all the breaks at once, use
    layout_balance.
    """
    return (await edit(call, args, lambda d: manual.set_break(d, args.measures, args.kind))).summary


class StretchArguments(EditArguments, frozen=True, kw_only=True):
    first: Measure = msgspec.field(name="from")
    last: Measure | None = msgspec.field(name="to", default=None)
    value: Annotated[float, Meta(ge=0.1, le=10, description="1 is normal")]


@tool("Stretch measures", Effect.SETS)
async def layout_set_stretch(call: Call, args: StretchArguments) -> EditSummary:
    """Set how widely the measures `from` to `to` (or `from` alone) are spaced. Below 1 packs them
    tighter, so that more fit on a system; above 1 gives them more room.
    """
    last = args.first if args.last is None else args.last
    return (
        await edit(call, args, lambda d: manual.set_stretch(d, args.first, last, args.value))
    ).summary


class RangeArguments(EditArguments, frozen=True, kw_only=True):
    first: Measure | None = msgspec.field(name="from", default=None)
    last: Measure | None = msgspec.field(name="to", default=None)


class EveryArguments(RangeArguments, frozen=True, kw_only=True):
    every: Annotated[Count, Meta(description="Measures on each system")]
    method: Literal["lock", "breaks"] = "lock"
    systems_per_page: Count | None = None
    count_pickup: bool = False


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
        ),
    )
    return SystemsSet(**fields(edited.summary), kept_breaks=edited.result)
