"""Makes room for each hairpin that is squeezed by short notes, or by the dynamics at its ends.

MuseScore spaces notes without regard to what is under them, and then stacks the three in a heap.
"""

from collections.abc import Iterator

from castoff.engraving.music.notes import reach_of
from castoff.engraving.parts.hairpins import is_a_wedge, timed_events
from castoff.engraving.score import elements, xml
from castoff.engraving.score.placement import A_LETTER, room_for
from castoff.engraving.style.typefaces import ems_of

# In sp: a wedge that is not taken for an accent, with the white at each of its ends, and one
# that has no dynamic to keep clear of.
A_WEDGE, _A_BARE_WEDGE = 4.5, 3.4
# In sp, at the usual size of such words.
_AN_EM = 2.0
# From a note. MuseScore chooses the barline at the end, and before a repeat or a new key or time.
_MAY_BE_PLAIN = (
    "../../following-sibling::Measure[1][not(startRepeat | voice/KeySig | voice/TimeSig)]"
)


def reach_of_text(mark: xml.Element) -> float:
    """Give how far a dynamic or a word reaches to the right of its note, in sp."""
    letters, text = mark.findtext("subtype", ""), mark.find("text")
    words = "" if text is None else "".join(text.xpath(".//text()[not(parent::sym)]")).strip()
    own = A_LETTER * len(letters) / 2 if letters.isalpha() else 0
    return own + ems_of(f" {words}") * _AN_EM * bool(words)


def add_room_before(element: xml.Element, room: float) -> None:
    """Part a note or a barline from what is before it by so many sp more."""
    for given in element.xpath("following-sibling::*[1][self::Segment]"):
        room += xml.number(given.findtext("leadingSpace"), 0)
        xml.remove(given)
    element.addnext(xml.holding("Segment", leadingSpace=f"{room:.1f}"))


def _closing_barline(last: xml.Element) -> list[xml.Element]:
    """Find the barline after a measure's last note, or write it out if that is safe."""
    after = list(last.itersiblings())
    if any(each.tag in ("location", "Clef") for each in after):
        return []
    if barlines := [each for each in after if each.tag == "BarLine"]:
        return barlines[:1]
    if last.xpath("../../endRepeat"):
        barline = xml.holding("BarLine", subtype="end-repeat")
    elif last.xpath(_MAY_BE_PLAIN):
        barline = xml.new("BarLine")
    else:
        return []
    [last, *after][-1].addnext(barline)
    return [barline]


def _lacks(staff: xml.Element) -> Iterator[tuple[list[xml.Element], xml.Element | None, float]]:
    """Yield the notes of each hairpin that lacks room, the next note in that bar, and the lack."""
    timed = timed_events(staff)
    notes = {here: event for here, event in timed if event.length}
    dynamics = {
        here: mark
        for here, (mark, _, _) in timed
        if mark.tag == "Dynamic" and elements.is_visible(mark)
    }
    for start, (wedge, _, _) in timed:
        if start in notes and is_a_wedge(wedge):
            stop = start.plus(reach_of(wedge, "next"))
            under = [here for here in notes if start <= here < stop]
            if under and (stop in notes or stop > max(notes)):
                goal = dynamics[stop].findtext("subtype", "")[:3] if stop in dynamics else ""
                room = sum(room_for(notes[here].length) for here in under)
                beside = reach_of_text(dynamics[start]) if start in dynamics else 0
                beside += A_LETTER * len(goal) / 2
                lack = (A_WEDGE + beside if beside else _A_BARE_WEDGE) - room
                # A hairpin ends at a barline, whatever room there is after that.
                following = notes[stop].element if stop.at and stop in notes else None
                if lack > 0:
                    yield [notes[here].element for here in under], following, lack


def make_room_for_hairpins(staff: xml.Element) -> None:
    """Part the notes under each hairpin that has too little room."""
    for under, following, lack in _lacks(staff):
        parted = [*under[1:], *(_closing_barline(under[-1]) if following is None else [following])]
        for each in parted:
            add_room_before(each, lack / len(parted))
