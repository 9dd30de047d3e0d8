"""The chords and rests of a measure."""

import sys
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache

import msgspec

from castoff.engraving.music.pitch import Interval, Pitch
from castoff.engraving.music.position import Position
from castoff.engraving.score import outline, voices, xml
from castoff.engraving.score.voices import ZERO, whole

_Fields = dict[object, str | None]

_GRACES = ("acciaccatura", "appoggiatura", "grace")
_SIGNS = ("Articulation", "Ornament", "Tremolo", "TremoloSingleChord", "TremoloTwoChord")
_OF_A_NOTE = ("pitch", "tpc", "tpc2", "visible", "head")
_OF_A_TUPLET = ("normalNotes", "actualNotes", "baseNote", "baseDots", "numberType", "bracketType")
# From the semitones between a stopped note and a touched one, to what sounds above the stopped one.
_HARMONICS = {
    3: Interval(18, 31),
    4: Interval(16, 28),
    5: Interval.octaves(2),
    7: Interval(11, 19),
    9: Interval(16, 28),
    12: Interval.octaves(1),
}


class _Value(msgspec.Struct, frozen=True, gc=False):
    """A score has tens of thousands of these, so they are kept small."""


class Note(_Value, frozen=True):
    """One head of a chord."""

    # Under any octave line.
    sounding: Pitch
    # Where its player reads it on the staff.
    written: Pitch
    # How far on its tie ends, if it starts one.
    tie: Position | None
    tied_over: bool
    visible: bool
    head: str
    # Whether the file gives it one of its own.
    accidental: bool


class Syllable(_Value, frozen=True):
    verse: int  # from 0
    text: str
    # "begin", "middle" or "end", in a word of several.
    syllabic: str
    # How far its extender line runs.
    melisma: Fraction


class Tuplet(_Value, frozen=True):
    slot: int
    # Its ratio and look, by their names in a file.
    fields: tuple[tuple[str, str], ...]


class Event(_Value, frozen=True):
    """A chord, or with no notes a rest. Its element is found by `voices.element_at`."""

    at: Fraction
    length: Fraction
    voice: int
    slot: int
    # Such as "eighth", or "measure" for a bar rest.
    value: str
    dots: int = 0
    # The length that a bar rest or one side of a tremolo states.
    stated: str = ""
    notes: tuple[Note, ...] = ()
    grace: str = ""
    visible: bool = True
    small: bool = False
    muted: bool = False
    beam: str = ""
    tuplets: tuple[Tuplet, ...] = ()
    # Each articulation, ornament and tremolo that is seen, as its tag and subtype.
    signs: tuple[tuple[str, str], ...] = ()
    # How far away the other end of each of its slurs is. One that ends here reaches backward.
    slurs: tuple[Position, ...] = ()
    syllables: tuple[Syllable, ...] = ()
    # That of its first note, where it is seen.
    fingering: str = ""

    @property
    def end(self) -> Fraction:
        return self.at + self.length

    @property
    def top(self) -> Note:
        """Its highest note, of those that are seen."""
        return max(self.notes, key=lambda note: (note.visible, note.sounding.midi))

    def heard(self, strings: tuple[Pitch, ...] = ()) -> Pitch:
        """Give its highest pitch. A diamond on one of these open strings is a harmonic."""
        seen = sorted((note for note in self.notes if note.visible), key=lambda n: n.sounding)
        touched = next((note for note in seen if note.head.startswith("diamond")), None)
        if touched is None or touched is not seen[-1] or not strings:
            return self.top.sounding
        stopped = [note.sounding for note in seen[:-1]] or strings[::-1]
        sounds = (
            low.moved(_HARMONICS[gap])
            for low in stopped
            if (gap := touched.sounding.midi - low.midi) in _HARMONICS
        )
        return min(sounds, default=touched.sounding)


class Measure(_Value, frozen=True):
    """One staff's measure."""

    # As it is written, voice by voice.
    events: tuple[Event, ...]
    # The chords that are played: no cue, nor what is hidden to serve playback. Under a repeat
    # sign, they are those of its model.
    played: tuple[Event, ...]
    # The measure that its repeat sign stands for.
    model: int | None = None
    has_chord_symbols: bool = False

    @property
    def cue(self) -> list[Event]:
        """The chords that are seen and not played."""
        chords = (event for event in self.events if event.notes and event.visible)
        return [] if self.model else [chord for chord in chords if chord not in self.played]


