"""Reads a request for another key, clef or instrument, and says what that reader holds."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from castoff.engraving.errors import InvalidArgument
from castoff.engraving.music import names
from castoff.engraving.music.catalogue import InstrumentType
from castoff.engraving.music.identity import Clues, identify, meanings_of
from castoff.engraving.music.instruments import Held
from castoff.engraving.music.pitch import ENHARMONIC, C, Interval, letter_of, spelling_of

CLEFS = {"treble": "G", "bass": "F", "alto": "C3", "tenor": "C4"}
_CLEF = re.compile(
    rf"\(?\b(?:in )?(?:(?:(?P<long>{'|'.join(CLEFS)})[ -]clef)|(?P<short>[tb])\.? ?c\b\.?"
    r"|(?P<modern>modern clefs?))\)?",
    re.IGNORECASE,
)
_KEY = re.compile(r"(?:in )?([A-H])(?:([b♭]|[ -]?flat|e?s)|([#♯]|[ -]?sharp))?", re.IGNORECASE)
_CONCERT = ("concert", "concert pitch")
# The usual key of those that come in any, and how far above written the highest crook sounds.
_CROOKS = {"horn": ("F", -1), "wagner": ("F", -1), "trumpet": ("Bb", 8)}
_LOW_VOICES = ("Tenor", "Baritone", "Bass", "Men")


class Reader(NamedTuple):
    """Whom a part is wanted for. What is None stays as the music has it."""

    instrument: InstrumentType | None
    # The spelling of the note that sounds when they read a C.
    tonic: int | None
    clef: str | None


def tonic_in(text: str) -> int | None:
    """Read a key on its own. In such a request "B" is B natural, as in English."""
    if text.casefold() in _CONCERT:
        return C
    found = _KEY.fullmatch(text)
    if not found:
        return None
    letter = found[1].upper().replace("H", "B")
    return spelling_of(letter + ("b" if found[2] else "#" if found[3] else ""))


def _instrument(text: str, clef: str | None, own: InstrumentType | None) -> InstrumentType:
    """Find an instrument by its name. Of the several senses of "Baritone", the player's own."""
    if own and any(meaning.type is own and not meaning.usual for meaning in meanings_of(text)):
        return own
    found = identify(Clues(text, above=own))
    if found is None:
        senses = " or ".join(meaning.type.name for meaning in meanings_of(text))
        raise InvalidArgument(
            f"{text!r:.80} may be {senses}. Send one of those."
            if senses
            else f"castoff does not know the instrument or key {text!r:.80}. Send an instrument, "
            'such as "Horn in F" or "Euphonium T.C.", a key, such as "Bb", or "treble clef".'
        )
    if "PERC" in found.clefs:
        raise InvalidArgument(f"{found.name} has no pitches to read. Send another instrument.")
    return found


def reader_of(to: str, clef: str | None, own: InstrumentType | None) -> Reader:
    """Read a request such as "Horn in F", "Bb" or "Baritone T.C.", or refuse it.

    `clef` is one of `CLEFS`, and `own` the instrument that the music is for now.
    """
    said, rest = _CLEF.search(to), " ".join(_CLEF.sub(" ", to).strip(" ,").split())
    if said and clef is None:
        short = {"t": "treble", "b": "bass", "": "treble"}[(said["short"] or "").lower()]
        clef = (said["long"] or short).lower()
    wanted = CLEFS[clef] if clef else None
    if (tonic := tonic_in(rest)) is not None or (wanted and not rest):
        return Reader(None, tonic, wanted)
    # "Baritone T.C." is a name of the brass instrument, and "Baritone" alone of a voice.
    named = to if said and said["short"] and meanings_of(to) else rest
    return Reader(_instrument(named, wanted, own), names.parse(rest).tonic, wanted)


