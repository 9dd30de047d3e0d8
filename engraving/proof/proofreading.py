"""Gathers the evidence that the checks need, and runs them."""

from collections.abc import Collection, Sequence

from castoff.engraving.casting import probes
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.ink import excerpting
from castoff.engraving.ink.sheet import Sheet
from castoff.engraving.ink.survey import read_into
from castoff.engraving.layout import Layout, System
from castoff.engraving.plan import LayOut, Offer, Plan, Sub, Together, ask, converted, side_by_side
from castoff.engraving.proof.checks import CHECKS, KINDS, Proof, run_checks
from castoff.engraving.proof.findings import Evidence, Kind
from castoff.engraving.proof.page import fonts
from castoff.engraving.proof.page.earlier_evidence import recalled
from castoff.engraving.proof.page.inventory import inventory_of
from castoff.engraving.proof.page.screening import worth_measuring
from castoff.engraving.style.profiles import Profile, ProfileName, choose_profile

# For the progress: about how many layouts and drawn pages a part's check takes.
_COST_OF_A_PART = 5
# The engine is given so many batches of pages before anything else is begun.
_FIRST_DRAWINGS = 2


class Proofreading:
    """One reading of a draft. `so_far` reports on whatever evidence has come."""

    def __init__(
        self,
        draft: Draft,
        profile: Profile,
        pages: Sequence[int] | None = None,
        kinds: Collection[Kind] = KINDS,
    ) -> None:
        self._draft, self._profile, self._pages, self._kinds = draft, profile, pages, kinds
        self._needs = {need for check in CHECKS if check.kind in kinds for need in check.needs}
        self._draws = bool(self._needs & {"ink", "census"})
        self._layout: Layout | None = None
        # The systems whose fullness is wanted. None until that is known.
        self._doubtful: list[System] | None = None
        self._sheets: dict[int, Sheet] = {}
        self._fullness: dict[int, float] = {}
        self._missing_fonts: frozenset[str] = frozenset()

    def recall(self, known: Evidence, layout: Layout) -> None:
        """Start from the draft's layout, and from what still holds of an earlier draft's."""
        sheets, self._fullness = recalled(known, self._draft, layout)
        self._layout = layout
        self._sheets = {sheet.page: sheet for sheet in sheets}

    def run(self) -> Plan[Proof]:
        """Gather all the evidence, and report."""
        draft, needs = self._draft, self._needs
        layout = self._layout or (yield from ask(LayOut(draft, to_survey=self._draws)))
        self._layout = layout
        pages = self._wanted(layout)
        unread = [page for page in pages if self._draws and page not in self._sheets]
        plans = read_into(self._sheets, draft, unread, skim="ink" not in needs)
        plans.insert(_FIRST_DRAWINGS, Sub(self._read_document(layout)))
        systems = [s for s in layout.systems if s.page in pages and "fullness" in needs]
        if excerpting.can_excerpt(draft, layout):
            # The engine measures those that look sparse while the last pages are being read.
            yield Together([*plans, Sub(self._measure(layout, systems, early=True))])
            plans, systems = [], worth_measuring(self._evidence(layout), systems)
        self._doubtful = systems
        yield Together([Sub(self._measure(layout, systems)), *plans])
        return self._report(layout)

    def _measure(self, layout: Layout, systems: list[System], *, early: bool = False) -> Plan[None]:
        """Measure these systems' fullness, or `early` only those that are doubtful without ink."""
        if early:
            systems = worth_measuring(Evidence(self._draft, self._profile, layout), systems)
        unmeasured = [system for system in systems if system.first not in self._fullness]
        yield Together(probes.measure_systems(self._fullness, self._draft, layout, unmeasured))

    def _read_document(self, layout: Layout) -> Plan[None]:
        """Work out what the checks need of the document alone, while the engine draws."""
        if "fonts" in self._needs:
            self._missing_fonts = yield from fonts.missing(self._draft)
        run_checks(Evidence(self._draft, self._profile, layout), self._kinds)
        if self._draws:
            inventory_of(self._draft.shown)

    def so_far(self) -> Proof | None:
        """Report on the evidence that has come. None until the draft has been laid out."""
        return self._report(self._layout) if self._layout else None

    def _wanted(self, layout: Layout) -> Sequence[int]:
        if self._pages is None:
            return range(1, layout.page_count + 1)
        return [layout.check_page(page) for page in self._pages]

    def _evidence(self, layout: Layout) -> Evidence:
        sheets, fullness = dict(self._sheets), dict(self._fullness)
        read = [sheets[page] for page in sorted(sheets)]
        return Evidence(self._draft, self._profile, layout, read, fullness, self._missing_fonts)

    def _report(self, layout: Layout) -> Proof:
        evidence, pages = self._evidence(layout), self._wanted(layout)
        late = set(pages) - {sheet.page for sheet in evidence.sheets} if self._draws else set()
        if "fullness" in self._needs:
            doubtful = self._doubtful
            if doubtful is None:
                doubtful = worth_measuring(evidence, [s for s in layout.systems if s.page in pages])
            late |= {s.page for s in doubtful if s.first not in evidence.fullness}
        findings = [found for found in run_checks(evidence, self._kinds) if found.page in pages]
        return Proof(evidence, findings, sorted(late))


def proofread(
    draft: Draft,
    profile: Profile,
    pages: Sequence[int] | None = None,
    kinds: Collection[Kind] = KINDS,
) -> Plan[Proof]:
    """Check these pages, by default all, for these kinds of fault."""
    return Proofreading(draft, profile, pages, kinds).run()


def check(
    draft: Draft, profile: Profile, pages: Sequence[int] | None, kinds: Collection[Kind]
) -> Plan[Proof | None]:
    """Like `proofread`, but offering what has been found so far."""
    reading = Proofreading(draft, profile, pages, kinds)
    yield Offer("Laying the score out", reading.so_far, 1)
    layout = yield from ask(LayOut(draft, to_survey=True))
    yield Offer("Reading the pages", reading.so_far, len(pages or range(layout.page_count)) + 3)
    return (yield from reading.run())


def check_each(
    drafts: Sequence[Draft],
    profile: ProfileName | None,
    pages: Sequence[int] | None,
    kinds: Collection[Kind],
) -> Plan[list[Proof | None]]:
    """Check several documents side by side. One that there was no time to lay out gives None."""
    plans = [check(draft, choose_profile(draft, profile), pages, kinds) for draft in drafts]
    if len(plans) == 1:
        return (yield from converted(plans[0], lambda proof: [proof]))
    return (yield from side_by_side(plans, "Checking the parts", _COST_OF_A_PART * len(plans)))
