"""Restates the hairpins that only hold where the score's page has them."""

from fractions import Fraction
from itertools import pairwise

from castoff.engraving.music.notes import reach_of
from castoff.engraving.music.position import Position
from castoff.engraving.rewriting.marks import line_end, put_at
from castoff.engraving.score import outline, voices, xml

FIRST_VERSION_WITH_FREE_HAIRPINS = 440


def _is_a_point(spanner: xml.Element, way: str) -> bool:
    located = spanner.get("type") == "HairPin" and spanner.find(f"{way}/location") is not None
    return located and reach_of(spanner, way) == Position(0)


def lengthen_points(staff: xml.Element) -> None:
    """Make each line of no length as long as its note. MuseScore drops one that starts a system."""
    for voice in staff.xpath("Measure/voice[Spanner/HairPin]"):
        events = list(voices.events(voice))
        for start, at, _ in (event for event in events if _is_a_point(event.element, "next")):
            here = [event for event in events if event.at == at and event.element in voice]
            ends = [event.element for event in here if _is_a_point(event.element, "prev")]
            for (note, _, length), end in zip(
                (e for e in here if e.length), ends[:1], strict=False
            ):
                begins, stops = Position(0, at), Position(0, at + length)
                voice.replace(start, line_end("HairPin", begins, stops, start.find("HairPin")))
                voice.remove(end)
                note.addnext(line_end("HairPin", stops, begins))


def _shift(start: xml.Element) -> float:
    return xml.number(start.xpath("string(HairPin/Segment/offset/@x)"), 0)


def _halve(
    pair: list[xml.Element], span: tuple[Fraction, Fraction], here: xml.Element, end: xml.Element
) -> None:
    """Give each of two hairpins half of their time. `end` is the measure that they end in."""
    (at, until), reach = span, reach_of(pair[0], "next")
    start, middle, stop = (
        Position(0, at),
        Position(0, (at + until) / 2),
        Position(0, at).plus(reach),
    )
    back = Position(-reach.measure, -reach.at)
    ends = [
        e for e in end.xpath("voice/Spanner[@type='HairPin'][prev]") if reach_of(e, "prev") == back
    ]
    if len(ends) == len(pair):
        first, second = (each.findall("HairPin")[0] for each in sorted(pair, key=_shift))
        for line in (first, second):
            xml.remove_all(line, "Segment")
        pair[0].addprevious(line_end("HairPin", start, middle, first))
        ends[0].addprevious(line_end("HairPin", stop, middle))
        for each in (*pair, *ends):
            xml.remove(each)
        put_at(here, middle.at, line_end("HairPin", middle, stop, second))
        put_at(here, middle.at, line_end("HairPin", middle, start))


def part_swells(staff: xml.Element) -> None:
    """Set in time each swell on one note that was made by dragging two hairpins apart."""
    measures = outline.measures_of(staff)
    for number, (measure, (length, stretch)) in enumerate(
        zip(measures, voices.meters(measures), strict=True)
    ):
        for voice in measure.xpath("voice[count(Spanner/HairPin) > 1]"):
            events = [
                e for e in voices.events(voice, stretch) if e.element.find("HairPin") is not None
            ]
            for (a, at, _), (b, other, _) in pairwise(events):
                if (
                    a not in voice
                    or at != other
                    or (reach := reach_of(a, "next")) != reach_of(b, "next")
                ):
                    continue
                kinds = {each.findtext("HairPin/subtype", "0") for each in (a, b)}
                within = reach.measure == 0 or (reach == (1, -at) and measures[number + 1 :])
                if kinds == {"0", "1"} and _shift(a) != _shift(b) and within:
                    until = length if reach.measure else at + reach.at
                    _halve([a, b], (at, until), measure, measures[number + reach.measure])
