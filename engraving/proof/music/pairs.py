"""Finds notes that were lost when two winds on one staff were given a staff each.

    Oboe 1    a  b  c  d  e       Where the two play in unison, their shared staff has one note,
    Oboe 2    f  g  -  b  c       and splitting it gives that to the first alone. So the second
                                  rests for a moment, while the other pairs play on.

Whoever split one staff so split them all. A movement with several plain cases therefore has its
less plain ones reported too.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from castoff.engraving.music.catalogue import WINDS
from castoff.engraving.music.reading import Instrument
from castoff.engraving.music.strokes import WHOLE, Played, Stroke
from castoff.engraving.proof.findings import Severity
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.remarks import Remark, at_a_place, names

# In a plain case the two have one rhythm for so many notes on each side of the rest.
_AROUND = 3
# So many plain cases in a movement are a habit.
_A_HABIT = 3
# A tutti is this share of the players.
_TUTTI = 0.7

_Pair = tuple[Instrument, Instrument]


class _Gap(NamedTuple):
    pair: _Pair
    # The first note that the first player has alone.
    lone: Stroke
    plain: bool
    in_a_tutti: bool


def _pairs(copy: Copy) -> list[_Pair]:
    return [
        (first, second)
        for first, second in pairwise(copy.players)
        if first.family in WINDS and first.type and first.type is second.type
        if any(number % 2 == 0 for number in second.name.figures)
    ]


def _share_a_rhythm(upper: Played, lower: Sequence[Stroke]) -> bool:
    theirs = upper.between(lower[0].start, lower[-1].end)
    return [each[:2] for each in theirs] == [each[:2] for each in lower]


def _gaps(copy: Copy, pair: _Pair, seconds: Sequence[Played]) -> Iterator[_Gap]:
    upper, lower = (copy.players[each] for each in pair)
    for at, (before, after) in enumerate(pairwise(lower.strokes), 1):
        if not 0 < after.start - before.end <= 2 * WHOLE:
            continue
        alone = [each for each in upper.between(before.end, after.start) if each.struck]
        if not (alone and upper.sounding(before.start) and upper.sounding(after.start)):
            continue

        def plays_on(own: Played, alone: list[Stroke] = alone) -> bool:
            return all(own.sounding(each.start) for each in alone)

        others = [own for own in seconds if own is not lower and own.sounding(after.start)]
        others = [own for own in others if own.sounding(before.start)]
        going = sum(map(plays_on, others))
        sides = lower.strokes[max(at - _AROUND, 0) : at], lower.strokes[at : at + _AROUND]
        alike = all(len(side) == _AROUND and _share_a_rhythm(upper, side) for side in sides)
        tutti = sum(map(plays_on, copy.players.values())) >= _TUTTI * len(copy.players)
        if going > len(others) / 2:
            yield _Gap(pair, alone[0], alike and going == len(others) > 1, tutti)


def lost_unisons(copy: Copy) -> Iterator[Remark]:
    """Report each short rest of a second wind player, in which the first and the rest play on."""
    pairs = _pairs(copy)
    seconds = [copy.players[second] for _, second in pairs]
    gaps = [gap for pair in pairs for gap in _gaps(copy, pair, seconds)]
    plain = [copy.movement(gap.lone.measure) for gap in gaps if gap.plain]
    for gap in gaps:
        habit = plain.count(copy.movement(gap.lone.measure)) >= _A_HABIT
        if gap.plain or (habit and gap.in_a_tutti):
            (first, second), here = gap.pair, gap.lone.position
            sure = habit and gap.plain and gap.in_a_tutti
            severity: Severity = "warning" if sure else "note"
            said = (
                f"a rest on beat {copy.music.beat(here):g}, where {names([first])} and the other "
                "pairs play on. Should the two be in unison there?"
            )
            yield at_a_place(copy.music, "odd_note", severity, second, here, said)
