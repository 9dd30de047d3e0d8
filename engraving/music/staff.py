"""One staff: its signs, its measures, and the state in force at any place on it."""

import zlib
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from lxml import etree
from msgspec.structs import replace

from castoff.engraving.music.directions import Direction, says
from castoff.engraving.music.identity import meanings_of
from castoff.engraving.music.instruments import Held
from castoff.engraving.music.notes import Event, Measure, read_events
from castoff.engraving.music.pitch import Interval, Key
from castoff.engraving.music.position import Position, Timeline
from castoff.engraving.music.signs import NUANCES, SIGNS, Sign, sign_of, signs_in
from castoff.engraving.score import outline, voices, xml
from castoff.engraving.score.elements import is_visible
from castoff.engraving.score.signatures import is_trailing, taking_effect
from castoff.engraving.score.voices import ZERO, whole

# The dynamics that last, by how loud they leave the player.
LEVELS = {
    **dict.fromkeys(("pppppp", "ppppp", "pppp", "ppp"), 0),
    **dict.fromkeys(("pp", "sfpp"), 1),
    **dict.fromkeys(("p", "fp", "sfp"), 2),
    "mp": 3,
    "mf": 4,
    "f": 5,
    "ff": 6,
    **dict.fromkeys(("fff", "ffff", "fffff", "ffffff"), 7),
}
# What a staff's type may leave unprinted, though the music has it.
SWITCHED = ("timesig", "barlines", "clef")
_OCTAVES = {"8va": 1, "8vb": -1, "15ma": 2, "15mb": -2, "22ma": 3, "22mb": -3}


class Clef(NamedTuple):
    """MuseScore's name for a clef, such as "G8vb": at concert pitch, and as its player reads it."""

    concert: str
    written: str


class Metre(NamedTuple):
    """A time signature."""

    beats: int = 4
    unit: int = 4

    @property
    def length(self) -> Fraction:
        return Fraction(self.beats, self.unit)

    @property
    def beat(self) -> Fraction:
        return Fraction(3 if self.beats > 3 and not self.beats % 3 else 1, self.unit)


class State(NamedTuple):
    """What is in force at one place, in the order of writing."""

    instrument: Held
    clef: Clef
    key: Key
    dynamic: str | None
    muted: bool
    plucked: bool
    divided: bool
    # By how many octaves a line raises the sound.
    octaves: int


def timed(
    measures: Sequence[xml.Element], *tags: str, courtesies: bool = False
) -> Iterator[tuple[Position, xml.Element]]:
    """Yield a staff's elements that have these tags, each with the place where it takes effect."""
    for number, (_, stretch) in enumerate(voices.meters(list(measures)), 1):
        if next(measures[number - 1].iter(*tags), None) is None:
            continue
        for voice in measures[number - 1].iterchildren("voice"):
            for element, at, _ in voices.events(voice, stretch):
                late = element.tag in ("Clef", "KeySig") and is_trailing(element)
                if element.tag in tags and (courtesies or element.findtext("isCourtesy") != "1"):
                    yield Position(number + 1) if late else Position(number, at), element


def _key(sign: xml.Element, transposition: Interval, *, concert_pitch: bool) -> Key:
    up, shown = -transposition.fifths, whole(sign.findtext("accidental"))  # 4.0 has only that.
    if (stated := sign.findtext("concertKey")) is not None:
        concert, shown = whole(stated), whole(sign.findtext("actualKey") or stated)
    else:
        concert = shown if concert_pitch else shown - up
    ordinary = sign.findtext("mode") != "none" and sign.findtext("custom") != "1"
    return Key(concert, concert + up if concert_pitch else shown, ordinary)


def _model(measures: Sequence[xml.Element], number: int) -> int | None:
    """Find the measure that a repeat sign stands for. The sign of a group is in one of them."""
    measure = measures[number - 1]
    if next(measure.iter("measureRepeatCount", "MeasureRepeat"), None) is None:
        return None
    first = number - whole(measure.findtext("measureRepeatCount"), 1)
    spans = (each.findtext("voice/MeasureRepeat/subtype") for each in measures[first : first + 4])
    return max(number - whole(next(filter(None, spans), None), 1), 0) or None


