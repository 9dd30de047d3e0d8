"""Moves one element, and has the engine say where it went."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.ink.marks import Mark
from castoff.engraving.ink.survey import locate
from castoff.engraving.placing import offsets
from castoff.engraving.placing.landing import Landing
from castoff.engraving.placing.offsets import Aim, Hold
from castoff.engraving.plan import Outcome, Plan

MOST_CORRECTIONS = 3
_HOLDS = {None: Hold.AS_IT_IS, True: Hold.ON, False: Hold.OFF}


@dataclass(frozen=True)
class Moved:
    """A draft, and what is drawn in it of the marks that were asked about."""

    draft: Draft
    marks: list[Mark]
    # The ids of what they collide with, or its type where it has none.
    touching: frozenset[str]
    # Every mark on their pages.
    around: dict[str, Mark]


def _look(draft: Draft, marks: Sequence[Mark]) -> Plan[Moved]:
    """Draw a draft, and find these marks in it."""
    names = [mark.id for mark in marks]
    sheets = {sheet for _, sheet in (yield from locate(draft, marks[0].element))}
    found = {name: mark for sheet in sheets for name, mark in sheet.marks.items()}
    if lost := [name for name in names if name not in found]:
        raise InvalidArgument(f"After that move {lost[0]} is no longer drawn. Send a smaller one.")
    touching = {
        other
        for sheet in sheets
        for collision in sheet.collisions
        if {*names} & {*collision.ids}
        for other in (collision.a.id, collision.b.id if collision.b else collision.other)
    }
    return Moved(draft, [found[name] for name in names], frozenset(touching - {*names}), found)


def _hit(aims: Sequence[Aim], moved: Moved) -> bool:
    return all(aim.hit(mark) for aim, mark in zip(aims, moved.marks, strict=True))


def _land(draft: Draft, aims: Sequence[Aim], hold: Hold, corrections: int) -> Plan[Moved]:
    """Move the marks with this hold, and return the drawing in which they came nearest."""
    landing = Landing(draft, [replace(aim, hold=hold) for aim in aims], corrections)
    marks = [aim.mark for aim in aims]
    best = moved = yield from _look(draft.edited(landing.edits), marks)
    while landing.correct(moved.around):
        best, moved = moved, (yield from _look(draft.edited(landing.edits), marks))
    return moved if landing.helped else best


def _holding(moved: Moved, hold: Hold) -> Plan[Moved]:
    """Draw the same offsets with another hold."""
    draft = moved.draft
    edits = [offsets.placed(draft, m, offsets.offset_of(draft, m), hold) for m in moved.marks]
    return (yield from _look(draft.edited(edits), moved.marks))


def _with_autoplace(draft: Draft, aims: Sequence[Aim]) -> Plan[Moved]:
    moved = yield from _land(draft, aims, Hold.ON, 0)
    if _hit(aims, moved):
        return moved
    # It may have been pushed before the move, and only a drawing without the push shows how far.
    exact = yield from _land(draft, aims, Hold.OFF, MOST_CORRECTIONS)
    return (yield from _holding(exact, Hold.ON))


def _gently(before: Moved, aims: Sequence[Aim]) -> Plan[tuple[Moved, list[Caution]]]:
    """Lands the move with as much automatic placement as allows it."""

    def good(moved: Moved) -> bool:
        # A hairpin that is lined up with a dynamic follows it, and then they still touch.
        followed = any("#" in name for name in moved.touching & before.touching)
        return _hit(aims, moved) and not followed

    moved = yield from _land(before.draft, aims, Hold.AS_IT_IS, 0)
    if good(moved):
        return moved, []
    pinned = yield from _land(before.draft, aims, Hold.PINNED, 1)
    if good(pinned):
        if good(moved := (yield from _holding(pinned, Hold.ON))):
            return moved, []
        return pinned, [
            Caution(
                "adjusted",
                "Automatic placement would have pushed it back, so its minimum distance was "
                "lifted. Send autoplace true to restore that.",
            )
        ]
    moved = yield from _land(before.draft, aims, Hold.OFF, MOST_CORRECTIONS)
    return moved, [
        Caution(
            "adjusted",
            "Automatic placement would have pushed it back or taken its neighbours along, so it "
            "is now off for this element. Send autoplace true to restore it.",
        )
    ]


def _keep_others(before: Moved, after: Moved) -> Plan[tuple[Moved, list[Caution]]]:
    """Hold in place a mark that a move has shifted.

    A dynamic that is freed of its hairpin springs back, and may spring onto it again.
    """
    warnings = []
    for name in sorted(before.touching & after.touching & before.around.keys()):
        other = after.around.get(name)
        if other and abs(dy := offsets.travel(before.around[name], other)[1]) > offsets.UNSEEN:
            held = yield from _land(after.draft, [Aim(other, 0, -dy)], Hold.AS_IT_IS, 1)
            again = yield from _look(held.draft, before.marks)
            if again.touching < after.touching and held.touching <= {m.id for m in before.marks}:
                after = again
                warnings.append(
                    Caution(
                        "adjusted", f"{name} would have shifted too, and was kept where it was."
                    )
                )
    return after, warnings


def _pushed_back(name: str, aims: Sequence[Aim], moved: Moved) -> list[Caution]:
    """Warn if the marks did not land where they were sent."""
    if _hit(aims, moved):
        return []
    dx, dy = max(
        (aim.miss(mark) for aim, mark in zip(aims, moved.marks, strict=True)),
        key=lambda miss: abs(miss[0]) + abs(miss[1]),
    )
    off = f"it is {-dx + 0.0:+.2f} sp across and {-dy + 0.0:+.2f} sp down from where it was sent"
    if offsets.is_autoplaced(moved.draft, moved.marks[0]):
        return [
            Caution(
                "fell_short",
                f"MuseScore pushed {name} back: {off}. Send autoplace false to place it exactly.",
            )
        ]
    return [Caution("fell_short", f"MuseScore did not put {name} where it was asked to: {off}.")]


def _relative(
    before: Moved, dx: float, dy: float, autoplace: bool | None
) -> Plan[tuple[Moved, list[Aim], list[Caution]]]:
    """Move marks from where they are drawn."""
    draft, aims = before.draft, [Aim(mark, dx, dy) for mark in before.marks]
    states = {offsets.is_autoplaced(draft, mark) for mark in before.marks}
    edits = [offsets.stored_edit(draft, mark) for mark in before.marks]
    pinned = any(edit and edit.min_distance is not None for edit in edits)
    if not (dx or dy) and (autoplace is None or (states == {autoplace} and not pinned)):
        return before, aims, []
    if autoplace:
        return (yield from _with_autoplace(draft, aims)), aims, []
    if autoplace is None and True in states:
        moved, warnings = yield from _gently(before, aims)
        return moved, aims, warnings
    return (yield from _land(draft, aims, Hold.OFF, MOST_CORRECTIONS)), aims, []


def _absolute(
    before: Moved, x: float | None, y: float | None, autoplace: bool | None
) -> Plan[tuple[Moved, list[Aim], list[Caution]]]:
    """Set marks' stored offsets, and find how far automatic placement pushes them."""
    draft = before.draft
    for mark in before.marks:
        (old_x, old_y), units = offsets.offset_of(draft, mark), offsets.units_per_space(draft, mark)
        offset = (old_x if x is None else x * units, old_y if y is None else y * units)
        edit = offsets.placed(draft, mark, offset, _HOLDS[autoplace])
        restates = offset == offsets.in_the_base(draft, mark).offset and edit.autoplace is None
        draft = draft.without([edit.slot]) if restates else draft.edited([edit])
    moved = yield from _look(draft, before.marks)
    exact = moved
    if offsets.is_autoplaced(draft, moved.marks[0]):
        exact = yield from _holding(moved, Hold.OFF)
    # Sideways, automatic placement only trims a hairpin or keeps a dynamic off a barline.
    aims = [
        Aim(mark, offsets.travel(mark, drawn)[0] or 0, 0)
        for mark, drawn in zip(exact.marks, moved.marks, strict=True)
    ]
    return moved, aims, []


def move(
    draft: Draft,
    marks: Sequence[Mark],
    dx: float | None,
    dy: float | None,
    *,
    absolute: bool,
    autoplace: bool | None,
) -> Plan[Outcome[tuple[Moved, Moved]]]:
    """Moves an element's marks. The result is how they stood before, and after."""
    name = marks[0].id if len(marks) == 1 else marks[0].element.id
    before = yield from _look(draft, marks)
    if absolute:
        after, aims, warnings = yield from _absolute(before, dx, dy, autoplace)
    else:
        after, aims, warnings = yield from _relative(before, dx or 0, dy or 0, autoplace)
        if not autoplace:
            after, held = yield from _keep_others(before, after)
            warnings += held
    warnings += _pushed_back(name, aims, after)
    if after.touching:
        warnings.append(
            Caution("fell_short", f"{name} now collides with {', '.join(sorted(after.touching))}.")
        )
    did = f"{'offset of' if absolute else 'moved'} {name} {'to' if absolute else 'by'}"
    return Outcome(after.draft, f"{did} {dx or 0:g}, {dy or 0:g}", (before, after), warnings)
