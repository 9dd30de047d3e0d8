"""What the benchmarks share: options, the scores, and castoff running in this process."""

import argparse
import os
import sys
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

from castoff.actors.engraver.actor import CountLayouts
from castoff.actors.frontend.cli.batch import SUFFIXES
from castoff.actors.frontend.tools.registry import open_toolbox
from castoff.actors.jobs.driver import Driver
from castoff.actors.score.actor import Look
from castoff.actors.support.progress import no_progress
from castoff.actors.support.settings import Settings
from castoff.kernel import supervise

SHARED = Path(__file__).parents[3] / "shared"


def parser(description):
    found = argparse.ArgumentParser(description=description)
    found.add_argument("words", nargs="*", help="only the scores with one of these in their names")
    found.add_argument("--scores", type=Path, default=SHARED / "scores", help="a folder of scores")
    default = "studio" if os.environ.get("MSCORE_BIN") else "embedded"
    found.add_argument("--engine", choices=("studio", "embedded"), default=default)
    return found


def chosen_scores(options):
    files = [
        file
        for file in sorted(options.scores.glob("*"))
        if file.suffix.lower() in SUFFIXES
        and (not options.words or any(word in file.name for word in options.words))
    ]
    return files or sys.exit(f"There are no such scores in {options.scores}.")


def row(*cells):
    """One row of a Markdown table, printed at once."""
    texts = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)


def header(*names):
    row(*names)
    row(*["---"] * len(names))


class Bench:
    def __init__(self, toolbox):
        self.toolbox = toolbox
        self.services = toolbox.services

    async def call(self, tool, /, **arguments):
        """The tool's whole reply, as its Struct."""
        return await self.toolbox.call(tool, {k.rstrip("_"): v for k, v in arguments.items()})

    async def open(self, path):
        return (await self.call("score_open", path=str(path))).score_id

    async def draft(self, score_id, part=None):
        return (await self.services.ask_score(score_id, Look())).score.draft(part)

    async def run(self, plan):
        return await Driver(self.services.oracles, no_progress).run(plan)

    async def layouts(self):
        """How many the engine has been asked for so far."""
        return await self.services.engraver.ask(CountLayouts())


@asynccontextmanager
async def running(engine, **settings):
    with tempfile.TemporaryDirectory(prefix="castoff-bench-") as work:
        env = os.environ | {"CASTOFF_ENGINE": engine, "MSCORE_MCP_WORK": work} | settings
        async with supervise() as supervisor:
            yield Bench(open_toolbox(supervisor, Settings.read(env)))
