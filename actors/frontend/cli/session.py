"""One command's use of the tools: a temporary history, a progress line, and plain text."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import trio
import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

from castoff.actors.frontend.cli.scratch import temporary_work_folder
from castoff.actors.frontend.toolbox import Toolbox
from castoff.actors.frontend.tools.registry import open_toolbox
from castoff.actors.frontend.tools.score_save import FORMATS
from castoff.actors.saveguard import Rules, Vet
from castoff.actors.support import paths
from castoff.actors.support.progress import Step
from castoff.actors.support.settings import Settings
from castoff.actors.support.signals import stop_signals
from castoff.engraving.cautions import Caution
from castoff.engraving.errors import InvalidArgument
from castoff.kernel import supervise

R = TypeVar("R")

# Titles and file names are text, never markup.
out = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
err = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


class Session:
    """A command's tools, and its line of progress."""

    def __init__(self, toolbox: Toolbox, bar: Progress) -> None:
        self.toolbox = toolbox
        self._bar = bar
        self._task = bar.add_task("Starting", total=None)
        self._counting = False

    async def call(self, tool: str, /, **arguments: object) -> Any:
        """Call a tool, and return its whole reply. Arguments that are None are left out."""
        given = {name: value for name, value in arguments.items() if value is not None}
        return await self.toolbox.call(tool, given, self.say)

    async def say(self, text: str) -> None:
        """Show a line of progress."""
        if self._counting:
            return
        self._bar.update(self._task, description=text)
        if isinstance(text, Step) and text.total:
            self._bar.update(self._task, completed=text.done, total=text.total)
        if not err.is_terminal:
            err.print(text)

    def count_to(self, total: int) -> None:
        """Turns the spinner into a bar, which `advance` fills."""
        self._counting = True
        self._bar.update(self._task, total=total, completed=0)

    def advance(self, done: str) -> None:
        """Fill the bar by one step."""
        self._bar.update(self._task, advance=1, description=done)
        if not err.is_terminal:
            err.print(done)

    async def vet(self, output: str, overwrite: bool) -> None:
        """Refuses a bad output file before any work is done."""
        target = paths.user_path(output)
        if target.suffix.lower() not in FORMATS:
            raise InvalidArgument(f"{output} must end in one of {', '.join(FORMATS)}.")
        await self.toolbox.services.guard.ask(Vet([target], Rules(overwrite)))

    async def save(
        self, score_id: str, output: str, overwrite: bool, part: str | None = None
    ) -> Any:
        """Save a score, or a part of it unless the file is an .mscz."""
        await self.say("Saving")
        whole = paths.user_path(output).suffix.lower() == ".mscz"
        return await self.call(
            "score_save",
            score_id=score_id,
            path=output,
            overwrite=overwrite,
            part=None if whole else part,
        )


def report_saved(saved: Any, warnings: Iterable[Caution] = ()) -> None:
    """Print the warnings, backups and files of a save."""
    for warning in dict.fromkeys([*warnings, *saved.warnings]):
        if warning.kind != "no_change":
            err.print(f"Warning: {warning}")
    for backup in saved.backups:
        out.print(f"Kept the old file as {backup}")
    for path in saved.paths:
        out.print(f"Saved {path}")


def in_session(work: Callable[[Session], Awaitable[R]]) -> R:
    """Run a command's work on a temporary history, until it ends or a signal comes."""
    settings = Settings.read()
    bar = Progress(
        SpinnerColumn(),
        BarColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
        console=err,
        transient=True,
        disable=not err.is_terminal,
    )

    async def stop_on_signal() -> None:
        with trio.open_signal_receiver(*stop_signals()) as signals:
            raise typer.Exit(128 + await anext(signals))

    async def main(history: Path) -> R:
        readonly = (*settings.readonly, settings.work)
        own = replace(
            settings, work=history, readonly=readonly, patient=True, lasting_work=settings.work
        )
        async with supervise() as supervisor, trio.open_nursery() as nursery:
            nursery.start_soon(stop_on_signal)
            result = await work(Session(open_toolbox(supervisor, own), bar))
            nursery.cancel_scope.cancel()
        return result

    with temporary_work_folder() as folder, bar:
        return trio.run(main, folder)
