"""The primitive edits. A version is a base document plus a set of these, and nothing else.

Each names an anchor in the base that no edit can move, and says what stands there: none is
relative. So a later edit of the same slot replaces an earlier one, and order does not matter.

These structs are stored in histories, and never change. The first release drops a field that it
does not know, but refuses an unknown tag, so a new kind of edit gets a new tag.
"""

from typing import Literal, TypeAlias

import msgspec

from castoff.engraving.score.part_edits import PartEdit

Slot: TypeAlias = tuple[str, int | str, int]

# A style value as the file holds it: an element's text, or its attributes.
Raw: TypeAlias = str | dict[str, str]

Side: TypeAlias = Literal["above", "below", "auto"]
Credit: TypeAlias = Literal["title", "subtitle", "composer", "arranger", "lyricist", "copyright"]

# The attribute of a mark that a person asked for. It stays on the mark in a part that is made
# later.
ADDED = "castoffAdded"


def is_added(markup: str) -> bool:
    """Whether an element's XML is that of a mark that a person asked for."""
    return f" {ADDED}=" in markup.partition(">")[0]


class _Edit(
    msgspec.Struct, frozen=True, tag_field="edit", omit_defaults=True, forbid_unknown_fields=True
):
    """A field that this release does not know would change the meaning, so it is refused."""


class SetBreak(_Edit, frozen=True, tag="break"):
    """The breaks after a measure. It can have several: a section break and a page break."""

    measure: int
    kinds: frozenset[str]

    @property
    def slot(self) -> Slot:
        return ("break", self.measure, 0)


class SetFrameBreak(_Edit, frozen=True, tag="frameBreak"):
    """The breaks after a frame. Frames count from 1."""

    frame: int
    kinds: frozenset[str]

    @property
    def slot(self) -> Slot:
        return ("frameBreak", self.frame, 0)


class SetLock(_Edit, frozen=True, tag="lock"):
    """The system lock that starts at `first`; there is none if `last` is None."""

    first: int
    last: int | None

    @property
    def slot(self) -> Slot:
        return ("lock", self.first, 0)


class SetStretch(_Edit, frozen=True, tag="stretch"):
    """How widely a measure is spaced, where 1 is normal."""

    measure: int
    value: float

    @property
    def slot(self) -> Slot:
        return ("stretch", self.measure, 0)


class DropLeadingSpace(_Edit, frozen=True, tag="leadingSpace"):
    """A document without the space that was added before its notes by hand."""

    @property
    def slot(self) -> Slot:
        return ("leadingSpace", 0, 0)


class SetStyle(_Edit, frozen=True, tag="style"):
    """One style value."""

    key: str
    value: Raw

    @property
    def slot(self) -> Slot:
        return ("style", self.key, 0)


class SetOffset(_Edit, frozen=True, tag="offset"):
    """The stored offset of an element (`DYNAMIC#3`), or of one segment of a line, in sp."""

    element: str
    x: float
    y: float
    segment: int | None = None
    # None leaves each of these as the base has it.
    autoplace: bool | None = None  # False also unsnaps a hairpin from its neighbours
    min_distance: float | None = None  # the room that automatic placement keeps around it

    @property
    def slot(self) -> Slot:
        return ("offset", self.element, -1 if self.segment is None else self.segment)


class ResetElement(_Edit, frozen=True, tag="reset"):
    """An element without the place and shape that its base gives it. An offset goes on top."""

    element: str

    @property
    def slot(self) -> Slot:
        return ("reset", self.element, 0)


class SetSide(_Edit, frozen=True, tag="side"):
    """The side of its staff, or of its notes, that an element is on. This also resets it."""

    element: str
    side: Side

    @property
    def slot(self) -> Slot:
        return ("side", self.element, 0)


class BendSlur(_Edit, frozen=True, tag="bend"):
    """How far the middle of one segment of a slur is pulled from its base's shape, in sp."""

    element: str
    x: float
    y: float
    segment: int

    @property
    def slot(self) -> Slot:
        return ("bend", self.element, self.segment)


class SetSpacer(_Edit, frozen=True, tag="spacer"):
    """The least distance between the system that holds a measure and the one above, in sp."""

    measure: int
    gap: float

    @property
    def slot(self) -> Slot:
        return ("spacer", self.measure, 0)


class SetScale(_Edit, frozen=True, tag="scale"):
    """The size of a picture (`IMAGE#0`), as a share of the size that its base gives it."""

    element: str
    scale: float

    @property
    def slot(self) -> Slot:
        return ("scale", self.element, 0)


class SetFrameSize(_Edit, frozen=True, tag="frameSize"):
    """The height of a vertical frame, and the gap under it, in sp. None leaves the base's."""

    frame: int
    height: float | None = None
    gap: float | None = None

    @property
    def slot(self) -> Slot:
        return ("frameSize", self.frame, 0)


