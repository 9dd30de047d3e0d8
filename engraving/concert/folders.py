"""The order of the pages in a player's folder, and on the sheets of a booklet."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from castoff.engraving.concert.dossier import Dossier, Item
from castoff.engraving.concert.notices import BLANK
from castoff.engraving.concert.part_files import within
from castoff.engraving.concert.seating import Place
from castoff.engraving.score.part_edits import Binding
from castoff.engraving.score.roster import file_stem
from castoff.engraving.words import listing

# Windows takes these for devices, whatever follows the dot.
_DEVICE = re.compile(r"^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)


class Section(NamedTuple):
    """A run of a folder's pages: a file of a piece, or else one page with a notice."""

    bookmark: str | None
    file: str | None = None
    notice: tuple[str, ...] = ()


class Holding(NamedTuple):
    """What one player has of one piece."""

    piece: Dossier
    place: Place
    items: list[Item]

    @classmethod
    def of(cls, piece: Dossier, place: Place) -> "Holding":
        by_role = [item for item in piece.items for _ in item.roles]
        return cls(
            piece, place, list({by_role[at].file: by_role[at] for at in place.roles}.values())
        )

    @property
    def has_failed(self) -> bool:
        return bool(self.piece.failure or any(item.failure for item in self.items))

    @property
    def summary(self) -> str:
        """Say it in a few words."""
        if self.has_failed:
            return "not prepared"
        silent = "not yet assigned" if self.place.unassigned else "tacet"
        return " and ".join(item.name or "from the score" for item in self.items) or silent

    def notice(self, player: str) -> tuple[str, ...]:
        """Give the page that stands in place of music, if there is none or some is missing."""
        heading, maybe = (
            (*filter(None, (self.piece.title, self.piece.movement)), player),
            listing(self.place.maybe, 4),
        )
        if (
            self.has_failed
        ):  # Never "tacet": the player would take it that there is nothing to play.
            return (*heading, "This music could not be prepared")
        if self.items:
            return ()
        if self.place.unassigned:
            return (*heading, f"A part is not yet assigned: {maybe}. Ask the librarian")
        return (*heading, "TACET", *([f"unless you also play {maybe}"] if maybe else ()))


@dataclass(frozen=True)
class Folder:
    """A player's folder as it was written."""

    player: str
    file: str
    pages: int
    programme: Sequence[Holding]
    booklet: str | None


def folder_files(players: Iterable[str]) -> dict[str, str]:
    """Name each player's file, so that no two are the same on any file system."""
    files: dict[str, str] = {}
    for player in players:
        stem, taken = _DEVICE.sub(r"\1_", file_stem(player)), {f.casefold() for f in files.values()}
        names = (f"Players/{stem}{f' ({n})' * (n > 1)}.pdf" for n in range(1, len(files) + 2))
        files[player] = next(name for name in names if name.casefold() not in taken)
    return files


def sections_of(
    player: str, programme: Sequence[Holding], binding: Binding, pages_of: Mapping[str, int]
) -> list[Section]:
    """Lay a folder out. Each part opens on the side that its turns were planned for."""
    sections, pages = [], 0
    for number, holding in enumerate(programme, 1):
        bookmark: str | None = f"{number}. {holding.piece.heading}"
        if notice := holding.notice(player):
            sections.append(Section(bookmark, notice=notice))
            pages, bookmark = pages + 1, None
        for item in (each for each in holding.items if not each.failure):
            if binding != "tablet" and pages % 2 != item.opens_on_the_left:
                sections.append(Section(None, notice=BLANK))
                pages += 1
            sections.append(Section(bookmark, file := within(holding.piece.folder, item.file)))
            pages, bookmark = pages + pages_of[file], None
    return sections


def booklet_order(pages: int) -> list[tuple[int, int]]:
    """Give the left and right page of each side, from 0, for a multiple of four pages."""
    outer = ((pages - 1 - side, side) for side in range(pages // 2))
    return [pair[::-1] if side % 2 else pair for side, pair in enumerate(outer)]
