"""Chooses the clef, octave, spelling and stems in which a player can read a cue."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby, takewhile
from statistics import fmean
from typing import NamedTuple

from castoff.engraving.music.leaders import leaders_of
from castoff.engraving.music.pitch import ENHARMONIC, Interval
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Music
from castoff.engraving.music.registers import MIDDLES
from castoff.engraving.music.staff import Staff
from castoff.engraving.rewriting.quotation import LONGEST_TUPLET_SLUR, QuotedNote
from castoff.engraving.score import xml
from castoff.engraving.score.voices import whole

# In semitones from the middle line: three ledger lines, and one for the line as a whole.
_BELOW, _ABOVE, _MOSTLY = -17, 19, 13
# On the line of fifths: D is the middle of C major, and F flat to B sharp need no double sign.
_MIDDLE_OF_C, _PLAIN = 16, range(6, 27)
# In steps above the middle line: the nearest note that does not touch a second voice's bar rest.
_CLEAR_OF_A_LOW_REST, _CLEAR_OF_A_HIGH_REST = 0, 1
# The steps that a slur takes beyond the heads, and the longest, which bows deeply.
_FOR_A_SLUR, _FOR_A_LONG_SLUR = 2, 4
# In semitones from the middle line: notes this far out have their stems pointing further out.
_OFF_THE_STAFF = 7
_FOR_AN_ACCIDENTAL = 1  # in steps
# In sp: how much nearer a measure's rest must come for its stems to go the other way, and how high
# a rest may stand before it is better as far below. Above, it gets among the words of the line.
_WORTH_TURNING, _HIGH = 2, 3
_OVER_AN_ORNAMENT = 4  # in sp
_RHYTHM_LINE = "-1"  # the space above the staff


def _read_throughout(part: Music) -> list[Staff]:
    """List a part's staves, but for a leader's solo, which is left out where it rests."""
    return [s for s in part.shown if part.owner(s.number).position not in leaders_of(part)]


@dataclass(frozen=True)
class CueStaff:
    """The staff of a part on which its cues are written, as that part shows it."""

    music: Music
    staff: Staff

    @classmethod
    def of(cls, part: Music) -> "CueStaff | None":
        """Find the first staff that can hold cues: not tablature, nor in a time of its own."""
        able = (s for s in _read_throughout(part) if s.kind != "tablature" and not s.has_own_time)
        return next((cls(part, staff) for staff in able), None)

    @property
    def reads_bass_clef(self) -> bool:
        clefs = (clef.written for clef in self.staff.clefs.values)
        return len(_read_throughout(self.music)) > 1 or "F" in clefs

    @property
    def reads_one_clef(self) -> bool:
        kind = self.staff.held.first.type
        return kind is not None and len(kind.clefs) == 1 == len(_read_throughout(self.music))

    def clef(self, position: Position) -> str:
        clef = self.staff.clefs.at(position)
        return clef.concert if self.music.concert_pitch else clef.written

    def key(self, position: Position) -> int:
        key = self.staff.keys.at(position)
        return key.concert if self.music.concert_pitch else key.written

    def up(self, position: Position) -> Interval:
        """Give the interval from what sounds to what is shown."""
        transposition = self.staff.held.at(position).transposition
        return Interval() if self.music.concert_pitch else transposition.inverse


class Pitching(NamedTuple):
    """How a cue is shown."""

    # Another clef than the player's own, if one is needed.
    clef: str | None = None
    # How far it is written above where it sounds.
    octaves: int = 0
    # Of most of it, and the measures that go the other way, to keep their rests near the staff.
    stems_up: bool = True
    turned: frozenset[int] = frozenset()
    # How many sp further out each of the player's rests must stand, to clear the notes.
    rests_out: Mapping[Position, int] = {}

    def is_up(self, measure: int) -> bool:
        return self.stems_up != (measure in self.turned)


def _heights(notes: Sequence[QuotedNote], reader: CueStaff, way: Pitching) -> list[int]:
    """Give how far each note would stand above the middle line, in semitones."""
    return [
        note.pitch.moved(reader.up(note.position)).midi
        + 12 * way.octaves
        - MIDDLES.get(way.clef or reader.clef(note.position), 71)
        for note in notes
    ]


def _room(note: QuotedNote, reader: CueStaff, way: Pitching, *, up: bool) -> int:
    """Give how many sp a rest must make way for a note whose stem points away from it."""
    (height,), written = _heights([note], reader, way), note.pitch.moved(reader.up(note.position))
    steps = round((height - written.sharps) * 7 / 12)
    inward = _CLEAR_OF_A_LOW_REST - steps if up else steps - _CLEAR_OF_A_HIGH_REST
    if not written.is_in(reader.key(note.position)):
        inward += _FOR_AN_ACCIDENTAL
    if note.slurred_at_head:
        inward += _FOR_A_LONG_SLUR if note.slurred_at_head >= LONGEST_TUPLET_SLUR else _FOR_A_SLUR
    # An ornament stands above, whichever way the stem goes, and MuseScore lifts the rest over it.
    ornate = not up and note.element.xpath("*[starts-with(subtype, 'ornament')]")
    return max(math.ceil(inward / 2), _OVER_AN_ORNAMENT if ornate else 0)


def _runs(notes: Sequence[QuotedNote]) -> list[range]:
    """Group a cue's measures, so that no slur or tie leads from one group into another."""
    runs: list[range] = []
    for note in notes:
        first = note.position.measure
        reaches = note.element.iterfind(".//Spanner/next/location/measures")
        stop = first + 1 + max((whole(each.text) for each in reaches), default=0)
        joined = runs.pop() if runs and first in runs[-1] else range(first, stop)
        runs.append(range(joined.start, max(joined.stop, stop)))
    return runs


