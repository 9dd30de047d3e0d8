"""The actor that owns the bridge. Its one worker keeps one request in flight."""

from typing import Any, Generic, TypeVar

import trio

from castoff.actors.cubase.bridge import Bridge
from castoff.actors.cubase.protocol import Code, Declined, Failure, Method, convert
from castoff.kernel import Actor, Ask

R = TypeVar("R")


class Send(Ask[R], Generic[R], frozen=True):
    """Call one method of the bridge, and reply with its result as an `R`."""

    method: Method
    result: type[R]
    params: dict[str, Any] | None = None


class CubaseActor(Actor):
    """Passes requests to the bridge in turn, and checks their results."""

    def __init__(self, bridge: Bridge) -> None:
        self._bridge = bridge

    async def live(self, task_status: trio.TaskStatus[None]) -> None:
        task_status.started()
        await self._bridge.run()

    async def handle(self, message: Ask[Any]) -> object:
        """Exchange one request, and raise the error that it was answered with, if any."""
        assert isinstance(message, Send)
        request = self._bridge.request(message.method, message.params)
        reply = await self._bridge.exchange(request)
        if isinstance(reply, Failure):
            error = Declined(reply.error.code, reply.error.message)
            # A bridge that gave up waiting knows no more of the outcome than we would.
            raise error.after_sending(request) if error.code == Code.TIMEOUT else error
        return convert(reply.result, message.result)
