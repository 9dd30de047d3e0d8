"""The reports, each a web page that needs no other file. Their templates are in `data/reports/`."""

import base64
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from castoff.engraving import words
from castoff.engraving.concert.dossier import Dossier, Item, sheets_for
from castoff.engraving.concert.folders import Folder, Printing
from castoff.engraving.concert.part_files import within
from castoff.engraving.drafts.draft import MM_PER_INCH
from castoff.engraving.proof.needs import Need
from castoff.engraving.style import papers

if TYPE_CHECKING:
    import jinja2

CHECKED = (
    "Checked: the pages' layout, that each part and cue has the score's notes and marks, who gets "
    "which part, and the music for slips in bar lengths, repeats, keys, clefs, ranges, doubled "
    "lines, ties, directions, dynamics, lyrics and titles. Not checked: whether the score's own "
    "notes and words are what the composer meant."
)


class Left(NamedTuple):
    """A need, and where in the programme it is."""

    need: Need
    # From 1. None for one about the whole concert.
    piece: int | None
    # The name and position of its part, unless it is about the full score or the music.
    part: str | None = None
    position: int | None = None

    def is_in(self, item: Item) -> bool:
        """Whether it is in a document of its piece. A slip in the music is in several."""
        about = {self.need.instrument, *self.need.others} if self.part is None else set()
        return self.part == item.name or not about.isdisjoint(item.instruments)

    def parts_in(self, items: Sequence[Item]) -> list[str]:
        """Name all the parts that have a slip in the music, where its message names only some."""
        own = (item.name for item in items if item.name and self.is_in(item))
        return list(own) if self.need.others[2:] else []


class Reprint(msgspec.Struct, frozen=True, kw_only=True):
    """The pages of one file that differ from those printed before."""

    file: str
    # A player's folder or booklet has no piece.
    piece: int | None
    part: str | None
    pages: list[int]
    # As they are printed.
    measures: list[int] = []
    # The pages of the earlier file that lie past this one's end, and must be taken out.
    remove: list[int] = []


class Since(NamedTuple):
    """What somebody must print again who has the pages of one earlier run."""

    # Empty if that run's time is not known.
    when: str
    reprint: Sequence[Reprint]


def left_in(item: Item, left: Iterable[Left]) -> list[Left]:
    return [each for each in left if each.is_in(item)]


def counts_of(left: Iterable[Left]) -> dict[str, int]:
    return dict(Counter[str](each.need.severity for each in left))


@dataclass(frozen=True)
class Report:
    """All that the report of a directory says."""

    pieces: Sequence[Dossier]
    # Worst first.
    left: Sequence[Left]
    accepted: int = 0
    # None where it is about one piece.
    folders: Sequence[Folder] | None = None
    order: Sequence[Printing] = ()
    # The latest first.
    since: Sequence[Since] = ()
    title: str = ""
    # For each piece.
    warnings: Sequence[Sequence[str]] = ()

    @property
    def headline(self) -> str:
        counts = ", ".join(words.count(n, kind) for kind, n in counts_of(self.left).items())
        accepted = f", beside {self.accepted} accepted" if self.accepted else ""
        doubts = sum(len(piece.doubts) for piece in self.pieces)
        lesser = f" The report also lists {words.count(doubts, 'lesser doubt')}." if doubts else ""
        left = f"{counts or 'nothing that castoff found'}{accepted}"
        return f"Left for a person: {left}.{lesser} {CHECKED}"

    def of_piece(self, number: int) -> "Report":
        """Make the report that lies in one piece's own folder."""
        piece = self.pieces[number - 1]

        def inside(reprint: Sequence[Reprint]) -> list[Reprint]:
            return [
                msgspec.structs.replace(r, piece=1, file=r.file.removeprefix(f"{piece.folder}/"))
                for r in reprint
                if r.piece == number
            ]

        return Report(
            [msgspec.structs.replace(piece, folder="")],
            [each._replace(piece=1) for each in self.left if each.piece == number],
            since=[Since(when, inside(reprint)) for when, reprint in self.since],
            warnings=self.warnings[number - 1 : number],
        )


def paper_name(inches: Sequence[float], across: int = 1) -> str:
    """Name the sheet that holds so many pages of this size side by side."""
    width, height = inches[0] * across, inches[1]
    name = papers.name_of(width, height)
    size = f"{width * MM_PER_INCH:.0f} × {height * MM_PER_INCH:.0f} mm"
    return f"{name.upper() if len(name) == 2 else name.capitalize()} ({size})" if name else size


@cache
def _templates() -> "jinja2.Environment":
    import jinja2  # It takes a while to import, and only a report needs it.

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("castoff.data", "reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    templates.filters |= {"count": words.count, "ranges": words.ranges, "paper": paper_name}
    templates.filters["every_page"] = words.every_page
    templates.filters["base64"] = lambda data: base64.b64encode(data).decode()
    templates.globals |= {"sheets_for": sheets_for, "counts_of": counts_of, "left_in": left_in}
    templates.globals |= {"within": within}
    return templates


def render(template: str, **values: object) -> bytes:
    """Fill in a template. Every value is escaped."""
    return _templates().get_template(template).render(values).encode(errors="replace")


def write_report(report: Report) -> bytes:
    """Make the page for a concert, or for one piece."""
    warnings = report.warnings or [piece.all_warnings for piece in report.pieces]
    return render("prepared.html", report=replace(report, warnings=warnings), checked=CHECKED)
