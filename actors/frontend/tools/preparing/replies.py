"""The summary of a preparation, worst first."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from castoff.actors.frontend.tools.common import Reply
from castoff.engraving import words
from castoff.engraving.layout import EngineInfo
from castoff.engraving.printing.dossier import Dossier, Item
from castoff.engraving.proof.findings import SEVERITIES

__all__ = ["PieceRow", "Prepared", "left_over", "needs_of", "reprints_of", "row_of"]

_GRAVITY = ("failure", *SEVERITIES)


class Left(Reply, frozen=True, kw_only=True):
    severity: str
    # Its place in the programme, from 1.
    piece: int
    part: str | None
    page: int | None = None
    no: int | None = None
    message: str


class Reprint(Reply, frozen=True, kw_only=True):
    piece: int
    part: str | None
    pages: list[int]


class PieceRow(Reply, frozen=True, kw_only=True):
    title: str
    # These are null for a piece that could not be prepared.
    score_id: str | None = msgspec.field(name="score_id")
    version: int | None
    parts: int
    pages: int
    cues: int
    bad_turns: int
    errors: int
    reused: bool


class Prepared(Reply, frozen=True, kw_only=True):
    directory: str
    report: str
    engine: EngineInfo
    # Complete, even when `needs` is cut.
    counts: dict[str, int]
    needs: list[Left]
    pieces: list[PieceRow]
    # Null unless `like` was sent.
    reprint: list[Reprint] | None
    players: list[str]
    unmatched: list[str]
    backups: list[str]
    warnings: list[str]


def _needs(number: int, item: Item) -> Iterator[Left]:
    if item.failure:
        yield Left(severity="failure", piece=number, part=item.name, message=item.failure)
    for need in item.needs:
        yield Left(
            severity=need.severity,
            piece=number,
            part=item.name,
            page=need.page,
            no=need.no,
            message=need.message,
        )


def needs_of(pieces: Sequence[Dossier]) -> list[Left]:
    """List all that is left for a person, worst first."""
    found = []
    for number, piece in enumerate(pieces, 1):
        if piece.failure:
            found.append(Left(severity="failure", piece=number, part=None, message=piece.failure))
        found += [left for item in piece.items for left in _needs(number, item)]
    return sorted(found, key=lambda left: _GRAVITY.index(left.severity))


def reprints_of(pieces: Sequence[Dossier]) -> list[Reprint]:
    """List the pages to print after a revision. A piece that is new has all of its own."""
    return [
        Reprint(
            piece=number, part=item.name, pages=item.reprint or [*range(1, item.after.pages + 1)]
        )
        for number, piece in enumerate(pieces, 1)
        for item in piece.items
        if item.after and item.reprint != []
    ]


def row_of(piece: Dossier, score_id: str | None, version: int | None, *, reused: bool) -> PieceRow:
    """Sum a piece up."""
    states = [item.after for item in piece.items if item.after]
    return PieceRow(
        title=piece.title,
        score_id=score_id,
        version=version,
        parts=sum(item.name is not None for item in piece.items),
        pages=sum(state.pages for state in states),
        cues=sum(item.cues for item in piece.items),
        bad_turns=sum(state.bad for state in states),
        errors=sum(item.count("error") for item in piece.items),
        reused=reused,
    )


def left_over(directory: Path, written: Sequence[Path]) -> list[str]:
    """Warn of PDFs among those written that are from an earlier run. None is ever deleted."""
    folders = {path.parent for path in written} - {directory}
    stale = sorted({pdf for folder in folders for pdf in folder.glob("*.pdf")}.difference(written))
    names = words.listing(path.relative_to(directory).as_posix() for path in stale)
    return [f"These files are left from before, and are no part of this set: {names}."] * bool(
        stale
    )
