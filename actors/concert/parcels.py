"""What passes between the main process and a worker. Both ends are castoff's own, on private pipes.

A document is told from an equal one by identity, and keeps what has been read of it. So each is
sent with a token, and a process that has met the token before uses the document that it has.
"""

import io
import pickle
import secrets
import struct
import threading
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary, WeakValueDictionary

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.score.document import Document

LENGTH = struct.Struct(">Q")

_tokens = WeakKeyDictionary[Document, str]()
_documents = WeakValueDictionary[str, Document]()
_lock = threading.RLock()


def _remember(token: str, document: Document) -> None:
    _tokens[document], _documents[token] = token, document


def _document(
    token: str, zipped: bytes, entry: str, whole: Document | None, original: bytes, facts: Any
) -> Document:
    with _lock:
        if (document := _documents.get(token)) is None:
            _remember(token, document := Document(zipped, entry, whole, partial(bytes, original)))
    document.learn(facts)
    return document


class _Packer(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        if isinstance(value, Draft):  # Without what it has cached.
            return Draft, (value.document, value.edits, value.retouch, value.excerpt)
        if not isinstance(value, Document):
            return NotImplemented
        with _lock:
            if value not in _tokens:
                _remember(secrets.token_hex(), value)
        stored = (value.zipped, value.entry, value.full_score, value.original(), value.facts)
        return _document, (_tokens[value], *stored)


def pack(value: object) -> bytes:
    """Write a value as a parcel, which starts with its length."""
    packed = io.BytesIO()
    _Packer(packed, pickle.HIGHEST_PROTOCOL).dump(value)
    return LENGTH.pack(packed.tell()) + packed.getvalue()


def unpack(body: bytes) -> Any:
    """Read what follows a parcel's length."""
    return pickle.loads(body)


def documents() -> list[Document]:
    """List the documents that have been sent or received, and are still in use."""
    with _lock:
        return list(_documents.values())
