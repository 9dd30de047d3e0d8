"""Repairs by moving marks, on every page at once.

As long as each page keeps its systems, a move changes only its own page. So one drawing of the
whole draft tries each page's plan, and each page goes on by itself:

    plan ──▶ draw ──▶ all well: accept, and plan again
      ▲        ├────▶ landed wide: correct the offset, and draw again
      └────────┴────▶ no cure, or harm: drop that nudge, and never try it again
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from castoff.engraving import words
from castoff.engraving.ink.sheet import Sheet
from castoff.engraving.ink.survey import survey
from castoff.engraving.layout import Layout
from castoff.engraving.placing.landing import Landing
from castoff.engraving.plan import InTime, LayOut, Plan, Say, ask
from castoff.engraving.proof.checks import run_checks
from castoff.engraving.proof.findings import Evidence, Finding, Kind
from castoff.engraving.repair.moves import Nudge, Nudger, strays
from castoff.engraving.repair.table import REPAIRS
from castoff.engraving.score.draft import Draft
from castoff.engraving.score.elements import elements_of

NUDGED = tuple(kind for kind, row in REPAIRS.items() if row.moves)
MOST_TRIES = 4
MOST_CORRECTIONS = 2
# In sp. A nudge that works and lands this near is not worth another drawing.
NEAR_ENOUGH = 0.12
# Horizontal spacing depends on these, and they should follow their notes if it changes.
_SPACED = ("LYRICS", "HARMONY")

NO_ROOM = "There is no clear place for it near its own staff and beat."
NO_TIME = "There was no time left to repair it. Call again."

Reasons = dict[tuple[object, ...], str]


class _Trial:
    """A nudge that is being tried."""

    def __init__(self, draft: Draft, nudge: Nudge) -> None:
        self.nudge = nudge
        self.edits = nudge.edits(draft)
        self._landing = Landing(draft, nudge.aims, MOST_CORRECTIONS, NEAR_ENOUGH, _SPACED)

    def correct(self, sheet: Sheet) -> bool:
        """Take in a drawing of `edits`. True if they were corrected, to be drawn again."""
        if again := self.nudge.aimed and self._landing.correct(sheet.marks):
            self.edits = self._landing.edits
        return again


@dataclass
class _Page:
    sheet: Sheet
    findings: list[Finding]
    trials: list[_Trial] = field(default_factory=list)
    failed: set[tuple[object, ...]] = field(default_factory=set)
    tries: Counter[tuple[object, ...]] = field(default_factory=Counter)
    # Whether it has changed since the failures were last forgotten.
    changed: bool = False
    done: bool = False


def _systems(layout: Layout, page: int) -> list[tuple[int, int]]:
    return [(system.first, system.last) for system in layout.on_page(page)]


def _nearest(trials: Sequence[_Trial], finding: Finding) -> _Trial:
    """The likeliest cause of a new finding."""

    def distance(trial: _Trial) -> float:
        if trial.nudge.ids & {*finding.elements}:
            return -1
        area = finding.area
        rects = (aim.mark.rect for aim in trial.nudge.aims)
        return min(abs(r.x - area.x) / 4 + abs(r.y - area.y) for r in rects) if area else 0

    return min(trials, key=distance)


class Nudging:
    """`evidence` is always that of the best draft confirmed so far."""

    def __init__(
        self,
        evidence: Evidence,
        kinds: Collection[Kind],
        reserve: float,
        elements: Collection[str] | None = None,
    ) -> None:
        self._elements = elements
        self.evidence = evidence
        self.reasons: Reasons = {}
        self.finished = False
        self._kinds, self._reserve = set(kinds) & set(NUDGED), reserve
        self._pages = {s.page: _Page(s, self._findings(evidence, s)) for s in evidence.sheets}

    @staticmethod
    def _findings(evidence: Evidence, sheet: Sheet) -> list[Finding]:
        found = run_checks(replace(evidence, sheets=[sheet]), (*NUDGED, "crowded_system"))
        return [finding for finding in found if finding.page == sheet.page]

    def run(self) -> Plan[None]:
        while pages := [page for page in self._pages.values() if self._has_plan(page)]:
            yield Say(f"Moving marks on {words.count(len(pages), 'page')}")
            edits = [edit for page in pages for trial in page.trials for edit in trial.edits]
            draft = self.evidence.draft.edited(edits)
            layout = yield from ask(InTime(LayOut(draft, to_survey=True), self._reserve))
            if layout is None:
                return
            if self._reflows(layout, pages):
                continue
            sheets = yield from survey(draft, [page.sheet.page for page in pages], self._reserve)
            tried = replace(self.evidence, draft=draft, layout=layout)
            for page, sheet in zip(pages, sheets, strict=False):
                self._judge(page, sheet, tried)
            if len(sheets) < len(pages):
                return
        self.finished = True

    def _has_plan(self, page: _Page) -> bool:
        while not (page.trials or page.done):
            page.trials = list(self._plan(page))
            if not page.trials:
                # What failed may work now that others have moved. Ending only when a fresh start
                # finds nothing is also what leaves nothing for a second call to do.
                page.done, page.changed = not page.changed, False
                page.failed.clear()
                page.tries.clear()
        return bool(page.trials)

    def _plan(self, page: _Page) -> Iterator[_Trial]:
        wanted = [
            finding
            for finding in page.findings
            if finding.kind in self._kinds
            and finding.marks
            and finding.is_about(self._elements)
            and page.tries[finding.key] < MOST_TRIES
        ]
        if not wanted:
            return
        draft = self.evidence.draft
        drawing = page.sheet.drawing(elements_of(draft.document))
        nudger = Nudger(draft, drawing, self.evidence.printable(page.sheet.page))
        moved: set[str] = set()
        for finding in wanted:
            if moved & {*finding.elements}:
                continue
            self.reasons.setdefault(finding.key, NO_ROOM)
            moves = REPAIRS[finding.kind].moves
            for nudge in moves(nudger, finding) if moves else ():
                if nudge.way not in page.failed and not nudge.ids & moved:
                    nudger.take(nudge)
                    moved |= nudge.ids
                    yield _Trial(draft, nudge)
                    break

    def _drop(self, page: _Page, trial: _Trial, reason: str) -> None:
        key = trial.nudge.finding.key
        if trial in page.trials:
            page.trials.remove(trial)
            page.failed.add(trial.nudge.way)
            page.tries[key] += 1
            self.reasons[key] = reason

    def _reflows(self, layout: Layout, pages: Sequence[_Page]) -> bool:
        """Drops the plan that moved a system or a measure to another page or line, if one did."""
        old = self.evidence.layout
        numbers = range(1, max(old.page_count, layout.page_count) + 1)
        changed = [n for n in numbers if _systems(old, n) != _systems(layout, n)]
        if not changed and old.page_count == layout.page_count:
            return False
        first = min(changed, default=old.page_count)
        page = min(pages, key=lambda p: (abs(p.sheet.page - first), -p.sheet.page))
        # Taking the furthest moves back first keeps the small ones.
        trials = sorted(page.trials, key=lambda trial: (trial.nudge.aimed, -trial.nudge.cost))
        for trial in trials[: (len(trials) + 1) // 2]:
            self._drop(page, trial, "Moving it pushed music onto another line or page.")
        return True

    def _judge(self, page: _Page, sheet: Sheet, tried: Evidence) -> None:
        trials = list(page.trials)
        findings = self._findings(tried, sheet)
        before, after = ({finding.key for finding in each} for each in (page.findings, findings))
        unsettled = False
        for trial in trials:
            nudge = trial.nudge
            if not nudge.ids <= sheet.marks.keys():
                self._drop(page, trial, "Moving it made it vanish.")
            elif trial.correct(sheet):
                unsettled = True
            elif nudge.finding.key in after:
                self._drop(page, trial, "MuseScore would not keep it where it was moved to.")
            elif any(strays(sheet.staves, a.mark, sheet.marks[a.mark.id]) for a in nudge.aims):
                self._drop(page, trial, "Moving it left it nearer to another staff.")
        for finding in findings if not unsettled else ():
            if finding.key not in before:
                cause = _nearest(trials, finding)
                # A mark that is out of line is a fair price for one that could not be read.
                if (finding.kind, cause.nudge.finding.severity) != ("misaligned", "error"):
                    self._drop(page, cause, f"Moving it made something worse: {finding.message}")
        if not unsettled and page.trials == trials:
            self._accept(page, sheet, findings)

    def _accept(self, page: _Page, sheet: Sheet, findings: list[Finding]) -> None:
        draft = self.evidence.draft.edited(edit for trial in page.trials for edit in trial.edits)
        page.sheet, page.findings, page.trials, page.changed = sheet, findings, [], True
        # The layout is known to have the same systems, and this page's are as the sheet has them.
        old = self.evidence.layout
        placed = {system.first: system for system in sheet.setting.systems}
        layout = replace(old, systems=tuple(placed.get(s.first, s) for s in old.systems))
        sheets = [each.sheet for each in self._pages.values()]
        self.evidence = replace(self.evidence, draft=draft, layout=layout, sheets=sheets)
