"""The concert actor: takes a directory from what it holds to what it should hold."""

from collections.abc import Sequence
from typing import Any

from castoff.actors.concert import parts, programme
from castoff.actors.concert.crew import Crew
from castoff.actors.concert.options import Options
from castoff.actors.concert.parts import PartsWritten
from castoff.actors.concert.request import Scores
from castoff.actors.concert.result import Result
from castoff.actors.concert.run import Run
from castoff.actors.jobs.workshop import Workshop
from castoff.actors.support.progress import Progress
from castoff.engraving.concert.finishing import Recipe
from castoff.kernel import Actor, Address, Ask


class PrepareScore(Ask[Result], frozen=True):
    score_id: str
    options: Options
    progress: Progress


class PrepareFiles(Ask[Result], frozen=True):
    """Asks for these files, or with none for what the directory was last asked for."""

    paths: Sequence[str]
    # Whether it is one score, which gets no folder of its own and no players' folders.
    alone: bool
    options: Options
    progress: Progress


class WriteParts(Ask[PartsWritten], frozen=True):
    """Asks for a file's parts alone, each as a "pdf" or an "mscz"."""

    path: str
    recipe: Recipe
    directory: str
    format: str
    overwrite: bool
    progress: Progress


class Concert(Actor):
    """Prepares scores and concerts. All its state is in their directories."""

    def __init__(self, workshop: Workshop, workers: Address) -> None:
        self._workshop, self._crew = workshop, Crew(workshop, workshop.settings, workers)

    async def handle(self, message: Ask[Any]) -> object:
        match message:
            case PrepareScore(score_id, options, progress):
                return await programme.prepare_open_score(self._run(progress), score_id, options)
            case PrepareFiles(paths, alone, options, progress):
                return await programme.prepare(
                    self._run(progress), Scores(paths, None, alone), options
                )
            case WriteParts(path, recipe, directory, kind, overwrite, progress):
                run = self._run(progress)
                return await parts.write_parts(run, path, recipe, directory, kind, overwrite)
        raise TypeError(message)

    def _run(self, progress: Progress) -> Run:
        return Run(self._workshop, self._crew, progress)
