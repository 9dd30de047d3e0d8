"""The actors that long work is done with."""

from dataclasses import dataclass
from typing import TypeVar

from castoff.actors.jobs.driver import Driver, Oracles
from castoff.actors.library import ask_score
from castoff.actors.support.progress import Progress, no_progress
from castoff.actors.support.settings import Settings
from castoff.engraving.plan import Plan
from castoff.kernel import Address, Ask

R = TypeVar("R")


@dataclass(frozen=True)
class Workshop:
    """The addresses of the jobs actor and of all below it."""

    settings: Settings
    pool: Address
    guard: Address
    engraver: Address
    render: Address
    library: Address
    oracles: Oracles
    jobs: Address

    async def ask_score(self, score_id: str, message: Ask[R]) -> R:
        """Ask a score's actor, waking it if need be."""
        return await ask_score(self.library, score_id, message)

    async def run(self, plan: Plan[R], progress: Progress = no_progress) -> R:
        """Run a plan that only looks, to its end."""
        return await Driver(self.oracles, progress).run(plan)
