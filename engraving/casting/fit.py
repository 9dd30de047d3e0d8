"""Fits a draft onto a number of pages, with the least harm.

A player wants large notes, so the staff shrinks last. The remedies, mildest first:

    tighten   close up the space between staves and systems
    reflow    take out line breaks, page breaks and locks
    density   pack the notes closer
    spatium   shrink the staff

Each is added until the music fits. Then those that turn out not to be needed are given back, and
music that was reflowed is cast off evenly.
"""

import math
from dataclasses import dataclass, replace

from castoff.engraving import words
from castoff.engraving.casting import balance, breaks, probes
from castoff.engraving.casting.forecast import Forecast
from castoff.engraving.draft import Draft
from castoff.engraving.edits import SetBreak, SetFrameBreak
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.layout import Layout
from castoff.engraving.plan import InTime, LayOut, Outcome, Plan, Say, Sub, ask
from castoff.engraving.proof.profiles import default_profile

MAX_LAYOUTS = 14
TIGHT = {"minSystemDistance": 4, "maxSystemDistance": 8, "staffDistance": 5, "akkoladeDistance": 5}
DENSITIES = (1.05, 1.1, 1.15, 1.2)
FLOOR_MM = 1.0
FLOOR_SHARE = 0.8
# Seconds kept back from the search, for the layout that confirms its result.
RESERVE = 6.0
# The casting-off's layouts, less the filling that the search has already made.
_TO_BALANCE = 4

OUT_OF_TIME = "The search ran out of time and stopped early. "


@dataclass(frozen=True)
class Limits:
    pages: int
    tighten: bool = True
    reflow: bool = True
    min_spatium: float | None = None
    max_spatium: float | None = None


@dataclass(frozen=True)
class Remedies:
    spatium: float
    tighten: bool = False
    reflow: bool = False
    density: float = 1.0
    # Spreading lets staves come closer than `tighten` puts them. This keeps that.
    close_staves: bool = False


@dataclass(frozen=True)
class Removed:
    measure: int
    kind: str  # line, page or lock


@dataclass(frozen=True)
class Fit:
    fitted: bool
    fewest_pages: int
    steps: list[str]
    removed: list[Removed]
    stopped_early: bool = False


def remedied(draft: Draft, remedies: Remedies) -> Draft:
    values: dict[str, float] = {"spatium": remedies.spatium}
    if remedies.tighten:
        values |= {key: min(draft.number(key), most) for key, most in TIGHT.items()}
        values["enableVerticalSpread"] = False
        if remedies.close_staves:
            for key in ("staffDistance", "akkoladeDistance"):
                values[key] = min(values[key], draft.number("minStaffSpread"))
    if remedies.density != 1:
        values["spacingDensity"] = draft.number("spacingDensity") * remedies.density
    styled = draft.styled(**values)
    return breaks.unbroken(styled) if remedies.reflow else styled


def spatium_range(draft: Draft, limits: Limits) -> tuple[float, float]:
    own, floor, ceiling = draft.spatium, limits.min_spatium, limits.max_spatium
    if floor is not None and ceiling is not None and floor > ceiling:
        raise InvalidArgument(f"min_spatium_mm ({floor:g}) is over max_spatium_mm ({ceiling:g}).")
    if floor is None and draft.document.is_part:
        floor = min(default_profile(draft).min_staff_mm / 4, own)
    elif floor is None:
        floor = min(FLOOR_MM, FLOOR_SHARE * own)
    ceiling = max(own, floor) if ceiling is None else ceiling
    return min(floor, ceiling), ceiling


class _OutOfTime(Exception):
    pass


