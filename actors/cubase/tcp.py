"""The bridge over a loopback socket, one message a line."""

from contextlib import suppress

import msgspec
import trio

from castoff.actors.cubase.bridge import Bridge
from castoff.actors.cubase.protocol import (
    MAX_MESSAGES_BEFORE_REPLY,
    BridgeError,
    Code,
    Event,
    Incoming,
    Reply,
    Request,
    decode,
    flooded,
    malformed,
    timed_out,
)

# The protocol's limit, 1 MiB.
MAX_LINE_BYTES = 1 << 20

_INCOMING: msgspec.json.Decoder[Incoming] = msgspec.json.Decoder(Incoming)


def _hung_up() -> BridgeError:
    return BridgeError(Code.NOT_CONNECTED, "The bridge closed the connection.")


class _Connection:
    """An open socket, and what has been read from it but not yet used."""

    def __init__(self, stream: trio.SocketStream) -> None:
        self._stream = stream
        self._buffer = bytearray()

    def close(self) -> None:
        self._stream.socket.close()

    async def exchange(self, request: Request) -> Reply:
        """Send a request, and read past any events to its reply."""
        try:
            await self._stream.send_all(msgspec.json.encode(request) + b"\n")
        except trio.BrokenResourceError:
            raise _hung_up() from None
        for _ in range(MAX_MESSAGES_BEFORE_REPLY + 1):
            while (message := self._take()) is None:
                await self._fill()
            if isinstance(message, Event):
                continue
            if message.id != request.id:
                raise malformed("a reply has the id of another request")
            return message
        raise flooded()

    async def is_sound(self) -> bool:
        """Read what came since the last reply, which may only be events.

        A bridge that has restarted is found out here, while a new connection is still safe.
        """
        with suppress(BridgeError):
            for _ in range(MAX_MESSAGES_BEFORE_REPLY):
                while (message := self._take()) is None:
                    if not self._stream.socket.is_readable():
                        return True
                    await self._fill()
                if not isinstance(message, Event):
                    break
        return False

    def _take(self) -> Incoming | None:
        """Take the next whole message out of the buffer, if there is one."""
        end = self._buffer.find(b"\n")
        line = self._buffer[: end if end >= 0 else None].removesuffix(b"\r")
        if len(line) > MAX_LINE_BYTES:
            raise malformed(f"a line is over {MAX_LINE_BYTES} bytes")
        if end < 0:
            return None
        del self._buffer[: end + 1]
        return decode(bytes(line), _INCOMING)

    async def _fill(self) -> None:
        """Wait for more bytes."""
        try:
            data = await self._stream.receive_some()
        except trio.BrokenResourceError:
            raise _hung_up() from None
        if not data:
            raise _hung_up()
        self._buffer += data


class TcpBridge(Bridge):
    """Reaches a bridge program on loopback. It connects on first use, and keeps the socket."""

    def __init__(self, host: str, port: int, timeout: float) -> None:
        super().__init__()
        self._host, self._port, self._timeout = host, port, timeout
        self._connection: _Connection | None = None

    async def run(self) -> None:
        try:
            await trio.sleep_forever()
        finally:
            self._close()

    async def exchange(self, request: Request) -> Reply:
        """Exchange a request within the timeout. Any failure closes the socket."""
        deadline = trio.current_time() + self._timeout
        try:
            connection = await self._connect(deadline)
            try:
                with trio.move_on_at(deadline):
                    return await connection.exchange(request)
                raise timed_out(self._timeout)
            except BridgeError as error:
                raise error.after_sending(request) from None
        except BaseException:
            # Cancellation included: a reply still on its way would be read as the next one's.
            self._close()
            raise

    async def _connect(self, deadline: float) -> _Connection:
        """Give the connection that is open and sound, or else make one."""
        why = "the connection timed out"
        with trio.move_on_at(deadline):
            if self._connection is not None and await self._connection.is_sound():
                return self._connection
            self._close()
            try:
                self._connection = _Connection(await trio.open_tcp_stream(self._host, self._port))
                return self._connection
            except OSError as error:
                why = str(error)
        raise BridgeError(
            Code.NOT_CONNECTED,
            f"No bridge at {self._host} port {self._port} ({why}). Start it, or for the MIDI "
            "Remote script use --bridge midi.",
        )

    def _close(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None
