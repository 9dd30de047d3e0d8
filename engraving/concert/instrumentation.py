"""The two pages that open a conductor's score: its cover, and its movements and instruments."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import msgspec

from castoff.engraving.concert.notices import Page, Row, Size, paged
from castoff.engraving.drafts.version import Score
from castoff.engraving.music.movement_names import movement_names
from castoff.engraving.music.names import Name
from castoff.engraving.music.players import shared_staves
from castoff.engraving.music.reading import Music
from castoff.engraving.music.repeats import playing_orders
from castoff.engraving.music.silence import clock_of

# A score of one movement with no more staves than this is read at a glance.
_FEW_STAVES = 12
_ROUNDED_SECONDS = 30
_GROUPS = {"woodwind": "Woodwind", "brass": "Brass", "percussion": "Percussion", "voice": "Voices"}
_GROUPS |= {"strings": "Strings", "keyboard": "Keyboards", "plucked": "Plucked strings"}


class Instrumentation(msgspec.Struct, frozen=True):
    """What a score needs of a concert. It is stored."""

    # Each movement's name, and its seconds with repeats. None where it has no tempo.
    movements: list[tuple[str, float | None]]
    # Each family's name, and its instruments.
    families: list[tuple[str, list[str]]]


def _seconds(music: Music, first: int, last: int) -> float | None:
    clock = clock_of(music)
    if not any(music.bars[measure].sets_tempo for measure in range(first, last + 1)):
        return None
    played = (measure for order in playing_orders(music.bars, first, last) for measure in order)
    return sum(clock.lasts(measure, measure) for measure in played)


def _names(music: Music) -> Iterator[tuple[str, Name]]:
    for each in (one for one in music.instruments if one.audible):
        name, numbers = each.name, shared_staves(music).get(each.position)
        if numbers and not name.numbers:
            name = replace(name, numbers=numbers, printed="")
        yield _GROUPS.get(each.family or "", "Other"), name


def instrumentation_of(score: Score) -> Instrumentation | None:
    """Describe an ensemble's score. None if it is small, or has a cover of its own."""
    music, movements = score.full.music, score.full.movements
    has_a_cover = any(not f.after and "page" in f.breaks for f in score.full.frames)
    headed = {frame.after + 1 for frame in score.full.frames if frame.vertical}
    # A final barline by itself may only stand before a coda.
    if not score.full.section_ends and headed.isdisjoint(first for first, _ in movements[1:]):
        movements = [(1, score.full.measure_count)]
    if has_a_cover or (len(movements) == 1 and len(music.shown) <= _FEW_STAVES):
        return None
    # Where movements have headings, a section with none is a Trio or the like.
    if starts := [first for first, _ in movements[1:] if first in headed]:
        bounds = pairwise([1, *starts, score.full.measure_count + 1])
        movements = [(first, following - 1) for first, following in bounds]
    named = zip(movement_names(music, movements), movements, strict=True)
    families = groupby(_names(music), lambda each: each[0])
    return Instrumentation(
        [(name, _seconds(music, *span)) for name, span in named],
        [(family, [name.full for _, name in own]) for family, own in families],
    )


def _about(seconds: float | None) -> str:
    if seconds is None:
        return ""
    minutes, half = divmod(max(round(seconds / _ROUNDED_SECONDS), 1), 2)
    return f"c. {minutes or ''}{'½' * half} min"


def _durations(movements: Sequence[tuple[str, float | None]]) -> Iterator[Row]:
    known = [seconds for _, seconds in movements if seconds is not None]
    if movements[1:]:
        yield Row("Movements", 16, bold=True, gap=1)
        yield from (Row(name, right=_about(seconds), gap=0.3) for name, seconds in movements)
    if len(known) == len(movements):
        yield Row("Duration", bold=True, right=_about(sum(known)), gap=0.6)
    if known:
        yield Row("Durations are estimates, from the tempo marks and with repeats.", 9, gap=0.4)


def opening_pages(forces: Instrumentation, titles: Sequence[str], size: Size) -> list[Page]:
    """Make a cover, and what stands behind it. `titles` are the work, its composer and any more."""
    work, *more = titles
    cover = (
        Row(work, 28, centred=True, gap=size[1] / 2.5),
        *(Row(text, 18, centred=True, gap=1) for text in more if text),
    )
    rows = [Row("Instrumentation", 16, bold=True)]
    for family, names in forces.families:
        rows.append(Row(family, bold=True, gap=0.6))
        rows.append(Row("; ".join(names), follows=True))
    return [cover, *paged([*rows, *_durations(forces.movements)], size)]
