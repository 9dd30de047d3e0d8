"""How a plan asks what is drawn on pages."""

from collections.abc import Sequence
from dataclasses import dataclass

from castoff.engraving.ink.marks import Mark
from castoff.engraving.ink.sheet import Sheet
from castoff.engraving.layout import Layout
from castoff.engraving.plan import InTime, LayOut, Plan, Question, Say, ask
from castoff.engraving.score.draft import Draft
from castoff.engraving.score.elements import Element, elements_of

# Pages are drawn this many at a time, so that a score that is too long still gives some.
BATCH = 32


@dataclass(frozen=True)
class Survey(Question[Sheet]):
    """Asks for the sheet of one page."""

    draft: Draft
    page: int
    # The pages that will be asked for next. Drawing them now saves loading the score again.
    next: Sequence[int] = ()


def survey(draft: Draft, pages: Sequence[int], reserve: float = 0.0) -> Plan[list[Sheet]]:
    """As many of these pages, in order, as there is time for."""
    sheets: list[Sheet] = []
    for at, page in enumerate(pages):
        if at and not at % BATCH:
            yield Say(f"Read {at} of {len(pages)} pages")
        question = Survey(draft, page, pages[at + 1 : at + BATCH])
        if (sheet := (yield from ask(InTime(question, reserve)))) is None:
            break
        sheets.append(sheet)
    return sheets


def pages_of(layout: Layout, first: int, last: int) -> range:
    """Give the pages of these measures, with those of frames alone that open or close the score."""
    start = 1 if first == 1 else layout.system_of(first).page
    end = layout.page_count if last == layout.systems[-1].last else layout.system_of(last).page
    return range(start, end + 1)


def locate(draft: Draft, element: Element) -> Plan[list[tuple[Mark, Sheet]]]:
    """Find where an element is drawn: once, or once for each segment, or nowhere."""
    layout = yield from ask(LayOut(draft))
    pages = range(layout.system_of(element.measure).page, layout.system_of(element.last).page + 1)
    if element.type == "TEXT":  # A frame may be on any page between its neighbours'.
        pages = pages_of(layout, max(element.measure - 1, 1), element.measure)
    found = []
    for at, page in enumerate(pages):
        sheet = yield from ask(Survey(draft, page, pages[at + 1 :]))
        found += [(mark, sheet) for mark in sheet.marks.values() if mark.element.id == element.id]
    return found


def unmatched(draft: Draft, layout: Layout, sheets: Sequence[Sheet]) -> list[Element]:
    """List the visible elements that start on these pages and were not found in their ink."""
    found = {mark.element.id for sheet in sheets for mark in sheet.marks.values()}
    pages = {sheet.page for sheet in sheets}

    def expected(element: Element) -> bool:
        if element.type == "TEXT":
            return pages >= {*pages_of(layout, max(element.measure - 1, 1), element.measure)}
        return layout.system_of(element.measure).page in pages

    return [
        e for e in elements_of(draft.document) if e.visible and e.id not in found and expected(e)
    ]
