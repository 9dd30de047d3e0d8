"""castoff as a client sees it over stdio, and the launch (C) that its times are given in."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import asynccontextmanager
from pathlib import Path
from statistics import median

import psutil
from mcp import Client, StdioServerParameters

MODES = {
    "resident": {"CASTOFF_ENGINE": "studio"},
    "gates": {"CASTOFF_ENGINE": "studio", "CASTOFF_STUDIO_MODE": "gates"},
    "cold": {"CASTOFF_ENGINE": "studio", "CASTOFF_RESIDENTS": "0"},
    "embedded": {"CASTOFF_ENGINE": "embedded"},
}
SERVE = [sys.executable, "-m", "castoff", "serve"]
EXAMPLE = Path(__file__).parents[2] / "examples/quartet.musicxml"


def need_studio():
    if not os.environ.get("MSCORE_BIN"):
        sys.exit("Set MSCORE_BIN: every time is given in launches of MuseScore Studio.")


def mscore(folder, *arguments):
    env = os.environ | {"HOME": str(folder), "QT_QPA_PLATFORM": "offscreen"}
    env["MU_QT_QPA_PLATFORM"] = "offscreen"
    started = time.perf_counter()
    command = [os.environ["MSCORE_BIN"], *map(str, arguments)]
    subprocess.run(command, cwd=folder, env=env, capture_output=True, check=True)
    return time.perf_counter() - started


class Server:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, /, **arguments):
        result = await self.client.call_tool(tool, {k.rstrip("_"): v for k, v in arguments.items()})
        if result.is_error:
            raise RuntimeError(result.content[0].text)
        return json.loads(result.content[0].text)

    async def time(self, tool, /, **arguments):
        started = time.perf_counter()
        await self.call(tool, **arguments)
        return time.perf_counter() - started


@asynccontextmanager
async def serving(mode):
    with tempfile.TemporaryDirectory(prefix="castoff-bench-") as work:
        env = os.environ | MODES[mode] | {"MSCORE_MCP_WORK": work}
        async with Client(
            StdioServerParameters(command=SERVE[0], args=SERVE[1:], env=env)
        ) as client:
            await client.list_tools()
            server = Server(client)
            await server.call("score_open", path=str(EXAMPLE))  # So that the engine is up.
            yield server


def launch(folder, source):
    """The score as this MuseScore saves it, and the seconds of one cold layout of that."""
    file = folder / f"{source.stem}.mscz"
    mscore(folder, "-o", file, source)
    return file, median(mscore(folder, "-o", "x.mpos", file) for _ in range(3))


def server_process():
    (process,) = [child for child in psutil.Process().children() if child.cmdline() == SERVE]
    return process