class MovePicture(_Edit, frozen=True, tag="pictureOffset"):
    """The stored offset of a picture, in the units of its file."""

    element: str
    x: float
    y: float

    @property
    def slot(self) -> Slot:
        return ("pictureOffset", self.element, 0)


class RemoveFrame(_Edit, frozen=True, tag="removeFrame"):
    """A frame that is left out, with its breaks. The others keep their numbers."""

    frame: int

    @property
    def slot(self) -> Slot:
        return ("removeFrame", self.frame, 0)


class SetVisible(_Edit, frozen=True, tag="visible"):
    """Whether an element or a picture is printed."""

    element: str
    visible: bool

    @property
    def slot(self) -> Slot:
        return ("visible", self.element, 0)


class SetStaffVisible(_Edit, frozen=True, tag="staffVisible"):
    """Whether a staff is printed at all. Staves count from 1."""

    staff: int
    visible: bool

    @property
    def slot(self) -> Slot:
        return ("staffVisible", self.staff, 0)


class SetHideWhenEmpty(_Edit, frozen=True, tag="hideWhenEmpty"):
    """Whether a staff is left out of the systems in which it rests, whatever the style says."""

    staff: int
    hide: bool

    @property
    def slot(self) -> Slot:
        return ("hideWhenEmpty", self.staff, 0)


class ResetFonts(_Edit, frozen=True, tag="fonts"):
    """A measure whose texts, on every staff, have no face or size of their own.

    A frame goes with the measure after it, or else the last. Measure 0 is the instruments' names.
    """

    measure: int

    @property
    def slot(self) -> Slot:
        return ("fonts", self.measure, 0)


class SetRole(_Edit, frozen=True, tag="role"):
    """The text style of a frame's text, such as `composer`. This also resets its place."""

    element: str
    style: str
    align: str | None = None  # such as "center,top", where it is not that style's

    @property
    def slot(self) -> Slot:
        return ("role", self.element, 0)


class SetTextSize(_Edit, frozen=True, tag="textSize"):
    """The size of all of a text's letters, in points."""

    element: str
    points: float

    @property
    def slot(self) -> Slot:
        return ("textSize", self.element, 0)


class TrimText(_Edit, frozen=True, tag="trim"):
    """The characters that a text says twice, and is shown without. Symbols are not counted."""

    element: str
    start: int
    stop: int

    @property
    def slot(self) -> Slot:
        return ("trim", self.element, 0)


class BackText(_Edit, frozen=True, tag="backing"):
    """A dynamic with a white patch behind it. A hairpin is drawn up to it, and on from it."""

    element: str

    @property
    def slot(self) -> Slot:
        return ("backing", self.element, 0)


class DropReminder(_Edit, frozen=True, tag="reminder"):
    """A "cresc." line that does not say "(cresc.)" again where it runs on to another system."""

    element: str

    @property
    def slot(self) -> Slot:
        return ("reminder", self.element, 0)


class DropRestated(_Edit, frozen=True, tag="restated"):
    """A measure of a staff without its clef or key signature, which is the one in force."""

    staff: int
    measure: int
    sign: Literal["Clef", "KeySig"]

    @property
    def slot(self) -> Slot:
        return ("restated", f"{self.staff} {self.sign}", self.measure)


class TitleInHeader(_Edit, frozen=True, tag="titleInHeader"):
    """A document whose header prints its title, and which gets no text for one that is set."""

    @property
    def slot(self) -> Slot:
        return ("titleInHeader", 0, 0)


class SetCredit(_Edit, frozen=True, tag="credit"):
    """The title or a credit, on the first page and in the tags. An empty one is not printed."""

    role: Credit
    text: str

    @property
    def slot(self) -> Slot:
        return ("credit", self.role, 0)


class AddMark(_Edit, frozen=True, tag="mark"):
    """A mark that the base lacks, such as a tempo that a part is given from its score.

    It is written after everything else, and has no element id, so no other's id shifts.
    """

    measure: int
    at: str  # in whole notes from the measure's start, such as "3/4"
    markup: str  # one element of MuseScore's XML
    staff: int = 1

    @property
    def slot(self) -> Slot:
        return ("mark", f"{self.staff} {self.at} {self.markup}", self.measure)


Casting: TypeAlias = SetBreak | SetFrameBreak | SetLock
Placing: TypeAlias = SetOffset | ResetElement | SetSide | BendSlur
Sizing: TypeAlias = SetStretch | DropLeadingSpace | SetSpacer | SetScale | SetFrameSize
Hiding: TypeAlias = SetVisible | SetStaffVisible | SetHideWhenEmpty | DropRestated
Lettering: TypeAlias = (
    ResetFonts
    | SetRole
    | SetTextSize
    | TrimText
    | BackText
    | DropReminder
    | SetCredit
    | TitleInHeader
)
# These change what the pages should hold, and not only where it stands.
Showing: TypeAlias = Hiding | Lettering
_Framing: TypeAlias = MovePicture | RemoveFrame
Edit: TypeAlias = Casting | Placing | Sizing | Showing | _Framing | SetStyle | AddMark | PartEdit
