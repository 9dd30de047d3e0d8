"""Reaches the MIDI ports through a child process.

The MIDI library keeps the interpreter's lock while it waits for the driver. In this process, even
on a thread, a driver that hangs would therefore freeze the work on every score.

The child writes one line: empty once the ports are open, or else the reason why they are not.
Then it writes the MIDI bytes that arrive, and sends each line of hex that it reads. It ends with
its input, or when a port is lost.
"""

import json
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio

from castoff.actors.cubase import ports
from castoff.actors.cubase.protocol import BridgeError, Code
from castoff.actors.cubase.settings import PortNames

# A healthy driver opens within a second, even on a busy machine.
OPEN_SECONDS = 10
# -P, or a client's working folder would be searched for modules.
_CHILD = (sys.executable, "-P", "-m", ports.__name__)
_HUNG = "The MIDI driver is not responding."


def ports_lost() -> BridgeError:
    """Make the error for ports that have gone."""
    return BridgeError(Code.NOT_CONNECTED, "The MIDI ports are gone. The next call reopens them.")


class Relay:
    """A pair of ports, as seen through the pipes of the child that holds them."""

    def __init__(self, pipes: trio.abc.Stream, virtual: bool) -> None:
        self._pipes = pipes
        self.virtual = virtual

    async def opened(self) -> None:
        """Wait until the child has opened the ports, or raise its reason why not."""
        with trio.move_on_after(OPEN_SECONDS):
            line = b""
            # Byte by byte, so that no MIDI is read along with it.
            while (byte := await self._pipes.receive_some(1)) != b"\n":
                if not byte:
                    raise ports_lost()
                line += byte
            if line:
                raise BridgeError(Code.NOT_CONNECTED, line.decode())
            return
        raise BridgeError(Code.NOT_CONNECTED, _HUNG)

    async def send(self, frame: bytes) -> None:
        """Write one frame."""
        try:
            await self._pipes.send_all(frame.hex().encode() + b"\n")
        except (trio.BrokenResourceError, trio.ClosedResourceError):
            raise ports_lost() from None

    async def receive(self) -> bytes:
        """Wait for MIDI bytes. There are none once the child has ended."""
        return bytes(await self._pipes.receive_some())


async def port_names() -> list[str]:
    """List every MIDI port, in either direction, without making one."""
    with trio.move_on_after(OPEN_SECONDS):
        child = await trio.run_process([*_CHILD, ports.LIST_FLAG], capture_stdout=True, check=False)
        if child.returncode:
            raise BridgeError(Code.NOT_CONNECTED, child.stdout.decode() or _HUNG)
        return [name for names in json.loads(child.stdout).values() for name in names]
    raise BridgeError(Code.NOT_CONNECTED, _HUNG)


@asynccontextmanager
async def open_relay(names: PortNames | None) -> AsyncIterator[Relay]:
    """Open the two ports that `names` picks, or without names make two virtual ones."""
    command = [*_CHILD, *(names or ())]
    try:
        child = await trio.lowlevel.open_process(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
    except OSError as error:
        raise BridgeError(Code.NOT_CONNECTED, f"The MIDI ports did not open: {error}") from None
    assert child.stdio is not None
    try:
        relay = Relay(child.stdio, virtual=names is None)
        await relay.opened()
        yield relay
    finally:
        # Killed outright, a client can stall JACK, and with it the user's audio, for seconds.
        with trio.move_on_after(ports.CLOSE_SECONDS, shield=True):
            await child.stdio.send_eof()
            await child.wait()
        child.kill()
        with trio.move_on_after(ports.CLOSE_SECONDS, shield=True):
            await child.stdio.aclose()
            await child.wait()
