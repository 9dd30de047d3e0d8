"""How pure code consults an engine.

A planner is a generator. It yields a question, is sent the answer, and in the end returns its
result: `layout = yield from ask(LayOut(draft))`. Whoever drives it does the I/O.
"""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeAlias, TypeVar, cast

from castoff.engraving.layout import EngineInfo, Layout
from castoff.engraving.score.draft import Draft
from castoff.engraving.score.version import Score

R = TypeVar("R")

SEARCH_SECONDS = 45.0


class Question(Generic[R]):
    """Its answer is an `R`."""


Plan: TypeAlias = Generator[Question[Any], Any, R]


@dataclass(frozen=True)
class WhichEngine(Question[EngineInfo]):
    pass


@dataclass(frozen=True)
class EngineWarnings(Question[list[str]]):
    """What the engine cannot draw of a draft."""

    draft: Draft


@dataclass(frozen=True)
class LayOut(Question[Layout]):
    draft: Draft
    # Without it, pages and systems are right but positions may have drifted.
    fresh: bool = True
    # Its ink will be asked for next, so lay out the coloured copy: one load then serves both.
    to_survey: bool = False


@dataclass(frozen=True)
class Together(Question[list[R]]):
    """Several questions that may be answered at once."""

    questions: Sequence[Question[R]]


@dataclass(frozen=True)
class Sub(Question[R]):
    """Another plan, so that it can run `Together` with others or `InTime`."""

    plan: Plan[R]


@dataclass(frozen=True)
class InTime(Question[R | None]):
    """None, unless the answer comes with `reserve` of the search's seconds still left."""

    question: Question[R]
    reserve: float = 0.0


@dataclass(frozen=True)
class Say(Question[None]):
    """Reports progress."""

    text: str


def ask(question: Question[R]) -> Plan[R]:
    return cast(R, (yield question))


@dataclass(frozen=True)
class Outcome(Generic[R]):
    """What an editing plan proposes. The draft it was given, unchanged, makes no version."""

    draft: Draft
    did: str
    result: R
    warnings: list[str] = field(default_factory=list)
    # Its breaks were chosen from this engine's measurements.
    cast_off: bool = False


@dataclass(frozen=True)
class Proposal(Generic[R]):
    score: Score
    did: str
    result: R
    cast_off: bool = False
