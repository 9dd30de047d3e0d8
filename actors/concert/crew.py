"""Has the steps of a long piece done by worker processes, each with an engine of its own."""

import math
import os
import sys
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Concatenate, ParamSpec, TypeVar, cast

import trio

from castoff.actors.concert import parcels
from castoff.actors.engraver.actor import SharesLaunches
from castoff.actors.engraver.batches import MOST_JOBS
from castoff.actors.jobs.workshop import Bench
from castoff.actors.pool.actor import Converse
from castoff.actors.pool.child import Program
from castoff.actors.pool.failure import BadOutput
from castoff.actors.pool.residents import Resident
from castoff.actors.support.settings import Settings
from castoff.actors.support.threads import compute, in_lanes
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import Refusal
from castoff.engraving.limits import MEGABYTE
from castoff.engraving.score.document import Document
from castoff.kernel import Address

P = ParamSpec("P")
R = TypeVar("R")

# A score with less XML than this is done before workers would have paid for their start.
WORTH_WORKERS = MEGABYTE
# Long enough to wait while another worker plans the next piece.
_IDLE_SECONDS = 30.0


def pool_settings(settings: Settings) -> Settings:
    """Give the settings of the pool that owns the workers."""
    idle = min(settings.idle_seconds, _IDLE_SECONDS)
    return replace(settings, residents=settings.max_parallel, idle_seconds=idle)


def _program(settings: Settings) -> Program:
    # It has the user's own home: it is its engine that gets a private one.
    search = os.pathsep.join(os.path.abspath(entry) for entry in sys.path)
    env = {**settings.environ, "PYTHONPATH": search}
    argv = [sys.executable, "-m", "castoff.actors.concert.worker"]
    return Program("castoff's worker", argv, env, pipes=True)


async def _receive(stream: trio.abc.ReceiveStream, count: int) -> bytes:
    received = bytearray()
    while len(received) < count:
        if not (more := await stream.receive_some(count - len(received))):
            raise BadOutput("it ended in the middle of its work")
        received += more
    return bytes(received)


async def _exchange(request: bytes, worker: Resident) -> bytes:
    stdio = worker.child.process.stdio
    assert stdio is not None
    try:
        await stdio.send_all(request)
    except trio.BrokenResourceError:
        raise BadOutput("it ended before it was given its work") from None
    (length,) = parcels.LENGTH.unpack(await _receive(stdio, parcels.LENGTH.size))
    return await _receive(stdio, length)


@dataclass(frozen=True)
class Crew:
    """Whoever does a piece's steps: the workers of `pool`, or with no `piece` this process."""

    bench: Bench
    settings: Settings
    pool: Address
    piece: Document | None = None

    def for_score(self, score: Score, *, busy: bool = True) -> "Crew":
        """Choose the crew for a score. It is not `busy` if most of its pages stay as they are."""
        worth = busy and self.settings.max_parallel > 1
        worth = worth and score.full.document.size >= WORTH_WORKERS
        return replace(self, piece=score.full.document if worth else None)

    async def _shares_launches(self) -> bool:
        """Whether every layout starts MuseScore. Only parts in one process can share a start."""
        return await self.bench.engraver.ask(SharesLaunches())

    async def lanes(self) -> int:
        """Say how many documents to work on at once."""
        return self.bench.oracles.lanes * (MOST_JOBS if await self._shares_launches() else 1)

    async def read_in(self, step: Callable[[Bench, Score], Awaitable[R]], score: Score) -> R:
        """Do a piece's first step in every worker, so that they all start and read it at once."""
        alone = self.piece is None or await self._shares_launches()
        hands = range(1 if alone else self.settings.max_parallel)
        return (await in_lanes(lambda _: self.do(step, score), hands, len(hands)))[0]

    async def do(
        self, step: Callable[Concatenate[Bench, P], Awaitable[R]], *args: P.args, **named: P.kwargs
    ) -> R:
        """Do one step, which must take and give plain values."""
        if self.piece is None or await self._shares_launches():
            return await step(self.bench, *args, **named)
        settings = self.settings
        own = replace(settings, max_parallel=1, residents=min(settings.residents, 2))
        request = await compute(parcels.pack, (own, self.piece, step, args, named))
        # The worker's own pool times each job of its engine.
        talk = Converse(_program(settings), math.inf, "", partial(_exchange, request), False)
        reply = await compute(parcels.unpack, await self.pool.ask(talk))
        if isinstance(reply, Refusal):
            raise reply
        return cast(R, reply)
