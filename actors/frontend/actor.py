"""The front end: the actor that owns the MCP session.

Its messages come from the client, on the wire, and not from a mailbox. If the session dies, the
calls under way are answered with an error, and a new session takes up the same wire.
"""

from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, cast

import trio
from mcp.server.stdio import stdio_server

from castoff.actors.frontend.server import build_server
from castoff.actors.frontend.wire import Wire
from castoff.kernel import Actor, Ask

if TYPE_CHECKING:
    from castoff.actors.frontend.toolbox import Toolbox

# Above every other actor, so that it may ask any of them and none may ask it.
RANK = 9


class FrontEnd(Actor):
    """One life of the MCP session."""

    def __init__(self, wire: Wire, get_toolbox: Callable[[], Awaitable["Toolbox"]]) -> None:
        self._wire = wire
        self._server = build_server(get_toolbox)

    async def live(self, task_status: trio.TaskStatus[None]) -> None:
        task_status.started()
        await self._wire.start_over()
        streams = cast(Any, self._wire)
        async with stdio_server(streams, streams) as (reader, writer):
            await self._server.run(reader, writer, self._server.create_initialization_options())

    async def handle(self, message: Ask[Any]) -> object:
        raise TypeError(message)
