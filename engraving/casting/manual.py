"""Breaks and stretch set by hand, with a word about whatever the engine would ignore."""

from collections.abc import Iterator, Sequence

import msgspec

from castoff.engraving import words
from castoff.engraving.casting import breaks, probes
from castoff.engraving.casting.breaks import ENDING, Span
from castoff.engraving.draft import Draft
from castoff.engraving.edits import Edit, SetBreak, SetLock, SetStretch
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.layout import Box, Layout
from castoff.engraving.plan import LayOut, Outcome, Plan, WhichEngine, ask

# A lock squeezes a little without harm. Past this, notes begin to crowd.
CRUSHED = 1.05


class BreakAt(msgspec.Struct, frozen=True):
    measure: int
    kind: str


def _nearest(measure: int, first: int, last: int) -> int:
    """The nearest place for a break outside the measures `first` to `last`."""
    return first - 1 if first > 1 and measure - first + 1 < last - measure else last


def _check_breakable(draft: Draft, layout: Layout, measure: int, kind: str) -> None:
    box = layout.box_of(measure)
    if measure != box.last and kind not in ("section", "none"):  # A section break splits the rest.
        raise InvalidArgument(
            f"Measure {measure} is inside the multimeasure rest {box.first}-{box.last}, where "
            f"MuseScore ignores breaks. The nearest that works is "
            f"{_nearest(measure, box.first, box.last)}."
        )
    measures = draft.outline.measures
    if kind in ENDING and measures[measure - 1].in_measure_repeat:
        first = last = measure
        while first > 1 and measures[first - 2].in_measure_repeat:
            first -= 1
        while measures[last - 1].in_measure_repeat:
            last += 1
        raise InvalidArgument(
            f"Measures {first}-{last} share one repeat sign, which must stay on one system. "
            f"The nearest break that works is after {_nearest(measure, first, last)}."
        )


def set_break(draft: Draft, measures: Sequence[int], kind: str) -> Plan[Outcome[None]]:
    measures = sorted({draft.check_measures(m, m)[0] for m in measures})
    before = yield from ask(LayOut(draft, fresh=False))
    warnings = []
    edited = draft
    for measure in measures:
        _check_breakable(draft, before, measure, kind)
        kinds = frozenset() if kind == "none" else frozenset({kind})
        if draft.outline.measures[measure - 1].in_measure_repeat:
            kinds |= draft.breaks(measure) & {"nobreak"}
        edits: list[Edit] = [SetBreak(measure, kinds)]
        for first, last in edited.locks.items():
            if kind in ENDING and first <= measure < last:
                edits += [SetLock(first, measure), SetLock(measure + 1, last)]
                warnings.append(f"The lock on {first}-{last} was split after measure {measure}.")
        edited = edited.edited(edits)
    if kind != "section" and (lost := [m for m in measures if "section" in draft.breaks(m)]):
        warnings.append(
            f"This replaced the section break after measure {words.listing(lost)}, so measure "
            "numbers and courtesy signs now run on into the next movement. score_undo restores it."
        )
    after = yield from ask(LayOut(edited, fresh=False))
    warnings += _ignored(edited, after, measures, kind)
    did = "removed breaks" if kind == "none" else f"{kind} break"
    return Outcome(edited, f"{did} after {words.listing(measures)}", None, warnings[:20])


def _ignored(draft: Draft, layout: Layout, measures: Sequence[int], kind: str) -> Iterator[str]:
    end = draft.measure_count
    if end in measures and kind != "none" and not any(f.after == end for f in draft.frames):
        yield f"Measure {end} is the last, so a break after it has no effect."
    if kind in ("nobreak", "none"):
        forced = breaks.forced_ends(draft) if kind == "none" else measures
        still = [m for m in measures if m != end and m in forced and layout.system_of(m).last == m]
        if still:
            yield (
                f"A system still ends after measure {words.listing(still)}, because of a lock, a "
                "frame or lack of room. layout_systems_every and layout_balance replace locks."
            )


