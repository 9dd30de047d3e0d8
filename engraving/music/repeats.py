"""The order in which measures are played: repeats, endings and jumps."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise
from typing import TypeAlias

from castoff.engraving.music import jumps
from castoff.engraving.music.jumps import Jump
from castoff.engraving.music.signs import Sign

# A vamp's later laps cross the same barlines as its second.
MOST_LAPS = 12


@dataclass(frozen=True)
class Ending:
    """A first or later ending, and the laps on which it is played."""

    first: int
    last: int
    laps: frozenset[int]


@dataclass(slots=True)
class Bar:
    """What one measure says about the order of playing."""

    starts_repeat: bool = False
    laps: int = 0  # of the repeat that it ends
    ending: Ending | None = None
    labels: set[str] = field(default_factory=set)
    jump: Jump | None = None
    final_barline: bool = False
    sets_tempo: bool = False


# By measure.
Bars: TypeAlias = Mapping[int, Bar]


def read_bars(signs: Sequence[Sign], lengths: Sequence[Fraction]) -> Bars:
    """Read the top staff's repeats, endings and jumps, and any staff's jumps in words."""
    bars = {number: Bar() for number in range(1, len(lengths) + 1)}
    top = [sign for sign in signs if sign.staff == 1 and sign.tag != "Text"]
    for sign in top:
        _note(bars[sign.measure], sign)
    for found in jumps.in_words(signs, lengths):
        bar = bars[found.measure]
        bar.jump = bar.jump or found.jump
        bar.labels |= {found.label} if found.label else set()
    # The first time through, the music runs straight on past a Fine.
    fines = {sign.measure for sign in top if sign.tokens == {"fine"}}
    for number, bar in bars.items():
        bar.final_barline &= number not in fines and "fine" not in bar.labels
    for ending in _endings([sign for sign in top if sign.tag == "Volta"], bars):
        for number in range(ending.first, ending.last + 1):
            bars[number].ending = ending
    return bars


def _note(bar: Bar, sign: Sign) -> None:
    match sign.tag:
        case "startRepeat":
            bar.starts_repeat = True
        case "endRepeat":
            bar.laps = min(int(sign.text), MOST_LAPS)
        case "Marker" if sign.subtype:
            bar.labels.add(sign.subtype)
        case "Jump":
            field = sign.parsed().findtext
            to, until, then = (field(tag, "") for tag in ("jumpTo", "playUntil", "continueAt"))
            bar.jump = Jump(to, until, then, field("playRepeats") == "1")
        case "Tempo":
            bar.sets_tempo = True
        case "BarLine" if sign.subtype == "end":
            bar.final_barline = True


def _endings(voltas: Sequence[Sign], bars: Bars) -> Iterator[Ending]:
    """Yield the endings, each stretched to the next where its bracket stops short."""
    found = []
    for volta in voltas:
        # A player goes by the printed numbers, which are often typed over those for playback.
        printed = re.fullmatch(r"(?:\d{1,2}\b[., ]*)+", volta.text)
        numbers = printed[0] if printed else volta.parsed().findtext("endings", "")
        laps = frozenset(map(int, re.findall(r"\d{1,2}", numbers)))
        if laps and volta.end:
            last = volta.end.measure - (volta.end.at <= volta.at)
            found.append(Ending(volta.measure, min(max(last, volta.measure), len(bars)), laps))
    for ending, following in pairwise([*found, None]):
        assert ending is not None
        # A bracket is often drawn over only the start of a long ending.
        later = following and min(following.laps) > min(ending.laps) and following.first > 1
        if following and later and bars[following.first - 1].laps:
            ending = Ending(ending.first, max(following.first - 1, ending.first), ending.laps)
        yield ending


def playing_orders(bars: Bars, first: int, last: int) -> Iterator[list[int]]:
    """Yield the order in which the measures `first` to `last` are played.

    There are several if music follows a D.C. al Fine.
    """
    labels = {label: at for at in range(last, first - 1, -1) for label in bars[at].labels}
    labels["start"] = first
    order: list[int] = []
    taken: set[int] = set()
    at, jump = first, None
    while True:
        for played in _run(bars, at, last, repeats=jump is None or jump.repeats):
            order.append(played)
            bar = bars[played]
            if jump and jump.until in bar.labels:
                if jump.then not in labels:  # This is a Fine, and no way to a coda.
                    yield order
                    order = []
                at, jump = labels.get(jump.then, max(taken) + 1), None
                break
            if bar.jump and bar.jump.to in labels and played not in taken and _done(order, bar):
                taken.add(played)
                at, jump = labels[bar.jump.to], bar.jump
                break
        else:
            yield order
            return


def _done(order: list[int], bar: Bar) -> bool:
    """Whether a jump is due: it waits for the last lap of a repeat that ends with it."""
    return bar.laps < 2 or order.count(order[-1]) >= bar.laps


def _run(bars: Bars, at: int, last: int, *, repeats: bool) -> Iterator[int]:
    """Yield the measures from `at` to the end, heeding repeats and endings but no jump."""
    start, lap = at, 1
    while at <= last:
        bar = bars[at]
        if bar.starts_repeat and at != start:
            start, lap = at, 1
        if bar.ending is None or _takes(bars, bar.ending, lap if repeats else None):
            yield at
            if repeats and bar.laps and lap < (MOST_LAPS if bar.ending else bar.laps):
                at, lap = start, lap + 1
                continue
        at += 1
        if (bar.laps or bar.ending) and at <= last and bars[at].ending is None:
            start, lap = at, 1


def _takes(bars: Bars, ending: Ending, lap: int | None) -> bool:
    """Whether an ending is played on this lap. With no lap, only the last ending is."""
    return not bars[ending.last].laps if lap is None else lap in ending.laps
