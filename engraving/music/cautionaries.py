"""Finds the notes that a player may misread for want of an accidental that the rules leave out."""

from collections.abc import Collection, Iterator
from itertools import groupby
from typing import NamedTuple

from castoff.engraving.music.notes import Note
from castoff.engraving.music.pitch import Pitch
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Music
from castoff.engraving.music.staff import Staff
from castoff.engraving.music.strokes import strokes_of


class Doubtful(NamedTuple):
    """A note that has no accidental, and could do with one."""

    staff: Staff
    position: Position
    note: Note
    # What its line or space was in the bar before. None if it is tied from there.
    before: Pitch | None


def doubtful_notes(
    music: Music, staff: Staff, line_starts: Collection[int] = ()
) -> Iterator[Doubtful]:
    """Yield each note that was altered in the bar before, or is tied altered into a new line."""
    altered: dict[int, Pitch] = {}
    previous, starts = (0, 0), {first for first, _ in music.movements()}
    own = strokes_of(music).on[staff].strokes if staff.shows_keys else []
    for measure, strokes in groupby(own, lambda stroke: stroke.measure):
        key = staff.keys.at(Position(measure)).written
        # A new signature says it for itself.
        before = altered if previous == (measure - 1, key) and measure not in starts else {}
        altered, previous = {}, (measure, key)
        for stroke in strokes:
            for note in stroke.notes:
                pitch = note.written
                if not pitch.is_in(key):
                    altered[pitch.step] = pitch
                    before.pop(pitch.step, None)
                    opens = measure in line_starts and not stroke.chord.at
                    if note.tied_over and opens and not note.accidental:
                        yield Doubtful(staff, stroke.position, note, None)
                elif before or altered:
                    altered.pop(pitch.step, None)
                    was = None if note.tied_over else before.pop(pitch.step, None)
                    if was and not note.accidental and not staff.measures[measure - 1].model:
                        yield Doubtful(staff, stroke.position, note, was)
