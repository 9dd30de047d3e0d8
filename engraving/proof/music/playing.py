"""Finds what an instrument cannot play: notes beyond its range, and chords beyond its player."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, permutations
from statistics import median
from typing import NamedTuple, TypeVar

from castoff.engraving.music import markings
from castoff.engraving.music.catalogue import WINDS, InstrumentType
from castoff.engraving.music.identity import meanings_of, names_in
from castoff.engraving.music.notes import Note
from castoff.engraving.music.pitch import Interval, Pitch
from castoff.engraving.music.reading import Instrument
from castoff.engraving.music.staff import Staff
from castoff.engraving.music.strokes import Stroke
from castoff.engraving.music.tracks import has_a_tracks_name, is_named
from castoff.engraving.proof.findings import Severity
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.remarks import Remark, at_a_place, bars

T = TypeVar("T")

# Faults this many bars apart are one passage, and so many passages have one cause.
_NEAR, _MANY = 4, 3
# A keyswitch lies under C2, and at least this many semitones under the instrument or its line.
_KEYSWITCHES, _UNDER_THE_RANGE, _UNDER_THE_LINE = 36, 12, 24
# A singer's limits are a matter of opinion, to within so many semitones.
_A_VOICES_LEEWAY = 2
# How many semitones of a string one hand spans, by the length of the string.
_SPANS = {"Violin": 9, "Viola": 8, "Cello": 7}
_A_CHOICE = re.compile(r"\b(?:opt|optional|ossia|ad lib)\b", re.IGNORECASE)


class _Beyond(NamedTuple):
    stroke: Stroke
    note: Note
    kind: InstrumentType | None
    # In semitones, and negative if it is too low.
    by: int


def _passages(found: Sequence[tuple[Stroke, T]]) -> list[list[tuple[Stroke, T]]]:
    runs: list[list[tuple[Stroke, T]]] = []
    for each in found:
        if not runs or each[0].measure - runs[-1][-1][0].measure > _NEAR:
            runs.append([])
        runs[-1].append(each)
    return runs


def _elsewhere(copy: Copy, runs: Sequence[Sequence[tuple[Stroke, T]]]) -> str:
    later = bars(copy.music, runs[1][0][0].measure)
    return f" The same goes for {len(runs) - 1} more places, from {later}."


def _octave(kind: InstrumentType, pitches: Sequence[int]) -> int:
    """Give the semitones by which a staff that leaves its octave unsaid is taken to sound."""
    low, high = (pitch.midi for pitch in kind.professional)
    shifts = {0, *(each.semitones for each in kind.transpositions if not each.fifths)}
    shifts |= {-12, 12} if kind.family == "voice" else set()
    outside = {by: sum(not low <= pitch + by <= high for pitch in pitches) for by in shifts}
    best = min(shifts, key=lambda by: (outside[by], abs(by)))
    return best if outside[0] > max(2, len(pitches) / 20) else 0


def _with_fellow_voices(kind: InstrumentType, instrument: Instrument) -> InstrumentType:
    """Give a staff such as "Tenor/Bass" the range of both its voices."""
    named = (
        meaning.type for n in names_in(instrument.name.plain)[1:] for meaning in meanings_of(n)
    )
    voices = [each for each in (kind, *named) if each.family == kind.family == "voice"]
    if not voices[1:]:
        return kind
    amateur = sorted(pitch for each in voices for pitch in each.amateur)
    professional = sorted(pitch for each in voices for pitch in each.professional)
    return replace(
        kind,
        name="Section",
        amateur=(amateur[0], amateur[-1]),
        professional=(professional[0], professional[-1]),
    )


def _beyond(copy: Copy, staff: Staff) -> Iterator[_Beyond]:
    def in_hand(stroke: Stroke) -> InstrumentType | None:
        return (staff.held.at(stroke.position) if staff.held.changes else staff.held.first).type

    for kind, together in groupby(copy.strokes.on[staff].strokes, in_hand):
        notes = [(stroke, note) for stroke in together for note in stroke.notes]
        pitches = [note.sounding.midi for _, note in notes]
        if not notes:
            continue
        if kind is None or not kind.professional:
            floor = min(_KEYSWITCHES, median(pitches) - _UNDER_THE_LINE)
            sequenced = has_a_tracks_name(copy.music.owner(staff.number))
            low = (each for each in notes if sequenced and each[1].sounding.midi < floor)
            yield from (_Beyond(*each, None, -_UNDER_THE_RANGE) for each in low)
            continue
        kind = _with_fellow_voices(kind, copy.music.owner(staff.number))
        lowest, highest = (pitch.midi for pitch in getattr(kind, copy.level))
        if lowest <= min(pitches) and max(pitches) <= highest:
            continue
        octave = _octave(kind, pitches)
        for stroke, note in notes:
            pitch = note.sounding.midi + octave
            by = min(pitch - lowest, 0) or max(pitch - highest, 0)
            # In the bass clef, horns used to be written an octave too low.
            old = -12 <= by < 0 and kind.kin == "horn"
            if by and not (old and staff.clefs.at(stroke.position).written == "F"):
                yield _Beyond(stroke, note, kind, by)


def _is_a_keyswitch(found: _Beyond) -> bool:
    return found.by <= -_UNDER_THE_RANGE and found.note.sounding.midi < _KEYSWITCHES


def _of_a_range(copy: Copy, instrument: Instrument, worst: _Beyond) -> tuple[Severity, str]:
    _, note, kind, by = worst
    if kind is None or (_is_a_keyswitch(worst) and has_a_tracks_name(instrument)):
        return "warning", (
            f"{note.sounding.name} lies far under the rest of the line. Is it a sampler's "
            "keyswitch? Delete it in MuseScore."
        )
    limit: Pitch = getattr(kind, copy.level)[by > 0]
    up = Interval(note.written.step - note.sounding.step, note.written.midi - note.sounding.midi)
    written = "written " if up.fifths else ""
    # A staff that leaves its octave unsaid was compared in another.
    limit = limit.moved(Interval.octaves((note.sounding.midi - by - limit.midi) // 12))
    pitch, limit = (note.written, limit.moved(up)) if written else (note.sounding, limit)
    whose = f"{'an amateur' if copy.level == 'amateur' else 'the'} {kind.name.lower()}'s"
    said = (
        f"{written}{pitch.name} is {'above' if by > 0 else 'below'} {whose} "
        f"{'highest' if by > 0 else 'lowest'} note, {limit.name}. Is it in the wrong octave, or "
        "the wrong part?"
    )
    if kind.family == "voice" and abs(by) <= _A_VOICES_LEEWAY and copy.level == "professional":
        return "note", said
    if not is_named(instrument):
        return "note", said
    # Only where the instrument itself ends is there no doubt.
    ends = kind.family == "woodwind" or kind.kin == "violin"
    impossible = ends and note.sounding.midi < kind.professional[0].midi - (not kind.strings)
    return "error" if impossible and not instrument.name.doubles else "warning", said


def out_of_range(copy: Copy) -> Iterator[Remark]:
    """Report each passage that goes beyond the instrument in hand, at the players' level."""
    for instrument in copy.players:
        found = [(b.stroke, b) for staff in instrument.audible for b in _beyond(copy, staff)]
        found.sort(key=lambda each: each[0].start)
        for low in (True, False):
            runs = _passages([each for each in found if (each[1].by < 0) == low])
            many = len(runs) > _MANY
            for run in runs[:1] if many else runs:
                worst = max((each for _, each in run), key=lambda each: abs(each.by))
                severity, said = _of_a_range(copy, instrument, worst)
                if many:  # Then the staff is more likely for another instrument than it says.
                    said += _elsewhere(copy, runs)
                    severity = "warning" if severity == "error" else severity
                here, subject = worst.stroke.position, "low" if low else "high"
                yield at_a_place(
                    copy.music, "out_of_range", severity, instrument, here, said, None, subject
                )


