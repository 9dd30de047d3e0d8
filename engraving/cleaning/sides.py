"""Hands marks' places and sides back to the style, but for the sides that say something.

A side can say whose a mark is: the upper voice's or the lower's, the right hand's or the left's.
So a mark keeps its side wherever its staff or its instrument has more than one line of music.
It can also say which staff's it is, since Finale ties a mark to whichever staff is nearest.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction

from castoff.engraving.cleaning.roles import plain
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.music import senses
from castoff.engraving.placing.setting import unplaced
from castoff.engraving.score import elements, outline, voices, xml
from castoff.engraving.score.edits import ResetElement, SetSide, Side
from castoff.engraving.score.elements import Element
from castoff.engraving.score.placement import is_placed, side_of

# These are for everyone, so no voice or hand can own one.
_FOR_ALL = {"REHEARSAL_MARK", "TEMPO_TEXT", "SYSTEM_TEXT", "VOLTA", "MARKER", "JUMP"}
# A verse above the staff is the upper voice's, and an octave line's side is its direction.
_ALWAYS_MEANT = {"LYRICS", "OTTAVA"}
_DYNAMICS = {"DYNAMIC", "HAIRPIN", "EXPRESSION"}
_BELOW_BY_DEFAULT = {*_DYNAMICS, "LYRICS", "PEDAL"}
_ABOVE_BY_DEFAULT = {"STAFF_TEXT", "HARMONY", "TEXTLINE", "PLAYTECH_ANNOTATION"}
_WORDS = {"STAFF_TEXT", "TEXTLINE"}
_SIDED = _BELOW_BY_DEFAULT | _ABOVE_BY_DEFAULT
# These go by the stems, and so need no side where there is one voice.
_BY_STEMS = {"SLUR", "TUPLET", "ARTICULATION"}
# In sp: a mark that is dragged further than this toward its staff comes out on the other side.
_STAFF_HEIGHT = 4
# A text of more words is no direction, but a verse or a note.
_FEW_WORDS = 6


def _seen_side(element: Element, node: xml.Element) -> Side:
    """Tell a mark's side, whether the file names it or it was dragged there."""
    side, (_, y) = side_of(node), element.placing(0).offset or (0, 0)
    below = side == "below" or (side == "auto" and element.type in _BELOW_BY_DEFAULT)
    if element.type not in _SIDED:
        return side
    if y < -_STAFF_HEIGHT and below:
        return "above"
    return "below" if y > _STAFF_HEIGHT and not below else side


def _drawn_side(element: Element, node: xml.Element) -> Side:
    """Like `_seen_side`, but naming the style's side for a type that has one."""
    side = _seen_side(element, node)
    if side == "auto" and element.type in _SIDED:
        return "below" if element.type in _BELOW_BY_DEFAULT else "above"
    return side


def _beat(node: xml.Element) -> Fraction | None:
    """Find when in its measure a mark starts."""
    own = {node, *node.iterancestors("Spanner")}
    events = (event for voice in node.iterancestors("voice") for event in voices.events(voice))
    return next((event.at for event in events if event.element in own), None)


