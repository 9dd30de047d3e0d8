"""`castoff prepare` on each score: what is left in its parts, and its time against MuseScore's.

With --concert, the scores are then prepared once more, together.
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from castoff.actors.concert.directories import earlier_in
from scripts.bench import harness
from scripts.bench.parts import reference


class Cost(NamedTuple):
    seconds: float
    # Of all castoff's own processes together, without MuseScore's.
    peak_mb: int
    # Of all the processor time, MuseScore's included.
    main_share: float


def _own_memory(process):
    total = 0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            total += each.memory_info().rss * (each.exe() == process.exe())
    return total


def prepare(scores, output, engine):
    """Run the command, and say what it cost."""
    command = [sys.executable, "-m", "castoff", "prepare", *scores, "-o", output, "--overwrite"]
    started, before, peak, main = time.perf_counter(), os.times(), 0, 0.0
    env, quiet = os.environ | {"CASTOFF_ENGINE": engine}, subprocess.DEVNULL
    with psutil.Popen(command, env=env, stdout=quiet, stderr=quiet) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak, main = max(peak, _own_memory(process)), sum(process.cpu_times()[:2])
            with suppress(subprocess.TimeoutExpired, psutil.TimeoutExpired):
                process.wait(0.5)
    every = sum(os.times()[2:4]) - sum(before[2:4])
    return Cost(time.perf_counter() - started, peak >> 20, main / every)


def cells(cost):
    return f"{cost.seconds:.0f}", cost.peak_mb, f"{cost.main_share:.0%}"


def parts_in(output):
    """Count the parts, those with no error, and their bad turns."""
    items = (item for kept in earlier_in(str(output)).pieces for item in kept.cover.dossier.items)
    parts = [item for item in items if item.name]
    sound = sum(
        not part.failure and all(need.severity != "error" for need in part.needs) for part in parts
    )
    return len(parts), sound, sum(part.after.bad for part in parts if part.after)


def run(options, folder):
    scores, counts = harness.chosen_scores(options), []
    harness.header(
        "Score",
        "Parts",
        "With no error",
        "Bad turns",
        "Seconds",
        "Peak MB",
        "In the main process",
        "Ratio",
    )
    for score in [] if options.concert == "only" else scores:
        cost = prepare([score], folder / score.stem, options.engine)
        counts.append(parts_in(folder / score.stem))
        ratio = "-"
        if options.engine == "studio":
            with tempfile.TemporaryDirectory() as scratch:
                ratio = f"{cost.seconds / reference(score, Path(scratch))[0]:.1f}"
        harness.row(score.stem, *counts[-1], *cells(cost), ratio)
    if counts:
        harness.row("All", *map(sum, zip(*counts, strict=True)), "", "", "", "")
    if options.concert:
        cost = prepare(scores, folder / "concert", options.engine)
        harness.row("Together", *parts_in(folder / "concert"), *cells(cost), "")


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--concert", nargs="?", const="too", choices=("too", "only"))
    parser.add_argument("--keep", type=Path, help="a new folder for what is prepared")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="castoff-bench-") as folder:
        run(options, options.keep or Path(folder))
