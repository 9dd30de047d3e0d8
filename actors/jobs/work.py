"""Work that outlives the call that began it, and waits for the same call to come again."""

import math
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import trio

from castoff.actors.jobs.driver import Driver, Oracles
from castoff.actors.support.progress import Progress, no_progress
from castoff.actors.support.threads import compute
from castoff.engraving.errors import Busy
from castoff.engraving.plan import Plan
from castoff.kernel import sole_exception

R = TypeVar("R")

# Each holds a score, and a long one's pages.
MOST_SHELVED = 4


@dataclass(frozen=True)
class Caller:
    """Who is waiting: how to tell them of progress, and when they need a reply."""

    progress: Progress
    deadline: float = math.inf
    # What is the same when the same call comes again.
    request: Hashable = None


class Work(Generic[R]):
    """A task that runs apart from whoever waits for it."""

    _result: R

    def __init__(self, nursery: trio.Nursery, do: Callable[[], Awaitable[R]]) -> None:
        self.done = trio.Event()
        self.cancel = (scope := trio.CancelScope()).cancel
        self._error: BaseException | None = Busy("The work was given up for newer work. Try again.")

        async def run() -> None:
            try:
                with scope:
                    self._result = await do()
                    self._error = None
            except Exception as error:
                self._error = sole_exception(error)
            finally:
                self.done.set()

        nursery.start_soon(run)

    def result(self) -> R:
        """Return what it came to, or raise what it raised. Call this once it is done."""
        if self._error:
            raise self._error
        return self._result


class Search(Work[R]):
    """A plan that is run only while someone waits for it."""

    def __init__(self, nursery: trio.Nursery, oracles: Oracles, plan: Plan[R]) -> None:
        self._driver = driver = Driver(oracles, no_progress)
        super().__init__(nursery, lambda: driver.run(plan))

    async def attend(self, caller: Caller) -> tuple[R, bool]:
        """Run it until the caller's deadline. Returns its result or offer, and whether it ended.

        A plan that offers nothing runs to its end. Cancelling the caller stops it for good.
        """
        driver = self._driver
        driver.progress = caller.progress
        driver.resume()
        try:
            async with trio.open_nursery() as waiting:

                async def give_up() -> None:
                    await driver.offered.wait()
                    await trio.sleep_until(caller.deadline)
                    waiting.cancel_scope.cancel()

                waiting.start_soon(give_up)
                await self.done.wait()
                waiting.cancel_scope.cancel()
            if self.done.is_set() or driver.offer is None:
                return self.result(), True
            driver.pause()
            return await compute(driver.offer.so_far), False
        except trio.Cancelled:
            self.cancel()
            raise
        finally:
            driver.progress = no_progress


class Shelf:
    """Unfinished work, by the call that would take it up. The oldest is given up for the newest."""

    def __init__(self) -> None:
        self._kept: OrderedDict[Hashable, tuple[Work[Any], Any, float]] = OrderedDict()

    def put(self, key: Hashable, work: Work[Any], notes: object = None) -> None:
        """Keep some work, with any notes that go with it."""
        if (other := self.take(key)[0]) not in (None, work):
            other.cancel()
        self._kept[key] = (work, notes, trio.current_time())
        if len(self._kept) > MOST_SHELVED:
            self._kept.popitem(last=False)[1][0].cancel()

    def take(self, key: Hashable) -> tuple[Any, Any]:
        """Remove and return the work and notes under a key. Both are None if there is none."""
        return self._kept.pop(key, (None, None, 0))[:2]

    def expire(self, seconds: float) -> None:
        """Give up whatever nobody has come back for."""
        for key, (work, _, since) in list(self._kept.items()):
            if trio.current_time() - since > seconds:
                del self._kept[key]
                work.cancel()
