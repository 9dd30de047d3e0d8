"""layout_check, layout_fix and layout_fit_pages to their ends, in cold MuseScore launches (C).

Each tool has a server of its own, so that none finds another's layouts in a cache.
"""

import tempfile
import time
from pathlib import Path
from statistics import median

import trio

from scripts.bench import harness
from scripts.bench.stdio import MODES, launch, need_studio, serving

TOOLS = ("layout_check", "layout_fix", "layout_fit_pages")
FEWEST_PAGES_TO_FIT = 4


async def to_its_end(server, tool, **arguments):
    """Call a search until it has finished. Returns its last reply, and each call's seconds."""
    times = []
    while True:
        started = time.perf_counter()
        reply = await server.call(tool, **arguments)
        times.append(time.perf_counter() - started)
        if not (reply.get("pagesRemaining") or reply.get("stoppedEarly")):
            return reply, times


async def one(server, tool, file, found):
    """Give the seconds that a tool takes on a score, and note in `found` what it came to."""
    opened = await server.call("score_open", path=str(file))
    arguments = {"score_id": opened["score_id"]}
    found["pages"] = opened["pageCount"]
    if tool == "layout_fit_pages":
        if opened["pageCount"] < FEWEST_PAGES_TO_FIT:
            return None
        arguments["pages"] = opened["pageCount"] * 4 // 5
    reply, times = await to_its_end(server, tool, **arguments)
    if tool == "layout_check":
        found["before"] = reply["counts"].get("collision", 0)
    elif tool == "layout_fix":
        reply, _ = await to_its_end(server, "layout_check", **arguments)
        found["after"] = reply["counts"].get("collision", 0)
    await server.call("score_close", score_id=opened["score_id"])
    return sum(times)


async def run(options, folder):
    launches = dict(launch(folder, source) for source in harness.chosen_scores(options))
    for mode in options.modes:
        found = {file: {} for file in launches}
        for tool in options.tools:
            async with serving(mode) as server:
                for file, c in launches.items():
                    if seconds := await one(server, tool, file, found[file]):
                        found[file][tool] = seconds / c
        print(f"\n{mode}\n")
        harness.header("Score", "Pages", "C, s", *options.tools, "Collisions", "Left")
        for file, each in found.items():
            times = (f"{each[tool]:.1f}" if tool in each else "-" for tool in options.tools)
            counts = (each.get(name, "-") for name in ("before", "after"))
            harness.row(file.stem, each["pages"], f"{launches[file]:.2f}", *times, *counts)
        for name, pick in (("Median", median), ("Most", max)):
            columns = ([f[tool] for f in found.values() if tool in f] for tool in options.tools)
            harness.row(name, "", "", *(f"{pick(c):.1f}" if c else "-" for c in columns), "", "")
        totals = (sum(f.get(name, 0) for f in found.values()) for name in ("before", "after"))
        harness.row("In all", "", "", *[""] * len(options.tools), *totals)


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--modes", nargs="+", choices=MODES, default=["resident", "cold"])
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=TOOLS)
    options = parser.parse_args()
    need_studio()
    with tempfile.TemporaryDirectory(prefix="castoff-bench-") as folder:
        trio.run(run, options, Path(folder))
