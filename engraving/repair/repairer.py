"""Repairs what it safely can: first the breaks, which move everything, and then the marks."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from castoff.engraving import words
from castoff.engraving.placing.settle import settle
from castoff.engraving.plan import InTime, LayOut, Outcome, Plan, Say, Sub, ask
from castoff.engraving.proof.checks import KINDS, proofread, run_checks
from castoff.engraving.proof.findings import Evidence, Finding, Kind
from castoff.engraving.repair import by_breaks
from castoff.engraving.repair.by_marks import NO_TIME, Nudging, Reasons
from castoff.engraving.repair.table import REPAIRS
from castoff.engraving.score.draft import Draft
from castoff.engraving.style.profiles import Profile

# Seconds of the search: the first reading leaves time to repair, and the repairs time to reply.
AFTER_READING = 20.0
AFTER_REPAIRS = 2.0
# Past this many pages a recasting can take the whole call, so a sparse page waits for the marks.
LONG = 24


@dataclass(frozen=True)
class Repaired:
    fixed: list[Finding]
    remaining: list[tuple[Finding, str]]
    pages_remaining: list[int]


def _errors(findings: Sequence[Finding]) -> Counter[str]:
    return Counter(finding.kind for finding in findings if finding.severity == "error")


class _Repairer:
    """`best` is always a draft that the engine has confirmed to be no worse."""

    def __init__(
        self,
        evidence: Evidence,
        kinds: Collection[Kind],
        *,
        whole: bool,
        elements: Collection[str] | None,
    ) -> None:
        self.best = evidence
        self.reasons: Reasons = {}
        self.warnings: list[str] = []
        self.finished = True
        self.recast = False
        self._kinds, self._whole, self._elements = kinds, whole, elements
        self._most_pages = evidence.layout.page_count

    def run(self) -> Plan[None]:
        """Goes round until nothing changes, so that a second call has nothing to do."""
        nudged = None
        if self._most_pages > LONG and not self._wanted("crowded_system", "stray_system"):
            self.best = yield from self._nudge(self.best, self._kinds)
            nudged = self.best.draft.key
        while self.finished:
            start = self.best.draft.key
            if self._whole:  # Other breaks change every later page, so all must have been read.
                yield from self._redraft()
            if nudged != self.best.draft.key:
                self.best = yield from self._nudge(self.best, self._kinds)
                nudged = self.best.draft.key
            if start == nudged:
                return

    def _wanted(self, *kinds: Kind) -> list[Finding]:
        found = run_checks(self.best, [kind for kind in kinds if kind in self._kinds])
        return [finding for finding in found if finding.is_about(self._elements)]

    def _nudge(self, evidence: Evidence, kinds: Collection[Kind]) -> Plan[Evidence]:
        nudging = Nudging(evidence, kinds, AFTER_REPAIRS, self._elements)
        yield from nudging.run()
        self.reasons |= nudging.reasons
        self.finished &= nudging.finished
        return nudging.evidence

    def _read(self, draft: Draft) -> Plan[tuple[Evidence, list[str]] | None]:
        draft, warnings = yield from settle(self.best.draft, draft)
        proof = yield from proofread(draft, self.best.profile, reserve=AFTER_REPAIRS)
        return None if proof.pages_remaining else (proof.evidence, warnings)

    def _try(self, draft: Draft, findings: Sequence[Finding]) -> Plan[bool]:
        """Takes a draft with other breaks, unless it has more errors once its marks are moved."""
        yield Say("Checking the new layout")
        read = yield InTime(Sub(self._read(draft)), AFTER_REPAIRS)
        if read is None:
            self.finished = False
            return False
        evidence, warnings = read
        old = _errors(run_checks(self.best))
        if _errors(run_checks(evidence)) - old:
            evidence = yield from self._nudge(evidence, {*self._kinds, "collision", "off_page"})
        if worse := _errors(run_checks(evidence)) - old:
            reason = f"Other breaks made more errors: {words.listing(worse)}."
            self.reasons |= {finding.key: reason for finding in findings}
            return False
        self.best = evidence
        self.warnings += warnings
        return True

    def _redraft(self) -> Plan[None]:
        """Try each cure that changes the layout, on all the findings that it serves."""
        for cure in dict.fromkeys(row.redraft for row in REPAIRS.values() if row.redraft):
            findings = self._wanted(*(k for k, row in REPAIRS.items() if row.redraft is cure))
            if not findings or not self.finished:
                continue
            offers = Sub(cure(self.best, findings, self._most_pages))
            drafts = yield from ask(InTime(offers, AFTER_REPAIRS))
            self.finished = drafts is not None
            for draft in drafts or ():
                if (yield from self._try(draft, findings)):
                    self.recast |= cure is by_breaks.other_systems
                    break

    def reason(self, finding: Finding) -> str:
        row = REPAIRS[finding.kind]
        if row.unasked and finding.kind not in self._kinds:
            return row.unasked
        breaks_it = row.redraft is not None
        if breaks_it and not self._whole:
            return "Breaks are only changed when every page can be checked: use layout_balance."
        if not self.finished and (breaks_it or finding.marks):
            return NO_TIME
        return self.reasons.get(finding.key) or row.left


def repair(
    draft: Draft,
    profile: Profile,
    kinds: Collection[Kind] | None,
    first_page: int = 1,
    elements: Collection[str] | None = None,
) -> Plan[Outcome[Repaired]]:
    layout = yield from ask(LayOut(draft, to_survey=True))
    pages = range(layout.check_page(first_page), layout.page_count + 1)
    yield Say("Checking the layout")
    proof = yield from proofread(draft, profile, pages, reserve=AFTER_READING)
    whole = first_page == 1 and not proof.pages_remaining
    listed = KINDS if kinds is None else kinds
    usual = [kind for kind, row in REPAIRS.items() if not row.unasked]
    repairer = _Repairer(proof.evidence, kinds or usual, whole=whole, elements=elements)
    yield from repairer.run()

    before = [
        finding
        for finding in proof.findings
        if finding.kind in listed and finding.is_about(elements)
    ]
    after = [
        f
        for f in run_checks(repairer.best, listed)
        if f.page >= first_page and f.is_about(elements)
    ]
    left = {finding.key for finding in after}
    fixed = [finding for finding in before if finding.key not in left]
    remaining = [(finding, repairer.reason(finding)) for finding in after]
    late = {f.page for f, reason in remaining if reason == NO_TIME} | {*proof.pages_remaining}
    warnings = list(repairer.warnings)
    if late:
        hint = f" with from_page {min(proof.pages_remaining)}" if proof.pages_remaining else ""
        warnings.append(
            f"It stopped early, with work left on page {words.listing(sorted(late))}. "
            f"Call again{hint}."
        )
        if not fixed:
            warnings.append(
                "If the next call repairs nothing either, send each finding's own fix, or save "
                "an .mscz and run `castoff fix` on it, which has 15 minutes."
            )
    counts = Counter(finding.kind for finding in fixed)
    did = "fixed " + ", ".join(f"{count} {kind}" for kind, count in counts.most_common())
    result = Repaired(fixed, remaining, sorted(late))
    return Outcome(repairer.best.draft, did, result, warnings, cast_off=repairer.recast)
