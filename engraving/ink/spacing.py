"""The white on a page: between words, and between staves."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from castoff.engraving.ink.figure import Figure, boxes_of
from castoff.engraving.ink.marks import Mark, Staff
from castoff.engraving.score.outline import CJK

# In letters' widths: the white between two printed words, and the least that still parts them.
WORD_SPACE, _TOO_TIGHT = 0.75, 0.42
# In sp: the same for two chord symbols. MuseScore's own least, of 0.5, lets them read as one.
_TIGHT_CHORDS = 0.65
# In sp: the eye takes in the white between staves over about this width.
_COLUMN = 4.0
_JOINED = re.compile(r"[-_\u2010-\u2014\u203f]")


class Gap(NamedTuple):
    """Two words or chord symbols that are too close to read apart."""

    left: Mark
    right: Mark
    # The white that they should have between them, in sp.
    wanted: float

    @property
    def width(self) -> float:
        return self.right.rect.left - self.left.rect.right


class Band(NamedTuple):
    """The white between the ink of one staff and that of the next, in sp."""

    upper: Staff
    lower: Staff
    usual: float

    @property
    def between_systems(self) -> bool:
        return self.upper.system is not self.lower.system


def _are_two_words(left: Mark, right: Mark) -> bool:
    ours, theirs = left.element.text or "-", right.element.text or "-"
    joined = left.element.hyphenated or _JOINED.match(ours[-1]) or _JOINED.match(theirs)
    return not (joined or CJK.search(ours + theirs))


def tight_gaps(marks: Iterable[Mark]) -> Iterator[Gap]:
    """Yield each pair of neighbours on a line of words or chords that runs together or touches."""
    rows: dict[tuple[object, ...], list[Mark]] = defaultdict(list)
    for mark in marks:
        if mark.type in ("LYRICS", "HARMONY") and mark.element.text:
            rows[mark.type, mark.staff, mark.element.verse, mark.below].append(mark)
    for (kind, *_), row in rows.items():
        letter = median(mark.rect.width / len(mark.element.text or "?") for mark in row)
        for left, right in pairwise(sorted(row, key=lambda mark: mark.rect.left)):
            gap = Gap(left, right, WORD_SPACE * letter)
            least = _TIGHT_CHORDS
            if kind == "LYRICS":
                least = _TOO_TIGHT * letter * _are_two_words(left, right)
            level = left.rect.top < right.rect.y < left.rect.bottom
            level |= right.rect.top < left.rect.y < right.rect.bottom
            # Two that start together are on one beat, and no spacing parts them.
            apart = gap.width > -min(left.rect.width, right.rect.width) * 0.9
            if gap.width < least and level and apart:
                yield gap


def bands(figures: Sequence[Figure], staves: Sequence[Staff]) -> list[Band]:
    """Measure the white under each staff of a page but the last, if it has several systems."""
    if not staves or staves[0].system is staves[-1].system:
        return []
    lefts, tops, rights, bottoms = boxes_of(figures).T
    uppers, lowers = np.array([(staff.rect.top, staff.rect.bottom) for staff in staves]).T
    # Ink that no mark owns is its nearest staff's.
    owners = np.searchsorted((lowers[:-1] + uppers[1:]) / 2, (tops + bottoms) / 2)
    places = {staff: at for at, staff in enumerate(staves)}
    for at, figure in enumerate(figures):
        if figure.mark:
            owners[at] = places[figure.mark.staff] if figure.mark.staff else -1
        elif figure.type in ("LYRICS_LINE", "BAR_LINE"):
            owners[at] = -1
    found = []
    for at, (upper, lower) in enumerate(pairwise(staves)):
        start = max(upper.rect.left, lower.rect.left)
        stop = max(min(upper.rect.right, lower.rect.right), start + 1)
        edges = np.arange(start, stop, _COLUMN)[:, None]
        ours = (owners == at) & (bottoms > lowers[at]) & (bottoms < uppers[at + 1])
        theirs = (owners == at + 1) & (tops < uppers[at + 1]) & (tops > lowers[at])
        low, high = (
            np.where((lefts[own] < edges + _COLUMN) & (rights[own] > edges), ends[own], line)
            for own, ends, line in ((ours, bottoms, lowers[at]), (theirs, tops, uppers[at + 1]))
        )
        white = high.min(axis=1, initial=uppers[at + 1]) - low.max(axis=1, initial=lowers[at])
        found.append(Band(upper, lower, float(np.median(white))))
    return found
