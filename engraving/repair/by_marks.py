"""Repairs by moving marks, on every page at once.

As long as each page keeps its systems, a move changes only its own page. So one drawing of some
pages tries each one's plan, and each page goes on by itself:

    plan ──▶ draw ──▶ all well: accept, and plan again
      ▲        ├────▶ landed wide: correct the offset, and draw again
      └────────┴────▶ no cure, or harm: drop that nudge, and plan another in its place

A page is drawn MOST_DRAWINGS times at most, and the last few only confirm what has worked.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

from castoff.engraving import words
from castoff.engraving.drafts.changes import Travel
from castoff.engraving.geometry import Rect
from castoff.engraving.ink import excerpting
from castoff.engraving.ink.marks import Mark
from castoff.engraving.ink.sheet import Sheet
from castoff.engraving.ink.survey import ReadPages, batches
from castoff.engraving.placing.offsets import travel
from castoff.engraving.plan import Plan, Say, Sub, Together, ask
from castoff.engraving.proof.checks import run_page_checks
from castoff.engraving.proof.findings import Evidence, Finding
from castoff.engraving.proof.page.mark_checks import called
from castoff.engraving.repair.constraints import breaches
from castoff.engraving.repair.moves import Nudger
from castoff.engraving.repair.nudge import Nudge
from castoff.engraving.repair.patching import patched
from castoff.engraving.repair.table import REPAIRS
from castoff.engraving.repair.trial import Trial
from castoff.engraving.score.edits import Edit, Side
from castoff.engraving.score.elements import elements_of

NUDGED = tuple(kind for kind, row in REPAIRS.items() if row.moves)
MOST_DRAWINGS = 9
_CONFIRMING = 2
# For one finding. What so many nudges have not cured is not worth chasing.
MOST_TRIES, _FOR_A_NOTE = 4, 2
# A mark's neighbours across the page are further from it than those above and below.
_ACROSS = 0.25
# These are a fair price for a mark that could not be read.
_FAIR = ("misaligned", "close_systems", "title_block", "far_mark", "tight_words")

NO_ROOM = REPAIRS["collision"].left

# Why each finding was left, by its key.
Reasons = dict[tuple[object, ...], str]


@dataclass
class _Page:
    """One page's repair: what has been confirmed, and what is being tried on top of that."""

    sheet: Sheet
    findings: list[Finding]
    # The confirmed sheet with the edits that made it, as one value, for another thread to read.
    confirmed: tuple[Sheet, tuple[Edit, ...]]
    trials: list[Trial] = field(default_factory=list)
    failed: set[tuple[object, ...]] = field(default_factory=set)
    tries: Counter[tuple[object, ...]] = field(default_factory=Counter)
    drawings: int = 0
    # Whether anything has happened that could allow a new nudge.
    stirred: bool = True
    # The nudges that have been confirmed.
    taken: list[Nudge] = field(default_factory=list)

    @property
    def edits(self) -> list[Edit]:
        return [*self.confirmed[1], *(edit for trial in self.trials for edit in trial.edits)]


def _nearest(trials: Sequence[Trial], names: Collection[str], area: Rect | None) -> Trial:
    """Find the likeliest cause of a harm to these marks, in this area."""

    def distance(trial: Trial) -> float:
        if trial.nudge.ids & {*names}:
            return -1
        rects = (aim.mark.rect for aim in trial.nudge.aims)
        return min(abs(r.x - area.x) * _ACROSS + abs(r.y - area.y) for r in rects) if area else 0

    return min(trials, key=distance)


