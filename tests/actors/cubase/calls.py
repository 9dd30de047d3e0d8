"""Two ways to call the tools: in this process, and as an MCP client of `castoff serve`."""

import os
import sys
from contextlib import asynccontextmanager
from types import SimpleNamespace

import msgspec
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from castoff.actors.cubase.start import spawn
from castoff.actors.frontend.toolbox import Toolbox
from castoff.actors.frontend.tools.cubase import tools
from castoff.actors.support.settings import Settings
from castoff.engraving.errors import Refusal
from castoff.kernel import supervise

CASTOFF = [sys.executable, "-m", "castoff"]
DISCONNECTED = dict.fromkeys(["project_open", "playing", "recording", "tempo"]) | {
    "connected": False
}


class Caller:
    """Calls the Cubase tools by their names without `cubase_`, and gives their replies as JSON."""

    def __init__(self, address):
        self.toolbox = Toolbox(SimpleNamespace(settings=Settings.read({})), tools(address))

    async def __call__(self, tool, /, **arguments):
        reply = await self.toolbox.call(f"cubase_{tool}", arguments)
        return msgspec.json.decode(msgspec.json.encode(reply))

    async def fails(self, tool, code, /, **arguments):
        """Give the message of the error, which must have this code."""
        with pytest.raises(Refusal) as caught:
            await self(tool, **arguments)
        assert caught.value.code == code, caught.value
        return str(caught.value)


@asynccontextmanager
async def calling(make_bridge):
    """Run the Cubase actor on a bridge, and yield a `Caller` of its tools."""
    async with supervise() as supervisor:
        yield Caller(spawn(supervisor, make_bridge))


@asynccontextmanager
async def serving(folder, *flags):
    """Run `castoff serve` with these flags, and yield an MCP client of it."""
    folders = {"MSCORE_MCP_WORK": str(folder / "work"), "MSCORE_SANDBOX": str(folder / "cache")}
    server = StdioServerParameters(
        command=CASTOFF[0], args=[*CASTOFF[1:], "serve", *flags], env=os.environ | folders
    )
    with (folder / "stderr").open("w") as log:
        async with Client(stdio_client(server, errlog=log)) as client:
            yield client
