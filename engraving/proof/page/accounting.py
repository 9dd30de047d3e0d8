"""Compares a document's inventory with the ink of its pages, to find what was not drawn."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.ink import colours
from castoff.engraving.ink.marks import UNTINTED, type_of
from castoff.engraving.ink.sheet import Sheet
from castoff.engraving.ink.survey import pages_of
from castoff.engraving.layout import Layout, System
from castoff.engraving.proof.page.inventory import Inventory, Item, inventory_of
from castoff.engraving.score.elements import Element, elements_of

# These may be glyphs, which some engines draw black.
_UNTINTED = UNTINTED | {"LaissezVib", "Vibrato"}


class Absence(NamedTuple):
    """Something that should be on a page, and is not."""

    noun: str
    page: int
    measure: int
    # None for what stands in a frame.
    staff: int | None
    number: int = 1
    element: Element | None = None


def _absence(item: Item, page: int, number: int = 1) -> Absence:
    if element := item.element:
        staff = None if element.type == "TEXT" else item.staff
        return Absence(element.kind.noun, page, item.measure, staff, number, element)
    noun = colours.SIGNS.get(item.kind, item.kind.lower())
    return Absence(noun, page, item.measure, item.staff, number)


def _may_lack_its_colour(item: Item) -> bool:
    """Whether this may be drawn without any ink of its own colour."""
    return item.element.kind.segment == "Segment" if item.element else item.kind in _UNTINTED


def _has_drawn_twin(item: Item, items: Sequence[Item], sheet: Sheet) -> bool:
    """Whether this is a lower staff's copy of a mark for everyone, which MuseScore draws once."""
    own = item.element
    return (own is not None and item.for_all and item.staff > 1) and any(
        other.element is not None
        and (other.kind, other.measure, other.element.text) == (item.kind, item.measure, own.text)
        and other.colour in sheet.census.colours
        for other in items
    )


