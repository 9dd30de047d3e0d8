"""Opens a programme's scores, and finds what there is of each from before."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from castoff.actors.concert import histories, sources, steps
from castoff.actors.concert.piece import Earlier, Piece
from castoff.actors.concert.record import Kept, Origin, Stored
from castoff.actors.concert.run import Run, attempt
from castoff.actors.concert.source_files import File, Reader
from castoff.actors.score.actor import Export, Snapshot
from castoff.engraving.concert.describing import Heading


@dataclass(eq=False)
class Entry:
    """One place in the programme. One that has failed has no piece."""

    origins: list[Origin]
    piece: Piece | None = None
    failure: str | None = None
    # Set once it is finished.
    kept: Kept | None = None
    # The names of its files that are gone, where the directory's copy stands in for them.
    gone: Sequence[str] = ()

    @property
    def title(self) -> str:
        """Its title, or for one that has failed, what is known of that."""
        label = self.origins[0].label
        known = label.work if label and self.origins[1:] else os.path.splitext(self.source)[0]
        return self.piece.titles[0] if self.piece else known

    @property
    def source(self) -> str:
        return ", ".join(map(sources.name_of, self.origins))


def _heading(kept: Kept) -> Heading:
    cover = kept.cover
    return Heading(*cover.as_titled, cover.paper, cover.is_ensemble, cover.sample, cover.look)


class Opener:
    """Opens the scores of one run."""

    def __init__(self, run: Run, directory: Path, own: Stored | None, like: Stored | None) -> None:
        self._run, self._directory, self._stored = run, directory, (own, like)
        # The earlier pieces that no score has turned out to be yet.
        self.unclaimed = [*own.pieces, *own.shelved] if own else []
        self._liked = [*like.pieces, *like.shelved] if like and like is not own else []
        self._reader = Reader(run, directory, own.pieces if own else (), own.shelved if own else ())
        self.warnings = self._reader.warnings

    async def _earlier(self, kept: Kept | None, stored: Stored | None) -> Earlier | None:
        if kept is None or stored is None:
            return None
        return Earlier(
            kept, await histories.standing_of(self._run.shop, stored.record.identity, kept)
        )

    async def _unchanged(self, origins: list[Origin], kept: Kept) -> Piece:
        own = await self._earlier(kept, self._stored[0])
        assert own
        standing, heading = own.standing, _heading(kept)
        if not kept.cover.setup:  # The first format kept less of a heading.
            heading = await steps.heading(self._run.shop, standing.past.score, heading.title)
        score = standing.past.score
        return Piece(origins, heading, standing.files, score, own, joining=kept.cover.joining)

    async def _new(self, files: Sequence[File]) -> Piece:
        read = await self._reader.joined(files)
        origins = [file.origin for file in files]
        return Piece(origins, read.heading, read.files, read.score, joining=list(read.needs))

    async def _find_revised(self, pieces: Sequence[Piece], *, alone: bool) -> None:
        """Give each new score the piece that it revises, and any that shares its movements."""
        own, like = self._stored
        before = [kept for kept in self.unclaimed if own and kept in own.pieces]
        found = sources.take_revised([(p.origins, p.heading) for p in pieces], self.unclaimed)
        if found == [None] and alone and own and like is own and len(own.pieces) == 1:
            found = [self.unclaimed.pop(0)]
        current = [kept for kept in self.unclaimed if own and kept in own.pieces]
        for piece, kept in zip(pieces, found, strict=True):
            piece.own = await self._earlier(kept, own)
            works = (work for work in sources.works_with(piece.origins, before) if work is not kept)
            for movement in (*sources.movements_among(piece.origins, current), *works):
                piece.others += filter(None, [await self._earlier(movement, own)])

    async def _find_liked(self, pieces: Sequence[Piece], *, alone: bool) -> None:
        own, like = self._stored
        before = list(self._liked)
        found = sources.take_revised([(p.origins, p.heading) for p in pieces], self._liked)
        if found == [None] and alone and like and like is not own and len(like.pieces) == 1:
            found = [self._liked.pop(0)]
        for piece, kept in zip(pieces, found, strict=True):
            piece.like = piece.own if like is own else await self._earlier(kept, like)
            works = (work for work in sources.works_with(piece.origins, before) if work is not kept)
            for movement in (*sources.movements_among(piece.origins, self._liked), *works):
                piece.others += filter(None, [await self._earlier(movement, like)])

    async def files(
        self,
        paths: Sequence[Path],
        again: Sequence[Origin],
        works: Sequence[Sequence[int]] | None,
        *,
        alone: bool,
    ) -> list[Entry]:
        """Open these files. `again` has their origins, if the last request is being repeated."""
        files = [
            await self._reader.file(path, again[at] if again else None, alone=alone)
            for at, path in enumerate(paths)
        ]
        groups = await self._reader.pieces(files, works)
        entries = [Entry([file.origin for file in group]) for group in groups]
        same = sources.take_unchanged([entry.origins for entry in entries], self.unclaimed)
        for entry, group, kept in zip(entries, groups, same, strict=True):
            work = (
                partial(self._unchanged, entry.origins, kept) if kept else partial(self._new, group)
            )
            entry.failure = next((file.failure for file in group if file.failure), None)
            if alone:
                entry.piece = await work()
            elif not entry.failure:
                entry.piece, entry.failure = await attempt(work)
            if entry.piece:
                entry.origins = entry.piece.origins
                entry.gone = [sources.name_of(file.origin) for file in group if file.gone]
        pieces = [entry.piece for entry in entries if entry.piece]
        await self._find_revised([piece for piece in pieces if not piece.own], alone=alone)
        await self._find_liked(pieces, alone=alone)
        for piece in pieces:
            piece.beside = [other for other in pieces if other is not piece]
        return entries

    async def opened(self, snapshot: Snapshot) -> Entry:
        """Take an open score as the programme's only piece."""
        shop, path = self._run.shop, Path(snapshot.manifest.exact_path)
        origins = [sources.read_as(sources.origin_of(path, self._directory), snapshot.manifest)]
        kept = next((k for k in self.unclaimed if k.cover.score_id == snapshot.score_id), None)
        piece = await self._unchanged(origins, kept) if kept else None
        if kept and piece and piece.own and piece.own.standing.in_step:
            self.unclaimed.remove(kept)
        else:
            heading = await steps.heading(shop, snapshot.score, path.stem)
            files = await shop.ask_score(snapshot.score_id, Export(snapshot.version))
            piece = Piece(origins, heading, files, snapshot.score, opened=snapshot)
            await self._find_revised([piece], alone=True)
        await self._find_liked([piece], alone=True)
        return Entry(origins, piece)
