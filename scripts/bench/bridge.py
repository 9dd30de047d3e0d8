"""What castoff adds to a bridge's own round trip.

One status request is timed twice: sent straight to the bridge, and as an MCP call on the stdio of
`castoff serve`. The MCP client is bare JSON-RPC, so that no client library's time is counted.
"""

import itertools
import json
import os
import random
import shutil
import socket
import socketserver
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from unittest import mock

from rich.console import Console
from rich.table import Table

from castoff.actors.cubase.settings import FROM_CUBASE, TO_CUBASE
from tests.actors.cubase.jack import cubase_on, jack_server, open_ports, running
from tests.actors.cubase.simulation import frame, request, response, to_cubase, unframe

CALLS, WARM_UP = 500, 20
BUDGET_MS = 5
JACK_PERIOD = 128


def milliseconds(call):
    """The times of many calls, each of which must find Cubase connected."""
    pauses, times = random.Random(0), []
    for _ in range(WARM_UP + CALLS):
        # Back to back, calls would lock to JACK's cycle, which would hide any cost below a period.
        time.sleep(pauses.uniform(0, JACK_PERIOD / 48_000))
        start = time.perf_counter()
        status = call()
        times.append((time.perf_counter() - start) * 1000)
        assert status["connected"], status
    return times[WARM_UP:]


def ask_line(reader, writer, message):
    writer.write(json.dumps(message) + "\n")
    writer.flush()
    return json.loads(reader.readline())["result"]


@contextmanager
def castoff(*flags):
    """Yields a function that calls cubase_get_status."""
    command = [sys.executable, "-m", "castoff", "serve", *flags]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    inherited = {key: value for key, value in os.environ.items() if "CUBASE_MCP_" not in key}
    with (
        tempfile.TemporaryDirectory() as folder,
        running(
            command, inherited | {"MSCORE_MCP_WORK": folder, "MSCORE_SANDBOX": folder}, **pipes
        ) as server,
    ):
        ids = itertools.count()

        def rpc(method, **params):
            message = {"jsonrpc": "2.0", "id": next(ids), "method": method, "params": params}
            return ask_line(server.stdout, server.stdin, message)

        client = {"name": "benchmark", "version": "1"}
        rpc("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        server.stdin.write('{"jsonrpc": "2.0", "method": "notifications/initialized"}\n')
        yield lambda: rpc("tools/call", name="cubase_get_status")["structuredContent"]
        server.stdin.close()
        server.wait()


class TcpPeer(socketserver.StreamRequestHandler):
    def handle(self):
        for line in self.rfile:
            reply = response(json.loads(line)["id"], connected=True, playing=False, tempo=120)
            self.wfile.write(json.dumps(reply).encode() + b"\n")


def over_tcp():
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), TcpPeer) as peer:
        threading.Thread(target=peer.serve_forever, daemon=True).start()
        with socket.create_connection(peer.server_address) as link, link.makefile("rw") as lines:
            own = milliseconds(lambda: ask_line(lines, lines, request("system.get_status")))
        address = f"127.0.0.1:{peer.server_address[1]}"
        with castoff("--bridge", "tcp", "--bridge-address", address) as call:
            whole = milliseconds(call)
        peer.shutdown()
    return own, whole


def over_midi():
    with (
        jack_server(JACK_PERIOD) as environment,
        mock.patch.dict(os.environ, environment),
        cubase_on(environment, "own"),
    ):
        with open_ports("benchmark", FROM_CUBASE, TO_CUBASE, virtual=False) as (frames, send):

            def ask(sysex):
                send(sysex)
                while "result" not in (message := unframe(bytes(frames.get(timeout=5)))["message"]):
                    pass
                return message["result"]

            target = ask(frame(to_cubase(None, request("system.discover"))))["instance_id"]
            status = frame(to_cubase(target, request("system.get_status")))
            own = milliseconds(lambda: ask(status))
        names = "--midi-input", FROM_CUBASE, "--midi-output", TO_CUBASE
        with castoff("--bridge", "midi", *names) as call:
            return own, milliseconds(call)


def main() -> None:
    table = Table(
        "Bridge",
        "Own round trip",
        "Through castoff",
        "Added",
        "Added at 95%",
        f"Under {BUDGET_MS} ms",
        title=f"cubase_get_status, median of {CALLS} calls",
    )
    bridges = {"tcp": over_tcp}
    if sys.platform == "linux" and shutil.which("jackd"):
        bridges["midi"] = over_midi
    else:
        table.caption = "midi was not measured: it needs JACK on Linux"
    for name, measure in bridges.items():
        samples = measure()
        own, whole = map(statistics.median, samples)
        own_95, whole_95 = (statistics.quantiles(times, n=20)[-1] for times in samples)
        figures = (f"{ms:.2f} ms" for ms in (own, whole, whole - own, whole_95 - own_95))
        table.add_row(name, *figures, "yes" if whole - own < BUDGET_MS else "NO")
    Console().print(table)


if __name__ == "__main__":
    main()
