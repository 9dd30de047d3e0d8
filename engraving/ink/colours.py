"""Colour gives identity: in the copy that is drawn, a shape's colour says what it is.

00nnnnnn nnnnnnnn nnnnnnnn   the nth element of the document, from 1
01000000 ssssssss ssssssss   the lines of staff s
10tttttt ttcccccc cccccccc   a note or accidental of chord c in voice t, both as remainders
"""

from collections.abc import Mapping
from dataclasses import dataclass

from castoff.engraving.score import elements, outline, xml
from castoff.engraving.score.defaults import defaults
from castoff.engraving.score.draft import Draft
from castoff.engraving.score.edits import SetStyle

STAFF = 1 << 22
CHORD = 2 << 22
_CHORD_BITS = 14
_CHORDS_A_MEASURE = 64
# Wherever the user may have set a colour, which would otherwise be read as an id.
_COLOUR_TAGS = ("color", "lineColor", "frameFgColor", "frameBgColor")


def staff_of(colour: int) -> int | None:
    """Give the staff whose lines have this colour, if any do."""
    return colour - STAFF if STAFF < colour < CHORD else None


def voice_of(colour: int) -> int | None:
    """Give the voice whose notes have this colour, if any do."""
    return (colour - CHORD) >> _CHORD_BITS if CHORD <= colour < CHORD + STAFF else None


def _paint(node: xml.Element, colour: int, tag: str = "color") -> None:
    red, green, blue = map(str, colour.to_bytes(3, "big"))
    xml.remove_all(node, tag)
    node.append(xml.new(tag, r=red, g=green, b=blue, a="255"))


def _paint_mark(node: xml.Element, colour: int) -> None:
    """Colour a mark, with its frame, number and segments."""
    _paint(node, colour)
    if node.find("text") is not None:
        if not elements.is_blank(node.find("frameFgColor")):
            _paint(node, colour, "frameFgColor")
    elif node.tag == "Tuplet" or elements.KINDS[str(node.tag)].segment:
        # A number or a segment takes the colour that its owner has when it is read.
        node.insert(0, node[-1])
        xml.remove_all(node, "lineColor")
        for segment in node.iterchildren("Segment", "SlurSegment", "Number"):
            _paint(segment, colour)


def _paint_chords(staff: xml.Element, number: int) -> None:
    """Colour the notes and accidentals of a staff, by chord and voice."""
    for index, measure in enumerate(staff.iterchildren("Measure")):
        for at, voice in enumerate(measure.iterchildren("voice")):
            track = (4 * number + at) % 256
            # Counted from the measure, so that a chord has the same colour in any excerpt.
            for count, chord in enumerate(voice.iterchildren("Chord"), index * _CHORDS_A_MEASURE):
                colour = CHORD + (track << _CHORD_BITS) + count % (1 << _CHORD_BITS)
                for head in list(chord.iter("Note", "Accidental")):
                    if elements.is_visible(head):
                        _paint(head, colour)


def _neutral(tag: str, colour: Mapping[str, str]) -> dict[str, str]:
    """What stands in for one of the user's colours: black for ink, and paper for a backing."""
    blank = tag.endswith("BgColor") or elements.is_blank(xml.new("color", **colour))
    return {**dict.fromkeys("rgb", "255" if blank else "0"), "a": colour.get("a", "255")}


def coloured(draft: Draft) -> Draft:
    """Make the copy that is drawn to be read: the style's colours go, and ids take their place."""
    keys = (key for key, default in defaults().items() if default.type == "COLOR")
    values = ((key, draft.raw_style(key)) for key in keys)
    edits = (SetStyle(key, _neutral(key, raw)) for key, raw in values if isinstance(raw, dict))
    return draft.edited(edits).retouched(Colouring())


@dataclass(frozen=True)
class Colouring:
    """The retouch that gives everything the colour of its id."""

    key: str = "coloured"

    def __call__(self, root: xml.Element) -> None:
        score = outline.score_of(root)
        for node in score.iter(*_COLOUR_TAGS):
            node.attrib.update(_neutral(str(node.tag), dict(node.attrib)))
        for colour, found in elements.numbered(root):
            for node in found.nodes:
                if elements.is_visible(node):
                    _paint_mark(node, colour)
        for number, staff in enumerate(score.iterfind("Part/Staff"), 1):
            for kind in staff.iterchildren("StaffType"):
                _paint(kind, STAFF + number)
        for number, staff in enumerate(score.iterchildren("Staff"), 1):
            for kind in staff.iterfind("Measure/StaffTypeChange/StaffType"):
                _paint(kind, STAFF + number)
            _paint_chords(staff, number)
