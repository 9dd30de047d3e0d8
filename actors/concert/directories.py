"""Finds and reads prepared directories."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from castoff.actors.concert import first_format, record
from castoff.actors.concert.record import Cover, Kept, Record, Stored
from castoff.actors.score.store import new_id
from castoff.actors.support import paths
from castoff.engraving.errors import BadFile, NotFound

_LOST = (
    "{} is damaged, so castoff cannot tell its own files from people's, nor find the mends. Put "
    "back a copy of it, or delete the {} folder and prepare again with overwrite."
)


def _kept(path: Path) -> Kept | None:
    found = record.read_piece(path, Cover)
    return Kept(*found) if found else None


def spare_pieces(directory: Path, named: set[str]) -> list[Kept]:
    """Read the pieces that a stopped run has left."""
    others = (
        p for p in sorted((directory / record.FOLDER).glob(record.PIECES)) if p.name not in named
    )
    return list(filter(None, map(_kept, others)))


def read(directory: Path) -> Stored | None:
    """Read what a directory's last finished run left. None if there has been none."""
    place = directory / record.FOLDER / record.RECORD
    try:
        data = place.read_bytes()
    except OSError:
        return first_format.read(directory)
    try:
        if record.format_of(data, place) < record.FORMAT:
            return first_format.read(directory)
        whole = msgspec.json.decode(data, type=Record)
    except msgspec.DecodeError:
        raise BadFile(_LOST.format(place, record.FOLDER)) from None
    found = {
        name: _kept(place.with_name(Path(name).name)) for name in (*whole.pieces, *whole.shelved)
    }
    pieces, shelved = (
        [kept for name in names if (kept := found[name])] for names in (whole.pieces, whole.shelved)
    )
    damaged = [name for name in whole.pieces if found[name] is None]
    return Stored(whole, pieces, shelved, spare_pieces(directory, {*found}), damaged, directory)


def record_in(directory: Path) -> Record | None:
    """Read a directory's record alone. None if it has none of today's format."""
    with suppress(OSError, msgspec.DecodeError):
        data = (directory / record.FOLDER / record.RECORD).read_bytes()
        return msgspec.json.decode(data, type=Record)
    return None


def read_own(directory: Path) -> Stored | None:
    """Read a directory to prepare it. A copy of another gets ids of its own, to be mended apart."""
    stored = read(directory)
    if not (stored and stored.record.place) or stored.record.place == os.path.realpath(directory):
        return stored
    original = record_in(Path(stored.record.place))
    if original is None or original.identity != stored.record.identity:
        return stored  # It was moved, or is on another machine.
    if os.path.samefile(stored.record.place, directory):
        return stored

    def renamed(pieces: list[Kept]) -> list[Kept]:
        covers = (msgspec.structs.replace(k.cover, score_id=new_id()) for k in pieces)
        return [replace(kept, cover=cover) for kept, cover in zip(pieces, covers, strict=True)]

    whole = msgspec.structs.replace(stored.record, identity=new_id())
    return replace(
        stored, record=whole, pieces=renamed(stored.pieces), shelved=renamed(stored.shelved)
    )


def concert_around(directory: Path) -> Stored | None:
    """Read the concert of which a directory is one piece's folder, if it is."""
    if not os.path.isdir(directory.parent / record.FOLDER) or os.path.isdir(
        directory / record.FOLDER
    ):
        return None
    stored = read(directory.parent)
    return (
        stored if stored and not stored.record.alone and stored.in_folder(directory.name) else None
    )


def earlier_in(like: str) -> Stored:
    """Read the directory that `like` names, or one piece's folder in a concert, or refuse it."""
    directory = paths.user_path(like)
    if around := concert_around(directory):
        return Stored(around.record, around.in_folder(directory.name), [], [], [], around.directory)
    stored = read(directory) if os.path.isdir(directory) else None
    if stored and stored.damaged:
        raise BadFile(
            f"{directory / record.FOLDER / stored.damaged[0]} is cut off or damaged, so its layout "
            "cannot be followed. Copy it again, or leave out like to start afresh."
        )
    if stored is None or not stored.pieces:
        raise NotFound(
            f"{directory!s:.300} has no readable {record.FOLDER} folder. For like, name a "
            "directory that prepare wrote, with that hidden folder still in it."
        )
    return stored
