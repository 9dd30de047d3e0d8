"""Rates or places the page turns of several documents, as one edit."""

from collections.abc import Sequence
from typing import TypeAlias

from castoff.engraving import words
from castoff.engraving.casting.balance import MAX_LAYOUTS
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.plan import Offer, Plan, Proposal, Say, Sub, Together
from castoff.engraving.turns import planning, rating
from castoff.engraving.turns.planning import Turned, TurnLimits

# Each document's position among the parts, and its turns unless time ran out first.
Results: TypeAlias = list[tuple[int | None, Turned | None]]
# About how often a part is cast off.
_CASTS = 3


def turn_pages(
    score: Score, drafts: Sequence[Draft], limits: TurnLimits, *, apply: bool, named: bool
) -> Plan[tuple[Proposal[Results], list[Caution]]]:
    """Rate the turns of `drafts`, and with `apply` move them. `named` names each in warnings."""
    done: dict[int, Turned] = {}

    def turn(at: int, draft: Draft) -> Plan[None]:
        yield Say(f"Page turns of {draft.name}")
        found = yield from planning.rated(draft, limits)
        done[at] = Turned(found, found, finished=not apply)
        if apply:
            done[at] = yield from planning.place_turns(draft, limits)

    def so_far() -> tuple[Proposal[Results], list[Caution]]:
        each = [(score.position(draft), done.get(at)) for at, draft in enumerate(drafts)]
        results = [result for _, result in each if result]
        assumed = [rating.assumption(result.after.draft) for result in results]
        warnings, turned = (
            [Caution("assumed", text) for text in dict.fromkeys(assumed) if text],
            score,
        )
        for result in (result for result in results if apply and result.finished):
            turned = turned.with_draft(result.after.draft)
            name = result.after.draft.name if named else None
            warnings += [each.of(name) for each in planning.remarks(result, limits)]
        if not all(result and result.finished for _, result in each):
            warnings.append(Caution("unfinished", "The search stopped early. Call again to go on."))
        changed = [
            new.name for old, new in zip(score.drafts, turned.drafts, strict=True) if old != new
        ]
        return Proposal(turned, f"page turns of {words.listing(changed)}", each, True), warnings

    yield Offer("Rating the turns", so_far, len(drafts) * (1 + _CASTS * MAX_LAYOUTS * apply))
    yield Together([Sub(turn(at, draft)) for at, draft in enumerate(drafts)])
    return so_far()
