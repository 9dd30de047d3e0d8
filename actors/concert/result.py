"""What a preparation came to, and what it leaves for a person."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import msgspec

from castoff.actors.concert.holdings import Holdings
from castoff.actors.concert.opening import Entry
from castoff.actors.concert.publishing import Published
from castoff.engraving.concert.dossier import Dossier
from castoff.engraving.concert.report import Left, Report, Reprint
from castoff.engraving.concert.seating import Seating
from castoff.engraving.layout import EngineInfo
from castoff.engraving.proof.findings import SEVERITIES, Fix
from castoff.engraving.proof.needs import Need, id_of

_GRAVITY = ("failure", *SEVERITIES)
_FOLDERS_OF_A_PATH = re.compile(r"(?<![\w.])(?:[A-Za-z]:)?[/\\](?:[^\s/\\]+[/\\])+")


class Finished(NamedTuple):
    """One piece of the programme. One that could not be prepared has no id."""

    dossier: Dossier
    score_id: str | None = None
    version: int | None = None
    reused: bool = False


@dataclass(frozen=True)
class Result:
    """One run's answer."""

    directory: Path
    engine: EngineInfo
    pieces: list[Finished]
    report: Report
    # None where one score was prepared alone.
    seating: Seating | None
    # None where nothing was printed before.
    reprint: list[Reprint] | None
    published: Published
    warnings: list[str]


def _failure(message: str, *about: object) -> Need:
    return Need(id=id_of("failure", *about), kind="failure", severity="failure", message=message)


def _of_a_piece(number: int, piece: Dossier, entry: Entry) -> Iterator[Left]:
    if piece.failure:
        yield Left(_failure(piece.failure, piece.source), number)
    if entry.piece and (old := entry.piece.left_behind):
        message = (
            f"This piece was prepared elsewhere while it was edited here, as score_id {old}. Those "
            "edits are not in the directory. Are they wanted? Make them again, under its new id."
        )
        yield Left(
            Need(id=id_of(old), kind="not_carried", severity="question", message=message), number
        )
    joining = entry.piece.joining if entry.piece else []
    yield from (Left(need, number) for need in (*joining, *piece.needs) if need.severity != "note")
    for item in piece.items:
        needs = [_failure(item.failure, piece.source, item.name)] if item.failure else item.needs
        yield from (Left(need, number, item.name, item.position) for need in needs)


def _of_the_concert(
    pieces: Sequence[Dossier], seating: Seating | None, holdings: Holdings
) -> Iterator[Left]:
    for doubt in seating.doubts if seating else ():
        title = pieces[doubt.piece - 1].title if doubt.piece else None
        fix = Fix("concert_prepare", {"players": doubt.players})
        need = Need(
            id=id_of("seating", title, doubt.subject),
            kind="seating",
            severity=doubt.severity,
            message=doubt.message,
            fix=fix,
        )
        yield Left(need, doubt.piece)
    for name, need in holdings.needs:
        inside = (
            n
            for n, piece in enumerate(pieces, 1)
            if not piece.failure and name.startswith(piece.folder)
        )
        yield Left(need, next(inside, None))


def gathered_needs(
    pieces: Sequence[Dossier],
    entries: Sequence[Entry],
    seating: Seating | None,
    holdings: Holdings,
    accepted: Collection[str],
) -> tuple[list[Left], int]:
    """List what is left for a person, worst first, and count what they have accepted."""
    found = list(_of_the_concert(pieces, seating, holdings))
    for number, (piece, entry) in enumerate(zip(pieces, entries, strict=True), 1):
        found += _of_a_piece(number, piece, entry)
    # A font is missing once, however many parts ask for it.
    first = {left.need.id: left for left in reversed(found) if left.need.kind == "missing_font"}
    found = [left for left in found if first.get(left.need.id, left) is left]
    kept = [left for left in found if left.need.id not in accepted or left.need.kind == "failure"]
    return sorted(kept, key=lambda left: _GRAVITY.index(left.need.severity)), len(found) - len(kept)


def without_paths(report: Report, private: Sequence[Path]) -> Report:
    """Leave only the names of files in a report, which may be sent to anyone."""

    def public(text: str) -> str:
        for folder in sorted(map(str, private), key=len, reverse=True):
            text = re.sub(rf"{re.escape(folder)}[/\\]", "", text) if len(folder) > 3 else text
        return _FOLDERS_OF_A_PATH.sub("", text)

    def of_a_need(left: Left) -> Left:
        message = public(left.need.message) if left.need.kind == "failure" else left.need.message
        return left._replace(need=msgspec.structs.replace(left.need, message=message))

    warnings = [[public(text) for text in piece.all_warnings] for piece in report.pieces]
    return replace(report, left=list(map(of_a_need, report.left)), warnings=warnings)
