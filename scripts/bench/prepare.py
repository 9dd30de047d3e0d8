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

import psutil

from castoff.actors.concert.directories import earlier_in
from scripts.bench import harness
from scripts.bench.parts import reference


def prepare(scores, output, engine):
    """Run the command. Returns its seconds, and the peak MB of its own process."""
    command = [sys.executable, "-m", "castoff", "prepare", *scores, "-o", output, "--overwrite"]
    started, peak = time.perf_counter(), 0
    env, quiet = os.environ | {"CASTOFF_ENGINE": engine}, subprocess.DEVNULL
    with psutil.Popen(command, env=env, stdout=quiet, stderr=quiet) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.1)
    return time.perf_counter() - started, peak >> 20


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
    harness.header("Score", "Parts", "With no error", "Bad turns", "Seconds", "Peak MB", "Ratio")
    for score in [] if options.concert == "only" else scores:
        seconds, peak = prepare([score], folder / score.stem, options.engine)
        counts.append(parts_in(folder / score.stem))
        ratio = "-"
        if options.engine == "studio":
            with tempfile.TemporaryDirectory() as scratch:
                ratio = f"{seconds / reference(score, Path(scratch))[0]:.1f}"
        harness.row(score.stem, *counts[-1], f"{seconds:.0f}", peak, ratio)
    if counts:
        harness.row("All", *map(sum, zip(*counts, strict=True)), "", "", "")
    if options.concert:
        seconds, peak = prepare(scores, folder / "concert", options.engine)
        harness.row("Together", *parts_in(folder / "concert"), f"{seconds:.0f}", peak, "")


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--concert", nargs="?", const="too", choices=("too", "only"))
    parser.add_argument("--keep", type=Path, help="a new folder for what is prepared")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="castoff-bench-") as folder:
        run(options, options.keep or Path(folder))
