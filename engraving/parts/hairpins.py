"""Restates the hairpins that only hold where the score's page has them, or run through a mark."""

import re
from collections.abc import Sequence
from copy import deepcopy
from fractions import Fraction
from itertools import accumulate, pairwise

from castoff.engraving.music.notes import reach_of
from castoff.engraving.music.position import Position
from castoff.engraving.music.staff import LEVELS
from castoff.engraving.rewriting.marks import line_end, put_at
from castoff.engraving.score import elements, outline, voices, xml
from castoff.engraving.score.placement import side_of

FIRST_VERSION_WITH_FREE_HAIRPINS = 440
_IN_A_LATER_VOICE = "../preceding-sibling::voice"
# A hairpin under a shorter note would be read as an accent.
_A_SHORT_NOTE = Fraction(1, 8)
# A note of this length can go on growing, or fading, after its dynamic.
_A_LONG_NOTE = Fraction(1, 2)
_ENDS = "voice/Spanner[@type='HairPin'][prev]"


def _is_a_level(mark: xml.Element) -> bool:
    plain = mark.tag == "Dynamic" and re.fullmatch("p+|f+|m[pf]", mark.findtext("subtype", ""))
    return bool(plain) and elements.is_visible(mark)


def is_a_wedge(spanner: xml.Element) -> bool:
    """Whether a hairpin starts here that is seen, has no words, and keeps to its voice."""
    line, way = spanner.find("HairPin"), spanner.find("next/location")
    if line is None or way is None or way.xpath("voices | staves"):
        return False
    wordless = line.findtext("subtype", "0") in ("0", "1") and not line.findtext("beginText")
    return wordless and elements.is_visible(line) and line.findtext("hairpinCircledTip") != "1"


def _leads(wedge: xml.Element, here: xml.Element, goal: xml.Element) -> bool:
    """Whether a hairpin points from one dynamic towards another."""
    louder = LEVELS.get(goal.findtext("subtype", ""), 0) - LEVELS.get(
        here.findtext("subtype", ""), 0
    )
    return louder < 0 if wedge.findtext("HairPin/subtype") == "1" else louder > 0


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


def _order(start: xml.Element) -> tuple[float, str]:
    return _shift(start), start.findtext("HairPin/subtype", "0")


def _halfway(start: Position, stop: Position, lengths: Sequence[Fraction]) -> Position:
    """Find the middle of a span. Its measures count from 0."""
    measure, at = start
    at += (sum(lengths[measure : stop.measure], voices.ZERO) + stop.at - at) / 2
    while measure < len(lengths) - 1 and at >= lengths[measure]:
        measure, at = measure + 1, at - lengths[measure]
    return Position(measure, at)


def _ends(measures: list[xml.Element], start: Position, stop: Position) -> list[xml.Element]:
    """Find the ends of the hairpins that have this span."""
    back = Position(start.measure - stop.measure, start.at - stop.at)
    closing = (e for m in measures[stop.measure :][:1] for e in m.xpath(_ENDS))
    return [end for end in closing if reach_of(end, "prev") == back]


def _halve(
    pair: Sequence[xml.Element], span: Sequence[Position], measures: list[xml.Element]
) -> None:
    """Give each of two hairpins half of their time. `span` has its start, middle and end."""
    start, middle, stop = span
    ends = _ends(measures, start, stop)
    first, second = (each.findall("HairPin")[0] for each in sorted(pair, key=_order))
    for line in (first, second):
        xml.remove_all(line, "Segment")
    pair[0].addprevious(line_end("HairPin", start, middle, first))
    for end in ends[:1]:
        end.addprevious(line_end("HairPin", stop, middle))
    for each in (*pair, *ends):
        xml.remove(each)
    put_at(measures[middle.measure], middle.at, line_end("HairPin", middle, stop, second))
    put_at(measures[middle.measure], middle.at, line_end("HairPin", middle, start))


def _is_one_note(
    measures: list[xml.Element],
    meters: Sequence[tuple[Fraction, Fraction]],
    start: Position,
    stop: Position,
) -> bool:
    """Whether a note begins a span, and is held or tied to its end."""
    notes = [
        event.element
        for number, measure in enumerate(measures[start.measure : stop.measure + 1], start.measure)
        for event in voices.events(measure.findall("voice")[0], meters[number][1])
        if event.length and start <= Position(number, event.at) < stop
    ]
    tied = (note.find("Note/Spanner[@type='Tie']/prev") is not None for note in notes[1:])
    return bool(notes) and notes[0].tag == "Chord" and all(tied)


