"""Each call's time as a client sees it over stdio, in units of one cold MuseScore launch (C).

Needs MSCORE_BIN, even for the embedded engine's column, since C is measured on Studio.
"""

import itertools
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
import trio
from mcp import Client, StdioServerParameters

from scripts.bench import harness

# A song of 8 pages, a quartet of 23 and a symphony movement of 82.
DEFAULT_SCORES = ["song-brahms", "quartet-haydn", "orchestra-beethoven"]
MODES = {
    "resident": {"CASTOFF_ENGINE": "studio"},
    "cold": {"CASTOFF_ENGINE": "studio", "CASTOFF_RESIDENTS": "0"},
    "embedded": {"CASTOFF_ENGINE": "embedded"},
}
TARGETS = {
    "stretch": 0.1,
    "break": 0.2,
    "undo": 0.05,
    "redo": 0.05,
    "status": 0.05,
    "repeated render": 0.05,
    "repeated inspect": 0.05,
    "edit, then one page": 1,
    "score_open": 2,
    "layout_fit_pages": 5,
    "layout_balance": 5,
    "layout_check": 5,
}
REPEATS = 5
OPEN_SCORES = 20
SERVE = [sys.executable, "-m", "castoff", "serve"]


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
            yield Server(client)


async def time_calls(server, path, repeats):
    """Seconds for each row of TARGETS. Nothing but the repeated rows can come from a cache."""
    started = time.perf_counter()
    opened = await server.call("score_open", path=str(path))
    times = {name: [] for name in TARGETS} | {"score_open": [time.perf_counter() - started]}
    score = {"score_id": opened["score_id"]}

    async def measure(row, tool, **arguments):
        times[row].append(await server.time(tool, **score, **arguments))

    systems = [s for s in opened["systems"] if s["to"] > s["from"]]
    places = [systems[(2 * i + 1) * len(systems) // (2 * repeats)] for i in range(repeats)]
    for system in places:
        at = system["from"]
        await measure("stretch", "layout_set_stretch", from_=at, value=0.9)
        await measure("break", "layout_set_break", measures=[at], kind="line")
        await measure("undo", "score_undo")
        await measure("redo", "score_redo")
        await measure("status", "score_status")
        edit = await server.time("layout_set_stretch", **score, from_=at, value=0.8)
        await measure("edit, then one page", "score_render", pages=[system["page"]])
        times["edit, then one page"][-1] += edit
        await measure("repeated render", "score_render", pages=[system["page"]])
    await server.call("layout_inspect", **score, page=2)
    for _ in range(repeats):
        await measure("repeated inspect", "layout_inspect", page=2)
    await server.call("score_undo", **score, steps=3 * repeats)
    await measure("layout_check", "layout_check")
    await measure("layout_balance", "layout_balance")
    await server.call("score_undo", **score)
    await server.call("layout_set_stretch", **score, from_=2, value=0.99)
    await measure("layout_fit_pages", "layout_fit_pages", pages=opened["pageCount"] * 4 // 5)
    return {row: median(seconds) for row, seconds in times.items()}


async def throughput(server, path):
    """Edits that each need a load: two scores at once, over one alone."""
    ids = [(await server.call("score_open", path=str(path)))["score_id"] for _ in range(2)]
    sizes = itertools.count(1000)

    async def work(score_id):
        for _ in range(6):
            await server.call("style_set", score_id=score_id, values={"spatium": next(sizes) / 999})

    async def rate(scores):
        started = time.perf_counter()
        async with trio.open_nursery() as nursery:
            for score_id in scores:
                nursery.start_soon(work, score_id)
        return len(scores) / (time.perf_counter() - started)

    await rate(ids)  # starts the second engine
    return await rate(ids) / await rate(ids[:1])


async def memory(server, files):
    for path in sorted(files, key=lambda file: -file.stat().st_size)[:OPEN_SCORES]:
        score_id = (await server.call("score_open", path=str(path)))["score_id"]
        await server.call("layout_set_stretch", score_id=score_id, from_=1, value=1.1)
        await server.call("score_render", score_id=score_id, pages=[1])
    (process,) = [child for child in psutil.Process().children() if child.cmdline() == SERVE]
    return process.memory_info().rss >> 20


def first_line(command, request):
    started = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write(request)
        process.stdin.flush()
        process.stdout.readline()
        return time.perf_counter() - started


def start_up():
    params = {"protocolVersion": "2025-06-18", "capabilities": {}}
    params["clientInfo"] = {"name": "benchmark", "version": "1"}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params})
    bare = [sys.executable, "-uc", "import mcp; print()"]
    pairs = [(first_line(SERVE, request.encode() + b"\n"), first_line(bare, b"")) for _ in range(7)]
    ours, theirs = (median(column) for column in zip(*pairs, strict=True))
    print(f"\ninitialize: {ours:.2f} s, {ours / theirs:.2f} times a bare import mcp (target 1.3).")


async def run(options, folder):
    everything = harness.chosen_scores(type(options)(words=[], scores=options.scores))
    options.words = options.words or DEFAULT_SCORES
    files, launches = [], []
    for source in sorted(harness.chosen_scores(options), key=lambda file: file.stat().st_size):
        files.append(folder / f"{source.stem}.mscz")
        mscore(folder, "-o", files[-1], source)
        launches.append(median(mscore(folder, "-o", "x.mpos", files[-1]) for _ in range(3)))
    by_cost = sorted(zip(launches, files, strict=True))
    print("C:", ", ".join(f"{file.stem} {seconds:.2f} s" for seconds, file in by_cost))
    columns, extras = {}, {}
    for mode in options.modes:
        async with serving(mode) as server:
            await server.call(
                "score_open", path=str(Path(__file__).parents[2] / "examples/quartet.musicxml")
            )
            repeats = REPEATS if mode == "resident" else 3
            columns[mode] = [await time_calls(server, file, repeats) for _, file in by_cost]
            extras[mode] = [f"{await throughput(server, by_cost[0][1]):.2f} times"]
        if options.memory:
            async with serving(mode) as server:
                extras[mode].append(f"{await memory(server, everything)} MB")
    print("\nEach cell: the time in C on each score, shortest first, and (longest / shortest).\n")
    harness.header("Call", "Target", *columns)
    for row, target in TARGETS.items():
        cells = [
            " · ".join(f"{each[row] / c:.2f}" for each, (c, _) in zip(times, by_cost, strict=True))
            + f" (×{times[-1][row] / times[0][row]:.1f})"
            for times in columns.values()
        ]
        harness.row(row, str(target), *cells)
    harness.row("two scores at once", "1.6 times", *(cells[0] for cells in extras.values()))
    if options.memory:
        harness.row(
            f"memory, {OPEN_SCORES} scores", "500 MB", *(cells[1] for cells in extras.values())
        )


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--modes", nargs="+", choices=MODES, default=list(MODES))
    parser.add_argument("--no-memory", dest="memory", action="store_false")
    options = parser.parse_args()
    if not os.environ.get("MSCORE_BIN"):
        sys.exit("Set MSCORE_BIN: every time is given in launches of MuseScore Studio.")
    with tempfile.TemporaryDirectory(prefix="castoff-bench-") as folder:
        trio.run(run, options, Path(folder))
    start_up()
