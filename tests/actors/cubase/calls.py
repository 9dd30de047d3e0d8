"""Two ways to call the tools: in this process, and as an MCP client of `castoff serve`."""

import os
import sys
from contextlib import asynccontextmanager

import msgspec
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from castoff.actors.cubase.protocol import BridgeError
from castoff.actors.cubase.start import spawn
from castoff.actors.frontend.tools.cubase import tools
from castoff.kernel import supervise

CASTOFF = [sys.executable, "-m", "castoff"]
DISCONNECTED = dict.fromkeys(["project_open", "playing", "recording", "tempo"]) | {
    "connected": False
}


class Caller:
    def __init__(self, address):
        self.tools = {tool.name.removeprefix("cubase_"): tool for tool in tools(address)}

    async def __call__(self, name):
        tool = self.tools[name]
        return msgspec.to_builtins(await tool.handler(None, tool.arguments()))

    async def fails(self, name, code):
        """The message of the error, which must have this code."""
        with pytest.raises(BridgeError) as caught:
            await self(name)
        assert caught.value.code == code, caught.value
        return str(caught.value)


@asynccontextmanager
async def calling(make_bridge):
    async with supervise() as supervisor:
        yield Caller(spawn(supervisor, make_bridge))


@asynccontextmanager
async def serving(folder, *flags):
    folders = {"MSCORE_MCP_WORK": str(folder / "work"), "MSCORE_SANDBOX": str(folder / "cache")}
    server = StdioServerParameters(
        command=CASTOFF[0], args=[*CASTOFF[1:], "serve", *flags], env=os.environ | folders
    )
    with (folder / "stderr").open("w") as log:
        async with Client(stdio_client(server, errlog=log)) as client:
            yield client
