"""How tall any system would be and what a page holds, learnt from packed layouts."""

from bisect import bisect_left
from collections.abc import Mapping
from itertools import groupby, pairwise
from statistics import fmean, median

from castoff.engraving.casting import probes
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.geometry import Sides
from castoff.engraving.layout import Layout, System

# In sp: just enough to make a page that ran over too full in the model too.
_HAIR = 0.01
# In sp. A gap that was never seen may be this much wider than any that was.
_WIDER_GAP = 4
# A cautious plan takes an unseen system to be this much taller than the tallest around it.
_CAUTION = 1.01


class Heights:
    """Systems' heights and gaps: exact for those seen, and judged by neighbours for the rest."""

    def __init__(
        self, draft: Draft, position_after: Mapping[int, int], filled: Layout, singles: Layout
    ) -> None:
        self._position_after = position_after
        self._alone = [singles.system_of(box.first).h for box in filled.boxes]
        self._around = [0.0] * len(self._alone)
        self._tallest = [0.0] * len(self._alone)
        self._seen: dict[tuple[int, int], float] = {}
        self._gaps: dict[int, float] = {}
        self._tops: dict[int, float] = {}
        self._least_gap = probes.packed(draft).number("minSystemDistance")
        self._frames: dict[int, float] = {}
        for frame in draft.frames:
            at = position_after.get(frame.after)
            if frame.vertical and at is not None:
                so_far = (
                    self._frames.get(at, 0) + frame.height + draft.number("frameSystemDistance")
                )
                self._frames[at] = 0 if "page" in frame.breaks else so_far
        self._sides = Sides.of(draft)
        self._nominal = max(page.staves.height for page in self._sides)
        # What each side holds less than the roomier one. It counts as used before the first system.
        self.shortfalls = tuple(self._nominal - page.staves.height for page in self._sides)
        self._held: list[float] = []  # heights that a page held
        self._spilled: list[float] = []  # and that it did not
        self.cautious = False
        self._one_staff = len(draft.music.shown) == 1
        # In sp: how much more than it seems an unseen system or gap is taken to need.
        self.margin = 0.0
        self.learn(draft, filled)

    def learn(self, draft: Draft, layout: Layout) -> None:
        """Take in the heights of a packed layout of `draft`."""
        for system in layout.systems:
            start, end = self._span(system)
            self._seen[start, end] = system.h
            for i in range(start, end):
                self._around[i] = system.h
                self._tallest[i] = max(self._tallest[i], system.h)
        pages = [list(systems) for _, systems in groupby(layout.systems, lambda s: s.page)]
        for page in pages:
            at = self._span(page[0])[0]
            top = max(page[0].y - self._sides.page(page[0].page).staves.top, 0)
            # The engine may leave a heading on the page before, where a planned break never does.
            planned = not at or "page" in draft.breaks(page[0].first - 1)
            if planned or top >= self._frames.get(at, 0) / 2:
                self._tops[at] = top
            for above, below in pairwise(page):
                self._gaps[self._span(below)[0]] = below.y - above.bottom
            if len(page) > 1:
                self._held.append(self._used(page[-1]))
        self._plain = sorted(self._gaps.keys() - self._frames.keys())
        plain = [self._gaps[at] for at in self._plain]
        self._usual_gap = median(plain) if plain else self._least_gap
        self._wide_gap = max(plain, default=self._least_gap)
        tops = [top for at, top in self._tops.items() if at not in self._frames]
        self._usual_top = median(tops) if tops else 0.0
        for page, following in pairwise(pages):
            at = self._span(following[0])[0]
            if at not in self._frames and "page" not in draft.breaks(page[-1].last):
                # Whatever the gap would have been, it and the system were too much.
                so_far = self._used(page[-1]) + following[0].h
                self._spilled.append(so_far + self._gaps.get(at, self._wide_gap))
                room = self._nominal - so_far + _HAIR
                if at not in self._gaps and self._usual_gap < room < self._wide_gap + _WIDER_GAP:
                    self._gaps[at] = room

    def spilled(self, draft: Draft, layout: Layout) -> None:
        """Takes in a layout whose pages were all planned, where some ran over."""
        for above, below in pairwise(layout.systems):
            if above.page != below.page and "page" not in draft.breaks(above.last):
                page = [self._span(system) for system in (*layout.on_page(above.page), below)]
                used = sum(self.height(*span) + self.gap(span[0]) for span in page)
                used += self.top(page[0][0]) - self.gap(page[0][0])
                used += self._nominal - self._sides.page(above.page).staves.height
                at = page[-1][0]
                self._gaps[at] = self.gap(at) + max(self.capacity - used, 0) + _HAIR

    def _span(self, system: System) -> tuple[int, int]:
        return self._position_after[system.first - 1], self._position_after[system.last]

    def _used(self, system: System) -> float:
        """How much of the capacity its page has used by the foot of this system."""
        return self._nominal - (self._sides.page(system.page).staves.bottom - system.bottom)

    @property
    def capacity(self) -> float:
        """The height that a page holds, which a footer or low marks make less than it seems."""
        return (
            max(min([self._nominal, *(s - _HAIR for s in self._spilled)]), *self._held, 1)
            + _HAIR / 10
        )

    def height(self, start: int, end: int) -> float:
        """Give the height of the system between two positions."""
        if (start, end) in self._seen:
            return self._seen[start, end]
        least = max(self._alone[start:end])
        if self.cautious:
            return max(least, *self._tallest[start:end]) * _CAUTION
        return max(least, sum(self._around[start:end]) / (end - start)) + self.margin

    def gap(self, at: int) -> float:
        """Give the space above a system that starts here, lower on a page."""
        usual = (self._usual_gap + self._wide_gap) / 2 if self.cautious else self._near(at)
        return self._gaps.get(at, usual + self._frames.get(at, 0))

    def _near(self, at: int) -> float:
        """Judge an unseen gap. Between single staves it goes by the ink, like those around it."""
        index = bisect_left(self._plain, at)
        around = [self._gaps[each] for each in self._plain[max(index - 1, 0) : index + 1]]
        return fmean(around) + self.margin if around and self._one_staff else self._usual_gap

    def is_seen(self, start: int, end: int) -> bool:
        return (start, end) in self._seen

    def top(self, at: int) -> float:
        """Give the space above a system that starts here, at the top of a page."""
        return self._tops.get(at, self._usual_top + self._frames.get(at, 0))
