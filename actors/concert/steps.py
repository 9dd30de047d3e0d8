"""The edits that prepare a score and its parts. Each is an ordinary version."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar

from castoff.actors.jobs.editor import MakeEdit, Planned
from castoff.actors.jobs.work import Caller
from castoff.actors.jobs.workshop import Workshop
from castoff.actors.score.actor import Look
from castoff.actors.support.progress import Progress, Step, no_progress
from castoff.actors.support.threads import compute, in_lanes
from castoff.engraving.cautions import Caution
from castoff.engraving.cleaning.reset import EVERYTHING, reset
from castoff.engraving.concert import finishing
from castoff.engraving.concert.finishing import Recipe
from castoff.engraving.cues.entries import Patience
from castoff.engraving.cues.planning import Orders, cue_parts
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import EngineUnavailable, StorageFailed, as_refusal
from castoff.engraving.parts import derive
from castoff.engraving.parts.lineup import Lineup
from castoff.engraving.plan import Outcome, Plan, converted
from castoff.engraving.revising.revision import Carried, Earlier, carry
from castoff.kernel import sole_exception

R = TypeVar("R")

# Advice to call a tool that is called next anyway, and about files that are written anyway.
_NOT_PASSED_ON = ("next_step", "unlinked")


@dataclass(frozen=True)
class Run:
    """One request: the actors that serve it, and who is told how it goes."""

    services: Workshop
    progress: Progress = no_progress


async def attempt(work: Callable[[], Awaitable[R]]) -> tuple[R | None, str | None]:
    """Give work's result, or why it failed. What would stop all other work too is raised."""
    try:
        return await work(), None
    except Exception as raised:  # Even a bug spoils only the part or the piece that met it.
        refusal = as_refusal(sole_exception(raised))
        if isinstance(refusal, EngineUnavailable | StorageFailed):
            raise refusal from None
        return None, str(refusal)


@dataclass
class Steps:
    """One score's preparation, and what it learns on the way, by the documents' ids."""

    request: Run
    score_id: str
    recipe: Recipe
    with_parts: bool
    with_score: bool = True
    # Each document as it was first seen, a new part as it was copied out.
    before: dict[str, Draft] = field(default_factory=dict)
    carried: dict[str, Carried] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    warnings: list[Caution] = field(default_factory=list)

    async def _score(self) -> Score:
        score = (await self.request.services.ask_score(self.score_id, Look())).score
        self.before = {draft.document.id: draft for draft in score.drafts} | self.before
        return score

    async def _commit(
        self, planner: Callable[[Score], Plan[Planned[R]]], part: int | None = None, *, alone: bool
    ) -> R:
        """Make one version. With `alone` it touches only that part, or the full score."""
        touches = (lambda score: [score.draft(part)]) if alone else None
        asked = MakeEdit(self.score_id, None, planner, touches, part, Caller(no_progress), False)
        done = await self.request.services.jobs.ask(asked)
        made, name = done.result, done.result.seen.draft.name if part else None
        warnings = (*made.warnings, *done.after.warnings, *made.seen.warnings)
        self.warnings += [each.of(name) for each in warnings if each.kind not in _NOT_PASSED_ON]
        return made.result

    async def _edit_all(self, doing: str, planner: Callable[[Score], Plan[Planned[R]]]) -> R:
        await self.request.progress(doing)
        result = await self._commit(planner, alone=False)
        await self._score()
        return result

    async def _edit(self, part: int | None, planner: Callable[[Draft], Plan[Outcome[Any]]]) -> None:
        def plan(score: Score) -> Plan[Planned[Any]]:
            return converted(planner(score.draft(part)), lambda outcome: outcome.proposed(score))

        await self._commit(plan, part, alone=True)

    def _stands(self, draft: Draft) -> bool:
        """Whether a revision has left a document as it was, and no new style is asked for."""
        carried, house = self.carried.get(draft.document.id), self.recipe.house
        if carried is None or carried.old is None or carried.touched or carried.skipped:
            return False
        return house.bound(house.styled(draft, alone=not self.with_parts)).key == draft.key

    async def _finish(self, draft: Draft, part: int | None) -> None:
        if await compute(self._stands, draft):
            await self._edit(part, finishing.completed)
            return
        house, afresh = self.recipe.house, self.recipe.reset and not self.carried
        if part:
            await self._edit(part, partial(finishing.cast_part, recipe=self.recipe))
        else:
            alone = not self.with_parts
            await self._edit(
                None, partial(finishing.cast_score, house=house, alone=alone, afresh=afresh)
            )
        await self._edit(part, finishing.repaired)

    async def _make_parts(self) -> None:
        if not self.carried or not (await self._score()).parts:
            seating = Lineup(self.recipe.split)
            await self._edit_all("Copying out the parts", lambda s: derive.create_parts(s, seating))
        parts = (await self._score()).parts
        wanting = [at for at, p in enumerate(parts, 1) if not await compute(self._stands, p)]
        if self.recipe.cues and wanting:
            orders = Orders(wanting, Patience(), apply=True)
            await self._edit_all("Choosing cues", lambda score: cue_parts(score, orders))

    async def run(self, earlier: Earlier | None) -> None:
        """Make every edit. A document that fails is noted, and the others are finished."""
        await self._score()
        if self.recipe.reset:
            await self._edit(None, lambda draft: reset(draft, EVERYTHING, None, None))
        if earlier:
            each = await self._edit_all("Carrying the layout over", partial(carry, earlier))
            self.carried = {one.draft.document.id: one for one in each}
            self.before |= {name: one.draft for name, one in self.carried.items()}
        if self.with_parts:
            await self._make_parts()
        score, done = await self._score(), list[Draft]()
        drafts = [
            d for d in score.drafts if (self.with_parts if d.document.is_part else self.with_score)
        ]

        async def finish(draft: Draft) -> None:
            _, failure = await attempt(partial(self._finish, draft, score.position(draft)))
            if failure:
                self.failures[draft.document.id] = failure
            done.append(draft)
            await self.request.progress(Step(f"Laid out {draft.name}", len(done), len(drafts) + 1))

        await in_lanes(finish, drafts, self.request.services.oracles.lanes)
