"""Writes a line of the score as small, silent notes, with whole ties, slurs and tuplets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise, takewhile

from lxml import etree
from msgspec.structs import replace

from castoff.engraving.music.notes import Event, Tuplet
from castoff.engraving.music.pitch import Pitch
from castoff.engraving.music.position import Position
from castoff.engraving.music.staff import Staff
from castoff.engraving.rewriting.marks import line_end
from castoff.engraving.rewriting.rests import VALUES
from castoff.engraving.score import xml
from castoff.engraving.score.voices import ZERO

TEXT_POINTS = "8"
_NO_NUMBER = "2"
_SHORTEST = Fraction(1, 32)
# In notes. A longer slur over tuplets strikes their numbers, or on its other side the rests.
LONGEST_TUPLET_SLUR = 6
# These tell the source how to play, and nothing of how it sounds.
_TECHNIQUES = ("strings", "brass", "lute", "guitar", "plucked", "wind")


@dataclass
class Quoted:
    """One element of a cue: a chord with one note that has no pitch yet, a rest, or a tuplet."""

    position: Position
    element: xml.Element
    length: Fraction = ZERO


@dataclass(kw_only=True)
class QuotedNote(Quoted):
    source: Event
    pitch: Pitch  # as it sounds
    # How many notes share its slur, if that passes a tuplet's number and so goes at the heads.
    slurred_at_head: int = 0

    @property
    def note(self) -> xml.Element:
        return self.element.findall("Note")[0]


def _timed(tag: str, event: Event) -> xml.Element:
    fields = {"small": "1", "BeamMode": event.beam, "dots": str(event.dots or "")}
    fields |= {"durationType": event.value, "duration": event.stated}
    return xml.holding(tag, **{name: value for name, value in fields.items() if value})


def _chord(source: Event, *, trilled: bool, sung: bool) -> xml.Element:
    chord = _timed("Chord", source)
    if source.grace:
        chord.append(xml.new(source.grace))
    for syllable in (each for each in source.syllables if sung and not each.verse):
        fields = {"syllabic": syllable.syllabic} if syllable.syllabic else {}
        chord.append(xml.holding("Lyrics", **fields, size=TEXT_POINTS, text=syllable.text))
    chord.append(xml.holding("Note", play="0"))
    for tag, subtype in source.signs:
        if not subtype.startswith(_TECHNIQUES):
            chord.append(xml.holding(tag, subtype=subtype))
    if trilled:
        chord.append(xml.holding("Articulation", subtype="ornamentTrill"))
    return chord


def _opens_a_tremolo(event: Event) -> bool:
    return any("Tremolo" in tag and name.startswith("c") for tag, name in event.signs)


def _is_bound(event: Event) -> bool:
    """Whether an event's value depends on its neighbours', in a tuplet or a two-note tremolo."""
    return bool(event.tuplets or (event.notes and event.stated))


def _shortened(event: Event, until: Fraction) -> list[Event]:
    """Give an event the longest value that ends by a time, if it lasts beyond that."""
    if event.end <= until:
        return [event]
    return [
        replace(event, value=name, dots=dots, length=length, stated="")
        for length, dots, name in VALUES
        if _SHORTEST <= length <= until - event.at
    ][:1]


def _before(line: list[Event], until: Fraction | None) -> list[Event]:
    """Cut a line short at a time, or before it, so that no tuplet or tremolo is left open.

    A note that is held past that time is shortened. It would turn the player's own stems, and lift
    the rests that follow.
    """
    if until is None:
        return line
    kept = list(takewhile(lambda e: e.end <= until if _is_bound(e) else e.at < until, line))
    for cut in line[len(kept) :][:1]:
        kept = [e for e in kept if not cut.tuplets or e.tuplets[:1] != cut.tuplets[:1]]
        if kept and _opens_a_tremolo(kept[-1]):
            kept.pop()
    kept[-1:] = _shortened(kept[-1], until) if kept else []
    while kept and kept[-1].grace and not kept[-1].grace.endswith("after"):
        kept.pop()
    return kept


def _measure(staff: Staff, measure: int, until: Fraction | None, *, sung: bool) -> Iterator[Quoted]:
    """Quote a measure, or those of its notes that start before a time."""
    tuplets: tuple[Tuplet, ...] = ()
    played = {(chord.voice, chord.slot) for chord in staff.played(measure)}
    trills = {s.at for s in staff.nuances if s.tag == "Trill" and s.measure == measure}
    here = Position(measure)
    for event in _before(staff.line(measure), until):
        here = Position(measure, event.at)
        while tuplets != event.tuplets[: len(tuplets)]:
            tuplets = tuplets[:-1]
            yield Quoted(here, xml.new("endTuplet"))
        for tuplet in event.tuplets[len(tuplets) :]:
            yield Quoted(here, xml.holding("Tuplet", **dict(tuplet.fields)))
        tuplets = event.tuplets
        if (event.voice, event.slot) in played:
            chord = _chord(event, trilled=event.at in trills and bool(event.length), sung=sung)
            kind = staff.held.at(here).type
            pitch = event.heard(kind.strings if kind else ())
            yield QuotedNote(here, chord, event.length, source=event, pitch=pitch)
        elif event.length:
            yield Quoted(here, _timed("Rest", event), event.length)
        here = Position(measure, event.end)
    yield from (Quoted(here, xml.new("endTuplet")) for _ in tuplets)


def _tie(notes: Sequence[QuotedNote]) -> None:
    for a, b in pairwise(notes):
        if a.pitch.midi == b.pitch.midi and a.source.top.tie and b.source.top.tied_over:
            a.note.append(line_end("Tie", a.position, b.position, xml.new("Tie")))
            b.note.append(line_end("Tie", b.position, a.position))


def _has_a_number(note: QuotedNote) -> bool:
    return any(("numberType", _NO_NUMBER) not in each.fields for each in note.source.tuplets)


def _slur(notes: Sequence[QuotedNote]) -> None:
    """Give the notes their slurs. One that passes an end of the cue stops at that end."""
    spans = set()
    for note in notes:
        for reach in note.source.slurs:
            start, end = sorted((note.position, note.position.plus(reach)))
            under = [at for at, each in enumerate(notes) if start <= each.position <= end]
            spans.add((under[0], under[-1]))
    for slurred in (notes[first : last + 1] for first, last in sorted(spans) if first < last):
        a, b = slurred[0], slurred[-1]
        numbered = any(map(_has_a_number, slurred))
        if numbered and len(slurred) > LONGEST_TUPLET_SLUR:
            continue
        for note in slurred if numbered else ():
            note.slurred_at_head = max(len(slurred), note.slurred_at_head)
        a.note.addprevious(line_end("Slur", a.position, b.position, xml.new("Slur")))
        b.note.addprevious(line_end("Slur", b.position, a.position))


def _end_words(notes: Sequence[Quoted]) -> None:
    """End the last word, or its hyphen would run on to the player's own."""
    for lyric in [lyric for note in notes for lyric in note.element.findall("Lyrics")][-1:]:
        if lyric.findtext("syllabic") in ("begin", "middle"):
            etree.strip_elements(lyric, "syllabic")
            lyric[-1].text = f"{lyric[-1].text}-"


def quote(staff: Staff, first: int, last: int, run_on: Fraction, *, sung: bool) -> list[Quoted]:
    """Quote these measures, and the next as far as the time `run_on`. `sung` adds the words."""
    line = [each for m in range(first, last + 1) for each in _measure(staff, m, None, sung=sung)]
    more = list(_measure(staff, last + 1, run_on, sung=sung))
    played = [each for each in more if isinstance(each, QuotedNote) and each.length]
    # One note off the first beat, just before the entry, would read as the player's grace note.
    if played[1:] or (played and not played[0].position.at):
        line += more
    notes = [each for each in line if isinstance(each, QuotedNote) and each.length]
    _tie(notes)
    _slur(notes)
    _end_words(notes)
    return line
