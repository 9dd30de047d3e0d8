"""Prepares one piece, or several with a folder for each player."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import msgspec

from castoff.actors.concert import record
from castoff.actors.concert.folders import Folders
from castoff.actors.concert.options import Options
from castoff.actors.concert.piece import Piece, plan_piece, title_of
from castoff.actors.concert.record import Kept
from castoff.actors.concert.steps import Run, attempt
from castoff.actors.engraver.actor import GetInfo
from castoff.actors.jobs.opening import open_score
from castoff.actors.library import PutAway
from castoff.actors.score.actor import Discard, Look
from castoff.actors.support import paths
from castoff.actors.support.progress import Step, no_progress
from castoff.actors.support.threads import compute
from castoff.engraving import words
from castoff.engraving.concert.dossier import Dossier
from castoff.engraving.concert.seating import Seating
from castoff.engraving.layout import EngineInfo
from castoff.engraving.score.roster import file_stem


class Finished(NamedTuple):
    """One piece of the programme. One that could not be prepared has no id."""

    dossier: Dossier
    score_id: str | None = None
    version: int | None = None
    reused: bool = False


class Result(NamedTuple):
    """What a preparation came to."""

    directory: Path
    engine: EngineInfo
    pieces: list[Finished]
    # None where one score was prepared alone.
    seating: Seating | None
    backups: list[str]
    # PDFs from an earlier run, among those of this one. None is ever deleted.
    left_over: list[Path]


@dataclass
class _Entry:
    """One piece of the programme. Its dossier has only a failure until it is prepared."""

    dossier: Dossier
    piece: Piece | None = None
    outputs: Mapping[str, bytes] = field(default_factory=dict)

    async def finish(self) -> None:
        assert self.piece
        kept = await self.piece.finish()
        self.dossier, self.outputs = kept.cover.dossier, kept.outputs

    @property
    def finished(self) -> Finished:
        if self.piece is None or self.dossier.failure:
            return Finished(self.dossier)
        done = self.piece.snapshot
        return Finished(self.dossier, done.score_id, done.version, self.piece.reused)


async def _earlier(options: Options) -> list[Kept]:
    options.recipe.house.check()
    return await compute(record.earlier_in, options.like) if options.like else []


async def _summary(
    run: Run, options: Options, entries: Sequence[_Entry], folders: Folders | None
) -> Result:
    directory = paths.user_path(options.directory)
    written = [directory / e.dossier.folder / name for e in entries for name in e.outputs]
    written += folders.targets if folders else ()
    places = {path.parent for path in written} - {directory}
    backups = [path for entry in entries if entry.piece for path in entry.piece.backups]
    return Result(
        directory,
        await run.services.engraver.ask(GetInfo()),
        [entry.finished for entry in entries],
        folders.seating if folders else None,
        backups + (folders.backups if folders else []),
        sorted({pdf for place in places for pdf in place.glob("*.pdf")}.difference(written)),
    )


async def prepare_score(run: Run, score_id: str, options: Options) -> Result:
    """Prepare one open score."""
    piece = await plan_piece(run, score_id, options, "", await _earlier(options))
    await piece.vet()
    entry = _Entry(Dossier(title="", source="", folder=""), piece)
    await entry.finish()
    return await _summary(run, options, [entry], None)


async def _discard(run: Run, score_id: str) -> None:
    await run.services.ask_score(score_id, Discard())
    await run.services.library.ask(PutAway(score_id, must_exist=False))


async def _enter(
    run: Run, number: str, path: str, options: Options, earlier: Sequence[Kept]
) -> _Entry:
    """Open and plan a piece, or note why that cannot be done."""

    async def plan() -> Piece:
        score_id, _ = await open_score(run.services, paths.user_path(path), no_progress)
        title = title_of(await run.services.ask_score(score_id, Look()))
        return await plan_piece(run, score_id, options, f"{number} {file_stem(title)}", earlier)

    source = Path(words.printable(path))
    await run.progress(f"Reading {source.name}")
    piece, failure = await attempt(plan)
    title = title_of(piece.snapshot) if piece else source.stem
    return _Entry(Dossier(title=title, source=source.name, folder="", failure=failure), piece)


def _counting(run: Run, number: int, count: int, title: str) -> Run:
    """Make a piece's run, whose progress counts the pieces."""

    async def progress(text: str) -> None:
        await run.progress(Step(f"{title}: {text}", number, count + 1))

    return Run(run.services, progress)


async def prepare_concert(
    run: Run, scores: Sequence[str], players: Mapping[str, Sequence[str]], options: Options
) -> Result:
    """Prepare each piece, and then the folders. A piece that fails spoils no other."""
    earlier, digits = await _earlier(options), max(len(str(len(scores))), 2)
    entries = [
        await _enter(run, f"{number:0{digits}}", path, options, earlier)
        for number, path in enumerate(scores, 1)
    ]
    pieces = [entry.piece for entry in entries]
    folders = await compute(Folders, run, options, pieces, players)
    for each in filter(None, pieces):
        await each.vet()
    await folders.vet()
    for number, entry in enumerate(entries):
        if piece := entry.piece:
            opened = piece.snapshot.score_id
            piece.run = _counting(run, number, len(entries), entry.dossier.title)
            if failure := (await attempt(entry.finish))[1]:
                entry.dossier = msgspec.structs.replace(entry.dossier, failure=failure)
            if piece.snapshot.score_id != opened:  # Its kept history has taken this one's place.
                await _discard(run, opened)
    await run.progress(Step("Making the players' folders", len(entries), len(entries) + 1))
    await folders.write([(entry.dossier, entry.outputs) for entry in entries])
    return await _summary(run, options, entries, folders)
