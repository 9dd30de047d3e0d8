"""The search for the mildest remedies that fit.

Each is added until the music fits, and then those that turn out not to be needed are given back.
"""

import math
from dataclasses import replace

from castoff.engraving import words
from castoff.engraving.casting import meant, probes
from castoff.engraving.casting.fit.forecast import Forecast
from castoff.engraving.casting.fit.narrowing import next_tries
from castoff.engraving.casting.fit.remedies import (
    DENSITIES,
    TIGHT,
    FitLimits,
    Remedies,
    remedied,
    spatium_range,
)
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.ends import forced_ends, forced_page_ends
from castoff.engraving.layout import Layout
from castoff.engraving.plan import LayOut, Plan, Say, Together, ask

MAX_LAYOUTS = 14
# The casting-off's layouts, less the filling that the search has already made.
TO_BALANCE = 4
# In mm. A smaller gain in staff space is not worth keeping the old locks for.
_NOTICEABLE = 0.02


def _loosened(remedies: Remedies) -> Remedies:
    return replace(remedies, tighten=False, close_staves=False)


class Trials:
    """One search, which remembers every trial and the best that fitted."""

    def __init__(self, draft: Draft, limits: FitLimits, layout: Layout) -> None:
        self.draft, self.limits = draft, limits
        self.floor, self.ceiling = spatium_range(draft, limits)
        self.fewest_pages = layout.page_count
        self.off_paper = False
        self.best: Remedies | None = None
        self.layouts = 0
        self._layouts: dict[str, Layout] = {}
        self._free = meant.freed(draft, limits.keeping)
        soft = forced_ends(draft) - forced_ends(self._free)
        self._mostly_broken = 2 * len(soft) > len(layout.systems)

    def remedied(self, remedies: Remedies) -> Draft:
        return remedied(self.draft, remedies, self.limits.keeping)

    def _packed(self, remedies: Remedies) -> Draft:
        return probes.packed(self.remedied(remedies))

    def layout_of(self, remedies: Remedies) -> Layout:
        """Give the pages and systems of a trial that has been laid out."""
        return self._layouts[self._packed(remedies).key]

    @property
    def has_too_many_page_breaks(self) -> bool:
        """Whether the page breaks that must stay already make more pages than are allowed."""
        return len(forced_page_ends(self._free) - {self.draft.measure_count}) >= self.limits.pages

    def _hopeless(self, remedies: Remedies) -> bool:
        return not remedies.reflow and len(forced_page_ends(self.draft)) > self.limits.pages

    def lay_out(self, *trials: Remedies) -> Plan[None]:
        """Lay out several trials at once, where the later ones are likely to be wanted."""
        drafts = (self._packed(trial) for trial in trials if not self._hopeless(trial))
        new = list({d.key: d for d in drafts if d.key not in self._layouts}.values())
        self.layouts += len(new)
        layouts = yield from ask(Together([LayOut(draft) for draft in new]))
        for draft, layout in zip(new, layouts, strict=True):
            self._layouts[draft.key] = layout
            pages = words.count(layout.page_count, "page")
            yield from ask(Say(f"Staff space {draft.spatium:.2f} mm: {pages}"))

    def fits(self, remedies: Remedies) -> Plan[bool]:
        """Try some remedies. What fits becomes the best, so try only what would be better."""
        if self._hopeless(remedies):
            return False
        yield from self.lay_out(remedies)
        layout = self.layout_of(remedies)
        if layout.pages_off_paper:
            self.off_paper |= layout.page_count <= self.limits.pages
            return False
        self.fewest_pages = min(self.fewest_pages, layout.page_count)
        if layout.page_count <= self.limits.pages:
            self.best = remedies
        return layout.page_count <= self.limits.pages

    def recasts(self, remedies: Remedies) -> bool:
        """Whether the measures fall on other systems, which are then evened out."""
        moved = remedies.density != 1 or remedies.spatium != self.draft.spatium
        return remedies.reflow or (moved and self.limits.reflow)

    @property
    def spare(self) -> int:
        finishing = TO_BALANCE if self.best and self.recasts(self.best) else 1
        return MAX_LAYOUTS - self.layouts - finishing

    def _try(self, remedies: Remedies) -> Plan[bool]:
        """Like `fits`, for an improvement that is given up when the layouts are spent."""
        affordable = self.spare > 0 or self._packed(remedies).key in self._layouts
        return affordable and (yield from self.fits(remedies))

    def run(self) -> Plan[None]:
        """Add remedies until the music fits, and give back those that are not needed."""
        limits, draft = self.limits, self.draft
        remedies = Remedies(self.ceiling, tighten=limits.tighten)
        # Breaks that were made for one staff size leave stray systems at a larger one.
        growing = limits.reflow and self.ceiling > draft.spatium
        density = DENSITIES[-1] if limits.reflow else 1.0
        densest = replace(remedies, reflow=limits.reflow, density=density)
        closer = draft.number("minStaffSpread") < TIGHT["staffDistance"]
        closer = closer and limits.tighten and bool(draft.number("enableVerticalSpread"))
        utmost = replace(densest, close_staves=closer)
        # Stale breaks are the commonest cause. Trying that saves giving the rest back later.
        stale = limits.reflow and self._free.key != draft.key
        reflowed = [Remedies(self.ceiling, reflow=True)] * stale
        first = [remedies] * (not growing) + reflowed * self._mostly_broken
        yield from self.lay_out(*[t for t in (*first, utmost) if not self._hopeless(t)][:2])
        for trial in first:
            if (yield from self.fits(trial)):
                return None if trial.reflow else (yield from self._give_back())
        # If the most that spares the staff is not enough, nothing milder needs trying.
        if (yield from self.fits(utmost)):
            yield from self.lay_out(*reflowed, densest)
            if reflowed and (yield from self.fits(reflowed[0])):
                return None
            yield from self.fits(densest)
        else:
            yield from self._largest(utmost, utmost)
            if draft.locks and limits.reflow and not growing and self.spare > 0:
                yield from self._try_keeping_locks(replace(remedies, close_staves=closer))
        yield from self._give_back()

    def _try_keeping_locks(self, remedies: Remedies) -> Plan[None]:
        """Try a larger staff with the locks kept, which squeeze more onto a line."""
        least = round(self.best.spatium + _NOTICEABLE, 2) if self.best else self.floor
        if least <= self.ceiling and (
            yield from self.fits(start := replace(remedies, spatium=least))
        ):
            yield from self._largest(remedies, start)

    def _largest(self, remedies: Remedies, last: Remedies) -> Plan[None]:
        """Narrow down the staff size, starting from a trial at either end of the range."""
        steps = range(math.ceil(self.floor * 100 - 1e-6), math.ceil(self.ceiling * 100 - 1e-6))
        sizes = sorted({self.floor, *(step / 100 for step in steps), self.ceiling})
        trials = [replace(remedies, spatium=size) for size in sizes]
        # `low` fits and `high` does not; either may lie outside the list.
        low, high = (trials.index(last), len(sizes)) if self.best == last else (-1, len(sizes) - 1)
        while high - low > 1:
            guesses = {}
            for end in (end for end in (low, high) if 0 <= end < len(sizes)):
                if known := self._layouts.get((packed := self._packed(trials[end])).key):
                    forecast, pages = Forecast(packed, known), self.limits.pages
                    likely = (i for i in range(high - 1, low, -1) if forecast.fits(sizes[i], pages))
                    guesses[end] = next(likely, low)
            picks = next_tries(low, high, guesses, MAX_LAYOUTS - self.layouts - TO_BALANCE)
            yield from self.lay_out(*(trials[at] for at in picks))
            for at in reversed(picks):
                if (yield from self.fits(trials[at])):
                    low = at
                    break
                high = at

    def _give_back(self) -> Plan[None]:
        """Take back each remedy that the best can do without, the most harmful first."""
        if self.best is None:
            return
        shrunk = self.best.spatium < self.ceiling
        thinner = self.best.density != 1 and not (shrunk and self._needs_density(self.best))
        if thinner and not shrunk and self.spare > 1:
            middle = DENSITIES[len(DENSITIES) // 2 - 1]
            yield from self.lay_out(*(replace(self.best, density=d) for d in (1.0, middle)))
        elif thinner and self.spare > 1:
            yield from self.lay_out(replace(self.best, density=1.0), _loosened(self.best))
        if thinner:
            yield from self._try(replace(self.best, density=1.0))
        # A staff that had to shrink is as large as the full density allows, and so needs it all.
        if self.best.density != 1 and not shrunk:
            yield from self._least_density(self.best)
        unflowed = self.best.reflow and self.best.spatium <= self.draft.spatium
        if unflowed and self.best.tighten and self.spare > 1:
            yield from self.lay_out(replace(self.best, reflow=False), _loosened(self.best))
        if unflowed:
            yield from self._try(replace(self.best, reflow=False))
        if self.best.tighten:
            yield from self._try(_loosened(self.best))
        if self.best.close_staves:
            yield from self._try(replace(self.best, close_staves=False))

    def _needs_density(self, remedies: Remedies) -> bool:
        """Whether half of what the density saves would already take over a page too many."""
        forecast = Forecast(self._packed(remedies), self.layout_of(remedies))
        return not forecast.fits(remedies.spatium, self.limits.pages + 1, remedies.density**0.5)

    def _least_density(self, densest: Remedies) -> Plan[None]:
        low, high = -1, len(DENSITIES) - 1
        while high - low > 1:
            at = (low + high) // 2
            fits = yield from self._try(replace(densest, density=DENSITIES[at]))
            low, high = (low, at) if fits else (at, high)
