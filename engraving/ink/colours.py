"""Colour gives identity: in the copy that is drawn, a shape's colour says what it is.

00nnnnnn nnnnnnnn nnnnnnnn   the nth element of the document, from 1
01000000 ssssssss ssssssss   the lines of staff s
10tttttt ttcccccc cccccccc   a note or accidental of chord c in voice t, both as remainders
11ssssss mmmmmmmm nnnnnnnn   the nth sign of measure m on staff s, all as remainders
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from lxml import etree

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.score import elements, outline, xml
from castoff.engraving.score.defaults import defaults
from castoff.engraving.score.edits import SetStyle

STAFF = 1 << 22
CHORD = 2 << 22
SIGN = 3 << 22
# What is drawn and has no id, since it cannot be moved: each tag, and what a player calls it.
SIGNS = {
    "Rest": "rest",
    "MeasureRepeat": "measure repeat",
    "Clef": "clef",
    "KeySig": "key signature",
    "TimeSig": "time signature",
    "Tie": "tie",
    "LaissezVib": "laissez-vibrer tie",
    "PartialTie": "partial tie",
    "Arpeggio": "arpeggio",
    "ChordBracket": "chord bracket",
    "Tremolo": "tremolo",
    "TremoloSingleChord": "tremolo",
    "TremoloTwoChord": "tremolo",
    "Glissando": "glissando",
    "NoteLine": "line",
    "ChordLine": "fall or scoop",
    "Symbol": "symbol",
    "FSymbol": "symbol",
    "Ambitus": "range",
    "FiguredBass": "figured bass",
    "FretDiagram": "fretboard diagram",
    "HarpPedalDiagram": "harp pedal diagram",
    "Capo": "capo mark",
    "StringTunings": "string tuning",
    "PlayCountText": "repeat count",
    "TripletFeel": "swing mark",
    "Bend": "bend",
    "GuitarBend": "bend",
    "TremoloBar": "whammy bar mark",
    "WhammyBar": "whammy bar line",
    "HammerOnPullOff": "hammer-on or pull-off",
    "Tapping": "tapping mark",
    "LetRing": "let ring line",
    "PalmMute": "palm mute line",
    "Vibrato": "vibrato line",
    "Rasgueado": "rasgueado line",
    "HarmonicMark": "harmonic line",
    "PickScrape": "pick scrape line",
}
# A multimeasure rest has copies of these, so each has its own numbers, whatever stands beside it.
_FIRST_NUMBERS = {"Clef": 0, "KeySig": 8, "TimeSig": 12}
_FIRST_FREE_NUMBER = 16
# Any more, and a sign's colour could be light enough to be taken for the paper.
_SIGN_STAVES = 48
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


def _rgba(colour: int) -> dict[str, str]:
    return {"r": str(colour >> 16), "g": str(colour >> 8 & 255), "b": str(colour & 255), "a": "255"}


def _paint(node: xml.Element, colour: int, tag: str = "color") -> None:
    xml.remove_all(node, tag)
    etree.SubElement(node, tag, _rgba(colour))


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


def chords_of(measure: xml.Element, staff: int, index: int) -> Iterator[tuple[xml.Element, int]]:
    """Yield each chord of a measure, with the colour of its notes and accidentals."""
    for at, voice in enumerate(measure.iterchildren("voice")):
        track = (4 * staff + at) % 256
        # Counted from the measure, so that a chord has the same colour in any excerpt.
        for count, chord in enumerate(voice.iterchildren("Chord"), (index - 1) * _CHORDS_A_MEASURE):
            yield chord, CHORD + (track << _CHORD_BITS) + count % (1 << _CHORD_BITS)


def numbered_signs(
    signs: Iterable[xml.Element], staff: int, index: int
) -> Iterator[tuple[xml.Element, int]]:
    """Give each of one measure's `SIGNS` its colour."""
    place = SIGN + (staff % _SIGN_STAVES << 16) + (index % 256 << 8)
    numbers = {**_FIRST_NUMBERS, "": _FIRST_FREE_NUMBER}
    for sign in signs:
        series = str(sign.tag) if sign.tag in numbers else ""
        yield sign, place + numbers[series] % 256
        numbers[series] += 1


def hidden_in(score: xml.Element) -> set[xml.Element | None]:
    """Find at once every node that `elements.is_visible` would refuse."""
    hidden = {flag.getparent() for flag in score.iter("visible") if flag.text == "0"}
    return hidden | {ink.getparent() for ink in score.iter("color") if elements.is_blank(ink)}


def _paint_music(staff: xml.Element, number: int, hidden: set[xml.Element | None]) -> None:
    """Colour the notes, accidentals and signs of a staff. The last colour of a node counts."""
    signs = outline.by_entry(staff, *SIGNS)
    for measure, index, _ in outline.spans_of(staff):
        if measure.tag != "Measure" or not len(measure):
            continue
        for chord, colour in chords_of(measure, number, index):
            rgba = _rgba(colour)
            for head in list(chord.iter("Note", "Accidental")):
                if head not in hidden:
                    etree.SubElement(head, "color", rgba)
        for sign, colour in numbered_signs(signs.get(measure, ()), number, index):
            if sign not in hidden:
                if len(sign) and sign.tag != "Rest":
                    _paint_sign(sign, colour)
                else:
                    etree.SubElement(sign, "color", _rgba(colour))


def _paint_sign(sign: xml.Element, colour: int) -> None:
    """Colour a sign that may be a line, with its segments."""
    _paint(sign, colour)
    if sign.find("text") is None:  # A text's style would undo a colour that came before it.
        sign.insert(0, sign[-1])
    xml.remove_all(sign, "lineColor")
    for segment in sign.iterchildren("Segment", "TieSegment", "SlurSegment"):
        _paint(segment, colour)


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
        hidden = hidden_in(score)
        for colour, found in elements.numbered(root):
            for node in found.nodes:
                if node not in hidden:
                    _paint_mark(node, colour)
        for number, staff in enumerate(score.iterfind("Part/Staff"), 1):
            for kind in staff.iterchildren("StaffType"):
                _paint(kind, STAFF + number)
        for number, staff in enumerate(score.iterchildren("Staff"), 1):
            for kind in staff.iterfind("Measure/StaffTypeChange/StaffType"):
                _paint(kind, STAFF + number)
            _paint_music(staff, number, hidden)
