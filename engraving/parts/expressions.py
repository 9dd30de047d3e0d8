"""Sets words such as "dolce" on the line of the dynamics, where there is room for them.

MuseScore stacks a staff text under a dynamic, which on a part's page is midway to the next line. It
puts an expression beside it, even if that runs through the next dynamic or pushes a hairpin away.
"""

from collections.abc import Iterator

from castoff.engraving.music.directions import leads_to_a_dynamic
from castoff.engraving.music.notes import reach_of
from castoff.engraving.music.position import Position
from castoff.engraving.music.vocabulary import is_a, plain_words, spelt
from castoff.engraving.parts.hairpin_room import A_WEDGE, reach_of_text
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


def _crowded(staff: xml.Element) -> Iterator[tuple[xml.Element, bool]]:
    """Yield each expression that reaches the next dynamic, or leaves no room for a hairpin.

    With each is whether the line under the dynamics is still taken by the one before it.
    """
    timed = timed_events(staff, "Expression")
    marks = [(here, e.element) for here, e in timed if elements.is_visible(e.element)]
    dynamics = {here: mark for here, mark in marks if mark.tag == "Dynamic"}
    wedges = {here: here.plus(reach_of(m, "next")) for here, m in marks if is_a_wedge(m)}

    def room(start: Position, stop: Position) -> float:
        notes = (e.length for here, e in timed if e.length and start <= here < stop)
        return _AT_LEAST * sum(map(room_for, notes))

    under: list[tuple[Position, float]] = []
    for start, word in (each for each in marks if each[1].tag == "Expression"):
        width = reach_of_text(word) + (reach_of_text(dynamics[start]) if start in dynamics else 0)
        following = min((here for here in (*dynamics, *wedges) if here > start), default=None)
        if (following and room(start, following) < width) or (
            start in wedges and room(start, wedges[start]) < width + A_WEDGE
        ):
            taken = any(room(since, start) < reach for since, reach in under[-1:])
            # "poco" and "subito" are part of their dynamic, and keep to its side.
            taken &= not all(is_a("qualifier", w) for w in plain_words(spelt(word.find("text"))))
            under += [(start, reach_of_text(word))] * (not taken)
            yield word, taken


def set_expressions(staff: xml.Element) -> None:
    """Make expressions of the texts under a staff that say only how to sound.

    One that has no room beside its dynamic is a staff text, and gets a line of its own.
    """
    for text in filter(_is_an_expression, staff.findall("Measure/voice/StaffText")):
        text.tag = "Expression"
        # With no id it is the part's own: MuseScore links only two of one kind.
        xml.remove_all(text, "eid", *_OF_A_STAFF_TEXT)
    sung = staff.find("Measure/voice/Chord/Lyrics") is not None
    for word, taken in list(_crowded(staff)):
        side = "above" if sung or taken or side_of(word) == "above" else "below"
        word.tag = "StaffText"
        xml.remove_all(word, "eid", "italic", *_OF_A_STAFF_TEXT, *_OF_AN_EXPRESSION)
        word[:0] = [xml.new("italic", "1"), xml.new("placement", side)]
