"""The tool `layout_balance`."""

from statistics import fmean, pstdev
from typing import Annotated

from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import (
    Count,
    EditSummary,
    InBackground,
    RangeArguments,
    Reply,
    edit,
    fields,
)
from castoff.engraving.casting import balance


class BalanceArguments(RangeArguments, frozen=True, kw_only=True):
    pages: Annotated[Count | None, Meta(description="Exactly this many pages in all")] = None
    systems: Annotated[Count | None, Meta(description="Exactly this many in the range")] = None
    background: InBackground = False


class Spread(Reply, frozen=True, kw_only=True):
    mean: float
    deviation: float
    lowest: float
    highest: float


class Balanced(EditSummary, frozen=True, kw_only=True):
    fullness_before: Spread | None
    fullness_after: Spread | None


def _spread(fullness: list[float]) -> Spread | None:
    if not fullness:
        return None
    mean, deviation, lowest, highest = (round(f(fullness), 3) for f in (fmean, pstdev, min, max))
    return Spread(mean=mean, deviation=deviation, lowest=lowest, highest=highest)


@tool("Balance systems and pages", Effect.SETS)
async def layout_balance(call: Call, args: BalanceArguments) -> Balanced:
    """Choose all the line and page breaks together, so that systems are evenly full and no measure
    or system is left on its own. Replaces the line breaks, page breaks and locks in `from` to `to`
    (default: everything); section breaks, nobreaks, frames, staff size and spacing stay. Takes no
    more pages than MuseScore's own filling, unless `pages` or `systems` asks for an exact count.
    Returns the spread of fullness (a system's natural width over the line's) before and after.
    """
    request = balance.Request(args.first, args.last, args.pages, args.systems)

    edited = await edit(call, args, lambda draft: balance.balance(draft, request), searches=True)
    before, after = map(_spread, edited.result)
    return Balanced(**fields(edited.summary), fullness_before=before, fullness_after=after)
