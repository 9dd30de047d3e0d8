"""System marks: what the score prints once, above its top staff, and every part must show."""

from collections.abc import Iterator
from copy import deepcopy
from fractions import Fraction
from typing import NamedTuple

from castoff.engraving.score import outline, voices, xml

_TEXTS = ("Tempo", "RehearsalMark", "SystemText", "TripletFeel", "PlayCountText")
_LINES = ("Volta", "GradualTempoChange")
_SIGNATURES = ("Clef", "KeySig", "TimeSig", "BarLine", "Ambitus")


class SystemMark(NamedTuple):
    """A mark for everyone, and when it falls."""

    measure: int  # from 0
    at: Fraction
    element: xml.Element


def _is_system_mark(element: xml.Element) -> bool:
    if element.tag == "Spanner":
        return any(line.tag in _LINES or line.get("system") == "1" for line in element)
    return element.tag in _TEXTS or element.findtext("systemFlag") == "1"


def _reach(spanner: xml.Element, way: str) -> tuple[int, Fraction]:
    """Give how many measures, and how much further into the measure, a line's other end is."""
    return (
        voices.whole(spanner.findtext(f"{way}/location/measures")),
        outline.fraction(spanner.findtext(f"{way}/location/fractions")) or voices.ZERO,
    )


def system_marks(staff: xml.Element) -> Iterator[SystemMark]:
    """Yield the marks for everyone that a staff has.

    A line comes twice: its start, and the end, which says nothing of what it belongs to.
    """
    measures = outline.measures_of(staff)
    ends: list[tuple[int, Fraction, str | None, tuple[int, Fraction]]] = []
    for index, (_, stretch) in enumerate(voices.meters(measures)):
        candidates = measures[index].iter(*_TEXTS, *_LINES, "TextLine", "systemFlag")
        if next(candidates, None) is None and all(end[0] != index for end in ends):
            continue
        found = [
            e for voice in measures[index].iter("voice") for e in voices.events(voice, stretch)
        ]
        for element, at, _ in found:
            if _is_system_mark(element):
                yield SystemMark(index, at, element)
                if element.tag == "Spanner":
                    bars, beats = _reach(element, "next")
                    ends.append((index + bars, at + beats, element.get("type"), (-bars, -beats)))
        for element, at, _ in found:
            if element.tag == "Spanner" and element.find("prev") is not None:
                end = (index, at, element.get("type"), _reach(element, "prev"))
                if end in ends:
                    ends.remove(end)
                    yield SystemMark(index, at, element)


def marks_of_score(staves: list[xml.Element]) -> list[SystemMark]:
    """List each mark for everyone once. A large score repeats them above the strings."""
    marks = list(system_marks(staves[0]))
    known = {(mark.measure, mark.at, mark.element.tag) for mark in marks}
    for staff in staves[1:]:
        for mark in system_marks(staff):
            place = (mark.measure, mark.at, mark.element.tag)
            if mark.element.tag != "Spanner" and place not in known:
                known.add(place)
                marks.append(mark)
    return marks


def _move(by: Fraction) -> xml.Element:
    location = xml.new("location")
    location.append(xml.new("fractions", f"{by.numerator}/{by.denominator}"))
    return location


def put_marks(staff: xml.Element, marks: list[SystemMark]) -> None:
    """Copy marks into a staff.

    Each is reached from the start of its measure and back, so no note has to be found.
    """
    measures = outline.measures_of(staff)
    for index, at, element in reversed(marks):
        if index >= len(measures):
            continue
        voice = measures[index].find("voice")
        if voice is None:
            measures[index].append(voice := xml.new("voice"))
        start = next((i for i, e in enumerate(voice) if e.tag not in _SIGNATURES), len(voice))
        copy = deepcopy(element)
        voice[start:start] = [_move(at), copy, _move(-at)] if at else [copy]
