"""Reads a request for another key, clef or instrument, and says what that reader holds."""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple

from castoff.engraving.errors import InvalidArgument
from castoff.engraving.music import names
from castoff.engraving.music.catalogue import InstrumentType, types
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
# A tuba's part in the treble clef, by the tuba's key.
_TREBLE_TUBAS = (Interval(-12, -21), Interval(-15, -26))
_OCTAVE_LOWER = Interval.octaves(-1)
_READ_AN_OCTAVE_LOWER = ("Tin Whistle", "Sopranino Recorder", "Soprano Recorder", "Bass Recorder")
_LOW_VOICES = ("Tenor", "Baritone", "Bass", "Men")


class Reader(NamedTuple):
    """Whom a part is wanted for. What is None stays as the music has it."""

    instrument: InstrumentType | None
    # The spelling of the note that sounds when they read a C.
    tonic: int | None
    clef: str | None
    # Whether a horn is crooked an octave lower than that key usually is.
    basso: bool = False
    # Whether all that is asked is that a singer's C clefs go.
    modern: bool = False


def tonic_in(text: str) -> int | None:
    """Read a key on its own. In such a request "B" is B natural, as in English."""
    if text.casefold() in _CONCERT:
        return C
    found = _KEY.fullmatch(text)
    if not found:
        return None
    letter = found[1].upper().replace("H", "B")
    return spelling_of(letter + ("b" if found[2] else "#" if found[3] else ""))


def _instrument(text: str, own: InstrumentType | None) -> InstrumentType:
    """Find an instrument by its name. Of the several senses of "Baritone", the player's own."""
    theirs = any(meaning.type is own and not meaning.usual for meaning in meanings_of(text))
    if own and theirs and names.parse(text).tonic is None:
        return own
    found = identify(Clues(text, above=own))
    if own and own.family != "voice" and found and found.name == "Baritone":
        found = types()["Baritone Horn"]  # No singer stands in for a player.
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


def _without_a_clef(to: str) -> str:
    return " ".join(_CLEF.sub(" ", to).strip(" ,").split())


def names_an_instrument(to: str) -> bool:
    """Whether a request is for more than a key or a clef."""
    return bool(rest := _without_a_clef(to)) and tonic_in(rest) is None


def reader_of(to: str, clef: str | None, own: InstrumentType | None) -> Reader:
    """Read a request such as "Horn in F", "Bb" or "Baritone T.C.", or refuse it.

    `clef` is one of `CLEFS`, and `own` the instrument that the music is for now.
    """
    said, rest = _CLEF.search(to), _without_a_clef(to)
    if said and clef is None:
        short = {"t": "treble", "b": "bass", "": "treble"}[(said["short"] or "").lower()]
        clef = (said["long"] or short).lower()
    wanted = CLEFS[clef] if clef else None
    if (tonic := tonic_in(rest)) is not None or (wanted and not rest):
        return Reader(None, tonic, wanted, modern=bool(said and said["modern"]))
    # "Baritone T.C." is a name of the brass instrument, and "Baritone" alone of a voice.
    named = to if said and said["short"] and meanings_of(to) else rest
    name = names.parse(rest)
    return Reader(_instrument(named, own), name.tonic, wanted, "basso" in name.key)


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


def _as_a_band_reads(kind: InstrumentType, reader: Reader) -> Interval | None:
    """Find the transposition of low brass in the treble clef, if that is what is asked for."""
    tuba = kind.kin == "tuba" and kind.treble in (None, *_TREBLE_TUBAS)
    # "Tuba in E♭" names a size, and is read at concert pitch unless it is in the treble clef.
    sized = tuba and reader.instrument is not None
    if reader.clef != "G" and (reader.clef or sized or reader.tonic is None):
        return None
    if reader.tonic is None and kind.name == "Tuba":
        raise InvalidArgument(
            'In the treble clef a tuba is read in its own key. Send "Eb Tuba T.C." or '
            '"Bb Tuba T.C.".'
        )
    ways = _TREBLE_TUBAS if tuba and reader.tonic else filter(None, [kind.treble])
    return next((way for way in ways if reader.tonic in (None, C + way.fifths)), None)


def _crooked(kind: InstrumentType, reader: Reader, own: Interval | None) -> Interval:
    usual, highest = _CROOKS[kind.kin]
    if reader.tonic is None and own is not None:
        return own
    if reader.tonic == C and reader.instrument is None:
        return Interval()
    low = reader.basso and reader.tonic != C
    return _in_key(reader.tonic or spelling_of(usual), highest - 12 * low)