class Staff:
    """A staff of a document. Its notes are kept compressed until they are first wanted."""

    def __init__(
        self,
        number: int,
        setup: xml.Element,
        music: xml.Element,
        held: Timeline[Held],
        *,
        shown: bool,
        concert_pitch: bool,
    ) -> None:
        """`setup` is its `<Staff>` inside a `<Part>`, and `music` the one that has its measures."""
        measures = outline.measures_of(music)
        self.number, self.held, self.shown = number, held, shown
        self.kind = next((t.get("group") for t in setup.iterchildren("StaffType")), "pitched")
        self.lines = setup.findtext("StaffType/lines", "5")
        self.shows_keys = self.kind == "pitched" and setup.findtext("StaffType/keysig") != "0"
        self.switched_off = {tag for tag in SWITCHED if setup.findtext(f"StaffType/{tag}") == "0"}
        # Its "Small staff" and its "Scale", where it begins.
        self.is_small = setup.findtext(".//small") == "1"
        self.scale = xml.number(setup.findtext(".//mag"), 1) or 1
        self.is_ossia = setup.findtext("cutaway") == "1"
        self.has_syllables = next(music.iter("Lyrics"), None) is not None
        # Each measure's length, and how much faster than the score the staff runs there.
        self.meters = list(voices.meters(measures))
        self.has_own_time = next(music.iter("stretchN"), None) is not None
        self.signs = tuple(self._signs(music, measures))
        self._metres = Timeline(
            Metre(),
            (
                (sign.position, Metre(*(max(whole(n, 4), 1) for n in sign.text.split("/", 1))))
                for sign in self.signs
                if sign.tag == "TimeSig"
            ),
        )
        changes = list(timed(measures, "Clef", "KeySig"))
        clefs = (f"default{pitch}Clef" for pitch in ("Concert", "Transposing"))
        self.clefs = Timeline(
            Clef(*(setup.findtext(tag) or setup.findtext("defaultClef", "G") for tag in clefs)),
            (
                (at, Clef(*(e.findtext(f"{p}ClefType", "G") for p in ("concert", "transposing"))))
                for at, e in changes
                if e.tag == "Clef"
            ),
        )
        self.hidden_clefs = {at for at, e in changes if e.tag == "Clef" and not is_visible(e)}
        read_key = partial(_key, concert_pitch=concert_pitch)
        self.keys = Timeline(
            read_key(xml.new("KeySig"), held.first.transposition),
            (
                (at, read_key(e, held.at(at).transposition))
                for at, e in changes
                if e.tag == "KeySig"
            ),
        )
        lines = [sign for sign in self.signs if sign.tag == "Ottava" and sign.end]
        self.octaves = Timeline(
            0,
            [(line.end, 0) for line in lines if line.end]
            + [(line.position, _OCTAVES.get(line.subtype, 0)) for line in lines],
        )
        self._packed = zlib.compress(etree.tostring(music), 1)
        self._notes: tuple[tuple[Measure, ...], tuple[Sign, ...]] | None = None
        # Each movement's first measure, where players begin unmuted and with the bow.
        self.starts: Sequence[int] = ()
        self._lasting: dict[str, Timeline[bool]] = {}
        self._dynamics: Timeline[str | None] | None = None

    def _signs(self, music: xml.Element, measures: list[xml.Element]) -> Iterator[Sign]:
        signed = outline.by_entry(music, *SIGNS)
        metres = taking_effect(measures, "TimeSig")
        for number, (measure, signs) in enumerate(zip(measures, metres, strict=True), 1):
            yield from (sign_of(metre, self.number, Position(number)) for metre in signs)
            if measure in signed:
                yield from signs_in(measure, (self.number, number), self.meters[number - 1], SIGNS)
        for entry, following, _ in outline.spans_of(music) if self.number == 1 else ():
            for text in entry.iterchildren("Text") if entry.tag != "Measure" else ():
                yield sign_of(text, self.number, Position(following))

    def _read_notes(self) -> tuple[tuple[Measure, ...], tuple[Sign, ...]]:
        if self._notes is None:
            music = xml.parse(zlib.decompress(self._packed))
            elements, nuanced = outline.measures_of(music), outline.by_entry(music, *NUANCES)
            nuances = tuple(
                sign
                for number, (each, meter) in enumerate(zip(elements, self.meters, strict=True), 1)
                if each in nuanced
                for sign in signs_in(each, (self.number, number), meter, NUANCES)
            )
            self._notes = tuple(self._measures(elements)), nuances
        return self._notes

    def _shifts(self, number: int, at: Fraction) -> tuple[Interval, int]:
        if not (self.held.changes or self.octaves.changes):
            return self.held.first.transposition, 0
        position = Position(number, at)
        return self.held.at(position).transposition, self.octaves.at(position)

    def _names_a_cue(self, sign: Sign) -> bool:
        """Whether a text says "cue", or names another player than this staff's."""
        own = self.held.at(sign.position)
        for each in sign.directions:
            named = each.instrument or (meanings_of(sign.text) if sign.text[:1].isupper() else ())
            numbered = each.whose and not {*each.whose} <= {*own.name.figures}
            itself = any(m.type is own.type for m in named) and each.plays and not numbered
            if each.is_cue or (named and not each.announces and not itself):
                return True
        return False

    def _repeated(self, chords: tuple[Event, ...], model: int, number: int) -> tuple[Event, ...]:
        """Give the chords of a repeat sign, which sound under its own octave line."""

        def moved(chord: Event) -> Event:
            by = self._shifts(number, chord.at)[1] - self._shifts(model, chord.at)[1]
            notes = (
                replace(n, sounding=n.sounding.moved(Interval.octaves(by))) for n in chord.notes
            )
            return replace(chord, notes=tuple(notes)) if by else chord

        return tuple(map(moved, chords)) if self.octaves.changes else chords

    def _measures(self, elements: list[xml.Element]) -> list[Measure]:
        labels = {sign.measure: sign.at for sign in self.signs if self._names_a_cue(sign)}
        ends = {sign.measure: sign.at for sign in self.signs if says(sign.text, "play")}
        measures: list[Measure] = []
        in_cue = False
        for number, (element, (_, stretch)) in enumerate(
            zip(elements, self.meters, strict=True), 1
        ):
            events = tuple(read_events(element, stretch, partial(self._shifts, number)))
            label = labels.get(number, ZERO if in_cue else None)
            played, in_cue = _played(events, label, ends.get(number), in_cue=in_cue)
            if model := _model(elements, number):
                played = self._repeated(measures[model - 1].played, model, number)
            has_chords = next(element.iter("Harmony"), None) is not None
            measures.append(Measure(events, played, model, has_chords))
        return measures

    @property
    def measures(self) -> tuple[Measure, ...]:
        return self._read_notes()[0]

    @property
    def nuances(self) -> tuple[Sign, ...]:
        """Its dynamics, hairpins, trills and pedal lines, and the words typed as fingerings."""
        return self._read_notes()[1]

    @property
    def written_clefs(self) -> set[str]:
        """The clefs that its player reads."""
        return {self.clefs.at(Position(1)).written, *(c.written for _, c in self.clefs.changes)}

    def metre(self, measure: int) -> Metre:
        return self._metres.at(Position(measure))

    def played(self, measure: int) -> tuple[Event, ...]:
        """Give the chords that are played in a measure, which need not exist."""
        return self.measures[measure - 1].played if 1 <= measure <= len(self.meters) else ()

    def written_out(self, measure: int) -> tuple[Event, ...]:
        """Give a measure's chords and rests, or those that its repeat sign stands for."""
        heard = {(chord.voice, chord.slot): chord for chord in self.played(measure)}
        while model := self.measures[measure - 1].model:
            measure = model
        return tuple(heard.get((e.voice, e.slot), e) for e in self.measures[measure - 1].events)

    def line(self, measure: int) -> list[Event]:
        """Give a measure's leading voice: the first that moves, or else the first that sounds."""
        if not (counts := [chord.voice for chord in self.played(measure)]):
            return []
        voice = max(sorted({*counts}), key=lambda voice: min(counts.count(voice), 2))
        return [event for event in self.written_out(measure) if event.voice == voice]

    def directions(self, *, hidden: bool = False) -> Iterator[tuple[Sign, Direction]]:
        """Yield what its players are told, in the order of time."""
        signs = (sign for sign in (*self.signs, *self.nuances) if sign.visible or hidden)
        for sign in sorted(signs, key=lambda sign: sign.position):
            yield from ((sign, direction) for direction in sign.directions)

    @property
    def dynamics(self) -> Timeline[str | None]:
        if self._dynamics is None:
            lasting = (s for s in self.nuances if s.tag == "Dynamic" and s.subtype in LEVELS)
            self._dynamics = Timeline(None, ((sign.position, sign.subtype) for sign in lasting))
        return self._dynamics

    def _is(self, name: str, position: Position) -> bool:
        if name not in self._lasting:
            told = ((sign.position, getattr(each, name)) for sign, each in self.directions())
            changes = [(Position(first), False) for first in self.starts]
            changes += (each for each in told if each[1] is not None)
            self._lasting[name] = Timeline(False, changes)
        return self._lasting[name].at(position)

    def state_at(self, position: Position) -> State:
        """Give what is in force at a place."""
        return State(
            self.held.at(position),
            self.clefs.at(position),
            self.keys.at(position),
            self.dynamics.at(position),
            self._is("muted", position),
            self._is("plucked", position),
            self._is("divided", position),
            self.octaves.at(position),
        )


def _played(
    events: tuple[Event, ...], label: Fraction | None, play: Fraction | None, *, in_cue: bool
) -> tuple[tuple[Event, ...], bool]:
    """Pick out the chords that are played, and say whether the measure ends inside a cue.

    Small notes are a cue if they are muted, stand beside a full-size rest, or follow another
    instrument's name at the time `label`, until a full-size note or the word "play" at `play`.
    Any others are an ornament, a cadenza or an option.
    """
    chords = tuple(event for event in events if event.notes and event.visible)
    ends = [c.at for c in chords if not c.small and c.at >= (label or 0)]
    end = min(ends if play is None else [*ends, play], default=None)
    goes_on = label is not None and end is None
    if not any(chord.small for chord in chords):
        return chords, goes_on and in_cue
    rests = [event for event in events if event.visible and not (event.notes or event.small)]

    def is_cue(chord: Event) -> bool:
        labelled = label is not None and label <= chord.at and (end is None or chord.at < end)
        beside = any(r.voice != chord.voice and r.at <= chord.at < r.end for r in rests)
        return chord.small and (chord.muted or labelled or beside)

    played = tuple(chord for chord in chords if not is_cue(chord))
    return played, goes_on or (not played and play is None)
