"""Repairs by changing breaks: for what no move of a mark can cure."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from castoff.engraving import words
from castoff.engraving.casting import probes
from castoff.engraving.casting.balance import MAX_LAYOUTS, Request
from castoff.engraving.casting.contest import Contest, Entry, Judge
from castoff.engraving.casting.faults import Faults
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.ink import excerpting
from castoff.engraving.layout import Layout, System
from castoff.engraving.plan import LayOut, Plan, Say, Together, ask
from castoff.engraving.proof.checks import run_checks
from castoff.engraving.proof.findings import Evidence, Finding
from castoff.engraving.proof.page_checks import idle_breaks, measure_before
from castoff.engraving.proof.screening import worth_measuring
from castoff.engraving.score.draft import Draft
from castoff.engraving.score.edits import SetBreak, SetFrameBreak
from castoff.engraving.score.outline import Span

# How many systems on either side share out their measures with a faulty one.
NEIGHBOURS = 2
# Each range takes five layouts or more, so more than this are recast as one.
MOST_RANGES = 2


def without_idle_breaks(evidence: Evidence) -> Draft:
    draft = evidence.draft
    for measure, kind in idle_breaks(draft, evidence.layout):
        draft = draft.edited([SetBreak(measure, draft.breaks(measure) - {kind})])
    return draft


def without_blank_page(evidence: Evidence, page: int) -> Iterator[Draft]:
    """A page is blank when an empty frame has it to itself. These drafts let the frame move."""
    draft, after = evidence.draft, measure_before(evidence.layout, page)
    for frame in reversed(draft.frames):
        if frame.after == after and "page" in frame.breaks:
            yield draft.edited([SetFrameBreak(frame.index, frame.breaks - {"page"})])
    if after and "page" in draft.breaks(after):
        yield draft.edited([SetBreak(after, draft.breaks(after) - {"page"})])


def _around(layout: Layout, finding: Finding) -> Span:
    if finding.kind == "sparse_page":
        systems = [s for s in layout.systems if abs(s.page - finding.page) <= 1]
    else:
        at = layout.systems.index(layout.system_of(finding.measure))
        systems = list(layout.systems[max(at - NEIGHBOURS, 0) : at + NEIGHBOURS + 1])
    return systems[0].first, systems[-1].last


def _ranges(layout: Layout, findings: Sequence[Finding]) -> list[Span]:
    merged: list[Span] = []
    for first, last in sorted(_around(layout, finding) for finding in findings):
        if merged and first <= merged[-1][1] + 1:
            merged[-1] = (merged[-1][0], max(last, merged[-1][1]))
        else:
            merged.append((first, last))
    return merged if len(merged) <= MOST_RANGES else [(merged[0][0], merged[-1][1])]


class _SystemJudge(Judge):
    """Counts what shows without drawing. A system stays crowded until it is recast."""

    def __init__(self, evidence: Evidence, crowded: Collection[Span]) -> None:
        self._evidence, self._crowded = evidence, crowded

    def faults(self, draft: Draft, layout: Layout) -> Plan[Faults]:
        fullness = self._evidence.fullness_in(layout)
        evidence = replace(self._evidence, draft=draft, layout=layout, sheets=(), fullness=fullness)
        systems: Sequence[System] = layout.systems
        if excerpting.can_excerpt(draft, layout):
            systems = worth_measuring(evidence, systems)
        unmeasured = [system for system in systems if system.first not in fullness]
        yield Together(probes.measure_systems(fullness, draft, layout, unmeasured))
        found = Counter[str](finding.kind for finding in run_checks(evidence))
        return Faults(
            off_page=found["off_page"],
            idle_breaks=found["ignored_break"],
            crowded=sum((system.first, system.last) in self._crowded for system in layout.systems),
            stray=found["stray_system"],
            bad_turns=found["bad_turn"],
            sparse=found["sparse_system"] + found["sparse_page"],
        )


def recast(evidence: Evidence, findings: Sequence[Finding], most_pages: int) -> Plan[Draft]:
    """Cast off the systems around each finding, and the whole score only if a grave one is left."""
    draft, layout = evidence.draft, evidence.layout
    squeezed = (layout.system_of(f.measure) for f in findings if f.kind == "crowded_system")
    judge = _SystemJudge(evidence, {(system.first, system.last) for system in squeezed})
    holder = Entry(draft, layout, (yield from judge.faults(draft, layout)))
    contest, whole = Contest(holder, judge, most_pages), (1, draft.measure_count)
    strays = any(finding.kind == "stray_system" for finding in findings)
    ranges = _ranges(layout, findings)
    for span in ranges if whole in ranges else [*ranges, whole]:
        left = contest.best.faults
        if span not in ranges and not (left.crowded or (strays and left.stray)):
            break
        yield Say(f"Recasting measures {words.span(*span)}")
        with suppress(InvalidArgument):  # Locks tie the whole range to what is outside it.
            yield from contest.recast(contest.best.draft, Request(*span, layouts=MAX_LAYOUTS + 1))
    return contest.best.draft


def other_systems(
    evidence: Evidence, findings: Sequence[Finding], most_pages: int
) -> Plan[list[Draft]]:
    """Offer the best casting-off around these findings, if there is a better one."""
    draft = yield from recast(evidence, findings, most_pages)
    return [draft] if draft.key != evidence.draft.key else []


def no_idle_breaks(
    evidence: Evidence, findings: Sequence[Finding], most_pages: int
) -> Plan[list[Draft]]:
    """Offer the draft without the breaks that have no effect."""
    draft = without_idle_breaks(evidence)
    return [draft] if (yield from ask(LayOut(draft))).page_count <= most_pages else []


def no_blank_page(
    evidence: Evidence, findings: Sequence[Finding], most_pages: int
) -> Plan[list[Draft]]:
    """Offer each draft that is shorter for freeing an empty frame, the last page's first."""
    drafts = [d for blank in reversed(findings) for d in without_blank_page(evidence, blank.page)]
    layouts = yield from ask(Together([LayOut(draft) for draft in drafts]))
    pairs = zip(drafts, layouts, strict=True)
    return [draft for draft, layout in pairs if layout.page_count < evidence.layout.page_count]
