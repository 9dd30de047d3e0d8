"""System marks: what the score prints once, above its top staff, and every part must show."""

from collections.abc import Iterator
from copy import deepcopy
from fractions import Fraction
from typing import NamedTuple

from castoff.engraving.music import directions, vocabulary
from castoff.engraving.music.notes import reach_of
from castoff.engraving.music.position import Position
from castoff.engraving.rewriting.marks import line_end, put_at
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


def _end_of(ending: SystemMark, marks: list[SystemMark]) -> list[SystemMark]:
    """Find the far end of an ending, if the file has it."""
    bars, beats = reach_of(ending.element, "next")
    there = ending.measure + bars, ending.at + beats, (-bars, -beats)
    ends = (m for m in marks if m.element.xpath("self::*[@type='Volta']/prev"))
    return [m for m in ends if (m.measure, m.at, reach_of(m.element, "prev")) == there][:1]


def _tidy_endings(marks: list[SystemMark], staff: xml.Element) -> list[SystemMark]:
    """Drop each ending that says again what one in its measure does, and end all at a barline.

    MuseScore may draw one that ends inside a measure on to the end of that line.
    """
    known, instead = set[object](), dict[SystemMark, SystemMark | None]()
    lengths = [length for length, _ in voices.meters(outline.measures_of(staff))]
    endings = [each for each in marks if each.element.find("Volta") is not None]
    # Where one begins inside a measure, its author has parted them there.
    by_bars = not any(each.at for each in endings)
    for mark in endings:
        line, ends = mark.element.findall("Volta")[0], _end_of(mark, marks)
        if (said := (mark.measure, line.findtext("endings"), is_visible(line))) in known:
            instead |= dict.fromkeys((mark, *ends))
        elif by_bars and ends and 0 < ends[0].at < lengths[(last := ends[0].measure) - 1]:
            here = Position(mark.measure, mark.at)
            there = Position(last + 1) if lengths[last:] else Position(last, lengths[-1])
            instead[mark] = mark._replace(element=line_end("Volta", here, there, deepcopy(line)))
            instead[ends[0]] = SystemMark(*there, line_end("Volta", there, here))
        known.add(said)
    return [tidy for mark in marks if (tidy := instead.get(mark, mark))]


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
    return _tidy_endings(marks, staves[0])


def put_marks(staff: xml.Element, marks: list[SystemMark]) -> None:
    """Copy marks into a staff."""
    measures = outline.measures_of(staff)
    for index, at, element in reversed(marks):
        if index <= len(measures):
            put_at(measures[index - 1], at, deepcopy(element))
