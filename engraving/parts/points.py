"""Gives a length to each hairpin or "cresc." line that has none.

MuseScore draws such a line in the middle of a system, and leaves it out at the start of one.
"""

from castoff.engraving.music.notes import reach_of
from castoff.engraving.music.position import Position
from castoff.engraving.rewriting.marks import line_end
from castoff.engraving.score import voices, xml


def _is_a_point(spanner: xml.Element, way: str) -> bool:
    located = spanner.get("type") == "HairPin" and spanner.find(f"{way}/location") is not None
    return located and reach_of(spanner, way) == Position(0)


def lengthen_points(staff: xml.Element) -> None:
    """Make each such line of a staff as long as its note."""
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
