"""The actors that long work is done with."""

from dataclasses import dataclass
from typing import TypeVar

from castoff.actors.engraver.actor import Engraver
from castoff.actors.engraver.fonts import font_folders
from castoff.actors.jobs.driver import Driver, Oracles
from castoff.actors.library import ask_score
from castoff.actors.overlap import Overlap
from castoff.actors.pool.actor import Pool
from castoff.actors.support.progress import Progress, no_progress
from castoff.actors.support.settings import Settings
from castoff.engraving.plan import Plan
from castoff.kernel import Address, Ask, Supervisor

R = TypeVar("R")


# These actors mostly wait for the pool, which is what bounds the real work. An answer from a
# cache must not queue behind those that wait.
MANY = 256


@dataclass(frozen=True)
class Bench:
    """The actors that lay out and draw, which are all that a worker process has."""

    engraver: Address
    oracles: Oracles

    async def run(self, plan: Plan[R], progress: Progress = no_progress) -> R:
        """Run a plan that only looks, to its end."""
        return await Driver(self.oracles, progress).run(plan)


def start_bench(supervisor: Supervisor, settings: Settings) -> tuple[Address, Bench]:
    """Start a pool, and the actors that use its engine."""
    spawn, lanes = supervisor.spawn, settings.max_parallel
    pool = spawn("pool", lambda: Pool(settings), rank=1, workers=lanes)
    engraver = spawn("engraver", lambda: Engraver(settings, pool), rank=2, workers=MANY)
    overlap = spawn("overlap", lambda: Overlap(engraver), rank=3, workers=MANY)
    oracles = Oracles(engraver, overlap, font_folders(settings), settings.patient, lanes)
    return pool, Bench(engraver, oracles)


@dataclass(frozen=True)
class Workshop(Bench):
    """The addresses of the jobs actor and of all below it."""

    settings: Settings
    pool: Address
    guard: Address
    render: Address
    library: Address
    jobs: Address

    async def ask_score(self, score_id: str, message: Ask[R]) -> R:
        """Ask a score's actor, waking it if need be."""
        return await ask_score(self.library, score_id, message)
