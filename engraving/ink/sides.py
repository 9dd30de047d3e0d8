"""How marks lie: which side of its notes a slur or a fingering is on, and where words stand."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np

from castoff.engraving.ink import colours
from castoff.engraving.ink.figure import Figure, boxes_of
from castoff.engraving.ink.marks import Staff
from castoff.engraving.ink.svg import Points

# These are placed by their notes, wherever those are, and not by a staff.
BY_NOTES = frozenset({"SLUR", "TUPLET", "ARTICULATION", "ORNAMENT", "FINGERING", "BREATH"})
# A note a little to one side is as near as one this many times further up or down.
_ACROSS = 4
# In sp: round letters dip this far below flat ones.
_OVERSHOOT = 0.05


def _points(slur: Figure) -> Points:
    return np.concatenate([ring for shape in slur.shapes for ring in shape.rings])


def ends_of(slur: Figure) -> list[list[float]]:
    """Give the x and y of a slur's left end, and of its right."""
    points = _points(slur)
    return [points[at].tolist() for at in (points[:, 0].argmin(), points[:, 0].argmax())]


def baseline_of(words: Figure) -> float:
    """Find the y on which most of some words' letters stand."""
    feet = np.array([ring[:, 1].max() for shape in words.shapes for ring in shape.rings])
    feet = np.sort(feet)[::-1]
    return float(feet[(abs(feet - feet[:, None]) < _OVERSHOOT).sum(axis=1).argmax()])


def _bows_upward(slur: Figure) -> bool:
    (left, low), (right, high) = ends_of(slur)
    xs, ys = _points(slur).T
    return bool((ys - low - (xs - left) * (high - low) / ((right - left) or 1)).mean() < 0)


class _Heads:
    """Where a page's notes and rests are, and which staff each was written on."""

    def __init__(self, figures: Sequence[Figure], staves: Sequence[Staff]) -> None:
        heads = [figure for figure in figures if figure.type in ("NOTE", "REST")]
        voices = (colours.voice_of(head.shapes[0].colour) for head in heads)
        # A rest may be any staff's.
        self._written = np.array([-1 if voice is None else voice // 4 for voice in voices])
        boxes = boxes_of(heads)
        self._middles, self._staves = (boxes[:, :2] + boxes[:, 2:]) / 2, staves

    def of(self, staff: int, line: Staff | None) -> Points:
        """Give the x and the y of a staff's on one line, or of all if it has none."""
        own = (self._written == -1) | (self._written == staff % 64)
        if line:
            ys = [other.rect.y for other in self._staves if other.number == line.number]
            top = (max((y for y in ys if y < line.rect.y), default=-math.inf) + line.rect.y) / 2
            bottom = (min((y for y in ys if y > line.rect.y), default=math.inf) + line.rect.y) / 2
            own &= (top < self._middles[:, 1]) & (self._middles[:, 1] < bottom)
        found: Points = self._middles[own] if own.any() else self._middles
        return found.T if len(found) else np.zeros((2, 1))


def over_their_notes(figures: Sequence[Figure], staves: Sequence[Staff]) -> dict[str, bool]:
    """Say of each mark that goes by its notes whether it is above them. A slur says by its bow."""
    heads = cache(_Heads(figures, staves).of)
    found = {}
    for figure in figures:
        if figure.mark and figure.type == "SLUR":
            found[figure.mark.id] = _bows_upward(figure)
        elif figure.mark and figure.type in BY_NOTES:
            rect, (xs, ys) = figure.rect, heads(figure.mark.element.staff, figure.mark.staff)
            across = np.maximum(np.maximum(rect.left - xs, xs - rect.right), 0)
            nearest = (_ACROSS * across + np.abs(ys - rect.y)).argmin()
            found[figure.mark.id] = bool(rect.y < ys[nearest])
    return found
