"""A cache in memory, bounded by weight, that never computes one key twice at once."""

from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

import trio

V = TypeVar("V")


class Cache(Generic[V]):
    """Values by key, of which the least recently used go first."""

    def __init__(self, capacity: int, weigh: Callable[[V], int] = lambda value: 1) -> None:
        self._capacity = capacity
        self._weigh = weigh
        self._weight = 0
        self._entries: OrderedDict[Hashable, tuple[V, int]] = OrderedDict()
        self._pending: dict[Hashable, trio.Event] = {}

    def peek(self, key: Hashable) -> V | None:
        """Give a value if it is there."""
        if key not in self._entries:
            return None
        self._entries.move_to_end(key)
        return self._entries[key][0]

    def put(self, key: Hashable, value: V) -> None:
        """Keep a value, dropping older ones to make room."""
        if key in self._entries:
            self._weight -= self._entries.pop(key)[1]
        self._entries[key] = (value, self._weigh(value))
        self._weight += self._entries[key][1]
        while self._weight > self._capacity and len(self._entries) > 1:
            self._weight -= self._entries.popitem(last=False)[1][1]

    async def get(self, key: Hashable, make: Callable[[], Awaitable[V]]) -> V:
        """Give a value, making it if need be.

        If the caller who is making it fails or is cancelled, the next in line takes over.
        """
        while key in self._pending:
            await self._pending[key].wait()
        if (value := self.peek(key)) is not None:
            return value
        self._pending[key] = trio.Event()
        try:
            value = await make()
            self.put(key, value)
            return value
        finally:
            self._pending.pop(key).set()
