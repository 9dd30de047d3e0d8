"""The order of the pages in a player's folder, and on the sheets of a booklet."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from castoff.engraving.concert.dossier import Dossier, Item
from castoff.engraving.concert.notices import BLANK
from castoff.engraving.score.part_edits import Binding
from castoff.engraving.score.roster import file_stem

# Windows takes these for devices, whatever follows the dot.
_DEVICE = re.compile(r"^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)


class Section(NamedTuple):
    """A run of a folder's pages: a file of a piece, or else one page with a notice."""

    bookmark: str | None
    file: str | None = None
    notice: tuple[str, ...] = ()


@dataclass(frozen=True)
class Folder:
    """A player's folder as it was written."""

    player: str
    file: str
    pages: int
    # What they play in each piece.
    parts: list[str]
    booklet: str | None


def folder_files(players: Iterable[str]) -> dict[str, str]:
    """Name each player's file, so that no two are the same on any file system."""
    files: dict[str, str] = {}
    for player in players:
        stem, taken = _DEVICE.sub(r"\1_", file_stem(player)), {f.casefold() for f in files.values()}
        names = (f"Players/{stem}{f' ({n})' * (n > 1)}.pdf" for n in range(1, len(files) + 2))
        files[player] = next(name for name in names if name.casefold() not in taken)
    return files


def _of_a_piece(player: str, piece: Dossier, items: Sequence[Item]) -> Iterator[Item | Section]:
    if piece.failure or any(item.failure for item in items):
        # Never "tacet": the player would take it that there is nothing to play.
        yield Section(None, notice=(piece.title, player, "This music could not be prepared"))
    elif not items:
        yield Section(None, notice=(piece.title, player, "TACET"))
    yield from (item for item in items if not item.failure)


def sections_of(
    player: str, programme: Sequence[tuple[Dossier, Sequence[Item]]], binding: Binding
) -> list[Section]:
    """Lay a folder out. Each part opens on the side that its turns were planned for."""
    sections, pages = [], 0
    for number, (piece, items) in enumerate(programme, 1):
        bookmark: str | None = f"{number}. {piece.title}"
        for each in _of_a_piece(player, piece, items):
            left = isinstance(each, Item) and each.opens_on_the_left
            if binding != "tablet" and pages % 2 != left:
                sections.append(Section(None, notice=BLANK))
                pages += 1
            if isinstance(each, Item):
                sections.append(Section(bookmark, f"{piece.folder}/{each.file}"))
                pages += each.after.pages if each.after else 0
            else:
                sections.append(each._replace(bookmark=bookmark))
                pages += 1
            bookmark = None
    return sections


def booklet_order(pages: int) -> list[tuple[int, int]]:
    """Give the left and right page of each side, from 0, for a multiple of four pages."""
    outer = ((pages - 1 - side, side) for side in range(pages // 2))
    return [pair[::-1] if side % 2 else pair for side, pair in enumerate(outer)]
