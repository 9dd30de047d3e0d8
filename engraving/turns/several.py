"""Rates or places the page turns of several documents, as one edit."""

from collections import deque
from collections.abc import Sequence
from typing import TypeAlias

from castoff.engraving import words
from castoff.engraving.plan import InTime, Plan, Proposal, Say, Sub, Together, ask
from castoff.engraving.score.draft import Draft
from castoff.engraving.score.version import Score
from castoff.engraving.seeing import see
from castoff.engraving.turns import planning, rating
from castoff.engraving.turns.planning import Turned, TurnLimits

# A part is not begun with less of the search's time left than this, in seconds.
RESERVE = 8.0

# Each document's position among the parts, and its turns unless time ran out first.
Results: TypeAlias = list[tuple[int | None, Turned | None]]


def _one(draft: Draft, limits: TurnLimits, apply: bool) -> Plan[Turned]:
    if apply:
        return (yield from planning.place_turns(draft, limits))
    found = yield from planning.rated(draft, limits)
    return Turned(found, found)


def _each(
    drafts: Sequence[Draft], limits: TurnLimits, apply: bool, lanes: int
) -> Plan[dict[int, Turned]]:
    """Work on `lanes` documents at a time, so that most of what is begun gets finished."""
    waiting = deque(enumerate(drafts))
    done: dict[int, Turned] = {}

    def lane() -> Plan[None]:
        while True:
            try:
                at, draft = waiting.popleft()
            except IndexError:
                return
            if at >= lanes and (yield from ask(InTime(Sub(see(draft)), RESERVE))) is None:
                return
            yield from ask(Say(f"Page turns of {draft.document.name}"))
            done[at] = yield from _one(draft, limits, apply)

    yield from ask(Together([Sub(lane()) for _ in range(lanes)]))
    return done


def turn_pages(
    score: Score,
    drafts: Sequence[Draft],
    limits: TurnLimits,
    *,
    apply: bool,
    named: bool,
    lanes: int,
) -> Plan[tuple[Proposal[Results], list[str]]]:
    """Rate the turns of `drafts`, and with `apply` move them. `named` names each in warnings."""
    done = yield from _each(drafts, limits, apply, lanes)
    each = [(score.position(draft), done.get(at)) for at, draft in enumerate(drafts)]
    results = [result for _, result in each if result]
    assumed = [rating.assumption(result.after.draft) for result in results]
    warnings = [text for text in dict.fromkeys(assumed) if text]
    for result in results if apply else ():
        score = score.with_draft(result.after.draft)
        name = f"{result.after.draft.document.name}: " if named else ""
        warnings += [name + text for text in planning.remarks(result, limits)]
    changed = [r.after.draft.document.name for r in results if r.after is not r.before]
    return Proposal(score, f"page turns of {words.listing(changed)}", each, cast_off=True), warnings
