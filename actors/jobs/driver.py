"""Runs a plan: computes its steps in a thread, and takes its questions to the other actors."""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

import trio

from castoff.actors.engraver import fonts
from castoff.actors.engraver.actor import GetInfo, GetLayout, GetWarnings, SharesLaunches
from castoff.actors.overlap import GetSheet, GetSheets
from castoff.actors.support.progress import Progress, Step
from castoff.actors.support.threads import compute, in_lanes
from castoff.engraving.errors import Refusal
from castoff.engraving.ink.sheet import Sheet
from castoff.engraving.ink.survey import ReadPages, Survey
from castoff.engraving.plan import (
    EngineWarnings,
    LayOut,
    Offer,
    Plan,
    Question,
    Say,
    Sub,
    Together,
    WhichEngine,
)
from castoff.engraving.proof.page.fonts import InstalledFonts
from castoff.kernel import Address, Ask, sole_exception

R = TypeVar("R")

# How many more questions than lanes are under way, so that the engine draws while pages are read.
_AHEAD = 2
# How many layouts a lane takes, where each would otherwise start MuseScore.
_IN_A_LAUNCH = 4


@dataclass(frozen=True)
class Oracles:
    """Where the answers to questions come from."""

    engraver: Address
    overlap: Address
    font_folders: tuple[Path, ...]
    patient: bool
    # How many questions one plan may have with the engine at once. With no more than the pool has
    # slots, another call waits for one job at most.
    lanes: int = 2


def _step(plan: Plan[Any], answer: object, error: Refusal | None) -> tuple[bool, Any]:
    try:
        return False, plan.throw(error) if error else plan.send(answer)
    except StopIteration as stop:
        return True, stop.value


class Driver:
    """Runs plans to their ends. It can be paused between questions, and knows their best offer."""

    def __init__(self, oracles: Oracles, progress: Progress) -> None:
        self.progress = progress
        self.offer: Offer | None = None
        self.offered = trio.Event()
        self._oracles = oracles
        self._lanes = trio.Semaphore(oracles.lanes)
        self._launch_lanes = trio.Semaphore(oracles.lanes * _IN_A_LAUNCH)
        self._going = trio.Event()
        self._going.set()
        self._spent = 0

    def pause(self) -> None:
        """Put no more questions to the engine. Those that it has are still answered."""
        if self._going.is_set():
            self._going = trio.Event()

    def resume(self) -> None:
        self._going.set()

    async def run(self, plan: Plan[R], *, outermost: bool = True) -> R:
        """Run a plan. A refusal from an actor is raised inside it, and it may catch that."""
        answer, error = None, None
        while True:
            done, value = await compute(_step, plan, answer, error)
            if done:
                return cast(R, value)
            if outermost and isinstance(value, Offer):
                self.offer = value
                self.offered.set()
            try:
                answer, error = await self._answer(value), None
            except Exception as raised:
                if not isinstance(sole := sole_exception(raised), Refusal):
                    raise
                answer, error = None, sole

    async def _answer(self, question: Question[Any]) -> Any:
        """Take one question to whoever can answer it."""
        oracles = self._oracles
        match question:
            case LayOut(draft, fresh, to_survey):
                shared = await oracles.engraver.ask(SharesLaunches())
                asked = GetLayout(draft, fresh, to_survey)
                return await self._engine(oracles.engraver, asked, 1, shared=shared)
            case ReadPages():
                return await self._sheets(question)
            case Survey():
                return await self._engine(oracles.overlap, GetSheet(question), 1)
            case InstalledFonts():
                return await compute(fonts.families, oracles.font_folders)
            case WhichEngine():
                return await oracles.engraver.ask(GetInfo())
            case EngineWarnings():
                return await oracles.engraver.ask(GetWarnings(question.draft))
            case Together():
                each = _IN_A_LAUNCH if await oracles.engraver.ask(SharesLaunches()) else 1
                width = oracles.lanes * each + _AHEAD
                return await in_lanes(self._answer, question.questions, width)
            case Sub():
                return await self.run(question.plan, outermost=False)
            case Say():
                total = max(self.offer.budget, self._spent + 1) if self.offer else None
                return await self.progress(Step(question.text, self._spent, total))
        raise TypeError(question)

    async def _engine(
        self, actor: Address, message: Ask[R], cost: int, *, shared: bool = False
    ) -> R:
        async with self._launch_lanes if shared else self._lanes:
            await self._going.wait()
            answer = await actor.ask(message)
        self._spent += cost
        return answer

    async def _sheets(self, question: ReadPages) -> list[Sheet]:
        """Read pages, giving their lane to the next question as soon as they are drawn."""
        with ExitStack() as lane:
            await self._lanes.acquire()
            lane.callback(self._lanes.release)
            await self._going.wait()
            sheets = await self._oracles.overlap.ask(GetSheets(question, lane.close))
        self._spent += len(question.pages)
        return sheets
