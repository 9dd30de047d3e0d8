"""Whether a note belongs to what sounds around it."""

from castoff.engraving.music.notes import Note
from castoff.engraving.music.strokes import Stroke
from castoff.engraving.proof.music.desk import Copy

# In semitones: a note this near to the right one is a slip, and clashes with it.
RUB = 2
# The sevenths that tonal music takes for chords. They hold every triad but the augmented.
_SEVENTHS = ((0, 4, 7, 10), (0, 3, 7, 10), (0, 3, 6, 10), (0, 3, 6, 9))
CHORDS = [frozenset((root + n) % 12 for n in chord) for chord in _SEVENTHS for root in range(12)]
TRIADS = [
    frozenset((root + n) % 12 for n in (0, third, 7)) for third in (3, 4) for root in range(12)
]


def beside(copy: Copy, stroke: Stroke, note: Note) -> set[int]:
    """Give the pitch classes of all the other notes that sound as this one starts."""
    return {
        other.sounding.midi % 12
        for own in copy.players.values()
        for each in own.sounding(stroke.start)
        for other in each.notes
        if each is not stroke or other is not note
    }


def is_alone(copy: Copy, stroke: Stroke, note: Note) -> bool:
    """Whether nobody else has this note, in any octave."""
    return note.sounding.midi % 12 not in beside(copy, stroke, note)


def makes_a_chord(copy: Copy, stroke: Stroke, note: Note) -> bool:
    """Whether it is one of a triad or a seventh with the rest. Against a unison it is not."""
    others = beside(copy, stroke, note)
    return len(others) > 1 and any({*others, note.sounding.midi % 12} <= c for c in CHORDS)
