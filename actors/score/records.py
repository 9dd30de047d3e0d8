"""The stored format, version 1. Every later release must read what this one writes.

A score's folder holds:

    score.json       the Manifest, written once
    original.EXT     the user's bytes, untouched
    base.mscz        the normalised score, version 0
    history.log      Records, one a line: a CRC-32 in hex, a space, then JSON,
                     or for a long one `z` and its JSON deflated, in base64
    mark.json        the highest version and the log's length, which show a loss; it may be absent
    notes.json       how it stands with each prepared directory that has it; it may be absent
    parts-HASH.zip   documents that a version added
"""

import base64
import os
import zlib
from collections.abc import Sequence
from typing import TypeAlias

import msgspec

from castoff.engraving.errors import TooNew
from castoff.engraving.layout import EngineInfo
from castoff.engraving.score.edits import Edit, SetBreak, SetLock, Slot

FORMAT = 1
# An edit to every measure of a score is long, and shrinks to a tenth.
PLAIN_BYTES = 1024
# What preparing calls its versions. The second has mends of an earlier score in it.
PREPARED, REVISED = "prepared for printing", "prepared for printing, with the earlier mends"
NEWER = (
    "This score's history was written by a newer castoff, and was left untouched. "
    "Update castoff, or score_open the file again."
)


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    """What a score was opened from."""

    format: int = FORMAT
    title: str | None
    path: str
    opened: str
    original_sha256: str
    base_sha256: str
    # None where the base is the user's own 4.x file, taken as it is.
    converted_by: EngineInfo | None
    # Of the style, parts and pictures that were read from beside a bare .mscx.
    beside_sha256: str | None = None
    # The path's own bytes, where they are not UTF-8 and `path` only resembles them.
    path_bytes: bytes | None = None

    @property
    def exact_path(self) -> str:
        return self.path if self.path_bytes is None else os.fsdecode(self.path_bytes)


class _Stored(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """A field that this release does not know would change the meaning, so it is refused."""


class Delta(_Stored, frozen=True):
    """How one document's edits differ from those of the version before."""

    document: str
    added: tuple[Edit, ...] = ()
    dropped: tuple[Edit, ...] = ()


class Edited(_Stored, frozen=True, tag="edited"):
    """A new version."""

    version: int
    parent: int
    did: str
    at: str
    changes: tuple[Delta, ...] = ()
    # The file that holds the documents it adds.
    documents: str | None = None
    # The engine whose measurements chose its breaks.
    cast_off_on: str | None = None


class Moved(_Stored, frozen=True, tag="moved"):
    """An undo or a redo, to this version."""

    version: int


class Overwrote(_Stored, frozen=True, tag="overwrote"):
    """castoff is about to replace the original file with this content."""

    sha256: str


Record: TypeAlias = Edited | Moved | Overwrote

_decoder: msgspec.json.Decoder[Record] = msgspec.json.Decoder(Record)


def encode(record: Record) -> bytes:
    """Write a record as a line of the log."""
    body = msgspec.json.encode(record, order="deterministic")
    _decoder.decode(body)  # One that cannot be read back, a NaN say, would lock the score for good.
    if len(body) > PLAIN_BYTES:
        body = b"z" + base64.b64encode(zlib.compress(body))
    return b"%08x %s\n" % (zlib.crc32(body), body)


def decode(line: bytes) -> Record | None:
    """Read a line of the log. None if it is damaged."""
    checksum, _, body = line.rstrip(b"\r").partition(b" ")
    if not body or checksum != b"%08x" % zlib.crc32(body):
        return None
    try:
        packed = body.startswith(b"z")
        return _decoder.decode(zlib.decompress(base64.b64decode(body[1:])) if packed else body)
    except (msgspec.DecodeError, ValueError, zlib.error):
        raise TooNew(NEWER) from None  # It is whole, so someone meant it.


def when_parts_were_made(past: Sequence[Edited]) -> int | None:
    """Find the version from which castoff last copied parts out."""
    return next((record.parent for record in reversed(past) if record.documents), None)


def set_by_hand(past: Sequence[Edited], document: str) -> frozenset[Slot]:
    """Find the slots of a document that were last set as a person said, and not by a search."""
    by_hand = set[Slot]()
    for record in past:
        searched = record.cast_off_on is not None or record.did in (PREPARED, REVISED)
        for change in (each for each in record.changes if each.document == document):
            by_hand -= {edit.slot for edit in change.dropped}
            breaks = {edit.measure: edit for edit in change.added if isinstance(edit, SetBreak)}
            if searched:
                # A search that makes a page's end a line's has still kept it.
                kept = {edit.slot for edit in breaks.values() if edit.kinds}
                by_hand -= {edit.slot for edit in change.added} - kept
            else:
                # Nobody chose the halves of a lock that a break has split.
                locks = (edit for edit in change.added if isinstance(edit, SetLock))
                halves = {e.slot for e in locks if breaks.keys() & {e.first - 1, e.last}}
                by_hand |= {edit.slot for edit in change.added} - halves
    return frozenset(by_hand)
