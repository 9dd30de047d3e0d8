"""Takes a casting-off out of a draft, and writes one into it."""

from collections.abc import Collection, Iterator, Sequence

import msgspec

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.ends import SOFT, forced_ends, forced_page_ends
from castoff.engraving.layout import EngineInfo, Layout
from castoff.engraving.score.edits import Edit, SetBreak, SetFrameBreak, SetLock
from castoff.engraving.score.outline import Span


class BreakAt(msgspec.Struct, frozen=True):
    """A break or lock, and the measure that it follows."""

    measure: int
    kind: str


def can_lock(draft: Draft, engine: EngineInfo) -> bool:
    return engine.has_locks and draft.outline.can_lock


def whole_units(draft: Draft, layout: Layout, first: int, last: int) -> Span:
    """Widen a range so that it cuts no multimeasure rest or measure repeat."""
    first, last = draft.outline.repeat_group(first)[0], draft.outline.repeat_group(last)[1]
    return layout.box_of(first).first, layout.box_of(last).last


def _title_pages(draft: Draft) -> set[int]:
    """Find the measures that a page of frames alone follows, 0 included."""
    return {0} | {
        frame.after
        for frame in draft.frames
        if "page" in frame.breaks
        and 0 < frame.after < draft.measure_count
        and "page" in draft.breaks(frame.after)
    }


def unlock(draft: Draft, first: int, last: int) -> Iterator[Edit]:
    """Yield the edits that free these measures. What a lock holds outside them stays locked."""
    for start, end in draft.locks.items():
        if start <= last and end >= first:
            yield SetLock(start, first - 1 if start < first else None)
            if end > last:
                yield SetLock(last + 1, end)


def unbroken(
    draft: Draft, first: int = 1, last: int | None = None, kinds: frozenset[str] = SOFT
) -> Draft:
    """Take out the locks and these kinds of break. Title pages and measure repeats keep theirs."""
    last = last or draft.measure_count
    titles = _title_pages(draft)
    edits = list(unlock(draft, first, last))
    for measure in draft.outline.measures[first - 1 : last]:
        kept = {"nobreak"} if measure.in_measure_repeat else set()
        kept |= {"page"} if measure.index in titles else set()
        if going := draft.breaks(measure.index) & (kinds - kept):
            edits.append(SetBreak(measure.index, draft.breaks(measure.index) - going))
    for frame in draft.frames:
        if first <= frame.after <= last and frame.after not in titles:
            edits.append(SetFrameBreak(frame.index, frame.breaks - kinds))
    return draft.edited(edits)


def with_systems(draft: Draft, systems: Sequence[Span], *, lock: bool) -> Draft:
    """Make each of these a system, with a lock or else a line break."""
    if lock:
        return draft.edited(SetLock(first, last) for first, last in systems)
    already = forced_ends(draft)
    return draft.edited(
        SetBreak(last, frozenset({"line"})) for _, last in systems if last not in already
    )


def with_page_ends(draft: Draft, ends: Collection[int]) -> Draft:
    """End a page after each of these measures."""
    already = forced_page_ends(draft) | {draft.measure_count}
    return draft.edited(
        SetBreak(end, draft.breaks(end) & {"section"} | {"page"})
        for end in ends
        if end not in already
    )
