"""The tools that choose breaks: fitting and balancing."""

from statistics import fmean, pstdev
from typing import Annotated

from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.tools.breaking import RangeArguments
from castoff.actors.tools.common import Count, EditArguments, EditSummary, Reply, edit, fields
from castoff.engraving import words
from castoff.engraving.casting import balance, fit
from castoff.engraving.casting.breaks import BreakAt
from castoff.engraving.casting.remedies import Limits
from castoff.engraving.draft import Draft
from castoff.engraving.plan import InTime, LayOut, Outcome, Plan, Sub, ask

Spatium = Annotated[float, Meta(ge=0.2, le=10)]


class FitArguments(EditArguments, frozen=True, kw_only=True):
    pages: Annotated[Count, Meta(description="The most pages it may take")]
    tighten: Annotated[bool, Meta(description="May close up vertical space")] = True
    reflow: Annotated[bool, Meta(description="May replace breaks and pack notes closer")] = True
    min_spatium_mm: Spatium | None = None
    max_spatium_mm: Spatium | None = None


class Fitted(EditSummary, frozen=True, kw_only=True):
    fitted: bool
    fewest_pages: int
    steps: list[str]
    removed_breaks: list[BreakAt]
    stopped_early: bool


@tool("Fit to pages", Effect.SETS, more={"removedBreaks": "score_compare"})
async def layout_fit_pages(call: Call, args: FitArguments) -> Fitted:
    """Fit the score onto at most `pages` pages, with the least harm. In order, until it fits: close
    up vertical space, replace the line and page breaks, pack notes up to 20% closer, and only then
    shrink the staff. Paper and margins never change. The staff space stops at `min_spatium_mm`: by
    default 1.0 mm or 80% of its size, whichever is less, and 1.75 mm in a part. If nothing fits,
    `fitted` is false, `fewestPages` says what can be reached, and nothing changes. A score that
    already fits is left alone, unless `max_spatium_mm` lets the staff grow.
    """
    limits = Limits(args.pages, args.tighten, args.reflow, args.min_spatium_mm, args.max_spatium_mm)
    edited = await edit(call, args, lambda draft: fit.fit(draft, limits))
    result = edited.result
    return Fitted(
        **fields(edited.summary),
        fitted=result.fitted,
        fewest_pages=result.fewest_pages,
        steps=result.steps,
        removed_breaks=result.removed,
        stopped_early=result.stopped_early,
    )


class BalanceArguments(RangeArguments, frozen=True, kw_only=True):
    pages: Annotated[Count | None, Meta(description="Exactly this many pages in all")] = None
    systems: Annotated[Count | None, Meta(description="Exactly this many in the range")] = None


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

    def plan(draft: Draft) -> Plan[Outcome[tuple[Spread | None, Spread | None]]]:
        before = yield from ask(LayOut(draft, fresh=False))
        cast = yield from ask(InTime(Sub(balance.cast_off(draft, request))))
        if cast is None:
            late = "The search ran out of time before a layout was confirmed. What it measured is "
            return Outcome(draft, "", (None, None), [late + "kept, so call again to go on."])
        spreads = _spread(cast.fullness(before)), _spread(cast.fullness(cast.layout))
        did = f"balanced {words.span(*cast.model.editable)}"
        return Outcome(cast.draft, did, spreads, cast.warnings, cast_off=True)

    edited = await edit(call, args, plan)
    before, after = edited.result
    return Balanced(**fields(edited.summary), fullness_before=before, fullness_after=after)
