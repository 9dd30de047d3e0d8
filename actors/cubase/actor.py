"""The actor that owns the bridge. Its one worker keeps one request in flight."""

from typing import Any, Generic, TypeVar

import trio

from castoff.actors.cubase.bridge import Bridge
from castoff.actors.cubase.protocol import BridgeError, Code, Failure, Method, convert
from castoff.kernel import Actor, Ask

R = TypeVar("R")


class Send(Ask[R], Generic[R], frozen=True):
    method: Method
    result: type[R]


class CubaseActor(Actor):
    def __init__(self, bridge: Bridge) -> None:
        self._bridge = bridge

    async def live(self, task_status: trio.TaskStatus[None]) -> None:
        task_status.started()
        await self._bridge.run()

    async def handle(self, message: Ask[Any]) -> object:
        assert isinstance(message, Send)
        request = self._bridge.request(message.method)
        reply = await self._bridge.exchange(request)
        if isinstance(reply, Failure):
            error = BridgeError(reply.error.code, reply.error.message)
            # A bridge that gave up waiting knows no more of the outcome than we would.
            raise error.after_sending(request) if error.code == Code.TIMEOUT else error
        return convert(reply.result, message.result)
