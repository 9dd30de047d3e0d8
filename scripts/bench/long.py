"""Opens, checks and repairs each score of --scores, as a client that waits a minute would.

It is meant for scores of hundreds of pages, such as `../shared/cases/lengthen.py` makes.
"""

import time

import trio

from scripts.bench import harness
from scripts.bench.searches import to_its_end
from scripts.bench.stdio import MODES, server_process, serving


async def opened(server, path):
    """Call score_open until its conversion has ended. Returns the id, and each call's seconds."""
    times, reply = [], None
    while reply is None:
        started = time.perf_counter()
        try:
            reply = await server.call("score_open", path=str(path))
        except RuntimeError as error:
            if '"BUSY"' not in str(error):
                raise
        times.append(time.perf_counter() - started)
    return reply["score_id"], times


async def one(server, path):
    process, peak = server_process(), 0

    async def watch_memory():
        nonlocal peak
        while True:
            peak = max(peak, process.memory_info().rss)
            await trio.sleep(0.05)

    def report(tool, times, result):
        seconds = (f"{pick(times):.0f}" for pick in (sum, max))
        harness.row(path.stem, tool, len(times), *seconds, peak >> 20, result)

    async with trio.open_nursery() as nursery:
        nursery.start_soon(watch_memory)
        score_id, times = await opened(server, path)
        report("score_open", times, "")
        for tool in ("layout_check", "layout_fix", "layout_check"):
            reply, times = await to_its_end(server, tool, score_id=score_id)
            counts = reply.get("counts", reply.get("remainingCounts"))
            report(tool, times, f"{reply['pageCount']} pages, {counts}")
        nursery.cancel_scope.cancel()


async def run(options):
    harness.header("Score", "Tool", "Calls", "Seconds", "Longest call", "Peak MB", "Result")
    for path in harness.chosen_scores(options):
        async with serving(options.mode) as server:
            await one(server, path)


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--mode", choices=MODES, default="resident")
    trio.run(run, parser.parse_args())
