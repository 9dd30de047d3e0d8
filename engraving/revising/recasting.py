"""Casts off again only those systems of a revision that no longer hold their music."""

from collections.abc import Collection, Iterator

from castoff.engraving.casting import balance, probes
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.ends import is_cast_off
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.layout import Layout, System
from castoff.engraving.plan import LayOut, Plan, ask, count_pages
from castoff.engraving.revising.aligning import Alignment


def _spoilt(
    theirs: Layout, ours: Layout, match: Alignment, touched: Collection[int]
) -> Iterator[tuple[int, int]]:
    """Yield the new measures of each old system that has been broken up, or has grown or shrunk."""
    standing = {(system.first, system.last): len(system.boxes) for system in ours.systems}
    for system in theirs.systems:
        first, last = match.end(system.first - 1) + 1, match.end(system.last)
        last = ours.systems[-1].last if system is theirs.systems[-1] else last
        changed = any(measure in touched for measure in range(first, last + 1))
        if changed and standing.get((first, last)) != len(system.boxes):
            yield first, last


def _holding(layout: Layout, measures: Collection[int]) -> Iterator[System]:
    return (s for s in layout.systems if any(s.first <= m <= s.last for m in measures))


def _on_its_pages(
    draft: Draft, theirs: Layout, match: Alignment, first: int, last: int
) -> Plan[Draft | None]:
    """Share some measures' pages out among as many systems as they had. None if they need more."""
    spans = [(s.page, match.end(s.first - 1) + 1, match.end(s.last)) for s in theirs.systems]
    pages = {page for page, start, end in spans if start <= last and first <= end}
    own = [span for span in spans if span[0] in pages]
    if not own:
        return None
    end = draft.measure_count if own[-1] is spans[-1] else own[-1][2]
    request = balance.Request(own[0][1], end, systems=len(own))
    try:
        cast = (yield from balance.balance(draft, request)).draft
    except InvalidArgument:
        return None
    layout = yield from ask(LayOut(cast, fresh=False))
    crushed = yield from probes.crushed(cast, layout, _holding(layout, range(own[0][1], end + 1)))
    return None if crushed else cast


def recast(old: Draft, new: Draft, match: Alignment, touched: Collection[int]) -> Plan[Draft]:
    """Balance each spoilt system with its neighbours, which can give or take a measure.

    Where that would spill onto a new page, the rest of its own page makes room if it can.
    """
    if not (touched and is_cast_off(old)):
        return new
    theirs = yield from ask(LayOut(old, fresh=False))
    ours = yield from ask(LayOut(new, fresh=False))
    ranges: list[tuple[int, int]] = []
    crushed = yield from probes.crushed(new, ours, _holding(ours, touched))
    for first, last in sorted({*_spoilt(theirs, ours, match, touched), *crushed}):
        first = ours.system_of(max(first - 1, 1)).first
        last = ours.system_of(min(last + 1, new.measure_count)).last
        if ranges and first <= ranges[-1][1] + 1:
            first, last = ranges[-1][0], max(last, ranges.pop()[1])
        ranges.append((first, last))
    for first, last in ranges:
        cast = (yield from balance.balance(new, balance.Request(first, last))).draft
        if (pages := (yield from count_pages(cast))) > theirs.page_count:
            closer = yield from _on_its_pages(new, theirs, match, first, last)
            cast = closer if closer and (yield from count_pages(closer)) < pages else cast
        new = cast
    return new
