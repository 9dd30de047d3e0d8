"""Writes a silent movement as one multimeasure rest. Every measure keeps its place and number."""

from copy import deepcopy
from itertools import takewhile

from castoff.engraving.rewriting.marks import put_at
from castoff.engraving.score import elements, outline, voices, xml
from castoff.engraving.score.part_edits import AddTacet
from castoff.engraving.score.signatures import is_trailing
from castoff.engraving.score.voices import whole

_SIGNATURES = ("Clef", "KeySig", "TimeSig")
_HEADINGS = ("Tempo", "SystemText")


def _comes_from_before(element: xml.Element) -> bool:
    return element.tag == "Spanner" and whole(element.findtext("prev/location/measures")) < 0


def _opening(measure: xml.Element) -> list[xml.Element]:
    """Find the signs with which a movement opens, which its tacet line keeps."""
    return [
        element
        for element, at, _ in voices.events(measure.findall("voice")[0])
        if not at and (element.tag in (*_SIGNATURES, *_HEADINGS) or _comes_from_before(element))
    ]


def _hand_on(silent: list[xml.Element], following: xml.Element) -> None:
    """Give the next movement the signatures and instrument that were taken up in the silence."""
    for line in list(filter(_comes_from_before, following.iter("Spanner"))):
        xml.remove(line)
    for tag in ("InstrumentChange", "TimeSig", "KeySig"):
        changes = _later(silent, tag)
        if changes and all(map(is_trailing, following.iter(tag))):
            if tag == "InstrumentChange":
                put_at(following, voices.ZERO, changes[-1])
            else:
                following.findall("voice")[0].insert(0, changes[-1])


def _later(silent: list[xml.Element], tag: str) -> list[xml.Element]:
    """Find the last such sign that comes after a movement's opening, if there is one."""
    opening = _opening(silent[0])
    return [sign for measure in silent for sign in measure.iter(tag) if sign not in opening][-1:]


def _empty(silent: list[xml.Element], length: str, *, goes_on: bool) -> None:
    """Leave a rest in each measure, with the movement's opening signs and closing barline.

    A change of clef goes to its end, so that the next movement opens in that clef.
    """
    opening, closing = _opening(silent[0]), _later(silent, "Clef") if goes_on else []
    closing += [line for line in silent[-1].iterfind("voice/BarLine") if is_trailing(line)]
    for measure in silent:
        voice, rest = xml.new("voice"), xml.new("Rest")
        rest.extend([xml.new("durationType", "measure"), xml.new("duration", length)])
        first, last = measure is silent[0], measure is silent[-1]
        voice.extend([*opening * first, rest, *closing * last])
        kept = ("eid", *["LayoutBreak"] * last, *["stretch"] * first)
        measure[:] = [*measure.iterchildren(*kept), voice]
        measure.attrib.pop("len", None)


def _word(change: str) -> xml.Element:
    """Say "Tacet", and give warning of an instrument that is taken up meanwhile."""
    word, text = xml.new("StaffText"), xml.new("text")
    text.append(bold := xml.new("b", "Tacet"))
    bold.tail = f" (then {change})" if change else None
    word.extend([xml.new("size", "14"), xml.new("placement", "below"), text])
    return word


def write_tacet(score: xml.Element, tacet: AddTacet) -> None:
    """Empty a movement's measures in the `<Score>` of a part, and say "Tacet"."""
    staves = score.findall("Staff")
    numbers = [measure.no for measure in outline.read_measures(staves[0])]
    changes = _later(
        outline.measures_of(staves[0])[tacet.first - 1 : tacet.last], "InstrumentChange"
    )
    change = "".join(xml.plain_text(c.find("text")) for c in changes if elements.is_visible(c))
    for staff in staves:
        measures = outline.measures_of(staff)
        silent = measures[tacet.first - 1 : tacet.last]
        silent[0].attrib.pop("len", None)
        length, _ = list(voices.meters(measures[: tacet.first]))[-1]
        if after := measures[tacet.last :]:
            _hand_on(list(map(deepcopy, silent)), after[0])
        _empty(silent, f"{length.numerator}/{length.denominator}", goes_on=bool(after))
    top = outline.measures_of(staves[0])
    for measure in top[tacet.first - 1 : tacet.last - 1]:  # A trio's heading would split the line.
        for frame in list(takewhile(lambda e: e.tag in outline.FRAME_TAGS, measure.itersiblings())):
            xml.remove(frame)
    put_at(top[tacet.first - 1], voices.ZERO, _word(change))
    for following in top[tacet.last :][:1]:
        lost = numbers[tacet.last] - outline.read_measures(staves[0])[tacet.last].no
        offset = whole(following.findtext("noOffset")) + lost
        xml.remove_all(following, "noOffset")
        following[:0] = [xml.new("noOffset", str(offset))] * bool(offset)
