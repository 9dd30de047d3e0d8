"""castoff as an MCP client sees it, in memory."""

import base64
import itertools
import json
from contextlib import asynccontextmanager

from mcp import Client

from castoff.actors.frontend.server import build_server
from castoff.actors.frontend.tools.registry import open_toolbox
from castoff.actors.support.settings import Settings
from castoff.kernel import supervise

_names = itertools.count(1)


class ToolError(Exception):
    def __init__(self, code, message):
        super().__init__(f"{code}: {message}")
        self.code, self.message = code, message


class Agent:
    def __init__(self, client, folder, services=None):
        self.client, self.folder, self.services = client, folder, services

    async def call(self, tool, /, **arguments):
        """The reply's JSON, with any PNGs under "images". `from_` is sent as `from`."""
        result = await self.client.call_tool(tool, {k.rstrip("_"): v for k, v in arguments.items()})
        reply = json.loads(result.content[0].text)
        if result.is_error:
            raise ToolError(**reply["error"])
        if images := [base64.b64decode(block.data) for block in result.content[1:]]:
            reply["images"] = images
        return reply

    async def refused(self, tool, /, **arguments):
        """The error of a call that must fail."""
        try:
            reply = await self.call(tool, **arguments)
        except ToolError as error:
            return error
        raise AssertionError(f"{tool} was not refused: {reply}")

    def hurry(self, seconds=0):
        """Gives each search from now on only so long."""
        object.__setattr__(self.services.settings, "reply_seconds", seconds)

    async def open(self, content, name=None):
        """Writes a score to a file and opens it."""
        path = self.folder / (name or f"score-{next(_names)}.mscx")
        path.write_bytes(content)
        return Handle(self, await self.call("score_open", path=str(path)), path)


class Handle:
    """An open score: calls need no `score_id`."""

    def __init__(self, agent, opened, path=None):
        self.agent, self.opened, self.path = agent, opened, path
        self.id = opened["score_id"]

    async def call(self, tool, /, **arguments):
        return await self.agent.call(tool, score_id=self.id, **arguments)

    async def refused(self, tool, /, **arguments):
        return await self.agent.refused(tool, score_id=self.id, **arguments)


def spans(summary):
    return [(system["from"], system["to"]) for system in summary["systems"]]


@asynccontextmanager
async def connect(env, folder):
    async with supervise() as supervisor:
        toolbox = open_toolbox(supervisor, Settings.read(env))

        async def get_toolbox():
            return toolbox

        async with Client(build_server(get_toolbox)) as client:
            yield Agent(client, folder, toolbox.services)
