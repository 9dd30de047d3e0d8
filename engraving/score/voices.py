"""When things happen in a measure. Time is in whole notes from the measure's start."""

from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from math import prod
from typing import NamedTuple

from castoff.engraving.score import xml
from castoff.engraving.score.outline import fraction
from castoff.engraving.score.signatures import TAKES_TIME, taking_effect

ZERO, ONE = Fraction(0), Fraction(1)
# Shorter than any note.
INSTANT = Fraction(1, 4096)

_NOTE_VALUES = {
    name: Fraction(4, 2**halvings)
    for halvings, name in enumerate(
        [
            *("long", "breve", "whole", "half", "quarter", "eighth"),
            *("16th", "32nd", "64th", "128th", "256th", "512th", "1024th"),
        ]
    )
}
_GRACES = frozenset(
    {"acciaccatura", "appoggiatura"}
    | {f"grace{value}{after}" for value in (4, 8, 16, 32) for after in ("", "after")}
)
_MOST_DOTS = 4


class Event(NamedTuple):
    """An element of a voice, with its time and length."""

    element: xml.Element
    at: Fraction
    length: Fraction


def whole(text: str | None, default: int = 0) -> int:
    """Parse a whole number, or give the default."""
    return int(xml.number(text, default))


def ratio(parent: xml.Element, above: str, below: str) -> Fraction | None:
    """Divide the numbers in two children. None unless both are positive and whole."""
    found = fraction(f"{parent.findtext(above)}/{parent.findtext(below)}")
    return found if found and found > 0 else None


def _written_length(element: xml.Element) -> Fraction:
    """Give how long a note or rest lasts outside any tuplet."""
    fields = {child.tag: child.text for child in element}
    if not _GRACES.isdisjoint(fields):
        return ZERO
    return _length(fields.get("durationType"), fields.get("dots"), fields.get("duration"))


@lru_cache(1024)
def _length(name: str | None, dotted: str | None, duration: str | None) -> Fraction:
    # Measure rests and the two notes of a tremolo last other than they look.
    if stated := fraction(duration):
        return abs(stated)
    dots = min(max(whole(dotted), 0), _MOST_DOTS)
    return _NOTE_VALUES.get(name or "", ZERO) * (2 - Fraction(1, 2**dots))


@lru_cache(4096)
def _sum(a: int, b: int, c: int, d: int) -> Fraction:
    """Add a/b and c/d. That is slow, and a score's notes start at few different times."""
    return Fraction(a, b) + Fraction(c, d)


def events(voice: xml.Element, stretch: Fraction = ONE) -> Iterator[Event]:
    """Yield each element of a voice with its time.

    `stretch` is how much faster than the score a staff with its own time signature runs.
    """
    at, tuplets = ZERO, [] if stretch == 1 else [1 / stretch]
    outside = len(tuplets)
    for element in voice:
        if element.tag == "location":
            at += fraction(element.findtext("fractions")) or 0
        elif element.tag in TAKES_TIME:
            length = prod(tuplets, start=_written_length(element))
            yield Event(element, at, length)
            at = _sum(*at.as_integer_ratio(), *length.as_integer_ratio())
        else:
            yield Event(element, at, ZERO)
            if element.tag == "Tuplet":
                tuplets.append(ratio(element, "normalNotes", "actualNotes") or ONE)
            elif element.tag == "endTuplet" and len(tuplets) > outside:
                tuplets.pop()


def by_time(measure: xml.Element, *tags: str) -> list[list[xml.Element]]:
    """Group those of a measure's elements that have these tags by their time, across its voices."""
    found: dict[Fraction, list[xml.Element]] = {}
    for voice in measure.iterchildren("voice"):
        for element, at, _ in events(voice):
            if element.tag in tags:
                found.setdefault(at, []).append(element)
    return list(found.values())


def element_at(measure: xml.Element, voice: int, slot: int) -> xml.Element:
    """Find the element that `events` yields in this place of this voice, both from 0."""
    return [child for child in measure.findall("voice")[voice] if child.tag != "location"][slot]


def meters(measures: list[xml.Element]) -> Iterator[tuple[Fraction, Fraction]]:
    """Yield the length and the stretch of each of one staff's measures."""
    time, stretch = ONE, ONE
    for measure, signs in zip(measures, taking_effect(measures, "TimeSig"), strict=True):
        for sign in signs[-1:]:
            stretch = ratio(sign, "stretchN", "stretchD") or ONE
            time = (ratio(sign, "sigN", "sigD") or time) / stretch
        yield abs(fraction(measure.get("len")) or time), stretch