def _near_rests(
    notes: Sequence[QuotedNote], reader: CueStaff
) -> Iterator[tuple[Position, QuotedNote]]:
    """Yield the place of each of the player's rests, with each note that it must clear."""
    for measure, group in groupby(notes, lambda note: note.position.measure):
        own, length = list(group), reader.music.lengths[measure - 1]
        events = (event for event in reader.staff.measures[measure - 1].events if not event.voice)
        for rest in takewhile(lambda event: not event.notes, events):
            for at, note in enumerate(own):
                shares = note.position.at / length, Fraction(2 * at + 1, 2 * len(own))
                central = any(abs(share - Fraction(1, 2)) <= Fraction(1, 4) for share in shares)
                # A bar's rest is drawn in its middle, but MuseScore moves it for the first beat.
                central |= note.slurred_at_head >= LONGEST_TUPLET_SLUR
                in_the_middle = rest.value == "measure" and central
                if in_the_middle or note.position.at <= rest.at < note.position.at + note.length:
                    yield Position(measure, rest.at), note


def _stems_go_up(below: int, above: int, *, mostly_up: bool) -> bool:
    """Choose the stems of some measures, by how far out their rests would be on either side."""
    if above >= max(_HIGH, below):
        return True
    return below < above + _WORTH_TURNING if mostly_up else above >= below + _WORTH_TURNING


def _choose(notes: Sequence[QuotedNote], reader: CueStaff, *, may_change_clef: bool) -> Pitching:
    """Prefer the true octave, and then the player's own clef, unless that is the only one read."""
    own = reader.clef(notes[0].position)
    known = ["G"] * (not own.startswith("G")) + ["F"] * (reader.reads_bass_clef and own != "F")
    ways = [
        Pitching(clef, octaves)
        for octaves in sorted(range(-4, 5), key=abs)
        for clef in (None, *known * may_change_clef)
    ]
    if reader.reads_one_clef:
        ways.sort(key=lambda way: way.clef is not None or abs(way.octaves) > 1)

    def strain(way: Pitching) -> float:
        heights = _heights(notes, reader, way)
        return max(max(heights) - _ABOVE, _BELOW - min(heights), abs(fmean(heights)) - _MOSTLY, 0)

    best = min(ways, key=strain)
    up, turned, out = fmean(_heights(notes, reader, best)) >= 0, set[int](), dict[Position, int]()
    near = list(_near_rests(notes, reader))
    for run in _runs(notes):
        own_pairs = [(rest, note) for rest, note in near if rest.measure in run]
        below, above = (
            [_room(note, reader, best, up=stems_up) for _, note in own_pairs]
            for stems_up in (True, False)
        )
        height = fmean(_heights([n for n in notes if n.position.measure in run], reader, best))
        mostly_up = height > 0 if abs(height) > _OFF_THE_STAFF else up
        run_is_up = _stems_go_up(max(below, default=0), max(above, default=0), mostly_up=mostly_up)
        turned.update(run if run_is_up != up else ())
        for (rest, _), room in zip(own_pairs, below if run_is_up else above, strict=True):
            out[rest] = max(out.get(rest, 0), room)
    return best._replace(stems_up=up, turned=frozenset(turned), rests_out=out)


def _respelling(notes: Sequence[QuotedNote], reader: CueStaff) -> int:
    """Find the enharmonic shift, in fifths, that brings the cue nearest the player's key."""
    away = fmean(n.pitch.moved(reader.up(n.position)).tpc - reader.key(n.position) for n in notes)
    away -= _MIDDLE_OF_C
    # Short of 8, the composer's own spelling is as easy, and says more.
    return -ENHARMONIC * round(away / ENHARMONIC) if abs(away) > 8 else 0


def pitch(notes: Sequence[QuotedNote], reader: CueStaff, *, may_change_clef: bool) -> Pitching:
    """Give a cue's notes their pitches, as this player reads them."""
    way, shift = _choose(notes, reader, may_change_clef=may_change_clef), _respelling(notes, reader)
    for note in notes:
        up, key = reader.up(note.position), reader.key(note.position)
        written = note.pitch.moved(up).tpc + shift
        while written not in _PLAIN and abs(written - key - _MIDDLE_OF_C) > 7:
            written += ENHARMONIC if written < _MIDDLE_OF_C else -ENHARMONIC
        fields = {"pitch": note.pitch.midi + 12 * way.octaves, "tpc": written}
        if any(up):
            fields |= {"tpc": note.pitch.tpc if up.fifths else written, "tpc2": written}
        note.note[:0] = [xml.new(tag, str(value)) for tag, value in fields.items()]
    return way


def as_rhythm(notes: Sequence[QuotedNote], reader: CueStaff, *, crossed: bool) -> Pitching:
    """Put a cue's notes above the staff, with no pitch to read."""
    for note in notes:
        drum = reader.staff.held.at(note.position).drum
        fields = {"pitch": "71", "tpc": "19"} if drum is None else {"pitch": str(drum)}
        fields |= {"head": "cross" if crossed else "normal", "fixed": "1"}
        fields["fixedLine"] = _RHYTHM_LINE
        note.note[:0] = [xml.new(tag, value) for tag, value in fields.items()]
    return Pitching()
