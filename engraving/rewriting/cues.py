"""Writes a cue into a part: small notes in a voice of their own, beside full-size rests."""

from collections.abc import Collection, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby, takewhile
from typing import NamedTuple

from lxml import etree

from castoff.engraving.music import markings
from castoff.engraving.music.pitch import Interval, Pitch
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Music, music_of
from castoff.engraving.music.silence import activity_of
from castoff.engraving.rewriting import cue_pitch
from castoff.engraving.rewriting.cue_pitch import CueStaff
from castoff.engraving.rewriting.marks import move, put_at, show_accidental
from castoff.engraving.rewriting.quotation import TEXT_POINTS, Quoted, QuotedNote, quote
from castoff.engraving.score import outline, voices, xml
from castoff.engraving.score.document import Document
from castoff.engraving.score.part_edits import AddCue, FlipInCue, MoveCueLabel, among, label_move
from castoff.engraving.score.signatures import is_trailing

# By how many octaves it is written above its sound. As on an octave line, 8va sounds higher.
# Beyond two octaves nobody counts them, and a figure would only puzzle.
_SOUNDS = {-3: "sounds higher", -2: "15ma", -1: "8va", 1: "8vb", 2: "15mb", 3: "sounds lower"}
# Voices, from 0. MuseScore keeps a rest above the notes of later voices, and below earlier ones.
_UPPER, _LOWER = 2, 3
# The others are taller, and need a space more.
_FLAT_RESTS = ("measure", "whole", "half")


def _voice(measure: xml.Element, number: int) -> xml.Element:
    while len(found := measure.findall("voice")) <= number:
        measure.append(xml.new("voice"))
    return found[number]


def _fill(voice: xml.Element, timed: Sequence[tuple[Fraction, Fraction, xml.Element]]) -> None:
    """Put elements at their times in a voice, before any marks that it has."""
    elements, now = [], voices.ZERO
    for at, length, element in timed:
        elements += [move(at - now), element] if at != now else [element]
        now = at + length
    voice[:0] = elements + [move(-now)] * bool(len(voice))


def _hide(rest: xml.Element) -> None:
    xml.remove_all(rest, "visible")
    rest.insert(0, xml.new("visible", "0"))


def _set_rests_aside(measure: xml.Element, number: int, way: cue_pitch.Pitching) -> None:
    """Show the rests that open a measure in the voice that the cue leaves, and clear of it.

    The first voice has to stay full, so its own are hidden. Shown there, a bar's rest would be
    moved by MuseScore as well, for any note within 4 sp of it.
    """
    rests, up = [], way.is_up(number)
    for element, at, length in voices.events(_voice(measure, 0)):
        if element.tag in ("Chord", "Tuplet"):
            break
        if element.tag == "Rest":
            rests.append((at, length, shown := deepcopy(element)))
            etree.strip_elements(shown, "eid", "visible", "offset", "Spanner", "Lyrics")
            if out := way.rests_out.get(Position(number, at)):
                out += shown.findtext("durationType") not in _FLAT_RESTS
                shown.append(xml.new("offset", x="0", y=str(out if up else -out)))
            _hide(element)
    _fill(_voice(measure, _LOWER if up else _UPPER), rests)


def _clear_later_voices(measure: xml.Element) -> None:
    """Leave a measure of rest one rest to show, though it had one for each of two voices."""
    for number, voice in enumerate(measure.iterchildren("voice")):
        for rest in voice.findall("Rest") if number and voice.find("Chord") is None else ():
            if number < _UPPER:
                _hide(rest)
            else:
                voice.remove(rest)


def _clef(kind: str) -> xml.Element:
    clef = xml.new("Clef")
    clef.extend(xml.new(f"{pitch}ClefType", kind) for pitch in ("concert", "transposing"))
    return clef


def _clefs_after(measures: list[xml.Element], measure: int) -> list[xml.Element]:
    """Find the clefs at the barline after a measure. A file may have them on either side."""
    ending = filter(is_trailing, measures[measure - 1].iter("Clef"))
    events = (e for m in measures[measure:][:1] for e in voices.events(_voice(m, 0)))
    return [*ending, *(e.element for e in events if e.element.tag == "Clef" and not e.at)]


def _may_change_clef(measures: list[xml.Element], first: int, end: int) -> bool:
    """Whether the player's own clef holds from the cue's start to its end."""
    # An excerpt has empty stand-ins for some measures, which could not undo a clef.
    if first == 1 or any(m.find("voice") is None for m in measures[first - 2 : end + 1]):
        return False
    outside = {*_clefs_after(measures, first - 1), *_clefs_after(measures, end)}
    return outside.issuperset(clef for m in measures[first - 1 : end] for clef in m.iter("Clef"))


