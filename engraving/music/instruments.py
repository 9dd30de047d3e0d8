"""What each instrument of a score is and is called, and what its player takes up on the way."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from castoff.engraving.music.catalogue import Family, InstrumentType
from castoff.engraving.music.identity import Clues, family_of_sound, identify, meanings_of
from castoff.engraving.music.names import Name, parse
from castoff.engraving.music.pitch import ENHARMONIC, C, Interval, letter_of
from castoff.engraving.score import roster, xml
from castoff.engraving.score.voices import whole

# These, and horns, come in several keys, so the key is a part of the name.
_KEYED = ("Clarinet", "Trumpet", "Cornet")
_SNARE_DRUM = 38
_MOST_FLATS = 5
# By semitones from written to sounding: in B♭, and in the low A.
_CROOKS = {-2: "alto", -14: "basso", -15: "basso"}


def _tonic(transposition: Interval) -> int:
    """Spell an instrument's key as players do. A file may have a trumpet in E as one in F flat."""
    return C + (transposition.fifths + _MOST_FLATS) % ENHARMONIC - _MOST_FLATS


class Held(NamedTuple):
    """The instrument that a player has in hand."""

    name: Name
    # None if it is unknown. Its family may be known all the same.
    type: InstrumentType | None
    family: Family | None
    # From what is written to what sounds.
    transposition: Interval
    # The pitch of one of its drums, where it is unpitched.
    drum: int | None

    @property
    def key(self) -> str:
        """The key that it is in. A horn's says its octave, where a player could mistake that.

        For timpani it is the tuning that their name gives, which may be none.
        """
        if self.type and self.type.kin == "timpani":
            return self.name.tuning
        letter = letter_of(_tonic(self.transposition))
        horn = self.type is not None and self.type.name == "Horn"
        # A horn that is written at pitch is in the high C only if its name says so.
        high = "alto" * (not self.transposition.semitones and "alto" in self.name.plain.lower())
        return f"{letter} {_CROOKS.get(self.transposition.semitones, high) * horn}".strip()


class Listing(NamedTuple):
    """What a MusicXML file says of an instrument, and MuseScore's import drops or guesses."""

    name: Name = Name("")
    # The name and abbreviation of each bracket around it, the innermost first.
    brackets: tuple[tuple[Name, str], ...] = ()
    # None where the import's guess is all that there is to go by.
    sound: str | None = None


def listings(musicxml: xml.Element) -> Iterator[Listing]:
    """Read a MusicXML file's list of parts."""
    brackets: dict[str, tuple[Name, str]] = {}
    for entry in musicxml.iterfind("part-list/*"):
        if entry.tag == "score-part":
            name = parse(entry.findtext("part-name", ""))
            sound = entry.findtext("score-instrument/instrument-sound", "").strip()
            programmed = whole(entry.findtext("midi-instrument/midi-program"), 1) > 1
            guessed = not sound and programmed and not meanings_of(name.printed)
            yield Listing(name, tuple(brackets.values())[::-1], None if guessed else sound)
        elif entry.get("type") == "start":
            long, short = (entry.findtext(f"group-{tag}", "") for tag in ("name", "abbreviation"))
            brackets[entry.get("number", "1")] = (parse(long), short.strip())
        else:
            brackets.pop(entry.get("number", "1"), None)


def _transposition(instrument: xml.Element) -> Interval:
    steps, semitones = (
        instrument.findtext(f"transpose{kind}") for kind in ("Diatonic", "Chromatic")
    )
    return Interval(whole(steps), whole(semitones))