def _in_key(tonic: int, highest: int) -> Interval:
    """Make the transposition of this key that lies in the octave up to `highest` semitones."""
    semitones = highest - (highest - 7 * (tonic - C)) % 12
    return Interval((7 * semitones - (tonic - C)) // ENHARMONIC, semitones)


@dataclass(frozen=True)
class Holding:
    """What a reader holds in place of one of the music's instruments."""

    type: InstrumentType | None
    # From what is written to what sounds.
    transposition: Interval
    # The clefs that they read, the usual one first. Empty if the music's own stay.
    clefs: tuple[str, ...]
    # Whether nothing says in which octave they read, so that it is to be chosen to fit the staff.
    any_octave: bool = False

    @property
    def key(self) -> str:
        return letter_of(C + self.transposition.fifths)

    def lowered(self, octaves: int) -> "Holding":
        """Make the one that is written so many octaves lower."""
        steps, semitones = self.transposition
        return replace(self, transposition=Interval(steps + 7 * octaves, semitones + 12 * octaves))


def _transposition(kind: InstrumentType, reader: Reader, own: Interval | None) -> Interval | None:
    """Find how this instrument transposes for the reader. None if it does not come in that key."""
    tonic = reader.tonic
    # "Tuba in E♭" names a size, and is read at concert pitch unless it is in the treble clef.
    sized = reader.instrument and kind.in_key and tonic in kind.in_key[1] and kind.treble
    banded = kind.treble and tonic == C + kind.treble.fifths and not sized
    if kind.treble and reader.clef in (None, "G") and (banded or (reader.clef and tonic is None)):
        return kind.treble
    if sized:
        return kind.treble if reader.clef == "G" else kind.transpositions[0]
    if kind.kin in _CROOKS and not kind.transpositions:
        usual, highest = _CROOKS[kind.kin]
        if tonic is None and own is not None:
            return own
        at_pitch = tonic == C and reader.instrument is None
        return Interval() if at_pitch else _in_key(tonic or spelling_of(usual), highest)
    if tonic is None:
        keeps = own is not None and not (own == kind.treble and reader.clef)
        return own if keeps else next(iter(kind.transpositions), Interval())
    return next((each for each in kind.transpositions if C + each.fifths == tonic), None)


def _clefs(
    kind: InstrumentType | None, transposition: Interval, clef: str | None
) -> tuple[str, ...]:
    low_voice = kind and kind.name in _LOW_VOICES and not transposition.semitones
    if clef:
        return ("G8vb",) if clef == "G" and low_voice else (clef,)
    if kind is None or (transposition.fifths and kind.kin != "horn"):
        return ("G",)
    if kind.family == "voice" or kind.kin == "tuba":
        return ("G8vb",) if low_voice and kind.clefs[0] == "G" else kind.clefs[:1]
    return kind.clefs if kind.family == "strings" else kind.clefs[:2]


def is_a_substitute(reader: Reader, first: Held) -> bool:
    """Whether the reader plays another instrument than the one that the music is for."""
    return reader.instrument is not None and reader.instrument is not first.type


def holding_for(reader: Reader, held: Held, first: Held) -> Holding:
    """Say what a reader holds where the music has `held`. The music starts on `first`."""
    substitute = is_a_substitute(reader, first)
    kind = reader.instrument if substitute else held.type
    if held.type is not first.type and not substitute:
        # One who doubles takes up the other instrument, in the reader's key if it comes in that.
        found = kind and _transposition(kind, Reader(None, reader.tonic, None), held.transposition)
        if found or reader.instrument or reader.tonic is None:
            transposition = found or held.transposition
            return Holding(kind, transposition, _clefs(kind, transposition, None))
    own = None if substitute else held.transposition
    if kind and kind.name == "Tuba" and reader.clef == "G" and reader.tonic is None:
        raise InvalidArgument(
            'In the treble clef a tuba is read in its own key. Send "Eb Tuba T.C." or '
            '"Bb Tuba T.C.".'
        )
    found = _transposition(kind, reader, own) if kind else own if reader.tonic is None else None
    if found is not None:
        foreign = reader.clef and not (kind and reader.clef in kind.clefs)
        unnamed = reader.instrument is None and kind is not None and kind.name == "Voice"
        return Holding(kind, found, _clefs(kind, found, reader.clef), bool(foreign or unnamed))
    if kind and reader.instrument:
        keys = dict.fromkeys(letter_of(C + each.fifths) for each in kind.transpositions)
        raise InvalidArgument(
            f"{kind.name} does not come in {letter_of(reader.tonic or C)}, but in "
            f"{' or '.join(keys) or 'C'}. Send that, or the key alone."
        )
    found = _in_key(reader.tonic or C, 0)
    clefs = (reader.clef,) if reader.clef else ("G",) if found.fifths else ("G", "F")
    return Holding(kind, found, clefs, any_octave=True)