def reach_of(spanner: xml.Element, way: str) -> Position:
    """Give how far away a line's other end is. `way` is "next" or "prev"."""
    beats = outline.fraction(spanner.findtext(f"{way}/location/fractions")) or ZERO
    return Position(whole(spanner.findtext(f"{way}/location/measures")), beats)


@lru_cache(4096)
def _shared_note(
    fields: tuple[str | None, ...], shifts: tuple[Interval, int], tie: Position | None, tied: bool
) -> Note:
    """Make a note. Equal ones are one object, since a score has few different ones."""
    (midi, tpc, tpc2, visible, head, accidental), (transposition, octaves) = fields, shifts
    concert = Pitch(whole(midi), whole(tpc, 14))
    written = concert.moved(transposition.inverse)
    written = written._replace(tpc=whole(tpc2, written.tpc))
    sounding = concert.moved(Interval.octaves(octaves))
    return Note(sounding, written, tie, tied, visible != "0", head or "", bool(accidental))


def _note(head: xml.Element, fields: _Fields, shifts: tuple[Interval, int]) -> Note:
    tie, tied_over = None, False
    for spanner in head.iterfind("Spanner[@type='Tie']") if "Spanner" in fields else ():
        if spanner.find("next") is None:
            tied_over = True
        else:
            tie = reach_of(spanner, "next")
    return _shared_note(
        (*map(fields.get, _OF_A_NOTE), "1" if "Accidental" in fields else None),
        shifts,
        tie,
        tied_over,
    )


def _syllable(lyric: xml.Element) -> Syllable:
    return Syllable(
        whole(lyric.findtext("no")),
        xml.plain_text(lyric.find("text")),
        lyric.findtext("syllabic", ""),
        outline.fraction(lyric.findtext("ticks_f"))
        or Fraction(whole(lyric.findtext("ticks")), 1920),
    )


def _fingering(head: xml.Element) -> str:
    seen = (each for each in head.iterchildren("Fingering") if each.findtext("visible") != "0")
    return sys.intern(" ".join(xml.plain_text(each.find("text")) for each in seen))


def _event(
    timed: voices.Event, place: tuple[int, int, tuple[Tuplet, ...]], shifts: tuple[Interval, int]
) -> Event:
    own: dict[str, str] = {}
    heads: dict[xml.Element, _Fields] = {}
    signs, slurs, syllables, grace = [], [], [], ""
    for child in timed.element:
        tag = str(child.tag)
        if tag == "Note":
            heads[child] = {field.tag: field.text for field in child}
        elif tag == "Spanner":
            if child.get("type") == "Slur":
                slurs.append(reach_of(child, "prev" if child.find("next") is None else "next"))
        elif tag == "Lyrics":
            syllables.append(_syllable(child))
        elif tag in _SIGNS:
            if child.findtext("visible") != "0":
                signs.append((tag, child.findtext("subtype", "")))
        elif tag.startswith(_GRACES):
            grace = tag
        else:
            own[tag] = child.text or ""

    def all_heads(tag: str, value: str) -> bool:
        return bool(heads) and all(fields.get(tag) == value for fields in heads.values())

    voice, slot, tuplets = place
    return Event(
        timed.at,
        timed.length,
        voice,
        slot,
        sys.intern(own.get("durationType", "")),
        whole(own["dots"]) if "dots" in own else 0,
        own.get("duration", ""),
        tuple(_note(*head, shifts) for head in heads.items()),
        grace,
        not all_heads("visible", "0") if heads else own.get("visible") != "0",
        own.get("small") == "1" or all_heads("small", "1"),
        all_heads("play", "0"),
        own.get("BeamMode", ""),
        tuplets,
        tuple(signs),
        tuple(slurs),
        tuple(syllables),
        next((_fingering(head) for head, fields in heads.items() if "Fingering" in fields), ""),
    )


def read_events(
    measure: xml.Element, stretch: Fraction, shifts: Callable[[Fraction], tuple[Interval, int]]
) -> Iterator[Event]:
    """Yield a measure's chords and rests. `shifts` gives the transposition and octave line."""
    for voice, line in enumerate(measure.iterchildren("voice")):
        tuplets: tuple[Tuplet, ...] = ()
        for slot, timed in enumerate(voices.events(line, stretch)):
            element = timed.element
            if element.tag in ("Chord", "Rest"):
                yield _event(timed, (voice, slot, tuplets), shifts(timed.at))
            elif element.tag == "Tuplet":
                fields = ((str(f.tag), f.text or "") for f in element.iterchildren(*_OF_A_TUPLET))
                tuplets += (Tuplet(slot, tuple(fields)),)
            elif element.tag == "endTuplet":
                tuplets = tuplets[:-1]
