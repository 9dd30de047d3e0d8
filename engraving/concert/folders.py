"""The order of the pages in a player's folder, and on the sheets of a booklet."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from castoff.engraving.concert.dossier import Dossier, Item
from castoff.engraving.concert.notices import BLANK, Page, Row, Size, paged, statement
from castoff.engraving.concert.part_files import within
from castoff.engraving.concert.seating import Place
from castoff.engraving.music.movement_numbers import numbered
from castoff.engraving.parts.titles import as_spoken
from castoff.engraving.score.part_edits import Binding
from castoff.engraving.score.roster import file_stem
from castoff.engraving.words import listing

# Windows takes these for devices, whatever follows the dot.
_DEVICE = re.compile(r"^(con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)


# A folder of fewer pieces is taken in at a glance.
_PIECES_FOR_CONTENTS = 3


class Section(NamedTuple):
    """A run of a folder's pages: a file of a piece, or else one page with a notice."""

    bookmark: str | None
    file: str | None = None
    notice: Page = ()
    # Its first page's running number, and its piece's number. None where that is not printed.
    page: int | None = None
    number: int | None = None


class Bound(NamedTuple):
    """How a concert's folders are made up."""

    binding: Binding
    size: Size
    title: str = ""
    # Whether pieces are called by their numbers, and whether each has one page, which needs none.
    is_a_book: bool = False
    cards: bool = False


class Holding(NamedTuple):
    """What one player has of one piece."""

    piece: Dossier
    place: Place
    items: list[Item]

    @classmethod
    def of(cls, piece: Dossier, place: Place, marked: Collection[str] = ()) -> "Holding":
        """A silent part is left out, unless its file is among those that a person has `marked`."""
        by_role = [item for item in piece.items for _ in item.roles]
        own = {by_role[at].file: by_role[at] for at in place.roles}
        kept = (
            i for i in own.values() if not i.is_silent or within(piece.folder, i.file) in marked
        )
        return cls(piece, place, list(kept))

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

    @property
    def is_tacet(self) -> bool:
        return not (self.items or self.has_failed or self.place.unassigned)

    @property
    def _instead(self) -> tuple[str, ...]:
        """What stands in place of music, if there is none or some is missing."""
        maybe = listing(self.place.maybe, 4)
        if self.has_failed:  # Never "tacet": the player would take it that they need not play.
            return ("This music could not be prepared",)
        if self.items:
            return ()
        if self.place.unassigned:
            return (f"A part is not yet assigned: {maybe}. Ask the librarian",)
        return ("TACET", *([f"unless you also play {maybe}"] if maybe else ()))

    def notice(self, player: str) -> Page:
        """Give the page that stands in place of music, if there is one."""
        heading = filter(None, (self.piece.title, self.piece.movement, player))
        return statement(*heading, *self._instead) if self._instead else ()

    def parts(self, player: str) -> list[str]:
        """Name its parts, but for one that is called as its player is."""
        return [item.name for item in self.items if item.name and item.name != player]

    def rows(self, parts: Sequence[str], number: int | None, page: str | None) -> list[Row]:
        """Give its entry in a player's contents: also what they double, and where they rest.

        A card has no `page`, and a short entry.
        """
        tacets = (t for item in self.items[:1] for t in item.tacets)
        in_all = "; ".join(t for t in tacets if all(t in item.tacets for item in self.items))
        composer = "" if page is None else as_spoken(self.piece.composer)
        said = (composer, *parts, in_all and f"Tacet in {in_all}", *self._instead[self.is_tacet :])
        right = "TACET" if self.is_tacet else page or ""
        gap = 0.1 if page is None else 0.6
        label = f"{number}.  " if number else ""
        rows = [Row(label + self.piece.heading, bold=True, right=right, gap=gap)]
        if text := " \N{MIDDLE DOT} ".join(filter(None, said)):
            rows.append(Row(text, 10, follows=True))
        return rows

    def songs(self, start: int, pages_of: Mapping[str, int]) -> Iterator[Row]:
        """Yield a row for each song of a set that begins on this page, if it is as it was drawn."""
        for item in self.items[:1]:
            if item.after and item.after.pages == pages_of[within(self.piece.folder, item.file)]:
                yield from (Row(name, 10, right=str(start + page - 1)) for name, page in item.songs)


@dataclass(frozen=True)
class Folder:
    """A player's folder as it was written."""

    player: str
    file: str
    programme: Sequence[Holding]


class Printing(NamedTuple):
    """One line of the order for the printer."""

    # Numbered copies are a file each.
    files: Sequence[str]
    pages: int
    size: Size
    how: Literal["both sides", "one side", "booklet"]


