"""The marks of a document that can be moved, and their ids.

An id is a type and an ordinal in the order of the base's XML. No layout edit adds or removes a
mark, so an id never changes. Ids are stored in histories: a tag may never change its type.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from lxml import etree

from castoff.engraving.score import outline, xml
from castoff.engraving.score.document import Document
from castoff.engraving.score.line_spans import is_stub, last_measure
from castoff.engraving.score.mark_words import chord_name, words_of

MAX_TEXT = 60
# The attribute that `label` writes. No engine and no saved file sees it.
LABEL = "castoff-label"
# A colour with this much of red, green and blue is as good as white.
PAPER = 240
# In sp: how far to one side a fingering that is read with its notehead is set, at least and most.
_BESIDE = (0.8, 3.5)

Point = tuple[float, float]


class Kind(NamedTuple):
    """What all marks with one XML tag share."""

    type: str
    noun: str
    # The style keys of its default offset are this and PosAbove or PosBelow.
    style: str | None = None
    # For a line, the tag of the segment that it has on each system.
    segment: str | None = None


KINDS = {
    "Dynamic": Kind("DYNAMIC", "dynamic", "dynamics"),
    "Expression": Kind("EXPRESSION", "expression", "expression"),
    "Lyrics": Kind("LYRICS", "syllable", "lyrics"),
    "Harmony": Kind("HARMONY", "chord symbol", "chordSymbolA"),
    "Fingering": Kind("FINGERING", "fingering"),
    "RehearsalMark": Kind("REHEARSAL_MARK", "rehearsal mark", "rehearsalMark"),
    "Tempo": Kind("TEMPO_TEXT", "tempo mark", "tempo"),
    "StaffText": Kind("STAFF_TEXT", "text", "staffText"),
    "SystemText": Kind("SYSTEM_TEXT", "text", "systemText"),
    "PlayTechAnnotation": Kind("PLAYTECH_ANNOTATION", "playing direction", "staffText"),
    "InstrumentChange": Kind("INSTRUMENT_CHANGE", "instrument change", "instrumentChange"),
    "Sticking": Kind("STICKING", "sticking", "sticking"),
    "Marker": Kind("MARKER", "repeat mark", "marker"),
    "Jump": Kind("JUMP", "repeat direction", "jump"),
    "Tuplet": Kind("TUPLET", "tuplet number"),
    "Fermata": Kind("FERMATA", "fermata", "fermata"),
    "Articulation": Kind("ARTICULATION", "articulation"),
    "Ornament": Kind("ORNAMENT", "ornament"),
    "Breath": Kind("BREATH", "breath mark"),
    "Text": Kind("TEXT", "frame text"),
    "HairPin": Kind("HAIRPIN", "hairpin", "hairpin", "Segment"),
    "Pedal": Kind("PEDAL", "pedal line", "pedal", "Segment"),
    "Ottava": Kind("OTTAVA", "octave line", "ottava", "Segment"),
    "Volta": Kind("VOLTA", "volta", "volta", "Segment"),
    "TextLine": Kind("TEXTLINE", "line", "textLine", "Segment"),
    "Trill": Kind("TRILL", "trill", "trill", "Segment"),
    "GradualTempoChange": Kind("GRADUAL_TEMPO_CHANGE", "tempo change", "tempoChange", "Segment"),
    "Slur": Kind("SLUR", "slur", None, "SlurSegment"),
}
TYPES = tuple(kind.type for kind in KINDS.values())
_ON_STAFF = tuple(tag for tag in KINDS if tag != "Text")
_NAMED_FACES = etree.XPath("(family | beginFontFace)/text() | text//font/@face[string()]")


class Stored(NamedTuple):
    """How a mark, or one segment of a line, is placed. With no offset the style's applies."""

    offset: Point | None = None
    autoplace: bool = True
    reshaped: bool = False  # a slur's curve or a tuplet's bracket was dragged


