"""The order in which measures are played: repeats, endings, jumps and movements.

Measures count from 0 in this module.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from castoff.engraving.score import outline, xml
from castoff.engraving.score.draft import Draft
from castoff.engraving.score.voices import whole

# A vamp's later laps cross the same barlines as its second.
MOST_LAPS = 12


@dataclass(frozen=True)
class Jump:
    """A D.C. or D.S.: the labels that it goes to, plays until, and then goes on from."""

    to: str
    until: str
    then: str
    repeats: bool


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


def read_bars(measures: list[xml.Element]) -> list[Bar]:
    """Read the repeats, endings and jumps of the top staff's measures."""
    bars = [_bar(measure) for measure in measures]
    for ending in _endings(measures, bars):
        for bar in bars[ending.first : ending.last + 1]:
            bar.ending = ending
    return bars


def _bar(measure: xml.Element) -> Bar:
    """Read one measure's repeat signs, labels and jump."""
    bar = Bar(
        starts_repeat=measure.find("startRepeat") is not None,
        labels={marker.findtext("label", "") for marker in measure.iterchildren("Marker")} - {""},
        sets_tempo=measure.find("voice/Tempo") is not None,
    )
    if measure.find("endRepeat") is not None:
        bar.laps = min(whole(measure.findtext("endRepeat"), 2), MOST_LAPS)
    for jump in measure.iterchildren("Jump"):
        to, until, then = (jump.findtext(tag, "") for tag in ("jumpTo", "playUntil", "continueAt"))
        bar.jump = Jump(to, until, then, jump.findtext("playRepeats") == "1")
    # The first time through, the music runs straight on past a Fine.
    if any(line.findtext("subtype") == "end" for line in measure.iter("BarLine")):
        texts = [*bar.labels, *map(xml.plain_text, measure.iter("text"))]
        bar.final_barline = not any(text.lower().strip("([.])") == "fine" for text in texts)
    return bar


def _endings(measures: list[xml.Element], bars: list[Bar]) -> Iterator[Ending]:
    """Yield the endings, each stretched to the next where its bracket stops short."""
    found = []
    for first, measure in enumerate(measures):
        for volta in measure.iterfind("voice/Spanner/Volta"):
            for reach in volta.iterfind("../next/location"):
                length = whole(reach.findtext("measures"))
                length += (outline.fraction(reach.findtext("fractions")) or 0) > 0
                laps = frozenset(map(int, re.findall(r"\d{1,2}", volta.findtext("endings", ""))))
                if laps:
                    found.append(Ending(first, min(first + max(length, 1), len(bars)) - 1, laps))
    for ending, following in pairwise([*found, None]):
        assert ending is not None
        # A bracket is often drawn over only the start of a long ending.
        if following and min(following.laps) > min(ending.laps) and bars[following.first - 1].laps:
            ending = Ending(ending.first, max(following.first - 1, ending.first), ending.laps)
        yield ending


def movement_ends(draft: Draft, bars: list[Bar]) -> list[int]:
    """Find the measures, from 1, that end a movement.

    That is at a section break, a final barline, or a new tempo with new measure numbers.
    """
    ends = {frame.after for frame in draft.frames if "section" in frame.breaks}
    for measure, following in pairwise(draft.outline.measures):
        starts_afresh = following.no <= 1 < measure.no and bars[measure.index].sets_tempo
        closed = bars[measure.index - 1].final_barline or "section" in draft.breaks(measure.index)
        if closed or starts_afresh:
            ends.add(measure.index)
    return sorted((ends | {draft.measure_count}) - {0})


def playing_orders(bars: list[Bar], first: int, last: int) -> Iterator[list[int]]:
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


def _run(bars: list[Bar], at: int, last: int, *, repeats: bool) -> Iterator[int]:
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


def _takes(bars: list[Bar], ending: Ending, lap: int | None) -> bool:
    """Whether an ending is played on this lap. With no lap, only the last ending is."""
    return not bars[ending.last].laps if lap is None else lap in ending.laps
