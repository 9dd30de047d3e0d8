"""A draft's measurements and binding marks, as a problem for the search."""

from bisect import bisect_left
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise

from castoff.engraving.casting.costs import IN_A_PART, Costs
from castoff.engraving.casting.heights import Heights
from castoff.engraving.casting.phrasing import Phrasing, Reach
from castoff.engraving.casting.search import Line, Position, Problem
from castoff.engraving.casting.widths import Widths
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.ends import forced_ends, forced_page_ends
from castoff.engraving.layout import Layout
from castoff.engraving.score.outline import Span

# A measure that starts a system gains a head, so a longer system can be the less full. Past this
# much over the ceiling none is.
_HOPELESS = 0.25


class Model:
    """What is known of a draft's widths and heights, and where it may break."""

    def __init__(
        self,
        free: Draft,
        editable: Span,
        filled: Layout,
        widths: Widths,
        singles: Layout,
        turn_costs: Mapping[int, float],
        wanted: Collection[int] = (),
        reaches: Sequence[Reach] = (),
    ) -> None:
        """`free` has only the breaks that bind in the measures `editable`. `filled` is its layout.

        `wanted` and `reaches` go to the `Phrasing`.
        """
        self.free = free
        self.editable = editable
        self.filled = filled
        self.widths = widths
        self.heights = Heights(free, self.widths.position_after, filled, singles)
        self.phrasing = Phrasing(free, self.widths, wanted, reaches)
        self._turn_costs = turn_costs
        self.has_turns = bool(turn_costs)
        self.costs = IN_A_PART if self.has_turns else Costs()
        self._locked = {m for first, last in free.locks.items() for m in range(first, last)}
        self._forced = {
            self._after(m) for m in forced_ends(free) if m in self.widths.position_after
        }
        self._own = {self._after(s.last): self._after(s.first - 1) for s in filled.systems}
        for end, start in self._own.items():
            if self._editable(end):
                self.widths.fitted(start, end)

    def _after(self, measure: int) -> int:
        return self.widths.position_after[measure]

    def measure_before(self, position: int) -> int:
        return self.widths.boxes[position - 1].last if position else 0

    def _editable(self, position: int) -> bool:
        return self.editable[0] <= self.measure_before(position) <= self.editable[1]

    def spans(self, ends: Sequence[int]) -> list[Span]:
        """Turn the positions at which systems end into their measures."""
        measures = [self.measure_before(position) for position in (0, *ends)]
        return [(before + 1, last) for before, last in pairwise(measures)]

    def pages(self, page_ends: Sequence[int]) -> list[int]:
        """Turn the positions at which pages end into each measure's page."""
        ends, first = [self.measure_before(at) for at in page_ends], self.filled.systems[0].page
        return [first + bisect_left(ends, m) for m in range(1, self.free.measure_count + 1)]

    def _breakable(self, position: int) -> bool:
        if position in self._forced:
            return True
        if not self._editable(position):
            return position in self._own or not position
        measure = self.measure_before(position)
        held = "nobreak" in self.free.breaks(measure) or measure in self._locked
        return not (held or self.free.outline.measures[measure - 1].in_measure_repeat)

    def _starts(self, end: int, ceiling: float) -> Iterator[int]:
        """Yield where a system that ends here may start. The nearest may, however full that is."""
        found = False
        for start in range(end - 1, -1, -1):
            if not self._breakable(start):
                continue
            fullness = self.widths.fullness(start, end)
            if not found or fullness <= ceiling or self._own.get(end) == start:
                found = True
                yield start
            if start in self._forced or not self._editable(start) or fullness > ceiling + _HOPELESS:
                return

    def problem(self, costs: Costs, ceiling: float, only: Sequence[Span] | None = None) -> Problem:
        """State the search's problem.

        `ceiling` is the greatest fullness allowed. With `only`, the systems are settled and just
        the pages are open.
        """
        fixed = {self._after(last): self._after(first - 1) for first, last in only or ()}
        widths, heights = self.widths, self.heights
        sections = self.free.section_ends | self.phrasing.movement_ends
        pages = forced_page_ends(self.free)
        blanks = self._blank_pages()
        positions = []
        for at in range(len(widths.boxes) + 1):
            measure = self.measure_before(at)
            starts: Sequence[int] = []
            if only is not None:
                starts = [fixed[at]] if at in fixed else []
            elif at and self._breakable(at):
                starts = list(self._starts(at, ceiling))
            positions.append(
                Position(
                    [self._line(start, at, costs) for start in starts],
                    break_cost=self._break_cost(at, costs),
                    turn_cost=self._turn_costs.get(measure, 0),
                    ends_movement=measure in sections,
                    ends_page=measure in pages or at in blanks,
                    blank_pages=blanks.get(at, 0),
                    gap=heights.gap(at),
                    top=heights.top(at),
                    progress=widths.total[at] / (widths.total[-1] or 1),
                    page_cost=self.phrasing.page_cost(at, costs),
                )
            )
        first_page, binding = self.free.outline.first_page_number, self.free.binding
        turns = (binding != "booklet", binding != "side_by_side")
        return Problem(positions, heights.capacity, first_page, heights.shortfalls, turns)

    def _blank_pages(self) -> dict[int, int]:
        systems = self.filled.systems
        found = {self._after(a.last): b.page - a.page - 1 for a, b in pairwise(systems)}
        found[0] = systems[0].page - 1
        found[len(self.widths.boxes)] = self.filled.page_count - systems[-1].page
        return {at: count for at, count in found.items() if count > 0}

    def _break_cost(self, position: int, costs: Costs) -> float:
        if not position or position in self._forced:
            return 0.0
        return self.phrasing.break_cost(self.measure_before(position), costs)

    def _line(self, start: int, end: int, costs: Costs) -> Line:
        phrasing = self.phrasing
        risky = bool(self.heights.margin) and not self.heights.is_seen(start, end)
        return Line(
            start,
            self.widths.as_usual(start, end),
            self.heights.height(start, end),
            phrasing.line_cost(start, end, costs) + costs.unseen_system * risky,
            0 if phrasing.is_section(start, end) else phrasing.sparse,
        )

    def learn(self, draft: Draft, planned: Sequence[Span], layout: Layout) -> list[Span]:
        """Takes in the packed layout of a plan. Returns the systems that did not hold."""
        self.heights.learn(draft, layout)
        landed = {(system.first, system.last) for system in layout.systems}
        split = [span for span in planned if span not in landed]
        for first, last in split:
            self.widths.overflowed(self._after(first - 1), self._after(last))
        return split