class _Search:
    """Remembers every trial, and the best that fitted."""

    def __init__(self, draft: Draft, limits: Limits, layout: Layout) -> None:
        self.draft, self.limits = draft, limits
        self.floor, self.ceiling = spatium_range(draft, limits)
        self.fewest_pages = layout.page_count
        self.off_paper = False
        self.best: Remedies | None = None
        self.layouts = 0
        self._layouts: dict[str, Layout] = {}

    def _packed(self, remedies: Remedies) -> Draft:
        return probes.packed(remedied(self.draft, remedies))

    def lay_out(self, remedies: Remedies) -> Plan[Layout]:
        draft = self._packed(remedies)
        if draft.key not in self._layouts:
            self.layouts += 1
            layout = yield from ask(InTime(LayOut(draft), RESERVE))
            if layout is None:
                raise _OutOfTime
            self._layouts[draft.key] = layout
            text = (
                f"Staff space {remedies.spatium:.2f} mm: {words.count(layout.page_count, 'page')}"
            )
            yield from ask(Say(text))
        return self._layouts[draft.key]

    def fits(self, remedies: Remedies) -> Plan[bool]:
        """What fits becomes the best, so try only what would be better."""
        if not remedies.reflow and len(breaks.forced_page_ends(self.draft)) > self.limits.pages:
            return False
        layout = yield from self.lay_out(remedies)
        if layout.pages_off_paper:
            self.off_paper |= layout.page_count <= self.limits.pages
            return False
        self.fewest_pages = min(self.fewest_pages, layout.page_count)
        if layout.page_count <= self.limits.pages:
            self.best = remedies
        return layout.page_count <= self.limits.pages

    @property
    def spare(self) -> int:
        finishing = _TO_BALANCE if self.best and self.best.reflow else 1
        return MAX_LAYOUTS - self.layouts - finishing

    def run(self) -> Plan[None]:
        limits, draft = self.limits, self.draft
        remedies = Remedies(self.ceiling, tighten=limits.tighten)
        # Breaks that were made for one staff size leave stray systems at a larger one.
        growing = limits.reflow and self.ceiling > draft.spatium
        if not growing and (yield from self.fits(remedies)):
            return (yield from self._give_back())
        # Stale breaks are the commonest cause. Trying this now saves giving the rest back later.
        reflowed = Remedies(self.ceiling, reflow=True)
        stale = limits.reflow and breaks.unbroken(draft).key != draft.key
        if stale and (yield from self.fits(reflowed)):
            return None
        # If the most that spares the staff is not enough, nothing milder needs trying.
        remedies = replace(
            remedies, reflow=limits.reflow, density=DENSITIES[-1] if limits.reflow else 1.0
        )
        if not (yield from self.fits(remedies)):
            closer = draft.number("minStaffSpread") < TIGHT["staffDistance"]
            closer = closer and limits.tighten and bool(draft.number("enableVerticalSpread"))
            yield from self._largest(replace(remedies, close_staves=closer), remedies)
            if draft.locks and limits.reflow and not growing and self.spare > 0:
                yield from self._try_keeping_locks(
                    replace(remedies, reflow=False, close_staves=closer)
                )
        yield from self._give_back()

    def _try_keeping_locks(self, remedies: Remedies) -> Plan[None]:
        """Locks can squeeze more onto a line than filling does, and so allow a larger staff."""
        least = round(self.best.spatium + 0.02, 2) if self.best else self.floor
        if least <= self.ceiling and (
            yield from self.fits(start := replace(remedies, spatium=least))
        ):
            yield from self._largest(remedies, start)

    def _largest(self, remedies: Remedies, last: Remedies) -> Plan[None]:
        """Narrows down the staff size, trying where the last layout suggests."""
        steps = range(math.ceil(self.floor * 100 - 1e-6), math.ceil(self.ceiling * 100 - 1e-6))
        sizes = sorted({self.floor, *(step / 100 for step in steps), self.ceiling})
        # `low` fits and `high` does not; either may lie outside the list.
        low = sizes.index(last.spatium) if self.best == last else -1
        high = len(sizes) - (last == remedies)
        while high - low > 1:
            at = (low + high) // 2
            # Whichever way a trial goes, halving must still be able to finish in the layouts left.
            reach = 2 ** max(MAX_LAYOUTS - self.layouts - _TO_BALANCE - 1, 0)
            known = self._layouts.get(self._packed(last).key)
            if known and high - low <= 2 * reach:
                forecast, pages = Forecast(self._packed(last), known), self.limits.pages
                likely = (i for i in range(high - 1, low, -1) if forecast.fits(sizes[i], pages))
                at = min(max(next(likely, low + 1), high - reach), low + reach)
            last = replace(remedies, spatium=sizes[at])
            low, high = (at, high) if (yield from self.fits(last)) else (low, at)

    def _give_back(self) -> Plan[None]:
        """The most harmful first."""
        if self.best and self.best.density != 1 and self.spare > 0:
            yield from self.fits(replace(self.best, density=1.0))
        if self.best and self.best.density != 1:
            yield from self._least_density()
        for undone in (
            {"reflow": False},
            {"tighten": False, "close_staves": False},
            {"close_staves": False},
        ):
            if self.best and self.spare > 0:
                milder = replace(self.best, **undone)
                keeps_strays = "reflow" in undone and self.best.spatium > self.draft.spatium
                if milder != self.best and not keeps_strays:
                    yield from self.fits(milder)

    def _least_density(self) -> Plan[None]:
        low, high = -1, len(DENSITIES) - 1
        # A staff that had to shrink was shrunk no more than the full density allows.
        while self.best and self.best.spatium == self.ceiling and high - low > 1 and self.spare > 0:
            at = (low + high) // 2
            fits = yield from self.fits(replace(self.best, density=DENSITIES[at]))
            low, high = (low, at) if fits else (at, high)


