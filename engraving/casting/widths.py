"""How full any run of measures would make a system, from three layouts.

strip    |clef key| 1 | 2 | 3 | 4 | ...    each measure's own width
singles  |clef key| 3 |courtesy|           what it gains at the ends of a system
filled   the engine's own systems          what names and brackets take from the line

Where a draft is denser than its music usually is, a second strip has the usual widths.
"""

from itertools import accumulate, compress, groupby, pairwise
from operator import add
from statistics import median

from castoff.engraving.casting import probes
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.layout import Layout

# A gap this wide between two measures is a frame, not the rounding of positions.
FRAME_GAP = 1.0
# The engine's time for one system grows with the square of its length, so the strip is cut up.
STRIP_LENGTH = 40
# The least fullness of a system that did not hold.
_JUST_OVER = 1.005


def probes_for(draft: Draft, filled: Layout) -> tuple[Draft, Draft]:
    """Make the strip and the singles. Neither splits a multimeasure rest."""
    ends = [box.last for box in filled.boxes[:-1]]
    measures = draft.outline.measures
    framed = {frame.after for frame in draft.frames}
    # Cut where it adds only a head, like that of the measures around.
    plain = [
        m for m in ends if not (measures[m - 1].courtesy or measures[m].courtesy or m in framed)
    ]
    cuts = plain[STRIP_LENGTH::STRIP_LENGTH]
    return probes.ragged(draft, cuts), probes.ragged(draft, ends)


class Widths:
    """The width of any run of measures. Position i is before box i."""

    def __init__(
        self,
        draft: Draft,
        filled: Layout,
        strip: Layout,
        singles: Layout,
        usual: Layout | None = None,
    ) -> None:
        self.boxes = filled.boxes
        self.position_after = {0: 0} | {box.last: i for i, box in enumerate(self.boxes, 1)}
        self._sections = {0} | {self.position_after.get(m) for m in draft.section_ends}
        own = [strip.box_of(box.first) for box in self.boxes]
        self._own = [box.w for box in own]
        saved = ((usual or strip).box_of(box.first).w - box.w for box in own)
        self._saved = list(accumulate(saved, initial=0.0))
        self._frames = [0.0] + [
            gap if (gap := after.x - before.x - before.w) > FRAME_GAP else 0.0
            for before, after in pairwise(own)
        ]
        self._head = [0.0] * len(own)
        self._tail = [0.0] * len(own)
        # What a measure gains when it is the whole of a system.
        self._gain = [singles.box_of(box.first).w - box.w for box in own]
        cuts = {self.position_after.get(system.first - 1) for system in strip.systems}
        self._share_out(draft, cuts - self._sections)
        self.total = list(accumulate(map(add, self._own, self._frames), initial=0.0))
        self._line = self._line_widths(draft, filled)
        self._corrections: dict[tuple[int, int], float] = {}
        self._scale = [1.0] * len(own)

    def _share_out(self, draft: Draft, cuts: set[int | None]) -> None:
        """Divide what a measure gains alone into a head and a tail.

        Heads change only with the signature.
        """
        gain = self._gain
        courtesy = [draft.outline.measures[box.last - 1].courtesy for box in self.boxes]
        # The first measure of a signature shows it even in the strip, and so gains less.
        opens = [i in self._sections or courtesy[i - 1] for i in range(len(gain))]
        plain = [not (opens[i] or courtesy[i] or i in cuts) for i in range(len(gain))]
        usual = median(list(compress(gain, plain)) or [0.0])
        regions = list(accumulate(opens))
        for _, members in groupby(range(len(gain)), regions.__getitem__):
            region = list(members)
            usual = median([gain[i] for i in region if plain[i]] or [usual])
            for i in region:
                if i in cuts:
                    self._own[i] -= usual
                    gain[i] += usual
                expected = 0.0 if i in self._sections else usual
                head = min(gain[i], expected) if courtesy[i] else gain[i]
                # A syllable that sticks out may do so at either end, so both are charged.
                self._tail[i] = max(gain[i] - expected, 0)
                if probes.repeats_header(draft):
                    self._head[i] = head
                else:
                    gain[i] = self._tail[i]

    def _line_widths(self, draft: Draft, filled: Layout) -> list[float]:
        """Give the width of the line for a system that starts at each position."""
        starts = {
            self.position_after[s.first - 1]: probes.line_width(draft, s) for s in filled.systems
        }
        plain = [w for i, w in starts.items() if i not in self._sections and not self._frames[i]]
        current = plain[0] if plain else starts[0]
        found = []
        for i in range(len(self.boxes)):
            if i in starts and i not in self._sections and not self._frames[i]:
                current = starts[i]
            found.append(starts.get(i, current))
        return found

    def fullness(self, start: int, end: int) -> float:
        """Give the fullness of the system between two positions."""
        if (start, end) in self._corrections:
            return self._corrections[start, end]
        ends = self._head[start] + self._tail[end - 1] if end - start > 1 else self._gain[start]
        width = self.total[end] - self.total[start] - self._frames[start] + ends
        return width / self._line[start] * max(self._scale[start], self._scale[end - 1])

    def as_usual(self, start: int, end: int) -> float:
        """Give the fullness that a system would have at the usual density."""
        saved = self._saved[end] - self._saved[start]
        return self.fullness(start, end) + saved / self._line[start]

    def of_measures(self, first: int, last: int) -> float | None:
        """Give the fullness of these measures. None if they cut a multimeasure rest."""
        start, end = self.position_after.get(first - 1), self.position_after.get(last)
        return None if start is None or end is None else self.fullness(start, end)

    def fitted(self, start: int, end: int) -> None:
        """Learn that the engine set these on one line without being made to."""
        if end - start > 1 and self.fullness(start, end) > 1:
            self._corrections[start, end] = 1.0

    def overflowed(self, start: int, end: int) -> None:
        """Learn that the engine could not set these on one line, so they are wider."""
        factor = max(_JUST_OVER / self.fullness(start, end), 1)
        for i in range(start, end):
            self._scale[i] *= factor
