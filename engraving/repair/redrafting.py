"""Tries the cures that change the layout, and keeps each that the pages show to be a gain."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeAlias

from castoff.engraving.casting.meant import own_casting
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.placing.settle import settle
from castoff.engraving.plan import Plan, Say
from castoff.engraving.proof.checks import run_checks
from castoff.engraving.proof.findings import Evidence, Finding
from castoff.engraving.proof.proofreading import Proofreading
from castoff.engraving.repair.cures import Cure, Stage, Terms
from castoff.engraving.repair.patching import redrawn
from castoff.engraving.repair.table import CURES, REPAIRS

# A cure that changes the layout can leave work for another, but seldom for a third.
MOST_ROUNDS = 2
# Moving marks, which comes afterwards, cures these.
_MOVABLE = ("collision", "misaligned", "far_mark")

Reread: TypeAlias = Callable[[Evidence, Draft], Plan[Evidence]]


def _served(cure: Cure, evidence: Evidence) -> list[Finding]:
    kinds = [kind for kind, row in REPAIRS.items() if cure in row.cures]
    return [f for f in run_checks(evidence, kinds) if cure.serves is None or cure.serves(f)]


def _size(findings: list[Finding]) -> int:
    return sum(1 + (finding.severity == "error") for finding in findings)


def _others(cure: Cure, evidence: Evidence) -> Counter[str]:
    """Count the findings that a cure is not for, by kind."""
    own = {finding.key for finding in _served(cure, evidence)}
    return Counter(f.kind for f in run_checks(evidence) if not f.doubtful and f.key not in own)


def _is_gain(cure: Cure, before: Evidence, after: Evidence) -> bool:
    """Whether a cure has lessened its own findings, and made no other kind grow."""
    grown = set(_others(cure, after) - _others(cure, before))
    grown = grown.difference(() if cure.stage == "last resort" else _MOVABLE)
    return not grown and _size(_served(cure, after)) < _size(_served(cure, before))


class Redrafting:
    """`best` is the last draft that was kept."""

    def __init__(
        self, start: Evidence, wanted: Callable[[Finding], bool], asked: Draft, reread: Reread
    ) -> None:
        """`asked` is the draft as the user left it."""
        self.best = start
        self.warnings: list[Caution] = []
        self._wanted, self._reread = wanted, reread
        self._terms = Terms(start.layout.page_count, own_casting(asked), frozenset(asked.edits))

    def _due(self, stage: Stage) -> Iterator[tuple[Cure, list[Finding]]]:
        """Yield each cure with its findings, unless it has been tried on them all."""
        tried: dict[Cure, set[object]] = {cure: set() for cure in CURES}
        for cure in [cure for cure in CURES if cure.stage == stage] * MOST_ROUNDS:
            findings = list(filter(self._wanted, _served(cure, self.best)))
            if {finding.key for finding in findings} - tried[cure]:
                yield cure, findings
                tried[cure] |= {finding.key for finding in _served(cure, self.best)}

    def run(self, stage: Stage) -> Plan[None]:
        """Try each of one stage's cures, if every page is being repaired."""
        if len(self.best.sheets) < self.best.layout.page_count:
            return
        for cure, findings in self._due(stage):
            for draft in (yield from cure.redraft(self.best, findings, self._terms))[:1]:
                yield Say("Checking the new layout")
                after, warnings = yield from self._read(draft)
                if cure.judged or _is_gain(cure, self.best, after):
                    self.best = after
                    self.warnings += warnings

    def _read(self, draft: Draft) -> Plan[tuple[Evidence, list[Caution]]]:
        """Gather a draft's evidence, laying it out whole only if its systems may have changed."""
        if known := (yield from redrawn(self.best, draft)):
            reading = Proofreading(draft, known.profile)
            reading.recall(known, known.layout)
            return replace((yield from reading.run()).evidence, like=known.like), []
        draft, warnings = yield from settle(self.best.draft, draft)
        return (yield from self._reread(self.best, draft)), warnings
