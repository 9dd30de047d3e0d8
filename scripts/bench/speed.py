"""Each call's time as a client sees it over stdio, in units of one cold MuseScore launch (C).

The searches are in `searches`. Needs MSCORE_BIN, even for the embedded engine's
columns, since C is measured on Studio.
"""

import itertools
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import trio

from scripts.bench import harness
from scripts.bench.stdio import MODES, SERVE, launch, need_studio, server_process, serving

# A song of 8 pages, a quartet of 23 and a symphony movement of 82.
DEFAULT_SCORES = ["song-brahms", "quartet-haydn", "orchestra-beethoven"]
ROWS = (
    *("stretch", "break", "undo", "redo", "status", "repeated render", "repeated inspect"),
    *("edit, then one page", "score_open", "layout_balance"),
)
REPEATS = 5
OPEN_SCORES = 20


async def time_calls(server, path, repeats):
    """Seconds for each row of ROWS. Nothing but the repeated rows can come from a cache."""
    started = time.perf_counter()
    opened = await server.call("score_open", path=str(path))
    times = {name: [] for name in ROWS} | {"score_open": [time.perf_counter() - started]}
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
    await measure("layout_balance", "layout_balance")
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
    return server_process().memory_info().rss >> 20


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
    by_cost = sorted(launch(folder, source)[::-1] for source in harness.chosen_scores(options))
    print("C:", ", ".join(f"{file.stem} {seconds:.2f} s" for seconds, file in by_cost))
    columns, extras = {}, {}
    for mode in options.modes:
        async with serving(mode) as server:
            repeats = REPEATS if mode == "resident" else 3
            columns[mode] = [await time_calls(server, file, repeats) for _, file in by_cost]
            extras[mode] = [f"{await throughput(server, by_cost[0][1]):.2f} times"]
        if options.memory:
            async with serving(mode) as server:
                extras[mode].append(f"{await memory(server, everything)} MB")
    print()
    names = [f"{mode}, {file.stem}" for mode in columns for _, file in by_cost]
    harness.header("Call, in C", *names)
    for row in ROWS:
        pairs = (pair for times in columns.values() for pair in zip(times, by_cost, strict=True))
        harness.row(row, *(f"{each[row] / c:.2f}" for each, (c, _) in pairs))
    print()
    harness.header("Mode", "Two scores at once", f"Memory with {OPEN_SCORES} scores")
    for mode, cells in extras.items():
        harness.row(mode, *cells)


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--modes", nargs="+", choices=MODES, default=list(MODES))
    parser.add_argument("--no-memory", dest="memory", action="store_false")
    options = parser.parse_args()
    need_studio()
    with tempfile.TemporaryDirectory(prefix="castoff-bench-") as folder:
        trio.run(run, options, Path(folder))
    start_up()
