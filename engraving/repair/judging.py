"""Judges a casting-off that a repair has tried, by what shows without drawing it."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from castoff.engraving.casting import probes
from castoff.engraving.casting.phrasing import OVERHANG, Reach
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.ink import excerpting
from castoff.engraving.ink.marks import Mark
from castoff.engraving.layout import Layout, System
from castoff.engraving.plan import Plan, Together
from castoff.engraving.proof.checks import run_checks
from castoff.engraving.proof.findings import Evidence
from castoff.engraving.proof.page.screening import maybe_sparse
from castoff.engraving.score.outline import Span


class Faults(NamedTuple):
    """What is wrong with a casting-off."""

    # Neither of these may grow, whatever is gained.
    off_page: int = 0
    idle_breaks: int = 0
    # The gravest first. One may be traded for any number of those after it.
    crowded: int = 0
    overhanging: int = 0  # marks that run past their line's end
    stray: int = 0
    bad_turns: int = 0
    sparse: int = 0

    @property
    def graded(self) -> tuple[int, ...]:
        return self[2:]

    def beats(self, old: "Faults") -> bool:
        """Whether a casting-off with these faults should replace one with the `old`."""
        sound = self.off_page <= old.off_page and self.idle_breaks <= old.idle_breaks
        return sound and self.graded < old.graded


class Entry(NamedTuple):
    """A draft, its layout, and what is wrong with that."""

    draft: Draft
    layout: Layout
    faults: Faults


def reach_of(evidence: Evidence, mark: Mark) -> Reach:
    """Measure how much of its line a mark needs, from its place in its measure."""
    box = evidence.layout.box_of(mark.measure)
    share = min(max((mark.rect.left - box.x) / box.w, 0), 1)
    return Reach(box.first, share, mark.rect.right - box.x - share * box.w)


class SystemJudge:
    """Counts what shows without drawing. A system stays crowded until it is recast."""

    def __init__(
        self, evidence: Evidence, crowded: Collection[Span] = (), reaches: Sequence[Reach] = ()
    ) -> None:
        self._evidence, self._crowded, self._reaches = evidence, crowded, reaches

    def _overhangs(self, layout: Layout, reach: Reach) -> bool:
        box, system = layout.box_of(reach.measure), layout.system_of(reach.measure)
        end = self._evidence.printable(system.page).right + OVERHANG
        return box.x + reach.share * box.w + reach.width > end

    def faults(self, draft: Draft, layout: Layout) -> Plan[Faults]:
        fullness = self._evidence.fullness_in(layout)
        evidence = replace(self._evidence, draft=draft, layout=layout, sheets=(), fullness=fullness)
        systems: Sequence[System] = layout.systems
        if excerpting.can_excerpt(draft, layout):
            systems = maybe_sparse(evidence, systems)
        unmeasured = [system for system in systems if system.first not in fullness]
        yield Together(probes.measure_systems(fullness, draft, layout, unmeasured))
        found = Counter[str](finding.kind for finding in run_checks(evidence))
        return Faults(
            off_page=found["off_page"],
            idle_breaks=found["ignored_break"],
            crowded=sum((system.first, system.last) in self._crowded for system in layout.systems),
            overhanging=sum(self._overhangs(layout, reach) for reach in self._reaches),
            stray=found["stray_system"],
            bad_turns=found["bad_turn"],
            sparse=found["sparse_system"] + found["sparse_page"],
        )
