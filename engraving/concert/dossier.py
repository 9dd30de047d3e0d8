"""What is known of a prepared piece. It is stored, so a new field needs a default."""

import math
from collections.abc import Sequence

import msgspec

from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.concert.instrumentation import Instrumentation
from castoff.engraving.concert.seats import Role
from castoff.engraving.layout import EngineInfo
from castoff.engraving.proof.needs import Need
from castoff.engraving.score.part_edits import Binding

FULL_SCORE = "Full score"


class State(msgspec.Struct, frozen=True):
    """A document's pages and turns, with a small picture of its first page of music."""

    pages: int
    good: int
    tight: int
    bad: int
    picture: bytes

    @property
    def turns(self) -> str:
        counts = {"good": self.good, "tight": self.tight, "bad": self.bad}
        return ", ".join(f"{count} {name}" for name, count in counts.items() if count) or "none"


class Item(msgspec.Struct, frozen=True, kw_only=True):
    """The full score or a part. One that failed has only its name, file and `failure`."""

    # None for the full score.
    name: str | None
    # Within the piece's folder, with slashes.
    file: str
    failure: str | None = None
    # The positions in the full score of a part's instruments.
    instruments: list[int] = []
    before: State | None = None
    after: State | None = None
    cues: int = 0
    # How many changes of each kind were made.
    changes: dict[str, int] = {}
    needs: list[Need] = []
    warnings: list[str] = []
    opens_on_the_left: bool = False
    # Whether its turns are no worse if it opens on the other side.
    either_side: bool = False
    # Whether it is a score of two pages, which needs no turn if it opens on the left.
    is_a_spread: bool = False
    # The movements in which its player is silent, and whether it has no note at all.
    tacets: list[str] = []
    is_silent: bool = False
    # The songs or movements of a score that is sung or played from, each with its page from 1.
    songs: list[tuple[str, int]] = []
    # Of its pages, in inches.
    size: tuple[float, float] = (0, 0)
    # Who reads from it.
    roles: list[Role] = []
    # That of its `Made`, and its position among the score's parts.
    identity: str = ""
    position: int | None = None
    # Of the very draft that was drawn, of all that its pages depend on, and of its music alone.
    draft: str = ""
    key: str = ""
    music: str = ""
    # A hash of each page's pixels.
    prints: list[str] = []
    # The printed numbers of the measures that its last revision changed.
    changed: list[int] = []

    @property
    def title(self) -> str:
        return self.name or FULL_SCORE


class Dossier(msgspec.Struct, frozen=True, kw_only=True):
    """One piece. One that could not be prepared has no items, and a `failure`."""

    title: str
    source: str
    # Within the output folder. Empty where there is only one piece.
    folder: str
    # What tells it from other pieces of its title.
    movement: str = ""
    composer: str = ""
    engine: EngineInfo | None = None
    binding: Binding = "booklet"
    failure: str | None = None
    items: list[Item] = []
    # What was found in its music, and the mends that could not be kept.
    needs: list[Need] = []
    warnings: list[str] = []
    # The marks that people have added, in words.
    added: list[str] = []
    # Set where its score opens with a cover and a page of its instruments.
    forces: Instrumentation | None = None

    @property
    def heading(self) -> str:
        return ": ".join(filter(None, (self.title, self.movement)))

    @property
    def doubts(self) -> list[str]:
        """The slips in its music that are too often meant to be worth a warning."""
        return [need.message for need in self.needs if need.severity == "note"]

    @property
    def has_parts(self) -> bool:
        """Whether its players read from parts, and not from the score or versions of that."""
        return any(item.name and not all(r.version for r in item.roles) for item in self.items)

    @property
    def is_finished(self) -> bool:
        return not (self.failure or any(item.failure for item in self.items))

    @property
    def all_warnings(self) -> list[str]:
        """Its own and its documents', with one that several of those share said once."""
        about: dict[str, list[str]] = {}
        for item in self.items:
            for text in item.warnings:
                about.setdefault(text, []).append(item.name or "")
        own = (
            f"{words.listing(names)}: {text}" if all(names) else text
            for text, names in about.items()
        )
        return list(dict.fromkeys([*self.warnings, *own]))


def sheets_for(pages: int, *, booklet: bool = False) -> int:
    """Count the sheets that pages take when printed on both sides, or four to a folded sheet."""
    return math.ceil(pages / (4 if booklet else 2))


def as_texts(warnings: Sequence[Caution]) -> list[str]:
    """Write warnings for a report, without advice to call a tool that preparing has called."""
    passed_on = (each for each in warnings if each.kind not in ("next_step", "unlinked"))
    return list(dict.fromkeys(map(str, passed_on)))
