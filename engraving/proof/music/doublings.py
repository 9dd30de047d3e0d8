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
from typing import NamedTuple

from castoff.engraving.music.pitch import Pitch
from castoff.engraving.proof.findings import Severity
from castoff.engraving.proof.music import harmony
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.lines import (
    A_TUNE,
    LONG,
    SHORT,
    Line,
    Place,
    as_written,
    in_common,
)
from castoff.engraving.proof.music.remarks import Remark, at_a_place, names


class _Departure(NamedTuple):
    line: Line
    at: int
    # Those that keep to the line, and how many notes the nearest shares before and after.
    models: list[Place]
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


def _candidates(lines: Sequence[Line]) -> Iterator[Place]:
    """Yield each note that is alone in a file where several others agree."""
    files: dict[Hashable, list[Place]] = defaultdict(list)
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


def _departure(lines: Sequence[Line], place: Place) -> _Departure | None:
    line, at = place
    time, own = line.steps[at]
    fellows: dict[int, list[tuple[tuple[int, int], Place]]] = defaultdict(list)
    for other in (each for each in lines if each.staff is not line.staff):
        i = bisect_left(other.steps, (time, 0))
        together = i < len(other.steps) and other.steps[i][0] == time
        if together and sum(shared := in_common(place, (other, i))) >= SHORT:
            fellows[other.steps[i][1]].append((shared, (other, i)))
    # Where another staff has this note in this line, the score says both things twice.
    company = max((sum(shared) for shared, _ in fellows.pop(own, ())), default=0)
    agreeing = (each for each in fellows.values() if len({o.staff for _, (o, _) in each}) > 1)
    if not (models := max(agreeing, key=lambda each: max(sum(n) for n, _ in each), default=[])):
        return None
    before, after = max((shared for shared, _ in models), key=lambda n: (min(n) > 0, sum(n)))
    around = line.steps[at - before : at] + line.steps[at + 1 : at + 1 + after]
    if 2 * company >= before + after or len({pitch for _, pitch in around}) < A_TUNE:
        return None
    return _Departure(line, at, [model for _, model in models], before, after)


def _severity(copy: Copy, found: _Departure, expected: Pitch) -> Severity | None:
    stroke, note = found.line.strokes[found.at], found.line.notes[found.at]
    if any((each.sounding.midi - found.right.midi) % 12 == 0 for each in stroke.notes):
        return None
    apart, alone = abs(expected.midi - note.written.midi), harmony.is_alone(copy, stroke, note)
    inside, long = min(found.before, found.after) > 0, found.before + found.after >= LONG
    if apart > harmony.RUB:
        return "note" if alone and inside else None
    if not alone:
        return "note" if long and inside else None
    held = any(line.strokes[at].end == stroke.end for line, at in found.models)
    sure = held and inside and long and not harmony.makes_a_chord(copy, stroke, note)
    return "warning" if sure else "note"


def odd_in_doublings(copy: Copy, lines: Sequence[Line]) -> Iterator[Remark]:
    """Report each note that departs from the lines that it doubles."""
    places = dict.fromkeys(_candidates(lines))
    found = [each for place in places if (each := _departure(lines, place))]
    distinct = {(each.shape, each.line.steps[each.at]) for each in found}
    times = Counter(shape for shape, _ in distinct)
    for each in found:
        stroke, note = each.line.strokes[each.at], each.line.notes[each.at]
        expected = as_written(note, each.right)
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
