"""Sets words such as "dolce" on the line of the dynamics, where there is room for them.

MuseScore stacks a staff text under a dynamic, which on a part's page is midway to the next line. It
puts an expression beside it, even if that runs through the next dynamic or pushes a hairpin away.
"""

from collections.abc import Iterator, Sequence

from castoff.engraving.music.directions import leads_to_a_dynamic
from castoff.engraving.music.notes import reach_of
from castoff.engraving.music.position import Position
from castoff.engraving.music.vocabulary import is_a, plain_words, spelt
from castoff.engraving.parts.hairpin_room import A_WEDGE, add_room_before, reach_of_text
from castoff.engraving.parts.hairpins import is_a_wedge, timed_events
from castoff.engraving.score import elements, xml
from castoff.engraving.score.placement import room_for, side_of

FIRST_VERSION_WITH_EXPRESSIONS = 410
# The share of its usual room that a note keeps on a closely set page.
_AT_LEAST = 0.75
_OF_AN_EXPRESSION = ("snapToDynamics", "direction", "voiceAssignment", "centerBetweenStaves")
_OF_A_STAFF_TEXT = ("style", "placement", "size", "family", "align", "position")


def _is_an_expression(text: xml.Element) -> bool:
    words = plain_words(whole := spelt(text.find("text")))
    said = [word for word in words if is_a("manner", word) or is_a("expression", word)]
    linked = all(word in said or is_a("qualifier", word) for word in words)
    below = text.findtext("placement") == "below" or text.findtext("style") == "expression"
    below &= text.findtext("placement") != "above"
    # An expression is put after its dynamic.
    stays = leads_to_a_dynamic(whole) or text.find("offset") is not None
    return bool(said) and linked and below and not stays


class _Line:
    """One staff's words and dynamics, and about how much room its notes give them."""

    def __init__(self, staff: xml.Element) -> None:
        timed = timed_events(staff, "Expression")
        self._notes = [(here, event) for here, event in timed if event.length]
        self._marks = [(here, e.element) for here, e in timed if elements.is_visible(e.element)]
        # By side, where the last word that was set there begins, and how long it is.
        self._last: dict[str, tuple[Position, float]] = {}

    def _room(self, start: Position, stop: Position) -> float:
        lengths = (event.length for here, event in self._notes if start <= here < stop)
        return _AT_LEAST * sum(map(room_for, lengths))

    def crowded(self) -> Iterator[tuple[Position, xml.Element]]:
        """Yield each expression that reaches the next dynamic, or leaves no room for a hairpin."""
        marks = self._marks
        dynamics = {here: reach_of_text(mark) for here, mark in marks if mark.tag == "Dynamic"}
        wedges = {here: here.plus(reach_of(m, "next")) for here, m in marks if is_a_wedge(m)}
        for start, word in (each for each in marks if each[1].tag == "Expression"):
            width = reach_of_text(word) + dynamics.get(start, 0)
            following = min((here for here in (*dynamics, *wedges) if here > start), default=None)
            if (following and self._room(start, following) < width) or (
                start in wedges and self._room(start, wedges[start]) < width + A_WEDGE
            ):
                yield start, word

    def _overlap(self, side: str, start: Position) -> float:
        since, reach = self._last.get(side, (start, 0))
        return reach - self._room(since, start)

    def place(self, start: Position, word: xml.Element, sides: Sequence[str]) -> str:
        """Choose the first side that is free of the word before, or else spread the notes."""
        side = next((each for each in sides if self._overlap(each, start) <= 0), sides[0])
        if (lack := self._overlap(side, start)) > 0:
            between = [e for here, e in self._notes if self._last[side][0] < here <= start]
            for event in between:
                add_room_before(event.element, lack / len(between))
        self._last[side] = start, reach_of_text(word)
        return side


def _sides_for(word: xml.Element, *, sung: bool) -> list[str]:
    if sung or side_of(word) == "above":
        return ["above"]
    # "poco" and "subito" are part of their dynamic, and keep to its side.
    qualifies = all(is_a("qualifier", each) for each in plain_words(spelt(word.find("text"))))
    return ["below"] if qualifies else ["below", "above"]


def set_expressions(staff: xml.Element) -> None:
    """Make expressions of the texts under a staff that say only how to sound.

    One that has no room beside its dynamic is a staff text, and gets a line of its own.
    """
    for text in filter(_is_an_expression, staff.findall("Measure/voice/StaffText")):
        text.tag = "Expression"
        # With no id it is the part's own: MuseScore links only two of one kind.
        xml.remove_all(text, "eid", *_OF_A_STAFF_TEXT)
    sung = staff.find("Measure/voice/Chord/Lyrics") is not None
    line = _Line(staff)
    for start, word in list(line.crowded()):
        side = line.place(start, word, _sides_for(word, sung=sung))
        word.tag = "StaffText"
        xml.remove_all(word, "eid", "italic", *_OF_A_STAFF_TEXT, *_OF_AN_EXPRESSION)
        word[:0] = [xml.new("italic", "1"), xml.new("placement", side)]