def folder_files(players: Iterable[str]) -> dict[str, str]:
    """Name each player's file, so that no two are the same on any file system."""
    files: dict[str, str] = {}
    for player in players:
        stem, taken = _DEVICE.sub(r"\1_", file_stem(player)), {f.casefold() for f in files.values()}
        names = (f"Players/{stem}{f' ({n})' * (n > 1)}.pdf" for n in range(1, len(files) + 2))
        files[player] = next(name for name in names if name.casefold() not in taken)
    return files


def _are_numbered(programme: Sequence[Holding]) -> bool:
    """Whether each title has a number of its own, as hymns do. A second would be taken for it."""
    found = [(title, numbered(title)) for title in (each.piece.title for each in programme)]
    numbers = {each.number for title, each in found if each and (each.sure or title[0].isdigit())}
    return len(numbers) == len(programme)


def _contents(
    player: str,
    programme: Sequence[Holding],
    bound: Bound,
    starts: Mapping[int, int],
    pages_of: Mapping[str, int],
) -> list[Page]:
    """Make a folder's contents, given the page on which each piece starts."""
    rows = [Row(bound.title, 20, centred=True)] if bound.title else []
    # A part that is the same in every piece is named once.
    played = [holding.parts(player) for holding in programme if holding.items]
    spellings = {tuple(re.findall(r"[^\s_]+", " ".join(own).casefold())) for own in played}
    always = played[0] if len(played) > 1 and len(spellings) == 1 else []
    rows.append(Row(player, 20, centred=True, bold=True))
    rows += [Row(listing(always), 12, centred=True, gap=0.4)] if always else []
    rows.append(Row("Contents", 12, centred=True, gap=0.3))
    counted = not _are_numbered(programme)
    for number, holding in enumerate(programme, 1):
        shown = number if counted else None
        page = None if bound.cards else str(starts.get(number, ""))
        rows += holding.rows([] if always else holding.parts(player), shown, page)
        rows += (
            ()
            if bound.cards or holding.has_failed
            else holding.songs(starts.get(number, 0), pages_of)
        )
    return paged(rows, bound.size)


def _is_on_its_side(item: Item, pages: int, before: int) -> bool:
    """Whether a part can begin after so many pages. A person's file may have other pages."""
    as_planned = item.after is not None and item.after.pages == pages
    if item.is_a_spread and as_planned and before:
        return before % 2 == 1
    free = pages == 1 or (item.either_side and as_planned)
    return free or before % 2 == item.opens_on_the_left


def _opens_on_page_two(player: str, first: Holding, pages_of: Mapping[str, int]) -> bool:
    """Whether a folder's music must begin on the left, which leaves its very first page free."""
    if first.notice(player):
        return False
    item = first.items[0]
    return not _is_on_its_side(item, pages_of[within(first.piece.folder, item.file)], 0)


def sections_of(
    player: str, programme: Sequence[Holding], bound: Bound, pages_of: Mapping[str, int]
) -> list[Section]:
    """Lay a folder out. A page is left blank only to save a part's turns.

    Where there are contents, they list the tacets, which then need no pages.
    """
    has_contents = len(programme) >= _PIECES_FOR_CONTENTS or (
        bound.binding != "tablet" and _opens_on_page_two(player, programme[0], pages_of)
    )
    listed = pages = len(_contents(player, programme, bound, {}, pages_of)) if has_contents else 0
    sections, starts = list[Section](), dict[int, int]()
    counted = not _are_numbered(programme)

    def add(number: int, section: Section, count: int) -> None:
        nonlocal pages
        if section.bookmark and number not in starts:
            starts[number] = pages + 1
            section = section._replace(number=number if bound.is_a_book and counted else None)
        else:  # Each card stands alone.
            own = number if bound.cards and section.file and counted else None
            section = section._replace(bookmark=None, number=own)
        running = len(programme) > 1 and not bound.cards
        sections.append(section._replace(page=pages + 1 if running else None))
        pages += count

    for number, holding in enumerate(programme, 1):
        bookmark, notice = f"{number}. {holding.piece.heading}", holding.notice(player)
        if notice and not (listed and holding.is_tacet):
            add(number, Section(bookmark, notice=notice), 1)
        for item in (each for each in holding.items if not each.failure):
            count = pages_of[file := within(holding.piece.folder, item.file)]
            if bound.binding != "tablet" and not _is_on_its_side(item, count, pages):
                add(number, Section(None, notice=BLANK), 1)
            add(number, Section(bookmark, file), count)
    contents = enumerate(
        _contents(player, programme, bound, starts, pages_of) if has_contents else ()
    )
    return [*(Section(None if at else "Contents", notice=page) for at, page in contents), *sections]


def booklet_order(pages: int) -> list[tuple[int, int]]:
    """Give the left and right page of each side, from 0, for a multiple of four pages."""
    outer = ((pages - 1 - side, side) for side in range(pages // 2))
    return [pair[::-1] if side % 2 else pair for side, pair in enumerate(outer)]
