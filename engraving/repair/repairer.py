"""Repairs what it safely can: first the breaks, which move everything, and then the marks."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from castoff.engraving import words
from castoff.engraving.casting.meant import own_casting
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.changes import Travel
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.ink.survey import pages_of_element
from castoff.engraving.layout import Layout
from castoff.engraving.placing import naming
from castoff.engraving.plan import LayOut, Offer, Outcome, Plan, ask
from castoff.engraving.proof.checks import KINDS, run_checks
from castoff.engraving.proof.findings import Evidence, Finding, Fix, Kind
from castoff.engraving.proof.proofreading import Proofreading
from castoff.engraving.repair.by_breaks import is_held
from castoff.engraving.repair.by_marks import Nudging, Reasons
from castoff.engraving.repair.cures import Stage
from castoff.engraving.repair.redrafting import Redrafting
from castoff.engraving.repair.table import RECAST, REPAIRS
from castoff.engraving.score.edits import Placing
from castoff.engraving.style.profiles import Profile

# For the progress: about how often a page is drawn, and how many layouts a recasting takes.
_DRAWINGS_A_PAGE, _RECASTING = 3, 8
# One repair may open the way to another. The last pass is the one that changes nothing.
_MOST_PASSES = 6

NO_TIME = "There was no time left to repair it. Call again."
_NOT_WHOLE = (
    "Breaks are only changed, and marks added, when every page is repaired: leave out from_page."
)
_MAYBE_MEANT = "It may be meant, so it stays unless its fix is called."
_HELD_BREAKS = "These breaks were set through castoff, so they stay. Its fix replaces them."
_HELD_MARK = "It was placed through castoff, so it stays. Its fix moves it all the same."


@dataclass(frozen=True)
class Repaired:
    """What a repair cured, what it left and why, and the pages that it has not finished."""

    fixed: list[Finding]
    remaining: list[tuple[Finding, str]]
    pages_remaining: list[int]
    # How far each mark was seen to move, by its id.
    travels: Mapping[str, Travel] = field(default_factory=dict)
    # What was read of the result, if the repair ran to its end.
    evidence: Evidence | None = None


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
        self._elements, self._kinds = elements, kinds or KINDS
        # What may be meant is repaired only when it is named, or is all that its kind finds.
        self._doubts = KINDS if elements else ["far_mark"] * ("far_mark" in (kinds or ()))
        self._held_breaks = own_casting(draft)
        self._held_marks = self._placed_in(draft)
        # The draft that this pass began with, and how far the passes before it moved each mark.
        self._asked, self._travels = draft, dict[str, Travel]()
        self._reading: Proofreading | None = None
        self._start: Evidence | None = None
        # The start with the vital cures, to fall back on.
        self._floor: Evidence | None = None
        # Whichever is at work has the best that has been confirmed.
        self._stage: Redrafting | Nudging | None = None
        self._final: Evidence | None = None
        self._reasons: Reasons = {}
        self._warnings: list[Caution] = []
        self._recast = False

    def _placed_in(self, draft: Draft) -> frozenset[str]:
        """Find the marks that only an error may move again."""
        placed = (edit.element for edit in draft.edits.values() if isinstance(edit, Placing))
        return frozenset(() if self._elements or self._doubts else placed)

    def _wants(self, finding: Finding) -> bool:
        asked = finding.kind in (self._doubts if finding.doubtful else self._kinds)
        return asked and finding.kind in self._kinds and finding.is_about(self._elements)

    def run(self) -> Plan[Outcome[Repaired]]:
        """Read the pages, mend their breaks, move their marks, and lay the result out."""
        yield Offer("Laying the score out", self.outcome, 1)
        layout = yield from ask(LayOut(self._draft, to_survey=True))
        pages = self._pages_of(layout)
        self._reading = Proofreading(self._draft, self._profile, pages)
        yield Offer("Checking the layout", self.outcome, _DRAWINGS_A_PAGE * len(pages) + _RECASTING)
        self._start = (yield from self._reading.run()).evidence
        self._floor = best = yield from self._redraft(self._start, "vital")
        for _ in range(_MOST_PASSES):
            best = yield from self._pass(best, self._placed_in(self._asked))
            own_moves = self._placed_in(best.draft) != self._held_marks
            if best.draft.key == self._asked.key and own_moves and _errors(best):
                # A saved file does not say which marks a repair placed, so a repair of that file
                # tries its moves in another order. It must find nothing either.
                best = yield from self._pass(best, self._held_marks)
            if best.draft.key == self._asked.key or not self._has_work(best):
                break
            self._asked, self._floor = best.draft, best
        self._final = best
        return self.outcome()

    def _has_work(self, evidence: Evidence) -> bool:
        rows = (REPAIRS[finding.kind] for finding in run_checks(evidence) if self._wants(finding))
        return any(row.cures or row.moves for row in rows)

    def _pass(self, floor: Evidence, held: frozenset[str]) -> Plan[Evidence]:
        """Try every cure once, as a new call on this draft would."""
        before = self._warnings, self._recast
        self._travels = self._travelled()
        best = yield from self._nudge((yield from self._redraft(floor, "layout")), held)
        if worse := _errors(best) - _errors(floor):
            reason = f"Another layout made more errors: {words.listing(worse)}."
            redrafted = [kind for kind, row in REPAIRS.items() if row.cures]
            self._reasons |= {f.key: reason for f in run_checks(floor, redrafted)}
            self._warnings, self._recast = before
            best = yield from self._nudge(floor, held)
        last = Redrafting(best, self._wants, self._asked, self._reread)
        yield from last.run("last resort")
        return (yield from self._reread(last.best, last.best.draft))

    def _travelled(self) -> dict[str, Travel]:
        """Give how far each mark has been seen to move, in all the passes so far."""
        last = self._stage.travels if isinstance(self._stage, Nudging) else {}
        earlier = self._travels
        return earlier | {
            n: earlier[n].then(way) if n in earlier else way for n, way in last.items()
        }

    def _pages_of(self, layout: Layout) -> list[int]:
        """List the pages to repair: from the first on, or only those of the elements named."""
        pages = range(layout.check_page(self._first_page), layout.page_count + 1)
        if self._elements is None or self._needs_every_page:
            return list(pages)
        named = [naming.element_named(self._draft, name) for name in self._elements]
        return sorted({page for e in named for page in pages_of_element(layout, e)} & {*pages})

    @property
    def _needs_every_page(self) -> bool:
        """Whether the findings that are named may take a cure that changes other pages too."""
        named = (naming.element_named(self._draft, name) for name in self._elements or ())
        roomy = any(element.type in ("TEXT", "LYRICS", "HARMONY") for element in named)
        return roomy or {*self._kinds} <= {"off_page", "ambiguous_mark"}

    def _reread(self, known: Evidence, draft: Draft) -> Plan[Evidence]:
        """Lay a draft out whole, and read again the pages that are not as `known` has them."""
        layout = yield from ask(LayOut(draft, to_survey=True))
        pages = self._pages_of(layout)
        reading = Proofreading(draft, self._profile, pages)
        reading.recall(known, layout)
        return (yield from reading.run()).evidence

    def _redraft(self, start: Evidence, cures: Stage) -> Plan[Evidence]:
        """Try the cures that change the layout."""
        self._stage = stage = Redrafting(start, self._wants, self._asked, self._reread)
        yield from stage.run(cures)
        self._warnings = self._warnings + stage.warnings
        self._recast |= own_casting(stage.best.draft) != own_casting(start.draft)
        return stage.best

    def _nudge(self, evidence: Evidence, held: frozenset[str]) -> Plan[Evidence]:
        """Move the marks that are wanted, and any that new breaks have brought onto other ink."""
        old = {finding.key for finding in run_checks(self._start or evidence)}
        self._stage = nudging = Nudging(
            evidence,
            lambda f: self._wants(f) or (f.severity == "error" and f.key not in old),
            held,
        )
        yield from nudging.run()
        self._reasons |= nudging.reasons
        return nudging.evidence

    def outcome(self) -> Outcome[Repaired]:
        """Describe the best that has been confirmed."""
        start, stage = self._start, self._stage
        if start is None or stage is None:
            return self._unread()
        late, reasons, warnings = None, self._reasons, self._warnings
        if isinstance(stage, Nudging):
            late, reasons = stage.unfinished, reasons | stage.reasons
            best = self._final or stage.evidence
        else:
            best, warnings = stage.best, warnings + stage.warnings
        floor = self._floor or best
        if not self._final and _errors(best) - _errors(floor):
            best, late = floor, None  # New breaks have made errors that are yet to be cured.
        before, after = (self._listed_in(evidence) for evidence in (start, best))
        left = {finding.key for finding in after}
        fixed = [finding for finding in before if finding.key not in left]
        remaining = [self._explained(best, finding, reasons, late) for finding in after]
        pages = sorted({finding.page for finding, reason in remaining if reason == NO_TIME})
        if not (self._final or pages):
            pages = [best.layout.page_count]  # The whole has still to be laid out.
        counts = Counter(finding.kind for finding in fixed)
        did = "fixed " + ", ".join(f"{count} {kind}" for kind, count in counts.most_common())
        warnings = list(dict.fromkeys(warnings)) * (best is not start) + _stopped(pages)
        result = Repaired(fixed, remaining, pages, self._travelled(), self._final)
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
        found = run_checks(evidence, self._kinds)
        return [f for f in found if f.page >= self._first_page and f.is_about(self._elements)]

    def _explained(
        self, best: Evidence, finding: Finding, reasons: Reasons, late: set[int] | None
    ) -> tuple[Finding, str]:
        """Say why a finding is left. `late` has the pages whose marks are still being moved."""
        row, layout = REPAIRS[finding.kind], best.layout
        if not self._wants(finding):
            return finding, _MAYBE_MEANT
        if row.cures and self._first_page > 1 and not finding.marks:
            return finding, _NOT_WHOLE
        if row.cures[:1] == (RECAST,) and is_held(layout, finding, self._held_breaks):
            return replace(finding, fix=Fix("layout_balance", {})), _HELD_BREAKS
        if finding.severity != "error" and self._held_marks & {m.element.id for m in finding.marks}:
            return finding, _HELD_MARK
        moving = row.moves and finding.marks and (late is None or finding.page in late)
        if not self._final and (moving or (row.cures and late is None)):
            return finding, NO_TIME
        failed = finding.fix is not None and finding.fix.tool == "layout_fix"
        return replace(finding, fix=None) if failed else finding, reasons.get(finding.key, row.left)


def _stopped(pages: Sequence[int]) -> list[Caution]:
    late = Caution(
        "unfinished",
        f"It stopped early, with work left on page {words.ranges(pages)}. Call again to go on.",
    )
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
