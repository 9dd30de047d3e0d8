"""What `DIR/.castoff/` holds, in format 1. Every later release must read what this one writes.

`NAME.zip` is one piece, named like its folder, or `Score.zip` where there is only one:

    piece.json    a `Cover`
    history/      its history, as a work folder has it
    outputs/      the files that were written for it

`concert.json` is a `Programme`. Each is written before the files that it tells of.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import msgspec

from castoff.actors.concert.options import Options
from castoff.actors.score import portable, records
from castoff.actors.support import paths
from castoff.engraving.concert.dossier import Dossier
from castoff.engraving.errors import BadFile, NotFound, TooNew
from castoff.engraving.revising.revision import Earlier
from castoff.engraving.score import archive
from castoff.engraving.score.part_edits import Binding

FORMAT = 1
FOLDER, ALONE, PROGRAMME = ".castoff", "Score", "concert.json"
_COVER, _HISTORY, _OUTPUTS = "piece.json", "history/", "outputs/"

S = TypeVar("S")


class _Format(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT


class Cover(_Format, frozen=True, kw_only=True):
    """What a piece was made from, and what came of it."""

    # A request with one of these keys would come to the same files.
    keys: list[str]
    dossier: Dossier
    preset: str | None
    paper: str | None
    binding: Binding | None
    reset: bool

    def followed_by(self, options: Options) -> Options:
        """Give the options for its revision, to which its style is carried and not applied anew."""
        return msgspec.structs.replace(
            options,
            preset=None if options.preset == self.preset else options.preset,
            paper=None if options.paper == self.paper else options.paper,
            binding=options.binding or self.binding,
            reset=options.reset or self.reset,
        )


class Programme(_Format, frozen=True, kw_only=True):
    """What a concert's folders and report were made from, and their fingerprints."""

    key: str
    finished: bool
    fingerprints: list[str]


@dataclass(frozen=True)
class Kept:
    """One piece, as it is stored."""

    cover: Cover
    history: Mapping[str, bytes]
    outputs: Mapping[str, bytes]

    def zipped(self) -> bytes:
        files = {_HISTORY + name: content for name, content in self.history.items()}
        files |= {_OUTPUTS + name: content for name, content in self.outputs.items()}
        return archive.zipped({_COVER: msgspec.json.encode(self.cover), **files})

    def earlier(self) -> Earlier:
        """Read its score, for a revision to follow."""
        history = portable.replayed(self.history)
        copied = records.when_parts_were_made(history.line)
        full = None if copied is None else history.score(copied).full
        return Earlier(history.score(history.version), full)


def place_of(directory: Path, folder: str) -> Path:
    return directory / FOLDER / f"{folder or ALONE}.zip"


def _decoded(data: bytes, kind: type[S], path: Path) -> S:
    if msgspec.json.decode(data, type=_Format).format > FORMAT:
        raise TooNew(f"{path} was written by a newer castoff. Update it, or use another directory.")
    return msgspec.json.decode(data, type=kind)


def read_kept(path: Path) -> Kept | None:
    """Read a piece. None if it is missing or damaged: it can then be made again."""
    try:
        files = archive.unzip(path.read_bytes())
        cover = _decoded(files[_COVER], Cover, path)
    except (OSError, BadFile, KeyError, msgspec.DecodeError):
        return None
    history, outputs = (
        {name.removeprefix(within): data for name, data in files.items() if name.startswith(within)}
        for within in (_HISTORY, _OUTPUTS)
    )
    return Kept(cover, history, outputs)


def programme_in(directory: Path) -> Programme | None:
    """Read what is known of a concert's own files. None if it is missing or damaged."""
    path = directory / FOLDER / PROGRAMME
    try:
        return _decoded(path.read_bytes(), Programme, path)
    except (OSError, msgspec.DecodeError):
        return None


def earlier_in(like: str) -> list[Kept]:
    """Read the pieces of an earlier output folder, or of one piece's folder in a concert."""
    directory = paths.user_path(like)
    places = sorted(directory.glob(f"{FOLDER}/*.zip")) or [
        place_of(directory.parent, directory.name)
    ]
    if found := list(filter(None, map(read_kept, places))):
        return found
    raise NotFound(
        f"{directory} has no readable {FOLDER} folder. For like, name a directory that prepare "
        "wrote, with that hidden folder still in it."
    )