def _change_clef(measures: list[xml.Element], first: int, end: int, clef: str, own: str) -> None:
    """Change the clef for a cue, and back before the player's next note."""
    if standing := _clefs_after(measures, first - 1):
        xml.remove_all(standing[0], "concertClefType", "transposingClefType")
        standing[0].extend(_clef(clef))
    else:
        _voice(measures[first - 2], 0).append(_clef(clef))
    voice = _voice(measures[end - 1], 0)
    notes = [event.at for event in voices.events(voice) if event.element.tag == "Chord"]
    if notes:
        put_at(measures[end - 1], notes[0], _clef(own))
    elif not _clefs_after(measures, end):
        voice.append(_clef(own))


def _label(words: str, octaves: int, moved: MoveCueLabel | None) -> xml.Element:
    label, sounds = xml.new("StaffText"), _SOUNDS.get(min(max(octaves, min(_SOUNDS)), max(_SOUNDS)))
    label.append(xml.new("size", TEXT_POINTS))
    if moved:
        label.append(xml.new("autoplace", "0"))
        label.append(xml.new("offset", x=f"{moved.x:g}", y=f"{moved.y:g}"))
    label.append(xml.new("text", f"{words} ({sounds})" if sounds else words))
    return label


def _run_on(cue: AddCue, reader: CueStaff) -> Fraction:
    """Give how far a cue goes into the measure of the entry: up to the player's first note."""
    entry, plays = cue.last + 1, activity_of(reader.music).plays
    if entry not in plays or cue.last in plays:
        return voices.ZERO
    if any(event.voice for event in reader.staff.measures[entry - 1].events):
        return voices.ZERO
    own = (s.measures[entry - 1] for s in reader.music.shown)
    begun = (e for m in own if not m.model for e in m.events if e.tuplets or e in m.played)
    until = min((event.at for event in begun), default=voices.ZERO)
    # The player's own change of clef would fall inside the cue.
    clefs = {reader.clef(Position(m, at)) for m, at in ((cue.last, voices.ZERO), (entry, until))}
    return until if len(clefs) == 1 else voices.ZERO


def _keep_accidentals(measure: xml.Element, reader: CueStaff, number: int) -> None:
    """Give the player's own notes their accidentals, for which the cue's must not stand in."""
    concert_pitch, seen = reader.music.concert_pitch, set[int]()
    for voice in measure.iterchildren("voice"):
        for event in voices.events(voice):
            key = reader.key(Position(number, event.at))
            for note in event.element.iterchildren("Note"):
                tpc = (not concert_pitch and note.findtext("tpc2")) or note.findtext("tpc")
                written = Pitch(voices.whole(note.findtext("pitch")), voices.whole(tpc))
                first = written.midi not in seen and note.find("Spanner[@type='Tie']/prev") is None
                if note.find("Accidental") is not None or (first and not written.is_in(key)):
                    show_accidental(note, concert_pitch=concert_pitch)
                seen.add(written.midi)


def _write(
    line: list[Quoted], measures: list[xml.Element], reader: CueStaff, way: cue_pitch.Pitching
) -> None:
    own = (reader.staff.measures[each.position.measure - 1] for each in line)
    taken = {event.voice for measure in own for event in measure.events if event.notes}
    spare = next((voice for voice in (1, _UPPER) if voice not in taken), _LOWER)
    for number, group in groupby(line, lambda each: each.position.measure):
        measure, quoted = measures[number - 1], list(group)
        _clear_later_voices(measure)
        if taken & {_UPPER, _LOWER}:
            voice = _voice(measure, spare)
        else:
            _set_rests_aside(measure, number, way)
            voice = _voice(measure, _UPPER if way.is_up(number) else _LOWER)
        xml.remove_all(voice, "Rest")
        if reader.staff.shows_keys:
            _keep_accidentals(measure, reader, number)
        _fill(voice, [(each.position.at, each.length, each.element) for each in quoted])


class _Written(NamedTuple):
    """A cue's notes as this player reads them. A search writes one cue into dozens of copies."""

    way: cue_pitch.Pitching
    # The XML of the elements, and when each is, how long it lasts and whether it is a note.
    markup: bytes
    timed: list[tuple[Position, Fraction, bool]]

    def line(self) -> list[Quoted]:
        each = zip(self.timed, xml.parse(self.markup), strict=True)
        return [Quoted(position, element, length) for (position, length, _), element in each]


