"""The client's two pipes, which outlast any one MCP session.

The SDK's own reader and writer cannot be cancelled, so that a server would hang after a signal.
"""

import json
import math
import os
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TextIO

import trio
from mcp.os.win32.utilities import rebind_std_handle_to_fd

# Once the input has ended, this long without a reply means that only slow work is left. Clients
# wait 2 s before they send a signal, which leaves time for an orderly stop.
DRAIN_SECONDS = 0.75
# The longest that anything keeps the server after its input has ended. It covers a cold start on
# a busy machine, and then a few calls to Cubase that each run into the default timeout.
LONGEST_DRAIN_SECONDS = 20
_STDIN, _STDOUT, _STDERR = 0, 1, 2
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
        reads, writes = os.dup(_STDIN), os.dup(_STDOUT)
        self._in: TextIO = open(reads, encoding="utf-8", errors="replace")  # noqa: SIM115
        self._out: TextIO = open(writes, "w", encoding="utf-8", newline="\n")  # noqa: SIM115
        os.dup2(_STDERR, _STDOUT)
        # On Windows, loading numpy queries descriptor 0, and would wait for our pending read.
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), _STDIN)
        for descriptor in (_STDIN, _STDOUT):
            with suppress(OSError):
                rebind_std_handle_to_fd(descriptor)
        self._send, self._lines = trio.open_memory_channel[str](0)
        self._handshake: dict[str, str] = {}
        self._replay: deque[str] = deque()
        # The requests that the client is still waiting for, by id.
        self._owed: set[str | int] = set()
        # How many pieces of work the end of the input waits for, and an event for each one's end.
        self._awaited = 0
        self._progress = trio.Event()

    async def listen(self) -> None:
        """Pass the client's lines to whichever session is up, until its input ends."""
        while line := await trio.to_thread.run_sync(self._in.readline, abandon_on_cancel=True):
            await self._send.send(line)
        await self._drain()
        self._stop()

    @contextmanager
    def awaited(self) -> Iterator[None]:
        """Mark work that ends by itself, and that the end of the input should not cut short."""
        self._awaited += 1
        try:
            yield
        finally:
            self._awaited -= 1
            self._progress.set()

    async def _drain(self) -> None:
        """Wait for the replies that are owed, for as long as they keep coming."""
        with trio.move_on_after(LONGEST_DRAIN_SECONDS):
            while self._owed or self._awaited:
                self._progress = trio.Event()
                with trio.move_on_after(math.inf if self._awaited else DRAIN_SECONDS):
                    await self._progress.wait()
                if not (self._progress.is_set() or self._awaited):
                    return

    async def start_over(self) -> None:
        """Fail what an earlier session left unanswered, and have the next one greeted as it was."""
        for request in list(self._owed):
            await self.write(json.dumps({"jsonrpc": "2.0", "id": request, "error": _LOST}) + "\n")
        self._replay = deque(self._handshake.values())

    async def __aiter__(self) -> AsyncIterator[str]:
        """Yield the client's lines, and note which requests are owed a reply."""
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
            with self.awaited():
                await trio.to_thread.run_sync(send, abandon_on_cancel=True)
        except OSError:
            self._stop()

    async def flush(self) -> None:
        """Do nothing: `write` has flushed."""
