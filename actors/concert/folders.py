"""Gathers every file that a directory should hold, from its finished pieces."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from castoff.actors.concert.binding import Binder, prints_of
from castoff.actors.concert.holdings import Holdings, Output
from castoff.actors.concert.options import Choices
from castoff.actors.concert.piece import MSCZ
from castoff.actors.concert.record import Kept
from castoff.actors.support import pdf
from castoff.actors.support.threads import compute
from castoff.engraving.concert.copies import copies_of
from castoff.engraving.concert.describing import Listed
from castoff.engraving.concert.dossier import FULL_SCORE, Dossier, Item
from castoff.engraving.concert.folders import (
    Bound,
    Folder,
    Holding,
    Printing,
    folder_files,
    sections_of,
)
from castoff.engraving.concert.instrumentation import opening_pages
from castoff.engraving.concert.notices import Size
from castoff.engraving.concert.part_files import booklet_of, editable_of, within
from castoff.engraving.concert.report import Reprint
from castoff.engraving.concert.seating import Seating
from castoff.engraving.concert.version_folders import heading_of
from castoff.engraving.parts.titles import as_spoken
from castoff.engraving.score.part_edits import Binding

REPORT = "report.html"
_A4 = (8.27, 11.69)


def pdf_identity(kept: Kept, item: Item) -> str:
    """Say what a document's PDF is the file of, under whatever name."""
    return f"{kept.cover.identity}/{item.identity}.pdf"


def _more_names(player: str, file: str, choices: Choices) -> list[str]:
    """List the copies and booklets of what one player reads."""
    copies = [name for name, _ in copies_of(choices.copies or {}, player, file)]
    return [*copies, *(map(booklet_of, copies or [file]) if choices.impose else ())]


def names_of_a_piece(folder: str, listed: Sequence[Listed], choices: Choices) -> Iterator[str]:
    """Yield the names that a piece's files will have. In a concert, only folders get booklets."""
    for each in listed:
        yield within(folder, each.file)
        if each.name is not None:
            yield within(folder, editable_of(each.file))
        if not folder:
            yield from _more_names(each.name or FULL_SCORE, each.file, choices)
    yield from (within(folder, name) for name in (MSCZ, REPORT))


def names_of_folders(seating: Seating, choices: Choices) -> Iterator[str]:
    for player, file in folder_files(seating.players).items():
        yield from (file, *_more_names(player, file, choices))
    yield REPORT


