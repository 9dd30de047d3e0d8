"""How fast a tremolo repeats its note."""

from fractions import Fraction

from castoff.engraving.music.notes import Event

# The strokes of a tremolo on one chord, by MuseScore's name for it.
_STROKES = {"r8": 1, "r16": 2, "r32": 3, "r64": 4}
# The values that have flags, each of which counts as one more stroke.
_FLAGS = {"eighth": 1, "16th": 2, "32nd": 3, "64th": 4}


def has_tremolo(chord: Event) -> bool:
    return any(tag.startswith("Tremolo") for tag, _ in chord.signs)


def repeated_as(chord: Event) -> Fraction | None:
    """Give the length of the notes that a chord's strokes stand for. None if it has none."""
    for tag, subtype in chord.signs:
        if tag.startswith("Tremolo") and subtype in _STROKES:
            return Fraction(1, 4 << _STROKES[subtype] + _FLAGS.get(chord.value, 0))
    return None


def is_bare(chord: Event) -> bool:
    """Whether nothing says how a chord is played: no sign, slur or tie, nor another's tremolo."""
    tied = any(note.tie or note.tied_over for note in chord.notes)
    return not (chord.signs or chord.slurs or chord.stated or tied)
