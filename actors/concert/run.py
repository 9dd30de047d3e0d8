"""One request's way to the other actors."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TypeVar

from castoff.actors.concert.crew import Crew
from castoff.actors.jobs.workshop import Workshop
from castoff.actors.support.progress import Progress, no_progress
from castoff.engraving.errors import EngineUnavailable, StorageFailed, as_refusal
from castoff.kernel import sole_exception

R = TypeVar("R")


@dataclass(frozen=True)
class Run:
    """The actors that serve a request, and who is told how it goes."""

    shop: Workshop
    crew: Crew
    progress: Progress = no_progress


async def attempt(work: Callable[[], Awaitable[R]]) -> tuple[R | None, str | None]:
    """Give work's result, or why it failed. What would stop all other work too is raised."""
    try:
        return await work(), None
    except Exception as raised:  # Even a bug spoils only the part or the piece that met it.
        refusal = as_refusal(sole_exception(raised))
        if isinstance(refusal, EngineUnavailable | StorageFailed):
            raise refusal from None
        return None, str(refusal)
