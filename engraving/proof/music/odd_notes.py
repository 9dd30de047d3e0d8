"""Finds a wrong note by what the score says twice: a doubled line, or a passage that comes again.

    Flute    c d e f g a g        Each note is looked up by its neighbours: their times and pitches,
    Oboe     c d e f g a g        without its own. Lines that meet under one such key are the same
    Violin   c d e F♯ g a g       line there, and one that has another note than the rest is odd.

Composers do vary a doubling, but then with a note of the harmony. So a warning needs a note that
nobody else sounds, and that rubs against the one which the others play.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from castoff.engraving.music.notes import Note
from castoff.engraving.music.pitch import Interval, Pitch
from castoff.engraving.music.reading import Instrument
from castoff.engraving.music.staff import Staff
from castoff.engraving.music.strokes import Stroke
from castoff.engraving.proof.findings import Severity
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.remarks import Remark, at_a_place, bars, names

# How many neighbours before and after a note must agree. The uneven ones reach a phrase's ends.
_WINDOWS = ((2, 2), (4, 0), (0, 4), (3, 1), (1, 3))
# With so many agreeing around it, and some on each side, the doubling is no accident.
_LONG, _FAR = 6, 12
# In semitones: a note this near to the right one is a slip, and clashes with it.
_RUB = 2
# A passage that comes again must have so many notes in common, in its bar and those beside it.
_PASSAGE = 12


class _Line(NamedTuple):
    """The upper or lower notes of one voice."""

    instrument: Instrument
    staff: Staff
    strokes: list[Stroke]
    notes: list[Note]
    # Of each note: when it starts, and its pitch class.
    times: tuple[int, ...]
    classes: tuple[int, ...]


_Place = tuple[_Line, int]


def _lines(copy: Copy) -> Iterator[_Line]:
    for instrument in copy.players:
        # Drums have few pitches, and leave a line whenever it leaves them.
        for staff in (
            () if instrument.type and instrument.type.kin == "timpani" else instrument.audible
        ):
            voices = defaultdict(list)
            for stroke in copy.strokes.on[staff].strokes:
                if stroke.struck and stroke.notes:
                    voices[stroke.chord.voice].append(stroke)
            for strokes in voices.values():
                times = tuple(stroke.start for stroke in strokes)
                for side in (-1, 0) if any(stroke.notes[1:] for stroke in strokes) else (0,):
                    notes = [stroke.notes[side] for stroke in strokes]
                    classes = tuple(note.sounding.midi % 12 for note in notes)
                    yield _Line(instrument, staff, strokes, notes, times, classes)


def _agreement(one: _Place, other: _Place) -> tuple[int, int]:
    """Count the notes that two lines share just before a place, and just after."""
    (a, i), (b, j) = one, other

    def count(way: int) -> int:
        for n in range(1, _FAR + 1):
            x, y = i + n * way, j + n * way
            inside = 0 <= x < len(a.times) and 0 <= y < len(b.times)
            if not inside or a.times[x] != b.times[y] or a.classes[x] != b.classes[y]:
                return n - 1
        return _FAR

    return count(-1), count(1)


def _sounded(copy: Copy, stroke: Stroke, note: Note) -> bool:
    """Whether any other note has this one's pitch class while it starts."""
    pitch = note.sounding.midi
    return any(
        (other.sounding.midi - pitch) % 12 == 0 and (each is not stroke or other is not note)
        for own in copy.players.values()
        for each in own.sounding(stroke.start)
        for other in each.notes
    )


def _expected(note: Note, model: Pitch) -> Pitch:
    """Give the model's note in the octave, and the transposition, that this player reads."""
    near = model.moved(Interval.octaves(round((note.sounding.midi - model.midi) / 12)))
    up = note.written.midi - note.sounding.midi, note.written.tpc - note.sounding.tpc
    return Pitch(near.midi + up[0], near.tpc + up[1])


def _departures(copy: Copy, lines: Sequence[_Line]) -> Iterator[tuple[_Place, list[_Place]]]:
    """Yield each note that leaves a doubled line, with the places of those that keep to it."""
    together: dict[int, list[_Place]] = defaultdict(list)
    for line in lines:
        for at, time in enumerate(line.times):
            together[time].append((line, at))
    for places in together.values():
        by_class: dict[int, list[_Place]] = defaultdict(list)
        for place in places if len(places) > 2 else ():
            by_class[place[0].classes[place[1]]].append(place)
        models = [own for own in by_class.values() if own[0][0].staff is not own[-1][0].staff]
        for pitch_class, own in by_class.items() if models else ():
            # Only a few can be alone in their line, and the rest need not be looked at.
            for place in own if own[0][0].staff is own[-1][0].staff or len(own) <= 4 else ():
                for model in models:
                    if model is not own and (same := _doubling(place, model)):
                        if not _doubling(
                            place, [p for p in own if p[0].staff is not place[0].staff], 1
                        ):
                            yield place, same


def _doubling(place: _Place, others: Sequence[_Place], least: int = 2) -> list[_Place]:
    """Pick out the lines that are this one around a place, if they are on `least` staves."""
    line, at = place
    before, after = line.classes[at - 1], line.classes[(at + 1) % len(line.classes)]
    same = [
        (other, i)
        for other, i in others
        if other.classes[i - 1] == before or other.classes[(i + 1) % len(other.classes)] == after
        if other.staff is not line.staff and sum(_agreement(place, (other, i))) >= 4
    ]
    return same if len({other.staff for other, _ in same}) >= least else []


