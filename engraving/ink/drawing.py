"""One page's ink: what touches what, and how far a mark must move to be clear.

This is large, and lives only while a page is read or repaired. A `Sheet` is what is kept.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import shapely
from numpy.typing import NDArray

from castoff.engraving.geometry import Rect
from castoff.engraving.ink import colours, rules
from castoff.engraving.ink.figure import Figure, boxes_of
from castoff.engraving.ink.marks import Setting, find_marks, find_staves, type_of
from castoff.engraving.ink.svg import read_shapes
from castoff.engraving.score.elements import Element

# In sp: the white that a moved mark keeps around it, and how far aside it stays with its note.
CLEARANCE = 0.3
SIDESTEP = 2.5
UP, DOWN = -1, 1
_OF_A_CUE = ("SLUR", "TUPLET", "STAFF_TEXT")
# MuseScore does not keep a centred rest, a clef under a beam, or a time signature that was
# enlarged by hand, off the notes around it.
_UNGUARDED = {
    "REST": ("NOTE", "ACCIDENTAL", "STEM", "BEAM", "HOOK"),
    "CLEF": ("BEAM",),
    "TIME_SIG": ("NOTE", "ACCIDENTAL", "CLEF"),
}


@dataclass(frozen=True)
class Contact:
    """Where two figures' ink overlaps."""

    a: Figure
    b: Figure
    rect: Rect
    area: float


def _touch(a: Figure, b: Figure, allowed: float) -> Contact | None:
    if not a.may_touch(b):
        return None
    common = shapely.intersection(a.ink, b.ink)
    return Contact(a, b, Rect(*common.bounds), common.area) if common.area > allowed else None


def _meeting(boxes: NDArray[np.float64], some: Sequence[int]) -> Iterator[tuple[int, int]]:
    """Yield the pairs of boxes that overlap, of which the first is one of `some`."""
    rects = np.asarray(shapely.box(*boxes.T))
    ours, theirs = shapely.STRtree(rects).query(rects[list(some)]).tolist()
    return ((some[a], b) for a, b in sorted(zip(ours, theirs, strict=True)) if some[a] != b)


