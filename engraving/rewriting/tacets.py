"""Writes a silent movement as one multimeasure rest. Every measure keeps its place and number."""

from copy import deepcopy

from castoff.engraving.rewriting.marks import break_rests_at, put_at
from castoff.engraving.score import outline, voices, xml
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
    opening = _opening(silent[0])
    for tag in ("InstrumentChange", *reversed(_SIGNATURES)):
        changes = [s for measure in silent for s in measure.iter(tag) if s not in opening]
        if changes and all(map(is_trailing, following.iter(tag))):
            if tag == "InstrumentChange":
                put_at(following, voices.ZERO, changes[-1])
            else:
                following.findall("voice")[0].insert(0, changes[-1])


def _empty(silent: list[xml.Element], length: str) -> None:
    """Leave a rest in each measure, with the movement's opening signs and closing barline."""
    opening = _opening(silent[0])
    closing = [line for line in silent[-1].iterfind("voice/BarLine") if is_trailing(line)]
    for measure in silent:
        voice, rest = xml.new("voice"), xml.new("Rest")
        rest.extend([xml.new("durationType", "measure"), xml.new("duration", length)])
        first, last = measure is silent[0], measure is silent[-1]
        voice.extend([*opening * first, rest, *closing * last])
        kept = ("eid", *["LayoutBreak"] * last, *["stretch"] * first)
        measure[:] = [*measure.iterchildren(*kept), voice]
        measure.attrib.pop("len", None)


def _word() -> xml.Element:
    word, text = xml.new("StaffText"), xml.new("text")
    text.append(xml.new("b", "Tacet"))
    word.extend([xml.new("size", "14"), xml.new("placement", "below"), text])
    return word


def write_tacet(score: xml.Element, tacet: AddTacet) -> None:
    """Empty a movement's measures in the `<Score>` of a part, and say "Tacet"."""
    staves = score.findall("Staff")
    numbers = [measure.no for measure in outline.read_measures(staves[0])]
    for staff in staves:
        measures = outline.measures_of(staff)
        silent = measures[tacet.first - 1 : tacet.last]
        silent[0].attrib.pop("len", None)
        length, _ = list(voices.meters(measures[: tacet.first]))[-1]
        if after := measures[tacet.last :]:
            clefs = len(after[0].findall("voice/Clef"))
            _hand_on(list(map(deepcopy, silent)), after[0])
            if after[1:] and len(after[0].findall("voice/Clef")) > clefs:  # See `parts/rests.py`.
                break_rests_at(outline.measures_of(staves[0])[tacet.last + 1])
        _empty(silent, f"{length.numerator}/{length.denominator}")
    top = outline.measures_of(staves[0])
    put_at(top[tacet.first - 1], voices.ZERO, _word())
    for following in top[tacet.last :][:1]:
        lost = numbers[tacet.last] - outline.read_measures(staves[0])[tacet.last].no
        offset = whole(following.findtext("noOffset")) + lost
        xml.remove_all(following, "noOffset")
        following[:0] = [xml.new("noOffset", str(offset))] * bool(offset)
