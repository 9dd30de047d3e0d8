"""The client's two pipes, which outlast any one MCP session.

The SDK's own reader and writer cannot be cancelled, so that a server would hang after a signal.
"""

import json
import os
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import suppress
from typing import Any, TextIO

import trio

__all__ = ["Wire"]

# A client that closes its input right after a request still gets the quick answers.
DRAIN_SECONDS = 0.3
_HANDSHAKE = ("initialize", "notifications/initialized")
# JSON-RPC's code for an internal error.
_LOST = {
    "code": -32603,
    "message": "castoff's session restarted. Check score_status, and try again.",
}


def _message(line: str) -> dict[str, Any]:
    """Parse a line as a JSON object, or give an empty one. The SDK says what is wrong."""
    with suppress(ValueError, RecursionError):
        if isinstance(message := json.loads(line), dict):
            return message
    return {}


class Wire:
    """Reads lines for the session and writes its replies. Calls `stop` when the client has gone."""

    def __init__(self, stop: Callable[[], None]) -> None:
        self._stop = stop
        # Own copies, so that neither a stray print nor a child can reach the protocol.
        self._in: TextIO = open(os.dup(0), encoding="utf-8", errors="replace")  # noqa: SIM115
        self._out: TextIO = open(os.dup(1), "w", encoding="utf-8", newline="\n")  # noqa: SIM115
        os.dup2(2, 1)
        self._send, self._lines = trio.open_memory_channel[str](0)
        self._handshake: dict[str, str] = {}
        self._replay: deque[str] = deque()
        # The requests that the client is still waiting for, by id.
        self._owed: set[str | int] = set()

    async def listen(self) -> None:
        """Pass the client's lines to whichever session is up, until its input ends."""
        while line := await trio.to_thread.run_sync(self._in.readline, abandon_on_cancel=True):
            await self._send.send(line)
        await trio.sleep(DRAIN_SECONDS)
        self._stop()

    async def start_over(self) -> None:
        """Fail what an earlier session left unanswered, and have the next one greeted as it was."""
        for request in list(self._owed):
            await self.write(json.dumps({"jsonrpc": "2.0", "id": request, "error": _LOST}) + "\n")
        self._replay = deque(self._handshake.values())

    async def __aiter__(self) -> AsyncIterator[str]:
        while self._replay:
            yield self._replay.popleft()
        async for line in self._lines:
            message = _message(line)
            method, request = message.get("method"), message.get("id")
            if method in _HANDSHAKE:
                self._handshake[method] = line
            if method and isinstance(request, str | int):
                self._owed.add(request)
            elif method == "notifications/cancelled":
                with suppress(LookupError, TypeError):
                    self._owed.discard(message["params"]["requestId"])
            yield line

    async def write(self, text: str) -> None:
        """Send one message to the client."""
        message = _message(text)
        if "method" not in message and isinstance(request := message.get("id"), str | int):
            greeting = _message(self._handshake.get("initialize", "")).get("id")
            if request == greeting and request not in self._owed:
                return  # It answers a replayed handshake, which the client did not send again.
            self._owed.discard(request)

        def send() -> None:
            self._out.write(text)
            self._out.flush()

        try:
            await trio.to_thread.run_sync(send, abandon_on_cancel=True)
        except OSError:
            self._stop()

    async def flush(self) -> None:
        """Do nothing: `write` has flushed."""
