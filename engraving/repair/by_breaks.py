"""Repairs by changing breaks: for what no move of a mark can cure."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from castoff.engraving import words
from castoff.engraving.casting.balance import Request, cast_off
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.layout import Layout
from castoff.engraving.plan import Plan, Say
from castoff.engraving.proof.checks import fullness_by_system, run_checks
from castoff.engraving.proof.findings import Evidence, Finding, Kind
from castoff.engraving.proof.page_checks import idle_breaks, measure_before
from castoff.engraving.score.draft import Draft
from castoff.engraving.score.edits import SetBreak, SetFrameBreak
from castoff.engraving.score.ends import Span

RECAST: tuple[Kind, ...] = ("crowded_system", "stray_system", "sparse_system", "sparse_page")
# How many systems on either side share out their measures with a faulty one.
NEIGHBOURS = 2
# Each range takes six layouts, so more than this are recast as one.
MOST_RANGES = 2
_BY_LAYOUT: tuple[Kind, ...] = (*RECAST[1:], "off_page", "ignored_break", "bad_turn")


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


def _faults(evidence: Evidence, crowded: Collection[Span]) -> Counter[str]:
    """What can be counted without drawing. A system stays crowded until it is recast."""
    found = Counter[str](finding.kind for finding in run_checks(evidence, _BY_LAYOUT))
    found["crowded_system"] = sum((s.first, s.last) in crowded for s in evidence.layout.systems)
    return found


def _is_better(new: Counter[str], old: Counter[str]) -> bool:
    """One graver fault may be traded for lighter ones, but never the other way."""

    def weigh(faults: Counter[str]) -> tuple[int, ...]:
        light = faults["sparse_system"] + faults["sparse_page"] + faults["bad_turn"]
        return faults["crowded_system"], faults["stray_system"], light

    harmless = all(new[kind] <= old[kind] for kind in ("off_page", "ignored_break"))
    return harmless and weigh(new) < weigh(old)


def _recast(evidence: Evidence, span: Span, most_pages: int) -> Plan[Evidence | None]:
    yield Say(f"Recasting measures {words.span(*span)}")
    try:
        cast = yield from cast_off(evidence.draft, Request(*span, most_pages=most_pages))
    except InvalidArgument:  # Locks tie the whole range to what is outside it.
        return None
    if cast.layout.page_count > most_pages:
        return None
    fullness = yield from fullness_by_system(cast.draft, cast.layout)
    return replace(evidence, draft=cast.draft, layout=cast.layout, sheets=(), fullness=fullness)


def recast(evidence: Evidence, findings: Sequence[Finding], most_pages: int) -> Plan[Draft]:
    """Tries the systems around each finding, and the whole score only if a grave one is left."""
    layout = evidence.layout
    squeezed = (layout.system_of(f.measure) for f in findings if f.kind == "crowded_system")
    crowded = {(system.first, system.last) for system in squeezed}
    whole = (1, evidence.draft.measure_count)
    grave = {finding.kind for finding in findings} & {"crowded_system", "stray_system"}
    best, faults = evidence, _faults(evidence, crowded)
    ranges = _ranges(layout, findings)
    for span in ranges if whole in ranges else [*ranges, whole]:
        if span not in ranges and not any(faults[kind] for kind in grave):
            break
        tried = yield from _recast(best, span, most_pages)
        if tried and _is_better(new := _faults(tried, crowded), faults):
            best, faults = tried, new
    return best.draft