def _in_doublings(copy: Copy, lines: Sequence[_Line]) -> Iterator[Remark]:
    found = []
    for place, same in _departures(copy, lines):
        (line, at), (model, i) = place, same[0]
        stroke, note, right = line.strokes[at], line.notes[at], model.notes[i].sounding
        expected = _expected(note, right)
        before, after = max(
            (_agreement(place, other) for other in same), key=lambda n: (min(n) > 0, sum(n))
        )
        around = line.classes[max(at - before, 0) : at] + line.classes[at + 1 : at + 1 + after]
        has_it = any((n.sounding.midi - right.midi) % 12 == 0 for n in stroke.notes)
        if has_it or len({*around}) < 3 or _sounded(copy, stroke, note):
            continue
        rubs = abs(expected.midi - note.written.midi) <= _RUB
        if not rubs and not (before and after):
            continue
        held = all(other.strokes[j].end == stroke.end for other, j in same)
        sure = rubs and held and before + after >= _LONG and min(before, after) > 0
        # What tells the same departure, where its passage comes again.
        again = line.staff, line.classes[max(at - 1, 0) : at + 2], right.midi % 12
        found.append((place, same, expected, sure, again))
    times = defaultdict(set)
    for (line, at), _, _, _, again in found:
        times[again].add(line.times[at])
    for (line, at), same, expected, sure, again in found:
        said = (
            f"{line.notes[at].written.name} on beat {copy.music.beat(line.strokes[at].position):g} "
            f"leaves the line that it doubles with {names(other.instrument for other, _ in same)}, "
            f"and nobody else has that note. Should it be {expected.name}?"
        )
        yield _remark(
            copy, line.instrument, line.strokes[at], sure and len(times[again]) == 1, said
        )


def _remark(copy: Copy, instrument: Instrument, stroke: Stroke, sure: bool, said: str) -> Remark:
    severity: Severity = "warning" if sure else "note"
    return at_a_place(copy.music, "odd_note", severity, instrument, stroke.position, said)


class _Bars:
    """Each staff's bars, as numbers that are equal where the notes are."""

    def __init__(self, copy: Copy) -> None:
        numbers: dict[Hashable, int] = {(): 0}
        self.notes: dict[Staff, dict[int, list[tuple[Stroke, Note]]]] = {}
        self.kinds: dict[Staff, dict[int, int]] = {}
        self.shapes: dict[Staff, dict[int, tuple[tuple[int, int, int], ...]]] = {}
        barlines = copy.strokes.barlines
        for staff in (staff for each in copy.players for staff in each.audible):
            own = self.notes[staff] = defaultdict(list)
            for stroke in copy.strokes.on[staff].strokes:
                for note in stroke.notes:
                    own[stroke.measure].append((stroke, note))
            self.shapes[staff] = {
                m: tuple(
                    (s.start - barlines[m - 1], s.end - s.start, n.sounding.midi) for s, n in notes
                )
                for m, notes in own.items()
            }
            self.kinds[staff] = {
                m: numbers.setdefault(shape, len(numbers))
                for m, shape in self.shapes[staff].items()
            }


def _in_repetitions(copy: Copy) -> Iterator[Remark]:
    """Compare bars in which all the other staves, and this one's bars on each side, are the same."""
    read, music = _Bars(copy), copy.music
    columns = {m: tuple(kinds.get(m, 0) for kinds in read.kinds.values()) for m in music.bars}
    for row, (staff, kinds) in enumerate(read.kinds.items()):
        settings: dict[Hashable, dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
        for m, kind in kinds.items():
            setting = columns[m][:row], columns[m][row + 1 :], kinds.get(m - 1), kinds.get(m + 1)
            settings[setting][kind].append(m)
        for versions in (each for each in settings.values() if len(each) == 2):
            (odd, *more), usual = sorted(versions.values(), key=len)
            ours, theirs = read.shapes[staff][odd], read.shapes[staff][usual[0]]
            if more or [each[:2] for each in ours] != [each[:2] for each in theirs]:
                continue
            differing = [at for at, (a, b) in enumerate(zip(ours, theirs, strict=True)) if a != b]
            near = (len(shapes.get(odd + by, ())) for shapes in read.shapes.values() for by in (0,))
            beside = sum(len(read.shapes[staff].get(odd + by, ())) for by in (-1, 1))
            if len(differing) != 1 or sum(near) + beside < _PASSAGE:
                continue
            (stroke, note), (other, model) = (
                read.notes[staff][m][differing[0]] for m in (odd, usual[0])
            )
            apart = abs(note.sounding.midi - model.sounding.midi)
            alone = not _sounded(copy, stroke, note)
            if not usual[
                1:
            ]:  # Then either may be the wrong one: it is the one outside the harmony.
                if not alone and not _sounded(copy, other, model):
                    (odd, *usual), alone = (usual[0], odd), True
                    (stroke, note), (other, model) = (other, model), (stroke, note)
                elif not _sounded(copy, other, model):
                    alone = alone and apart == 1
            if apart % 12 and alone:
                where = " and ".join(bars(music, m) for m in usual[:2])
                said = (
                    f"{note.written.name} on beat {music.beat(stroke.position):g} is the only note "
                    f"of this bar, on any staff, that differs from {where}. Should it be "
                    f"{model.written.name}, as it is there?"
                )
                sure = bool(usual[1:]) and apart <= _RUB and not stroke.chord.syllables
                yield _remark(copy, music.owner(staff.number), stroke, sure, said)


def odd_note(copy: Copy) -> Iterator[Remark]:
    """Report each note that departs from its doublings, or from its passage's other appearances."""
    found = [*_in_doublings(copy, list(_lines(copy))), *_in_repetitions(copy)]
    surest_last = sorted(reversed(found), key=lambda remark: remark.severity == "warning")
    return iter({(r.instrument, r.measure, r.at): r for r in surest_last}.values())
