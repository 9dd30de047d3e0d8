"""A long day in a few minutes: what it costs in memory, descriptors, processes and disk."""

import argparse
import os
import time
from contextlib import suppress
from pathlib import Path

import psutil
import trio

from scripts.bench.faults import scratch
from scripts.bench.harness import header, row
from tests.support import wire
from tests.support.scores import score, tune
from tests.support.soaking import Soak

MEGABYTE = 1 << 20
PARTS = ("soak", "history", "scale")


def megabytes(folder):
    total = 0
    for place, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += os.lstat(os.path.join(place, name)).st_size
    return round(total / MEGABYTE, 2)


def memory(processes):
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total // MEGABYTE


async def soak(options):
    with scratch(options.engine) as (env, folder, _):
        work = Path(env["MSCORE_MCP_WORK"])
        async with wire.over_stdio(env, folder) as agent:
            (server,) = psutil.Process().children()
            day = Soak(agent, work, options.seed)
            await day.open(options.scores)
            header(
                *("Calls", "Server, MB", "Engines, MB", "Descriptors", "Processes"),
                *("Runs on disk, MB", "Work folder, MB"),
            )
            for tenth in range(1, 11):
                await day.run(options.calls // 10, options.parallel)
                engines = wire.engine_processes(env)
                row(
                    *(tenth * (options.calls // 10), memory([server]), memory(engines)),
                    *(server.num_fds(), len(engines), megabytes(env["MSCORE_SANDBOX"])),
                    megabytes(work),
                )
            await day.verify()
        wire.wait_for(lambda: not wire.engine_processes(env), 5)
    print(f"\n{dict(day.counts)}. No edit was lost or applied twice.\n")


async def history(options):
    """On the fake: what is stored does not depend on the engine."""
    with scratch("fake") as (env, folder, _):
        async with wire.over_stdio(env, folder) as agent:
            handle = await agent.open(score(tune(500)))
            scores = Path(env["MSCORE_MCP_WORK"], "scores")
            before = megabytes(scores)
            for turn in range(1000):
                if turn % 2:
                    await handle.call("layout_set_stretch", from_=1, to=500, value=turn % 3 + 0.5)
                else:
                    await handle.call("layout_systems_every", every=turn % 3 + 2)
            await handle.call("score_close")
            start = time.monotonic()
            await handle.call("score_undo", steps=500)
            print(
                f"1,000 edits, each to all of 500 measures, add {megabytes(scores) - before:.2f} "
                f"MB. Waking it and undoing half takes {time.monotonic() - start:.1f} s.\n"
            )


async def _job(engine, measures):
    """Seconds, and the peak memory of the server and of its engines."""
    peaks = [0, 0]

    async def watch(server):
        while True:
            now = memory([server]), memory(server.children(recursive=True))
            peaks[:] = map(max, peaks, now)
            await trio.sleep(0.1)

    with scratch(engine) as (env, folder, _):
        async with wire.over_stdio(env, folder) as agent, trio.open_nursery() as nursery:
            await agent.open(score(tune(2)))  # Starting up would flatter the ratio.
            nursery.start_soon(watch, *psutil.Process().children())
            start = time.monotonic()
            handle = await agent.open(score(*[tune(measures)] * 4))
            await handle.call("layout_set_break", measures=[3], kind="line")
            await handle.call("style_set", values={"spatium": 1.6})
            await handle.call("score_render", pages=[1])
            for name in ("out.pdf", "out.mscz"):
                await handle.call("score_save", path=str(folder / name))
            nursery.cancel_scope.cancel()
            seconds = time.monotonic() - start
    return seconds, *peaks


async def scale(options):
    header(
        "Measures of a quartet", "Open, 2 edits, render, 2 saves, s", "Server, MB", "Engines, MB"
    )
    usual, long = await _job(options.engine, 200), await _job(options.engine, 2000)
    row(200, *usual)
    row(2000, *long)
    row("Ratio", *(b / max(a, 1e-9) for a, b in zip(usual, long, strict=True)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=PARTS)
    default = "studio" if os.environ.get("MSCORE_BIN") else "embedded"
    parser.add_argument("--engine", choices=("studio", "embedded", "fake"), default=default)
    for name, value in {"scores": 50, "calls": 5000, "parallel": 8, "seed": 1}.items():
        parser.add_argument(f"--{name}", type=int, default=value)
    options = parser.parse_args()
    for name, part in zip(PARTS, (soak, history, scale), strict=True):
        if options.only in (None, name):
            trio.run(part, options)
