"""The score as single lines of notes, for the checks that compare one with another."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from castoff.engraving.music.notes import Note
from castoff.engraving.music.pitch import Interval, Pitch
from castoff.engraving.music.reading import Instrument
from castoff.engraving.music.staff import Staff
from castoff.engraving.music.strokes import Stroke
from castoff.engraving.proof.music.desk import Copy

# How many notes two lines share around a place: for a doubling at all, for one that is no accident,
# and as many as are counted on each side.
SHORT, LONG, _FAR = 4, 6, 12
# Lines that share fewer different pitches than this only share a chord.
A_TUNE = 3


@dataclass(eq=False)
class Line:
    """The upper or the lower notes of one voice."""

    instrument: Instrument
    staff: Staff
    strokes: list[Stroke]
    notes: list[Note]
    # When each note starts, and its pitch class.
    steps: list[tuple[int, int]]


Place = tuple[Line, int]


def lines_of(copy: Copy) -> Iterator[Line]:
    """Yield the lines of every instrument that can have a tune."""
    # Timpani have few pitches, and leave a line whenever it leaves them.
    tuneful = (each for each in copy.players if not (each.type and each.type.kin == "timpani"))
    for instrument, staff in ((each, staff) for each in tuneful for staff in each.audible):
        voices = defaultdict(list)
        for stroke in copy.strokes.on[staff].strokes:
            if stroke.struck and stroke.notes:
                voices[stroke.chord.voice].append(stroke)
        for strokes in voices.values():
            for side in (-1, 0) if any(stroke.notes[1:] for stroke in strokes) else (0,):
                notes = [stroke.notes[side] for stroke in strokes]
                steps = [(s.start, s.notes[side].sounding.midi % 12) for s in strokes]
                yield Line(instrument, staff, strokes, notes, steps)


def in_common(one: Place, other: Place, length: int = 1) -> tuple[int, int]:
    """Count the notes that two lines share just before `length` notes, and just after them."""
    (a, i), (b, j) = one, other
    before, after = 0, 0
    while before < min(i, j, _FAR) and a.steps[i - before - 1] == b.steps[j - before - 1]:
        before += 1
    i, j = i + length - 1, j + length - 1
    most = min(len(a.steps) - i - 1, len(b.steps) - j - 1, _FAR)
    while after < most and a.steps[i + after + 1] == b.steps[j + after + 1]:
        after += 1
    return before, after


def as_written(note: Note, model: Pitch) -> Pitch:
    """Give the model's note in the octave, and the transposition, that this player reads."""
    near = model.moved(Interval.octaves(round((note.sounding.midi - model.midi) / 12)))
    up = note.written.midi - note.sounding.midi, note.written.tpc - note.sounding.tpc
    return Pitch(near.midi + up[0], near.tpc + up[1])
