"""Tells which instrument a staff is for: by its id, then its name, then its clef and company."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

from castoff.engraving.music import catalogue, names
from castoff.engraving.music.catalogue import WINDS, Family, InstrumentType, Meaning
from castoff.engraving.music.pitch import C, Interval
from castoff.engraving.music.vocabulary import folded, patterns

_FAMILIES: dict[str, Family] = {
    "wind": "woodwind",
    "brass": "brass",
    "voice": "voice",
    "keyboard": "keyboard",
    "synth": "keyboard",
    "pluck": "plucked",
    "strings": "strings",
    **dict.fromkeys(("drum", "pitched-percussion", "metal", "wood", "rattle"), "percussion"),
}
_AND = re.compile(r"[/+&,]| (?:e|ed|and|und|et|y|con|col|u\.) ")
# "B♭ (alto) Horn" is no alto horn.
_HIGH_OR_LOW_CROOK = re.compile(r"\b(B[♭b]?|[AC]) \(?(?:alto|basso)\)?(?= Horn)")
# "Flute 2 (Piccolo)" is no flauto piccolo.
_A_DOUBLED_PICCOLO = re.compile(r"^([^(]*\bFl[^(]*)\(Picc[^)]*\)", re.IGNORECASE)
# In a brass band, a "Horn" in E♭ under one of these is a tenor horn.
_ABOVE_A_TENOR_HORN = ("Cornet", "Flugelhorn", "Tenor Horn")


class Clues(NamedTuple):
    """What is known of a staff. What is not known is left empty."""

    name: str
    # MusicXML's id for its sound, and MuseScore's for its template.
    sound: str = ""
    template: str = ""
    transposition: Interval | None = None
    clef: str = ""
    sung: bool = False
    # The families of the score's other instruments.
    company: Collection[Family] = ()
    # The instrument on the staff above.
    above: InstrumentType | None = None


def family_of_sound(sound: str) -> Family | None:
    """Give the family of any of MusicXML's sounds, even one that the table lacks."""
    return _FAMILIES.get(sound.partition(".")[0])


def _meanings_of_one(printed: str) -> list[Meaning]:
    printed = _A_DOUBLED_PICCOLO.sub(r"\1", _HIGH_OR_LOW_CROOK.sub(r"\1", printed))
    for text in dict.fromkeys((printed, re.sub(r"\([^)]*\)?", " ", printed))):
        name = names.parse(text)
        for kind in dict.fromkeys((name.kind, name.keyless)):
            spaced = " ".join(re.sub(r"[_()]|\.(?=[^\W\d]\b)", " ", folded(kind)).split())
            bare = re.sub(rf"\b(?:{patterns('names')['aside'].pattern})\b\.?", " ", spaced)
            if found := catalogue.meanings(kind) or catalogue.meanings(bare):
                return found
    return []


def _with_their_noun(pieces: list[str]) -> list[str]:
    """Spell out the "Tenor" of "Alto & Tenor Trombone", which is no singer."""

    def is_a_size(word: str) -> bool:
        return any(each.type.family == "voice" for each in catalogue.meanings(word))

    def spelt_out(size: str) -> str:
        for words in (piece.split() for piece in pieces if " " in piece):
            whole = " ".join(size if is_a_size(word) else word for word in words)
            if any(map(is_a_size, words)) and not is_a_size(whole) and _meanings_of_one(whole):
                return whole
        return size

    return [spelt_out(piece) if pieces[1:] and is_a_size(piece) else piece for piece in pieces]


def names_in(printed: str) -> list[str]:
    """Take a name such as "Violoncello e Basso" or "Flute/Piccolo" apart. Any other stays whole."""
    pieces = _with_their_noun([piece.strip() for piece in _AND.split(printed)])
    several = len(pieces) > 1 and not _meanings_of_one(printed)
    return pieces if several and all(map(_meanings_of_one, pieces)) else [printed]


@lru_cache(4096)
def meanings_of(printed: str) -> tuple[Meaning, ...]:
    """List the instruments that a printed name may stand for. Of several, the first counts."""
    found = _meanings_of_one(names_in(printed)[0])
    explained = [
        m.type for aside in re.findall(r"\((.*?)\)", printed) for m in _meanings_of_one(aside)
    ]
    return tuple([Meaning(m.type, True) for m in found if m.type in explained] or found)


def _transposes_so(kind: InstrumentType, clues: Clues) -> bool:
    own = (*kind.transpositions, kind.treble)
    return clues.transposition in own or not kind.transpositions


