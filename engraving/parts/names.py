"""What a player is called: the instrument, the player's number, its key, and what is doubled."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from castoff.engraving.score import intake, outline, roster, xml
from castoff.engraving.score.document import Document
from castoff.engraving.score.player.reader import fifths_up

__all__ = ["Name", "names_in", "parse"]

_NUMBER = r"(?:\d{1,2}(?:st|nd|rd|th)?|IV|VI{0,3}|I{1,3})\b\.?"
_NUMBERS = re.compile(rf"(?<![\w-]){_NUMBER}(?:(?:[\s,&+/.–-]|and|und|et?)*{_NUMBER})*(?![\w-])")
_KEY = re.compile(
    r"\(?\b(?:in|en) (?:[A-H](?:e?s|is)?|Do|R[eé]|Mi|Fa|Sol|La|Si|Ut)"
    r"(?: ?[♭♯b#]|[ -]flat|[ -]sharp)?(?!\w)(?: (?:alto|basso))?\)?"
)
_KEY_FIRST = re.compile(r"\(?(?<!\w)[A-H][♭♯b#]?(?![\w.])\)?")
# These come in several keys, so the key is a part of the name.
_KEYED = re.compile(r"clarinet|trumpet|cornet|(?<!english )(?<!basset )horn", re.IGNORECASE)
_SINGULARS = {
    "flauti": "Flauto",
    "oboi": "Oboe",
    "clarinetti": "Clarinetto",
    "fagotti": "Fagotto",
    "corni": "Corno",
    "trombe": "Tromba",
    "tromboni": "Trombone",
    "flöten": "Flöte",
    "oboen": "Oboe",
    "klarinetten": "Klarinette",
    "fagotte": "Fagott",
    "hörner": "Horn",
    "trompeten": "Trompete",
    "posaunen": "Posaune",
    "basses": "Bass",
}
_ENDS_IN_S = ("ss", "bois", "ais", "glês", "us")


def _singular(kind: str) -> str:
    def one(word: str) -> str:
        plural = word.endswith("s") and not word.endswith(_ENDS_IN_S)
        return _SINGULARS.get(word.casefold(), word[:-1] if plural else word)

    return " ".join(map(one, kind.split()))


@dataclass(frozen=True)
class Name:
    """A name in its pieces, such as "Horns", 1 and 2, and "in F"."""

    kind: str
    numbers: tuple[str, ...] = ()
    key: str = ""
    # As the score has it, where that says enough.
    printed: str = ""
    doubles: tuple[str, ...] = ()
    abbreviation: str = ""

    @property
    def is_plural(self) -> bool:
        return _singular(self.kind) != self.kind

    @property
    def plain(self) -> str:
        """The name without its doublings."""
        kind = _singular(self.kind) if len(self.numbers) == 1 else self.kind
        return self.printed or " ".join(filter(None, (kind, " & ".join(self.numbers), self.key)))

    @property
    def full(self) -> str:
        return self.plain + f" (doubling {', '.join(self.doubles)})" * bool(self.doubles)

    @property
    def short(self) -> str:
        """What a cue is labelled with."""
        return self.abbreviation or replace(self, key="", printed="").plain or self.plain

    def of_player(self, number: str) -> "Name":
        """Name one of the players who share this name."""
        return replace(self, numbers=(number,), printed="")


def parse(text: str) -> Name:
    """Take a printed name apart."""
    text = " ".join(text.split())
    key, numbers = _KEY.search(text), _NUMBERS.search(text)
    kind = _NUMBERS.sub("", _KEY.sub("", text), count=1).replace("()", "")
    figures = tuple(n.rstrip(".") for n in re.findall(_NUMBER, numbers[0] if numbers else ""))
    if numbers and len(figures) == 1 and re.fullmatch(r"[2-4] \D+s", _KEY.sub("", text).strip()):
        figures = tuple(str(n + 1) for n in range(int(figures[0])))  # "2 Flutes"
    elif numbers and re.fullmatch(r"\d ?[–-] ?\d", numbers[0]):
        figures = tuple(map(str, range(int(figures[0]), int(figures[1]) + 1)))
    return Name(" ".join(kind.strip(" ,.&").split()), figures, key[0] if key else "", text)


def _listed(document: Document) -> Iterator[tuple[Name, list[tuple[Name, str]]]]:
    """Yield each name in a MusicXML original, with its brackets' names and abbreviations.

    MuseScore's import drops a bracket's name, and the second line of an instrument's.
    """
    original = intake.musicxml_in(document.original())
    brackets: dict[str, tuple[Name, str]] = {}
    for entry in () if original is None else original.iterfind("part-list/*"):
        if entry.tag == "score-part":
            yield parse(entry.findtext("part-name", "")), list(brackets.values())[::-1]
        elif entry.get("type") == "start":
            name, short = (entry.findtext(f"group-{tag}", "") for tag in ("name", "abbreviation"))
            brackets[entry.get("number", "1")] = (parse(name), short.strip())
        else:
            brackets.pop(entry.get("number", "1"), None)


def _key_of(instrument: xml.Element) -> str:
    """Name the key that an instrument is pitched in, such as "in B♭". Empty if it is in C."""
    sharps, letter = divmod(1 - fifths_up(instrument), 7)
    key = "FCGDAEB"[letter] + "♯" * sharps + "♭" * -sharps
    return f"in {key}" if key != "C" and abs(sharps) < 2 else ""


def _with_key(name: Name, instrument: xml.Element) -> Name:
    stated = name.key or _KEY_FIRST.search(name.kind)
    if stated or not _KEYED.search(name.kind) or not (key := _key_of(instrument)):
        return name
    return replace(name, key=key, printed=name.printed and f"{name.printed} {key}")


def _named_kind(part: xml.Element, brackets: list[tuple[Name, str]]) -> tuple[Name, str]:
    """Find what an instrument that has only a number is: from its bracket, track or sound."""
    tracks = (part.findtext(path, "") for path in ("Instrument/trackName", "trackName"))
    sound = part.findtext("Instrument/instrumentId", "")
    # An import gives the sound of a piano to whatever it does not know.
    heard = "" if "piano" in sound else sound.rpartition(".")[2].replace("-", " ").title()
    others = [(parse(text), "") for text in (*tracks, heard)]
    return next((each for each in (*brackets, *others) if each[0].kind), (Name(""), ""))


def _doublings(part: xml.Element, staves: list[xml.Element]) -> tuple[str, ...]:
    """List the other instruments that a player takes up. A mute or pizzicato is not one."""

    def identity(instrument: xml.Element) -> tuple[str, int]:
        sound = instrument.findtext("instrumentId", "")
        return "strings" if sound.startswith("strings") else sound, fifths_up(instrument)

    known, found = {identity(first) for first in part.iterchildren("Instrument")}, []
    for staff in staves:
        for change in staff.iterfind("Measure/voice/InstrumentChange/Instrument"):
            name = parse(roster.spelt(change.find("longName")) or change.findtext("trackName", ""))
            if name.kind and identity(change) not in known:
                known.add(identity(change))
                found.append(_with_key(replace(name, numbers=(), printed=""), change).plain)
    return tuple(dict.fromkeys(found))


def _name(part: xml.Element, printed: str, listed: Name, brackets: list[tuple[Name, str]]) -> Name:
    name = parse(printed)
    short = " ".join(_KEY.sub("", roster.spelt(part.find("Instrument/shortName"))).split())
    if not name.kind:
        kind, abbreviation = _named_kind(part, brackets)
        name = Name(kind.kind, max(name.numbers, listed.numbers, key=len), name.key or kind.key)
        short = abbreviation and f"{abbreviation} {', '.join(name.numbers)}"
    elif not name.numbers and name.is_plural:
        counted = (each.numbers for each, _ in brackets if each.numbers and not each.kind)
        name = replace(name, numbers=next(counted, ()))
    for instrument in part.findall("Instrument")[:1]:
        name = _with_key(name, instrument)
    return replace(name, abbreviation=short if parse(short).kind else "")


def _names(document: Document) -> list[Name]:
    score = outline.score_of(document.tree())
    parts, staves, listed = score.findall("Part"), score.findall("Staff"), list(_listed(document))
    if len(listed) != len(parts):
        listed = [(Name(""), [])] * len(parts)
    return [
        replace(
            _name(part, each.name, *original),
            doubles=_doublings(part, staves[each.staves.start : each.staves.stop]),
        )
        for part, each, original in zip(parts, roster.instruments(document), listed, strict=True)
    ]


def names_in(full_score: Document) -> list[Name]:
    """Name each instrument of a score, top to bottom."""
    return full_score.derived(_names)
