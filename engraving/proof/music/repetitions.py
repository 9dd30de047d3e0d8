"""Finds the one note by which a bar differs from its other appearances.

Two bars are one passage if every other staff has the same notes in both, and this staff has the
same bars on each side. A variation changes more than that.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence

from castoff.engraving.music.notes import Note
from castoff.engraving.music.staff import Staff
from castoff.engraving.music.strokes import Stroke
from castoff.engraving.proof.findings import Severity
from castoff.engraving.proof.music import harmony
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.remarks import Remark, at_a_place, bars

# With fewer notes in common, in the bar and those beside it, two bars are alike by chance.
_A_PASSAGE = 12


class _Bars:
    """One staff's bars. Those that have the same notes have the same number."""

    def __init__(self, copy: Copy, staff: Staff) -> None:
        self.staff, barlines = staff, copy.strokes.barlines
        self.notes: dict[int, list[tuple[Stroke, Note]]] = {}
        for stroke in copy.strokes.on[staff].strokes:
            self.notes.setdefault(stroke.measure, []).extend([(stroke, n) for n in stroke.notes])
        # Each note's time, length and pitch.
        self.shapes = {
            m: tuple(
                [(s.start - barlines[m - 1], s.end - s.start, n.sounding.midi) for s, n in own]
            )
            for m, own in self.notes.items()
        }
        known: dict[Hashable, int] = {}
        self.numbers = {m: known.setdefault(own, len(known)) for m, own in self.shapes.items()}

    def only_difference(self, one: int, other: int) -> int | None:
        """Find the one note whose pitch, and not just its octave, tells two bars apart."""
        ours, theirs = self.shapes[one], self.shapes[other]
        if [each[:2] for each in ours] != [each[:2] for each in theirs]:
            return None
        found = [at for at, (a, b) in enumerate(zip(ours, theirs, strict=True)) if a != b]
        return (
            found[0] if not found[1:] and (ours[found[0]][2] - theirs[found[0]][2]) % 12 else None
        )


def _remark(copy: Copy, own: _Bars, odd: int, usual: Sequence[int], at: int) -> Remark | None:
    (stroke, note), (there, model) = own.notes[odd][at], own.notes[usual[0]][at]
    apart = abs(note.sounding.midi - model.sounding.midi)
    if not harmony.is_alone(copy, stroke, note):
        return None
    # Of only two appearances, the wrong one is that which is outside the harmony.
    if not usual[1:] and harmony.is_alone(copy, there, model) and (apart > 1 or odd < usual[0]):
        return None
    where = " and ".join(bars(copy.music, m) for m in usual[:2])
    said = (
        f"{note.written.name} on beat {copy.music.beat(stroke.position):g} is the only note of "
        f"this bar, on any staff, that differs from {where}. Should it be {model.written.name}, as "
        "it is there?"
    )
    # A singer's line bends to the words of each verse.
    sure = usual[1:] and apart <= harmony.RUB and not stroke.chord.syllables
    severity: Severity = "warning" if sure else "note"
    who = copy.music.owner(own.staff.number)
    return at_a_place(copy.music, "odd_note", severity, who, stroke.position, said)


def odd_in_repetitions(copy: Copy) -> Iterator[Remark]:
    """Report each note that departs from every other appearance of its passage."""
    staves = [_Bars(copy, staff) for each in copy.players for staff in each.audible]
    columns = {m: tuple([own.numbers.get(m) for own in staves]) for m in copy.music.bars}
    for row, own in enumerate(staves):
        settings: dict[Hashable, list[int]] = defaultdict(list)
        for m in own.numbers:
            around = own.numbers.get(m - 1), own.numbers.get(m + 1)
            settings[columns[m][:row], columns[m][row + 1 :], around].append(m)
        for measures in (each for each in settings.values() if each[1:]):
            versions = defaultdict(list)
            for m in measures:
                versions[own.numbers[m]].append(m)
            pair = list(versions.values())
            for (odd, *more), usual in (pair, pair[::-1]) if len(pair) == 2 else ():
                common = sum(len(each.notes.get(odd, ())) for each in staves)
                common += sum(len(own.notes.get(m, ())) for m in (odd - 1, odd + 1))
                at = None if more or common < _A_PASSAGE else own.only_difference(odd, usual[0])
                if at is not None and (remark := _remark(copy, own, odd, usual, at)):
                    yield remark