@dataclass(frozen=True)
class _Quotation:
    cue: AddCue
    may_change_clef: bool

    def __call__(self, part: Document) -> _Written | None:
        assert part.full_score is not None
        cue, whole = self.cue, music_of(part.full_score)
        reader, source = CueStaff.of(music_of(part)), whole.instruments[cue.source - 1]
        staff = source.leading(cue.first, cue.last)
        if reader is None or staff is None:
            return None
        line = quote(staff, cue.first, cue.last, _run_on(cue, reader), sung=whole.has_lyrics)
        notes = [each for each in line if isinstance(each, QuotedNote)]
        for note in notes:  # The player's own octave line may run on through the rest.
            note.pitch = note.pitch.moved(Interval.octaves(-reader.staff.octaves.at(note.position)))
        drums = (reader.staff.held.at(note.position).drum is not None for note in notes)
        if source.unpitched or any(drums):
            way = cue_pitch.as_rhythm(notes, reader, crossed=source.unpitched)
        else:
            way = cue_pitch.pitch(notes, reader, may_change_clef=self.may_change_clef)
        for note in notes:
            side, other = ("up", "down") if way.is_up(note.position.measure) else ("down", "up")
            note.note.addprevious(xml.new("StemDirection", side))
            for curve in note.element.iter("Slur", "Tie"):  # They keep clear of the rests.
                at_head = note.slurred_at_head and curve.tag == "Slur"
                curve.append(xml.new("up", other if at_head else side))
        (voice := xml.new("voice")).extend(each.element for each in line)
        timed = [(each.position, each.length, isinstance(each, QuotedNote)) for each in line]
        return _Written(way, xml.serialise(voice), timed)


def _flip(line: list[Quoted], tag: str, way: cue_pitch.Pitching) -> None:
    field = "up" if tag == "Slur" else "direction"
    for each in line:
        for mark in each.element.iter(tag):
            was = mark.findtext(field, "up" if way.is_up(each.position.measure) else "down")
            xml.remove_all(mark, field)
            mark.append(xml.new(field, "down" if was == "up" else "up"))


def _pauses(voice: xml.Element) -> Iterator[tuple[xml.Element, Fraction, Fraction]]:
    """Yield each fermata over the rests that open a measure, with its rest's start and end."""
    pause = None
    for element, at, length in takewhile(lambda e: e.element.tag != "Chord", voices.events(voice)):
        if element.tag == "Fermata":
            pause = element
        elif element.tag == "Rest" and pause is not None:
            yield pause, at, at + length
            pause = None


def _held(whole: Music, first: Position, stop: Position) -> list[Position]:
    """Find when the music is held in a span: at each fermata of one staff, or else at the last."""
    staves = [
        sorted(
            {sign.position for sign in markings.fermatas(staff) if first <= sign.position < stop}
        )
        for staff in whole.staves
    ]
    return max(staves, key=lambda own: (len(own), own)) or [first]


def _move_pauses(line: list[Quoted], measures: list[xml.Element], whole: Music) -> None:
    """Put the fermata of each of the player's rests on each of the cue's notes that is held.

    Left on the rest, it would stand over whichever note happens to be there.
    """
    for number in sorted({each.position.measure for each in line}):
        for pause, start, end in list(_pauses(_voice(measures[number - 1], 0))):
            first, stop = Position(number, start), Position(number, end)
            own = [each for each in line if each.length and first <= each.position]
            begun = (
                [each for each in own if each.position <= at] for at in _held(whole, first, stop)
            )
            held = {notes[-1].position: notes[-1] for notes in begun if notes}
            if held:
                xml.remove(pause)
                xml.remove_all(pause, "placement", "eid")
                pause.append(xml.new("placement", "above"))
            for position, note in held.items():
                line.insert(line.index(note), Quoted(position, deepcopy(pause)))


def write_cue(score: xml.Element, part: Document, cue: AddCue, edits: Collection[object]) -> None:
    """Write a cue into the `<Score>` of a part, from the notes that the full score now has.

    `edits` are the part's, some of which may place the cue's marks.
    """
    reader, written = CueStaff.of(music_of(part)), part.derived(_Quotation(cue, True))
    if reader is None or written is None:
        return
    measures = outline.measures_of(score.findall("Staff")[reader.staff.number - 1])
    first, last = written.timed[0][0], written.timed[-1][0]
    if written.way.clef and not _may_change_clef(measures, first.measure, last.measure):
        written = part.derived(_Quotation(cue, False)) or written
    line, way = written.line(), written.way
    if way.clef:
        _change_clef(measures, first.measure, last.measure, way.clef, reader.clef(last))
    for flip in (each for each in among(edits, FlipInCue) if each.first == cue.first):
        _flip(line, flip.marks, way)
    moved = label_move(edits, cue)
    at = next(at for at, (_, _, is_note) in enumerate(written.timed) if is_note)
    line.insert(at, Quoted(line[at].position, _label(cue.label, way.octaves, moved)))
    assert part.full_score is not None
    _move_pauses(line, measures, music_of(part.full_score))
    _write(line, measures, reader, way)
