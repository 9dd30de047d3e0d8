"""Runs a plan: computes its steps in a thread, and takes its questions to the other actors."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

import trio

from castoff.actors.engraver import fonts
from castoff.actors.engraver.actor import GetInfo, GetLayout, GetWarnings
from castoff.actors.overlap import GetSheet
from castoff.actors.support.progress import Progress
from castoff.actors.support.threads import compute
from castoff.engraving.errors import Refusal
from castoff.engraving.ink.survey import Survey
from castoff.engraving.plan import (
    SEARCH_SECONDS,
    EngineWarnings,
    InTime,
    LayOut,
    Plan,
    Question,
    Say,
    Sub,
    Together,
    WhichEngine,
)
from castoff.engraving.proof.fonts import InstalledFonts
from castoff.kernel import Address, sole_exception

R = TypeVar("R")

PATIENT_SECONDS = 900.0


@dataclass(frozen=True)
class Oracles:
    """Where the answers to questions come from."""

    engraver: Address
    overlap: Address
    font_folders: tuple[Path, ...]
    patient: bool


def _step(plan: Plan[Any], answer: object, error: Refusal | None) -> tuple[bool, Any]:
    try:
        return False, plan.throw(error) if error else plan.send(answer)
    except StopIteration as stop:
        return True, stop.value


class Driver:
    """One call's worth of plans. The search's time runs from when it is made."""

    def __init__(self, oracles: Oracles, progress: Progress) -> None:
        self._oracles = oracles
        self._progress = progress
        seconds = PATIENT_SECONDS if oracles.patient else SEARCH_SECONDS
        self._deadline = trio.current_time() + seconds

    async def run(self, plan: Plan[R]) -> R:
        """A refusal from an actor is raised inside the plan, which may catch it."""
        answer, error = None, None
        while True:
            done, value = await compute(_step, plan, answer, error)
            if done:
                return cast(R, value)
            try:
                answer, error = await self._answer(value), None
            except Exception as raised:
                if not isinstance(sole := sole_exception(raised), Refusal):
                    raise
                answer, error = None, sole

    async def _answer(self, question: Question[Any]) -> Any:
        match question:
            case LayOut(draft, fresh, to_survey):
                return await self._oracles.engraver.ask(GetLayout(draft, fresh, to_survey))
            case Survey():
                return await self._oracles.overlap.ask(GetSheet(question))
            case InstalledFonts():
                return await compute(fonts.families, self._oracles.font_folders)
            case WhichEngine():
                return await self._oracles.engraver.ask(GetInfo())
            case EngineWarnings():
                return await self._oracles.engraver.ask(GetWarnings(question.draft))
            case Together():
                return await self._together(question)
            case Sub():
                return await self.run(question.plan)
            case InTime():
                with trio.move_on_at(self._deadline - question.reserve):
                    return await self._answer(question.question)
                return None
            case Say():
                return await self._progress(question.text)
        raise TypeError(question)

    async def _together(self, together: Together[Any]) -> list[Any]:
        answers: list[Any] = [None] * len(together.questions)

        async def answer(at: int, question: Question[Any]) -> None:
            answers[at] = await self._answer(question)

        async with trio.open_nursery() as nursery:
            for at, question in enumerate(together.questions):
                nursery.start_soon(answer, at, question)
        return answers
