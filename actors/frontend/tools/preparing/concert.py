"""Prepares one piece, or several with a folder for each player."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import msgspec

from castoff.actors.engraver.actor import GetInfo
from castoff.actors.frontend.table import Call
from castoff.actors.frontend.tools.preparing import keeping, replies
from castoff.actors.frontend.tools.preparing.folders import Folders
from castoff.actors.frontend.tools.preparing.keeping import Kept
from castoff.actors.frontend.tools.preparing.options import Options
from castoff.actors.frontend.tools.preparing.outputs import REPORT
from castoff.actors.frontend.tools.preparing.piece import Piece, plan_piece, title_of
from castoff.actors.frontend.tools.preparing.replies import Prepared
from castoff.actors.frontend.tools.preparing.steps import attempt
from castoff.actors.frontend.tools.score_open import OpenArguments, score_open
from castoff.actors.library import PutAway
from castoff.actors.score.actor import Discard, Look
from castoff.actors.support import paths
from castoff.actors.support.progress import Step, no_progress
from castoff.actors.support.threads import compute
from castoff.engraving import words
from castoff.engraving.printing.dossier import Dossier
from castoff.engraving.score.roster import file_stem

__all__ = ["prepare_concert", "prepare_score"]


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
    def row(self) -> replies.PieceRow:
        if self.piece is None or self.dossier.failure:
            return replies.row_of(self.dossier, None, None, reused=False)
        done = self.piece.snapshot
        return replies.row_of(self.dossier, done.score_id, done.version, reused=self.piece.reused)


async def _earlier(options: Options) -> list[Kept]:
    options.house.check()
    return await compute(keeping.earlier_in, options.like) if options.like else []


async def _summary(
    call: Call, options: Options, entries: Sequence[_Entry], folders: Folders | None
) -> Prepared:
    directory, dossiers = paths.user_path(options.directory), [e.dossier for e in entries]
    written = [directory / e.dossier.folder / name for e in entries for name in e.outputs]
    written += folders.targets if folders else ()
    needs = replies.needs_of(dossiers)
    warnings = [f"{d.title}: " * bool(folders) + text for d in dossiers for text in d.warnings]
    backups = [path for entry in entries if entry.piece for path in entry.piece.backups]
    return Prepared(
        directory=str(directory),
        report=str(directory / REPORT),
        engine=await call.services.engraver.ask(GetInfo()),
        counts=dict(Counter(left.severity for left in needs)),
        needs=needs,
        pieces=[entry.row for entry in entries],
        reprint=replies.reprints_of(dossiers) if options.like else None,
        players=list(folders.casting.players) if folders else [],
        unmatched=folders.casting.unmatched if folders else [],
        backups=backups + (folders.backups if folders else []),
        warnings=await compute(replies.left_over, directory, written) + warnings,
    )


async def prepare_score(call: Call, score_id: str, options: Options) -> Prepared:
    """Prepare one open score."""
    piece = await plan_piece(call, score_id, options, "", await _earlier(options))
    await piece.vet()
    entry = _Entry(Dossier(title="", source="", folder=""), piece)
    await entry.finish()
    return await _summary(call, options, [entry], None)


async def _discard(call: Call, score_id: str) -> None:
    await call.services.ask_score(score_id, Discard())
    await call.services.library.ask(PutAway(score_id, must_exist=False))


async def _enter(
    call: Call, number: str, path: str, options: Options, earlier: Sequence[Kept]
) -> _Entry:
    """Open and plan a piece, or note why that cannot be done."""

    async def plan() -> Piece:
        quiet = Call(call.services, no_progress)
        score_id = (await score_open.handler(quiet, OpenArguments(path=path))).score_id
        title = title_of(await call.services.ask_score(score_id, Look()))
        return await plan_piece(call, score_id, options, f"{number} {file_stem(title)}", earlier)

    source = Path(words.printable(path))
    await call.progress(f"Reading {source.name}")
    piece, failure = await attempt(plan)
    title = title_of(piece.snapshot) if piece else source.stem
    return _Entry(Dossier(title=title, source=source.name, folder="", failure=failure), piece)


def _counting(call: Call, number: int, count: int, title: str) -> Call:
    """Make a piece's call, whose progress counts the pieces."""

    async def progress(text: str) -> None:
        await call.progress(Step(f"{title}: {text}", number, count + 1))

    return Call(call.services, progress, request=call.request)


async def prepare_concert(
    call: Call, scores: Sequence[str], players: Mapping[str, Sequence[str]], options: Options
) -> Prepared:
    """Prepare each piece, and then the folders. A piece that fails spoils no other."""
    earlier, digits = await _earlier(options), max(len(str(len(scores))), 2)
    entries = [
        await _enter(call, f"{number:0{digits}}", path, options, earlier)
        for number, path in enumerate(scores, 1)
    ]
    pieces = [entry.piece for entry in entries]
    folders = await compute(Folders, call, options, pieces, players)
    for each in filter(None, pieces):
        await each.vet()
    await folders.vet()
    for number, entry in enumerate(entries):
        if piece := entry.piece:
            opened = piece.snapshot.score_id
            piece.call = _counting(call, number, len(entries), entry.dossier.title)
            if failure := (await attempt(entry.finish))[1]:
                entry.dossier = msgspec.structs.replace(entry.dossier, failure=failure)
            if piece.snapshot.score_id != opened:  # Its kept history has taken this one's place.
                await _discard(call, opened)
    await call.progress(Step("Making the players' folders", len(entries), len(entries) + 1))
    await folders.write([(entry.dossier, entry.outputs) for entry in entries])
    return await _summary(call, options, entries, folders)
