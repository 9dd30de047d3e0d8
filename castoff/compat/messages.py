"""`Change` and `Move`, which had a score's actor run a plan. The jobs actor now does that.

Importing this teaches `Services.ask_score` to take them there.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

from castoff.actors.jobs.driver import Driver
from castoff.actors.jobs.editor import MakeEdit, Planned, Travel
from castoff.actors.jobs.work import Caller
from castoff.actors.score.actor import Done, Look, Snapshot
from castoff.actors.services import Services
from castoff.actors.support.progress import Progress
from castoff.engraving.plan import Plan, Proposal
from castoff.engraving.score.version import Score
from castoff.kernel import Ask

R = TypeVar("R")


class Change(Ask[Done[R]], frozen=True):
    """Runs the plan, and stores what it proposes as one version, unless nothing differs."""

    plan: Callable[[Snapshot], Plan[Proposal[R]]]
    expected_version: int | None
    progress: Progress


class Move(Ask[Done[R]], frozen=True):
    """Undo, for negative `steps`. The plan sees the destination first, and may refuse it."""

    steps: int
    plan: Callable[[Snapshot], Plan[R]]
    expected_version: int | None
    progress: Progress


_ask_score = Services.ask_score


async def _change(services: Services, score_id: str, change: Change[R]) -> Done[R]:
    snapshot = await _ask_score(services, score_id, Look())

    def plan(score: Score) -> Plan[Planned[R]]:
        return (yield from change.plan(replace(snapshot, score=score))), []

    edit = MakeEdit(
        score_id, change.expected_version, plan, None, None, Caller(change.progress), False
    )
    done = await services.jobs.ask(edit)
    return Done(done.before, done.after, done.result.result)


async def _move(services: Services, score_id: str, move: Move[R]) -> Done[R]:
    to = await _ask_score(services, score_id, Look(steps=move.steps))
    result = await Driver(services.oracles, move.progress).run(move.plan(to))
    travel = Travel(score_id, move.expected_version, move.steps, None, Caller(move.progress))
    done = await services.jobs.ask(travel)
    return Done(done.before, done.after, result)


async def _ask_either(self: Services, score_id: str, message: Ask[Any]) -> Any:
    if isinstance(message, Change):
        return await _change(self, score_id, message)
    if isinstance(message, Move):
        return await _move(self, score_id, message)
    return await _ask_score(self, score_id, message)


Services.ask_score = _ask_either  # type: ignore[method-assign]