class _Audit:
    """One comparison, of whichever pages have been read."""

    def __init__(self, draft: Draft, layout: Layout, sheets: Mapping[int, Sheet]) -> None:
        self._draft, self._layout, self._sheets = draft, layout, sheets
        self._stock: Inventory = inventory_of(draft.shown)

    def _around(self, first: int, last: int) -> list[Sheet] | None:
        """Give the sheets from one measure's to another's. None unless all have been read."""
        count = self._draft.measure_count
        pages = pages_of(self._layout, min(max(first, 1), count), min(max(last, 1), count))
        read = [self._sheets[page] for page in pages if page in self._sheets]
        return read if len(read) == len(pages) else None

    def page(self, sheet: Sheet) -> Iterator[Absence]:
        """Find what the systems of one page lack."""
        heads = Counter(sheet.census.shapes)
        marked = {mark.element.id for mark in sheet.marks.values()}
        spare = self._spare_shapes(sheet)
        for system in self._layout.on_page(sheet.page):
            measures = range(system.first, system.last + 1)
            items = [item for at in measures for item in self._stock.items.get(at, ())]
            drawn, lost = self._staves(sheet, system, items)
            yield from (Absence("staff", sheet.page, at, staff) for staff, at in lost.items())
            for item in items:
                # A pedal line serves both hands, and so is missed with an empty staff too.
                outlasts = item.kind == "PEDAL" or (item.for_all and item.staff == 1)
                if item.staff not in drawn and (item.staff in lost or not outlasts):
                    continue
                if item.kind in ("Note", "Accidental"):
                    heads[item.kind, item.colour] -= item.number
                    if (
                        short := min(-heads[item.kind, item.colour], item.number)
                    ) > 0 and not self._is_excused(item):
                        yield _absence(item, sheet.page, short)
                elif not (
                    item.colour in sheet.census.colours
                    or (item.element and item.element.id in marked)
                    or self._is_excused(item)
                    or _has_drawn_twin(item, items, sheet)
                ):
                    spare[item.kind] -= 1
                    if spare[item.kind] < 0 or not _may_lack_its_colour(item):
                        yield _absence(item, sheet.page)

    def _spare_shapes(self, sheet: Sheet) -> Counter[str]:
        """Count, by type, the shapes without their own colour that nothing found accounts for.

        MuseScore 4.0 does not colour a line's words or glyph, and a short line is no more.
        """
        elements, spare = elements_of(self._draft.shown), Counter[str]()
        measures = (at for s in sheet.setting.systems for at in range(s.first, s.last + 1))
        own = {(i.kind, i.colour) for at in measures for i in self._stock.items.get(at, ())}
        for (name, colour), count in sheet.census.shapes.items():
            if (tag := name.removesuffix("Segment")) in _UNTINTED:
                spare[tag] += count * ((tag, colour) not in own)
            elif tag != name and not 0 < colour <= len(elements):
                spare[type_of(name)] += count
        coloured = {elements[c - 1] for c in sheet.census.colours if 0 < c <= len(elements)}
        found = {mark.element for mark in sheet.marks.values()}
        spare.subtract(e.type for e in found if e.text or e not in coloured)
        return spare

    def _staves(
        self, sheet: Sheet, system: System, items: Sequence[Item]
    ) -> tuple[set[int], dict[int, int]]:
        """Find a system's drawn staves, and the first measure with notes on each of the others.

        A staff with no notes may be hidden for that reason, with whatever is on it.
        """
        drawn = {staff.number for staff in sheet.staves if staff.system.first == system.first}
        lost: dict[int, int] = {}
        for item in items:
            if item.kind == "Note" and item.staff not in drawn:
                lineless = not self._stock.staves[item.staff].has_lines
                if lineless and item.colour in sheet.census.colours:
                    drawn.add(item.staff)
                else:
                    lost.setdefault(item.staff, item.measure)
        return drawn, {staff: at for staff, at in lost.items() if staff not in drawn}

    def _is_excused(self, item: Item) -> bool:
        """Whether something that has no ink on its page is meant to have none."""
        # There it is a courtesy, which a section's end or the style may leave out.
        if item.trailing and self._layout.system_of(item.measure).last == item.measure:
            return True
        if item.kind in ("Rest", "Clef"):  # A multimeasure rest makes its own.
            box = self._layout.box_of(item.measure)
            return box.first < box.last
        if item.kind == "TimeSig":  # A large one stands for several staves'.
            return self._draft.raw_style("timeSigPlacement") != "normal"
        # Early music may be set with one note where modern notation ties two over a barline.
        return (item.kind == "Tie" or item.tied) and bool(self._draft.number("crossMeasureValues"))

    def frame_texts(self) -> Iterator[Absence]:
        for item in self._stock.frame_texts:
            # An engine does not say which page a frame is on.
            sheets = self._around(item.measure - 1, item.measure)
            if sheets and not any(item.colour in sheet.census.colours for sheet in sheets):
                yield _absence(item, self._layout.system_of(item.measure).page)

    def pictures(self) -> Iterator[Absence]:
        """Pictures take no colour, so they are counted. A drawing is any number of shapes."""
        taken = Counter[int]()
        for _, first, last, vector in self._stock.pictures:
            if not (sheets := self._around(first, last)):
                continue
            if vector:
                found = [s for s in sheets if s.census.classes["Image"] > s.census.bitmaps]
            else:
                found = [s for s in sheets if s.census.bitmaps > taken[s.page]]
                taken.update(sheet.page for sheet in found[:1])
            if not found:
                measure = max(first, 1)
                yield Absence("picture", self._layout.system_of(measure).page, measure, None)


def absences(draft: Draft, layout: Layout, sheets: Sequence[Sheet]) -> list[Absence]:
    """List what should be on these pages and is not in their ink."""
    if not sheets:
        return []
    audit = _Audit(draft, layout, {sheet.page: sheet for sheet in sheets})
    found = [absence for sheet in sheets for absence in audit.page(sheet)]
    return [*audit.frame_texts(), *audit.pictures(), *found]
