"""Finds a note that clashes with the chord which the other staves strike.

    Oboe, Viola    g  g  g        It needs no doubling and no repetition, so it finds a slip in a
    Clarinet 2     g♭ g♭ g♭       part that only fills the harmony. Either the others have its
                                  letter with another accidental, or it is foreign to their chord.

A passing note, a suspension or an appoggiatura clashes too. Those move by step, or are held over.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from castoff.engraving import words
from castoff.engraving.music.notes import Note
from castoff.engraving.music.reading import Instrument
from castoff.engraving.music.strokes import QUARTER, Stroke
from castoff.engraving.proof.findings import Severity
from castoff.engraving.proof.music import harmony
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.lines import as_written
from castoff.engraving.proof.music.remarks import Remark, at_a_place, names

# On the line of fifths, from a note to the same letter with one accidental more.
_AN_ACCIDENTAL = 7
_EIGHTH = QUARTER // 2
# So many others make a chord that is meant to be whole, and so many a tutti.
_A_CHORD, _A_TUTTI = 7, 12
# A player's clashes on one note are one finding, if there are so many in a movement.
_OFTEN = 4


class _Lone(NamedTuple):
    """A note that nobody else has, as it is struck."""

    stroke: Stroke
    note: Note
    # What the others strike with it.
    others: list[tuple[Instrument, Stroke]]
    # Whether its player has just had it, and whether they leave it by a step.
    prepared: bool
    resolves: bool


_Struck = dict[int, list[tuple[Instrument, Stroke]]]


def _lone_notes(copy: Copy, instrument: Instrument, struck: _Struck) -> Iterator[_Lone]:
    own = copy.players[instrument]
    for stroke in (each for each in own.strokes if each.struck):
        others = [each for each in struck[stroke.start] if each[0] is not instrument]
        theirs = {note.sounding.midi % 12 for _, each in others for note in each.notes}
        for note in stroke.notes if others[1:] else ():
            midi = note.sounding.midi
            if midi % 12 in theirs or not harmony.is_alone(copy, stroke, note):
                continue
            before = own.sounding(stroke.start - 1) or own.sounding(stroke.start - _EIGHTH - 1)
            after = own.between(stroke.end, stroke.end + QUARTER)[:1]
            prepared = any((n.sounding.midi - midi) % 12 == 0 for s in before for n in s.notes)
            steps = (abs(n.sounding.midi - midi) for s in after for n in s.notes)
            yield _Lone(stroke, note, others, prepared, any(0 < n <= harmony.RUB for n in steps))


def _other_accidental(copy: Copy, lone: _Lone) -> tuple[bool, str] | None:
    """Say that several have this letter with another accidental, and whether that is sure."""
    stroke, note = lone.stroke, lone.note
    against = {
        instrument: other
        for instrument, each in lone.others
        if each.end <= stroke.end
        for other in each.notes
        if abs(other.sounding.tpc - note.sounding.tpc) == _AN_ACCIDENTAL
    }
    if len(against) < 2:
        return None
    expected = as_written(note, next(iter(against.values())).sounding)
    passes = lone.resolves and stroke.end - stroke.start <= QUARTER
    # Two that double each other may have one slip between them.
    or_theirs = ", or is the slip theirs" * (len(against) == 2)
    return not passes, (
        f"clashes with {names(against)}, who have that note with another accidental. Should it "
        f"be {expected.name}{or_theirs}?"
    )


def _foreign(copy: Copy, lone: _Lone) -> tuple[bool, str] | None:
    """Say that it is no part of the triad or seventh that many have, and whether that is sure."""
    stroke, note, length = lone.stroke, lone.note, lone.stroke.end - lone.stroke.start
    along = {who for who, each in lone.others if -_EIGHTH <= each.end - stroke.end <= QUARTER}
    if lone.prepared or lone.resolves or length < _EIGHTH or len(along) < _A_CHORD:
        return None
    chord = harmony.beside(copy, stroke, note)
    if not any(chord <= each for each in harmony.CHORDS):
        return None
    if harmony.makes_a_chord(copy, stroke, note) or len(chord) == 1:
        return None
    sure = len(along) >= _A_TUTTI and length >= QUARTER and chord in harmony.TRIADS
    return sure, f"is foreign to the chord that {len(along)} others strike. Is it right?"


def _clashes(copy: Copy, instrument: Instrument, struck: _Struck) -> Iterator[Remark]:
    found: dict[object, dict[int, Remark]] = defaultdict(dict)
    for lone in _lone_notes(copy, instrument, struck):
        if verdict := _other_accidental(copy, lone) or _foreign(copy, lone):
            here, (sure, said) = lone.stroke.position, verdict
            # Early timpani keep their tuning through any chord, and a chart's has a ♯9.
            chart = any(s.measures[here.measure - 1].has_chord_symbols for s in copy.music.staves)
            sure &= instrument.family != "percussion" and not chart
            severity: Severity = "warning" if sure else "note"
            said = f"{lone.note.written.name} on beat {copy.music.beat(here):g} {said}"
            remark = at_a_place(copy.music, "odd_note", severity, instrument, here, said)
            found[copy.movement(here.measure), lone.note.sounding].setdefault(here.measure, remark)
    for own in found.values():
        first = own[min(own)]
        if len(own) < _OFTEN:
            yield from own.values()
        else:
            numbers = [copy.music.number(measure) for measure in sorted(own)[1:]]
            again = f"It clashes in bars {words.ranges(numbers)} too."
            yield replace(first, message=f"{first.message} {again}")


def clashing_notes(copy: Copy) -> Iterator[Remark]:
    """Report each such note, once in a bar."""
    struck: _Struck = defaultdict(list)
    for instrument, own in copy.players.items():
        for stroke in (each for each in own.strokes if each.struck):
            struck[stroke.start].append((instrument, stroke))
    for instrument in copy.players:
        yield from _clashes(copy, instrument, struck)
