"""What castoff has pinned in a score, and the same score with line breaks in place of its locks.

A lock keeps its measures on one line whatever is added to them later, and a pinned mark no longer
makes way for anything. Both get in the way of someone who goes on editing.
"""

from collections import Counter
from collections.abc import Iterator

import msgspec

from castoff.engraving import words
from castoff.engraving.casting.breaks import with_systems
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import EngineUnavailable
from castoff.engraving.layout import Layout
from castoff.engraving.placing.offsets import NO_DISTANCE
from castoff.engraving.placing.settle import settle
from castoff.engraving.plan import LayOut, Plan, Sub, Together, ask
from castoff.engraving.score.edits import SetLock, SetStretch
from castoff.engraving.score.elements import by_id
from castoff.engraving.score.outline import Span

# A system that only its lock held together is packed by these shares in turn, until it fits.
_SQUEEZES = (0.9, 0.8, 0.7)


class Pinned(msgspec.Struct, frozen=True):
    """How much castoff has fixed in place, in a score and its parts."""

    locks: int
    # The marks that automatic placement no longer moves, by type.
    elements: dict[str, int]


def _own_locks(draft: Draft) -> list[Span]:
    return sorted(draft.locks.items() - draft.outline.locks.items())


def pinned_in(score: Score) -> tuple[Pinned, list[Caution]]:
    """Count what castoff has pinned in the documents that an .mscz holds, and word it."""
    left_out = {draft.document for draft in score.left_out}
    drafts = [draft for draft in score.drafts if draft.edits and draft.document not in left_out]
    marks = [
        by_id(draft.document)[name]
        for draft in drafts
        for name in sorted(
            {
                e.element
                for e in draft.offsets
                if e.autoplace is False or e.min_distance == NO_DISTANCE
            }
        )
    ]
    pinned = Pinned(sum(len(_own_locks(d)) for d in drafts), Counter(mark.type for mark in marks))
    warnings = []
    if pinned.locks:
        warnings.append(
            Caution(
                "fell_short",
                f"castoff has locked {words.count(pinned.locks, 'system')}, which will not reflow "
                "if the music is edited. To go on editing, save with unlock.",
            )
        )
    if nouns := Counter(mark.kind.noun for mark in marks):
        counts = words.listing(words.count(number, noun) for noun, number in nouns.items())
        warnings.append(
            Caution(
                "fell_short",
                f"castoff has pinned {counts}. Automatic placement no longer moves these: "
                "element_set with reset frees one.",
            )
        )
    return pinned, warnings


def _split(systems: list[Span], layout: Layout) -> list[Span]:
    return [(first, last) for first, last in systems if layout.system_of(first).last < last]


def _packed(draft: Draft, systems: list[Span], share: float) -> Iterator[SetStretch]:
    for first, last in systems:
        for measure in range(first, last + 1):
            yield SetStretch(measure, round(draft.stretch(measure) * share, 3))


def _unlock(draft: Draft) -> Plan[tuple[Draft, list[Caution]]]:
    """End each system that castoff locked with a line break, and pack those that then split."""
    systems = _own_locks(draft)
    starts = [(first - 1, first - 1) for first, _ in systems if first > 1]
    bare = draft.edited(SetLock(first, None) for first, _ in systems)
    free = plain = with_systems(bare, [*starts, *systems], lock=False)
    try:
        tight = left = _split(systems, (yield from ask(LayOut(plain, fresh=False))))
    except EngineUnavailable:
        return plain, [
            Caution(
                "fell_short",
                "With no engine, it is not known whether the unlocked systems still fit.",
            )
        ]
    for share in _SQUEEZES:
        if left:
            tried = free.edited(_packed(plain, left, share))
            still = _split(left, (yield from ask(LayOut(tried, fresh=False))))
            free = free.edited(_packed(plain, [s for s in left if s not in still], share))
            left = still
    free, warnings = yield from settle(draft, free)
    if packed := [words.span(*system) for system in tight if system not in left]:
        warnings.append(
            Caution(
                "adjusted",
                f"Measures {words.listing(packed)} were given less stretch, to fit a line.",
            )
        )
    if left:
        warnings.append(
            Caution(
                "fell_short",
                f"Measures {words.listing(words.span(*system) for system in left)} fit one line "
                "only when locked, and take more than one in this file.",
            )
        )
    return free, [each.of(draft.part_name) for each in warnings]


def unlocked(score: Score) -> Plan[tuple[Score, list[Caution]]]:
    """Replace castoff's locks with line breaks. The author's stay. Gives warnings too."""
    warnings = []
    plans = [Sub(_unlock(draft)) for draft in score.drafts if draft.edits and _own_locks(draft)]
    for draft, more in (yield from ask(Together(plans))):
        score = score.with_draft(draft)
        warnings += more
    return score, warnings