def _transposition(kind: InstrumentType, reader: Reader, own: Interval | None) -> Interval | None:
    """Find how this instrument transposes for the reader. None if it does not come in that key.

    `own` is how it transposes now, if the reader is to keep that unless they say otherwise.
    """
    if (banded := _as_a_band_reads(kind, reader)) is not None:
        return banded
    if kind.kin in _CROOKS and not kind.transpositions:
        return _crooked(kind, reader, own)
    usual, tonic = next(iter(kind.transpositions), Interval()), reader.tonic
    if kind.kin == "tuba" and reader.instrument:
        return usual
    if tonic is None:
        keeps = own is not None and (own != kind.treble or not reader.clef)
        tonic = C + (own if keeps and own is not None else usual).fifths
    # A clarinet in E♭ is an instrument of its own, and sounds in its own octave.
    sizes = (each for each in types().values() if each.in_key and each.in_key[0] == kind.name)
    known = [*(kind.transpositions or [usual]), *(w for each in sizes for w in each.transpositions)]
    ways = [way for way in known if C + way.fifths == tonic]
    if kind.name == "Bass Clarinet" and ways and (reader.clef or reader.instrument):
        return ways[reader.clef == "F" and len(ways) > 1]  # The bass clef is an octave nearer.
    return own if own is not None and C + own.fifths == tonic else next(iter(ways), None)


def _clefs(
    kind: InstrumentType | None, transposition: Interval, clef: str | None
) -> tuple[str, ...]:
    """List the clefs that a reader knows. One who sounds in another octave has an 8 on theirs."""
    at_pitch = kind is not None and not transposition.semitones
    if kind and at_pitch and kind.family == "plucked" and _OCTAVE_LOWER in kind.transpositions:
        return (f"{kind.clefs[0]}8vb" if clef in (None, kind.clefs[0]) else clef or "G",)
    if kind and at_pitch and kind.name in _READ_AN_OCTAVE_LOWER:
        return (f"{kind.clefs[0]}8va" if clef in (None, kind.clefs[0]) else clef or "G",)
    low_voice = kind and at_pitch and kind.name in _LOW_VOICES
    if clef:
        return ("G8vb",) if clef == "G" and low_voice else (clef,)
    if kind and kind.name == "Bass Clarinet" and transposition.semitones > -12:
        return ("F", "G")
    if kind is None or (transposition.fifths and kind.kin != "horn"):
        return ("G",)
    if kind.family == "voice" or kind.kin == "tuba":
        return ("G8vb",) if low_voice and kind.clefs[0] == "G" else kind.clefs[:1]
    return kind.clefs if kind.family == "strings" else kind.clefs[:2]


def is_a_substitute(reader: Reader, first: Held) -> bool:
    """Whether the reader plays another instrument than the one that the music is for."""
    return reader.instrument is not None and reader.instrument is not first.type


def for_anyone(reader: Reader, held: Held) -> Holding:
    """Say how music is written for whoever reads a key or a clef, as a lead sheet is."""
    # The bass clef is read at concert pitch.
    own = C if reader.clef not in (None, "G") else C + held.transposition.fifths
    found = _in_key(own if reader.tonic is None else reader.tonic, 0)
    clefs = (reader.clef,) if reader.clef else ("G",) if found.fifths else ("G", "F")
    return Holding(held.type, found, clefs, any_octave=True)


def _doubled(reader: Reader, held: Held, first: Held) -> Holding | None:
    """One who doubles takes up the other instrument, in the reader's key if it comes in that.

    None if the first does not come in it either: then somebody else is to play them both.
    """
    kind, own, in_key = held.type, held.transposition, Reader(None, reader.tonic, None)
    found = kind and _transposition(kind, in_key, own)
    keeps = first.type and _transposition(first.type, in_key, first.transposition) is not None
    if found is None and reader.tonic is not None and reader.instrument is None and not keeps:
        return None
    if kind and kind.transpositions and kind.transpositions[0].fifths == own.fifths:
        found = own  # Few players have their second instrument in any but its usual key.
    return Holding(kind, found or own, _clefs(kind, found or own, None))


def holding_for(reader: Reader, held: Held, first: Held) -> Holding:
    """Say what a reader holds where the music has `held`. The music starts on `first`."""
    substitute = is_a_substitute(reader, first)
    kind = reader.instrument if substitute else held.type
    if held.type is not first.type and not substitute:
        return _doubled(reader, held, first) or for_anyone(reader, held)
    in_treble = held.type and held.type.treble == held.transposition
    if substitute and in_treble and kind and kind.treble and reader.clef is None:
        reader = reader._replace(clef="G")  # A brass band's players all read it.
    foreign = kind is None or (reader.clef is not None and reader.clef not in kind.clefs)
    own = None if reader.instrument else held.transposition
    found = _transposition(kind, reader, own) if kind else None
    if kind and found is None and reader.instrument:
        keys = dict.fromkeys(letter_of(C + each.fifths) for each in kind.transpositions)
        raise InvalidArgument(
            f"{kind.name} does not come in {letter_of(reader.tonic or C)}, but in "
            f"{' or '.join(keys) or 'C'}. Send that, or the key alone."
        )
    to_concert = foreign and reader.clef != "G" and reader.tonic is None and not reader.instrument
    if found is None or (to_concert and found.fifths):
        return for_anyone(reader, held)
    clefs = _clefs(kind, found, reader.clef)
    banded = kind and (kind.treble or kind.kin == "tuba") and found.fifths
    return Holding(kind, found, clefs, foreign and not banded and clefs != ("G8vb",))
