"""What is drawn in a part of a score: some pages or measures, some types, one staff."""

from collections.abc import Sequence
from dataclasses import dataclass

from castoff.engraving import words
from castoff.engraving.casting import probes
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.ink.marks import Mark
from castoff.engraving.ink.sheet import Collision, Sheet
from castoff.engraving.ink.survey import pages_of, read_into, unmatched
from castoff.engraving.layout import EngineInfo, Layout, System
from castoff.engraving.placing import naming, picturing
from castoff.engraving.plan import EngineWarnings, LayOut, Offer, Plan, Together, WhichEngine, ask


@dataclass(frozen=True)
class Scope:
    """A checked range of measures and pages, with any types and staff."""

    first: int
    last: int
    pages: range
    types: frozenset[str] | None
    staff: int | None

    def wants(self, kind: str, staff: int, first: int, last: int) -> bool:
        """Whether something of this type, staff and measures is in scope."""
        chosen = (self.types is None or kind in self.types) and self.staff in (None, staff)
        return chosen and first <= self.last and self.first <= last

    def has_mark(self, mark: Mark) -> bool:
        last = min(mark.element.last, mark.staff.system.last) if mark.staff else mark.measure
        return self.wants(mark.type, mark.element.staff, mark.measure, last)

    def has_collision(self, hit: Collision) -> bool:
        return any(self.wants(m.type, m.element.staff, hit.measure, hit.measure) for m in hit.marks)

    def has_system(self, system: System) -> bool:
        return system.page in self.pages and system.first <= self.last and self.first <= system.last


@dataclass(frozen=True)
class Wanted:
    """A scope as a caller gives it. None means no limit."""

    first: int | None = None
    last: int | None = None
    page: int | None = None
    types: Sequence[str] | None = None
    staff: int | None = None


@dataclass(frozen=True)
class Inspection:
    """What was found in a scope."""

    scope: Scope
    layout: Layout
    sheets: list[Sheet]
    # Of each system that was measured, by its first measure.
    fullness: dict[int, float]
    # The ids of the visible elements in scope that were not found in the ink.
    unmatched: list[str]
    engine: EngineInfo
    warnings: list[Caution]
    pictures: Sequence[picturing.Drawn] = ()


def _type(name: str) -> str:
    return picturing.TYPE if name.strip().upper() == picturing.TYPE else naming.check_type(name)


def _scope(draft: Draft, layout: Layout, wanted: Wanted) -> Scope:
    """Check what a caller wants against the layout."""
    first, last = draft.check_measures(wanted.first, wanted.last)
    naming.check_staff(draft, wanted.staff)
    pages = pages_of(layout, first, last)
    if wanted.page is not None:
        if layout.check_page(wanted.page) not in pages:
            raise InvalidArgument(
                f"Measures {words.span(first, last)} are on page "
                f"{words.span(pages[0], pages[-1])}, not {wanted.page}. Send one or the other."
            )
        pages = range(wanted.page, wanted.page + 1)
    types = None if wanted.types is None else frozenset(map(_type, wanted.types))
    return Scope(first, last, pages, types, wanted.staff)


def inspect(draft: Draft, wanted: Wanted) -> Plan[Inspection]:
    """Read the pages in scope, and measure how full their systems are."""
    layout = yield from ask(LayOut(draft))
    scope = _scope(draft, layout, wanted)
    engine, cautions = (yield from ask(WhichEngine())), (yield from ask(EngineWarnings(draft)))
    sheets: dict[int, Sheet] = {}
    fullness: dict[int, float] = {}
    pictures: list[picturing.Drawn] = []

    def so_far() -> Inspection:
        read, warnings = [sheet for _, sheet in sorted(dict(sheets).items())], list(cautions)
        if left := sorted(set(scope.pages) - {sheet.page for sheet in read}):
            warnings.append(
                Caution(
                    "unfinished",
                    f"There was no time to read page {words.ranges(left)}, so their elements "
                    "and overlaps are missing. Call again, or send page.",
                )
            )
        lost = [
            element.id
            for element in unmatched(draft, layout, read)
            if scope.wants(element.type, element.staff, element.measure, element.measure)
        ]
        return Inspection(scope, layout, read, dict(fullness), lost, engine, warnings, [*pictures])

    yield Offer("Reading the pages", so_far, len(scope.pages) + 2)
    measuring = probes.measure_into(fullness, draft, layout, scope.pages)
    yield Together(measuring + read_into(sheets, draft, scope.pages))
    illustrated = {page for page, sheet in sheets.items() if sheet.pictures}
    for picture in picturing.shown_in(draft) if illustrated else ():
        near = illustrated.intersection(picturing.pages_near(layout, picture))
        if near and scope.wants(picturing.TYPE, scope.staff or 1, picture.first, picture.last):
            drawn = yield from picturing.find(draft, picture.id)
            pictures += [drawn] if drawn and drawn.page in scope.pages else []
    return so_far()