def _comes_in(kind: InstrumentType, tonic: int) -> bool:
    """Whether a name such as this instrument's can have this key."""
    if kind.family not in WINDS:
        return kind.kin == "timpani"
    keys = {C + each.fifths for each in (*kind.transpositions, kind.treble) if each is not None}
    sized = (
        t.in_key[1] for t in catalogue.types().values() if t.in_key and t.in_key[0] == kind.name
    )
    return not kind.transpositions or tonic in keys.union(*sized)


def _likeliest(meanings: Sequence[Meaning], clues: Clues) -> InstrumentType | None:
    """Choose among the senses of a name such as "Bass". None if the clues leave several."""
    clef = re.sub(r"(8|15)[vm].*", "", clues.clef)
    tonic = names.parse(clues.name).tonic
    # A file from a DAW transposes nothing, so that says little.
    transposed = clues.transposition is not None and any(clues.transposition)
    in_a_rhythm_section = clues.above is not None and clues.above.family in ("keyboard", "plucked")
    # "Alto 1" with no words, among brass, is a big band's, unless it stands under a choir's voice.
    in_a_choir = clues.above and clues.above.family == "voice" and clues.above.name != "Voice"
    numbered = names.parse(clues.name).numbers
    in_a_band = "brass" in clues.company and numbered and not (clues.sung or in_a_choir)
    tests: list[Callable[[Meaning], bool]] = [
        lambda m: m.type.family == "voice" and clues.sung,
        lambda m: tonic is not None and _comes_in(m.type, tonic),
        lambda m: not clef or clef in m.type.clefs,
        lambda m: transposed and _transposes_so(m.type, clues),
        lambda m: clef == m.type.clefs[0],
        lambda m: bool(in_a_band) and m.type.family in WINDS,
        lambda m: clues.above is not None and m.type.kin == clues.above.kin,
        lambda m: in_a_rhythm_section and m.type.kin == "bass",
        lambda m: clues.above is not None and m.type.family == clues.above.family != "woodwind",
        lambda m: clues.transposition is not None and _transposes_so(m.type, clues),
        lambda m: m.type.family in clues.company,
        lambda m: m.usual,
    ]
    for test in tests:
        meanings = list(filter(test, meanings)) or meanings
    return meanings[0].type if len(meanings) == 1 else None


def _in_its_key(kind: InstrumentType, clues: Clues) -> InstrumentType:
    """Tell an E♭ clarinet from a clarinet, by the key of its name or else its transposition."""
    tonic = names.parse(clues.name).tonic
    if tonic is None and clues.transposition and clues.transposition.fifths:
        tonic = C + clues.transposition.fifths
    keyed = (t for t in catalogue.types().values() if t.in_key and t.in_key[0] == kind.name)
    return next((t for t in keyed if t.in_key and tonic in t.in_key[1]), kind)


def _refined(heard: InstrumentType, named: Sequence[Meaning], clues: Clues) -> InstrumentType:
    """Let a name correct an id among near relatives: a piccolo is often given a flute's sound."""
    relatives = [m for m in named if m.type.kin == heard.kin]
    if any(m.type is heard for m in named) or not (other := _likeliest(relatives, clues)):
        return heard
    # "Clarinet" says less than the id of a bass clarinet does.
    vaguer = other.name in heard.name or other.name == "Voice"
    return heard if vaguer and _transposes_so(heard, clues) else other


def identify(clues: Clues) -> InstrumentType | None:
    """Find a staff's instrument. None if it is unknown."""
    named: Sequence[Meaning] = meanings_of(clues.name)
    heard = catalogue.by_sound(clues.sound)
    if heard is None and not named:
        named = meanings_of(clues.template.replace("-", " ").title())
    # A piano's sound is what a program gives to whatever it does not know.
    if heard and not (heard.kin == "piano" and (named or clues.sung)):
        return _in_its_key(_refined(heard, named, clues), clues)
    if family := family_of_sound(clues.sound):
        named = [m for m in named if m.type.family == family] or named
    found = _likeliest(named, clues)
    if found is None and clues.sung and not named:
        found = catalogue.types()["Voice"]
    in_a_band = clues.above is not None and clues.above.name in _ABOVE_A_TENOR_HORN
    if found and found.name == "Horn" and in_a_band and clues.transposition == Interval(-5, -9):
        return catalogue.types()["Tenor Horn"]
    return found and _in_its_key(found, clues)
