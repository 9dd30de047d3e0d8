"""Serves MCP on stdin and stdout, until the input ends or a signal comes."""

import dataclasses
import importlib
import logging
import os
import sys
import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import trio

from castoff.actors.frontend.actor import RANK, FrontEnd
from castoff.actors.frontend.table import Call, Tool
from castoff.actors.frontend.wire import Wire
from castoff.actors.support.settings import Settings
from castoff.actors.support.signals import stop_signals
from castoff.kernel import Supervisor, supervise

if TYPE_CHECKING:
    from castoff.actors.frontend.toolbox import Toolbox

# Clients wait 2 s. An orderly stop takes less, unless a disk is stuck; then the server just goes,
# which is as safe as being killed.
STOP_SECONDS = 1.5


def _stop(scope: trio.CancelScope) -> None:
    """Begin an orderly stop, and exit anyway if it takes too long."""
    if not scope.cancel_called:
        timer = threading.Timer(STOP_SECONDS, os._exit, [0])
        timer.daemon = True
        timer.start()
        scope.cancel()


async def _stop_on_signal(stop: trio.CancelScope) -> None:
    """Begin to stop at the first signal that asks for it, and swallow any more."""
    with trio.open_signal_receiver(*stop_signals()) as signals:
        async for _ in signals:
            _stop(stop)


def _seen_through(tool: Tool, wire: Wire) -> Tool:
    """Make a tool whose calls outlast the end of the input.

    A client may send Cubase's Stop and close its input, and finding Cubase alone takes seconds.
    """

    async def handler(call: Call, args: Any) -> Any:
        with wire.awaited():
            return await tool.handler(call, args)

    return dataclasses.replace(tool, handler=handler)


async def _open_toolbox(supervisor: Supervisor, settings: Settings, extra: list[Tool]) -> "Toolbox":
    """Import the tools and start their actors. With numpy and PDFium, the import takes a while."""
    await trio.to_thread.run_sync(
        importlib.import_module, "castoff.actors.frontend.tools.registry", abandon_on_cancel=True
    )
    from castoff.actors.frontend.tools.registry import open_toolbox

    return open_toolbox(supervisor, settings, extra)


async def _serve(settings: Settings, extend: Callable[[Supervisor], Sequence[Tool]] | None) -> None:
    """Run the actors and the MCP session until something stops them."""
    stop = trio.CancelScope()
    async with trio.open_nursery() as nursery:
        # Outside the supervisor, so that a second signal cannot cut the clean-up short.
        nursery.start_soon(_stop_on_signal, stop)
        async with supervise() as supervisor:
            wire = Wire(lambda: _stop(stop))
            extra = [_seen_through(tool, wire) for tool in extend(supervisor)] if extend else []
            toolbox: Toolbox | None = None
            # Calls that wait for the import go on in the order they came: Record, and then Stop.
            in_turn = trio.StrictFIFOLock()

            async def get_toolbox() -> "Toolbox":
                """Give the tools, importing them and starting their actors on first use."""
                nonlocal toolbox
                async with in_turn:
                    if toolbox is None:
                        with wire.awaited():
                            toolbox = await _open_toolbox(supervisor, settings, extra)
                    return toolbox

            nursery.start_soon(wire.listen)
            front = supervisor.spawn("front end", lambda: FrontEnd(wire, get_toolbox), rank=RANK)
            with stop:
                await supervisor.ended(front)  # It ends by itself only if it keeps dying.
            # It was started before the actors that it asks, and must stop before them.
            await supervisor.stop(front)
        nursery.cancel_scope.cancel()


def serve(extend: Callable[[Supervisor], Sequence[Tool]] | None = None) -> None:
    """Serve until the client has gone, and end the process.

    `extend` may start more actors, and returns their tools, which must time out by themselves.
    """
    settings = Settings.read()
    logging.basicConfig(stream=sys.stderr, format="castoff: %(levelname)s %(name)s: %(message)s")
    trio.run(_serve, settings, extend)
    # A thread may still be blocked on the client's pipe or deep in a parse, which would hold up
    # or crash the interpreter's own shutdown. Everything durable is on disk by now.
    sys.stderr.flush()
    os._exit(0)
