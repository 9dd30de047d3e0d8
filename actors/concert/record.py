"""What `DIR/.castoff/` holds, in format 2. Every later release must read what this one writes.

    concert.json     the `Record` of the last finished run
    piece-HASH.zip   one piece, which is never changed once it is written:
        piece.json       its `Cover`
        history/         its source and history, as a work folder has them
        outputs/         its files, each named by its item's key
    pending.zip      a run that is being published; see `publishing.py`

A piece that the record does not name was finished by a run that was stopped.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import msgspec

from castoff.actors.concert.options import Choices
from castoff.actors.support import paths
from castoff.engraving.concert.dossier import Dossier, Item
from castoff.engraving.concert.lost_mends import Lost
from castoff.engraving.concert.past import Made
from castoff.engraving.concert.places import Places
from castoff.engraving.concert.works import Label
from castoff.engraving.errors import BadFile, TooLarge, TooNew
from castoff.engraving.layout import EngineInfo
from castoff.engraving.proof.needs import Need
from castoff.engraving.score import archive
from castoff.engraving.score.part_edits import MadeFrom

FORMAT = 2
FOLDER, RECORD, COVER = ".castoff", "concert.json", "piece.json"
PIECES = "piece-*.zip"
HISTORY, OUTPUTS = "history/", "outputs/"

S = TypeVar("S")


class Format(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT


class Origin(msgspec.Struct, frozen=True, kw_only=True):
    """A file that a piece is made from."""

    path: str
    # From the directory, for when the two have been moved together.
    relative: str
    sha256: str
    # Of the style, parts and pictures that were read from beside a bare .mscx.
    beside: str | None = None
    label: Label | None = None

    @property
    def content(self) -> tuple[str, str | None]:
        return self.sha256, self.beside


class Programme(msgspec.Struct, frozen=True):
    """A concert.toml, as it was read."""

    origin: Origin
    choices: Choices
    like: str | None = None


class Cover(Format, frozen=True, kw_only=True):
    """What a piece was made from, and what came of it."""

    # It stays the same through revisions, and in a directory that follows this one.
    identity: str
    score_id: str
    # It changes whenever preparing adds to the history, or replaces it.
    epoch: str
    # The epoch and state of the work folder's history that this has taken in.
    absorbed: tuple[str, str] | None = None
    origins: list[Origin]
    # Of the options and engine, of the score as it was printed, and of what its music's needs go
    # by.
    setup: str = ""
    state: str = ""
    proofread: str = ""
    # The paper that its parts have if none is asked for, and whether it has parts then.
    paper: str | None = None
    is_ensemble: bool = False
    # Its title, movement and composer as its source has them, which a mend may have changed.
    titles: tuple[str, str, str] | None = None
    # The fonts that its parts have.
    look: str = ""
    # What was found in joining its movements.
    joining: list[Need] = []
    # Whether every revision follows its layout, since its mends cannot be told from castoff's.
    follows: bool = False
    documents: dict[str, Made] = {}
    unwanted: list[MadeFrom] = []
    lost: list[Need] = []
    unplaced: list[Lost] = []
    # See `content.sample_of`.
    sample: list[str] = []
    places: Places | None = None
    dossier: Dossier

    @property
    def as_titled(self) -> tuple[str, str, str]:
        return self.titles or (self.dossier.title, self.dossier.movement, self.dossier.composer)


class Theirs(msgspec.Struct, frozen=True):
    """A file as a person has left it, and the keys of castoff's own at that time."""

    sha256: str
    key: str
    music: str
    prints: list[str]
    # Whether it may have been made from music that had been replaced when it came.
    late: bool = False
    # Whether it came by `like`, and nobody has changed it here.
    inherited: bool = False


class File(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A file of the directory."""

    # What it is the file of, under whatever name.
    identity: str
    sha256: str
    key: str = ""
    music: str = ""
    prints: list[str] = []
    theirs: Theirs | None = None
    # Whether its music has changed since it was first written.
    revised: bool = False


class Edition(msgspec.Struct, frozen=True):
    """A directory's pages as they once were, and as somebody may have printed them."""

    when: str
    # Both by the files' identities: each one's pages, and the measures that have changed since.
    printed: dict[str, list[str]]
    measures: dict[str, list[int]] = {}


class Record(Format, frozen=True, kw_only=True):
    """A directory's request, and all that it holds."""

    # Tells it from other directories. A copy is known by its `place`, and gets one of its own.
    identity: str
    place: str = ""
    concert_file: Programme | None = None
    # In programme order. One that could not be read has only its path.
    sources: list[Origin]
    # Whether it is one score, with no folder of its own and no players' folders.
    alone: bool
    choices: Choices
    accepted: list[str] = []
    engine: EngineInfo | None = None
    # While this is the same, so is the engine.
    engine_stamp: str = ""
    # The pieces' zips. Those that have left the programme are kept, for their mends.
    pieces: list[str] = []
    shelved: list[str] = []
    files: dict[str, File] = {}
    # People's files that left with their piece or player, by their names in `Superseded/`.
    set_aside: dict[str, File] = {}
    # Each file's pages at the last finished run, by its identity.
    printed: dict[str, list[str]] = {}
    # When its pages last changed, and what they were before each change, the earliest first.
    when: str = ""
    editions: list[Edition] = []


@dataclass(frozen=True)
class Kept:
    """One piece, as it is stored."""

    cover: Cover
    history: Mapping[str, bytes]
    outputs: Mapping[str, bytes]

    @cached_property
    def _cover(self) -> bytes:
        return msgspec.json.encode(self.cover)

    @property
    def name(self) -> str:
        return PIECES.replace("*", paths.fingerprint(self._cover)[:16])

    def zipped(self) -> bytes:
        files = {HISTORY + name: content for name, content in self.history.items()}
        files |= {OUTPUTS + name: content for name, content in self.outputs.items()}
        return archive.zipped({COVER: self._cover, **files}, compress=False)

    def output(self, item: Item, suffix: str) -> bytes | None:
        return self.outputs.get(f"{item.key}.{suffix}")


def format_of(data: bytes, path: Path) -> int:
    """Read a record's format, or refuse one that is too new."""
    if (found := msgspec.json.decode(data, type=Format).format) > FORMAT:
        raise TooNew(f"{path} was written by a newer castoff. Update it, or use another directory.")
    return found


def read_piece(path: Path, kind: type[S]) -> tuple[S, dict[str, bytes], dict[str, bytes]] | None:
    """Read a piece's cover, history and outputs. None if it is missing or damaged."""
    try:
        files = archive.unzip(path.read_bytes())
        format_of(files[COVER], path)
        cover = msgspec.json.decode(files[COVER], type=kind)
    except (OSError, BadFile, TooLarge, KeyError, msgspec.DecodeError):
        return None
    history, outputs = (
        {name.removeprefix(within): data for name, data in files.items() if name.startswith(within)}
        for within in (HISTORY, OUTPUTS)
    )
    return cover, history, outputs


@dataclass(frozen=True)
class Stored:
    """All that a directory's `.castoff/` holds."""

    record: Record
    # Those of the programme, those that have left it, and those of a run that was stopped.
    pieces: list[Kept]
    shelved: list[Kept]
    spare: list[Kept]
    # The names of what could not be read.
    damaged: list[str]
    directory: Path | None = None

    def in_folder(self, folder: str) -> list[Kept]:
        """Find the piece that has this folder."""
        inside = (file for name, file in self.record.files.items() if name.startswith(f"{folder}/"))
        identities = {file.identity.partition("/")[0] for file in inside}
        return [kept for kept in self.pieces if kept.cover.identity in identities]
