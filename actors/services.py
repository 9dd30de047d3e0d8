"""Starts the actors, lowest rank first, and holds their addresses."""

from dataclasses import dataclass
from typing import TypeVar

from castoff.actors.engraver.actor import Engraver
from castoff.actors.engraver.fonts import font_folders
from castoff.actors.jobs.driver import Oracles
from castoff.actors.library import SCORE_RANK, Find, Library
from castoff.actors.overlap import Overlap
from castoff.actors.pool.actor import Pool
from castoff.actors.render import Render
from castoff.actors.saveguard import SaveGuard
from castoff.actors.support.settings import Settings
from castoff.kernel import ActorStopped, Address, Ask, Supervisor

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

    @classmethod
    def start(cls, supervisor: Supervisor, settings: Settings) -> "Services":
        spawn = supervisor.spawn
        pool = spawn("pool", lambda: Pool(settings), rank=1, workers=settings.max_parallel)
        guard = spawn("save guard", lambda: SaveGuard(settings), rank=1)
        engraver = spawn("engraver", lambda: Engraver(settings, pool), rank=2, workers=MANY)
        render = spawn("render", lambda: Render(engraver), rank=3, workers=MANY)
        overlap = spawn("overlap", lambda: Overlap(engraver), rank=3, workers=MANY)
        oracles = Oracles(engraver, overlap, font_folders(settings), settings.patient)
        library = spawn(
            "library", lambda: Library(settings, supervisor, oracles), rank=SCORE_RANK + 1
        )
        return cls(settings, pool, guard, engraver, render, library, oracles)

    async def ask_score(self, score_id: str, message: Ask[R]) -> R:
        while True:
            address = await self.library.ask(Find(score_id))
            try:
                return await address.ask(message)
            except ActorStopped:
                if not address.closed:
                    raise
                # It fell asleep before it took the message, so waking it again is safe.
