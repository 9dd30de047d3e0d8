"""What a piece's form makes a break, or a system, cost. `costs` has the weights."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from castoff.engraving.casting.costs import SPARSE, Costs
from castoff.engraving.casting.widths import Widths
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.layout import Layout
from castoff.engraving.music import catalogue
from castoff.engraving.music.form import Caption
from castoff.engraving.score.part_edits import AddCue, among
from castoff.engraving.style.profiles import default_profile

# In sp: a syllable or a rehearsal mark at the end of a line may reach into the margin.
OVERHANG = 2.0
# The mean width of a letter in sp, for each point of its size, at the usual staff size.
_LETTER = 0.1
_BOLD = 1.5  # in sp: what a tempo's capital and heavier letters add to that
# How far into its first measure a cue may start, and a letter of its label in sp.
_LABEL_SHARE, _LABEL_LETTER = 0.75, 1.0
# A chart with more staves than this is a conductor's score, whose lines hold few measures.
_MOST_CHART_STAVES = 3
_MARGIN = 0.03  # How far the model of fullness can be out.
_PHRASE = 4  # in measures
# The most music, in full lines, that is likely to be set on one line, and on two.
_ONE_LINE, _TWO_LINES = 1.25, 2.25


class Reach(NamedTuple):
    """A mark that needs so many sp of its line, from a place (0 to 1) in its measure."""

    measure: int
    share: float
    width: float


def is_chart(draft: Draft) -> bool:
    """Whether a draft is read by its sections: a lead sheet, a drum chart or a band's part."""
    chords = (draft.document.full_score or draft.document).outline.has_chord_symbols
    staves = draft.music.staves
    kit = len(staves) == 1 and staves[0].held.first.type is catalogue.types()["Drum Kit"]
    return kit or (chords and len(staves) <= _MOST_CHART_STAVES)


def _estimate(draft: Draft, caption: Caption) -> Reach:
    size = draft.number("tempoFontSize" if caption.is_bold else "staffTextFontSize")
    width = caption.letters * size * _LETTER + _BOLD * caption.is_bold
    return Reach(caption.measure, caption.share, width)


def _estimates(draft: Draft) -> Iterator[Reach]:
    """Judge by their letters how wide the tempos, texts and cues' labels are."""
    yield from (_estimate(draft, caption) for caption in draft.form.captions)
    for cue in among(draft.edits.values(), AddCue):
        yield Reach(cue.first, _LABEL_SHARE, len(cue.label) * _LABEL_LETTER)


def overhanging(draft: Draft, layout: Layout) -> int:
    """Count the tempo marks and texts that, by an estimate, run past the end of their line."""

    def overhangs(reach: Reach) -> bool:
        box, last = layout.box_of(reach.measure), layout.system_of(reach.measure).boxes[-1]
        return box.x + box.w * reach.share + reach.width > last.x + last.w + OVERHANG

    return sum(map(overhangs, _estimates(draft)))


