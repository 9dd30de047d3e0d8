"""Which instruments each part holds, and so which have none and what order parts go in."""

import re
import unicodedata
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass

from castoff.engraving.score import xml
from castoff.engraving.score.document import Document

_SIGNS = {"accidentalFlat": "♭", "accidentalSharp": "♯", "accidentalNatural": "♮"}
_NOT_IN_FILE_NAMES = re.compile(r'[<>:"/\\|?*]+')
# Of the 255 that file systems allow, with room for a number, a suffix and a backup's stamp.
_MOST_NAME_BYTES = 120


@dataclass(frozen=True)
class Entry:
    """One `<Part>` of a document's list of instruments."""

    position: int
    id: str
    name: str
    staves: range
    # How a linked staff names each of these: by eid since 4.6, by number before.
    handles: frozenset[str]
    links: frozenset[str]


def spelt(name: xml.Element | None) -> str:
    """Give the words of an instrument's name, with its flats and sharps as characters."""
    name = deepcopy(name)
    for symbol in () if name is None else name.iterchildren("sym"):
        symbol.tag, symbol.text = "b", _SIGNS.get(symbol.text or "", "")
    return xml.plain_text(name)


def name_of(part: xml.Element) -> str:
    """Give the name that a `<Part>` is printed with, or else its track's."""
    names = (
        part.find(path) for path in ("Instrument/longName", "trackName", "Instrument/trackName")
    )
    return next(filter(None, map(spelt, names)), "")


def entries_in(score: xml.Element) -> Iterator[Entry]:
    """Read the instruments of a `<Score>`, top to bottom."""
    first = 1
    for position, part in enumerate(score.iterchildren("Part"), 1):
        staves = range(first, first := first + len(part.findall("Staff")))
        yield Entry(
            position,
            part.get("id", str(position)),
            name_of(part) or f"Part {position}",
            staves,
            frozenset({*(e.text or "" for e in part.iterfind("Staff/eid")), *map(str, staves)}),
            frozenset(link.text or "" for link in part.iterfind("Staff/linkedTo")),
        )


def _entries(document: Document) -> list[Entry]:
    return list(entries_in(document.head()))


def entries_of(document: Document) -> list[Entry]:
    return document.derived(_entries)


def held_by(part: Document) -> list[int]:
    """List the positions of a part's instruments in the full score."""
    assert part.full_score is not None
    return [
        theirs.position
        for theirs in entries_of(part.full_score)
        for own in entries_of(part)
        if (own.links & theirs.handles if is_linked(part) else own.id == theirs.id)
    ]


def is_linked(part: Document) -> bool:
    """Whether MuseScore would keep this part in step with the score."""
    return all(entry.links for entry in entries_of(part))


def place_in_score(part: Document) -> float:
    return min(held_by(part), default=float("inf"))


def file_stem(name: str) -> str:
    """Make a name that any file system will take after a number."""
    printable = "".join(c if c.isprintable() else " " for c in unicodedata.normalize("NFC", name))
    words = " ".join(_NOT_IN_FILE_NAMES.sub("-", printable).split())
    return words.encode()[:_MOST_NAME_BYTES].decode(errors="ignore").strip(". ") or "Part"
