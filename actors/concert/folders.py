"""The files of a concert that belong to no one piece: the players' folders, and the report."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from castoff.actors.concert import record
from castoff.actors.concert.binding import booklet, bound
from castoff.actors.concert.options import Options
from castoff.actors.concert.outputs import REPORT, booklet_of
from castoff.actors.concert.piece import Piece, rules_for_own
from castoff.actors.concert.record import Programme
from castoff.actors.concert.steps import Run
from castoff.actors.saveguard import Rules, Vet, Write
from castoff.actors.support import paths, pdf
from castoff.actors.support.threads import compute
from castoff.engraving.concert.dossier import Dossier, Item
from castoff.engraving.concert.folders import Folder, folder_files, sections_of
from castoff.engraving.concert.report import write_report
from castoff.engraving.concert.seating import seat_players
from castoff.engraving.score.part_edits import Binding


def _plays(piece: Dossier, items: Sequence[Item]) -> str:
    if piece.failure:
        return "not prepared"
    return " and ".join(item.name or "from the score" for item in items) or "tacet"


class Folders:
    """Who gets a folder, and which of each piece's files go into it."""

    def __init__(
        self,
        run: Run,
        options: Options,
        pieces: Sequence[Piece | None],
        players: Mapping[str, Sequence[str]],
    ) -> None:
        self._run, self._options = run, options
        self._directory = paths.user_path(options.directory)
        self._roles = [piece.roles if piece else [] for piece in pieces]
        self.seating = seat_players([[role for role, _ in own] for own in self._roles], players)
        self._files = folder_files(self.seating.players)
        keys = [piece.key if piece else None for piece in pieces]
        self._key = paths.fingerprint(msgspec.json.encode((keys, players)))
        kept = record.programme_in(self._directory)
        free = kept and (kept.key == self._key or not kept.finished)
        self._ours = kept.fingerprints if kept and free else []
        self._rules = Rules(options.overwrite, make_folder=True, ours=frozenset(self._ours))
        self.backups: list[str] = []

    @property
    def targets(self) -> list[Path]:
        booklets = map(booklet_of, self._files.values()) if self._options.impose else ()
        return [self._directory / name for name in (*self._files.values(), *booklets, REPORT)]

    async def vet(self) -> None:
        """Refuse now any name that could not be written."""
        await self._run.services.guard.ask(Vet(self.targets, self._rules))

    def _programme(
        self, player: str, pieces: Sequence[Dossier]
    ) -> list[tuple[Dossier, Sequence[Item]]]:
        each = zip(pieces, self._roles, self.seating.players[player], strict=True)
        return [
            (piece, [item for item in piece.items if any(roles[at][1] == item.file for at in own)])
            for piece, roles, own in each
        ]

    async def _publish(self, files: Mapping[str, bytes], *, finished: bool) -> None:
        guard, place = self._run.services.guard, self._directory / record.FOLDER
        place /= record.PROGRAMME
        # The old files stay known, in case castoff is killed before the new ones are there.
        old = {paths.fingerprint_of(target) for target in self.targets}.intersection(self._ours)
        prints = sorted(filter(None, {*old, *map(paths.fingerprint, files.values())}))
        noted = msgspec.json.encode(
            Programme(key=self._key, finished=finished, fingerprints=prints)
        )
        await guard.ask(Write({place: noted}, await compute(rules_for_own, place)))
        named = {self._directory / name: content for name, content in files.items()}
        self.backups = (await guard.ask(Write(named, self._rules))).backups

    async def write(self, prepared: Sequence[tuple[Dossier, Mapping[str, bytes]]]) -> None:
        """Bind and write every folder, and the report."""
        run, pieces = self._run, [piece for piece, _ in prepared]
        pdfs = {f"{p.folder}/{name}": data for p, own in prepared for name, data in own.items()}
        binding: Binding = next((piece.binding for piece in pieces if not piece.failure), "booklet")
        files, rows = {}, []
        for player, file in self._files.items():
            programme = self._programme(player, pieces)
            files[file] = await bound(run, player, sections_of(player, programme, binding), pdfs)
            folded = booklet_of(file) if self._options.impose else None
            if folded:
                files[folded] = await booklet(run, files[file])
            pages = await compute(pdf.page_count, files[file])
            rows.append(Folder(player, file, pages, [_plays(*each) for each in programme], folded))
        files[REPORT] = await compute(write_report, pieces, rows, self.seating.unmatched)
        await self._publish(files, finished=all(piece.is_finished for piece in pieces))
