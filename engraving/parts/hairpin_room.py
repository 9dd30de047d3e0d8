"""Makes room for each hairpin that is squeezed between two dynamics.

MuseScore spaces notes without regard to what is under them, and then stacks the three in a heap.
"""

from collections.abc import Iterator

from castoff.engraving.music.notes import reach_of
from castoff.engraving.parts.hairpins import is_a_wedge, timed_events
from castoff.engraving.score import elements, xml
from castoff.engraving.score.placement import A_LETTER, room_for

# In sp: a wedge that is not taken for an accent, with the white at each of its ends.
_A_WEDGE = 4.5


def _lacks(staff: xml.Element) -> Iterator[tuple[xml.Element, float]]:
    """Yield each note or rest that needs more room before it, and how much."""
    timed = timed_events(staff)
    notes = {here: event for here, event in timed if event.length}
    dynamics = {
        here: A_LETTER * len(letters)
        for here, (mark, _, _) in timed
        if mark.tag == "Dynamic" and elements.is_visible(mark)
        if (letters := mark.findtext("subtype", "")).isalpha()
    }
    for start, (wedge, _, _) in timed:
        if start in dynamics and start in notes and is_a_wedge(wedge):
            stop = start.plus(reach_of(wedge, "next"))
            # A hairpin ends at a barline, whatever room there is after that.
            if start < stop and stop.at and stop in dynamics and stop in notes:
                span = [notes[here] for here in notes if start <= here <= stop]
                room = sum(room_for(note.length) for note in span[:-1])
                lack = _A_WEDGE + (dynamics[start] + dynamics[stop]) / 2 - room
                yield from ((note.element, lack / len(span[1:])) for note in span[1:] if lack > 0)


def make_room_for_hairpins(staff: xml.Element) -> None:
    """Part the notes under each hairpin that has too little room between its two dynamics."""
    for note, lack in _lacks(staff):
        note.addnext(xml.holding("Segment", leadingSpace=f"{lack:.1f}"))
