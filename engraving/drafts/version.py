"""One version of a whole score: the full score and its parts, each with its edits."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.errors import NotFound
from castoff.engraving.score import archive, xml
from castoff.engraving.score.document import Document
from castoff.engraving.score.part_edits import MadeFrom, RemovePart, among
from castoff.engraving.score.roster import entries_of, is_linked


def parts_in(zipped: bytes, full_score: Document) -> list[Document]:
    """List the parts that a zip holds."""
    return [
        Document(zipped, name, full_score)
        for name in archive.names(zipped)
        if name.startswith(archive.EXCERPTS) and name.lower().endswith(".mscx")
    ]


def _replaced_by(part: Draft) -> str | None:
    return next((recipe.replaces for recipe in among(part.edits.values(), MadeFrom)), None)


def _is_for(part: Draft, instrument: str) -> bool:
    return [each.name.casefold() for each in entries_of(part.document)] == [instrument]


@dataclass(frozen=True)
class Score:
    """The full score and its parts, as drafts."""

    full: Draft
    parts: tuple[Draft, ...] = ()
    # The parts that an edit has removed. Their entries stay taken, and leave a saved file.
    removed: tuple[Draft, ...] = ()

    @classmethod
    def of(cls, base: bytes, original: Callable[[], bytes] = bytes) -> "Score":
        """Read version 0 from its .mscz. `original` reads the file that it was converted from."""
        full = Document(base, archive.main_entry(archive.names(base)), original=original)
        return cls(Draft(full), tuple(Draft(part) for part in parts_in(base, full)))

    @property
    def drafts(self) -> tuple[Draft, ...]:
        return (self.full, *self.parts)

    def draft(self, part: str | int | None) -> Draft:
        """Find the full score, or the part with this name or position."""
        if part is None:
            return self.full
        if isinstance(part, int) and 1 <= part <= len(self.parts):
            return self.parts[part - 1]  # Even if another part is called "2".
        names, word = [draft.name for draft in self.parts], str(part).strip().casefold()
        found = (
            [i for i, name in enumerate(names, 1) if name == part]
            or [i for i, name in enumerate(names, 1) if word in (str(i), name.strip().casefold())]
            # A part's name may say more than its instrument's does in the score.
            or [i for i, own in enumerate(self.parts, 1) if _is_for(own, word)]
        )
        if len(found) == 1:
            return self.parts[found[0] - 1]
        if found:
            positions = " and ".join(map(str, found))
            raise NotFound(f"Parts {positions} are all called {part!r}. Send the position.")
        if not names:
            raise NotFound("The score has no parts. Make them with parts_create.")
        listing = ", ".join(f"{i} {name[:60]!r}" for i, name in enumerate(names, 1))
        raise NotFound(f"There is no part {part!r:.80}. The parts are: {listing}.")

    def several(self, parts: Iterable[str | int] | None) -> list[Draft]:
        """Find these parts, each once. None means all of them, and there must be one."""
        asked = range(1, max(len(self.parts), 1) + 1) if parts is None else parts
        return list({draft.document: draft for draft in map(self.draft, asked)}.values())

    def position(self, draft: Draft) -> int | None:
        """Give a part's position from 1. The full score has none."""
        return [other.document for other in self.drafts].index(draft.document) or None

    def with_draft(self, draft: Draft) -> "Score":
        """Make the version in which this draft replaces that of its document."""
        if draft.document is self.full.document:
            return replace(self, full=draft)
        parts = (draft if old.document is draft.document else old for old in self.parts)
        return replace(self, parts=tuple(parts))

    def with_parts(self, documents: Iterable[Document]) -> "Score":
        return replace(self, parts=(*self.parts, *map(Draft, documents)))

    @property
    def left_out(self) -> list[Draft]:
        """The added parts that an .mscz cannot hold: MuseScore would take them for broken."""
        return [part for part in self.parts if part.is_made and not is_linked(part.document)]

    @property
    def dropped(self) -> list[Draft]:
        """The parts that a person has removed, and no other has taken the place of."""
        replaced = {_replaced_by(part) for part in (*self.parts, *self.removed)}
        return [part for part in self.removed if part.document.id not in replaced]

    def settled(self) -> "Score":
        """Set the removed parts aside, and put each that replaces one in that one's place."""
        every, places = (*self.parts, *self.removed), dict[str | None, int]()
        for at, part in enumerate(every):
            places[part.document.id] = places.get(_replaced_by(part), at)
        every = tuple(sorted(every, key=lambda part: places[part.document.id]))
        gone = tuple(part for part in every if RemovePart().slot in part.edits)
        return Score(self.full, tuple(p for p in every if RemovePart().slot not in p.edits), gone)

    def pack(self) -> bytes:
        """Write the .mscz: its base, with only the edited and added documents written afresh."""
        files = archive.unzip(self.full.document.zipped)
        gone = {
            e for part in self.removed for e in (part.document.entry, part.document.style_entry)
        }
        gone &= files.keys()
        files = {name: content for name, content in files.items() if name not in gone}
        added: list[str] = []
        left_out = {draft.document for draft in self.left_out}
        for draft in (draft for draft in self.drafts if draft.document not in left_out):
            document = draft.document
            entries = (document.entry, document.style_entry)
            if document.entry not in files:
                files |= archive.unzip(document.zipped, entries.__contains__)
                added += entries
            if draft.edits:
                files.update(zip(entries, map(xml.serialise, draft.trees()), strict=True))
        if added or gone:
            listed = xml.parse(files.get(archive.CONTAINER, b"<container/>")).iter("rootfile")
            old = [entry.get("full-path", "") for entry in listed]
            files[archive.CONTAINER] = archive.container([e for e in old + added if e not in gone])
        return archive.zipped(files)
