"""Chooses the clef, octave, spelling and stems in which a player can read a cue."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from castoff.engraving.score import xml
from castoff.engraving.score.player.quoting import Quoted
from castoff.engraving.score.player.reader import ENHARMONIC, Reader

__all__ = ["Pitching", "as_rhythm", "pitch"]

# The written pitch of each clef's middle line.
_MIDDLES = {
    "G": 71,
    "G8va": 83,
    "G15ma": 95,
    "G8vb": 59,
    "G8vbo": 59,
    "G8vbp": 59,
    "G15mb": 47,
    "F": 50,
    "F8vb": 38,
    "F15mb": 26,
    "F8va": 62,
    "F15ma": 74,
    "C1": 67,
    "C2": 64,
    "C3": 60,
    "C4": 57,
    "C5": 53,
}
# In semitones from the middle line: three ledger lines, and one for the line as a whole.
_BELOW, _ABOVE, _MOSTLY = -17, 19, 13
# On the line of fifths: D is the middle of C major, and F flat to B sharp need no double sign.
_MIDDLE_OF_C, _PLAIN = 16, range(6, 27)
# In steps above the middle line: the nearest note that does not touch a second voice's bar rest.
_CLEAR_OF_A_LOW_REST, _CLEAR_OF_A_HIGH_REST = 0, 1
_RHYTHM_LINE = "-1"  # the space above the staff


class Pitching(NamedTuple):
    """How a cue is shown."""

    # Another clef than the player's own, if one is needed.
    clef: str | None = None
    # How far it is written above where it sounds.
    octaves: int = 0
    stems_up: bool = True
    # By measure: how many sp further out the player's bar rest must stand, to clear the notes.
    rests_out: Mapping[int, int] = {}


def _heights(notes: Sequence[Quoted], reader: Reader, way: Pitching) -> list[int]:
    """Give how far each note would stand above the middle line, in semitones."""
    settings = (reader.settings[note.time[0] - 1] for note in notes)
    return [
        (note.pitch or 0)
        + here.semitones
        + 12 * way.octaves
        - _MIDDLES.get(way.clef or here.clef, 71)
        for note, here in zip(notes, settings, strict=True)
    ]


def _choose(notes: Sequence[Quoted], reader: Reader, *, may_change_clef: bool) -> Pitching:
    """Prefer the true octave, and then the player's own clef."""
    own = reader.settings[notes[0].time[0] - 1].clef
    known = ["G"] * (not own.startswith("G")) + ["F"] * (reader.both_clefs and own != "F")
    ways = [
        Pitching(clef, octaves)
        for octaves in sorted(range(-4, 5), key=abs)
        for clef in (None, *known * may_change_clef)
    ]

    def strain(way: Pitching) -> float:
        heights = _heights(notes, reader, way)
        return max(max(heights) - _ABOVE, _BELOW - min(heights), abs(fmean(heights)) - _MOSTLY, 0)

    best = min(ways, key=strain)
    heights = _heights(notes, reader, best)
    up, out = fmean(heights) >= 0, dict[int, int]()
    for note, height in zip(notes, heights, strict=True):
        steps = round(height * 7 / 12)
        inward = _CLEAR_OF_A_LOW_REST - steps if up else steps - _CLEAR_OF_A_HIGH_REST
        out[note.time[0]] = max(out.get(note.time[0], 0), math.ceil(inward / 2))
    return best._replace(stems_up=up, rests_out=out)


def _respelling(notes: Sequence[Quoted], reader: Reader) -> int:
    """Find the enharmonic shift, in fifths, that brings the cue nearest the player's key."""
    settings = [reader.settings[note.time[0] - 1] for note in notes]
    away = fmean(n.tpc + s.fifths - s.key for n, s in zip(notes, settings, strict=True))
    away -= _MIDDLE_OF_C
    # Short of 8, the composer's own spelling is as easy, and says more.
    return -ENHARMONIC * round(away / ENHARMONIC) if abs(away) > 8 else 0


def pitch(notes: Sequence[Quoted], reader: Reader, *, may_change_clef: bool) -> Pitching:
    """Give a cue's notes their pitches, as this player reads them."""
    way, shift = _choose(notes, reader, may_change_clef=may_change_clef), _respelling(notes, reader)
    for note in notes:
        here = reader.settings[note.time[0] - 1]
        written = note.tpc + here.fifths + shift
        while written not in _PLAIN and abs(written - here.key - _MIDDLE_OF_C) > 7:
            written += ENHARMONIC if written < _MIDDLE_OF_C else -ENHARMONIC
        note.note[:0] = [
            xml.new("pitch", str((note.pitch or 0) + 12 * way.octaves)),
            xml.new("tpc", str(note.tpc if here.fifths else written)),
            *[xml.new("tpc2", str(written))] * bool(here.fifths or here.semitones),
        ]
    return way


def as_rhythm(notes: Sequence[Quoted], reader: Reader, *, crossed: bool) -> Pitching:
    """Put a cue's notes above the staff, with no pitch to read."""
    for note in notes:
        drum = reader.settings[note.time[0] - 1].drum
        fields = {"pitch": "71", "tpc": "19"} if drum is None else {"pitch": str(drum)}
        fields |= {"head": "cross" if crossed else "normal", "fixed": "1"}
        fields["fixedLine"] = _RHYTHM_LINE
        note.note[:0] = [xml.new(tag, value) for tag, value in fields.items()]
    return Pitching()
