"""Repairs what it safely can: first the breaks, which move everything, and then the marks."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from castoff.engraving import words
from castoff.engraving.ink.survey import pages_of_element
from castoff.engraving.layout import Layout
from castoff.engraving.placing import naming
from castoff.engraving.placing.settle import settle
from castoff.engraving.plan import LayOut, Offer, Outcome, Plan, Say, ask
from castoff.engraving.proof.checks import KINDS, run_checks
from castoff.engraving.proof.findings import Evidence, Finding, Kind
from castoff.engraving.proof.proofreading import Proofreading
from castoff.engraving.repair import by_breaks
from castoff.engraving.repair.by_marks import Nudging, Reasons
from castoff.engraving.repair.table import REPAIRS
from castoff.engraving.score.draft import Draft
from castoff.engraving.style.profiles import Profile

__all__ = ["Repaired", "repair"]

# A cure that changes the layout can leave work for another, but seldom for a third.
MOST_ROUNDS = 2
# For the progress: about how often a page is drawn, and how many layouts a recasting takes.
_DRAWINGS_A_PAGE, _RECASTING = 3, 8

NO_TIME = "There was no time left to repair it. Call again."
_NOT_WHOLE = (
    "Breaks are only changed, and marks added, when every page is repaired: leave out from_page."
)


@dataclass(frozen=True)
class Repaired:
    """What a repair cured, what it left and why, and the pages that it has not finished."""

    fixed: list[Finding]
    remaining: list[tuple[Finding, str]]
    pages_remaining: list[int]


def _errors(evidence: Evidence) -> Counter[str]:
    return Counter(f.kind for f in run_checks(evidence) if f.severity == "error")


class _Repairer:
    """One repair. `outcome` is never worse than the draft that it began with."""

    def __init__(
        self,
        draft: Draft,
        profile: Profile,
        kinds: Collection[Kind] | None,
        first_page: int,
        elements: Collection[str] | None,
    ) -> None:
        self._draft, self._profile, self._first_page = draft, profile, first_page
        self._elements = elements
        self._listed = kinds or KINDS
        self._kinds = kinds or [kind for kind, row in REPAIRS.items() if not row.unasked]
        self._reading: Proofreading | None = None
        self._start: Evidence | None = None
        # The start with the vital cures, to fall back on.
        self._floor: Evidence | None = None
        # The best that has been confirmed, which is that of a nudging for as long as one runs.
        self._best: Evidence | Nudging | None = None
        self._reasons: Reasons = {}
        self._warnings: list[str] = []
        self._redrafting = first_page == 1
        self._recast = self._finished = False

    def _wants(self, finding: Finding) -> bool:
        return finding.kind in self._kinds and finding.is_about(self._elements)

    def run(self) -> Plan[Outcome[Repaired]]:
        """Read the pages, mend their breaks, move their marks, and lay the result out."""
        yield Offer("Laying the score out", self.outcome, 1)
        layout = yield from ask(LayOut(self._draft, to_survey=True))
        pages = self._pages_of(layout)
        self._reading = Proofreading(self._draft, self._profile, pages)
        yield Offer("Checking the layout", self.outcome, _DRAWINGS_A_PAGE * len(pages) + _RECASTING)
        self._best = self._start = start = (yield from self._reading.run()).evidence
        if self._redrafting:
            start = yield from self._redraft(start, vital=True)
        self._floor, warnings = start, self._warnings
        best = (yield from self._redraft(start, vital=False)) if self._redrafting else start
        self._redrafting = False
        best = yield from self._nudge(best)
        if worse := _errors(best) - _errors(start):
            reason = f"Other breaks made more errors: {words.listing(worse)}."
            recast = {kind for kind, row in REPAIRS.items() if row.redraft and not row.vital}
            self._reasons |= {f.key: reason for f in run_checks(start, recast)}
            self._warnings, self._recast = warnings, False
            best = yield from self._nudge(start)
        self._best = yield from self._reread(best, best.draft)
        self._finished = True
        return self.outcome()

    def _pages_of(self, layout: Layout) -> list[int]:
        """List the pages to repair: from the first on, or only those of the elements named."""
        pages = range(layout.check_page(self._first_page), layout.page_count + 1)
        if self._elements is None:
            return list(pages)
        self._redrafting = False
        named = [naming.element_named(self._draft, name) for name in self._elements]
        return sorted({page for e in named for page in pages_of_element(layout, e)} & {*pages})

    def _reread(self, known: Evidence, draft: Draft) -> Plan[Evidence]:
        """Lay a draft out whole, and read again the pages that are not as `known` has them."""
        layout = yield from ask(LayOut(draft, to_survey=True))
        pages = self._pages_of(layout)
        reading = Proofreading(draft, self._profile, pages)
        reading.recall(known, layout)
        return (yield from reading.run()).evidence

    def _redraft(self, best: Evidence, *, vital: bool) -> Plan[Evidence]:
        """Try each cure that changes the layout, on all the findings that it serves."""
        most_pages, tried = best.layout.page_count, set()
        rows = (row for row in REPAIRS.values() if row.vital == vital)
        cures = list(dict.fromkeys(row.redraft for row in rows if row.redraft))
        for cure in cures * MOST_ROUNDS:
            served = [kind for kind, row in REPAIRS.items() if row.redraft is cure]
            findings = list(filter(self._wants, run_checks(best, served)))
            if not findings or (cure, best.draft.key) in tried:
                continue
            tried.add((cure, best.draft.key))
            for draft in (yield from cure(best, findings, most_pages))[:1]:
                yield Say("Checking the new layout")
                draft, warnings = yield from settle(best.draft, draft)
                self._best = best = yield from self._reread(best, draft)
                self._warnings = self._warnings + warnings
                self._recast |= cure is by_breaks.other_systems
                tried.add((cure, best.draft.key))
        return best

    def _nudge(self, evidence: Evidence) -> Plan[Evidence]:
        """Move the marks that are wanted, and any that new breaks have brought onto other ink."""
        old = {finding.key for finding in run_checks(self._start or evidence)}
        self._best = nudging = Nudging(
            evidence, lambda f: self._wants(f) or (f.severity == "error" and f.key not in old)
        )
        yield from nudging.run()
        self._reasons |= nudging.reasons
        return nudging.evidence

    def outcome(self) -> Outcome[Repaired]:
        """Describe the best that has been confirmed."""
        start, best = self._start, self._best
        if start is None or best is None:
            return self._unread()
        late = best.unfinished if isinstance(best, Nudging) else None
        reasons = self._reasons | (best.reasons if isinstance(best, Nudging) else {})
        best = best.evidence if isinstance(best, Nudging) else best
        floor = self._floor or best
        if not self._finished and _errors(best) - _errors(floor):
            best, late = floor, None  # New breaks have made errors that are yet to be cured.
        before, after = (self._listed_in(evidence) for evidence in (start, best))
        left = {finding.key for finding in after}
        fixed = [finding for finding in before if finding.key not in left]
        remaining = [(finding, self._reason(finding, reasons, late)) for finding in after]
        pages = sorted({finding.page for finding, reason in remaining if reason == NO_TIME})
        if not (self._finished or pages):
            pages = [best.layout.page_count]  # The whole has still to be laid out.
        counts = Counter(finding.kind for finding in fixed)
        did = "fixed " + ", ".join(f"{count} {kind}" for kind, count in counts.most_common())
        warnings = (self._warnings if best is not start else []) + _stopped(pages)
        result = Repaired(fixed, remaining, pages)
        return Outcome(best.draft, did, result, warnings, self._recast, best.layout)

    def _unread(self) -> Outcome[Repaired]:
        """Describe a repair that has not yet read all its pages."""
        proof = self._reading.so_far() if self._reading else None
        found = self._listed_in(proof.evidence) if proof else []
        late = proof.pages_remaining if proof else []
        pages = sorted({*late, *(finding.page for finding in found)}) or [self._first_page]
        result = Repaired([], [(finding, NO_TIME) for finding in found], pages)
        return Outcome(self._draft, "", result, _stopped(pages))

    def _listed_in(self, evidence: Evidence) -> list[Finding]:
        found = run_checks(evidence, self._listed)
        return [f for f in found if f.page >= self._first_page and f.is_about(self._elements)]

    def _reason(self, finding: Finding, reasons: Reasons, late: set[int] | None) -> str:
        """Say why a finding is left. `late` has the pages whose marks are still being moved."""
        row = REPAIRS[finding.kind]
        if row.unasked and finding.kind not in self._kinds:
            return row.unasked
        if row.redraft and self._first_page > 1 and not finding.marks:
            return _NOT_WHOLE
        moving = row.moves and finding.marks and (late is None or finding.page in late)
        if not self._finished and (moving or (row.redraft and late is None)):
            return NO_TIME
        return reasons.get(finding.key) or row.left


def _stopped(pages: Sequence[int]) -> list[str]:
    late = f"It stopped early, with work left on page {words.ranges(pages)}. Call again to go on."
    return [late] if pages else []


def repair(
    draft: Draft,
    profile: Profile,
    kinds: Collection[Kind] | None,
    first_page: int = 1,
    elements: Collection[str] | None = None,
) -> Plan[Outcome[Repaired]]:
    """Repair these kinds of fault from `first_page` on, or only the findings about `elements`."""
    return _Repairer(draft, profile, kinds, first_page, elements).run()
