"""Fits a draft onto a number of pages with the least harm, and casts the result off evenly."""

from dataclasses import dataclass, replace
from functools import partial

from castoff.engraving import words
from castoff.engraving.casting import breaks, meant
from castoff.engraving.casting.breaks import BreakAt
from castoff.engraving.casting.faults import holds
from castoff.engraving.casting.fit.finishing import finish
from castoff.engraving.casting.fit.remedies import TIGHT, FitLimits, Remedies, spatium_range
from castoff.engraving.casting.fit.trials import MAX_LAYOUTS, Trials
from castoff.engraving.casting.manual import check_kept
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.layout import Layout
from castoff.engraving.plan import LayOut, Offer, Outcome, Plan, ask

OUT_OF_TIME = "The search ran out of time and stopped early. "
_AGAIN = "Call again to go on."
_LINES_LOST = Caution(
    "fell_short",
    "The lines that were set through castoff could not stay on so few pages, and were chosen anew.",
)
_PAGES_LOST = Caution(
    "fell_short",
    "The page breaks that were set through castoff could not stay on so few pages. The lines did.",
)


@dataclass(frozen=True)
class Fit:
    """How a fit went."""

    fitted: bool
    fewest_pages: int | None  # None before anything has been laid out
    steps: list[str]
    removed: list[BreakAt]  # line, page or lock
    stopped_early: bool = False


def _steps(search: Trials, after: Draft, remedies: Remedies) -> list[str]:
    """Describe each remedy that was used."""
    before = search.draft

    def changes(*keys: str) -> str:
        changed = (key for key in keys if before.number(key) != after.number(key))
        return ", ".join(f"{k} {before.number(k):g} to {after.number(k):g}" for k in changed)

    reflow = "chose new line and page breaks" if remedies.reflow else "evened out the systems"
    steps = {
        "tighten": changes("enableVerticalSpread", *TIGHT, "maxSystemDistance"),
        "reflow": reflow if search.remedied(remedies).key != after.key or remedies.reflow else "",
        "density": changes("spacingDensity"),
        "spatium": changes("spatium") and changes("spatium") + " mm",
    }
    return [f"{name}: {text}" for name, text in steps.items() if text]


def _removed(before: Draft, after: Draft) -> list[BreakAt]:
    """List the breaks and locks that are gone, whether the file had them or castoff set them."""
    bare = breaks.unbroken(before)
    found = [
        BreakAt(measure, kind)
        for measure in range(1, before.measure_count + 1)
        for kind in before.breaks(measure) - bare.breaks(measure) - after.breaks(measure)
    ]
    for old, new in zip(before.frames, after.frames, strict=True):
        found += [BreakAt(old.after, kind) for kind in old.breaks - new.breaks]
    found += [BreakAt(last, "lock") for _, last in before.locks.items() - after.locks.items()]
    return sorted(found, key=lambda removed: (removed.measure, removed.kind))


def fit(draft: Draft, limits: FitLimits) -> Plan[Outcome[Fit]]:
    """Find the mildest remedies that reach a page count, and cast the result off."""
    spatium_range(draft, limits)
    unstarted = Outcome(
        draft, "", Fit(False, None, [], [], True), [Caution("unfinished", OUT_OF_TIME + _AGAIN)]
    )
    yield Offer("Laying the score out", lambda: unstarted, MAX_LAYOUTS)
    layout = yield from ask(LayOut(draft, fresh=False))
    check_kept(draft, layout, limits.keeping.measures)
    already = holds(layout, limits.pages)
    if already and spatium_range(draft, limits)[1] <= draft.spatium:
        return Outcome(
            draft,
            "",
            Fit(True, layout.page_count, [], []),
            [Caution("fell_short", "The score already fits.")],
        )
    # A meant break goes only if nothing else reaches the count, and never for a larger staff.
    ways = meant.ways_to_give_up(draft, limits.keeping)
    asked = meant.asked_for(draft, limits.by_hand)
    ways[:0] = (replace(limits.keeping, held=held) for held in asked)
    for keeping in ways if limits.reflow and not already else ways[:1]:
        search = Trials(draft, replace(limits, keeping=keeping), layout)
        if already:
            search.floor = min(max(search.floor, round(draft.spatium + 0.01, 2)), search.ceiling)
        if keeping != ways[-1] and limits.reflow and search.has_too_many_page_breaks:
            continue
        yield Offer("Trying the remedies", partial(_so_far, search, already), MAX_LAYOUTS + 1)
        yield from search.run()
        if search.best and (done := (yield from finish(search, search.best, growing=already))):
            outcome = _fitted(search, *done, [])
            kept = not asked or keeping.held == asked[0]
            lost = [] if kept else [_PAGES_LOST if keeping.held else _LINES_LOST]
            return replace(outcome, warnings=outcome.warnings + lost)
    why = "The score already fits, and no larger staff does." if already else _no_fit(search)
    return Outcome(
        draft, "", Fit(already, search.fewest_pages, [], []), [Caution("fell_short", why)]
    )


def _so_far(search: Trials, already: bool) -> Outcome[Fit]:
    if (best := search.best) is None:
        result = Fit(already, search.fewest_pages, [], [], True)
        return Outcome(search.draft, "", result, [Caution("unfinished", OUT_OF_TIME + _AGAIN)])
    late = Caution(
        "unfinished", f"{OUT_OF_TIME}A larger staff or more even systems may also fit. {_AGAIN}"
    )
    return _fitted(search, best, search.remedied(best), search.layout_of(best), [late])


def _fitted(
    search: Trials, best: Remedies, edited: Draft, layout: Layout, late: list[Caution]
) -> Outcome[Fit]:
    steps, removed = _steps(search, edited, best), _removed(search.draft, edited)
    result = Fit(True, layout.page_count, steps, removed, bool(late))
    did = f"fit to {words.count(search.limits.pages, 'page')}"
    warnings = late + meant.losses(search.draft, layout)
    return Outcome(edited, did, result, warnings, search.recasts(best), layout)


def _no_fit(search: Trials) -> str:
    """Say that nothing fitted, and what would help."""
    limits = search.limits
    allow = [name for name in ("tighten", "reflow") if not getattr(limits, name)]
    advice = f"Ask for more pages, lower min_spatium_mm from {search.floor:.2f}"
    advice += f", or allow {' and '.join(allow)}." if allow else ", or use larger paper."
    paper = " with every staff on the paper" if search.off_paper else ""
    return (
        f"No fit on {words.count(limits.pages, 'page')} was found"
        f"{paper}; the fewest reached is {search.fewest_pages}. {advice}"
    )
