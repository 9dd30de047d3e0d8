"""What stands on a staff beside its notes: texts, dynamics, lines, pauses and repeat signs."""

from collections.abc import Collection, Iterator
from fractions import Fraction

import msgspec
from lxml import etree

from castoff.engraving.music import directions, vocabulary
from castoff.engraving.music.directions import Direction
from castoff.engraving.music.notes import reach_of
from castoff.engraving.music.position import Position
from castoff.engraving.score import elements, outline, voices, xml
from castoff.engraving.score.placement import shift_of

PLAIN_TEXTS = ("StaffText", "Expression")
# What can hold a direction to one staff's players.
OWN_WORDS = (*PLAIN_TEXTS, "PlayTechAnnotation", "Fingering")
_LINES = ("Volta", "GradualTempoChange", "TextLine", "Ottava", "HairPin", "Trill", "Pedal")
_ON_A_MEASURE = ("startRepeat", "endRepeat", "Marker", "Jump")
# A score has far more of these than of the other signs, so they are read with its notes.
NUANCES = frozenset({"Dynamic", "HairPin", "Trill", "Pedal", "Fingering"})
SIGNS = frozenset(
    {*OWN_WORDS, *_LINES, *_ON_A_MEASURE, "Tempo", "RehearsalMark", "SystemText", "TripletFeel"}
    | {"Fermata", "Breath", "InstrumentChange", "BarLine"}
).difference(NUANCES)


class Sign(msgspec.Struct, frozen=True, gc=False):
    """One sign. A line is its `<Volta>` or the like, and a frame's text is the next measure's."""

    tag: str
    staff: int
    measure: int
    at: Fraction
    # What it says, or what tells it from others of its tag.
    text: str
    subtype: str
    style: str
    visible: bool
    below: bool
    # Whether MuseScore takes it for everyone's, and whether its author kept it out of the parts.
    for_system: bool
    excluded: bool
    # Its own XML.
    markup: bytes
    # Where its element is, for `voices.element_at`. A measure or frame has it if there is no voice.
    voice: int | None = None
    slot: int = 0
    # Where a line ends, or the note under a fermata.
    end: Position | None = None

    @property
    def position(self) -> Position:
        return Position(self.measure, self.at)

    @property
    def until(self) -> Fraction:
        """Where a pause ends."""
        return self.end.at if self.end and not self.is_line else self.at

    @property
    def is_line(self) -> bool:
        return self.tag in _LINES

    @property
    def shift(self) -> float:
        """How far it was dragged to the right, in sp."""
        return shift_of(self.parsed()) if b"<offset" in self.markup else 0

    @property
    def tokens(self) -> frozenset[str]:
        return directions.tokens_of(self.text)

    @property
    def directions(self) -> tuple[Direction, ...]:
        """What it tells its own staff's players."""
        return directions.directions_in(self.text) if self.tag in OWN_WORDS else ()

    def parsed(self) -> xml.Element:
        """Make a copy of its element."""
        return xml.parse(self.markup)


def _text(element: xml.Element) -> str:
    if element.tag == "TimeSig":
        return f"{element.findtext('sigN')}/{element.findtext('sigD')}"
    if element.tag == "endRepeat":
        return str(voices.whole(element.text, 2))
    words = vocabulary.spelt(element.find("beginText" if element.tag in _LINES else "text"))
    return words or element.findtext("endings", "")


def sign_of(element: xml.Element, staff: int, position: Position) -> Sign:
    """Read one element."""
    fields = {child.tag: child.text or "" for child in element}
    frame = (
        next(element.iterancestors(*outline.FRAME_TAGS), None) if element.tag == "Text" else None
    )
    return Sign(
        str(element.tag),
        staff,
        *position,
        _text(element),
        fields.get("subtype") or fields.get("symbol") or fields.get("label", ""),
        fields.get("style", "").lower(),
        elements.is_visible(element),
        fields.get("placement") == "below",
        "1" in (element.get("system"), fields.get("systemFlag")),
        "1"
        in (
            fields.get("excludeFromParts"),
            frame is not None and frame.findtext("excludeFromParts"),
        ),
        etree.tostring(element, with_tail=False),
    )


def _held(events: list[voices.Event], start: Fraction) -> tuple[Fraction, Fraction]:
    """Find when the note, rest or barline under a fermata starts and ends."""
    held = next((e for e in events if e.length or e.element.tag == "BarLine"), None)
    start = held.at if held else start
    # One on a barline has no length, but must overlap another on that barline.
    return start, start + (held.length if held and held.length else voices.INSTANT)


def signs_in(
    measure: xml.Element,
    place: tuple[int, int],
    meter: tuple[Fraction, Fraction],
    tags: Collection[str],
) -> Iterator[Sign]:
    """Yield the signs with these tags in the measure at a staff and number."""
    (staff, number), (length, stretch) = place, meter
    for element in measure.iterchildren(*_ON_A_MEASURE):
        if element.tag in tags:
            at = length if element.tag in ("endRepeat", "Jump") else voices.ZERO
            yield sign_of(element, staff, Position(number, at))
    for voice, line in enumerate(measure.iterchildren("voice")):
        if next(line.iter(*tags), None) is None:
            continue
        events = list(voices.events(line, stretch))
        for slot, (element, at, _) in enumerate(events):
            found, end = [element] if element.tag in tags else [], None
            if element.tag == "Spanner":
                found = list(element.iterchildren(*tags))
                end = Position(number, at).plus(reach_of(element, "next")) if found else None
            elif element.tag == "Fermata":
                at, until = _held(events[slot:], at)
                end = Position(number, until)
            elif element.tag == "Chord" and "Fingering" in tags:  # People type "a 2" as one.
                found = [f for f in element.iter("Fingering") if not _text(f).isdigit()]
            for each in found:
                sign = sign_of(each, staff, Position(number, at))
                yield msgspec.structs.replace(sign, voice=voice, slot=slot, end=end)
