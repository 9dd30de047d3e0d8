"""Gathers every file that a directory should hold, from its finished pieces."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from castoff.actors.concert.binding import Binder, Size, prints_of
from castoff.actors.concert.holdings import Holdings, Output
from castoff.actors.concert.piece import MSCZ
from castoff.actors.concert.record import Kept
from castoff.actors.support import pdf
from castoff.actors.support.threads import compute
from castoff.engraving.concert.describing import Listed
from castoff.engraving.concert.dossier import Dossier
from castoff.engraving.concert.folders import Folder, Holding, folder_files, sections_of
from castoff.engraving.concert.part_files import booklet_of, editable_of, within
from castoff.engraving.concert.report import Reprint
from castoff.engraving.concert.seating import Seating
from castoff.engraving.score.part_edits import Binding

REPORT = "report.html"
_A4 = (8.27, 11.69)


def names_of_a_piece(folder: str, listed: Sequence[Listed], *, impose: bool) -> Iterator[str]:
    """Yield the names that a piece's files will have. In a concert, only folders get booklets."""
    for each in listed:
        yield within(folder, each.file)
        if each.name is not None:
            yield within(folder, editable_of(each.file))
        if impose and not folder:
            yield booklet_of(each.file)
    yield from (within(folder, name) for name in (MSCZ, REPORT))


def names_of_folders(seating: Seating, *, impose: bool) -> list[str]:
    files = list(folder_files(seating.players).values())
    return [*files, *(map(booklet_of, files) if impose else ()), REPORT]


@dataclass
class Contents:
    """The files of a directory, as they are gathered."""

    holdings: Holdings
    binder: Binder
    impose: bool
    outputs: dict[str, Output] = field(default_factory=dict)
    folders: list[Folder] = field(default_factory=list)
    # The size of the folders' pages, in inches.
    size: Size | None = None
    # What goes into a folder. A person's file that cannot be read does not.
    _bound: dict[str, Output] = field(default_factory=dict)
    # What each file with pages is of: a piece, a part or player, and the measures that changed.
    _about: dict[str, tuple[int | None, str | None, list[int]]] = field(default_factory=dict)

    def put(self, name: str, output: Output) -> Output:
        """Add a file, or the one that a person has put in its place. Returns the one to bind."""
        self.outputs[name] = kept = self.holdings.keeping(name, output)
        self._bound[name] = kept if prints_of(kept) else output
        return self._bound[name]

    async def add_piece(self, number: int, dossier: Dossier, kept: Kept) -> None:
        folder, piece = dossier.folder, kept.cover.identity
        for item in (each for each in dossier.items if not each.failure):
            name, identity = within(folder, item.file), f"{piece}/{item.identity}"
            drawn = Output.of(
                f"{identity}.pdf",
                kept.output(item, "pdf") or b"",
                item.key,
                item.music,
                item.prints,
            )
            flat, self._about[name] = self.put(name, drawn), (number, item.name, item.changed)
            if editable := kept.output(item, "mscz"):
                self.put(
                    within(folder, editable_of(item.file)),
                    Output.of(f"{identity}.mscz", editable, item.key, item.music),
                )
            if self.impose and not folder:
                name, left = booklet_of(item.file), item.opens_on_the_left
                self.put(
                    name,
                    await self.binder.booklet(
                        name, f"{dossier.title} - {item.title}", flat, opens_on_the_left=left
                    ),
                )
                self._about[name] = (number, item.name, item.changed)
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
        self.size = size = await compute(self._paper, pieces)
        binding: Binding = next((piece.binding for piece in pieces if not piece.failure), "booklet")
        pages = {name: len(prints_of(output)) for name, output in self._bound.items()}
        for player, name in folder_files(seating.players).items():
            programme = [
                Holding.of(piece, place)
                for piece, place in zip(pieces, seating.players[player], strict=True)
            ]
            sections = sections_of(player, programme, binding, pages)
            flat = self.put(
                name, await self.binder.folder(name, player, sections, self._bound, size)
            )
            self._about[name], folded = (
                (None, player, []),
                booklet_of(name) if self.impose else None,
            )
            if folded:
                self.put(folded, await self.binder.booklet(folded, player, flat))
                self._about[folded] = (None, player, [])
            self.folders.append(Folder(player, name, len(prints_of(flat)), programme, folded))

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
                yield Reprint(file=name, piece=piece, part=part, pages=pages, measures=measures)