@dataclass
class Contents:
    """The files of a directory, as they are gathered."""

    holdings: Holdings
    binder: Binder
    choices: Choices
    outputs: dict[str, Output] = field(default_factory=dict)
    folders: list[Folder] = field(default_factory=list)
    order: list[Printing] = field(default_factory=list)
    # What goes into a folder. A person's file that cannot be read does not.
    _bound: dict[str, Output] = field(default_factory=dict)
    # What each file with pages is of: a piece, a part or player, and the measures that changed.
    _about: dict[str, tuple[int | None, str | None, list[int]]] = field(default_factory=dict)

    def put(self, name: str, output: Output) -> Output:
        """Add a file, or the one that a person has put in its place. Returns the one to bind."""
        self.outputs[name] = kept = self.holdings.keeping(name, output)
        self._bound[name] = kept if prints_of(kept) else output
        return self._bound[name]

    async def _to_print(
        self,
        name: str,
        player: str,
        title: str,
        binding: Binding,
        *,
        opens_on_the_left: bool = False,
    ) -> None:
        """Add the copies and booklets of a file that a player reads, and order them."""
        flat, about = self._bound[name], self._about[name]
        files = {}
        for copy, label in copies_of(self.choices.copies or {}, player, name):
            files[copy] = self.put(copy, await self.binder.copy(copy, label, flat))
        made = list(files)
        how: Literal["both sides", "one side", "booklet"] = "both sides"
        if self.choices.impose:
            files, how = (
                {booklet_of(n): each for n, each in (files or {name: flat}).items()},
                "booklet",
            )
            for folded, each in files.items():
                booklet = self.binder.booklet(
                    folded, title, each, opens_on_the_left=opens_on_the_left
                )
                self.put(folded, await booklet)
        elif binding == "tablet" or opens_on_the_left:
            how = "one side"
        self._about |= dict.fromkeys([*made, *files], about)
        pages = len(prints_of(flat)) + (opens_on_the_left and how == "booklet")
        size = await compute(pdf.size_of, flat.content)
        self.order.append(Printing(list(files) or [name], pages, size, how))

    async def _drawn(self, name: str, dossier: Dossier, item: Item, kept: Kept) -> Output:
        identity, content = pdf_identity(kept, item), kept.output(item, "pdf")
        drawn = Output.of(identity, content or b"", item.key, item.music, item.prints)
        if item.name or not dossier.forces:
            return drawn
        more = (dossier.movement, as_spoken(dossier.composer), FULL_SCORE, self.choices.title or "")
        pages = opening_pages(dossier.forces, (dossier.title, *more), item.size)
        return await self.binder.with_opening(name, drawn, pages, item.size)

    async def add_piece(self, number: int, dossier: Dossier, kept: Kept) -> None:
        folder, piece = dossier.folder, kept.cover.identity
        for item in (each for each in dossier.items if not each.failure):
            name = within(folder, item.file)
            flat = self.put(name, await self._drawn(name, dossier, item, kept))
            self._about[name] = (number, item.name, item.changed)
            if editable := kept.output(item, "mscz"):
                self.put(
                    within(folder, editable_of(item.file)),
                    Output.of(f"{piece}/{item.identity}.mscz", editable, item.key, item.music),
                )
            if not folder:
                title, left = f"{dossier.title} - {item.title}", item.opens_on_the_left
                binding = dossier.binding if item.roles else "booklet"
                await self._to_print(name, item.title, title, binding, opens_on_the_left=left)
            elif not item.name and dossier.has_parts:
                self.order.append(Printing([name], len(prints_of(flat)), item.size, "both sides"))
        music = dossier.items[0].music
        self.put(
            within(folder, MSCZ), Output.of(f"{piece}/{MSCZ}", kept.outputs[MSCZ], music=music)
        )

    def _paper(self, pieces: Sequence[Dossier]) -> Size:
        """Find the size that most of the parts have, or else most of the scores that are read."""
        read = [
            (within(p.folder, i.file), i)
            for p in pieces
            for i in p.items
            if i.roles and not i.failure
        ]
        names = [name for name, item in read if item.name] or [name for name, _ in read]
        sizes = Counter(pdf.size_of(self._bound[name].content) for name in names)
        return sizes.most_common(1)[0][0] if sizes else _A4

    async def add_folders(self, pieces: Sequence[Dossier], seating: Seating) -> None:
        """Bind a folder for each player."""
        house = self.choices.recipe.house
        bound = Bound(
            house.binding or "booklet",
            await compute(self._paper, pieces),
            self.choices.title or "",
            is_a_book=bool(house.max_pages) or not any(piece.has_parts for piece in pieces),
            cards=house.max_pages == 1,
        )
        pages = {name: len(prints_of(output)) for name, output in self._bound.items()}
        marked = [n for n, own in self._bound.items() if prints_of(own) != own.file.prints]
        for player, name in folder_files(seating.players).items():
            programme = [
                Holding.of(piece, place, marked)
                for piece, place in zip(pieces, seating.players[player], strict=True)
            ]
            sections = sections_of(heading_of(player, seating), programme, bound, pages)
            title = " - ".join(filter(None, (bound.title, player)))
            self.put(name, await self.binder.folder(name, title, sections, self._bound, bound.size))
            self._about[name] = (None, player, [])
            await self._to_print(name, player, title, bound.binding)
            self.folders.append(Folder(player, name, programme))

    @property
    def printed(self) -> dict[str, list[str]]:
        return {
            self.outputs[name].file.identity: prints_of(self._bound[name]) for name in self._about
        }

    def reprints(self, before: Mapping[str, list[str]]) -> Iterator[Reprint]:
        """Yield the pages that are not as they were. Where some are gone, the last has changed."""
        for name, (piece, part, measures) in self._about.items():
            old, new = (
                before.get(self.outputs[name].file.identity, []),
                prints_of(self._bound[name]),
            )
            if pages := pdf.differing(old, new):
                gone = list(range(len(new) + 1, len(old) + 1))
                yield Reprint(
                    file=name, piece=piece, part=part, pages=pages, measures=measures, remove=gone
                )
