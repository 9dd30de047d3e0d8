"""The lines that a file came with, where they are still worth having.

An engraver who has followed the phrases knows more than a search for even lines does.
"""

from itertools import pairwise
from typing import NamedTuple

from castoff.engraving.casting.meant import meant_breaks
from castoff.engraving.casting.model import Model
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.ends import forced_ends, is_cast_off

# A line that is emptier than this was chosen for another page or staff size, or by no one.
_LEAST_FULLNESS = 0.5


class OwnLines(NamedTuple):
    """The measures that should end a system, and whether those are all of the file's."""

    ends: frozenset[int]
    whole: bool


def own_lines(model: Model) -> OwnLines:
    """Choose all the base's lines if each still fits and fills, or else its meant breaks."""
    base, (first, last) = Draft(model.free.document), model.editable
    possible = {
        measure
        for measure in forced_ends(base) & model.widths.position_after.keys()
        if first <= measure < last and not base.outline.measures[measure - 1].in_measure_repeat
    }
    lines = pairwise(sorted({first - 1, *possible, last}))
    fullness = (model.widths.of_measures(before + 1, end) or 0 for before, end in lines)
    if is_cast_off(base) and all(_LEAST_FULLNESS <= each <= 1 for each in fullness):
        return OwnLines(frozenset(possible), whole=True)
    return OwnLines(frozenset(possible & meant_breaks(base).keys()), whole=False)
