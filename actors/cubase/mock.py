"""A transport in memory, for trying the tools without Cubase."""

import msgspec
import trio

from castoff.actors.cubase.bridge import Bridge
from castoff.actors.cubase.protocol import (
    Capabilities,
    Code,
    Done,
    Failure,
    Method,
    Position,
    Problem,
    Reply,
    Request,
    Response,
    Status,
    Transport,
    TransportAccess,
)

TEMPO = 120.0


class MockBridge(Bridge):
    def __init__(self) -> None:
        super().__init__()
        self._playing = self._recording = False

    async def exchange(self, request: Request) -> Reply:
        await trio.lowlevel.checkpoint()
        result: msgspec.Struct = Done()
        match request.method:
            case Method.STATUS:
                result = Status(True, True, self._playing, self._recording, TEMPO)
            case Method.TRANSPORT:
                result = Transport(self._playing, self._recording, TEMPO, Position(1, 1, 0))
            case Method.CAPABILITIES:
                result = Capabilities(TransportAccess(read=True, write=True))
            case Method.PLAY:
                self._playing = True
            case Method.STOP:
                self._playing = self._recording = False
            case Method.RECORD:
                self._playing = self._recording = True
            case _:
                return Failure(1, request.id, Problem(Code.NOT_SUPPORTED, "No such method."))
        return Response(1, request.id, msgspec.to_builtins(result))