@dataclass(frozen=True, slots=True, eq=False)
class Element:
    """One mark of a document, as its base has it."""

    id: str
    kind: Kind
    staff: int
    measure: int
    last: int  # the measure in which a line ends
    text: str | None
    visible: bool
    backed: bool  # by an opaque patch, which hides what it lies on
    verse: int
    style: str | None  # its text style, where that is not its type's own
    stored: tuple[Stored, ...]
    hyphenated: bool = False  # a syllable whose word goes on
    frame: int | None = None  # the one that holds a frame text, from 1
    faces: tuple[str, ...] = ()  # the fonts that it names itself

    @property
    def type(self) -> str:
        return self.kind.type

    def placing(self, segment: int | None) -> Stored:
        return self.stored[min(segment or 0, len(self.stored) - 1)]

    @property
    def is_beside_its_note(self) -> bool:
        """Whether it is a fingering at its notehead, as for a guitarist's left hand."""
        if self.type != "FINGERING":
            return False
        x, y = self.placing(0).offset or (0, 0)
        dragged = _BESIDE[0] < abs(x) < _BESIDE[1] and abs(y) < _BESIDE[1] / 2
        return dragged or self.style == "guitar_fingering_lh"


class Found(NamedTuple):
    """A mark in a parsed tree."""

    id: str
    staff: int
    measure: int
    # The mark itself, then its copy in the multimeasure rest that holds its measure.
    nodes: list[xml.Element]


def _stands_alone(node: xml.Element) -> bool:
    """Whether a node is a mark of its own, and no part of a trill or an instrument."""
    return next(node.iterancestors("Trill", "Instrument"), None) is None


def _marks_of(staff: xml.Element) -> Iterator[tuple[int, list[xml.Element]]]:
    """Yield each mark of a staff with its measure, and with its copy in a multimeasure rest.

    A frame's texts count as in the measure that follows it, or else the last.
    """
    count = len(outline.measures_of(staff))
    copies: list[xml.Element] = []
    rest_ends, rests = 0, outline.rest_entries(staff)
    marks = outline.by_entry(staff, *_ON_STAFF)
    for entry, measure, _ in outline.spans_of(staff):
        if entry.tag != "Measure":
            yield from ((min(measure, count), [text]) for text in entry.findall(".//Text"))
        elif len(entry) and entry not in rests:
            if rests and (rest := next(entry.itersiblings("Measure"), entry)) in rests:
                copies = marks.get(rest, [])
                rest_ends = measure + int(xml.number(rest.findtext("multiMeasureRest"), 1)) - 1
            elif measure > rest_ends:
                copies = []
            for node in filter(_stands_alone, marks.get(entry, ())):
                twins = [copy for copy in copies if _same_mark(copy, node)][:1]
                copies = [copy for copy in copies if copy not in twins]
                yield measure, [node, *twins]


def numbered(root: xml.Element) -> Iterator[tuple[int, Found]]:
    """Yield every mark of a tree, staff by staff, with its number among them all from 1."""
    counts: Counter[str] = Counter()
    staves = enumerate(outline.score_of(root).iterchildren("Staff"), 1)
    marks = ((staff, *mark) for staff, music in staves for mark in _marks_of(music))
    for number, (staff, measure, nodes) in enumerate(marks, 1):
        kind = KINDS[str(nodes[0].tag)].type
        own, name = nodes[0].get(LABEL, f"{number} {kind}#{counts[kind]}").split()
        yield int(own), Found(name, staff, measure, nodes)
        counts[kind] += 1


def walk(root: xml.Element) -> Iterator[Found]:
    """Yield every mark of a tree with its id, staff by staff."""
    return (found for _, found in numbered(root))


def label(root: xml.Element, names: Iterable[tuple[int, str]]) -> None:
    """Give the marks of a partial tree the numbers and ids that they have in the whole."""
    for found, (number, name) in zip(list(walk(root)), names, strict=True):
        found.nodes[0].set(LABEL, f"{number} {name}")


def _text(node: xml.Element) -> str | None:
    return (words_of(node) or "")[:MAX_TEXT] or None


def _same_mark(a: xml.Element, b: xml.Element) -> bool:
    return a.tag == b.tag and _text(a) == _text(b)


def segments_of(line: xml.Element, count: int = 0) -> dict[int, xml.Element]:
    """Find a line's segments by number, adding plain ones until `count` are there."""
    tag = "TieSegment" if line.tag == "Tie" else KINDS[str(line.tag)].segment or ""
    found = {int(xml.number(s.get("no"), at)): s for at, s in enumerate(line.iterchildren(tag))}
    for number in range(count):
        if number not in found:
            found[number] = xml.new(tag, no=str(number)) if tag != "Segment" else xml.new(tag)
            if later := [n for n in found if n > number]:
                found[min(later)].addprevious(found[number])
            else:
                line.append(found[number])
    return found


