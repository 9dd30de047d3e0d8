"""The planners and questions that took seconds. The seconds are accepted, and not used.

A plan now runs to its end, and whoever cannot wait takes its offer.
"""

from collections.abc import Collection, Sequence
from typing import TypeVar

from castoff.engraving.ink.sheet import Sheet
from castoff.engraving.ink.survey import read_into
from castoff.engraving.plan import Plan, Question, Sub, Together, ask
from castoff.engraving.proof import proofreading
from castoff.engraving.proof.checks import KINDS, Proof
from castoff.engraving.proof.findings import Kind
from castoff.engraving.score.draft import Draft
from castoff.engraving.style.profiles import Profile

R = TypeVar("R")

SEARCH_SECONDS = 45.0


class InTime(Sub[R | None]):
    """A question that could go unanswered for lack of time. It is now always answered."""

    question: Question[R]
    reserve: float = 0.0

    def __init__(self, question: Question[R], reserve: float = 0.0) -> None:
        vars(self).update(plan=ask(question), question=question, reserve=reserve)


class OutOfTime(Exception):
    """Nothing raises this."""


def survey(draft: Draft, pages: Sequence[int], reserve: float = 0.0) -> Plan[list[Sheet]]:
    """Read these pages."""
    sheets: dict[int, Sheet] = {}
    yield Together(read_into(sheets, draft, pages))
    return [sheets[page] for page in pages]


def proofread(
    draft: Draft,
    profile: Profile,
    pages: Sequence[int] | None = None,
    kinds: Collection[Kind] = KINDS,
    reserve: float = 0.0,
) -> Plan[Proof]:
    """Check these pages for these kinds of fault."""
    return proofreading.proofread(draft, profile, pages, kinds)
