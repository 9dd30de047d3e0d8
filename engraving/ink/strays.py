"""Finds the marks between two staves of a system that the eye gives to the wrong one."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from castoff.engraving.ink.figure import Figure, boxes_of
from castoff.engraving.ink.marks import Mark, Staff

# These stand in rows beside a staff, and are read with the music that is nearest.
_WORDS = ("EXPRESSION", "STAFF_TEXT", "PLAYTECH_ANNOTATION")
_IN_ROWS = ("DYNAMIC", "HAIRPIN", *_WORDS)
_NO_MUSIC = (*_IN_ROWS, "BAR_LINE", "BRACKET", "STAFF_LINES", "LYRICS_LINE")
# In sp: a mark is read with other music if its own is this much further away.
_FURTHER = 2.5
# In sp: how far to each side a mark's own notes still hold it, and how far another's take it.
_HOLD, _TAKE = 4.0, 1.0
# In sp: words stand on a staff when they are this near it, and this much further from their own.
_ON_IT = 1.5


class Stray(NamedTuple):
    """The staff that a mark is read with, and the white that it needs on that side, in sp."""

    staff: Staff
    wants: float


def _stands_on(mark: Mark, own: Staff, other: Staff) -> bool:
    """Whether words are just where the staff below would have its own, however low their notes."""
    near = other.distance(mark.rect) < min(_ON_IT, own.distance(mark.rect) - _ON_IT)
    return near and mark.below and mark.type in _WORDS


def strays(figures: Sequence[Figure], staves: Sequence[Staff]) -> dict[str, Stray]:
    """Find, by their ids, the marks that are much nearer to the next staff or its notes."""
    pairs = [(a, b) for a, b in pairwise(staves) if a.system is b.system]
    neighbours = {(a, True): b for a, b in pairs} | {(b, False): a for a, b in pairs}
    marks = [f.mark for f in figures if f.mark and f.type in _IN_ROWS] if pairs else []
    music = [figure for figure in figures if figure.type not in _NO_MUSIC] if marks else []
    lefts, tops, rights, bottoms = boxes_of(music).T
    middles, found = (tops + bottoms) / 2, {}

    for mark in marks:
        if not mark.staff or not (other := neighbours.get((mark.staff, mark.below))):
            continue
        rect, whites = mark.rect, []
        for staff, reach in ((mark.staff, _HOLD), (other, _TAKE)):
            beside = (lefts < rect.right + reach) & (rights > rect.left - reach)
            if staff.rect.y < rect.y:
                edge = np.max(bottoms[beside & (middles < rect.y)], initial=staff.rect.bottom)
                whites.append(rect.top - edge)
            else:
                edge = np.min(tops[beside & (middles > rect.y)], initial=staff.rect.top)
                whites.append(edge - rect.bottom)
        ours, theirs = whites
        if ours > max(theirs, 0) + _FURTHER or _stands_on(mark, mark.staff, other):
            found[mark.id] = Stray(other, float(ours - _FURTHER))
    return found
