"""System marks: what the score prints once, above its top staff, and every part must show."""

from collections.abc import Iterator
from copy import deepcopy
from fractions import Fraction
from typing import NamedTuple

from castoff.engraving.music import directions, vocabulary
from castoff.engraving.music.notes import reach_of
from castoff.engraving.rewriting.marks import put_at
from castoff.engraving.score import outline, voices, xml
from castoff.engraving.score.elements import is_visible

_TEXTS = ("Tempo", "RehearsalMark", "SystemText", "TripletFeel", "PlayCountText")
_LINES = ("Volta", "GradualTempoChange")


class SystemMark(NamedTuple):
    """A mark for everyone, and when it falls."""

    measure: int
    at: Fraction
    element: xml.Element


def is_system_mark(element: xml.Element) -> bool:
    """Whether MuseScore takes an element of a voice for everyone's."""
    if element.tag == "Spanner":
        return any(line.tag in _LINES or line.get("system") == "1" for line in element)
    return element.tag in _TEXTS or element.findtext("systemFlag") == "1"


def system_marks(staff: xml.Element) -> Iterator[SystemMark]:
    """Yield the marks for everyone that a staff has.

    A line comes twice: its start, and the end, which says nothing of what it belongs to.
    """
    measures = outline.measures_of(staff)
    ends: list[tuple[int, Fraction, str | None, tuple[int, Fraction]]] = []
    for index, (_, stretch) in enumerate(voices.meters(measures), 1):
        candidates = measures[index - 1].iter(*_TEXTS, *_LINES, "TextLine", "systemFlag")
        if next(candidates, None) is None and all(end[0] != index for end in ends):
            continue
        found = [
            e for voice in measures[index - 1].iter("voice") for e in voices.events(voice, stretch)
        ]
        for element, at, _ in found:
            if is_system_mark(element):
                yield SystemMark(index, at, element)
                if element.tag == "Spanner":
                    bars, beats = reach_of(element, "next")
                    ends.append((index + bars, at + beats, element.get("type"), (-bars, -beats)))
        for element, at, _ in found:
            if element.tag == "Spanner" and element.find("prev") is not None:
                end = (index, at, element.get("type"), reach_of(element, "prev"))
                if end in ends:
                    ends.remove(end)
                    yield SystemMark(index, at, element)


def _wording(mark: SystemMark) -> tuple[int, object, bool, frozenset[str]]:
    """Give what two marks share if one only repeats the other."""
    words = directions.tokens_of(vocabulary.spelt(mark.element.find("text")))
    return mark.measure, mark.element.tag, is_visible(mark.element), words


def _doubled_endings(marks: list[SystemMark]) -> Iterator[SystemMark]:
    """Yield both ends of each ending that says again what one in its measure does."""
    known = set[object]()
    for mark in (each for each in marks if each.element.find("Volta") is not None):
        line = mark.element.findall("Volta")[0]
        if (said := (mark.measure, line.findtext("endings"), is_visible(line))) in known:
            bars, beats = reach_of(mark.element, "next")
            there = mark.measure + bars, mark.at + beats, (-bars, -beats)
            ends = (m for m in marks if m.element.xpath("self::*[@type='Volta']/prev"))
            yield mark
            yield from [m for m in ends if (m.measure, m.at, reach_of(m.element, "prev")) == there][
                :1
            ]
        known.add(said)


def marks_of_score(staves: list[xml.Element]) -> list[SystemMark]:
    """List each mark for everyone once.

    A large score repeats them above the strings, and MusicXML may have them in every part.
    """
    marks: list[SystemMark] = []
    known: dict[object, list[tuple[int, Fraction]]] = {}
    for number, staff in enumerate(staves):
        for mark in system_marks(staff):
            if mark.element.tag == "Spanner":
                marks += [mark] * (number == 0)
                continue
            places = known.setdefault(_wording(mark), [])
            if all(other == number and at != mark.at for other, at in places):
                places.append((number, mark.at))
                marks.append(mark)
    doubled = list(_doubled_endings(marks))
    return [mark for mark in marks if mark not in doubled]


def put_marks(staff: xml.Element, marks: list[SystemMark]) -> None:
    """Copy marks into a staff."""
    measures = outline.measures_of(staff)
    for index, at, element in reversed(marks):
        if index <= len(measures):
            put_at(measures[index - 1], at, deepcopy(element))
