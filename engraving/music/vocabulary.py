"""Cuts a text into plain words, and looks them up in `data/directions.toml`."""

import re
import tomllib
import unicodedata
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from castoff.engraving.score import xml

_SIGNS = {"\U0001d10b": " segno ", "\U0001d10c": " coda ", "\ue047": " segno ", "\ue048": " coda "}
_WORD = re.compile(r"[^\W_]+|[^\w\s.,;:!?()\[\]'\u2019\"\u2013\u2014°-]")


class Word(NamedTuple):
    """A word without its case or accents, and where it stands in its text."""

    text: str
    start: int
    end: int


@cache
def patterns(table: str) -> dict[str, re.Pattern[str]]:
    """Compile one table of the vocabulary."""
    lists = tomllib.loads(files("castoff.data").joinpath("directions.toml").read_text("utf-8"))

    def expanded(entries: str) -> str:
        either = "|".join(entries.split())
        return re.sub(r"<(\w+)>", lambda name: f"(?:{expanded(lists['pieces'][name[1]])})", either)

    return {
        name: re.compile(expanded(entries).replace("_", " "))
        for name, entries in lists[table].items()
    }


def folded(text: str) -> str:
    """Take the case and the accents out of a text."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def words_of(text: str) -> list[Word]:
    """Cut a text into words. Stops, commas and brackets are left out."""
    return [Word(folded(found[0]), *found.span()) for found in _WORD.finditer(text)]


def plain_words(text: str) -> list[str]:
    """List a text's words, with each that has a usual abbreviation as that."""
    short = patterns("short").items()
    words = (word.text for word in words_of(text))
    return [next((name for name, long in short if long.fullmatch(w)), w) for w in words]


def is_a(kind: str, phrase: str) -> bool:
    """Whether a plain word or phrase is in a list of the vocabulary, such as "tempo"."""
    return patterns("words")[kind].fullmatch(phrase) is not None


def number_of(word: str) -> int | None:
    """Read a player's number, such as "2", "ii" or "secondo"."""
    return next((int(n) for n, forms in patterns("numbers").items() if forms.fullmatch(word)), None)


def spelt(text: xml.Element | None) -> str:
    """Give a MuseScore text on one line, with each symbol as its name."""
    if text is None:
        return ""

    def pieces(node: xml.Element) -> str:
        if node.tag in ("sym", "br"):
            return f" {node.text or ''} "
        inner = (pieces(child) + (child.tail or "") for child in node)
        return (node.text or "") + "".join(inner) if isinstance(node.tag, str) else ""

    line = " ".join(pieces(text).translate(str.maketrans(_SIGNS)).split())
    return unicodedata.normalize("NFC", line)


def for_people(text: str) -> str:
    """Write the notes of a metronome mark as a message should: "quarter = 60"."""
    notes = re.sub(r"\bmetNote(\w+?)(?:Up|Down)?\b", lambda note: note[1].lower(), text)
    return notes.replace(" metAugmentationDot", ".")
