"""Starts the actors, lowest rank first, and holds their addresses."""

from dataclasses import dataclass

from castoff.actors.concert.actor import Concert
from castoff.actors.concert.crew import pool_settings
from castoff.actors.jobs.actor import Jobs
from castoff.actors.jobs.workshop import MANY, Workshop, start_bench
from castoff.actors.library import SCORE_RANK, Library
from castoff.actors.pool.actor import Pool
from castoff.actors.render import Render
from castoff.actors.saveguard import SaveGuard
from castoff.actors.support.settings import Settings
from castoff.kernel import Address, Supervisor


@dataclass(frozen=True)
class Services(Workshop):
    """The address of every actor that a tool may ask."""

    concert: Address

    @classmethod
    def start(cls, supervisor: Supervisor, settings: Settings) -> "Services":
        spawn = supervisor.spawn
        pool, bench = start_bench(supervisor, settings)
        engraver, oracles = bench.engraver, bench.oracles
        guard = spawn("save guard", lambda: SaveGuard(settings), rank=1)
        render = spawn("render", lambda: Render(engraver), rank=3, workers=MANY)
        # A pool of their own, since a step may take a minute and another call must not wait for it.
        workers = spawn(
            "workers", lambda: Pool(pool_settings(settings)), rank=1, workers=settings.max_parallel
        )
        library = spawn(
            "library", lambda: Library(settings, supervisor), rank=SCORE_RANK + 1, workers=MANY
        )
        jobs = spawn(
            "jobs", lambda: Jobs(settings, library, oracles), rank=SCORE_RANK + 2, workers=MANY
        )
        below = (engraver, oracles, settings, pool, guard, render, library, jobs)
        shop = Workshop(*below)
        return cls(
            *below,
            spawn("concert", lambda: Concert(shop, workers), rank=SCORE_RANK + 3, workers=MANY),
        )
