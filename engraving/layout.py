"""Where an engine put the measures. Lengths are in sp from the page's top left corner."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import msgspec

from castoff.engraving.drafts.draft import MM_PER_INCH, Draft
from castoff.engraving.errors import EngineFailed, InvalidArgument
from castoff.engraving.geometry import page_geometry
from castoff.engraving.releases import Abilities, abilities_of
from castoff.engraving.score import xml

# In sp: how far the rounding of an engine's positions can put a system past the paper's edge.
EDGE_ROUNDING = 0.1


class EngineInfo(msgspec.Struct, frozen=True):
    """Which engine laid something out."""

    name: Literal["studio", "embedded"]
    version: str

    @property
    def release(self) -> tuple[int, ...]:
        return tuple(int(step) for step in self.version.split(".")[:2])

    @property
    def abilities(self) -> Abilities:
        return abilities_of(self.release)

    @property
    def has_locks(self) -> bool:
        return self.abilities.locks

    @property
    def file_version(self) -> int:
        """The version of the files that this release saves, which are the newest that it opens."""
        major, minor = self.release
        return 100 * major + 10 * minor


class Placed(NamedTuple):
    """A measure or multimeasure rest as an engine reports it: in inches, pages from 1."""

    page: int
    x: float
    y: float
    w: float
    h: float


@dataclass(frozen=True)
class Measured:
    """An engine's raw answer about a draft: its pages, and a box for each measure."""

    page_count: int
    placed: list[Placed]
    # False for a score that was edited while loaded, whose positions can drift.
    fresh: bool = True


@dataclass(frozen=True, slots=True)
class Box:
    """A measure, or all the measures of a multimeasure rest, across every staff."""

    first: int
    last: int
    x: float
    w: float


@dataclass(frozen=True, slots=True)
class System:
    """One line of music across all its staves."""

    page: int
    y: float  # of the top staff's top line
    h: float
    boxes: tuple[Box, ...]

    @property
    def first(self) -> int:
        return self.boxes[0].first

    @property
    def last(self) -> int:
        return self.boxes[-1].last

    @property
    def left(self) -> float:
        return self.boxes[0].x

    @property
    def right(self) -> float:
        return self.boxes[-1].x + self.boxes[-1].w

    @property
    def bottom(self) -> float:
        return self.y + self.h


@dataclass(frozen=True)
class Layout:
    """A draft's systems and pages, as an engine confirmed them."""

    page_count: int
    systems: tuple[System, ...]
    width: float
    height: float
    fresh: bool = True

    @cached_property
    def boxes(self) -> list[Box]:
        return [box for system in self.systems for box in system.boxes]

    @property
    def measure_pages(self) -> list[int]:
        """The page of each measure, in order."""
        return [
            system.page for system in self.systems for _ in range(system.first, system.last + 1)
        ]

    def system_of(self, measure: int) -> System:
        return self.systems[bisect_right(self.systems, measure, key=lambda s: s.first) - 1]

    def box_of(self, measure: int) -> Box:
        return self.boxes[bisect_right(self.boxes, measure, key=lambda box: box.first) - 1]

    def on_page(self, page: int) -> list[System]:
        return [system for system in self.systems if system.page == page]

    def sets_like(self, other: "Layout", page: int) -> bool:
        """Whether a page has the same measures on the same systems in both."""
        ours, theirs = ([(s.first, s.last) for s in each.on_page(page)] for each in (self, other))
        return ours == theirs and page <= min(self.page_count, other.page_count)

    def check_page(self, page: int) -> int:
        """Return the page's number, or refuse it if there is no such page."""
        if not 1 <= page <= self.page_count:
            raise InvalidArgument(f"There is no page {page}. Send 1 to {self.page_count}.")
        return page

    @property
    def pages_off_paper(self) -> list[int]:
        return sorted(
            {
                s.page
                for s in self.systems
                if s.bottom > self.height or s.right > self.width + EDGE_ROUNDING
            }
        )


def read_mpos(data: bytes, units_per_inch: float) -> list[Placed]:
    """Read MuseScore's list of measure positions."""
    return [
        Placed(
            int(box.attrib["page"]) + 1,
            *(float(box.attrib[name]) / units_per_inch for name in ("x", "y", "sx", "sy")),
        )
        for box in xml.parse(data, "The list of measure positions").iterfind("elements/element")
    ]


def spans(measure_count: int, rests: Mapping[int, int]) -> list[tuple[int, int]]:
    """List the first and last measure of each box, given the multimeasure rests."""
    found, first = [], 1
    while first <= measure_count:
        last = min(max(rests.get(first, first), first), measure_count)
        found.append((first, last))
        first = last + 1
    return found


def arrange(draft: Draft, measured: Measured, boxes: Sequence[tuple[int, int]]) -> Layout:
    """Group an engine's boxes into systems, in sp. `boxes` says which measures each holds."""
    if len(boxes) != len(measured.placed):
        raise EngineFailed(
            f"The engine placed {len(measured.placed)} measures where the score has {len(boxes)}."
        )
    scale, paper = MM_PER_INCH / draft.spatium, page_geometry(draft, 1).paper
    rows: list[tuple[Placed, list[Box]]] = []
    for (first, last), at in zip(boxes, measured.placed, strict=True):
        if not rows or (at.page, at.y) != (rows[-1][0].page, rows[-1][0].y):
            rows.append((at, []))
        rows[-1][1].append(Box(first, last, at.x * scale, at.w * scale))
    return Layout(
        measured.page_count,
        tuple(System(at.page, at.y * scale, at.h * scale, tuple(row)) for at, row in rows),
        paper.width,
        paper.height,
        measured.fresh,
    )
