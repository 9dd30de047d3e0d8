"""What follows every edit, before it becomes a version."""

from collections.abc import Mapping

from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.ink.marks import system_starts
from castoff.engraving.layout import Layout
from castoff.engraving.plan import LayOut, Plan, ask
from castoff.engraving.score.edits import BendSlur, SetLock, SetOffset
from castoff.engraving.score.elements import by_id

_RESTS = "createMultiMeasureRests"


def settle(
    before: Draft, after: Draft, layout: Layout | None = None
) -> Plan[tuple[Draft, list[Caution]]]:
    """Drop the offsets of lines that now break differently. Returns the draft, and warnings.

    A segment's number belongs to one layout. Once its line is split differently, its offset would
    move some other stretch of the line.
    """
    placed = [edit for edit in after.edits.values() if isinstance(edit, SetOffset | BendSlur)]
    elements = by_id(after.document) if placed else {}
    kept = [
        edit
        for edit in placed
        if before.edits.get(edit.slot) == edit
        and elements[edit.element].last > elements[edit.element].measure
    ]
    if not kept:
        return after, []
    old = yield from ask(LayOut(before, fresh=False))
    new = layout or (yield from ask(LayOut(after, fresh=False)))
    stale = [
        edit
        for edit in kept
        if system_starts(old, elements[edit.element]) != system_starts(new, elements[edit.element])
    ]
    if not stale:
        return after, []
    names = words.listing(dict.fromkeys(edit.element for edit in stale))
    warning = Caution(
        "adjusted",
        f"These lines now break differently, so their segments' offsets were reset: {names}.",
    )
    return after.without(edit.slot for edit in stale), [warning]


def _without_rest_locks(before: Draft, after: Draft) -> Plan[tuple[Draft, list[Caution]]]:
    """Drop the locks around multimeasure rests that have been switched off."""
    if not (after.locks and before.number(_RESTS)) or after.number(_RESTS):
        return after, []
    rests = [b for b in (yield from ask(LayOut(before, fresh=False))).boxes if b.first < b.last]
    held = [(a, b) for a, b in after.locks.items() if any(a <= rest.first <= b for rest in rests)]
    warning = Caution(
        "fell_short",
        f"The locks on measures {words.listing(words.span(*span) for span in held)} held "
        "multimeasure rests, and were dropped with them. layout_balance evens the systems out.",
    )
    return after.edited(SetLock(first, None) for first, _ in held), [warning] * bool(held)


def settle_score(
    before: Score, after: Score, layouts: Mapping[str, Layout]
) -> Plan[tuple[Score, list[Caution]]]:
    """Settle each document that was edited. `layouts` has those that are known, by key."""
    warnings: list[Caution] = []
    for old, new in zip(before.drafts, after.drafts, strict=False):
        if old.edits != new.edits:
            freed, dropped = yield from _without_rest_locks(old, new)
            settled, more = yield from settle(old, freed, layouts.get(freed.key))
            after, warnings = after.with_draft(settled), warnings + dropped + more
    return after, warnings
