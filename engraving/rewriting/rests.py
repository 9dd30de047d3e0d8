"""Writes rests that show the beat."""

from collections.abc import Iterator
from fractions import Fraction

from castoff.engraving.music.staff import Metre
from castoff.engraving.score import xml
from castoff.engraving.score.voices import Event

_NAMES = ("whole", "half", "quarter", "eighth", "16th", "32nd", "64th", "128th", "256th")
# The length, dots and name of each plain or dotted value, the longest first.
VALUES = [
    (Fraction(2 + dots, 2 ** (halvings + 1)), dots, name)
    for halvings, name in enumerate(_NAMES)
    for dots in (1, 0)
]


def rest(at: Fraction, length: Fraction, **fields: str) -> Event:
    return Event(xml.holding("Rest", **fields), at, length)


def rests(start: Fraction, stop: Fraction, length: Fraction, metre: Metre) -> Iterator[Event]:
    """Fill a gap in a measure of this length with the fewest rests that show its beats."""
    if not start and stop == length >= metre.length:
        duration = f"{length.numerator}/{length.denominator}"
        yield rest(start, length, durationType="measure", duration=duration)
        return
    beat = metre.beat
    values = [
        (value, dots, name)
        for value, dots, name in VALUES
        if (not metre.length % value and not value % beat if value >= beat else not beat % value)
        and (not dots or value >= beat)
    ]
    # A pickup's beats are counted back from its end.
    early = -length % beat if length < metre.length else 0
    while fits := [v for v in values if not (start + early) % v[0] and start + v[0] <= stop]:
        value, dots, name = fits[0]
        yield rest(start, value, dots=str(dots), durationType=name)
        start += value
