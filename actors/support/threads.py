"""Work that computes goes to a thread, so that the event loop stays free to answer."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar, TypeVarTuple

import trio

A = TypeVar("A")
T = TypeVar("T")
Ts = TypeVarTuple("Ts")

# Each may hold a score's XML tree, so this bounds the server's memory.
THREADS = 6

_limiter: trio.lowlevel.RunVar[trio.CapacityLimiter] = trio.lowlevel.RunVar("compute")


async def compute(work: Callable[[*Ts], T], *args: *Ts) -> T:
    """Run work that has no side effects in a thread. A cancelled caller leaves it to finish."""
    try:
        limiter = _limiter.get()
    except LookupError:
        _limiter.set(limiter := trio.CapacityLimiter(THREADS))
    return await trio.to_thread.run_sync(work, *args, abandon_on_cancel=True, limiter=limiter)


async def in_lanes(work: Callable[[A], Awaitable[T]], items: Sequence[A], lanes: int) -> list[T]:
    """Do the work for each item, a few at a time and in order, and return the results in order."""
    results: dict[int, T] = {}
    waiting = iter(enumerate(items))

    async def lane() -> None:
        for at, item in waiting:
            results[at] = await work(item)

    async with trio.open_nursery() as nursery:
        for _ in range(min(lanes, len(items))):
            nursery.start_soon(lane)
    return [results[at] for at in range(len(items))]