def set_stretch(draft: Draft, first: int, last: int, value: float) -> Plan[Outcome[None]]:
    draft.check_measures(first, last)
    edited = draft.edited(SetStretch(measure, value) for measure in range(first, last + 1))
    layout = yield from ask(LayOut(edited, fresh=False))
    warnings = []
    box, system = layout.box_of(first), layout.system_of(first)
    if value != 1 and all(
        b.first < b.last for b in layout.boxes if first <= b.last and b.first <= last
    ):
        warnings.append(
            f"Measure {first} is in the multimeasure rest {box.first}-{box.last}, whose width "
            f"follows minMMRestWidth. The nearest measure that stretches is outside it."
        )
    elif value != 1 and first == last and len(system.boxes) == 1:
        warnings.append(f"Measure {first} is alone on its system, which it fills at any stretch.")
    return Outcome(edited, f"stretch {value:g} on {words.span(first, last)}", None, warnings)


def _groups(draft: Draft, boxes: Sequence[Box], every: int, count_pickup: bool) -> Iterator[Span]:
    """A multimeasure rest counts once. The count starts again wherever a system must."""
    measures, ends = draft.outline.measures, breaks.forced_ends(draft)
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


def whole_units(draft: Draft, layout: Layout, first: int, last: int) -> Span:
    """The range, widened so that it cuts no multimeasure rest or measure repeat."""
    measures = draft.outline.measures
    while first > 1 and measures[first - 2].in_measure_repeat:
        first -= 1
    while measures[last - 1].in_measure_repeat:
        last += 1
    return layout.box_of(first).first, layout.box_of(last).last


def systems_every(
    draft: Draft,
    every: int,
    asked: Span,
    *,
    lock: bool,
    systems_per_page: int | None,
    count_pickup: bool,
) -> Plan[Outcome[list[BreakAt]]]:
    engine = yield from ask(WhichEngine())
    before = yield from ask(LayOut(draft, fresh=False))
    first, last = whole_units(draft, before, *asked)
    warnings = []
    if (first, last) != asked:
        warnings.append(f"The range became {first}-{last}, to keep a rest or repeat sign whole.")
    if lock and not breaks.can_lock(draft, engine):
        lock = False
        why = "This score's file version" if engine.has_locks else "This engine"
        warnings.append(f"{why} has no system locks, so line breaks were written.")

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
    systems = list(_groups(cleared, boxes, every, count_pickup))
    # A lock starts a system by itself. Breaks need one more, before the range.
    lead_in = [] if lock or first == 1 else [(1, first - 1)]
    edited = breaks.with_systems(cleared, lead_in + systems, lock=lock)
    page_ends = _page_ends(cleared, systems, systems_per_page) if systems_per_page else []
    edited = breaks.with_page_ends(edited, page_ends)

    layout = yield from ask(LayOut(edited, fresh=False))
    landed = {(system.first, system.last) for system in layout.systems}
    if split := [words.span(*system) for system in systems if system not in landed]:
        warnings.append(
            f"These systems are too full and could not be held together: {words.listing(split)}. "
            "Lower the spatium, or raise spacingDensity."
        )
    elif systems_per_page:
        chosen = {*page_ends, *breaks.forced_page_ends(cleared), last}
        ends = {system.page: system.last for system in layout.systems}
        if short := [p for p, end in ends.items() if first <= end <= last and end not in chosen]:
            warnings.append(
                f"Page {words.listing(short)} has no room for {systems_per_page} systems."
            )
    if lock:
        warnings += yield from crushed(edited, layout, first, last)
    did = f"{every} measures a system in {words.span(first, last)}"
    return Outcome(edited, did, kept, warnings)


def _page_ends(draft: Draft, systems: Sequence[Span], per_page: int) -> list[int]:
    forced, ends, counted = breaks.forced_page_ends(draft), [], 0
    for _, last in systems:
        counted += 1
        if counted == per_page or last in forced:
            ends.append(last)
            counted = 0
    return ends


def crushed(draft: Draft, layout: Layout, first: int, last: int) -> Plan[list[str]]:
    fullness = yield from probes.fullness(draft, layout)
    tight = [
        f"{words.span(system.first, system.last)} ({full:.0%})"
        for system, full in zip(layout.systems, fullness, strict=True)
        if full > CRUSHED and first <= system.first <= last
    ]
    if not tight:
        return []
    return [
        f"Locks crush these systems, which need more than a line: {words.listing(tight)}. "
        "Notes may touch. Use fewer measures or a smaller spatium."
    ]
