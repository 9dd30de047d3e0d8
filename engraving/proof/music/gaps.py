"""Finds a rest in one player's line, where all who double it before and after play on."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from castoff.engraving.music.position import Position
from castoff.engraving.music.strokes import WHOLE
from castoff.engraving.proof.findings import Severity
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.lines import A_TUNE, LONG, SHORT, Line, in_common
from castoff.engraving.proof.music.remarks import Remark, at_a_place, names


def _place_of(line: Line, step: tuple[int, int]) -> int | None:
    at = bisect_left(line.steps, (step[0], 0))
    return at if line.steps[at : at + 1] == [step] else None


def _doublers(lines: Sequence[Line], line: Line, at: int) -> Iterator[tuple[Line, int, int]]:
    """Yield each line that shares the notes on both sides of a rest after the note `at`.

    With it come how many notes it has during the rest, and how many it shares on the lesser side.
    """
    for other in (each for each in lines if each.instrument is not line.instrument):
        if (last := _place_of(other, line.steps[at])) is None:
            continue
        if (following := _place_of(other, line.steps[at + 1])) is not None:
            before = 1 + in_common((line, at), (other, last))[0]
            after = 1 + in_common((line, at + 1), (other, following))[1]
            shared = line.steps[at + 1 - before : at + 1 + after]
            if min(before, after) >= SHORT and len({pitch for _, pitch in shared}) >= A_TUNE:
                between = other.strokes[last + 1 : following]
                silent = line.strokes[at].end
                yield other, sum(each.start >= silent for each in between), min(before, after)


def _gaps(copy: Copy, lines: Sequence[Line]) -> Iterator[Remark]:
    for line in lines:
        own = copy.players[line.instrument]
        for at, (stroke, following) in enumerate(pairwise(line.strokes)):
            rests = 0 < following.start - stroke.end <= WHOLE
            if not rests or own.sounding(stroke.end) or own.between(stroke.end, following.start):
                continue
            doublers = list(_doublers(lines, line, at))
            playing = {other.instrument: None for other, count, _ in doublers if count}
            if len(playing) < 2 or not all(count for _, count, _ in doublers):
                continue
            # A wind player leaves out a note to breathe, and a bass line is often simplified.
            bar = following.measure - stroke.measure > 1
            long = max(shared for _, _, shared in doublers) >= LONG
            severity: Severity = "warning" if long and bar else "note"
            here = Position(stroke.measure, stroke.chord.end)
            if stroke.chord.end >= copy.music.lengths[stroke.measure - 1]:
                here = Position(stroke.measure + 1)
            said = (
                f"a rest on beat {copy.music.beat(here):g}, where {names(playing)} play on, who "
                "have the same line before and after it. Are notes missing?"
            )
            yield at_a_place(copy.music, "odd_note", severity, line.instrument, here, said)


def dropped_notes(copy: Copy, lines: Sequence[Line]) -> Iterator[Remark]:
    """Report each such rest of a bar or less. A player who has several is meant to have them."""
    found = list(_gaps(copy, lines))
    places = Counter(who for who, _ in {(each.instrument, each.measure) for each in found})
    for each in found:
        yield each if places[each.instrument] == 1 else replace(each, severity="note")
