"""Starts the actors, lowest rank first, and holds their addresses."""

from dataclasses import dataclass

from castoff.actors.concert.actor import Concert
from castoff.actors.engraver.actor import Engraver
from castoff.actors.engraver.fonts import font_folders
from castoff.actors.jobs.actor import Jobs
from castoff.actors.jobs.driver import Oracles
from castoff.actors.jobs.workshop import Workshop
from castoff.actors.library import SCORE_RANK, Library
from castoff.actors.overlap import Overlap
from castoff.actors.pool.actor import Pool
from castoff.actors.render import Render
from castoff.actors.saveguard import SaveGuard
from castoff.actors.support.settings import Settings
from castoff.kernel import Address, Supervisor

# These actors mostly wait for the pool, which is what bounds the real work. An answer from a
# cache must not queue behind those that wait.
MANY = 256


@dataclass(frozen=True)
class Services(Workshop):
    """The address of every actor that a tool may ask."""

    concert: Address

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
        below = (settings, pool, guard, engraver, render, library, oracles, jobs)
        shop = Workshop(*below)
        return cls(
            *below, spawn("concert", lambda: Concert(shop), rank=SCORE_RANK + 3, workers=MANY)
        )
