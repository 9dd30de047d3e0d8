"""Copies a line out of the score as small, silent notes, with whole ties, slurs and tuplets."""

from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from lxml import etree

from castoff.engraving.score import outline, xml
from castoff.engraving.score.player.ensemble import Stave, Time, top_note
from castoff.engraving.score.voices import whole

__all__ = ["Quoted", "quote"]

TEXT_POINTS = "8"
_OF_A_TUPLET = ("normalNotes", "actualNotes", "baseNote", "baseDots", "numberType", "bracketType")
_OF_ANY_LENGTH = ("BeamMode", "dots", "durationType", "duration")
_GRACES = ("acciaccatura", "appoggiatura", "grace")
_SIGNS = ("Articulation", "Ornament", "Tremolo", "TremoloSingleChord", "TremoloTwoChord")
# These tell the source how to play, and nothing of how it sounds.
_TECHNIQUES = ("strings", "brass", "lute", "guitar", "plucked", "wind")


@dataclass
class Quoted:
    """One element of a cue: a chord with one note that has no pitch yet, a rest, or a tuplet."""

    time: Time
    length: Fraction
    element: xml.Element
    source: xml.Element
    pitch: int | None = None  # as it sounds
    tpc: int = 0

    @property
    def note(self) -> xml.Element:
        return self.element.findall("Note")[0]


def _holding(tag: str, *children: xml.Element) -> xml.Element:
    parent = xml.new(tag)
    parent.extend(children)
    return parent


def _copies(source: xml.Element, *tags: str) -> list[xml.Element]:
    return [xml.new(str(child.tag), child.text) for child in source.iterchildren(*tags)]


def _lyric(chord: xml.Element) -> Iterator[xml.Element]:
    for lyric in [each for each in chord.iterchildren("Lyrics") if not whole(each.findtext("no"))]:
        words = xml.new("text", xml.plain_text(lyric.find("text")))
        yield _holding("Lyrics", *_copies(lyric, "syllabic"), xml.new("size", TEXT_POINTS), words)


def _chord(source: xml.Element, *, trilled: bool) -> xml.Element:
    chord = _holding("Chord", xml.new("small", "1"), *_copies(source, *_OF_ANY_LENGTH))
    chord.extend(xml.new(str(c.tag)) for c in source if str(c.tag).startswith(_GRACES))
    chord.extend([*_lyric(source), _holding("Note", xml.new("play", "0"))])
    for sign in source.iterchildren(*_SIGNS):
        if sign.findtext("visible") != "0" and not sign.findtext("subtype", "").startswith(
            _TECHNIQUES
        ):
            chord.append(_holding(str(sign.tag), *_copies(sign, "subtype")))
    if trilled:
        chord.append(_holding("Articulation", xml.new("subtype", "ornamentTrill")))
    return chord


def _starts_pair(chord: xml.Element) -> bool:
    """Whether a chord is the first of a tremolo between two."""
    signs = chord.iterchildren("Tremolo", "TremoloTwoChord")
    return any(sign.findtext("subtype", "").startswith("c") for sign in signs)


def _measure(stave: Stave, measure: int, until: Fraction | None) -> Iterator[Quoted]:
    """Quote a measure as far as a time, and on to the end of a tuplet or tremolo that is open."""
    tuplets, paired, trilled = 0, False, False
    for source, at, length in stave.line(measure):
        time = (measure, at)
        if until is not None and at >= until and not (tuplets or paired):
            return
        if source.tag == "Tuplet":
            tuplets += 1
            tuplet = _holding("Tuplet", *_copies(source, *_OF_A_TUPLET))
            yield Quoted(time, length, tuplet, source)
        elif source.tag == "endTuplet":
            tuplets -= 1
            yield Quoted(time, length, deepcopy(source), source)
        elif source.tag == "Rest" and length:
            rest = _holding("Rest", xml.new("small", "1"), *_copies(source, *_OF_ANY_LENGTH))
            yield Quoted(time, length, rest, source)
        elif source.tag == "Chord":
            note, chord = top_note(source), _chord(source, trilled=trilled and bool(length))
            tpc = whole(note.findtext("tpc"), 14)
            yield Quoted(time, length, chord, source, stave.pitch(note, time), tpc)
            paired, trilled = _starts_pair(source), trilled and not length
        elif source.find("Trill") is not None:
            trilled = True


def _spanner(kind: str, way: str, here: Time, there: Time) -> xml.Element:
    beats = there[1] - here[1]
    location = _holding(
        "location",
        xml.new("measures", str(there[0] - here[0])),
        xml.new("fractions", f"{beats.numerator}/{beats.denominator}"),
    )
    spanner = _holding("Spanner", *[xml.new(kind)] * (way == "next"), _holding(way, location))
    spanner.set("type", kind)
    return spanner


def _tie(notes: Sequence[Quoted]) -> None:
    for a, b in pairwise(notes):
        ends = ((a, "next"), (b, "prev"))
        if a.pitch == b.pitch and all(
            top_note(each.source).find(f"Spanner[@type='Tie']/{way}") is not None
            for each, way in ends
        ):
            a.note.append(_spanner("Tie", "next", a.time, b.time))
            b.note.append(_spanner("Tie", "prev", b.time, a.time))


def _slur(notes: Sequence[Quoted]) -> None:
    """Give the notes their slurs. One that passes an end of the cue stops at that end."""
    spans = set()
    for note in notes:
        for way in note.source.iterfind("Spanner[@type='Slur']/*/location"):
            beats = outline.fraction(way.findtext("fractions")) or 0
            other = (note.time[0] + whole(way.findtext("measures")), note.time[1] + beats)
            start, end = sorted((note.time, other))
            under = [at for at, each in enumerate(notes) if start <= each.time <= end]
            spans.add((under[0], under[-1]))
    for a, b in ((notes[first], notes[last]) for first, last in sorted(spans) if first < last):
        a.note.addprevious(_spanner("Slur", "next", a.time, b.time))
        b.note.addprevious(_spanner("Slur", "prev", b.time, a.time))


def _end_words(notes: Sequence[Quoted]) -> None:
    """End the last word, or its hyphen would run on to the player's own."""
    for lyric in [lyric for note in notes for lyric in note.element.findall("Lyrics")][-1:]:
        if lyric.findtext("syllabic") in ("begin", "middle"):
            etree.strip_elements(lyric, "syllabic")
            lyric[-1].text = f"{lyric[-1].text}-"


def quote(stave: Stave, first: int, last: int, run_on: Fraction) -> list[Quoted]:
    """Quote these measures, and the next as far as the time `run_on`."""
    line = [each for m in range(first, last + 1) for each in _measure(stave, m, None)]
    more = list(_measure(stave, last + 1, run_on))
    line += more * any(each.pitch is not None for each in more)
    notes = [each for each in line if each.pitch is not None and each.length]
    _tie(notes)
    _slur(notes)
    _end_words(notes)
    return line
