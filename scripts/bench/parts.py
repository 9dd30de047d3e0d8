"""Parts: bad turns before and after `apply`, and the whole job against MuseScore's own export."""

import base64
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pypdfium2
import trio

from scripts.bench import harness

ENSEMBLES = ("quartet", "orchestra")


def own_parts(score, folder):
    """The seconds that one cold `--score-parts-pdf` takes, and each part's PDF by name.

    It also makes a part for each instrument that it thinks has none, and lists those first.
    """
    home = folder / "home"
    env = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    env |= {"HOME": str(home)}
    if sys.platform == "linux":
        env |= {"QT_QPA_PLATFORM": "offscreen", "MU_QT_QPA_PLATFORM": "offscreen"}
    home.mkdir()
    command = [os.environ["MSCORE_BIN"], "--score-parts-pdf", score, "-o", folder / "parts.json"]
    start = time.perf_counter()
    subprocess.run(command, env=env, check=True, capture_output=True)
    seconds = time.perf_counter() - start
    found = json.loads((folder / "parts.json").read_bytes())
    return seconds, dict(zip(found["parts"], map(base64.b64decode, found["partsBin"]), strict=True))


def reference(score, folder):
    """As `own_parts`, with each part's page count."""
    seconds, pdfs = own_parts(score, folder)
    return seconds, {name: len(pypdfium2.PdfDocument(pdf)) for name, pdf in pdfs.items()}


async def turn_all(bench, score_id, extra):
    """Each part's tallies before and after, however many calls the search takes."""
    rows, unfinished = {}, True
    while unfinished:
        reply = await bench.call(
            "layout_page_turns", score_id=score_id, parts="all", apply=True, max_extra_pages=extra
        )
        for row in reply.parts:
            rows[row.part] = (rows.get(row.part, (row.before,))[0], row.after)
        unfinished = reply.unfinished
    return list(rows.values())


def turn_cells(rows):
    def change(field):
        return " → ".join(str(sum(getattr(row[side], field) for row in rows)) for side in (0, 1))

    worse = sum(after.bad > before.bad for before, after in rows)
    return len(rows), change("bad"), change("tight"), change("good"), change("page_count"), worse


async def turns(options):
    options.words = options.words or ENSEMBLES
    harness.header("Score", "Parts", "Bad", "Tight", "Good", "Pages", "Parts made worse")
    everything = []
    for score in harness.chosen_scores(options):
        async with harness.running(options.engine) as bench:
            score_id = await bench.open(score)
            await bench.call("parts_create", score_id=score_id)
            rows = await turn_all(bench, score_id, options.extra_pages)
            if options.keep:
                folder = str(options.keep / score.stem)
                await bench.call("parts_export", score_id=score_id, directory=folder)
                await bench.call("score_save", score_id=score_id, path=f"{folder}/score.mscz")
        everything += rows
        harness.row(score.stem, *turn_cells(rows))
    harness.row("All", *turn_cells(everything))


async def pages(options):
    """The parts that a file came with, unedited."""
    harness.header("Score", "castoff's pages", "MuseScore's pages")
    for score in harness.chosen_scores(options):
        with tempfile.TemporaryDirectory() as folder:
            async with harness.running("studio") as bench:
                opened = await bench.call("score_open", path=str(score))
                if not opened.parts:
                    continue
                found = await bench.call("layout_page_turns", score_id=opened.score_id, parts="all")
            own = [part.after.page_count for part in found.parts]
            theirs = reference(score, Path(folder))[1]
            harness.row(score.stem, own, [theirs.get(part.name) for part in opened.parts])


def speed(options):
    options.words = options.words or ["beethoven"]
    harness.header("Score", "castoff parts --turns, s", "--score-parts-pdf, s", "Ratio")
    for score in harness.chosen_scores(options):
        with tempfile.TemporaryDirectory() as folder:
            theirs, _ = reference(score, Path(folder))
            command = [sys.executable, "-m", "castoff", "parts", score, "-o", folder, "--turns"]
            env = os.environ | {"CASTOFF_ENGINE": "studio"}
            start = time.perf_counter()
            subprocess.run(command, env=env, check=True, capture_output=True)
            ours = time.perf_counter() - start
        harness.row(score.stem, f"{ours:.1f}", f"{theirs:.1f}", f"{ours / theirs:.1f}")


def main():
    parser = harness.parser(__doc__)
    parser.add_argument("--only", choices=("turns", "pages", "speed"), default="turns")
    parser.add_argument("--extra-pages", type=int, default=1, help="for each part")
    parser.add_argument("--keep", type=Path, help="a folder for the turned parts")
    options = parser.parse_args()
    if options.only != "turns" and not os.environ.get("MSCORE_BIN"):
        parser.error("comparing with MuseScore needs MSCORE_BIN")
    if options.only == "speed":
        speed(options)
    else:
        trio.run(turns if options.only == "turns" else pages, options)
