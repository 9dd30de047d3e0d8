"""What belongs together. Any other ink that touches a mark is a collision.

Only marks are tested, so a stem and its note, or a beam and the staff, never are.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from castoff.engraving.ink.figure import Figure
from castoff.engraving.score.elements import TYPES

# Less than this, in square sp, is two outlines that graze, which cannot be seen in print.
GRAZE = 0.004
# In sp: the height of a slur between two staves, and how far a word can be pushed aside.
STEEP = 5.0
ASIDE = 2.0
# In sp: the most by which edges differ in twins, in level lines, and on one baseline.
_SAME_PLACE, _SAME_LEVEL, _SAME_BASELINE = 0.1, 0.02, 0.3
# In sp. An ending's number stands further than this from its hook.
_A_HOOK = 0.5


def are_twins(a: Figure, b: Figure) -> bool:
    """Whether two figures are the same mark, entered twice."""
    same_place = all(abs(p - q) < _SAME_PLACE for p, q in zip(a.rect, b.rect, strict=True))
    said = {figure.mark and figure.mark.element.text for figure in (a, b)}
    return a.type == b.type and same_place and len(said) == 1


def _level(a: Figure, b: Figure) -> bool:
    return (
        a.type == b.type
        and abs(a.rect.top - b.rect.top) + abs(a.rect.bottom - b.rect.bottom) < _SAME_LEVEL
    )


def _one_baseline(a: Figure, b: Figure) -> bool:
    return abs(a.rect.bottom - b.rect.bottom) < _SAME_BASELINE


def _shared_width(a: Figure, b: Figure) -> float:
    return min(a.rect.right, b.rect.right) - max(a.rect.left, b.rect.left)


def _end_to_end(a: Figure, b: Figure) -> bool:
    return (
        _level(a, b) and _shared_width(a, b) < min(f.rect.right - f.rect.left for f in (a, b)) / 2
    )


def _hook_to_hook(a: Figure, b: Figure) -> bool:
    return _level(a, b) and _shared_width(a, b) < _A_HOOK


def _backed(mark: Figure, _: Figure) -> bool:
    return bool(mark.mark and mark.mark.element.backed)


def _at_its_head(finger: Figure, _: Figure) -> bool:
    return bool(finger.mark and finger.mark.element.is_beside_its_note)


def _masked(_: Figure, line: Figure) -> bool:
    return line.shapes[0].masked


def _steep(slur: Figure, _: Figure) -> bool:
    # A cue's slur has no mark, and never leaves its staff.
    return slur.mark is not None and slur.rect.bottom - slur.rect.top > STEEP


def _astride(words: Figure, line: Figure) -> bool:
    return words.rect.left + ASIDE < line.rect.x < words.rect.right - ASIDE


class Rule(NamedTuple):
    """Types of mark and of ink that may touch, and why."""

    marks: str
    others: str
    reason: str
    # The overlap that is still no collision, in square sp.
    up_to: float = math.inf
    when: Callable[[Figure, Figure], bool] | None = None


_ANY = " ".join(TYPES)
_LINES = "HAIRPIN PEDAL OTTAVA VOLTA TEXTLINE TRILL GRADUAL_TEMPO_CHANGE"
_STAFF = "STAFF_LINES LEDGER_LINE"

RULES = (
    Rule("SLUR", f"{_STAFF} BAR_LINE", "A slur follows its notes through the staff."),
    Rule("SLUR", "CLEF KEY_SIG TIME_SIG", "A slur passes a change of clef, key or time."),
    Rule("SLUR", "STEM HOOK STEM_SLASH", "A slur ends at a stem, and crosses another voice's."),
    Rule("SLUR", "SLUR TIE", "Curves meet at the note that they share."),
    Rule("SLUR", "NOTE NOTE_DOT", "The tip of a slur may rest on its note.", 0.07),
    Rule("SLUR", "ACCIDENTAL", "A slur may brush the tip of an accidental.", 0.03),
    Rule("SLUR", "BEAM HAIRPIN", "A slur to another staff crosses what lies between.", when=_steep),
    Rule(_LINES, "BAR_LINE", "A line passes through the barlines that join two staves."),
    Rule("HAIRPIN", "HAIRPIN", "A swell is two hairpins that meet.", 0.02),
    Rule("HAIRPIN", "HAIRPIN", "A swell may close into a diamond.", 0.3, _end_to_end),
    Rule("PEDAL", "PEDAL", "A new Ped. stands on the line of the last.", when=_one_baseline),
    Rule("VOLTA", "VOLTA", "One line ends on the hook that starts the next.", 0.3, _hook_to_hook),
    Rule("TEXTLINE TRILL", "TEXTLINE TRILL", "Two lines at one height read as one.", when=_level),
    Rule("LYRICS", "LYRICS_LINE", "A hyphen or an extender starts at its syllable."),
    Rule("ARTICULATION TUPLET BREATH", _STAFF, "These stay by their notes, even in the staff."),
    Rule("FINGERING", _STAFF, "A finger is read at its own note's height.", when=_at_its_head),
    Rule("TUPLET", "BAR_LINE", "A bracket may reach the end of its measure."),
    Rule("FERMATA", "BAR_LINE", "A fermata may stand over a barline."),
    Rule(_ANY, _ANY, "A mark that was entered twice prints as one.", when=are_twins),
    Rule(_ANY, "BAR_LINE", "A phrase cannot be kept inside one measure.", when=_astride),
    Rule(_ANY, "BAR_LINE", "MuseScore has cut a gap in the barline for it.", when=_masked),
    Rule(_ANY, f"{_LINES} {_STAFF} BAR_LINE", "Its white patch hides the line.", when=_backed),
)


@cache
def _rules_for(mark: str, other: str) -> list[Rule]:
    return [r for r in RULES if mark in r.marks.split() and other in r.others.split()]


def may_cross(mark: str, other: str) -> bool:
    """Whether these two types may always overlap."""
    return any(r.up_to == math.inf and r.when is None for r in _rules_for(mark, other))


def allowance(a: Figure, b: Figure) -> float:
    """Give how much of two figures' ink may overlap, in square sp."""
    found = [
        rule.up_to
        for mark, other in ((a, b), (b, a))
        for rule in _rules_for(mark.type, other.type)
        if rule.when is None or rule.when(mark, other)
    ]
    return max(found, default=GRAZE)
