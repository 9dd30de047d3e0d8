"""The tool `layout_balance`."""

from statistics import fmean, pstdev
from typing import Annotated

from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import (
    Count,
    EditSummary,
    InBackground,
    Keep,
    RangeArguments,
    Reply,
    edit,
    fields,
)
from castoff.engraving.casting import balance
from castoff.engraving.casting.meant import Keeping
from castoff.engraving.drafts.changes import Change


class BalanceArguments(RangeArguments, frozen=True, kw_only=True):
    pages: Annotated[Count | None, Meta(description="Exactly this many pages in all")] = None
    systems: Annotated[Count | None, Meta(description="Exactly this many in the range")] = None
    keep: Keep = None
    own_lines: Annotated[
        bool,
        Meta(
            description="Keep the lines that the file came with, also after layout_reset: all if "
            "they still fit and fill the width, or else those that begin a section"
        ),
    ] = False
    background: InBackground = False


class Spread(Reply, frozen=True, kw_only=True):
    mean: float
    deviation: float
    lowest: float
    highest: float


class Balanced(EditSummary, frozen=True, kw_only=True):
    fullness_before: Spread | None
    fullness_after: Spread | None
    did: list[Change]


def _spread(fullness: list[float]) -> Spread | None:
    if not fullness:
        return None
    mean, deviation, lowest, highest = (round(f(fullness), 3) for f in (fmean, pstdev, min, max))
    return Spread(mean=mean, deviation=deviation, lowest=lowest, highest=highest)


@tool("Balance systems and pages", Effect.SETS)
async def layout_balance(call: Call, args: BalanceArguments) -> Balanced:
    """Choose all the line and page breaks together, so that systems are evenly full and no measure
    or system is left on its own. A chart breaks at its sections, and a hymn at its lines. Replaces
    the breaks and locks in `from` to `to` (default: everything), but not those that were meant: at
    a movement, heading, rehearsal mark, double barline or repeat. Section breaks, nobreaks, frames,
    staff size and spacing stay. Takes no more pages than MuseScore's own filling, unless `pages` or
    `systems` asks for an exact count, which outranks a meant break as a last resort. Returns `did`,
    and the spread of fullness (a system's natural width over the line's) before and after.
    """
    keeping = Keeping(measures=frozenset(args.keep or ()))
    request = balance.Request(
        args.first, args.last, args.pages, args.systems, keeping=keeping, own_lines=args.own_lines
    )
    edited = await edit(call, args, lambda draft: balance.balance(draft, request), searches=True)
    before, after = map(_spread, edited.result)
    return Balanced(
        **fields(edited.summary), fullness_before=before, fullness_after=after, did=edited.did()
    )
