"""Guesses what another staff size would do to a layout, to choose which one to try next.

Only a guess: nothing here reaches a reply.
"""

from bisect import bisect_right
from itertools import accumulate, pairwise
from statistics import median

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.ends import forced_ends, forced_page_ends
from castoff.engraving.geometry import Sides
from castoff.engraving.layout import Layout


class Forecast:
    """Treats the music as a ribbon, cut into lines that grow as the staff shrinks."""

    def __init__(self, draft: Draft, layout: Layout) -> None:
        """`layout` is that of `draft`, which is packed."""
        self._spatium = draft.spatium
        self._systems = systems = layout.systems
        self._forced = forced_ends(draft)
        self._page_ends = forced_page_ends(draft)
        self._sides = sides = Sides.of(draft)
        # Borders are in sp, and so shrink with the staff where margins do not.
        self._borders = sides.first.printable.height - sides.first.staves.height
        self._paper = min(page.paper.bottom - page.staves.top for page in sides)
        gaps = [b.y - a.bottom for a, b in pairwise(systems) if a.page == b.page]
        self._gap = median(gaps) if gaps else draft.number("minSystemDistance")
        # What stands above each system beyond the usual gap, such as a title.
        self._above = [max(systems[0].y - sides.page(systems[0].page).staves.top, 0)] + [
            max(
                b.y - (a.bottom + self._gap if a.page == b.page else sides.page(b.page).staves.top),
                0,
            )
            for a, b in pairwise(systems)
        ]
        self._extra_pages = layout.page_count - len({system.page for system in systems})
        # A line that a break ends is full only as far as its share of the usual measures.
        full = [len(s.boxes) for s in systems if s.last not in self._forced]
        usual = median(full) if full else None
        self._lengths = [
            min(len(s.boxes) / usual, 1) if usual and s.last in self._forced else 1.0
            for s in systems
        ]
        self._error = 0.0
        self._error = layout.page_count - self._pages(self._spatium)

    def fits(self, spatium: float, pages: int, wider: float = 1.0) -> bool:
        """Guess whether the music, `wider` times as long, takes at most these pages at a size."""
        tallest = max(s.h + above for s, above in zip(self._systems, self._above, strict=True))
        on_paper = (
            tallest
            <= (self._paper + self._borders / 2) * self._spatium / spatium - self._borders / 2
        )
        return on_paper and self._pages(spatium, wider) <= pages

    def _pages(self, spatium: float, wider: float = 1.0) -> float:
        """Cut the ribbon into lines for this staff size, and count the pages that they fill."""
        scale = self._spatium / spatium
        ribbon = [wider * length for length in accumulate(self._lengths)]
        pages, used, at = 1, None, 0.0
        stops = [i for i, system in enumerate(self._systems) if system.last in self._forced]
        start = 0
        for stop in stops or [len(ribbon) - 1]:
            above = self._above[start]
            while at < ribbon[stop] - 1e-6:
                height = self._systems[min(bisect_right(ribbon, at + scale / 2), stop)].h + above
                capacity = self._sides.page(pages).printable.height * scale - self._borders
                if used is not None and used + self._gap + height > capacity:
                    pages, used = pages + 1, None
                used = height if used is None else used + self._gap + height
                at, above = at + scale, 0.0
            at, start = ribbon[stop], stop + 1
            if self._systems[stop].last in self._page_ends and start < len(ribbon):
                pages, used = pages + 1, None
        return pages + self._extra_pages + self._error
