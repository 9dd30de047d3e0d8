"""Judges a part's pages as its player would: their turns first, and then how they look."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from castoff.engraving.casting.phrasing import overhanging
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.ends import forced_ends, forced_page_ends
from castoff.engraving.layout import Layout
from castoff.engraving.turns import rating
from castoff.engraving.turns.covers import covers
from castoff.engraving.turns.rating import Turn

# So many pages lie open on a stand together.
SPREAD = 2
# A first page with under this share of the usual page's measures has hardly any music.
_A_STUB = 0.45
# A page with under this share of the fullest one's lines is short. So few lines are stranded.
_SHORT_PAGE, _STRANDED = 0.65, 2


class Rank(NamedTuple):
    """What is wrong with a part's pages, the gravest first."""

    bad: int
    # A cover, a first page with hardly any music, or a tempo or text that runs into the margin.
    # Only a bad turn is worth any of them.
    unsightly: int
    tight: int
    headless: int  # headings that are left at a page's foot, alone or with one line of their music
    stub: bool  # that first page, which looks more like a mistake than a cover does
    pages: int
    ragged: int  # pages that stop early, or that leave a movement's first or last lines apart
    unseen: int  # turns that need "V.S."
    lone: int  # last lines with a single measure
    uncast: bool  # its lines are the engine's own, which nobody has balanced


def _tight_and_unseen(turns: Sequence[Turn], min_seconds: float) -> tuple[int, int]:
    """Count the turns that would be tight even with "V.S.", and those that need it."""
    unseen = [turn for turn in turns if turn.flaw == "overleaf"]
    cured = sum(turn.seconds >= min_seconds for turn in unseen)
    return rating.faults(turns)[1] - cured, len(unseen)


def _has_a_stub(draft: Draft, pages: Sequence[int]) -> bool:
    """Whether a long part's first page stops after a few lines, in mid-movement."""
    counts = Counter(pages)
    first = counts[pages[0]]
    goes_on = all(last != first for _, last in draft.movements)
    return goes_on and len(counts) > SPREAD and first < _A_STUB * median(counts.values())


def _headless(draft: Draft, layout: Layout) -> int:
    """Count the headings that end a page, or would: the engine ends one after them by itself."""
    feet = [a for a, b in pairwise(layout.systems) if a.page != b.page]
    headed = {frame.after for frame in draft.frames if frame.vertical}
    begun = (
        s for s in feet for first, last in draft.movements[1:] if s.first == first < s.last < last
    )
    orphans = sum(len(layout.on_page(system.page)) > _STRANDED for system in begun)
    return len({system.last for system in feet} & headed - forced_page_ends(draft)) + orphans


def _ragged(draft: Draft, layout: Layout) -> int:
    """Count the pages that break a movement where a copyist would not, if there were a choice."""
    lines, found = Counter(system.page for system in layout.systems), 0
    for first, last in draft.movements:
        own = Counter(s.page for s in layout.systems if s.first <= last and first <= s.last)
        *before, final = own
        found += sum(lines[page] < _SHORT_PAGE * max(lines.values()) for page in before)
        ends = (before[0], final) if before else ()
        found += sum(own[page] <= _STRANDED and own[page] < lines[page] for page in ends)
    return found


@dataclass(frozen=True)
class Rated:
    """A draft's layout and its turns."""

    draft: Draft
    layout: Layout
    min_seconds: float

    @cached_property
    def turns(self) -> list[Turn]:
        return rating.find_turns(self.draft, self.layout, self.min_seconds)

    @property
    def faults(self) -> rating.Faults:
        return rating.faults(self.turns)

    @cached_property
    def rank(self) -> Rank:
        draft, systems, (bad, _) = self.draft, self.layout.systems, self.faults
        tight, unseen = _tight_and_unseen(self.turns, self.min_seconds)
        ends = draft.section_ends | {draft.measure_count}
        lone = sum(
            b.last in ends and a.last not in ends and len(b.boxes) == 1 and len(a.boxes) > 2
            for a, b in pairwise(systems)
        )
        uncast = not forced_ends(draft).issuperset(system.last for system in systems)
        stub = _has_a_stub(draft, self.layout.measure_pages)
        pages = self.layout.page_count
        unsightly = covers(draft) + stub + overhanging(draft, self.layout)
        looks = _headless(draft, self.layout), stub, pages, _ragged(draft, self.layout)
        return Rank(bad, unsightly, tight, *looks, unseen, lone, uncast)


def foreseen(draft: Draft, pages: Sequence[int], min_seconds: float) -> Rank:
    """Give the best rank that a plan could have, from the page of each of its measures."""
    turns = rating.turns_between(draft, pages, min_seconds)
    (bad, _), stub = rating.faults(turns), _has_a_stub(draft, pages)
    tight, unseen = _tight_and_unseen(turns, min_seconds)
    empty = covers(draft) + stub
    return Rank(bad, empty, tight, 0, stub, pages[-1], 0, unseen, 0, False)
