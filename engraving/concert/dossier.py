"""What is known of a prepared piece. It is stored, so a new field needs a default."""

import math
from collections.abc import Sequence

import msgspec

from castoff.engraving.cautions import Caution
from castoff.engraving.layout import EngineInfo
from castoff.engraving.proof.findings import SEVERITIES, Severity
from castoff.engraving.score.part_edits import Binding


class Need(msgspec.Struct, frozen=True):
    """Something that is left for a person."""

    severity: Severity
    kind: str
    page: int
    no: int  # the measure, as printed
    message: str
    picture: bytes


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
    before: State | None = None
    after: State | None = None
    cues: int = 0
    # How many changes of each kind were made.
    changes: dict[str, int] = {}
    needs: list[Need] = []
    opens_on_the_left: bool = False
    booklet: str | None = None
    # After a revision, the pages that differ from those printed before.
    reprint: list[int] | None = None

    @property
    def title(self) -> str:
        return self.name or "Full score"

    def count(self, severity: Severity) -> int:
        return sum(need.severity == severity for need in self.needs)

    @property
    def gravity(self) -> tuple[int, ...]:
        """Sorts the worst first."""
        return (self.failure is None, *(-self.count(severity) for severity in SEVERITIES))


class Dossier(msgspec.Struct, frozen=True, kw_only=True):
    """One piece. One that could not be prepared has no items, and a `failure`."""

    title: str
    source: str
    # Within the output folder. Empty where there is only one piece.
    folder: str
    engine: EngineInfo | None = None
    binding: Binding = "booklet"
    failure: str | None = None
    items: list[Item] = []
    warnings: list[str] = []

    @property
    def is_finished(self) -> bool:
        return not (self.failure or any(item.failure for item in self.items))


def sheets_for(pages: int, *, booklet: bool = False) -> int:
    """Count the sheets that pages take when printed on both sides, or four to a folded sheet."""
    return math.ceil(pages / (4 if booklet else 2))


def said_once(warnings: Sequence[Caution]) -> list[str]:
    """Write warnings for a report, without repeats, or what a part shares with the whole piece."""
    distinct = dict.fromkeys(warnings)
    return [str(w) for w in distinct if not (w.about and Caution(w.kind, w.text) in distinct)]