class Drawing:
    """The staves and figures of one page."""

    def __init__(self, svg: bytes, elements: Sequence[Element], setting: Setting) -> None:
        self.setting = setting
        shapes = read_shapes(svg, setting.width)
        self.staves = find_staves(shapes, setting.systems)
        self.figures = [
            Figure(mark.type, mark.rect, own, mark)
            if mark
            else Figure(type_of(own[0].name), own[0].box, own, None)
            for mark, own in find_marks(shapes, elements, setting, self.staves)
        ]
        self.marked = {f.mark.id: f for f in self.figures if f.mark}
        self._boxes = boxes_of(self.figures)

    def contacts(self) -> Iterator[Contact]:
        """Yield each place where a mark's ink lies on ink that it does not belong with."""
        marks = [at for at, figure in enumerate(self.figures) if figure.mark]
        for first, second in _meeting(self._boxes, marks):
            a, b = self.figures[first], self.figures[second]
            if b.mark and second < first:
                continue
            allowed = rules.allowance(a, b)
            if allowed < math.inf and (contact := _touch(a, b, allowed)):
                yield contact

    def unnamed_contacts(self) -> Iterator[Contact]:
        """Yield where a slur, tuplet or text with no id, as a cue's are, lies on other such ink."""
        unnamed = [at for at, f in enumerate(self.figures) if not f.mark and f.type in _OF_A_CUE]
        for first, second in _meeting(self._boxes, unnamed) if unnamed else ():
            a, b = self.figures[first], self.figures[second]
            # One text or tuplet may be drawn as several shapes, and a tuplet's number as a text.
            own = a.type == b.type or (a.type, b.type) == ("TUPLET", "TEXT")
            if not (b.mark or own) and (b.type not in _OF_A_CUE or first < second):
                allowed = rules.allowance(a, b)
                if allowed < math.inf and (contact := _touch(a, b, allowed)):
                    yield contact

    def unguarded_contacts(self) -> Iterator[Contact]:
        """Yield where a rest or a time signature lies on a note, or a clef on a beam."""
        some = [at for at, figure in enumerate(self.figures) if figure.type in _UNGUARDED]
        for first, second in _meeting(self._boxes, some) if some else ():
            a, b = self.figures[first], self.figures[second]
            if b.type in _UNGUARDED[a.type] and (contact := _touch(a, b, rules.GRAZE)):
                yield contact

    def crowding(self) -> Iterator[Contact]:
        """Yield each place where the notes or accidentals of two chords of one voice touch."""
        heads = [f for f in self.figures if colours.voice_of(f.shapes[0].colour) is not None]
        for first, second in _meeting(boxes_of(heads), range(len(heads))):
            a, b = heads[first], heads[second]
            ours, theirs = a.shapes[0].colour, b.shapes[0].colour
            if ours < theirs and colours.voice_of(ours) == colours.voice_of(theirs):
                yield from filter(None, [_touch(a, b, rules.GRAZE)])

    def escape(
        self,
        group: Sequence[Figure],
        direction: int,
        dx: float = 0.0,
        *,
        clearance: float = CLEARANCE,
        reach: float = math.inf,
        ignoring: Collection[Figure] = (),
    ) -> float | None:
        """Find the least dy in this direction that leaves these marks clear, and on the paper."""
        dy = 0.0
        while True:
            ends = [
                span[direction > 0]
                for figure in group
                for span in self._in_the_way(figure, dx, dy, clearance, {*group, *ignoring})
            ]
            if not ends:
                return dy
            dy = direction * math.ceil(max(direction * end for end in ends) * 100 + 0.01) / 100
            height = self.setting.height
            if abs(dy) > reach or any(
                f.rect.top + dy < 0 if direction == UP else f.rect.bottom + dy > height
                for f in group
            ):
                return None

    def sidestep(
        self,
        group: Sequence[Figure],
        clearance: float = CLEARANCE,
        reach: float = SIDESTEP,
        ways: Sequence[int] = (1, -1),
    ) -> float | None:
        """Find the least dx that leaves these marks clear, if there is one near enough."""
        for tenths in range(1, round(reach * 10) + 1):
            for dx in (way * tenths / 10 for way in ways):
                if self.is_clear(group, dx, 0, clearance):
                    return dx
        return None

    def is_clear(
        self,
        group: Sequence[Figure],
        dx: float,
        dy: float,
        clearance: float,
        ignoring: Collection[Figure] = (),
    ) -> bool:
        """Whether this move leaves these marks clear of everything else."""
        skipped = {*group, *ignoring}
        return not any(any(self._in_the_way(f, dx, dy, clearance, skipped)) for f in group)

    def _in_the_way(
        self, figure: Figure, dx: float, dy: float, clearance: float, skipped: Collection[Figure]
    ) -> Iterator[tuple[float, float]]:
        """Yield the range of dy that each thing forbids, if it is too near after this move."""
        left, top, right, bottom = figure.rect.moved(dx, dy).grown(clearance, clearance)
        lefts, tops, rights, bottoms = self._boxes.T
        near = (lefts < right) & (rights > left) & (tops < bottom) & (bottoms > top)
        for at in np.flatnonzero(near).tolist():
            other = self.figures[at]
            if other not in skipped and rules.allowance(figure, other) < math.inf:
                # No vertical move gets further from a barline, so not touching it has to do.
                margin = 0 if other.type == "BAR_LINE" and not dx else clearance
                low, high = figure.outline(margin).moved(dx, 0).forbidden_by(other.outline())
                if low < dy < high:
                    yield low, high
        # Between two lines of a staff is no place for what may not cross them.
        if not rules.may_cross(figure.type, "STAFF_LINES"):
            for staff in self.staves:
                low = staff.rect.top - figure.rect.bottom
                high = staff.rect.bottom - figure.rect.top
                if staff.rect.left < right and left < staff.rect.right and low < dy < high:
                    yield low, high

    def move(self, figure: Figure, dx: float, dy: float) -> None:
        """Shift a figure, so that later escapes keep clear of its new place."""
        figure.shift = (figure.shift[0] + dx, figure.shift[1] + dy)
        figure.rect = figure.rect.moved(dx, dy)
        self._boxes[self.figures.index(figure)] = figure.rect