class Marks:
    """The marks of some measures as the base has them, with the music around them."""

    def __init__(self, draft: Draft, measures: range) -> None:
        root, document = draft.document.tree(), draft.document
        staves = outline.score_of(root).iterchildren("Staff")
        self._music = {at: outline.measures_of(staff) for at, staff in enumerate(staves, 1)}
        self._players = elements.players_of(document)
        pairs = zip(elements.elements_of(document), elements.walk(root), strict=True)
        nodes = {mark: found.nodes[0] for mark, found in pairs}
        self._nodes = {mark: node for mark, node in nodes.items() if mark.measure in measures}
        self._sides = {mark: _drawn_side(mark, n) for mark, n in nodes.items() if mark.visible}
        self._alike: dict[tuple[int, int, str], list[Element]] = defaultdict(list)
        for mark, side in self._sides.items():
            on_top = side == "above" and mark.staff == 1
            if not (mark.type in _WORDS and _tells_everyone(nodes[mark], prominent=on_top)):
                self._alike[mark.staff, mark.measure, mark.type].append(mark)
        dynamics = Counter(side for mark, side in self._sides.items() if mark.type in _DYNAMICS)
        self._dynamics_go_below = dynamics["below"] > dynamics["above"]
        self._shown = elements.shown_staves(outline.score_of(root))
        self._sung: dict[int, str] = {}  # Each singer's syllables, run together.
        for mark in nodes:
            if mark.type == "LYRICS":
                self._sung[mark.staff] = self._sung.get(mark.staff, "") + plain(mark.text or "")

    def _is_shared(self, mark: Element) -> bool:
        """Whether a mark's staff has two voices under it, or notes that cross to another."""
        measures = self._music[mark.staff][mark.measure - 1 : mark.last]
        return any(m.xpath("voice[position() > 1]/Chord | voice/Chord/staffMove") for m in measures)

    def _sides_with(self, mark: Element, staff: int) -> set[Side]:
        """Find where a staff has marks like this: on its beat, or for signs in its measure."""
        alike = self._alike[staff, mark.measure, mark.type]
        if mark.type in _SIDED and alike:
            beat = _beat(self._nodes[mark])
            alike = [other for other in alike if _beat(self._nodes[other]) == beat]
        return {self._sides[other] for other in alike}

    def _reads_as_the_upper_staffs(self, mark: Element) -> bool:
        """Whether a dynamic above its staff stands where the staff over it would have its own."""
        upper = max((staff for staff in self._shown if staff < mark.staff), default=None)
        if upper is None or not self._dynamics_go_below or "below" in self._sides_with(mark, upper):
            return False
        return any(m.xpath("voice/Chord") for m in self._music[upper][mark.measure - 1 : mark.last])

    def _is_underlay(self, mark: Element) -> bool:
        """Whether a text ends in words that are sung, like an incipit under a wordless voice."""
        ending = plain("".join((mark.text or "").split()[-2:]))
        return bool(ending) and any(ending in syllables for syllables in self._sung.values())

    def _is_meant(self, mark: Element, side: Side) -> bool:
        """Whether a reader would lose something if this mark left this side."""
        if mark.type in _ALWAYS_MEANT | _FOR_ALL:
            return mark.type in _ALWAYS_MEANT
        if self._is_shared(mark):
            return True
        node = self._nodes[mark]
        if mark.type in _BY_STEMS:
            # A chord may have a slur on each side, for its two players.
            return mark.type == "SLUR" and len(node.xpath("../../Spanner/Slur")) > 1
        hands = list(self._players.values()).count(self._players[mark.staff]) > 1
        if hands or {"above", "below"} <= self._sides_with(mark, mark.staff):
            return True
        if mark.type in _DYNAMICS:  # A singer's stand above the staff, clear of the words.
            sung = mark.staff in self._sung
            return side == "above" and (sung or self._reads_as_the_upper_staffs(mark))
        if mark.type == "HARMONY":  # An analysis stands under the music, and chords over it.
            return node.find("harmonyType") is not None
        if side != "below" or mark.type not in _WORDS or _tells_everyone(node, prominent=False):
            return False
        return _belongs_below(node) or self._is_underlay(mark)

    def _is_alone_in_its_corner(self, text: Element) -> bool:
        """Whether a frame's text would lie on no other, if it stood where its style puts it."""
        node = self._nodes[text]
        others = (*node.itersiblings("Text"), *node.itersiblings("Text", preceding=True))
        return not any(
            other.findtext("style") == text.style or each.find("align") is not None
            for other in others
            for each in (other, node)
        )

    def without_offsets(self, draft: Draft) -> Draft:
        """Take the marks' own places and shapes away. One dragged across keeps its side."""
        free = [
            mark
            for mark in self._nodes
            if ("role", mark.id, 0) not in draft.edits  # A rebuilt title block's offsets stack it.
            and not mark.is_beside_its_note
            and (mark.type != "TEXT" or self._is_alone_in_its_corner(mark))
        ]
        edits: list[ResetElement | SetSide] = []
        for mark in free:
            node = self._nodes[mark]
            if is_placed(node) and not draft.is_reset(mark.id):
                side = _seen_side(mark, node)
                crossed = side != side_of(node) and self._is_meant(mark, side)
                edits.append(SetSide(mark.id, side) if crossed else ResetElement(mark.id))
        return unplaced(draft, {mark.id for mark in free}).edited(edits)

    def _to_free(self, draft: Draft) -> Iterator[Element]:
        for mark, node in self._nodes.items():
            edit = draft.edits.get(("side", mark.id, 0))
            held = edit.side if isinstance(edit, SetSide) else side_of(node)
            side = held if edit else _seen_side(mark, node)
            if held != "auto" and mark.type != "TEXT" and not self._is_meant(mark, side):
                yield mark

    def without_sides(self, draft: Draft) -> Draft:
        """Let the style choose the side of each mark whose side says nothing."""
        names = {mark.id for mark in self._to_free(draft)}
        return unplaced(draft, names).edited(SetSide(name, "auto") for name in sorted(names))


def _words_of(node: xml.Element) -> str:
    return xml.plain_text(next(node.iter("text", "beginText"), None))


def _tells_everyone(node: xml.Element, *, prominent: bool) -> bool:
    """Whether a mark is surely a tempo, heading or jump, whatever its type."""
    sense = senses.sense_of(_words_of(node), prominent=prominent)
    return sense is not None and sense.certain


def _belongs_below(node: xml.Element) -> bool:
    """Whether a text is an expression, which an import makes plain text of, or a verse."""
    words = _words_of(node)
    slanted = node.findtext("italic") == "1" or node.find("text//i") is not None
    return slanted or words[:1].islower() or len(words.split()) > _FEW_WORDS
