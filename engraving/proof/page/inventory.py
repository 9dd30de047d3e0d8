"""Everything that a document means a reader to see, with the colour that it is drawn in.

What its author hid is left out, and so is what MuseScore by design never draws.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from castoff.engraving.ink import colours
from castoff.engraving.score import elements, outline, roster, voices, xml
from castoff.engraving.score.document import Document
from castoff.engraving.score.pictures import Picture, pictures_in
from castoff.engraving.score.signatures import is_trailing

# These speak to every player, and move down when their own staff is hidden.
_FOR_ALL = frozenset(
    {
        "TEMPO_TEXT",
        "REHEARSAL_MARK",
        "SYSTEM_TEXT",
        "MARKER",
        "JUMP",
        "VOLTA",
        "GRADUAL_TEMPO_CHANGE",
    }
)
# A tablature's own settings and the style leave out nearly everything else.
_ON_TABLATURE = _FOR_ALL | {"LYRICS", "HARMONY", "FretDiagram", "Bend", "GuitarBend"}
# The switch with which a kind of staff turns a sign off.
_SWITCHES = {"Clef": "clef", "KeySig": "keysig", "TimeSig": "timesig"}
# What a sign can be a part of. It is then drawn with that, or not at all.
_WHOLES = ("Instrument", "StaffType", "KeySig", "Trill", "Ornament")


class Item(NamedTuple):
    """One mark or sign, or the notes of one chord."""

    # A mark's type, or else the XML tag.
    kind: str
    staff: int
    measure: int
    colour: int
    # How many notes the chord has.
    number: int = 1
    element: elements.Element | None = None
    # Whether a chord is tied to the one before.
    tied: bool = False
    # Whether a clef or signature stands at its measure's end.
    trailing: bool = False

    @property
    def for_all(self) -> bool:
        return self.kind in _FOR_ALL


class Stave(NamedTuple):
    """A staff that is not hidden."""

    name: str
    has_lines: bool


@dataclass
class Inventory:
    """What is to be seen in one document."""

    staves: dict[int, Stave] = field(default_factory=dict)
    # By their measures.
    items: dict[int, list[Item]] = field(default_factory=dict)
    frame_texts: list[Item] = field(default_factory=list)
    pictures: list[Picture] = field(default_factory=list)
    # Of each measure, in whole notes.
    lengths: list[float] = field(default_factory=list)

    def add(self, item: Item) -> None:
        self.items.setdefault(item.measure, []).append(item)


def _changes_nothing(key: xml.Element) -> bool:
    """Whether a key signature has no sharps or flats. Its naturals depend on the style."""
    count = key.findtext("actualKey") or key.findtext("concertKey") or key.findtext("accidental")
    return xml.number(count, 0) == 0 or key.findtext("concertKey") == "0"


def _is_alone(accidental: xml.Element) -> bool:
    """Whether no other note of its measure could share an accidental, as unisons do."""
    pitch = accidental.xpath("string(../pitch)")
    others = "count(ancestor::Measure//Note[Accidental][pitch = $pitch])"
    return bool(accidental.xpath(others, pitch=pitch) == 1)


def _has_no_words(text: xml.Element) -> bool:
    return not "".join(text.xpath("text//text()")).strip()


# For some signs, the test for one that is written down and leaves no ink.
_INKLESS: dict[str, Callable[[xml.Element], bool]] = {
    "KeySig": _changes_nothing,
    "Symbol": lambda symbol: symbol.findtext("name", "noSym") == "noSym",
    "PlayCountText": _has_no_words,
    "Capo": _has_no_words,
}


class _Staff:
    """Takes stock of one staff."""

    def __init__(
        self, number: int, own: xml.Element, music: xml.Element, hidden: set[xml.Element | None]
    ) -> None:
        self._number, self._measures, self._hidden = number, outline.measures_of(music), hidden
        self._signs_in = outline.by_entry(music, *colours.SIGNS)
        kinds = [*own.iterchildren("StaffType"), *music.iterfind("Measure/*/StaffType")]
        self._cutaway = own.findtext("cutaway") == "1"
        self.tablature = any(kind.get("group") == "tablature" for kind in kinds)
        self.has_lines = bool(kinds) and not any(
            each.findtext("invisible") == "1" or each.findtext("lines") == "0" or each in hidden
            for each in (own, *kinds)
        )
        self._off = {
            tag for tag, name in _SWITCHES.items() if any(k.findtext(name) == "0" for k in kinds)
        }
        if any(kind.get("group") == "percussion" for kind in kinds):
            self._off |= {"KeySig", "Accidental"}

    def shows(self, kind: str) -> bool:
        return kind in _ON_TABLATURE if self.tablature else kind not in self._off

    def shows_mark(self, element: elements.Element) -> bool:
        # Any other mark keeps its measure from being cut away.
        cut_away = element.type == "BREATH" and self._is_cut_away(element.measure)
        return self.shows(element.type) and not cut_away

    def items(self) -> Iterator[Item]:
        """Yield its notes and signs."""
        for index, measure in enumerate(self._measures, 1):
            if measure not in self._hidden and not self._is_cut_away(index):
                yield from self._notes(measure, index)
                yield from self._signs(measure, index)

    def _is_cut_away(self, index: int) -> bool:
        notes = self._measures[index - 1].iter("Chord", "MeasureRepeat")
        return self._cutaway and next(notes, None) is None

    def _notes(self, measure: xml.Element, index: int) -> Iterator[Item]:
        for chord, colour in colours.chords_of(measure, self._number, index):
            notes = 0
            for head in chord.iter("Note", "Accidental"):
                if head in self._hidden:
                    continue
                if head.tag == "Note":
                    notes += not self.tablature or head.find("Spanner/prev") is None
                # The others are the engine's to work out afresh.
                elif head.findtext("role") == "1" and self.shows("Accidental") and _is_alone(head):
                    yield Item("Accidental", self._number, index, colour)
            if notes:
                tied = chord.find("Note/Spanner[@type='Tie']/prev") is not None
                yield Item("Note", self._number, index, colour, notes, tied=tied)

    def _signs(self, measure: xml.Element, index: int) -> Iterator[Item]:
        signs = self._signs_in.get(measure, ())
        for sign, colour in colours.numbered_signs(signs, self._number, index):
            tag = str(sign.tag)
            if sign in self._hidden or not self.shows(tag):
                continue
            if tag == "Rest":
                # A measure repeat sign stands in the place of its measures' rests.
                if measure.find("measureRepeatCount") is None:
                    yield Item(tag, self._number, index, colour)
            elif not (
                (tag in _INKLESS and _INKLESS[tag](sign))
                or sign.findtext("isCourtesy") == "1"
                or next(sign.iterancestors(*_WHOLES), None) is not None
            ):
                trailing = tag in _SWITCHES and is_trailing(sign)
                yield Item(tag, self._number, index, colour, trailing=trailing)


def _take_stock(document: Document) -> Inventory:
    marks = elements.elements_of(document)
    score = outline.score_of(document.tree())
    hidden, stock, staves = colours.hidden_in(score), Inventory(), {}
    owners = [(part, own) for part in score.iterchildren("Part") for own in part.iterfind("Staff")]
    shown, each = elements.shown_staves(score), zip(owners, score.findall("Staff"), strict=False)
    stock.pictures += pictures_in(score, shown)
    for number, ((part, own), music) in enumerate(each, 1):
        if number in shown:
            staves[number] = staff = _Staff(number, own, music, hidden)
            stock.staves[number] = Stave(roster.name_of(part), staff.has_lines)
            for item in staff.items():
                stock.add(item)
    top = outline.measures_of(score.findall("Staff")[0])
    stock.lengths = [float(length) for length, _ in voices.meters(top)]
    for colour, element in enumerate(marks, 1):
        item = Item(element.type, element.staff, element.measure, colour, 1, element)
        if not element.visible:
            continue
        if element.type == "TEXT":
            stock.frame_texts.append(item)
        elif (home := staves.get(element.staff)) and home.shows_mark(element):
            stock.add(item)
    return stock


def inventory_of(document: Document) -> Inventory:
    """Take stock of a document, the first time that it is asked for."""
    return document.derived(_take_stock)
