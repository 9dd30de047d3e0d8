"""The primitive edits that make a part ready for its player. The rules of `edits.py` hold here.

None has an element id, and all are written after the others, so no stored id shifts.
"""

from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeAlias, TypeVar

import msgspec

Binding: TypeAlias = Literal["booklet", "side_by_side", "tablet"]
# The property in which a saved part keeps its binding.
BINDING_TAG = "binding"
_Slot: TypeAlias = tuple[str, int, int]

E = TypeVar("E", bound="PartEdit")


class _Edit(
    msgspec.Struct, frozen=True, tag_field="edit", omit_defaults=True, forbid_unknown_fields=True
):
    """A field that this release does not know would change the meaning, so it is refused."""


class AddCue(_Edit, frozen=True, tag="cue"):
    """Another instrument's line, in small notes. It holds no notes: they are read from the score.

    If the player enters in the measure after `last`, it runs on as far as that entry.
    """

    first: int
    last: int
    source: int  # the instrument's position in the full score, from 1
    label: str

    @property
    def slot(self) -> _Slot:
        return ("cue", self.first, 0)


class MoveCueLabel(_Edit, frozen=True, tag="cueLabel"):
    """The offset of the label of the cue that starts in `first`, in sp. It stays exactly there."""

    first: int
    x: float
    y: float

    @property
    def slot(self) -> _Slot:
        return ("cueLabel", self.first, 0)


class FlipInCue(_Edit, frozen=True, tag="cueSide"):
    """The slurs or the tuplets of the cue that starts in `first` go on their other side."""

    first: int
    marks: Literal["Slur", "Tuplet"]

    @property
    def slot(self) -> _Slot:
        return ("cueSide", self.first, int(self.marks == "Tuplet"))


class AddTacet(_Edit, frozen=True, tag="tacet"):
    """A movement in which the player is silent, shown as one line."""

    first: int
    last: int

    @property
    def slot(self) -> _Slot:
        return ("tacet", self.first, 0)


class AddTurnSign(_Edit, frozen=True, tag="turnSign"):
    """Words such as "V.S." under a measure's end. They show only while a page break follows it."""

    measure: int
    text: str

    @property
    def slot(self) -> _Slot:
        return ("turnSign", self.measure, 0)


class SetBinding(_Edit, frozen=True, tag="binding"):
    """How the pages lie on the stand, which decides where the turns are."""

    binding: Binding

    @property
    def slot(self) -> _Slot:
        return ("binding", 0, 0)


class SetName(_Edit, frozen=True, tag="name"):
    """A part's name, on its pages and its file."""

    name: str

    @property
    def slot(self) -> _Slot:
        return ("name", 0, 0)


class RemovePart(_Edit, frozen=True, tag="removePart"):
    """The part is no longer one of the score's."""

    @property
    def slot(self) -> _Slot:
        return ("removePart", 0, 0)


class SetPlayers(_Edit, frozen=True, tag="players"):
    """Who has the single line of one measure of a shared staff. It is an edit of the full score."""

    instrument: int  # its position, from 1
    measure: int
    players: frozenset[int]  # 0 is the staff's first player, and 1 its second

    @property
    def slot(self) -> _Slot:
        return ("players", self.measure, self.instrument)


class ForReader(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """Whom a part is transposed for, as that was asked."""

    # An instrument, a key or a clef.
    to: str
    clef: str | None = None
    # How many octaves higher it sounds. None moves a substitute's phrases into their range.
    octave: int | None = None
    # Whether it is made from the whole score, and keeps that one's layout.
    whole: bool = False
    # Where only some of that score's instruments change: their positions.
    only: tuple[int, ...] = ()


class MadeFrom(_Edit, frozen=True, tag="madeFrom"):
    """How castoff wrote a part that stands alone, so that it can be checked and written again."""

    # Its instruments' positions in the full score.
    instruments: tuple[int, ...]
    # Which player of a shared staff it is for, from 0, and what was then said of who plays.
    player: int | None = None
    assigned: tuple[SetPlayers, ...] = ()
    # The id of the part whose place it has taken.
    replaces: str | None = None
    # Set where it is a version, for another reader, of the part that the rest describes.
    version: ForReader | None = None

    @property
    def slot(self) -> _Slot:
        return ("madeFrom", 0, 0)

    @property
    def reader(self) -> tuple[object, ...]:
        """What two parts share if they are for the same player."""
        return self.instruments, self.player, self.version

    @property
    def model(self) -> tuple[object, ...]:
        """The `reader` of the part that it is a version of."""
        return self.instruments, self.player, None

    @property
    def who_plays(self) -> dict[int, frozenset[int]]:
        return {each.measure: each.players for each in self.assigned}


PartEdit: TypeAlias = (
    SetPlayers
    | MadeFrom
    | AddCue
    | MoveCueLabel
    | FlipInCue
    | AddTacet
    | AddTurnSign
    | SetBinding
    | SetName
    | RemovePart
)


def among(edits: Iterable[object], kind: type[E]) -> list[E]:
    """Pick out the edits of one kind, in the order of their measures."""
    return sorted((edit for edit in edits if isinstance(edit, kind)), key=lambda edit: edit.slot)


def label_move(edits: Iterable[object], cue: AddCue) -> MoveCueLabel | None:
    """Find the edit that places a cue's label, if it has been moved."""
    return next((edit for edit in among(edits, MoveCueLabel) if edit.first == cue.first), None)


class Shown(NamedTuple):
    """What an edit puts on the page, as a comparison of versions lists it."""

    measure: int
    kind: str
    text: str


def shown(edits: Iterable[object]) -> set[Shown]:
    """Describe the cues, tacets, turn signs and name among some edits."""
    found = set()
    for edit in edits:
        match edit:
            case AddCue():
                found.add(Shown(edit.first, "Cue", f"{edit.label}, to measure {edit.last}"))
            case AddTacet():
                found.add(Shown(edit.first, "Tacet", f"to measure {edit.last}"))
            case AddTurnSign():
                found.add(Shown(edit.measure, "TurnSign", edit.text))
            case SetName():
                found.add(Shown(1, "PartName", edit.name))
    return found
