"""Starts the actors, lowest rank first, and holds their addresses."""

from dataclasses import dataclass, field
from typing import TypeVar, cast

from castoff.actors.engraver.actor import Engraver
from castoff.actors.engraver.fonts import font_folders
from castoff.actors.jobs.actor import Jobs
from castoff.actors.jobs.driver import Oracles
from castoff.actors.library import SCORE_RANK, Library, ask_score
from castoff.actors.overlap import Overlap
from castoff.actors.pool.actor import Pool
from castoff.actors.render import Render
from castoff.actors.saveguard import SaveGuard
from castoff.actors.support.settings import Settings
from castoff.kernel import Address, Ask, Supervisor

R = TypeVar("R")

# These actors mostly wait for the pool, which is what bounds the real work. An answer from a
# cache must not queue behind those that wait.
MANY = 256


@dataclass(frozen=True)
class Services:
    settings: Settings
    pool: Address
    guard: Address
    engraver: Address
    render: Address
    library: Address
    oracles: Oracles
    jobs: Address = field(default=cast(Address, None))  # Only `start` can make one.

    @classmethod
    def start(cls, supervisor: Supervisor, settings: Settings) -> "Services":
        spawn = supervisor.spawn
        pool = spawn("pool", lambda: Pool(settings), rank=1, workers=settings.max_parallel)
        guard = spawn("save guard", lambda: SaveGuard(settings), rank=1)
        engraver = spawn("engraver", lambda: Engraver(settings, pool), rank=2, workers=MANY)
        render = spawn("render", lambda: Render(engraver), rank=3, workers=MANY)
        overlap = spawn("overlap", lambda: Overlap(engraver), rank=3, workers=MANY)
        oracles = Oracles(
            engraver, overlap, font_folders(settings), settings.patient, settings.max_parallel
        )
        library = spawn(
            "library", lambda: Library(settings, supervisor), rank=SCORE_RANK + 1, workers=MANY
        )
        jobs = spawn(
            "jobs", lambda: Jobs(settings, library, oracles), rank=SCORE_RANK + 2, workers=MANY
        )
        return cls(settings, pool, guard, engraver, render, library, oracles, jobs)

    async def ask_score(self, score_id: str, message: Ask[R]) -> R:
        """Ask a score's actor, waking it if need be."""
        return await ask_score(self.library, score_id, message)
