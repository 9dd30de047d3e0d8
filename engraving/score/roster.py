"""Which instruments each part holds, and so which have none and what order parts go in."""

import re
import unicodedata
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass

from castoff.engraving.score import outline, xml
from castoff.engraving.score.document import Document

_SIGNS = {"accidentalFlat": "♭", "accidentalSharp": "♯", "accidentalNatural": "♮"}
_NOT_IN_FILE_NAMES = re.compile(r'[<>:"/\\|?*]+')
# Of the 255 that file systems allow, with room for a number, a suffix and a backup's stamp.
_MOST_NAME_BYTES = 120


@dataclass(frozen=True)
class Instrument:
    """One player's staves in a document."""

    id: str
    name: str
    staves: range  # counted from 0 down the document
    # How a linked staff names each of these: by eid since 4.6, by number before.
    handles: frozenset[str]
    links: frozenset[str]


def spelt(name: xml.Element | None) -> str:
    """Give the words of an instrument's name, with its flats and sharps as characters."""
    name = deepcopy(name)
    for symbol in () if name is None else name.iterchildren("sym"):
        symbol.tag, symbol.text = "b", _SIGNS.get(symbol.text or "", "")
    return xml.plain_text(name)


def _name(part: xml.Element) -> str:
    return spelt(part.find("Instrument/longName")) or outline.instrument_name(part)


def _read(document: Document) -> Iterator[Instrument]:
    """Read a document's instruments, top to bottom."""
    first = 0
    for position, part in enumerate(outline.score_of(document.tree()).iterchildren("Part"), 1):
        staves = range(first, first := first + len(part.findall("Staff")))
        yield Instrument(
            part.get("id", str(position)),
            _name(part) or f"Part {position}",
            staves,
            frozenset(
                {*(e.text or "" for e in part.iterfind("Staff/eid")), *(str(s + 1) for s in staves)}
            ),
            frozenset(link.text or "" for link in part.iterfind("Staff/linkedTo")),
        )


def _instruments(document: Document) -> list[Instrument]:
    return list(_read(document))


def instruments(document: Document) -> list[Instrument]:
    return document.derived(_instruments)


def held_by(part: Document) -> list[int]:
    """List the positions of a part's instruments in the full score, from 0."""
    assert part.full_score is not None
    return [
        position
        for position, theirs in enumerate(instruments(part.full_score))
        for own in instruments(part)
        if (own.links & theirs.handles if is_linked(part) else own.id == theirs.id)
    ]


def is_linked(part: Document) -> bool:
    """Whether MuseScore would keep this part in step with the score."""
    return all(instrument.links for instrument in instruments(part))


def without_a_part(full_score: Document, parts: list[Document]) -> list[int]:
    """List the positions of the instruments that have no part of their own."""
    count = len(instruments(full_score))
    # A "part" that holds every instrument is a second score, and serves no player.
    held = [held for held in map(held_by, parts) if len(held) < count or count == 1]
    return sorted(set(range(count)).difference(*held))


def place_in_score(part: Document) -> float:
    return min(held_by(part), default=float("inf"))


def file_stem(name: str) -> str:
    """Make a name that any file system will take after a number."""
    printable = "".join(c if c.isprintable() else " " for c in unicodedata.normalize("NFC", name))
    words = " ".join(_NOT_IN_FILE_NAMES.sub("-", printable).split())
    return words.encode()[:_MOST_NAME_BYTES].decode(errors="ignore").strip(". ") or "Part"
