"""Puts a MusicXML file's hairpins where MuseScore 4.0 will find them.

Finale writes a hairpin after its notes, with an offset back to them. 4.0 ignores that, and so sets
it under the next note or rest. It also keeps only a hairpin that starts and ends with a note
of its staff's first voice.
"""

from bisect import bisect_right
from collections.abc import Mapping, Sequence

from castoff.engraving.score import partwise, xml

_SHIFTED = "direction[offset][direction-type/wedge]"
# An end that is within this share of a note from the next one belongs to that one.
_NEAR = 0.25


def _beats(times: Mapping[xml.Element, float], end: float, staff: str) -> list[float]:
    """List the ends of a measure, and the times at which a note begins in a staff's first voice."""
    notes = [
        node
        for node in times
        if node.tag == "note"
        and node.find("chord") is None
        and node.findtext("staff", "1") == staff
    ]
    onsets = (times[n] for n in notes if n.findtext("voice") == notes[0].findtext("voice"))
    return sorted({0, *onsets, end})


def _snapped(time: float, beats: Sequence[float], *, is_stop: bool) -> float:
    """Give the beat at which a hairpin covers the note that sounds at this time."""
    at = bisect_right(beats, time)
    if at in (0, len(beats)):
        return beats[max(at - 1, 0)]
    before, after = beats[at - 1], beats[at]
    share = (time - before) / (after - before)
    return after if share > (_NEAR if is_stop else 1 - _NEAR) else before


def _step(length: int) -> xml.Element:
    step = xml.new("forward" if length > 0 else "backup")
    step.append(xml.new("duration", str(abs(length))))
    return step


def _restate(measure: xml.Element) -> None:
    times, end = partwise.times(measure)
    for direction in measure.iterchildren("direction"):
        wedge, offset = direction.find("direction-type/wedge"), direction.find("offset")
        if wedge is not None and offset is not None:
            now, shift = times[direction], xml.number(offset.text, 0)
            beats = _beats(times, end, direction.findtext("staff", "1"))
            away = round(_snapped(now + shift, beats, is_stop=wedge.get("type") == "stop") - now)
            direction.remove(offset)
            if away:
                direction.addprevious(_step(away))
                direction.addnext(_step(-away))


def with_hairpins_at_their_notes(musicxml: bytes) -> bytes:
    """Restate each hairpin's offset as a step in time, to a note of its measure."""
    root = xml.parse(musicxml)
    measures = [m for m in root.iterfind("part/measure") if m.xpath(_SHIFTED)]
    for measure in measures:
        _restate(measure)
    return xml.serialise(root) if measures else musicxml
