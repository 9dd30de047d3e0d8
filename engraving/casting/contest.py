"""The one loop that tries casting-offs on the engine, and keeps the best that it confirmed."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

from castoff.engraving.casting import breaks, choose
from castoff.engraving.casting.balance import Cast, Request, cast_off
from castoff.engraving.casting.faults import Faults, holds, is_better
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.layout import Layout
from castoff.engraving.plan import LayOut, Plan, WhichEngine, ask

# How much closer systems may be set to make a page hold, and never closer than this, in sp.
_CLOSER_BY, _CLOSEST = 1.5, 6.5


@dataclass(frozen=True)
class Entry:
    """A draft, its layout, and what is wrong with that."""

    draft: Draft
    layout: Layout
    faults: Faults


class Judge(ABC):
    """Counts the faults that its caller cares about."""

    @abstractmethod
    def faults(self, draft: Draft, layout: Layout) -> Plan[Faults]:
        """Count them in a layout that the engine made."""

    def foresee(self, draft: Draft, pages: Sequence[int]) -> Faults | None:
        """Count them in a plan, given each measure's page. None if they do not follow from that."""
        return None


def gap_key(draft: Draft) -> str:
    """Name the style key that sets the least distance between this draft's systems."""
    return "minSystemSpread" if draft.number("enableVerticalSpread") else "minSystemDistance"


def closer(draft: Draft, than: Draft) -> Draft:
    """Set the systems a little closer than a draft has them. Pages with room spread them again."""
    key = gap_key(draft)
    least = max(than.number(key) - _CLOSER_BY, _CLOSEST)
    return draft.styled(**{key: min(draft.number(key), least)})


class Contest:
    """`best` gives way only to a better casting-off that keeps within `most_pages`."""

    def __init__(self, holder: Entry, judge: Judge, most_pages: int) -> None:
        self.best = holder
        self._judge, self._most_pages = judge, most_pages

    def recast(self, start: Draft, request: Request) -> Plan[None]:
        """Cast `start` off, and enter the result."""
        cast = yield from cast_off(start, replace(request, most_pages=self._most_pages))
        faults = yield from self._judge.faults(cast.draft, cast.layout)
        heat = Contest(Entry(cast.draft, cast.layout, faults), self._judge, self._most_pages)
        if request.turn_costs:
            yield from heat._replan(cast)
        self._enter(heat.best)

    def _enter(self, entry: Entry) -> None:
        sound = holds(entry.layout, self._most_pages, len(self.best.layout.pages_off_paper))
        if sound and is_better(entry.faults, self.best.faults):
            self.best = entry

    def _replan(self, cast: Cast) -> Plan[None]:
        """Plan again with the heights that were seen, while that promises fewer faults.

        A plan guesses how tall its systems will be. Where a page holds one system fewer than was
        thought, its end slips from where it was meant to be.
        """
        model, lock = cast.model, breaks.can_lock(cast.draft, (yield from ask(WhichEngine())))
        for cautious in (False, True):
            model.heights.cautious = cautious
            if not (self.best.faults.bad_turns or self.best.faults.tight_turns):
                return
            if (plan := choose.within(model, self._most_pages, for_turns=True)) is None:
                continue
            ends = [model.measure_before(position) for position in plan.page_ends]
            foreseen = self._judge.foresee(model.free, model.pages(plan.page_ends))
            lines = breaks.with_systems(model.free, model.spans(plan.ends), lock=lock)
            planned = breaks.with_page_ends(lines, ends)
            for draft in (planned, closer(planned, planned)):
                if foreseen is None or self.best.faults.graded <= foreseen.graded:
                    return
                layout = yield from ask(LayOut(draft, fresh=False))
                self._enter(Entry(draft, layout, (yield from self._judge.faults(draft, layout))))