def _held(instrument: xml.Element, name: Name, clues: Clues, *, unpitched: bool) -> Held:
    transposition = _transposition(instrument)
    kind = identify(clues._replace(name=name.plain, transposition=transposition))
    if kind is None and (track := instrument.findtext("trackName")) and clues.template:
        kind = identify(clues._replace(name=track, transposition=transposition))
    tonic = _tonic(transposition)
    # Old timpani parts are written on C and G, whatever the drums are tuned to.
    keyed = kind and (kind.name in ("Horn", "Timpani") or kind.name.endswith(_KEYED))
    # A horn with no key is taken to be in F, so one in C says so.
    in_c_basso = kind and kind.name == "Horn" and any(transposition)
    if keyed and name.tonic is None and (tonic != C or in_c_basso):
        key = f"in {letter_of(tonic)}"
        name = replace(name, key=key, printed=name.printed and f"{name.printed} {key}")
    drums = (whole(drum.get("pitch")) for drum in instrument.iterchildren("Drum"))
    family = "percussion" if unpitched else kind.family if kind else family_of_sound(clues.sound)
    return Held(name, kind, family, transposition, next(drums, _SNARE_DRUM) if unpitched else None)


def _short_name(instrument: xml.Element) -> str:
    short = parse(roster.spelt(instrument.find("shortName")))
    return " ".join(short.printed.replace(short.key, "").split()) if short.kind else ""


def _name(part: xml.Element, instrument: xml.Element, printed: str, listed: Listing) -> Name:
    """Complete a name. One that is only a number takes its bracket's, track's or sound's."""
    name = replace(parse(printed), abbreviation=_short_name(instrument))
    if not name.kind:
        sound = instrument.findtext("instrumentId", "")
        # An import gives the sound of a piano to whatever it does not know.
        heard = "" if "piano" in sound else sound.rpartition(".")[2].replace("-", " ").title()
        texts = (instrument.findtext("trackName", ""), part.findtext("trackName", ""), heard)
        each = (*listed.brackets, *((parse(text), "") for text in texts))
        kind, short = next((one for one in each if one[0].kind), (Name(""), ""))
        numbers = max(name.numbers, listed.name.numbers, key=len)
        short = short and f"{short} {', '.join(numbers)}".strip()
        return Name(kind.kind, numbers, name.key or kind.key, abbreviation=short)
    if not name.numbers and name.is_plural:
        counted = (each.numbers for each, _ in listed.brackets if each.numbers and not each.kind)
        return replace(name, numbers=next(counted, ()))
    return name


def sure_families(parts: list[xml.Element]) -> set[Family]:
    """Find the families of those instruments whose names leave no doubt."""
    each = ({m.type.family for m in meanings_of(roster.name_of(part))} for part in parts)
    return {families.pop() for families in each if len(families) == 1}


def first_held(
    part: xml.Element, printed: str, listed: Listing, clues: Clues, company: Collection[Family]
) -> Held:
    """Read the instrument that a `<Part>` starts with. `clues` has its clef and its singing."""
    instrument = next(part.iterchildren("Instrument"), part)
    sound, template = instrument.findtext("instrumentId", ""), instrument.get("id", "")
    if listed.sound is not None:
        sound, template = listed.sound, ""
    return _held(
        instrument,
        _name(part, instrument, printed, listed),
        clues._replace(sound=sound, template=template, company=company),
        unpitched=part.find("Staff/StaffType[@group='percussion']") is not None,
    )


def taken_up(instrument: xml.Element, first: Held) -> Held:
    """Read the `<Instrument>` of a change of instrument."""
    track = instrument.findtext("trackName", "")
    name = parse(roster.spelt(instrument.find("longName")) or track)
    clues = Clues("", instrument.findtext("instrumentId", ""), instrument.get("id", ""))
    unpitched = instrument.findtext("useDrumset") == "1"
    held = _held(
        instrument, replace(name, abbreviation=_short_name(instrument)), clues, unpitched=unpitched
    )
    if name.kind != first.name.kind or not track:
        return held
    # Studio's import leaves the part's own names on an instrument that it takes up.
    other = _held(instrument, parse(track), clues, unpitched=unpitched)
    if other.type is None or (other.type, other.transposition) == (first.type, first.transposition):
        return held
    short = held.name.abbreviation if other.type is first.type else other.type.abbreviation
    return other._replace(name=replace(other.name, abbreviation=short))
