"""Carries one part's casting-off, spacing, offsets and style to another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from castoff.engraving import words
from castoff.engraving.casting import breaks
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.ends import SOFT, forced_ends
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.layout import Layout
from castoff.engraving.parts.matching import Skipped, with_placings, with_stretch
from castoff.engraving.plan import LayOut, Plan, Proposal, Sub, Together, WhichEngine, ask
from castoff.engraving.score.defaults import same
from castoff.engraving.score.edits import Edit, SetBreak, SetFrameBreak, SetLock, SetStyle
from castoff.engraving.style import catalogue, checking

# Section breaks belong to the music, and every part has its own already.
_CARRIED = SOFT | {"nobreak"}


@dataclass(frozen=True)
class Copied:
    """A part with another's layout."""

    draft: Draft
    layout: Layout
    skipped: list[Skipped]
    # The measures after which a system ends in the copy alone, for want of room.
    overflows: list[int]


def style_of(source: Draft, target: Draft) -> Iterator[SetStyle]:
    """Yield the edits that give `target` the style of `source`."""
    for key in sorted(catalogue.keys().keys() - checking.NOT_LAYOUT.keys()):
        if not same(value := source.raw_style(key), target.raw_style(key)):
            yield SetStyle(key, value)


def _obstacle(target: Draft, layout: Layout, measure: int) -> str | None:
    box = layout.box_of(measure)
    if box.last != measure:
        return f"inside the multimeasure rest {box.first}-{box.last}"
    if target.outline.measures[measure - 1].in_measure_repeat:
        return "inside a measure repeat"
    return None


def _frame_breaks(source: Draft, target: Draft) -> Iterator[Edit]:
    """Carry the frames' breaks.

    A part may have a frame more or less, so the last at each barline stands for them all.
    """
    kinds: dict[int, frozenset[str]] = {}
    for frame in source.frames:
        kinds[frame.after] = kinds.get(frame.after, frozenset()) | (frame.breaks & SOFT)
    last = {frame.after: frame.index for frame in target.frames}
    for frame in target.frames:
        carried = kinds.get(frame.after, ()) if last[frame.after] == frame.index else ()
        yield SetFrameBreak(frame.index, (frame.breaks - SOFT).union(carried))


def _wanted(source: Draft, target: Draft) -> dict[int, frozenset[str]]:
    """Find the breaks that each measure should get. A lock counts as a line break on each side."""
    wanted = {m: source.breaks(m) & _CARRIED for m in range(1, source.measure_count)}
    framed = {frame.after for frame in target.frames}
    for frame in source.frames:
        if frame.after in wanted and frame.after not in framed:
            wanted[frame.after] |= frame.breaks & SOFT
    for end in {end for first, last in source.locks.items() for end in (first - 1, last)}:
        if end in wanted and not wanted[end] & SOFT:
            wanted[end] = frozenset({"line"})
    return {measure: kinds for measure, kinds in wanted.items() if kinds}


def copy_layout(source: Draft, target: Draft, *, with_style: bool) -> Plan[Copied]:
    """Give `target` the breaks, locks, stretch and offsets of `source`, and perhaps its style."""
    if source.measure_count != target.measure_count:
        raise InvalidArgument(
            f"{target.name} has {target.measure_count} measures where "
            f"{source.name} has {source.measure_count}, so no break can be carried. "
            "Reset that part in MuseScore."
        )
    draft = target.edited(style_of(source, target)) if with_style else target
    draft = breaks.unbroken(draft, kinds=_CARRIED).edited(_frame_breaks(source, target))
    free = yield from ask(LayOut(draft, fresh=False))
    edits: list[Edit] = []
    skipped = []
    for measure, kinds in _wanted(source, target).items():
        if not (obstacle := _obstacle(draft, free, measure)):
            edits.append(SetBreak(measure, draft.breaks(measure) | kinds))
        elif kinds & SOFT:
            skipped.append(Skipped(measure, "page" if "page" in kinds else "line", obstacle))
    if breaks.can_lock(draft, (yield from ask(WhichEngine()))):
        lost = {skip.measure for skip in skipped}
        edits += [SetLock(a, b) for a, b in source.locks.items() if not lost & {a - 1, b}]
    draft, unstretched = with_stretch(source, draft.edited(edits))
    layout = yield from ask(LayOut(draft, fresh=False))
    theirs = yield from ask(LayOut(source, fresh=False))
    placed, unplaced = with_placings(source, draft, (theirs, layout))
    if placed.key != draft.key:  # A mark that has moved may take its system to another page.
        draft, layout = placed, (yield from ask(LayOut(placed, fresh=False)))
    skipped = sorted([*skipped, *unstretched, *unplaced], key=lambda skip: skip.measure)
    return Copied(draft, layout, skipped, list(_overflows(draft, layout, theirs)))


def _overflows(draft: Draft, layout: Layout, theirs: Layout) -> Iterator[int]:
    forced, same = forced_ends(draft), {(s.first, s.last) for s in theirs.systems}
    start = 1
    for end in sorted(forced):
        if (start, end) in same and layout.system_of(start).last < end:
            yield layout.system_of(start).last
        start = end + 1


def copy_to_parts(
    score: Score, from_part: str | int, to_parts: Sequence[str | int], *, with_style: bool
) -> Plan[tuple[Proposal[list[Copied]], list[Caution]]]:
    """`copy_layout` to several parts, as one edit."""
    source, targets = score.draft(from_part), score.several(to_parts)
    if any(target is source for target in targets):
        raise InvalidArgument("from_part is among to_parts. Send only the other parts there.")
    plans = [Sub(copy_layout(source, target, with_style=with_style)) for target in targets]
    copies = yield from ask(Together(plans))
    for copy in copies:
        score = score.with_draft(copy.draft)
    names = words.listing(target.name for target in targets)
    warnings = [
        Caution(
            "fell_short",
            f"{copy.draft.name}: too full for the copied systems, so it also breaks after "
            f"measure {words.listing(copy.overflows)}.",
        )
        for copy in copies
        if copy.overflows
    ]
    return Proposal(score, f"layout of {source.name} to {names}", copies), warnings
