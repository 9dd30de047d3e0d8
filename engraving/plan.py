"""How pure code consults an engine.

A planner is a generator. It yields a question, is sent the answer, and in the end returns its
result: `layout = yield from ask(LayOut(draft))`. Whoever drives it does the I/O.

A planner knows no seconds. It stops when its work is done or its layouts are spent, so the same
request gives the same result on any machine. One that can take long makes an `Offer`, and whoever
cannot wait for the end takes that.
"""

from collections.abc import Callable, Generator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeAlias, TypeVar, cast

from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import Refusal
from castoff.engraving.layout import EngineInfo, Layout

R = TypeVar("R")
T = TypeVar("T")


class Question(Generic[R]):
    """Its answer is an `R`."""


Plan: TypeAlias = Generator[Question[Any], Any, R]


@dataclass(frozen=True)
class WhichEngine(Question[EngineInfo]):
    pass


@dataclass(frozen=True)
class EngineWarnings(Question[list[Caution]]):
    """What the engine cannot draw of a draft."""

    draft: Draft


@dataclass(frozen=True)
class LayOut(Question[Layout]):
    """Asks where the engine puts a draft's measures."""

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
    """Another plan, so that it can run `Together` with others. Its offers are not taken."""

    plan: Plan[R]


@dataclass(frozen=True)
class Say(Question[None]):
    """Reports progress."""

    text: str


@dataclass(frozen=True)
class Offer(Say):
    """Tells how to get the best result so far, and how much work there is in all.

    `so_far` gives what the plan would return, from what has been confirmed. It may be called at
    any moment, from another thread, and the plan may then still be run to its end.
    """

    so_far: Callable[[], Any]
    # About how many layouts and drawn pages the plan will ask for.
    budget: int


def ask(question: Question[R]) -> Plan[R]:
    return cast(R, (yield question))


def count_pages(draft: Draft) -> Plan[int]:
    return (yield from ask(LayOut(draft, fresh=False))).page_count


def _relayed(plan: Plan[R], pass_on: Callable[[Offer], Say]) -> Plan[R]:
    """Run a plan, with each of its offers replaced by what `pass_on` makes of it."""
    try:
        question = next(plan)
        while True:
            try:
                answer = yield pass_on(question) if isinstance(question, Offer) else question
            except Refusal as refusal:
                question = plan.throw(refusal)
            else:
                question = plan.send(answer)
    except StopIteration as stop:
        return cast(R, stop.value)


def converted(plan: Plan[R], convert: Callable[[R], T]) -> Plan[T]:
    """Run a plan, passing its result and whatever it offers through `convert`."""

    def passed_on(offer: Offer) -> Offer:
        return Offer(offer.text, lambda: convert(offer.so_far()), offer.budget)

    return convert((yield from _relayed(plan, passed_on)))


def side_by_side(plans: Sequence[Plan[R]], text: str, budget: int) -> Plan[list[R | None]]:
    """Run plans together, offering each one's best so far. One that has not begun gives None."""
    latest: dict[int, Callable[[], R]] = {}

    def run(at: int) -> Plan[None]:
        def note(offer: Offer) -> Say:
            latest[at] = offer.so_far
            return Say(offer.text)

        result = yield from _relayed(plans[at], note)
        latest[at] = lambda: result

    def so_far() -> list[R | None]:
        return [latest[at]() if at in latest else None for at in range(len(plans))]

    yield Offer(text, so_far, budget)
    yield Together([Sub(run(at)) for at in range(len(plans))])
    return so_far()


@dataclass(frozen=True)
class Outcome(Generic[R]):
    """What an editing plan proposes. The draft it was given, unchanged, makes no version."""

    draft: Draft
    did: str
    result: R
    warnings: list[Caution] = field(default_factory=list)
    # Its breaks were chosen from this engine's measurements.
    cast_off: bool = False
    # The draft's pages and systems, where the plan has confirmed them in some other way than by
    # laying out that very draft.
    layout: Layout | None = None

    def proposed(self, score: Score) -> tuple["Proposal[R]", list[Caution]]:
        """Restate it for the whole score that its draft belongs to, with its warnings."""
        document = self.draft.document
        did = f"{self.draft.name}: {self.did}" if document.is_part else self.did
        layouts = {self.draft.key: self.layout} if self.layout else {}
        edited = score.with_draft(self.draft)
        return Proposal(edited, did, self.result, self.cast_off, layouts), self.warnings


@dataclass(frozen=True)
class Proposal(Generic[R]):
    """What a plan proposes for a whole score, which may touch several documents."""

    score: Score
    did: str
    result: R
    cast_off: bool = False
    # As `Outcome.layout`, by the drafts' keys.
    layouts: Mapping[str, Layout] = field(default_factory=dict)
