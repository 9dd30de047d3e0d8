"""A real `castoff serve` process, spoken to line by line, so that a test can end it at will."""

import itertools
import json
import os
import queue
import subprocess
import sys
import threading
import time
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import psutil
from mcp import Client, StdioServerParameters

from tests.support.client import Agent, ToolError

COMMAND = [sys.executable, "-m", "castoff", "serve"]
# Only stops a broken test from hanging.
PATIENCE_SECONDS = 180
_HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "test", "version": "1"},
}


@asynccontextmanager
async def over_stdio(env, folder):
    """Through the MCP SDK's own client."""
    server = StdioServerParameters(command=COMMAND[0], args=COMMAND[1:], env=env)
    async with Client(server) as client:
        yield Agent(client, folder)


def launch(env):
    return subprocess.Popen(COMMAND, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


class Server:
    """Every line that it prints must be JSON-RPC."""

    def __init__(self, env, launch=launch):
        self.process = launch(env)
        self._ids = itertools.count(1)
        # By a thread, since Windows cannot wait on a pipe for a limited time.
        self._lines = queue.SimpleQueue()
        threading.Thread(target=self._read, daemon=True).start()
        self.answer(self.request("initialize", _HELLO))
        self.write({"method": "notifications/initialized"})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        with suppress(OSError):
            self.process.stdin.close()
        try:
            self.process.wait(PATIENCE_SECONDS)
        finally:
            self.process.kill()

    def _read(self):
        """Queue its whole lines, and then None."""
        with self.process.stdout as output:
            for line in output:
                if line.endswith(b"\n"):
                    self._lines.put(line)
        self._lines.put(None)

    def write(self, message):
        line = message if isinstance(message, bytes) else _encode(message)
        self.process.stdin.write(line + b"\n")
        self.process.stdin.flush()

    def request(self, method, params):
        number = next(self._ids)
        self.write({"id": number, "method": method, "params": params})
        return number

    def send(self, tool, /, **arguments):
        named = {name.rstrip("_"): value for name, value in arguments.items()}
        return self.request("tools/call", {"name": tool, "arguments": named})

    def answer(self, number, seconds=PATIENCE_SECONDS):
        """The message that answers a request, or None if none came in time."""
        give_up = time.monotonic() + seconds
        while True:
            try:
                line = self._lines.get(timeout=max(give_up - time.monotonic(), 0))
            except queue.Empty:
                return None
            if line is None:
                self._lines.put(None)
                return None
            message = json.loads(line)
            assert message["jsonrpc"] == "2.0"
            if message.get("id") == number:
                return message

    def call(self, tool, /, **arguments):
        return reply_of(self.answer(self.send(tool, **arguments)))


def _encode(message):
    return json.dumps({"jsonrpc": "2.0", **message}).encode()


def reply_of(message):
    reply = json.loads(message["result"]["content"][0]["text"])
    if message["result"].get("isError"):
        raise ToolError(**reply["error"])
    return reply


def engine_processes(env):
    """Whatever runs in this sandbox, whoever its parent now is."""
    runs = os.path.realpath(Path(env["MSCORE_SANDBOX"], "runs"))
    found = psutil.process_iter(["cwd"])
    return [process for process in found if (process.info["cwd"] or "").startswith(runs)]


def wait_for(condition, seconds=PATIENCE_SECONDS):
    """The seconds that it took."""
    start = time.monotonic()
    while not condition():
        assert time.monotonic() - start < seconds, "it never happened"
        time.sleep(0.02)
    return time.monotonic() - start
