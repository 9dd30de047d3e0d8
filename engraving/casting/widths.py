"""How full any run of measures would make a system, from three layouts.

strip    |clef key| 1 | 2 | 3 | 4 | ...    each measure's own width
singles  |clef key| 3 |courtesy|           what it gains at the ends of a system
filled   the engine's own systems          what names and brackets take from the line
"""

from itertools import accumulate, groupby, pairwise
from statistics import median

from castoff.engraving.casting import probes
from castoff.engraving.draft import Draft
from castoff.engraving.layout import Layout

# A gap this wide between two measures is a frame, not the rounding of positions.
FRAME_GAP = 1.0


class Widths:
    """Positions count the boxes: position i is before box i."""

    def __init__(self, draft: Draft, filled: Layout, strip: Layout, singles: Layout) -> None:
        self.boxes = filled.boxes
        self.position_after = {0: 0} | {box.last: i for i, box in enumerate(self.boxes, 1)}
        self._sections = {0} | {self.position_after.get(m) for m in probes.section_ends(draft)}
        own = [strip.box_of(box.first) for box in self.boxes]
        self._own = [box.w for box in own]
        frames = [0.0] + [
            gap if (gap := after.x - before.x - before.w) > FRAME_GAP else 0.0
            for before, after in pairwise(own)
        ]
        self._frames = frames
        self.total = list(
            accumulate((w + f for w, f in zip(self._own, frames, strict=True)), initial=0.0)
        )
        self._head = [0.0] * len(own)
        self._tail = [0.0] * len(own)
        self._share_out(draft, singles)
        self._line = self._line_widths(draft, filled)
        self._corrections: dict[tuple[int, int], float] = {}
        self._scale = [1.0] * len(own)

    def _share_out(self, draft: Draft, singles: Layout) -> None:
        """A measure alone gains both a head and a tail. Heads change only with the signature."""
        gain = [
            singles.box_of(box.first).w - w for box, w in zip(self.boxes, self._own, strict=True)
        ]
        courtesy = [draft.outline.measures[box.last - 1].courtesy for box in self.boxes]
        # The first measure of a signature shows it even in the strip, and so gains less.
        opens = [i in self._sections or courtesy[i - 1] for i in range(len(gain))]
        plain = [g for i, g in enumerate(gain) if not opens[i] and not courtesy[i]]
        usual = median(plain) if plain else 0.0
        regions = list(accumulate(opens))
        for _, members in groupby(range(len(gain)), regions.__getitem__):
            region = list(members)
            plain = [gain[i] for i in region[1:] if not courtesy[i]]
            usual = median(plain) if plain else usual
            for i in region:
                expected = 0.0 if i in self._sections else usual
                self._head[i] = min(gain[i], expected) if courtesy[i] else gain[i]
                # A syllable that sticks out may do so at either end, so both are charged.
                self._tail[i] = max(gain[i] - expected, 0)
                if not probes.repeats_header(draft):
                    self._head[i] = 0.0

    def _line_widths(self, draft: Draft, filled: Layout) -> list[float]:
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
        if (start, end) in self._corrections:
            return self._corrections[start, end]
        width = self.total[end] - self.total[start] - self._frames[start] + self._head[start]
        if end - start > 1 or self._tail[start] > self._head[start] - self._head[start - 1]:
            width += self._tail[end - 1]
        return width / self._line[start] * max(self._scale[start], self._scale[end - 1])

    def of_measures(self, first: int, last: int) -> float | None:
        start, end = self.position_after.get(first - 1), self.position_after.get(last)
        return None if start is None or end is None else self.fullness(start, end)

    def fitted(self, start: int, end: int) -> None:
        """The engine set these on one line without being made to."""
        if end - start > 1 and self.fullness(start, end) > 1:
            self._corrections[start, end] = 1.0

    def overflowed(self, start: int, end: int) -> None:
        """The engine could not, so the music hereabouts is wider than it seemed."""
        factor = max(1.005 / self.fullness(start, end), 1)
        for i in range(start, end):
            self._scale[i] *= factor
