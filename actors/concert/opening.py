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
from castoff.actors.jobs.opening import converted
from castoff.actors.score import portable
from castoff.actors.score.actor import Export, Snapshot
from castoff.actors.support.threads import compute
from castoff.engraving.concert.describing import Heading


@dataclass(eq=False)
class Entry:
    """One place in the programme. One that has failed has no piece."""

    origin: Origin
    piece: Piece | None = None
    failure: str | None = None
    # Set once it is finished.
    kept: Kept | None = None
    # Whether its file is gone, and the directory's copy stands in for it.
    from_the_copy: bool = False


def _heading(kept: Kept) -> Heading:
    cover, dossier = kept.cover, kept.cover.dossier
    return Heading(
        dossier.title,
        dossier.movement,
        dossier.composer,
        cover.paper,
        cover.is_ensemble,
        cover.sample,
    )


class Opener:
    """Opens the scores of one run."""

    def __init__(self, run: Run, directory: Path, own: Stored | None, like: Stored | None) -> None:
        self._run, self._directory, self._stored = run, directory, (own, like)
        # The earlier pieces that no score has turned out to be yet.
        self.unclaimed = [*own.pieces, *own.shelved] if own else []
        self._liked = list(like.pieces) if like and like is not own else []

    async def _earlier(self, kept: Kept | None, stored: Stored | None) -> Earlier | None:
        if kept is None or stored is None:
            return None
        return Earlier(
            kept, await histories.standing_of(self._run.shop, stored.record.identity, kept)
        )

    async def _with_like(self, piece: Piece, *, alone: bool) -> Piece:
        own, like = self._stored
        if like is own:
            piece.like = piece.own
        elif like:
            only = alone and len(self._liked) == 1
            kept = (
                self._liked.pop()
                if only
                else sources.take_revised(piece.origins[0], piece.heading, self._liked, sure=True)
            )
            piece.like = await self._earlier(kept, like)
        return piece

    async def _unchanged(self, origin: Origin, kept: Kept, *, alone: bool) -> Piece:
        own = await self._earlier(kept, self._stored[0])
        assert own
        standing, heading = own.standing, _heading(kept)
        if not kept.cover.setup:  # The first format kept less of a heading.
            heading = await steps.heading(self._run.shop, standing.past.score, heading.title)
        return await self._with_like(
            Piece([origin], heading, standing.files, standing.past.score, own), alone=alone
        )

    async def _revised(self, piece: Piece, *, alone: bool) -> Piece:
        kept = sources.take_revised(piece.origins[0], piece.heading, self.unclaimed, sure=False)
        own, like = self._stored
        if kept is None and alone and own and like is own and len(own.pieces) == 1:
            kept = self.unclaimed.pop(0)
        piece.own = await self._earlier(kept, own)
        return await self._with_like(piece, alone=alone)

    async def _read(self, path: Path, *, alone: bool) -> Piece:
        await self._run.progress(
            f"Reading {sources.name_of(sources.origin_of(path, self._directory))}"
        )
        manifest, original, base, score = await converted(self._run.shop, path)
        files = portable.fresh(manifest, original, base)
        crew = self._run.crew.for_score(score)
        heading = await crew.read_in(partial(steps.heading, fallback=path.stem), score)
        origin = sources.origin_of(
            path, self._directory, manifest.original_sha256, manifest.beside_sha256
        )
        return await self._revised(Piece([origin], heading, files, score), alone=alone)

    def _copy_of(self, origin: Origin) -> Kept | None:
        kept = next(
            (k for k in self.unclaimed if [o.path for o in k.cover.origins] == [origin.path]), None
        )
        return self.unclaimed.pop(self.unclaimed.index(kept)) if kept else None

    async def files(
        self, files: Sequence[Path], again: Sequence[Origin], *, alone: bool
    ) -> list[Entry]:
        """Open these files. `again` has their origins, if the last request is being repeated."""
        same = await compute(sources.take_unchanged, files, self.unclaimed)
        entries = [Entry(sources.origin_of(path, self._directory)) for path in files]
        for at, (entry, path) in enumerate(zip(entries, files, strict=True)):
            if again and not os.path.lexists(path) and (copy := self._copy_of(again[at])):
                same[at], entry.origin, entry.from_the_copy = copy, again[at], True
            elif kept := same[at]:
                entry.origin = sources.origin_of(
                    path, self._directory, *kept.cover.origins[0].content
                )
        for entry, path, kept in zip(entries, files, same, strict=True):
            work = (
                partial(self._unchanged, entry.origin, kept) if kept else partial(self._read, path)
            )
            if alone:
                entry.piece = await work(alone=True)
            else:
                entry.piece, entry.failure = await attempt(partial(work, alone=False))
            entry.origin = entry.piece.origins[0] if entry.piece else entry.origin
        return entries

    async def opened(self, snapshot: Snapshot) -> Entry:
        """Take an open score as the programme's only piece."""
        manifest, shop = snapshot.manifest, self._run.shop
        path = Path(manifest.exact_path)
        origin = sources.origin_of(
            path, self._directory, manifest.original_sha256, manifest.beside_sha256
        )
        kept = next((k for k in self.unclaimed if k.cover.score_id == snapshot.score_id), None)
        if (
            kept
            and (piece := await self._unchanged(origin, kept, alone=True)).own
            and piece.own.standing.in_step
        ):
            self.unclaimed.remove(kept)
            return Entry(origin, piece)
        heading = await steps.heading(shop, snapshot.score, path.stem)
        files = await shop.ask_score(snapshot.score_id, Export(snapshot.version))
        piece = Piece([origin], heading, files, snapshot.score, opened=snapshot)
        return Entry(origin, await self._revised(piece, alone=True))
