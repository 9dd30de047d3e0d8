"""A real score's XML, for mistakes to be planted in."""

from typing import NamedTuple

from castoff.engraving.music.pitch import Interval
from castoff.engraving.score import outline, voices, xml

SLIPS = [Interval(0, 1), Interval(0, -1), Interval(1, 2), Interval(-1, -2)]


class Planted(NamedTuple):
    kind: str
    # None stands for any.
    instrument: int | None
    first: int | None
    last: int | None = None
    # The row that it is counted in, where that is not its kind's.
    row: str = ""


class Bed:
    """A score's tree, and its reading from before anything was planted."""

    def __init__(self, draft, random):
        self.music, self.random, self.root = draft.music, random, draft.document.tree()
        self.score = outline.score_of(self.root)
        self.bars = [outline.measures_of(staff) for staff in self.score.findall("Staff")]
        self.staves = [
            (each, staff)
            for each in self.music.instruments
            for staff in each.audible
            if staff.kind == "pitched" and any(m.played for m in staff.measures)
        ]
        self._taken = []

    def bar(self, staff, measure):
        return self.bars[staff.number - 1][measure - 1]

    def element(self, staff, measure, thing):
        return voices.element_at(self.bar(staff, measure), thing.voice, thing.slot)

    def choose(self, places):
        """Take one of (instrument, staff, measure, ...), away from those that are taken."""
        free = [p for p in places if all(abs(p[2] - taken) > 2 for taken in self._taken)]
        if not free:
            return None
        self._taken.append((place := self.random.choice(free))[2])
        return place

    def notes(self, wanted=lambda instrument: True):
        """Every single, untied note of the first voice."""
        return [
            (each, staff, number, chord)
            for each, staff in self.staves
            if wanted(each)
            for number, measure in enumerate(staff.measures, 1)
            if not measure.model
            for chord in measure.played
            if len(chord.notes) == 1 and not (chord.voice or chord.grace or chord.small)
            if not (chord.notes[0].tie or chord.notes[0].tied_over or chord.notes[0].head)
        ]


def move(note, by):
    for tag, step in (("pitch", by.semitones), ("tpc", by.fifths), ("tpc2", by.fifths)):
        for field in note.findall(tag):
            value = int(field.text) + step
            field.text = str(
                value if tag == "pitch" or -1 <= value <= 33 else 14 + (value - 14) % 12
            )
    xml.remove_all(note, "Accidental")


def words(text):
    return xml.holding("StaffText", text=text)