class Phrasing:
    """Prices the positions of `widths`, and the systems between them."""

    def __init__(
        self,
        draft: Draft,
        widths: Widths,
        wanted: Collection[int] = (),
        measured: Sequence[Reach] = (),
    ) -> None:
        """`wanted` has the measures whose meant breaks no longer bind."""
        self._draft, self._widths, self._wanted = draft, widths, wanted
        form = draft.form
        self._sections, self._poem = form.sections, form.poem
        self._repeat_starts = {first for first, _ in form.repeats}
        self._repeated = {m for first, last in form.repeats for m in range(first, last)}
        self.movement_ends = {start - 1 for start in form.movement_starts[1:]}
        self.is_chart = is_chart(draft)
        self.is_hymn = form.poem.verses > 1 and bool(form.poem.line_ends)
        # Whether the form counts for more than evenness.
        self.rules = self.is_chart or self.is_hymn
        # Four measures of a chart make a line however few notes they have, if the check allows.
        self.sparse = default_profile(draft).min_system + _MARGIN if self.is_chart else SPARSE
        self._reaches: dict[int, list[Reach]] = defaultdict(list)
        for reach in (*measured, *_estimates(draft)):
            self._reaches[reach.measure].append(reach)
        self._marked = [at for at, box in enumerate(widths.boxes) if box.first in self._reaches]
        self._tight_tempos = list(self._tempos_that_need_room())
        measures = draft.outline.measures
        counted = (not measures[box.first - 1].pickup for box in widths.boxes)
        self._counted = list(accumulate(counted, initial=0))
        self._rests = list(accumulate((b.first < b.last for b in widths.boxes), initial=0))
        begun = {at: self._begins(at) for at in range(len(widths.boxes) + 1)}
        self._movements = [at for at, kind in begun.items() if kind == "movement" or not at]
        self._headings = [at for at, kind in begun.items() if kind == "heading"]
        self._buried: dict[Costs, list[float]] = {}

    def _tempos_that_need_room(self) -> Iterator[tuple[int, int, float]]:
        """Yield the positions of each two tempos, and how full a line with both may be."""
        after, total = self._widths.position_after, self._widths.total
        tempos = sorted(_estimate(self._draft, c) for c in self._draft.form.captions if c.is_tempo)
        placed = [(after[t.measure - 1], t) for t in tempos if t.measure - 1 in after]
        starts = [(at, total[at] + t.share * (total[at + 1] - total[at]), t) for at, t in placed]
        for (at, x, tempo), (following, next_x, _) in pairwise(starts):
            if at < following and next_x - x < tempo.width:
                yield at, following, (next_x - x) / tempo.width

    def _begins(self, position: int) -> str | None:
        boxes = self._widths.boxes
        return self._sections.get(boxes[position].first) if position < len(boxes) else "movement"

    def break_cost(self, measure: int, costs: Costs) -> float:
        """Price a break after a measure."""
        facts = self._draft.outline.measures[measure - 1]
        ends_line = measure in self._poem.line_ends
        cost = 0.0 if facts.landmark or ends_line else costs.plain_barline
        if measure in self._poem.sung and not ends_line and measure + 1 not in self._sections:
            cost += costs.inside_hymn_line if self.is_hymn else 0
        return cost + costs.inside_volta * facts.in_volta + costs.after_pickup * facts.pickup

    def page_cost(self, position: int, costs: Costs) -> float:
        """Price the end of a page at a position, whatever time there is to turn it."""
        starts, lines = self._movements, self._widths.as_usual
        if position in starts:
            return 0.0
        at = bisect_left(starts, position)
        nearest = min(lines(starts[at - 1], position), lines(position, starts[at]))
        headings = self._headings[: bisect_left(self._headings, position)]
        return (
            costs.page_inside_repeat * (self._widths.boxes[position - 1].last in self._repeated)
            + costs.page_inside_movement * bool(self.movement_ends)
            + costs.stranded * (nearest < _TWO_LINES)
            + costs.heading_at_foot * any(lines(h, position) < _ONE_LINE for h in headings[-1:])
        )

    def _burial(self, position: int, costs: Costs) -> float:
        """Price a system that runs past a position."""
        begins = self._begins(position)
        if begins == "movement" or self._widths.boxes[position].first - 1 in self._wanted:
            return costs.buried_movement
        if self.is_chart and begins in ("heading", "coda", "rehearsal mark"):
            return costs.buried_in_chart
        if begins in ("heading", "coda") or (begins and begins != "fresh start" and self.is_chart):
            return costs.buried_heading
        if begins and self._widths.boxes[position].first in self._repeat_starts:
            return costs.buried_repeat
        return costs.buried_section if begins else 0.0

    def line_cost(self, start: int, end: int, costs: Costs) -> float:
        """Price a system: for the sections that it buries, its length and its last marks."""
        if costs not in self._buried:
            each = (self._burial(at, costs) for at in range(len(self._widths.boxes)))
            self._buried[costs] = list(accumulate(each))
        cost = self._buried[costs][end - 1] - self._buried[costs][start]
        if self.rules and self._rests[end] == self._rests[start]:
            odd = costs.odd_in_chart if self.is_chart else costs.odd_length
            cost += odd * bool((self._counted[end] - self._counted[start]) % _PHRASE)
        for at, following, most in self._tight_tempos if costs.stacked_tempo else ():
            both = start <= at and following < end
            cost += costs.stacked_tempo * (both and self._widths.fullness(start, end) > most)
        marked = self._marked[bisect_left(self._marked, start) : bisect_left(self._marked, end)]
        return cost + costs.overhang * any(self._overhangs(at, start, end) for at in marked)

    def _overhangs(self, at: int, start: int, end: int) -> bool:
        total, spread = self._widths.total, 1 / self._widths.fullness(start, end)
        own, after = total[at + 1] - total[at], total[end] - total[at + 1]
        return any(
            reach.width > (own * (1 - reach.share) + after) * spread + OVERHANG
            for reach in self._reaches[self._widths.boxes[at].first]
        )

    def is_section(self, start: int, end: int) -> bool:
        """Whether a system is a whole section of a chart, which may be as short as it is.

        A pickup or one measure is too little for a line, unless it ends the music.
        """
        boxes, ends = self._widths.boxes, self._begins(end)
        enough = boxes[end - 1].last > boxes[start].first or ends == "movement"
        return self.is_chart and enough and bool(self._begins(start) and ends)