def is_blank(colour: xml.Element | None) -> bool:
    """Whether this colour leaves no ink."""
    if colour is None:
        return False
    return colour.get("a") == "0" or all(xml.number(colour.get(c), 0) >= PAPER for c in "rgb")


def is_visible(node: xml.Element) -> bool:
    """Whether a node is meant to be seen. People also hide one by making it white or clear."""
    return node.findtext("visible") != "0" and not is_blank(node.find("color"))


def _is_backed(node: xml.Element) -> bool:
    backing = node.find("frameBgColor")
    return backing is not None and backing.get("a") == "255" and node.findtext("frameType") != "0"


def _faces(node: xml.Element) -> tuple[str, ...]:
    return tuple(map(str, _NAMED_FACES(node)))


def _has_ink(node: xml.Element) -> bool:
    if KINDS[str(node.tag)].segment == "Segment":
        return not is_stub(node)
    if node.tag == "Tuplet":
        return (node.findtext("numberType"), node.findtext("bracketType")) != ("2", "2")
    if node.tag == "Harmony":
        return chord_name(node) is not None or node.find(".//function") is not None
    text = node.find("text")
    if text is None or node.tag == "Dynamic":
        return True
    return bool("".join(text.itertext()).strip())


def _stored(node: xml.Element, autoplace: bool = True) -> Stored:
    at = node.find("offset")
    offset = None if at is None else (xml.number(at.get("x"), 0), xml.number(at.get("y"), 0))
    reshaped = next(node.iterchildren("o1", "o2", "o3", "o4", "p1", "p2"), None) is not None
    return Stored(offset, node.findtext("autoplace", str(int(autoplace))) != "0", reshaped)


def _placings(node: xml.Element) -> tuple[Stored, ...]:
    own = _stored(node)
    if KINDS[str(node.tag)].segment is None:
        return (own,)
    plain = Stored(None, own.autoplace)
    written = {n: _stored(s, own.autoplace) for n, s in segments_of(node).items() if 0 <= n < 999}
    return (*(written.get(n, plain) for n in range(max(written, default=-1) + 1)), plain)


def shown_staves(score: xml.Element) -> list[int]:
    """List the staves that their author left to be seen, from 1."""
    shown = (
        part.findtext("show") != "0" and staff.findtext("isStaffVisible") != "0"
        for part in score.iterchildren("Part")
        for staff in part.iterchildren("Staff")
    )
    return [number for number, show in enumerate(shown, 1) if show]


def _read(document: Document) -> tuple[Element, ...]:
    """Read every mark of a document."""
    root = document.tree()
    score = outline.score_of(root)
    staves = [outline.measures_of(staff) for staff in score.iterchildren("Staff")]
    hidden = set(range(1, len(staves) + 1)) - set(shown_staves(score))
    boxes = score.findall("Staff")[0].iterchildren(*outline.FRAME_TAGS)
    frames: dict[xml.Element | None, int] = {box: at for at, box in enumerate(boxes, 1)}
    found = []
    for name, staff, measure, (node, *_) in walk(root):
        kind, entries = KINDS[str(node.tag)], staves[staff - 1]
        shown = node.tag == "Text" or (
            staff not in hidden and entries[measure - 1].findtext("visible") != "0"
        )
        found.append(
            Element(
                name,
                kind,
                staff,
                measure,
                last_measure(node, measure, entries) if kind.segment else measure,
                _text(node),
                shown and is_visible(node) and _has_ink(node),
                _is_backed(node),
                int(xml.number(node.findtext("no"), 0)),
                node.findtext("style"),
                _placings(node),
                node.tag == "Lyrics" and node.findtext("syllabic") in ("begin", "middle"),
                frames.get(node.getparent()) if node.tag == "Text" else None,
                _faces(node),
            )
        )
    return tuple(found)


def elements_of(document: Document) -> tuple[Element, ...]:
    """List a document's marks, in the order of `walk`."""
    return document.derived(_read)


def players_of(document: Document) -> dict[int, int]:
    """Map each staff's number to that of the instrument it belongs to."""
    return dict(enumerate(document.outline.players, 1))


def _index(document: Document) -> dict[str, Element]:
    return {element.id: element for element in elements_of(document)}


def by_id(document: Document) -> dict[str, Element]:
    """Map each id to its mark."""
    return document.derived(_index)
