"""Writes one instrument's staves through the movements of a joined score."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from fractions import Fraction
from typing import NamedTuple

from castoff.engraving.music.catalogue import InstrumentType
from castoff.engraving.music.identity import Clues, identify
from castoff.engraving.music.instruments import Held
from castoff.engraving.music.pitch import Key
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Instrument, Music
from castoff.engraving.music.settings import plainest, usual_keys
from castoff.engraving.music.staff import Clef, Metre
from castoff.engraving.rewriting.marks import put_at
from castoff.engraving.rewriting.rests import rests
from castoff.engraving.rewriting.split import keep_one_player
from castoff.engraving.rewriting.staves import FOR_EVERYONE, keep_within
from castoff.engraving.rewriting.system_marks import system_marks
from castoff.engraving.rewriting.written_pitch import FIRST_VERSION_WITH_CONCERT_KEYS
from castoff.engraving.score import outline, voices, xml
from castoff.engraving.score.signatures import is_trailing, taking_effect
from castoff.engraving.score.voices import ZERO, whole

FIRST_VERSION_THAT_HIDES_BY_MEASURE = 460
_SIGNATURES = ("Clef", "KeySig", "TimeSig")
_OCTAVE = 12


class Movement(NamedTuple):
    """One file's `<Score>`, and its reading."""

    score: xml.Element
    music: Music


class Source(NamedTuple):
    """Where an instrument's music is, in one movement."""

    position: int
    # Whether another instrument of the joined score reads that staff too.
    shared: bool = False
    # Which of two wind players it is, where the staff is to be split.
    player: int | None = None


class _InForce(NamedTuple):
    """What a staff's last movement has left."""

    clef: Clef
    key: Key


def _has(measure: xml.Element, tag: str) -> bool:
    """Whether a measure opens with such a signature."""
    first = measure.findall("voice")[0]
    return any(event.element.tag == tag and not event.at for event in voices.events(first))


def _open_with(measure: xml.Element, sign: xml.Element) -> None:
    voice, before = measure.findall("voice")[0], _SIGNATURES[: _SIGNATURES.index(str(sign.tag))]
    voice.insert(next((at for at, e in enumerate(voice) if e.tag not in before), len(voice)), sign)


def octaves_apart(own: Held, source: Held) -> int:
    """Count the octaves by which a bass sounds above the cello line that it reads, or 0."""
    apart = own.transposition.semitones - source.transposition.semitones
    return apart // _OCTAVE if not apart % _OCTAVE else 0


def _in_hand(instrument: xml.Element, held: Held) -> InstrumentType | None:
    """Tell a woodwind by its sound too, since a "Flute 2" keeps that name for the piccolo."""
    heard = identify(Clues("", instrument.findtext("instrumentId", ""), instrument.get("id", "")))
    akin = heard and held.type and held.family == "woodwind" and heard.kin == held.type.kin
    return heard if heard and akin and held.transposition in heard.transpositions else held.type


