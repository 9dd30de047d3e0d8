"""Turns the shapes of a coloured page into its staves and its marks."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.geometry import Rect, around
from castoff.engraving.ink import colours
from castoff.engraving.ink.svg import Shape
from castoff.engraving.layout import Layout, System
from castoff.engraving.score.elements import KINDS, Element, elements_of

# MuseScore 4.0 draws a wavy fall or an empty fretboard in the colour of whatever came before.
UNTINTED = frozenset({"ChordLine", "FretDiagram"})
# It also lets the colour of a dashed slur run on into these.
_NEVER_MARKS = UNTINTED | {"BarLine", "Stem", "StemSlash", "LedgerLine", "Bracket", "StaffLines"}
_HYPHENS = ("LyricsLineSegment", "PartialLyricsLineSegment")
_LINES = frozenset(kind.type for kind in KINDS.values() if kind.segment == "Segment")
# How near a line's words stand to the line, in sp.
_BESIDE = 2.0
# In sp. Words further than this from every line's start belong to none.
_ASTRAY = 12.0


@dataclass(frozen=True, slots=True, eq=False)
class Staff:
    """One staff of one system."""

    number: int
    system: System
    rect: Rect

    def distance(self, rect: Rect) -> float:
        """The height of the gap between them, which is negative where they overlap."""
        return max(self.rect.top - rect.bottom, rect.top - self.rect.bottom)


@dataclass(frozen=True, slots=True)
class Mark:
    """An element as it is drawn, or one segment of a line."""

    element: Element
    segment: int | None
    page: int
    rect: Rect
    staff: Staff | None  # a frame's text has none

    @property
    def id(self) -> str:
        return self.element.id + ("" if self.segment is None else f".{self.segment}")

    @property
    def type(self) -> str:
        return self.element.type

    @property
    def measure(self) -> int:
        first = self.staff.system.first if self.staff else 1
        return max(self.element.measure, first)

    @property
    def below(self) -> bool:
        return self.staff is not None and self.rect.y > self.staff.rect.y


@dataclass(frozen=True)
class Setting:
    """All that a page's marks depend on besides its SVG."""

    page: int
    width: float
    height: float
    systems: tuple[System, ...]
    # For each line that began on an earlier page, how many segments it has had.
    carried: tuple[tuple[str, int], ...]


def system_starts(layout: Layout, element: Element) -> list[int]:
    """List the first measure of each of a line's segments after the first."""
    return [s.first for s in layout.systems if element.measure < s.first <= element.last]


def setting_of(draft: Draft, layout: Layout, page: int) -> Setting:
    """Gather what one page's marks depend on."""
    systems = layout.on_page(page)
    first = systems[0].first if systems else 0
    carried = tuple(
        (element.id, system_starts(layout, element).index(first) + 1)
        for element in elements_of(draft.document)
        if element.measure < first <= element.last
    )
    return Setting(page, layout.width, layout.height, tuple(systems), carried)


@cache
def type_of(name: str) -> str:
    """Turn a shape's name into a type: TieSegment is TIE."""
    if name == "TextLineSegment":
        return KINDS["TextLine"].type
    return re.sub("(?<=.)(?=[A-Z])", "_", name.removesuffix("Segment")).upper()


def find_staves(shapes: Sequence[Shape], systems: Sequence[System]) -> list[Staff]:
    """Gather the staff lines of a page into staves."""
    lines: dict[tuple[int, int], list[Rect]] = defaultdict(list)
    for shape in shapes:
        if shape.name == "StaffLines" and systems and (number := colours.staff_of(shape.colour)):
            box = shape.box
            nearest = min(range(len(systems)), key=lambda at: _gap(systems[at], box.y))
            lines[nearest, number].append(Rect(box.left, box.y, box.right, box.y))
    return [Staff(n, systems[at], around(rects)) for (at, n), rects in sorted(lines.items())]


def _gap(system: System, y: float) -> float:
    return max(system.y - y, y - system.bottom)


class _Sorter:
    """Gives each shape to its mark."""

    def __init__(self, elements: Sequence[Element], setting: Setting, staves: Sequence[Staff]):
        self._elements, self._setting = elements, setting
        self._systems = [(s, [t for t in staves if t.system is s]) for s in setting.systems]
        self.owned: dict[tuple[Element, Staff | None], list[Shape]] = defaultdict(list)

    def homes(self, element: Element) -> list[Staff]:
        """Find an element's staff in each system where it may be drawn.

        A hidden staff's marks go to another.
        """
        found = []
        for system, staves in self._systems:
            if element.measure <= system.last and system.first <= element.last:
                own = [staff for staff in staves if staff.number >= element.staff]
                found += (own or staves[::-1])[:1]
        return found

    def by_colour(self, shape: Shape) -> tuple[Element, Staff | None] | None:
        """Find the element and staff that a shape's colour names."""
        if not 0 < shape.colour <= len(self._elements):
            return None
        if shape.name in _NEVER_MARKS or shape.name in _HYPHENS:
            return None
        element = self._elements[shape.colour - 1]
        if element.type == "TEXT":
            return element, None
        homes = self.homes(element)
        return (element, min(homes, key=lambda s: s.distance(shape.box))) if homes else None

    def by_place(self, shape: Shape) -> tuple[Element, Staff | None] | None:
        """Find the line that some black words belong to, by where they stand.

        MuseScore 4.0 does not colour a line's words.
        """
        kind, box = type_of(shape.name), shape.box
        best, least = None, _ASTRAY
        for element in self._elements:
            for staff in self.homes(element) if element.type == kind and element.visible else ():
                if drawn := self.owned.get((element, staff)):
                    rect = around([other.box for other in drawn])
                    across = max(rect.left - box.right, box.left - rect.right, 0)
                    cost = across + max(rect.top - box.y, box.y - rect.bottom, 0)
                    cost = cost if cost < _BESIDE else least
                else:
                    start = next(b for b in staff.system.boxes if b.last >= element.measure)
                    across = max(start.x - box.right, box.left - start.x - start.w, 0)
                    cost = (
                        _BESIDE / 2 + across + max(staff.distance(box), 0) + (box.y < staff.rect.y)
                    )
                if cost < least:
                    best, least = (element, staff), cost
        return best

    def segment(self, element: Element, staff: Staff | None) -> int | None:
        """Number the segment that a line has on this staff."""
        if element.kind.segment is None or staff is None:
            return None
        earlier = dict(self._setting.carried).get(element.id, 0)
        return earlier + self.homes(element).index(staff)


def find_marks(
    shapes: Sequence[Shape], elements: Sequence[Element], setting: Setting, staves: Sequence[Staff]
) -> Iterator[tuple[Mark | None, list[Shape]]]:
    """Yield each mark with its shapes, and each other shape by itself."""
    sorter = _Sorter(elements, setting, staves)
    words = []
    for shape in shapes:
        if key := sorter.by_colour(shape):
            sorter.owned[key].append(shape)
        elif not shape.colour and shape.filled and type_of(shape.name) in _LINES:
            words.append(shape)
        else:
            yield None, [shape]
    for shape in words:
        if key := sorter.by_place(shape):
            sorter.owned[key].append(shape)
        else:
            yield None, [shape]
    for (element, staff), own in sorter.owned.items():
        rect = around([shape.box for shape in own])
        yield Mark(element, sorter.segment(element, staff), setting.page, rect, staff), own
