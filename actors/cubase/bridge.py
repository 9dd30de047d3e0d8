"""What the three bridges have in common."""

import itertools
import secrets
from abc import ABC, abstractmethod

import trio

from castoff.actors.cubase.protocol import Method, Reply, Request


class Bridge(ABC):
    def __init__(self) -> None:
        # Servers can share a MIDI port, and a reply can outlive the server that asked.
        prefix = secrets.token_hex(4)
        self._ids = (f"{prefix}-{number}" for number in itertools.count(1))

    def request(self, method: Method) -> Request:
        return Request(1, next(self._ids), method.value, {})

    async def run(self) -> None:
        """Own the connection until cancelled."""
        await trio.sleep_forever()

    @abstractmethod
    async def exchange(self, request: Request) -> Reply:
        """Send `request` at most once, and return its reply or raise `BridgeError`.

        Calls never overlap. After any error or a cancellation, the next call can succeed.
        """
