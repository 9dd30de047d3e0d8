"""How a plan asks what is drawn on pages."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from castoff.engraving import words
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.ink.excerpting import SHORT
from castoff.engraving.ink.marks import Mark
from castoff.engraving.ink.sheet import Sheet
from castoff.engraving.layout import Layout
from castoff.engraving.plan import LayOut, Plan, Question, Say, Sub, ask
from castoff.engraving.score.elements import Element, elements_of

# The most pages that are drawn at a time. Each batch costs a load, and batches run side by side.
BATCH = 12


@dataclass(frozen=True)
class Survey(Question[Sheet]):
    """Asks for the sheet of one page."""

    draft: Draft
    page: int
    # The pages that will be asked for next. Drawing them now saves loading the score again.
    next: Sequence[int] = ()


@dataclass(frozen=True)
class ReadPages(Question[list[Sheet]]):
    """Asks for the sheets of some pages, in order.

    `like` is a draft that should have the same systems, which spares laying this one out whole.
    The answer then stops before the first page on which that is not so. `skim` asks only what is
    drawn and on which staves: the sheets may then lack their marks and collisions.
    """

    draft: Draft
    pages: Sequence[int]
    like: Draft | None = None
    skim: bool = False


def batches(pages: Sequence[int], fewest_to_halve: int = SHORT + 1) -> list[Sequence[int]]:
    """Divide pages into even runs to be drawn together, two of them unless they are very few."""
    count = max(math.ceil(len(pages) / BATCH), 1 + (len(pages) >= fewest_to_halve))
    ends = [len(pages) * at // count for at in range(count + 1)]
    return [pages[start:end] for start, end in pairwise(ends) if start < end]


def read_into(
    sheets: dict[int, Sheet], draft: Draft, pages: Sequence[int], *, skim: bool = False
) -> list[Sub[None]]:
    """Make the plans that read these pages, each of which adds its sheets as they come."""

    def read(batch: Sequence[int]) -> Plan[None]:
        found = yield from ask(ReadPages(draft, batch, skim=skim))
        sheets.update((sheet.page, sheet) for sheet in found)
        yield Say(f"Read page {words.span(batch[0], batch[-1])}")

    return [Sub(read(batch)) for batch in batches(pages)]


def pages_of(layout: Layout, first: int, last: int) -> range:
    """Give the pages of these measures, with those of frames alone that open or close the score."""
    start = 1 if first == 1 else layout.system_of(first).page
    end = layout.page_count if last == layout.systems[-1].last else layout.system_of(last).page
    return range(start, end + 1)


def pages_of_element(layout: Layout, element: Element) -> range:
    """Give the pages on which an element may be drawn."""
    if element.type == "TEXT":  # A frame may be on any page between its neighbours'.
        return pages_of(layout, max(element.measure - 1, 1), element.measure)
    return range(layout.system_of(element.measure).page, layout.system_of(element.last).page + 1)


def locate(draft: Draft, element: Element) -> Plan[list[tuple[Mark, Sheet]]]:
    """Find where an element is drawn: once, or once for each segment, or nowhere."""
    layout = yield from ask(LayOut(draft))
    sheets = yield from ask(ReadPages(draft, pages_of_element(layout, element)))
    return [
        (m, sheet) for sheet in sheets for m in sheet.marks.values() if m.element.id == element.id
    ]


def unmatched(draft: Draft, layout: Layout, sheets: Sequence[Sheet]) -> list[Element]:
    """List the visible elements that start on these pages and were not found in their ink."""
    found = {mark.element.id for sheet in sheets for mark in sheet.marks.values()}
    pages = {sheet.page for sheet in sheets}

    def expected(element: Element) -> bool:
        if element.type == "TEXT":
            return pages >= {*pages_of_element(layout, element)}
        return layout.system_of(element.measure).page in pages

    return [e for e in elements_of(draft.shown) if e.visible and e.id not in found and expected(e)]
