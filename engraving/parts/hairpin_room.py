"""Makes room for each hairpin that is squeezed between two dynamics.

MuseScore spaces notes without regard to what is under them, and then stacks the three in a heap.
"""

from collections.abc import Iterator

from castoff.engraving.music.notes import reach_of
from castoff.engraving.parts.hairpins import is_a_wedge, timed_events
from castoff.engraving.score import elements, xml
from castoff.engraving.score.placement import A_LETTER, room_for
from castoff.engraving.style.typefaces import ems_of

# In sp: a wedge that is not taken for an accent, with the white at each of its ends.
A_WEDGE = 4.5
# In sp, at the usual size of such words.
_AN_EM = 2.0


def reach_of_text(mark: xml.Element) -> float:
    """Give how far a dynamic or a word reaches to the right of its note, in sp."""
    letters, text = mark.findtext("subtype", ""), mark.find("text")
    words = "" if text is None else "".join(text.xpath(".//text()[not(parent::sym)]")).strip()
    own = A_LETTER * len(letters) / 2 if letters.isalpha() else 0
    return own + ems_of(f" {words}") * _AN_EM * bool(words)


def _lacks(staff: xml.Element) -> Iterator[tuple[xml.Element, float]]:
    """Yield each note or rest that needs more room before it, and how much."""
    timed = timed_events(staff)
    notes = {here: event for here, event in timed if event.length}
    dynamics = {
        here: mark
        for here, (mark, _, _) in timed
        if mark.tag == "Dynamic" and elements.is_visible(mark)
    }
    for start, (wedge, _, _) in timed:
        if start in notes and start in dynamics and is_a_wedge(wedge):
            stop = start.plus(reach_of(wedge, "next"))
            if start < stop and stop in dynamics and stop in notes:
                span = [notes[here] for here in notes if start <= here <= stop]
                goal = A_LETTER * len(dynamics[stop].findtext("subtype", "")[:3]) / 2
                room = sum(room_for(note.length) for note in span[:-1])
                lack = A_WEDGE + reach_of_text(dynamics[start]) + goal - room
                # A hairpin ends at a barline, whatever room there is after that.
                parted = span[1:] if stop.at else span[1:-1]
                yield from ((note.element, lack / len(parted)) for note in parted if lack > 0)


def make_room_for_hairpins(staff: xml.Element) -> None:
    """Part the notes under each hairpin that has too little room between its two dynamics."""
    for note, lack in _lacks(staff):
        note.addnext(xml.holding("Segment", leadingSpace=f"{lack:.1f}"))
