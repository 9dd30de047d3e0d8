"""Repairs by changing breaks: for what no move of a mark can cure."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress

from castoff.engraving import words
from castoff.engraving.casting.balance import MAX_LAYOUTS, Request, cast_off
from castoff.engraving.casting.breaks import with_page_ends
from castoff.engraving.casting.faults import holds
from castoff.engraving.casting.meant import Keeping
from castoff.engraving.casting.paging import other_pages
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.ends import ENDING
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.layout import Layout
from castoff.engraving.plan import LayOut, Plan, Say, Together, ask
from castoff.engraving.proof.findings import Evidence, Finding
from castoff.engraving.proof.page.inventory import inventory_of
from castoff.engraving.proof.page.page_checks import idle_breaks, measure_before
from castoff.engraving.repair.cures import Terms
from castoff.engraving.repair.judging import Entry, SystemJudge, reach_of
from castoff.engraving.score.edits import (
    Casting,
    RemoveFrame,
    SetBreak,
    SetFrameBreak,
    SetFrameSize,
    SetLock,
)
from castoff.engraving.score.elements import elements_of
from castoff.engraving.score.outline import Span

# How many systems on either side share out their measures with a faulty one.
NEIGHBOURS = 2
# Each range takes five layouts or more, so more than this are recast as one.
MOST_RANGES = 2
# One to spare lets a plan be laid out beside its trial.
_LAYOUTS = MAX_LAYOUTS + 1
# Two close systems are no reason to break more pages than these anew.
_FEW_PAGES = 8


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


def _flattened(evidence: Evidence, page: int) -> Iterator[Draft]:
    """Yield the drafts in which the empty frames that may be on a page take no room.

    Even a flat frame has a first page to itself, if the first system needs all of one.
    """
    draft, after = evidence.draft, measure_before(evidence.layout, page)
    filled = {element.frame for element in elements_of(draft.shown) if element.visible}
    empty = [f for f in draft.frames if f.after == after and f.vertical and f.index not in filled]
    if empty and not any(p.first <= after <= p.last for p in inventory_of(draft.shown).pictures):
        yield draft.edited(SetFrameSize(frame.index, 0, 0) for frame in empty)
        if not after:
            yield draft.edited(RemoveFrame(frame.index) for frame in empty)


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


def overhangs(finding: Finding) -> bool:
    """Whether a finding is of a mark that starts on its line and runs past the end."""
    return bool(finding.marks and finding.marks[0].staff and finding.move and finding.move[0] < 0)


def is_held(layout: Layout, finding: Finding, held: Sequence[Casting]) -> bool:
    """Whether a finding that is no error is about a system or page that the user asked for."""
    system = layout.system_of(finding.measure)
    if finding.kind == "sparse_page":
        last = layout.on_page(finding.page)[-1].last
        ends = {e.measure for e in held if isinstance(e, SetBreak) and "page" in e.kinds}
        return bool(ends & {last, system.first - 1})
    ends = {e.measure for e in held if isinstance(e, SetBreak) and e.kinds & ENDING}
    ends |= {e.last for e in held if isinstance(e, SetLock) and e.last}
    closes = system is layout.systems[-1] and system.first - 1 in ends
    return finding.severity != "error" and (system.last in ends or closes)


def _but_for(held: Sequence[Casting], spans: Collection[Span]) -> tuple[Casting, ...]:
    """Leave out the locks and line breaks that hold these measures."""

    def inside(edit: Casting) -> bool:
        if isinstance(edit, SetLock):
            return any(a <= edit.first <= b for a, b in spans)
        if isinstance(edit, SetBreak) and edit.kinds <= {"line", "nobreak"}:
            return any(a <= edit.measure < b for a, b in spans)
        return False

    return tuple(edit for edit in held if not inside(edit))


def _attempts(
    layout: Layout, findings: Sequence[Finding], held: Sequence[Casting]
) -> Iterator[tuple[Span, tuple[Casting, ...], bool]]:
    """Yield each range to recast, what stays held, and whether it is only for a grave fault.

    An error first costs the user its own system, and then the neighbours.
    """
    ranges, whole = _ranges(layout, findings), (1, layout.systems[-1].last)
    errors = [finding for finding in findings if finding.severity == "error"]
    own = [(s.first, s.last) for s in (layout.system_of(finding.measure) for finding in errors)]
    mild, bold = _but_for(held, own), _but_for(held, [_around(layout, f) for f in errors])
    yield from ((span, mild, False) for span in ranges)
    if bold != mild:
        yield from ((span, bold, True) for span in _ranges(layout, errors))
    if whole not in ranges:
        yield whole, bold, True


def recast(
    evidence: Evidence, findings: Sequence[Finding], most_pages: int, held: Sequence[Casting] = ()
) -> Plan[Draft]:
    """Cast off the systems around each finding, and the whole score only if a grave one is left."""
    draft, layout = evidence.draft, evidence.layout
    squeezed = (layout.system_of(f.measure) for f in findings if f.kind == "crowded_system")
    reaches = [reach_of(evidence, finding.marks[0]) for finding in findings if finding.marks]
    judge = SystemJudge(evidence, {(system.first, system.last) for system in squeezed}, reaches)
    best = Entry(draft, layout, (yield from judge.faults(draft, layout)))
    strays = any(finding.kind == "stray_system" for finding in findings)
    cut_off = any(finding.marks and finding.severity == "error" for finding in findings)
    for span, kept, if_grave in _attempts(layout, findings, held):
        left = best.faults
        if if_grave and not (
            left.crowded or (strays and left.stray) or (cut_off and left.overhanging)
        ):
            break
        yield Say(f"Recasting measures {words.span(*span)}")
        keeping = Keeping(held=kept)
        request = Request(
            *span, most_pages=most_pages, layouts=_LAYOUTS, keeping=keeping, reaches=reaches
        )
        with suppress(InvalidArgument):  # Locks tie the whole range to what is outside it.
            cast = yield from cast_off(best.draft, request)
            faults = yield from judge.faults(cast.draft, cast.layout)
            sound = holds(cast.layout, most_pages, len(best.layout.pages_off_paper))
            if sound and faults.beats(best.faults):
                best = Entry(cast.draft, cast.layout, faults)
    return best.draft


def other_systems(
    evidence: Evidence, findings: Sequence[Finding], terms: Terms
) -> Plan[list[Draft]]:
    """Offer the best casting-off around these findings, if there is a better one."""
    open_ = [f for f in findings if not is_held(evidence.layout, f, terms.held)]
    if not open_:
        return []
    draft = yield from recast(evidence, open_, terms.most_pages, terms.held)
    return [draft] if draft.key != evidence.draft.key else []


def evener_pages(
    evidence: Evidence, findings: Sequence[Finding], terms: Terms
) -> Plan[list[Draft]]:
    """Offer the same systems on other pages."""
    sparse = any(finding.kind == "sparse_page" for finding in findings)
    if terms.most_pages == 1 or (evidence.layout.page_count > _FEW_PAGES and not sparse):
        return []
    yield Say("Sharing out the pages")
    draft = yield from other_pages(evidence.draft, Keeping(held=terms.held), terms.most_pages)
    return [draft] if draft.key != evidence.draft.key else []


def is_a_stranded_heading(finding: Finding) -> bool:
    return finding.kind == "title_block" and not finding.marks


def headings_overleaf(
    evidence: Evidence, findings: Sequence[Finding], terms: Terms
) -> Plan[list[Draft]]:
    """Offer the draft whose pages end before these headings, if that takes no more of them."""
    draft = with_page_ends(evidence.draft, [finding.measure for finding in findings])
    layout = yield from ask(LayOut(draft, to_survey=True))
    return [draft] * terms.fit(layout, evidence.layout)


def no_idle_breaks(
    evidence: Evidence, findings: Sequence[Finding], terms: Terms
) -> Plan[list[Draft]]:
    """Offer the draft without the breaks that have no effect."""
    draft = without_idle_breaks(evidence)
    return [draft] if (yield from ask(LayOut(draft))).page_count <= terms.most_pages else []


def no_blank_page(
    evidence: Evidence, findings: Sequence[Finding], terms: Terms
) -> Plan[list[Draft]]:
    """Offer each draft that is shorter for freeing or flattening a frame, the last page's first."""
    drafts = [
        draft
        for blank in reversed(findings)
        for way in (without_blank_page, _flattened)
        for draft in way(evidence, blank.page)
        if blank.severity == "error" or {*terms.held} <= {*draft.edits.values()}
    ]
    layouts = yield from ask(Together([LayOut(draft) for draft in drafts]))
    pairs = zip(drafts, layouts, strict=True)
    return [draft for draft, layout in pairs if layout.page_count < evidence.layout.page_count]
