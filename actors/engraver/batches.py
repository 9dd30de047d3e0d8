"""Does in one launch the jobs that would otherwise each wait for a launch of their own."""

import math
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

import trio

from castoff.engraving.errors import Refusal

J = TypeVar("J")
R = TypeVar("R")

# More would keep the first caller waiting too long for the others' work.
MOST_JOBS = 8


@dataclass(eq=False)
class _Entry(Generic[J, R]):
    job: J
    result: R | None = None
    # Set when the launch that took it has ended, however it ended.
    ended: trio.Event | None = None


class Batches(Generic[J, R]):
    """Runs jobs on a few slots. Whoever gets a slot takes its share of the waiting jobs along."""

    def __init__(self, slots: int, launch: Callable[[Sequence[J]], Awaitable[list[R]]]) -> None:
        self._count = slots
        self._slots = trio.Semaphore(slots)
        self._launch = launch
        self._waiting: list[_Entry[J, R]] = []

    async def do(self, job: J) -> R:
        """Do a job, with others if need be. No other job's failure or cancellation fails it."""
        entry = _Entry[J, R](job)
        self._waiting.append(entry)
        try:
            async with self._slots:
                if entry.ended is None:
                    await self._lead(entry)
        finally:
            with suppress(ValueError):
                self._waiting.remove(entry)
        if entry.ended is not None:
            await entry.ended.wait()
        if entry.result is not None:
            return entry.result
        async with self._slots:
            return (await self._launch([job]))[0]

    async def _lead(self, own: _Entry[J, R]) -> None:
        share = min(math.ceil(len(self._waiting) / self._count), MOST_JOBS)
        batch = [own, *(entry for entry in self._waiting if entry is not own)][:share]
        ended = trio.Event()
        for entry in batch:
            self._waiting.remove(entry)
            entry.ended = ended
        try:
            results = await self._launch([entry.job for entry in batch])
            for entry, result in zip(batch, results, strict=True):
                entry.result = result
        except Refusal:
            if len(batch) == 1:  # Otherwise each is tried alone, to find whose fault it was.
                raise
        finally:
            ended.set()