def _steps(before: Draft, after: Draft, remedies: Remedies) -> list[str]:
    def changes(*keys: str) -> str:
        changed = (key for key in keys if before.number(key) != after.number(key))
        return ", ".join(f"{k} {before.number(k):g} to {after.number(k):g}" for k in changed)

    steps = {
        "tighten": changes("enableVerticalSpread", *TIGHT),
        "reflow": "chose new line and page breaks" if remedies.reflow else "",
        "density": changes("spacingDensity"),
        "spatium": changes("spatium") and changes("spatium") + " mm",
    }
    return [f"{name}: {text}" for name, text in steps.items() if text]


def _removed(before: Draft, after: Draft) -> list[Removed]:
    """What reflowing took out and casting off did not put back."""
    found = []
    for edit in breaks.unbroken(before).edits.values():
        if isinstance(edit, SetBreak):
            gone = before.breaks(edit.measure) - after.breaks(edit.measure)
            found += [Removed(edit.measure, kind) for kind in gone]
        elif isinstance(edit, SetFrameBreak):
            old, new = before.frames[edit.frame - 1], after.frames[edit.frame - 1]
            found += [Removed(old.after, kind) for kind in old.breaks - new.breaks]
    found += [Removed(last, "lock") for _, last in before.locks.items() - after.locks.items()]
    return sorted(found, key=lambda removed: (removed.measure, removed.kind))


def fit(draft: Draft, limits: Limits) -> Plan[Outcome[Fit]]:
    layout = yield from ask(LayOut(draft, fresh=False))
    search = _Search(draft, limits, layout)
    already = layout.page_count <= limits.pages
    if already and search.ceiling <= draft.spatium:
        return Outcome(draft, "", Fit(True, layout.page_count, [], []), ["The score already fits."])
    if already:
        search.floor = min(max(search.floor, round(draft.spatium + 0.01, 2)), search.ceiling)
    warnings = []
    try:
        yield from search.run()
    except _OutOfTime:
        warnings.append(OUT_OF_TIME + "A larger staff or milder changes may also fit.")
    stopped = bool(warnings)
    if search.best is not None:
        edited, layout = yield from _finish(search, search.best, warnings)
        if layout.page_count <= limits.pages and not layout.pages_off_paper:
            steps = _steps(draft, edited, search.best)
            result = Fit(True, layout.page_count, steps, _removed(draft, edited), stopped)
            did = f"fit to {words.count(limits.pages, 'page')}"
            return Outcome(edited, did, result, warnings, cast_off=search.best.reflow)
    if already:
        warnings.append("The score already fits, and no larger staff does.")
    else:
        warnings = [_no_fit(search, stopped)]
    return Outcome(draft, "", Fit(already, search.fewest_pages, [], [], stopped), warnings)


def _finish(search: _Search, best: Remedies, warnings: list[str]) -> Plan[tuple[Draft, Layout]]:
    """The very draft that will be saved, and a fresh layout of it."""
    edited = remedied(search.draft, best)
    if best.reflow:
        request = balance.Request(layouts=max(MAX_LAYOUTS - search.layouts, _TO_BALANCE) + 1)
        cast = yield from ask(InTime(Sub(balance.cast_off(edited, request)), RESERVE / 2))
        if cast is None:
            warnings.append("No time was left to even out the systems. Call layout_balance.")
        elif cast.layout.page_count <= search.limits.pages and not cast.layout.pages_off_paper:
            return cast.draft, cast.layout
    return edited, (yield from ask(LayOut(edited)))


def _no_fit(search: _Search, stopped: bool) -> str:
    limits = search.limits
    allow = [name for name in ("tighten", "reflow") if not getattr(limits, name)]
    advice = f"Ask for more pages, lower min_spatium_mm from {search.floor:.2f}"
    advice += f", or allow {' and '.join(allow)}." if allow else ", or use larger paper."
    paper = " with every staff on the paper" if search.off_paper else ""
    return (
        f"{OUT_OF_TIME if stopped else ''}No fit on {words.count(limits.pages, 'page')} was found"
        f"{paper}; the fewest reached is {search.fewest_pages}. {advice}"
    )
