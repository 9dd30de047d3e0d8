"""Chooses the excerpt that shows some pages of a layout."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from itertools import groupby, pairwise

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.layout import Layout, System
from castoff.engraving.score.excerpt import Excerpt
from castoff.engraving.score.slices import slices_of

# A score of this many pages or fewer is loaded and drawn whole about as soon.
SHORT = 4


def can_excerpt(draft: Draft, layout: Layout) -> bool:
    """Whether an excerpt would save time. Multimeasure rests would be joined otherwise in one."""
    return layout.page_count > SHORT and not draft.number("createMultiMeasureRests")


def measures_for(draft: Draft, systems: Iterable[System]) -> frozenset[int]:
    """Find the measures that a copy must have to set these systems as the whole does."""
    slices, found = slices_of(draft.document), set[int]()
    measures = sorted(m for system in systems for m in range(system.first, system.last + 1))
    for _, pairs in groupby(enumerate(measures), lambda pair: pair[1] - pair[0]):
        run = [measure for _, measure in pairs]
        found |= slices.needed_by(run[0], run[-1], draft.measure_count)
    for measure in list(found):  # MuseScore refuses a part of a repeat sign's measures.
        first, last = draft.outline.repeat_group(measure)
        found.update(range(first, last + 1))
    return frozenset(found)


def _whole_pages(draft: Draft, layout: Layout, wanted: Collection[int]) -> set[int]:
    """Add the pages that frames join to those wanted.

    An engine does not say which page a frame is on, so the pages on both sides of one are kept
    whole, and it falls where it did.
    """
    framed = {frame.after for frame in draft.frames}
    pages = [0, *layout.measure_pages, layout.page_count + 1]
    joined = [set(range(pages[after], pages[after + 1] + 1)) for after in sorted(framed)]
    whole = set(wanted)
    for group in (*joined, *reversed(joined)):
        if group & whole:
            whole |= group
    return whole


def of_pages(draft: Draft, layout: Layout, wanted: Collection[int]) -> Draft:
    """Cut a draft down to what sets these pages as `layout` has them."""
    whole, pages = _whole_pages(draft, layout, wanted), layout.measure_pages
    kept = measures_for(draft, (system for system in layout.systems if system.page in whole))
    sides = [0, *pages, layout.page_count + 1]
    framed = {f.after for f in draft.frames if {sides[f.after], sides[f.after + 1]} <= whole}
    if pages[0] > 1:
        framed.add(0)  # The title pages count too.
    pairs = [(a, b) for a, b in pairwise(sorted(kept)) if a not in framed]
    excerpt = Excerpt(
        kept,
        frozenset(framed),
        frozenset(
            a
            for a, b in pairs
            if pages[a - 1] not in whole and layout.system_of(a) is not layout.system_of(b)
        ),
        tuple(
            (a, pages[b - 1] - pages[a - 1] - 1) for a, b in pairs if pages[a - 1] != pages[b - 1]
        ),
    )
    return replace(draft, excerpt=excerpt)
