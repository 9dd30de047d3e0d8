"""Work that computes goes to a thread, so that the event loop stays free to answer."""

from collections.abc import Callable
from typing import TypeVar, TypeVarTuple

import trio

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
