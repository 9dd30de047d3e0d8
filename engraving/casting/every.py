"""The same number of measures on each system."""

from collections.abc import Collection, Iterator, Sequence

from castoff.engraving import words
from castoff.engraving.casting import breaks, probes
from castoff.engraving.casting.breaks import BreakAt, whole_units
from castoff.engraving.casting.costs import CRUSHED
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.ends import ENDING, forced_ends, forced_page_ends
from castoff.engraving.layout import Box, Layout
from castoff.engraving.plan import LayOut, Outcome, Plan, WhichEngine, ask
from castoff.engraving.score.outline import Span


def _groups(
    draft: Draft, boxes: Sequence[Box], every: int, count_pickup: bool, ends: Collection[int]
) -> Iterator[Span]:
    """Divide measures into systems of `every`.

    A multimeasure rest counts once, and the count starts again after each of `ends`.
    """
    measures = draft.outline.measures
    # Measures that a repeat sign ties together go as one unit.
    units: list[list[Box]] = []
    for box in boxes:
        if units and measures[box.first - 2].in_measure_repeat:
            units[-1].append(box)
        else:
            units.append([box])
    first, counted = boxes[0].first, 0
    for unit in units:
        size = sum(count_pickup or not measures[box.first - 1].pickup for box in unit)
        if counted and counted + size > every:
            yield first, unit[0].first - 1
            first, counted = unit[0].first, 0
        counted += size
        if counted >= every or unit[-1].last in ends or unit is units[-1]:
            yield first, unit[-1].last
            first, counted = unit[-1].last + 1, 0


def systems_every(
    draft: Draft,
    every: int,
    asked: Span,
    *,
    lock: bool,
    systems_per_page: int | None,
    count_pickup: bool,
    restart_at_marks: bool = False,
) -> Plan[Outcome[list[BreakAt]]]:
    """Put the same number of measures on each system. The result is the breaks that stayed."""
    engine = yield from ask(WhichEngine())
    before = yield from ask(LayOut(draft, fresh=False))
    first, last = whole_units(draft, before, *asked)
    warnings = []
    if (first, last) != asked:
        warnings.append(
            Caution(
                "adjusted", f"The range became {first}-{last}, to keep a rest or repeat sign whole."
            )
        )
    if lock and not breaks.can_lock(draft, engine):
        lock = False
        why = "This score's file version" if engine.has_locks else "This engine"
        warnings.append(
            Caution("engine", f"{why} has no system locks, so line breaks were written.")
        )

    cleared = breaks.unbroken(draft, first, last, frozenset({"line", "nobreak"}))
    kept = [
        BreakAt(m, k) for m in range(first, last + 1) for k in sorted(cleared.breaks(m) & ENDING)
    ]
    kept += [
        BreakAt(f.after, k)
        for f in cleared.frames
        for k in sorted(f.breaks - {"line"})
        if first <= f.after <= last
    ]
    boxes = [box for box in before.boxes if first <= box.first <= last]
    restarts = forced_ends(cleared) | (_before_marks(draft) if restart_at_marks else set())
    systems = list(_groups(cleared, boxes, every, count_pickup, restarts))
    warnings += _departures(draft, systems, every)
    # A lock starts a system by itself. Breaks need one more, before the range.
    lead_in = [] if lock or first == 1 else [(1, first - 1)]
    edited = breaks.with_systems(cleared, lead_in + systems, lock=lock)
    page_ends = _page_ends(cleared, systems, systems_per_page) if systems_per_page else []
    edited = breaks.with_page_ends(edited, page_ends)

    layout = yield from ask(LayOut(edited, fresh=False))
    landed = {(system.first, system.last) for system in layout.systems}
    if split := [words.span(*system) for system in systems if system not in landed]:
        warnings.append(
            Caution(
                "fell_short",
                "These systems are too full and could not be held together: "
                f"{words.listing(split)}. Lower the spatium, or raise spacingDensity.",
            )
        )
    elif systems_per_page:
        chosen = {*page_ends, *forced_page_ends(cleared), last}
        ends = {system.page: system.last for system in layout.systems}
        if short := [p for p, end in ends.items() if first <= end <= last and end not in chosen]:
            warnings.append(
                Caution(
                    "fell_short",
                    f"Page {words.listing(short)} has no room for {systems_per_page} systems.",
                )
            )
    if lock:
        warnings += yield from crushed(edited, layout, first, last)
    did = f"{every} measures a system in {words.span(first, last)}"
    return Outcome(edited, did, kept, warnings)


def _before_marks(draft: Draft) -> set[int]:
    """Find the measures that a rehearsal mark or a double barline follows, but for a pickup."""
    form, measures = draft.form, draft.outline.measures
    starts = {mark.measure for mark in form.marks} | form.double_barlines
    return {start - 1 for start in starts if start > 1 + measures[0].pickup}


def _departures(draft: Draft, systems: Sequence[Span], every: int) -> list[Caution]:
    """Warn of the systems that a repeat sign over several measures made shorter or longer."""
    tied = {measure.index for measure in draft.outline.measures if measure.in_measure_repeat}
    odd = [
        words.span(first, last)
        for first, last in systems
        if last - first + 1 != every and (last + 1 if last - first < every else first) in tied
    ]
    warning = Caution(
        "fell_short",
        f"These systems do not have {words.count(every, 'measure')}, because measures that share "
        f"a repeat sign must stay together: {words.listing(odd)}.",
    )
    return [warning] if odd else []


def _page_ends(draft: Draft, systems: Sequence[Span], per_page: int) -> list[int]:
    forced, ends, counted = forced_page_ends(draft), [], 0
    for _, last in systems:
        counted += 1
        if counted == per_page or last in forced:
            ends.append(last)
            counted = 0
    return ends


def crushed(draft: Draft, layout: Layout, first: int, last: int) -> Plan[list[Caution]]:
    """Warn of the systems in a range that their locks squeeze too hard."""
    fullness = yield from probes.fullness(draft, layout)
    tight = [
        f"{words.span(system.first, system.last)} ({full:.0%})"
        for system, full in zip(layout.systems, fullness, strict=True)
        if full > CRUSHED and first <= system.first <= last
    ]
    if not tight:
        return []
    return [
        Caution(
            "fell_short",
            f"Locks crush these systems, which need more than a line: {words.listing(tight)}. "
            "Notes may touch. Use fewer measures or a smaller spatium.",
        )
    ]
