"""Tells the breaks that were meant from those that only fitted the line.

A break at a section's start is meant, and so is one after a line of a hymn. A page break is meant
before a movement, or where the author put it before a heading. Elsewhere it only ends a line.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

from castoff.engraving import words
from castoff.engraving.casting import breaks
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.ends import SOFT, forced_ends
from castoff.engraving.layout import Layout
from castoff.engraving.score.edits import Casting, SetBreak, SetFrameBreak, SetLock, Slot

_LINE, _PAGE = frozenset({"line"}), frozenset({"page"})


class Respect(IntEnum):
    """Which of the meant breaks bind. An exact count gives them up in this order."""

    ALL = 2
    PAGES = 1
    NONE = 0


@dataclass(frozen=True)
class Keeping:
    """What a casting-off leaves in place."""

    respect: Respect = Respect.ALL
    # A system ends after each of these measures, whatever else gives way.
    measures: frozenset[int] = frozenset()
    # Breaks and locks that stay exactly as they are.
    held: tuple[Casting, ...] = ()


def own_casting(draft: Draft) -> tuple[Casting, ...]:
    """List the breaks and locks that were set through castoff."""
    return tuple(edit for edit in draft.edits.values() if isinstance(edit, Casting))


def asked_for(draft: Draft, by_hand: Collection[Slot]) -> list[tuple[Casting, ...]]:
    """List the ways to hold the breaks and locks that a person chose: as they are, or as lines."""
    own = tuple(edit for edit in own_casting(draft) if edit.slot in by_hand)
    lines = tuple(
        SetBreak(edit.measure, edit.kinds - _PAGE or _LINE)
        if isinstance(edit, SetBreak) and "page" in edit.kinds
        else edit
        for edit in own
    )
    ends = any(e.last if isinstance(e, SetLock) else e.kinds & SOFT for e in own)
    return list(dict.fromkeys((own, lines))) if ends else []


def lines_lost(before: Draft, after: Draft, by_hand: Collection[Slot]) -> list[Caution]:
    """Warn of the lines that a person chose, and that another casting-off has given up."""
    chosen = forced_ends(before) - forced_ends(before.without(by_hand))
    lost = sorted(chosen - forced_ends(after))
    warning = Caution(
        "fell_short",
        f"In {before.name}, the lines that were set to end at measure {words.listing(lost)} were "
        "chosen anew. score_undo brings them back.",
    )
    return [warning] if lost else []


def meant_breaks(draft: Draft) -> dict[int, frozenset[str]]:
    """Give each measure after which a break is meant, and the kind that it must keep."""
    form = draft.form
    sections, found = form.sections, {}
    # The locks of a casting-off hold every system, so only the author's say anything.
    locked = draft.locks.items() & draft.outline.locks.items()
    lock_ends = {end for first, last in locked for end in (first - 1, last)}
    for measure in draft.outline.measures[:-1]:
        index, kinds = measure.index, draft.breaks(measure.index)
        begins = sections.get(index + 1)
        sung = form.poem.verses > 1 and index in form.poem.line_ends
        paged = begins == "movement" or (begins == "heading" and "page" in measure.breaks)
        if "page" in kinds and paged:
            found[index] = _PAGE
        elif (begins or sung) and "section" not in kinds and (kinds & SOFT or index in lock_ends):
            found[index] = _LINE
    return found


def _kept(draft: Draft, free: Draft, keeping: Keeping) -> Iterator[Casting]:
    """Yield the edits that put back what `free` has lost of `draft`."""
    wanted = {
        measure: kinds
        for measure, kinds in meant_breaks(draft).items()
        if keeping.respect >= (Respect.PAGES if kinds == _PAGE else Respect.ALL)
    }
    wanted |= {m: draft.breaks(m) & SOFT or _LINE for m in keeping.measures}
    ends = forced_ends(free)
    for measure, kinds in wanted.items():
        left = free.breaks(measure) - {"nobreak"}
        if measure < draft.measure_count and (kinds == _PAGE or measure not in ends):
            yield SetBreak(measure, left | kinds)
    starts = {*draft.form.movement_starts, draft.measure_count + 1}
    for frame in draft.frames:
        if frame.after in keeping.measures or (keeping.respect and frame.after + 1 in starts):
            yield SetFrameBreak(frame.index, frame.breaks)
    yield from keeping.held


def freed(draft: Draft, keeping: Keeping, first: int = 1, last: int | None = None) -> Draft:
    """Take the breaks, locks and castoff's spacers out of a range, but for the breaks that stay."""
    spacers = (
        ("spacer", measure, 0) for measure in range(first, (last or draft.measure_count) + 1)
    )
    free = breaks.unbroken(draft, first, last).without(spacers)
    return free.edited(_kept(draft, free, keeping))


def ways_to_give_up(draft: Draft, keeping: Keeping) -> list[Keeping]:
    """List what to keep, from the most to the least, without those that free nothing more."""
    ways = [replace(keeping, respect=each) for each in Respect if each <= keeping.respect]
    return list({freed(draft, way).key: way for way in reversed(ways)}.values())[::-1]


def losses(draft: Draft, layout: Layout) -> list[Caution]:
    """Warn of a draft's meant breaks that another casting-off of it has given up."""
    line_ends = {system.last for system in layout.systems}
    page_ends = {system.page: system.last for system in layout.systems}.values()
    lost = [
        measure
        for measure, kinds in meant_breaks(draft).items()
        if measure not in (page_ends if kinds == _PAGE else line_ends)
        and layout.box_of(measure).last == measure
    ]
    warning = Caution(
        "fell_short",
        f"The break after measure {words.listing(lost)} looked meant, and had to go to reach that "
        "count. Send keep to hold it.",
    )
    return [warning] if lost else []
