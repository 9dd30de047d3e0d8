"""The kinds of instrument that castoff knows, from `data/instruments.tsv`, and their names.

The table is model-labelled. Its ranges are as they sound, and its transpositions are the steps and
semitones from what is written to what sounds. A name that ends in "?" is one that the instrument
only sometimes has, such as "Alto" for a viola.
"""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cache
from importlib.resources import files
from typing import Literal, NamedTuple, cast

from castoff.engraving.music.pitch import Interval, Pitch, spelling_of
from castoff.engraving.music.vocabulary import folded, words_of

Family = Literal["woodwind", "brass", "percussion", "voice", "keyboard", "plucked", "strings"]
WINDS: tuple[Family, ...] = ("woodwind", "brass")

# How each language makes a plural: the ending that goes, and the one that comes.
_PLURALS = {
    "en": [("", "s"), ("ss", "sses"), ("x", "xes")],
    "it": [("o", "i"), ("a", "e"), ("e", "i")],
    "de": [("e", "en"), ("tt", "tte"), ("orn", "orner"), ("ss", "sse"), ("on", "one"), ("a", "en")],
    "fr": [("", "s")],
    "es": [("", "s"), ("n", "nes"), ("t", "tes"), ("l", "les"), ("r", "res")],
    "pt": [("", "s"), ("ao", "oes"), ("m", "ns")],
}


@dataclass(frozen=True, eq=False)
class InstrumentType:
    """One row of the table."""

    name: str
    family: Family
    # What it shares with its other sizes, such as "clarinet".
    kin: str
    # MusicXML's names for its sound.
    sounds: tuple[str, ...]
    # The usual one first.
    clefs: tuple[str, ...]
    # The usual one first. Empty if it comes in any key.
    transpositions: tuple[Interval, ...]
    # How a band's player reads it in the treble clef, where that differs.
    treble: Interval | None
    amateur: tuple[Pitch, ...]
    professional: tuple[Pitch, ...]
    strings: tuple[Pitch, ...]
    # The instrument that this is when that is pitched in one of these keys.
    in_key: tuple[str, frozenset[int]] | None
    abbreviation: str

    def __repr__(self) -> str:
        return self.name


class Meaning(NamedTuple):
    """An instrument that a name may stand for, and whether that is its usual sense."""

    type: InstrumentType
    usual: bool


def _intervals(text: str) -> tuple[Interval, ...]:
    return tuple(Interval(int(a), int(b)) for a, b in re.findall(r"(-?\d+):(-?\d+)", text))


def _pitches(text: str) -> tuple[Pitch, ...]:
    return tuple(map(Pitch.named, text.replace("-", " ").split()))


def _type(row: dict[str, str]) -> InstrumentType:
    plain, _, keys = row["in_key"].partition(":")
    return InstrumentType(
        row["name"],
        cast(Family, row["family"]),
        row["kin"],
        tuple(row["sounds"].split()),
        tuple(row["clefs"].split()),
        _intervals(row["transpositions"]),
        next(iter(_intervals(row["treble"])), None),
        _pitches(row["amateur"]),
        _pitches(row["professional"]),
        _pitches(row["strings"]),
        in_key=(plain, frozenset(map(spelling_of, keys.split(",")))) if plain else None,
        abbreviation=row["abbreviations"].partition(",")[0] or row["name"],
    )


def _keys(words: Sequence[str]) -> tuple[str, str]:
    """Give what a name is looked up by: its words in any order, or run together."""
    return " ".join(sorted(words)), ("" if max(map(len, words), default=0) > 1 else " ").join(words)


class _Index:
    """The table, by every name."""

    def __init__(self) -> None:
        lines = files("castoff.data").joinpath("instruments.tsv").read_text("utf-8").splitlines()
        self.types: dict[str, InstrumentType] = {}
        self.names: dict[str, dict[InstrumentType, bool]] = defaultdict(dict)
        self.in_full: list[tuple[list[str], Meaning]] = []
        # From each plural word to its singular, as that is spelt.
        self.singulars: dict[str, str] = {}
        for row in csv.DictReader(lines, delimiter="\t"):
            self.types[row["name"]] = kind = _type(row)
            for column in (*_PLURALS, "abbreviations"):
                for name in filter(None, row[column].split(",")):
                    self._add(name, Meaning(kind, not name.endswith("?")), column)
        # "Alte" is no plural of "Alt", if some name has it as it is.
        for words, _ in self.in_full:
            if not words[1:] and not words[0].endswith("s"):
                self.singulars.pop(words[0], None)

    def _add(self, name: str, meaning: Meaning, language: str) -> None:
        words = words_of(name)
        plain = [word.text for word in words]
        for key in _keys(plain):
            self.names[key][meaning.type] = meaning.usual or self.names[key].get(
                meaning.type, False
            )
        if language in _PLURALS:
            self.in_full.append((plain, meaning))
        for word in words:
            for old, new in _PLURALS.get(language, ()):
                if word.text.endswith(old) and len(word.text) > 2 and old + word.text[-1] != "s":
                    plural = word.text.removesuffix(old) + new
                    self.singulars.setdefault(plural, name[word.start : word.end])


_index = cache(_Index)


def types() -> dict[str, InstrumentType]:
    """Map each instrument's English name to its row."""
    return _index().types


def by_sound(sound: str) -> InstrumentType | None:
    """Find the instrument that has one of MusicXML's sounds, such as "wind.reed.oboe"."""
    return next((t for t in types().values() if any(fnmatch(sound, s) for s in t.sounds)), None)


def singular(word: str) -> str | None:
    """Give the singular of a plain word of some instrument's name. None if it is no plural."""
    return _index().singulars.get(word)


def _abbreviated(words: Sequence[str], cut: Sequence[bool]) -> Iterator[Meaning]:
    for full, meaning in _index().in_full:
        if len(full) == len(words) and all(
            whole.startswith(word) if short and word[1:] else whole == word
            for whole, word, short in zip(full, words, cut, strict=True)
        ):
            yield meaning


def meanings(name: str) -> list[Meaning]:
    """List what a name may stand for. It has no number or key, and every word of it must fit."""
    words = words_of(name)
    plain = [word.text for word in words]
    singulars = [folded(singular(word) or word) for word in plain]
    for key in (*_keys(plain), *_keys(singulars)):
        if found := _index().names.get(key):
            return [Meaning(*each) for each in found.items()]
    cut = [name[word.end : word.end + 1] == "." for word in words]
    if not any(cut) or len("".join(plain)) < 3:
        return []
    return list(dict.fromkeys(_abbreviated(plain, cut)))
