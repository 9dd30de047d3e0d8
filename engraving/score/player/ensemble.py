"""Each instrument of a score as one line of notes, which is what a cue quotes."""

import re
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from lxml import etree

from castoff.engraving.score import outline, voices, xml
from castoff.engraving.score.document import Document
from castoff.engraving.score.player.playing import played, repeats_a_measure
from castoff.engraving.score.voices import Event, whole

__all__ = ["Player", "Stave", "Time", "players_in", "sound_of", "top_note"]

Time = tuple[int, Fraction]  # a measure, from 1, and the time in it

_OCTAVES = {"8va": 12, "8vb": -12, "15ma": 24, "15mb": -24, "22ma": 36, "22mb": -36}
_WORDS = ("StaffText", "Expression", "PlayTechAnnotation")
# An import gives an instrument that it does not know the sound of a piano. Its name then decides.
_SOUNDS_BY_NAME = {
    "wind.reed.english-horn": "english horn|cor angl|corno ingl|englischh",
    "wind.flutes.flute": "fl[uûöa]u?t|piccolo|recorder",
    "wind.reed.oboe": "obo[ei]|hautb",
    "wind.reed.clarinet": "[ck]larin",
    "wind.reed.bassoon": "bassoon|basson|fagot",
    "wind.reed.saxophone": "sax",
    "brass.french-horn": r"h[oö]rn|corn[oi]\b|\bcors?\b",
    "brass.trombone": "trombon|posaun",
    "brass.trumpet": "trump|tromp|tromb|cornet",
    "brass.tuba": "tuba|euphon",
    "strings.violin": r"violin|violons?\b",
}


def sound_of(part: xml.Element) -> str:
    """Give MusicXML's name for the sound of a `<Part>`, such as "wind.reed.oboe"."""
    sound, name = part.findtext("Instrument/instrumentId", ""), outline.instrument_name(part)
    if sound and not sound.startswith(("keyboard.piano", "strings.group")):
        return sound
    named = (each for each, words in _SOUNDS_BY_NAME.items() if re.search(words, name.lower()))
    return next(named, sound)


def top_note(chord: xml.Element) -> xml.Element:
    """Find a chord's highest note, of those that are seen."""
    return max(
        chord.iterchildren("Note"),
        key=lambda note: (note.findtext("visible") != "0", whole(note.findtext("pitch"))),
    )


def _ottavas(measures: list[xml.Element]) -> Iterator[tuple[Time, Time, int]]:
    for index, measure in enumerate(measures, 1):
        if next(measure.iter("Ottava"), None) is None:
            continue
        for voice in measure.iterchildren("voice"):
            for line, at, _ in voices.events(voice):
                if shift := _OCTAVES.get(line.findtext("Ottava/subtype", "")):
                    bars = whole(line.findtext("next/location/measures"))
                    beats = outline.fraction(line.findtext("next/location/fractions")) or 0
                    yield (index, at), (index + bars, at + beats), shift


class Stave:
    """One staff's measures, compressed until they are wanted."""

    def __init__(self, staff: xml.Element) -> None:
        measures = outline.measures_of(staff)
        self._music: dict[int, bytes] = {}
        # Its dynamics and its words, each with its measure.
        self.dynamics: list[tuple[int, str]] = []
        self.words: dict[int, str] = {}
        self._ottavas = list(_ottavas(measures))
        span = 1
        for index, measure in enumerate(measures, 1):
            if repeats_a_measure(measure):
                if whole(measure.findtext("measureRepeatCount"), 1) == 1:
                    group = (m.findtext(".//MeasureRepeat/subtype") for m in measures[index - 1 :])
                    span = whole(next(filter(None, group), None), 1)
                if index - span in self._music:
                    self._music[index] = self._music[index - span]
            elif played(measure):
                self._music[index] = zlib.compress(etree.tostring(measure), 1)
            for mark in measure.iter("Dynamic", *_WORDS):
                if mark.tag == "Dynamic":
                    self.dynamics.append((index, mark.findtext("subtype", "")))
                else:
                    words = xml.plain_text(mark.find("text"))
                    self.words[index] = f"{self.words.get(index, '')} {words}"

    def sounds(self, measure: int) -> bool:
        return measure in self._music

    def dynamics_to(self, measure: int) -> list[tuple[int, str]]:
        """List its dynamics up to the end of a measure."""
        return self.dynamics[: bisect_right(self.dynamics, measure, key=lambda each: each[0])]

    def line(self, measure: int) -> list[Event]:
        """Give the events of a measure's leading voice: the first that moves, or else the first.

        A chord that is not played has become a rest.
        """
        if measure not in self._music:
            return []
        tree = xml.parse(zlib.decompress(self._music[measure]))
        chords = {chord for chord in played(tree) if chord.find("Note") is not None}
        leading = max(
            tree.iterchildren("voice"),
            key=lambda voice: min(sum(chord in chords for chord in voice.iter("Chord")), 2),
        )
        events = list(voices.events(leading))
        for element, _, _ in events:
            if element.tag == "Chord" and element not in chords:
                element.tag = "Rest"
        return events

    def pitch(self, note: xml.Element, time: Time) -> int:
        """Give a note's pitch as it sounds, under any octave line."""
        shift = sum(by for start, end, by in self._ottavas if start <= time < end)
        return whole(note.findtext("pitch")) + shift


class Player(NamedTuple):
    """An instrument of the score."""

    sound: str
    unpitched: bool
    # Those that can be quoted: not hidden, and in the score's own time.
    staves: list[Stave]

    def sounds(self, measure: int) -> bool:
        return any(stave.sounds(measure) for stave in self.staves)

    def leading(self, first: int, last: int) -> Stave | None:
        """Find the staff that sounds in most of these measures, the highest among equals."""
        measures = range(first, last + 1)
        sounding = [stave for stave in self.staves if any(map(stave.sounds, measures))]
        return max(sounding, key=lambda stave: sum(map(stave.sounds, measures)), default=None)


def _players(document: Document) -> list[Player]:
    score = outline.score_of(document.tree())
    if not document.outline.has_lyrics:  # Then they are an analyst's letters, and nobody sings.
        etree.strip_elements(score, "Lyrics")
    music, found = iter(score.findall("Staff")), []
    for part in score.iterchildren("Part"):
        own = list(zip(part.iterchildren("Staff"), music, strict=False))
        staves = [
            Stave(staff)
            for setup, staff in own
            if "0" not in (part.findtext("show"), setup.findtext("isStaffVisible"))
            and next(staff.iter("stretchN"), None) is None
        ]
        unpitched = part.find("Staff/StaffType[@group='percussion']") is not None
        found.append(Player(sound_of(part), unpitched, staves))
    return found


def players_in(full_score: Document) -> list[Player]:
    """List a score's instruments, top to bottom."""
    return full_score.derived(_players)