class InstrumentWriter:
    """Gathers one instrument's measures, a movement at a time."""

    def __init__(self, setup: xml.Element, model: Instrument, version: int, *, concert: bool):
        """`model` is the instrument as it begins, and `concert` is set for a score in C."""
        self._version, self._concert = version, concert
        self._held, self._drums = model.held.first, _drums(setup.findall("Instrument")[0])
        self._in_hand = _in_hand(setup.findall("Instrument")[0], model.held.first)
        self._kinds = [
            each.xpath("string(StaffType/@group)") or "pitched" for each in setup.findall("Staff")
        ]
        self._in_force = [
            _InForce(Clef(*(_default_clef(each, p) for p in ("Concert", "Transposing"))), Key(0, 0))
            for each in setup.findall("Staff")
        ]
        self.staves = [xml.new("Staff") for _ in self._kinds]

    def _key_sign(self, key: Key) -> xml.Element:
        shown = key.concert if self._concert else key.written
        if self._version < FIRST_VERSION_WITH_CONCERT_KEYS:
            return xml.holding("KeySig", accidental=str(shown))
        return xml.holding("KeySig", concertKey=str(key.concert), actualKey=str(shown))

    def _silence(self, at: int, movement: Movement) -> Iterator[xml.Element]:
        """Yield measures of rest, with the movement's metres, keys and barlines."""
        model = next((s for s in movement.music.staves if not s.has_own_time), None)
        model = model or movement.music.staves[0]
        measures = outline.measures_of(movement.score.findall("Staff")[model.number - 1])
        keys, shown = usual_keys(movement.music), None
        metres = taking_effect(measures, "TimeSig")
        for number, (source, signs) in enumerate(zip(measures, metres, strict=True), 1):
            measure, voice = xml.new("Measure", **dict(source.attrib)), xml.new("voice")
            if self._version >= FIRST_VERSION_THAT_HIDES_BY_MEASURE:
                measure.append(xml.new("hideIfEmpty", "on"))
            concert = keys.at(Position(number)) or 0
            if concert != shown and self._kinds[at] == "pitched":
                key = Key(concert, plainest(concert - self._held.transposition.fifths))
                voice.append(self._key_sign(key))
                self._in_force[at] = self._in_force[at]._replace(key=key)
            length, shown = movement.music.lengths[number - 1], concert
            voice.extend(map(deepcopy, signs[:1]))
            voice.extend(_rests_of(length, model.metre(number)))
            voice.extend(deepcopy(e) for e in source.findall("voice/BarLine")[:1] if is_trailing(e))
            measure.append(voice)
            yield measure

    def _copied(self, movement: Movement, source: Source) -> list[xml.Element]:
        """Copy an instrument's staves, with only their own music."""
        instrument, every = movement.music.instruments[source.position - 1], movement.score
        staves = [deepcopy(every.findall("Staff")[s.number - 1]) for s in instrument.staves]
        if source.player is not None:
            keep_one_player(staves[0], movement.music, instrument, source.player, {})
        for at, staff in enumerate(staves):
            for mark in list(system_marks(staff)):
                xml.remove(mark.element)
            for measure in staff.iterchildren("Measure"):
                xml.remove_all(measure, *FOR_EVERYONE)
            keep_within(staff, range(-at, len(staves) - at))
        return staves

    def _take_up(self, measure: xml.Element, instrument: xml.Element, held: Held) -> None:
        """Change to a movement's instrument. The player is told if it is another one, or key."""
        old, drums = self._held, _drums(instrument)
        before, self._in_hand = self._in_hand, _in_hand(instrument, held)
        same = (self._in_hand, held.key) == (before, old.key)
        if same and (held.transposition, drums) == (old.transposition, self._drums):
            return
        words = held.name.plain
        if self._in_hand and self._in_hand is not before and held.name.kind == old.name.kind:
            words = self._in_hand.name
        elif self._in_hand is before and held.key:
            words = f"in {held.key}" + " basso" * (old.key == f"{held.key} alto")
        change = xml.new("InstrumentChange")
        change.extend([deepcopy(instrument), xml.new("init", "1"), xml.new("text", words)])
        if same:
            change.append(xml.new("visible", "0"))
        put_at(measure, ZERO, change)

    def _play(self, movement: Movement, source: Source) -> list[list[xml.Element]]:
        instrument = movement.music.instruments[source.position - 1]
        staves, first = self._copied(movement, source), instrument.held.first
        own = [outline.measures_of(staff) for staff in staves]
        end = Position(len(own[0]) + 1)
        if source.shared and first.type is not self._held.type and first.family == "strings":
            for pitch in (each for staff in staves for each in staff.iterfind(".//Note/pitch")):
                pitch.text = str(whole(pitch.text) + _OCTAVE * octaves_apart(self._held, first))
        else:
            setup = movement.score.findall("Part")[source.position - 1].findall("Instrument")[0]
            self._take_up(own[0][0], setup, first)
            changes = [each for staff in staves for each in staff.iter("Instrument")]
            self._held, self._drums = instrument.held.at(end), _drums((setup, *changes)[-1])
            self._in_hand = self._in_hand if self._held is first else self._held.type
        for at, (read, measures) in enumerate(zip(instrument.staves, own, strict=True)):
            clef, key = read.clefs.at(Position(1)), read.keys.at(Position(1))
            if clef != self._in_force[at].clef and not _has(measures[0], "Clef"):
                types = {"concertClefType": clef.concert, "transposingClefType": clef.written}
                _open_with(measures[0], xml.holding("Clef", **types))
            stated = _has(measures[0], "KeySig") or read.kind != "pitched"
            if key != self._in_force[at].key and not stated:
                _open_with(measures[0], self._key_sign(key))
            self._in_force[at] = _InForce(read.clefs.at(end), read.keys.at(end))
        return own

    def add(self, movement: Movement, source: Source | None) -> None:
        """Add a movement. The staves that have no part in it get rests."""
        played = self._play(movement, source) if source else []
        for at, staff in enumerate(self.staves):
            measures = played[at] if at < len(played) else list(self._silence(at, movement))
            if not _has(measures[0], "TimeSig"):
                _open_with(measures[0], xml.holding("TimeSig", visible="0", sigN="4", sigD="4"))
            for clef in measures[0].findall("voice/Clef")[:1]:
                _head(clef, self._version)
            _close(measures[-1], movement)
            staff.extend(measures)


def _rests_of(length: Fraction, metre: Metre) -> list[xml.Element]:
    """Fill a silent measure. A bar's rest in an upbeat would be counted as a whole bar."""
    written = list(rests(ZERO, length, length, metre))
    if sum(each.length for each in written) == length:
        return [each.element for each in written]
    lasts = f"{length.numerator}/{length.denominator}"  # No plain rests make up a triplet's third.
    return [xml.holding("Rest", durationType="measure", duration=lasts)]


def _close(last: xml.Element, movement: Movement) -> None:
    """Write out the final barline, which MuseScore draws by itself only at the end of a file."""
    repeats = outline.measures_of(movement.score.findall("Staff")[0])[-1].find("endRepeat")
    if repeats is None and not any(map(is_trailing, last.iterfind("voice/BarLine"))):
        last.findall("voice")[0].append(xml.holding("BarLine", subtype="end"))


def _head(clef: xml.Element, version: int) -> None:
    """Make a movement's first clef its own, and no change at the end of the one before."""
    opens = not any(each.tag in ("Chord", "Rest") for each in clef.itersiblings(preceding=True))
    if opens:  # MuseScore 4.0 draws one that comes after the time signature on top of that.
        next(clef.iterancestors()).insert(0, clef)
    if opens and version >= FIRST_VERSION_WITH_CONCERT_KEYS and clef.find("isHeader") is None:
        clef.append(xml.new("isHeader", "1"))


def _default_clef(setup: xml.Element, pitch: str) -> str:
    return setup.findtext(f"default{pitch}Clef") or setup.findtext("defaultClef", "G")


def _drums(instrument: xml.Element) -> Sequence[tuple[object, ...]]:
    """Describe where an instrument's drums are written."""
    drums = instrument.iterchildren("Drum")
    return [(d.get("pitch"), d.findtext("line"), d.findtext("head")) for d in drums]
