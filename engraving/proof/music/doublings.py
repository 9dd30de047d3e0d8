"""Finds a note that leaves a line which two or more other staves double.

    Flute    c d e f  g a g       Each note is filed under the two before it, and under the two
    Oboe     c d e f  g a g       after. Lines that meet in one file are the same line there, and
    Violin   c d e F♯ g a g       one that has another note than the rest is odd.

Composers do vary a doubling, but then with a note of the harmony. So a warning needs a note that
nobody else sounds, that makes no chord, and that rubs against the one which the others play.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from castoff.engraving.music.notes import Note
from castoff.engraving.music.pitch import Interval, Pitch
from castoff.engraving.music.reading import Instrument
from castoff.engraving.music.staff import Staff
from castoff.engraving.music.strokes import Stroke
from castoff.engraving.proof.findings import Severity
from castoff.engraving.proof.music import harmony
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.remarks import Remark, at_a_place, names

# How many notes two lines share around a place: for a doubling at all, for one that is no accident,
# and as many as are counted on each side.
_SHORT, _LONG, _FAR = 4, 6, 12
# Lines that share fewer different pitches than this only share a chord.
_A_TUNE = 3


@dataclass(eq=False)
class _Line:
    """The upper or the lower notes of one voice."""

    instrument: Instrument
    staff: Staff
    strokes: list[Stroke]
    notes: list[Note]
    # When each note starts, and its pitch class.
    steps: list[tuple[int, int]]


_Place = tuple[_Line, int]


class _Departure(NamedTuple):
    line: _Line
    at: int
    # Those that keep to the line, and how many notes the nearest shares before and after.
    models: list[_Place]
    before: int
    after: int

    @property
    def right(self) -> Pitch:
        line, at = self.models[0]
        return line.notes[at].sounding

    @property
    def shape(self) -> Hashable:
        """What is the same where its passage comes again with the same departure."""
        around = self.line.steps[max(self.at - 1, 0) : self.at + 2]
        return self.line.staff, *(pitch for _, pitch in around), self.right.midi % 12


def _lines(copy: Copy) -> Iterator[_Line]:
    # Timpani have few pitches, and leave a line whenever it leaves them.
    tuneful = (each for each in copy.players if not (each.type and each.type.kin == "timpani"))
    for instrument, staff in ((each, staff) for each in tuneful for staff in each.audible):
        voices = defaultdict(list)
        for stroke in copy.strokes.on[staff].strokes:
            if stroke.struck and stroke.notes:
                voices[stroke.chord.voice].append(stroke)
        for strokes in voices.values():
            for side in (-1, 0) if any(stroke.notes[1:] for stroke in strokes) else (0,):
                notes = [stroke.notes[side] for stroke in strokes]
                steps = [(s.start, s.notes[side].sounding.midi % 12) for s in strokes]
                yield _Line(instrument, staff, strokes, notes, steps)


def _shared(one: _Place, other: _Place) -> tuple[int, int]:
    """Count the notes that two lines share just before a place, and just after."""
    (a, i), (b, j) = one, other
    before, after = 0, 0
    while before < min(i, j, _FAR) and a.steps[i - before - 1] == b.steps[j - before - 1]:
        before += 1
    most = min(len(a.steps) - i - 1, len(b.steps) - j - 1, _FAR)
    while after < most and a.steps[i + after + 1] == b.steps[j + after + 1]:
        after += 1
    return before, after


def _candidates(lines: Sequence[_Line]) -> Iterator[_Place]:
    """Yield each note that is alone in a file where several others agree."""
    files: dict[Hashable, list[_Place]] = defaultdict(list)
    for line in lines:
        for at, (a, b, c) in enumerate(
            zip(line.steps, line.steps[1:], line.steps[2:], strict=False)
        ):
            files[a[0], b, c].append((line, at))
            files[a, b, c[0]].append((line, at + 2))
    for places in (each for each in files.values() if len(each) > 2):
        by_class = defaultdict(list)
        for line, at in places:
            by_class[line.steps[at][1]].append((line, at))
        if len(by_class) > 1 and any(own[1:] for own in by_class.values()):
            for own in by_class.values():
                yield from own if own[0][0].staff is own[-1][0].staff else ()


def _departure(lines: Sequence[_Line], place: _Place) -> _Departure | None:
    line, at = place
    time, own = line.steps[at]
    fellows: dict[int, list[tuple[tuple[int, int], _Place]]] = defaultdict(list)
    for other in (each for each in lines if each.staff is not line.staff):
        i = bisect_left(other.steps, (time, 0))
        together = i < len(other.steps) and other.steps[i][0] == time
        if together and sum(shared := _shared(place, (other, i))) >= _SHORT:
            fellows[other.steps[i][1]].append((shared, (other, i)))
    # Where another staff has this note in this line, the score says both things twice.
    company = max((sum(shared) for shared, _ in fellows.pop(own, ())), default=0)
    agreeing = (each for each in fellows.values() if len({o.staff for _, (o, _) in each}) > 1)
    if not (models := max(agreeing, key=lambda each: max(sum(n) for n, _ in each), default=[])):
        return None
    before, after = max((shared for shared, _ in models), key=lambda n: (min(n) > 0, sum(n)))
    around = line.steps[at - before : at] + line.steps[at + 1 : at + 1 + after]
    if 2 * company >= before + after or len({pitch for _, pitch in around}) < _A_TUNE:
        return None
    return _Departure(line, at, [model for _, model in models], before, after)


def _expected(note: Note, model: Pitch) -> Pitch:
    """Give the model's note in the octave, and the transposition, that this player reads."""
    near = model.moved(Interval.octaves(round((note.sounding.midi - model.midi) / 12)))
    up = note.written.midi - note.sounding.midi, note.written.tpc - note.sounding.tpc
    return Pitch(near.midi + up[0], near.tpc + up[1])


def _severity(copy: Copy, found: _Departure, expected: Pitch) -> Severity | None:
    stroke, note = found.line.strokes[found.at], found.line.notes[found.at]
    if any((each.sounding.midi - found.right.midi) % 12 == 0 for each in stroke.notes):
        return None
    apart, alone = abs(expected.midi - note.written.midi), harmony.is_alone(copy, stroke, note)
    inside, long = min(found.before, found.after) > 0, found.before + found.after >= _LONG
    if apart > harmony.RUB:
        return "note" if alone and inside else None
    if not alone:
        return "note" if long and inside else None
    held = any(line.strokes[at].end == stroke.end for line, at in found.models)
    sure = held and inside and long and not harmony.makes_a_chord(copy, stroke, note)
    return "warning" if sure else "note"


def odd_in_doublings(copy: Copy) -> Iterator[Remark]:
    """Report each note that departs from the lines that it doubles."""
    lines = list(_lines(copy))
    places = dict.fromkeys(_candidates(lines))
    found = [each for place in places if (each := _departure(lines, place))]
    distinct = {(each.shape, each.line.steps[each.at]) for each in found}
    times = Counter(shape for shape, _ in distinct)
    for each in found:
        stroke, note = each.line.strokes[each.at], each.line.notes[each.at]
        expected = _expected(note, each.right)
        if severity := _severity(copy, each, expected):
            others = names(line.instrument for line, _ in each.models)
            said = (
                f"{note.written.name} on beat {copy.music.beat(stroke.position):g} leaves the line "
                f"that it doubles with {others}. Should it be {expected.name}?"
            )
            # What is written the same way twice is probably meant.
            severity = severity if times[each.shape] == 1 else "note"
            who = each.line.instrument
            yield at_a_place(copy.music, "odd_note", severity, who, stroke.position, said)