def _can_be_stopped(pitches: Sequence[int], kind: InstrumentType) -> bool:
    """Whether each note can have a string of its own, within the reach of one hand."""
    for strings in permutations(kind.strings, len(pitches)):
        stops = [pitch - string.midi for pitch, string in zip(pitches, strings, strict=True)]
        fingered = [stop for stop in stops if stop]
        if min(stops) >= 0 and max(stops) - min(fingered, default=0) <= _SPANS[kind.name]:
            return True
    return False


def _stops(copy: Copy, instrument: Instrument, staff: Staff) -> Iterator[tuple[Stroke, str]]:
    kind = instrument.type
    assert kind is not None
    for stroke in copy.strokes.on[staff].strokes:
        if len(stroke.notes) < 2 or len(stroke.notes) < len(stroke.chord.notes):
            continue
        pitches = sorted({note.sounding.midi for note in stroke.notes})
        # A note under the lowest string is out of range, and reported as that.
        if pitches[0] < kind.strings[0].midi or _can_be_stopped(pitches, kind):
            continue
        if not staff.state_at(stroke.position).divided:
            why = "no hand can stop them together"
            if pitches[1] < kind.strings[1].midi:
                why = f"two of them can only be on the {kind.strings[0].name[0]} string"
            yield stroke, why


def _is_one_wind_player(instrument: Instrument) -> bool:
    name, kind = instrument.name, instrument.type
    if kind is None or kind.family not in WINDS or instrument.staves[1:]:
        return False
    # An "a 2" on the staff of a "Flute 1" may be left over from a shared one.
    several = any(
        d.divided or ((d.plays or d.whose) and not name.numbers)
        for _, d in instrument.staves[0].directions()
        if d.plays != "solo"
    )
    chordal = kind.kin in ("harmonica", "bagpipes")
    return not (several or chordal or name.is_plural or instrument.name.numbers[1:])


def unplayable(copy: Copy) -> Iterator[Remark]:
    """Report a chord for one wind player, and a stop that no string player can hold."""
    for instrument, own in copy.players.items():
        staff, found = instrument.audible[0], list[tuple[Stroke, str]]()
        if instrument.type and instrument.type.name in _SPANS and not instrument.name.doubles:
            found, ask = (
                list(_stops(copy, instrument, staff)),
                "Is a note wrong, or a div. missing?",
            )
        elif _is_one_wind_player(instrument):
            choices = {s.measure for s in markings.texts(staff) if _A_CHOICE.search(s.text)}
            chords = (
                s
                for s in own.strokes
                if s.notes[1:] and not (s.chord.small or s.measure in choices)
            )
            if instrument.type and instrument.type.kin == "tuba":  # Its players pick an octave.
                chords = (s for s in chords if len({n.sounding.midi % 12 for n in s.notes}) > 1)
            found = [(stroke, "the staff is for one player") for stroke in chords]
            ask = "Is one a stray, or is a div. missing?"
        runs = _passages(found)
        # A section divides without being told to, and so does a band that has chords throughout.
        alone = not copy.is_large if instrument.family == "strings" else len(found) < 3
        many = len(runs) > _MANY
        for run in runs[:1] if many else runs:
            stroke, why = run[0]
            notes = " and ".join(note.written.name for note in stroke.notes[:6])
            said = f"{notes} are written as a chord, but {why}. {ask}"
            said += _elsewhere(copy, runs) if many else ""
            severity: Severity = "warning" if alone and not many else "note"
            yield at_a_place(copy.music, "unplayable", severity, instrument, stroke.position, said)
