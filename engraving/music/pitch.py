"""Spelt pitches, intervals and keys.

A spelling is a place on the line of fifths, which MuseScore calls a tpc: F is 13, C 14 and F♯ 20.
"""

from typing import NamedTuple

ENHARMONIC = 12  # in fifths
C = 14
_LETTERS, _SCALE = "FCGDAEB", "CDEFGAB"
_SEMITONES = (0, 2, 4, 5, 7, 9, 11)


def letter_of(tpc: int) -> str:
    """Name a spelling, such as "B♭"."""
    sharps, letter = divmod(tpc - 13, 7)
    return _LETTERS[letter] + "♯" * sharps + "♭" * -sharps


def spelling_of(name: str) -> int:
    """Read a name such as "Bb" or "F♯"."""
    sharps = sum((sign in "#♯") - (sign in "b♭") for sign in name[1:])
    return 13 + _LETTERS.index(name[0]) + 7 * sharps


class Interval(NamedTuple):
    """A distance upward, in letters and in semitones."""

    steps: int = 0
    semitones: int = 0

    @property
    def fifths(self) -> int:
        return 7 * self.semitones - ENHARMONIC * self.steps

    @property
    def inverse(self) -> "Interval":
        return Interval(-self.steps, -self.semitones)

    @classmethod
    def octaves(cls, count: int) -> "Interval":
        return cls(7 * count, 12 * count)


class Pitch(NamedTuple):
    """A MIDI number and its spelling."""

    midi: int
    tpc: int

    @classmethod
    def named(cls, name: str) -> "Pitch":
        """Read a name such as "Bb3". Middle C is C4."""
        tpc = spelling_of(name[:-1])
        natural = 12 * (int(name[-1]) + 1) + _SEMITONES[_SCALE.index(name[0])]
        return cls(natural + (tpc - 13) // 7, tpc)

    @property
    def sharps(self) -> int:
        return (self.tpc - 13) // 7

    @property
    def step(self) -> int:
        """Its line or space, counted so that middle C is 35."""
        return 7 * ((self.midi - self.sharps) // 12) + _SCALE.index(letter_of(self.tpc)[0])

    @property
    def name(self) -> str:
        return f"{letter_of(self.tpc)}{self.step // 7 - 1}"

    def is_in(self, sharps: int) -> bool:
        """Whether a key signature leaves it in no need of an accidental."""
        return 0 <= self.tpc - 13 - sharps < 7

    def moved(self, by: Interval) -> "Pitch":
        return Pitch(self.midi + by.semitones, self.tpc + by.fifths)


class Key(NamedTuple):
    """A key signature, counted in sharps: at concert pitch, and as its player reads it."""

    concert: int
    written: int
    # False for an open or a custom signature, which says nothing of the music's key.
    ordinary: bool = True
