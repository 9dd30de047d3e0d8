"""What the three bridges have in common."""

import itertools
import secrets
from abc import ABC, abstractmethod
from typing import Any

import trio

from castoff.actors.cubase.protocol import Method, Reply, Request

# Enough that two servers on one port never share an id, and short, since a frame is small.
ID_PREFIX_BYTES = 4


class Bridge(ABC):
    """A way to reach Cubase, one request at a time."""

    def __init__(self) -> None:
        # Servers can share a MIDI port, and a reply can outlive the server that asked.
        prefix = secrets.token_hex(ID_PREFIX_BYTES)
        self._ids = (f"{prefix}-{number}" for number in itertools.count(1))

    def request(self, method: Method, params: dict[str, Any] | None = None) -> Request:
        """Make a request with an id of its own."""
        return Request(1, next(self._ids), method.value, params or {})

    async def run(self) -> None:
        """Own the connection until cancelled."""
        await trio.sleep_forever()

    @abstractmethod
    async def exchange(self, request: Request) -> Reply:
        """Send `request` at most once, and return its reply or raise `BridgeError`.

        Calls never overlap. After any error or a cancellation, the next call can succeed.
        """