def part_swells(staff: xml.Element) -> None:
    """Set in time each swell that was made of two hairpins of one length.

    They were dragged apart, or else lie on each other under one note, which then grows and fades.
    """
    measures = outline.measures_of(staff)
    meters = list(voices.meters(measures))
    lengths = [length for length, _ in meters]
    for number, measure in enumerate(measures):
        for voice in measure.xpath("voice[count(Spanner/HairPin) > 1]"):
            events = voices.events(voice, meters[number][1])
            starts = [event for event in events if event.element.find("HairPin") is not None]
            for (a, at, _), (b, other, _) in pairwise(starts):
                kinds = {each.findtext("HairPin/subtype", "0") for each in (a, b)}
                alike = a in voice and at == other and reach_of(a, "next") == reach_of(b, "next")
                if not alike or kinds != {"0", "1"}:
                    continue
                start = Position(number, at)
                stop = start.plus(reach_of(a, "next"))
                if _shift(a) != _shift(b) or _is_one_note(measures, meters, start, stop):
                    _halve([a, b], (start, _halfway(start, stop, lengths), stop), measures)


def _cut(
    wedge: xml.Element, end: xml.Element, stops: Sequence[tuple[Position, xml.Element]]
) -> None:
    """Put a hairpin between each two of these places in place of one that runs through them all.

    Each place has the element that stands there. The last is the end itself, unless that goes.
    """
    line = wedge.findall("HairPin")[0]
    xml.remove_all(line, "Segment")
    for (start, opening), (stop, closing) in pairwise(stops):
        opening.addprevious(line_end("HairPin", start, stop, line))
        closing.addprevious(line_end("HairPin", stop, start))
        # With no id it is the part's own, and MuseScore does not link it to the score's.
        xml.remove_all(line := deepcopy(line), "eid")
    xml.remove(wedge)
    xml.remove(end)


def timed_events(
    staff: xml.Element, having: str = "Spanner/HairPin"
) -> list[tuple[Position, voices.Event]]:
    """List what is in a staff's first voice, if it has such a mark. Its measures count from 0."""
    if staff.find(f"Measure/voice/{having}") is None:
        return []
    measures = outline.measures_of(staff)
    return [
        (Position(number, event.at), event)
        for number, (_, stretch) in enumerate(voices.meters(measures))
        for voice in measures[number].findall("voice")[:1]
        for event in voices.events(voice, stretch)
    ]


def _onsets(measures: list[xml.Element]) -> set[Position]:
    """Find where a chord begins in any voice. Measures count from 0."""
    return {
        Position(number, event.at)
        for number, (_, stretch) in enumerate(voices.meters(measures))
        for voice in measures[number].iterchildren("voice")
        for event in voices.events(voice, stretch)
        if event.length and event.element.tag == "Chord"
    }


def draw_up_to_dynamics(staff: xml.Element, *, between_notes: bool) -> None:
    """End each hairpin at a p or f that is inside it, and begin another there.

    None begins on a short last note, unless it leads on to a further dynamic: the hairpin was
    only drawn to the end of its goal. An sf leaves a hairpin whole, since its pieces would read
    as swells.
    """
    measures = outline.measures_of(staff)
    barlines = list(accumulate((each for each, _ in voices.meters(measures)), initial=voices.ZERO))
    timed = timed_events(staff)
    notes = _onsets(measures) if timed else set()
    rests = {here for here, event in timed if event.element.tag == "Rest"}
    fermatas = {here for here, event in timed if event.element.tag == "Fermata"}
    levels = [(here, e.element) for here, e in timed if _is_a_level(e.element)]

    def time(here: Position) -> Fraction:
        return barlines[min(here.measure, len(measures))] + here.at

    for start, wedge in ((here, e.element) for here, e in timed if is_a_wedge(e.element)):
        stop, side = start.plus(reach_of(wedge, "next")), side_of(wedge.findall("HairPin")[0])
        inside = {
            here: mark
            for here, mark in levels
            if start < here < stop and (between_notes or here in notes)
            if (side_of(mark) == "above") == (side == "above")
        }
        ends = [end for end in _ends(measures, start, stop) if not end.xpath(_IN_A_LATER_VOICE)]
        if inside and ends:
            last = max(inside)
            goals = [mark for here, mark in levels if time(here) == time(stop)]
            further = any(_leads(wedge, inside[last], goal) for goal in goals)
            held = not any(last <= here < stop for here in rests)
            paused = any(last <= here < stop for here in fermatas)
            enough = _A_SHORT_NOTE if further or paused else _A_LONG_NOTE
            leads_on = held and time(stop) - time(last) >= enough
            goes_on = leads_on or any(last < here < stop for here in notes)
            stops = [(start, wedge), *sorted(inside.items()), *[(stop, ends[0])] * goes_on]
            _cut(wedge, ends[0], stops)