class Nudging:
    """Moves the marks of the pages that `evidence` has, for the findings that are `wanted`."""

    def __init__(
        self, evidence: Evidence, wanted: Callable[[Finding], bool], held: Collection[str] = ()
    ) -> None:
        """`held` has the elements that the user placed."""
        self.reasons: Reasons = {}
        self._start, self._wanted, self._held = evidence, wanted, held
        self._first = {sheet.page: sheet for sheet in evidence.sheets}
        self._pages = [_Page(s, self._findings(evidence, s), (s, ())) for s in evidence.sheets]

    @property
    def evidence(self) -> Evidence:
        """Of the best draft so far. Each page has been confirmed, with the systems that it had."""
        confirmed = [page.confirmed for page in self._pages]
        draft = self._start.draft.edited(edit for _, edits in confirmed for edit in edits)
        return patched(self._start, draft, [sheet for sheet, _ in confirmed])

    @property
    def travels(self) -> dict[str, Travel]:
        """How far each mark that has moved was seen to go."""
        found = {}
        for sheet, edits in (page.confirmed for page in self._pages):
            before = self._first[sheet.page].marks if edits else {}
            for name in before.keys() & sheet.marks.keys():
                mark = sheet.marks[name]
                dx, dy = travel(before[name], mark)
                side: Side = "above" if sheet.is_over(mark) else "below"
                rounded = None if dx is None else round(dx, 2) + 0.0, round(dy, 2) + 0.0
                found[name] = Travel(*rounded, side if mark.staff else None)
        return found

    @property
    def unfinished(self) -> set[int]:
        """The pages on which there is more to try."""
        return {page.sheet.page for page in self._pages if page.trials or page.stirred}

    @staticmethod
    def _findings(evidence: Evidence, sheet: Sheet) -> list[Finding]:
        return run_page_checks(replace(evidence, sheets=[sheet]))

    def run(self) -> Plan[None]:
        """Plan and draw until no page has anything left to try."""
        for page in self._pages:
            page.stirred = bool(self._open_findings(page))
        while live := {p.sheet.page: p for p in self._pages if p.trials or p.stirred}:
            yield Say(f"Moving marks on {words.count(len(live), 'page')}")
            apart = excerpting.can_excerpt(self._start.draft, self._start.layout)
            groups = batches(list(live), fewest_to_halve=2) if apart else [list(live)]
            yield from self._round([[live[number] for number in group] for group in groups])

    def _round(self, groups: Sequence[Sequence[_Page]]) -> Plan[None]:
        """Draw each group once. The next is planned while the engine draws this one."""
        planned = [page for page in groups[0] if self._has_plan(page)]
        steps = [Sub(self._draw(planned))] if planned else []
        if groups[1:]:
            steps.append(Sub(self._round(groups[1:])))
        yield Together(steps)

    def _draw(self, pages: Sequence[_Page]) -> Plan[None]:
        """Draw these pages with their trials, judge each, and plan what comes next."""
        draft = self._start.draft.edited(edit for page in pages for edit in page.edits)
        numbers = [page.sheet.page for page in pages]
        sheets = yield from ask(ReadPages(draft, numbers, like=self._start.laid_out))
        for page, sheet in zip(pages, sheets, strict=False):
            page.drawings += 1
            self._judge(page, sheet, replace(self._start, draft=draft))
        for page in pages[len(sheets) :][:1]:
            page.drawings += 1
            self._retreat(page)
        for page in pages:
            self._has_plan(page)

    def _retreat(self, page: _Page) -> None:
        """Ask less of a page whose trials have pushed music off it."""
        if [trial for trial in page.trials if trial.pin()]:
            return
        # Taking the furthest moves back first keeps the small ones.
        trials = sorted(page.trials, key=lambda trial: (trial.nudge.aimed, -trial.nudge.cost))
        for trial in trials[: (len(trials) + 1) // 2]:
            self._drop(page, trial, "Moving it pushed music onto another line or page.")

    def _has_plan(self, page: _Page) -> bool:
        """Give a page trials for the findings that have none, while its drawings last."""
        if page.drawings >= MOST_DRAWINGS:
            page.trials = []
        elif page.stirred and page.drawings < MOST_DRAWINGS - _CONFIRMING:
            page.trials += list(self._plan(page))
        page.stirred = False
        return bool(page.trials)

    def _open_findings(self, page: _Page) -> list[Finding]:
        return [
            finding
            for finding in page.findings
            if finding.marks and finding.kind in NUDGED and self._wanted(finding)
            if page.tries[finding.key] < (_FOR_A_NOTE if finding.severity == "note" else MOST_TRIES)
        ]

    def _plan(self, page: _Page) -> Iterator[Trial]:
        """Yield the cheapest untried nudge for each finding, clear of those already being tried."""
        moved = {name for trial in page.trials for name in trial.nudge.ids}
        wanted = self._open_findings(page)
        if all(moved & {*finding.elements} for finding in wanted):
            return
        draft = self._start.draft.edited(page.confirmed[1])
        drawing = page.sheet.drawing(elements_of(draft.shown))
        nudger = Nudger(draft, drawing, self._start.printable(page.sheet.page), self._held)
        for trial in page.trials:
            nudger.take(trial.nudge)
        for finding in wanted:
            if moved & {*finding.elements} or not (moves := REPAIRS[finding.kind].moves):
                continue
            self.reasons.setdefault(finding.key, NO_ROOM)
            for nudge in moves(nudger, finding):
                if nudge.way not in page.failed and not nudge.ids & moved:
                    nudger.take(nudge)
                    moved |= nudge.ids
                    yield Trial(draft, nudge, page.sheet)
                    break

    def _drop(self, page: _Page, trial: Trial, reason: str) -> None:
        key = trial.nudge.finding.key
        if trial in page.trials:
            page.trials.remove(trial)
            page.failed.add(trial.nudge.way)
            page.tries[key] += 1
            page.stirred = True
            self.reasons[key] = reason

    def _judge(self, page: _Page, sheet: Sheet, tried: Evidence) -> None:
        """Correct or drop each trial that went wrong, or accept them all if none did."""
        trials = list(page.trials)
        findings = self._findings(tried, sheet)
        before, after = ({finding.key for finding in each} for each in (page.findings, findings))
        unsettled: list[Trial] = []
        for trial in trials:
            nudge = trial.nudge
            if not nudge.ids <= sheet.marks.keys():
                self._drop(page, trial, "Moving it made it vanish.")
            elif page.drawings <= MOST_DRAWINGS - _CONFIRMING and trial.correct(sheet):
                unsettled.append(trial)
            elif nudge.finding.key in after:
                self._drop(page, trial, "MuseScore would not keep it where it was moved to.")
        for mark, harm in self._breaches(page, sheet, trials):
            if (cause := _nearest(trials, [mark.id], mark.rect)) not in unsettled:
                self._drop(page, cause, f"No move keeps the meaning: {called(mark)} {harm}.")
        for finding in (finding for finding in findings if finding.key not in before):
            cause = _nearest(trials, finding.elements, finding.area)
            slight = finding.kind in _FAIR or (finding.doubtful and finding.wants > 0)
            fair = slight and cause.nudge.finding.severity == "error"
            if not (fair or cause in unsettled):
                self._drop(page, cause, f"Moving it made something worse: {finding.message}")
        if not unsettled and page.trials == trials:
            page.confirmed = (sheet, tuple(page.edits))
            page.taken += [trial.nudge for trial in trials]
            page.sheet, page.findings, page.trials, page.stirred = sheet, findings, [], True

    def _breaches(
        self, page: _Page, sheet: Sheet, trials: Sequence[Trial]
    ) -> Iterator[tuple[Mark, str]]:
        """Test a drawing against the page as it first was, so that small moves cannot add up."""
        nudges = [*page.taken, *(trial.nudge for trial in trials)]
        return breaches(
            self._start.draft,
            self._first[sheet.page],
            sheet,
            edited={name for nudge in nudges for name in nudge.ids},
            automatic={name for nudge in nudges if not nudge.aimed for name in nudge.ids},
            free={name for nudge in nudges if nudge.is_free for name in nudge.ids},
        )
