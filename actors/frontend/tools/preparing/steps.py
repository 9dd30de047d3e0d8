"""The edits that prepare a score and its parts. Each is an ordinary version."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from castoff.actors.frontend.table import Call
from castoff.actors.frontend.tools.common import NO_CHANGE, EditArguments, edit, edit_score
from castoff.actors.frontend.tools.preparing.options import Options
from castoff.actors.score.actor import Look
from castoff.actors.support.progress import Step, no_progress
from castoff.actors.support.threads import compute, in_lanes
from castoff.engraving.cleaning.reset import EVERYTHING, reset
from castoff.engraving.cues.entries import Patience
from castoff.engraving.cues.planning import RECAST, Orders, cue_parts
from castoff.engraving.errors import EngineUnavailable, StorageFailed, as_refusal
from castoff.engraving.parts import derive
from castoff.engraving.parts.desks import Seating
from castoff.engraving.plan import Outcome, Plan, Proposal
from castoff.engraving.preparing import finishing
from castoff.engraving.revising.revision import Carried, Earlier, carry
from castoff.engraving.score.draft import Draft
from castoff.engraving.score.version import Score
from castoff.kernel import sole_exception

__all__ = ["Steps", "attempt"]

R = TypeVar("R")

# Advice to call a tool that is called next anyway, and about files that are written anyway.
_NOT_PASSED_ON = (NO_CHANGE, RECAST, "Write them with parts_export")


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

    call: Call
    score_id: str
    options: Options
    with_parts: bool
    # Each document as it was first seen, a new part as it was copied out.
    before: dict[str, Draft] = field(default_factory=dict)
    carried: dict[str, Carried] = field(default_factory=dict)
    failures: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def _quiet(self, *step: object) -> Call:
        request = f"{self.call.request} {self.score_id} {step}"
        return replace(self.call, progress=no_progress, request=request)

    def _note(self, warnings: list[str], about: str = "") -> None:
        passed = (text for text in warnings if not any(each in text for each in _NOT_PASSED_ON))
        self.warnings += [about + text for text in passed]

    async def _score(self) -> Score:
        score = (await self.call.services.ask_score(self.score_id, Look())).score
        self.before = {draft.document.id: draft for draft in score.drafts} | self.before
        return score

    async def _edit_all(
        self, doing: str, planner: Callable[[Score], Plan[tuple[Proposal[R], list[str]]]]
    ) -> R:
        await self.call.progress(doing)
        edited = await edit_score(self._quiet(doing), self.score_id, None, None, planner)
        self._note(edited.summary.warnings)
        await self._score()
        return edited.result

    async def _edit(self, part: int | None, planner: Callable[[Draft], Plan[Outcome[Any]]]) -> None:
        args = EditArguments(score_id=self.score_id, part=part)
        summary = (await edit(self._quiet(part, planner), args, planner)).summary
        self._note(summary.warnings, f"{summary.part}: " * bool(part))

    def _stands(self, draft: Draft) -> bool:
        """Whether a revision has left a document as it was, and no new style is asked for."""
        carried, house = self.carried.get(draft.document.id), self.options.house
        if carried is None or carried.old is None or carried.touched or carried.skipped:
            return False
        return house.bound(house.styled(draft, alone=not self.with_parts)).key == draft.key

    async def _finish(self, draft: Draft, part: int | None) -> None:
        if await compute(self._stands, draft):
            await self._edit(part, finishing.completed)
            return
        house, afresh = self.options.house, self.options.reset and not self.carried
        if part:
            await self._edit(part, partial(finishing.cast_part, house=house))
        else:
            alone = not self.with_parts
            await self._edit(
                None, partial(finishing.cast_score, house=house, alone=alone, afresh=afresh)
            )
        await self._edit(part, finishing.repaired)

    async def _make_parts(self) -> None:
        if not self.carried or not (await self._score()).parts:
            seating = Seating(self.options.split)
            await self._edit_all("Copying out the parts", lambda s: derive.create_parts(s, seating))
        parts = (await self._score()).parts
        wanting = [at for at, p in enumerate(parts, 1) if not await compute(self._stands, p)]
        if self.options.cues and wanting:
            orders = Orders(wanting, Patience(), apply=True)
            await self._edit_all("Choosing cues", lambda score: cue_parts(score, orders))

    async def run(self, earlier: Earlier | None) -> None:
        """Make every edit. A document that fails is noted, and the others are finished."""
        await self._score()
        if self.options.reset:
            await self._edit(None, lambda draft: reset(draft, EVERYTHING, None, None))
        if earlier:
            each = await self._edit_all("Carrying the layout over", partial(carry, earlier))
            self.carried = {one.draft.document.id: one for one in each}
            self.before |= {name: one.draft for name, one in self.carried.items()}
        if self.with_parts:
            await self._make_parts()
        score, done = await self._score(), list[Draft]()
        drafts = score.drafts if self.with_parts else (score.full,)

        async def finish(draft: Draft) -> None:
            _, failure = await attempt(partial(self._finish, draft, score.position(draft)))
            if failure:
                self.failures[draft.document.id] = failure
            done.append(draft)
            await self.call.progress(Step(f"Laid out {draft.name}", len(done), len(drafts) + 1))

        await in_lanes(finish, drafts, self.call.services.oracles.lanes)
