"""Repairs what it safely can: first the breaks, which move everything, and then the marks."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from castoff.engraving import words
from castoff.engraving.layout import Layout
from castoff.engraving.placing.settle import settle
from castoff.engraving.plan import InTime, LayOut, Outcome, Plan, Say, Sub, ask
from castoff.engraving.proof.checks import KINDS, proofread, run_checks
from castoff.engraving.proof.findings import Evidence, Finding, Kind
from castoff.engraving.repair import by_breaks
from castoff.engraving.repair.by_marks import NO_TIME, Nudging, Reasons
from castoff.engraving.score.draft import Draft
from castoff.engraving.style.profiles import Profile

# Seconds of the search: the first reading leaves time to repair, and the repairs time to reply.
AFTER_READING = 20.0
AFTER_REPAIRS = 2.0
# Past this many pages a recasting can take the whole call, so a sparse page waits for the marks.
LONG = 24

_CHOICE = "That is a choice for a person to make: call its fix."
_LEFT_ALONE: dict[Kind, str] = {
    "small_staff": "A larger staff would add pages: call its fix, then layout_fit_pages.",
    "missing_font": "Install the font, or choose another with style_set.",
    "bad_turn": "Better turns may take another page: call its fix.",
    "off_page": _CHOICE,
    "blank_page": "It holds an empty frame that no break moves: delete that in MuseScore.",
    "ignored_break": "Taking it out changed the layout.",
    **dict.fromkeys(by_breaks.RECAST, "No casting-off within the same pages does better."),
}
# A mark may have been dragged to the staff that it is meant for, so that is repaired on request.
_UNASKED: dict[Kind, str] = {"far_mark": "It may be meant: send kinds [far_mark] to move it back."}


@dataclass(frozen=True)
class Repaired:
    fixed: list[Finding]
    remaining: list[tuple[Finding, str]]
    pages_remaining: list[int]


def _errors(findings: Sequence[Finding]) -> Counter[str]:
    return Counter(finding.kind for finding in findings if finding.severity == "error")


class _Repairer:
    """`best` is always a draft that the engine has confirmed to be no worse."""

    def __init__(self, evidence: Evidence, kinds: Collection[Kind], *, whole: bool) -> None:
        self.best = evidence
        self.reasons: Reasons = {}
        self.warnings: list[str] = []
        self.finished = True
        self.recast = False
        self._kinds, self._whole = kinds, whole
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
                yield from self._mend_breaks()
                yield from self._recast()
            if nudged != self.best.draft.key:
                self.best = yield from self._nudge(self.best, self._kinds)
                nudged = self.best.draft.key
            if start == nudged:
                return

    def _wanted(self, *kinds: Kind) -> list[Finding]:
        return run_checks(self.best, [kind for kind in kinds if kind in self._kinds])

    def _nudge(self, evidence: Evidence, kinds: Collection[Kind]) -> Plan[Evidence]:
        nudging = Nudging(evidence, kinds, AFTER_REPAIRS)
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

    def _lay_out(self, draft: Draft) -> Plan[Layout | None]:
        layout = yield from ask(InTime(LayOut(draft), AFTER_REPAIRS))
        self.finished &= layout is not None
        return layout

    def _mend_breaks(self) -> Plan[None]:
        if idle := self._wanted("ignored_break"):
            draft = by_breaks.without_idle_breaks(self.best)
            layout = yield from self._lay_out(draft)
            if layout and layout.page_count <= self._most_pages:
                yield from self._try(draft, idle)
        for blank in reversed(self._wanted("blank_page")):
            for draft in by_breaks.without_blank_page(self.best, blank.page):
                layout = yield from self._lay_out(draft)
                shorter = layout and layout.page_count < self.best.layout.page_count
                if shorter and (yield from self._try(draft, [blank])):
                    break

    def _recast(self) -> Plan[None]:
        if not (findings := self._wanted(*by_breaks.RECAST)) or not self.finished:
            return
        plan = by_breaks.recast(self.best, findings, self._most_pages)
        draft = yield from ask(InTime(Sub(plan), AFTER_REPAIRS))
        if draft is None:
            self.finished = False
        elif draft.key != self.best.draft.key:
            self.recast |= yield from self._try(draft, findings)

    def reason(self, finding: Finding) -> str:
        if finding.kind not in self._kinds:
            return _UNASKED[finding.kind]
        breaks_it = finding.kind in (*by_breaks.RECAST, "blank_page", "ignored_break")
        if breaks_it and not self._whole:
            return "Breaks are only changed when every page can be checked: use layout_balance."
        if not self.finished and (breaks_it or finding.marks):
            return NO_TIME
        return self.reasons.get(finding.key) or _LEFT_ALONE.get(finding.kind, _CHOICE)


def repair(
    draft: Draft, profile: Profile, kinds: Collection[Kind] | None, first_page: int = 1
) -> Plan[Outcome[Repaired]]:
    layout = yield from ask(LayOut(draft, to_survey=True))
    pages = range(layout.check_page(first_page), layout.page_count + 1)
    yield Say("Checking the layout")
    proof = yield from proofread(draft, profile, pages, reserve=AFTER_READING)
    whole = first_page == 1 and not proof.pages_remaining
    listed = KINDS if kinds is None else kinds
    repairer = _Repairer(proof.evidence, kinds or set(listed) - set(_UNASKED), whole=whole)
    yield from repairer.run()

    before = [finding for finding in proof.findings if finding.kind in listed]
    after = [f for f in run_checks(repairer.best, listed) if f.page >= first_page]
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
