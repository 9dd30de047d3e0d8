"""Serves MCP on stdin and stdout, until the input ends or a signal comes."""

import importlib
import logging
import os
import signal
import sys
import threading
from collections.abc import AsyncIterator, Callable, Sequence
from typing import TYPE_CHECKING, Any, TextIO, cast

import trio
from mcp.server.stdio import stdio_server

from castoff.actors.frontend.server import build_server
from castoff.actors.frontend.table import Tool
from castoff.actors.settings import Settings
from castoff.kernel import Supervisor, supervise

if TYPE_CHECKING:
    from castoff.actors.frontend.toolbox import Toolbox

# A client that closes its input right after a request still gets the quick answers.
DRAIN_SECONDS = 0.3
# Clients wait 2 s. An orderly stop takes less, unless a disk is stuck; then the server just goes,
# which is as safe as being killed.
STOP_SECONDS = 1.5


def _stop(scope: trio.CancelScope) -> None:
    if not scope.cancel_called:
        timer = threading.Timer(STOP_SECONDS, os._exit, [0])
        timer.daemon = True
        timer.start()
        scope.cancel()


class _Wire:
    """The client's two pipes. The SDK's own reader and writer cannot be cancelled."""

    def __init__(self, stop: trio.CancelScope) -> None:
        self._stop = stop
        # Own copies, so that neither a stray print nor a child can reach the protocol.
        self._in: TextIO = open(os.dup(0), encoding="utf-8", errors="replace")  # noqa: SIM115
        self._out: TextIO = open(os.dup(1), "w", encoding="utf-8", newline="\n")  # noqa: SIM115
        os.dup2(2, 1)

    async def __aiter__(self) -> AsyncIterator[str]:
        while line := await trio.to_thread.run_sync(self._in.readline, abandon_on_cancel=True):
            yield line
        await trio.sleep(DRAIN_SECONDS)
        _stop(self._stop)

    async def write(self, text: str) -> None:
        def send() -> None:
            self._out.write(text)
            self._out.flush()

        try:
            await trio.to_thread.run_sync(send, abandon_on_cancel=True)
        except OSError:
            _stop(self._stop)  # The client has gone.

    async def flush(self) -> None:
        pass


async def _stop_on_signal(stop: trio.CancelScope) -> None:
    names = ("SIGTERM", "SIGINT", "SIGHUP")
    wanted = [getattr(signal, name) for name in names if hasattr(signal, name)]
    with trio.open_signal_receiver(*wanted) as signals:
        async for _ in signals:
            _stop(stop)


async def _serve(settings: Settings, extend: Callable[[Supervisor], Sequence[Tool]] | None) -> None:
    stop = trio.CancelScope()
    async with trio.open_nursery() as nursery:
        # Outside the supervisor, so that a second signal cannot cut the clean-up short.
        nursery.start_soon(_stop_on_signal, stop)
        async with supervise() as supervisor:
            extra = extend(supervisor) if extend else ()
            toolbox: Toolbox | None = None

            async def get_toolbox() -> "Toolbox":
                nonlocal toolbox
                if toolbox is None:
                    # Importing the tools, with numpy, PDFium and the rest, takes a while.
                    await trio.to_thread.run_sync(
                        importlib.import_module,
                        "castoff.actors.tools.registry",
                        abandon_on_cancel=True,
                    )
                    from castoff.actors.tools.registry import open_toolbox

                    toolbox = toolbox or open_toolbox(supervisor, settings, extra)
                return toolbox

            server = build_server(get_toolbox)
            wire = cast(Any, _Wire(stop))
            with stop:
                async with stdio_server(wire, wire) as (reader, writer):
                    await server.run(reader, writer, server.create_initialization_options())
        nursery.cancel_scope.cancel()


def serve(extend: Callable[[Supervisor], Sequence[Tool]] | None = None) -> None:
    """`extend` may start more actors, and returns their tools."""
    settings = Settings.read()
    logging.basicConfig(stream=sys.stderr, format="castoff: %(levelname)s %(name)s: %(message)s")
    trio.run(_serve, settings, extend)
    # A thread may still be blocked on the client's pipe or deep in a parse, which would hold up
    # or crash the interpreter's own shutdown. Everything durable is on disk by now.
    sys.stderr.flush()
    os._exit(0)
