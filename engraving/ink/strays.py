"""Finds the marks between two staves that the eye gives to the wrong one."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from castoff.engraving.ink.figure import Figure, boxes_of
from castoff.engraving.ink.marks import Mark, Staff

# These stand in rows beside a staff, and are read with the music that is nearest.
_WORDS = ("EXPRESSION", "STAFF_TEXT", "PLAYTECH_ANNOTATION")
_IN_ROWS = ("DYNAMIC", "HAIRPIN", *_WORDS)
_NO_MUSIC = (*_IN_ROWS, "FINGERING", "VOLTA", "BAR_LINE", "BRACKET", "STAFF_LINES", "LYRICS_LINE")
# In sp: a mark is read with other music if its own is this much further away. A fingering is
# read with the nearest note, however little nearer.
_FURTHER, _FURTHER_FOR_A_FINGER = 2.5, 0.3
# In sp: how far to each side a mark's own notes still hold it, and how far another's take it.
_HOLD, _TAKE = 4.0, 1.0
# In sp: words stand on a staff when they are this near it, and this much further from their own.
_ON_IT = 1.5


class Stray(NamedTuple):
    """The staff that a mark is read with, and the white that it needs on that side, in sp."""

    staff: Staff
    wants: float


def is_a_fingering(mark: Mark) -> bool:
    """Whether a mark is a fingering, or a figure that was typed in place of one."""
    typed = mark.type == "STAFF_TEXT" and (mark.element.text or "").isdigit()
    return typed or mark.type == "FINGERING"


class _Music:
    """Where a page's notes, and all that goes with them, are."""

    def __init__(self, figures: Sequence[Figure]) -> None:
        self._boxes = boxes_of([figure for figure in figures if figure.type not in _NO_MUSIC]).T

    def white(self, mark: Mark, staff: Staff, reach: float) -> float:
        """Measure from a mark to a staff, or to the nearest ink on that side within reach."""
        (lefts, tops, rights, bottoms), rect = self._boxes, mark.rect
        beside = (lefts < rect.right + reach) & (rights > rect.left - reach)
        above = tops + bottoms < 2 * rect.y
        if staff.rect.y < rect.y:
            return rect.top - float(np.max(bottoms[beside & above], initial=staff.rect.bottom))
        return float(np.min(tops[beside & ~above], initial=staff.rect.top)) - rect.bottom


def _stands_on(mark: Mark, own: Staff, other: Staff) -> bool:
    """Whether words are just where the staff below would have its own, however low their notes."""
    near = other.distance(mark.rect) < min(_ON_IT, own.distance(mark.rect) - _ON_IT)
    return near and mark.below and mark.type in _WORDS


def _between(
    figures: Sequence[Figure], staves: Sequence[Staff]
) -> Iterator[tuple[Mark, Staff, Staff]]:
    """Yield each mark that may stray, with its own staff and the one beyond it.

    Between two systems only fingerings are wanted: other marks are measured to the staves there.
    """
    beyond = {(a, True): b for a, b in pairwise(staves)}
    beyond |= {(b, False): a for a, b in pairwise(staves)}
    for mark in (figure.mark for figure in figures if figure.mark):
        if mark.staff and (other := beyond.get((mark.staff, mark.below))):
            within = other.system is mark.staff.system
            if mark.type in _IN_ROWS if within else is_a_fingering(mark):
                yield mark, mark.staff, other


def strays(figures: Sequence[Figure], staves: Sequence[Staff]) -> dict[str, Stray]:
    """Find, by their ids, the marks that are much nearer to the next staff or its notes."""
    marks, found = list(_between(figures, staves)), {}
    music = _Music(figures if marks else ())
    for mark, own, other in marks:
        further = _FURTHER if other.system is own.system else _FURTHER_FOR_A_FINGER
        wants = music.white(mark, own, _HOLD if other.system is own.system else _TAKE) - further
        if wants > max(music.white(mark, other, _TAKE), 0) or _stands_on(mark, own, other):
            found[mark.id] = Stray(other, wants)
    return found
