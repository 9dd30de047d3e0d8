"""Where a player comes in after a long rest."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.music.reading import Music, music_of
from castoff.engraving.music.repeats import playing_orders
from castoff.engraving.music.silence import activity_of, clock_of, running_on
from castoff.engraving.rewriting.cue_pitch import CueStaff
from castoff.engraving.score.document import Document
from castoff.engraving.score.outline import Span
from castoff.engraving.score.part_edits import AddCue, among

LONGEST_CUE = 4

# However slow the music, a player can count this many measures.
_ALWAYS_COUNTED = 3
# A cue helps an entry if it reaches into this many measures before it.
_REACH = 2


class Patience(NamedTuple):
    """The rest after which an entry needs a cue: so many measures, or so many seconds."""

    measures: int = 12
    seconds: float = 30.0
    # At a marked tempo, a rest of fewer seconds than this needs none, whatever its measures.
    brief: float = 15.0


class LongRest(NamedTuple):
    """The whole measures of a rest. The player enters in the one after `last`."""

    first: int
    last: int
    # Those of them that are played, unbroken, up to the entry. An ending or a jump may come
    # between.
    leading: Span

    @property
    def length(self) -> int:
        return self.last - self.first + 1


def _leading(order: list[int], first: int, entry: int) -> Span | None:
    """Find the measures from `first` on that lead to an entry when it is first reached."""
    at = order.index(entry) if entry in order else 0
    if not at:
        return (first, entry - 1) if first < entry else None
    last = order[at - 1]
    if not first <= last < entry:
        return None
    while at > 1 and order[at - 2] == order[at - 1] - 1 >= first:
        at -= 1
    return order[at - 1], last


def _without_a_pause(music: Music) -> Iterator[list[Span]]:
    """Group the movements that are played straight through."""
    going_on, run = running_on(music, music.movements()), list[Span]()
    for movement in music.movements():
        run.append(movement)
        if movement[1] not in going_on or movement[1] == len(music.bars):
            yield run
            run = []


def long_rests(part: Document, patience: Patience) -> Iterator[LongRest]:
    """Yield each long rest that leads to an entry. A count starts afresh after a pause."""
    assert part.full_score is not None
    music, plays = music_of(part.full_score), activity_of(music_of(part)).plays
    clock = clock_of(music)
    for run in _without_a_pause(music):
        start, end = run[0][0], run[-1][1]
        playing = [start - 1, *(m for m in range(start, end + 1) if m in plays)]
        order = [m for span in run for each in playing_orders(music.bars, *span) for m in each]
        for before, entry in pairwise(playing):
            leading = _leading(order, before + 1, entry)
            if leading is None:
                continue
            rest = LongRest(before + 1, entry - 1, leading)
            seconds = clock.lasts(rest.first, rest.last)
            slow = seconds >= patience.seconds and rest.length > _ALWAYS_COUNTED
            brief = seconds < patience.brief and clock.unmarked.isdisjoint(range(rest.first, entry))
            if slow or (rest.length >= patience.measures and not brief):
                yield rest


def cued_measures(part: Draft) -> set[int]:
    """Find the measures that have a cue, whether castoff's or the author's."""
    cues = among(part.edits.values(), AddCue)
    own = {measure for cue in cues for measure in range(cue.first, cue.last + 1)}
    return own | activity_of(music_of(part.document)).cued


def uncued_rests(part: Draft, patience: Patience) -> list[LongRest]:
    """List the long rests in which no cue leads to the entry."""
    cued, rests = cued_measures(part), long_rests(part.document, patience)
    return [r for r in rests if cued.isdisjoint(range(r.leading[1] - _REACH + 1, r.leading[1] + 1))]


def last_heard(full_score: Music, rest: LongRest) -> int | None:
    """Find the last measure of a rest in which anyone plays, if a cue could reach back to it."""
    first, last = rest.leading
    reach = range(last, max(last - LONGEST_CUE, first - 1), -1)
    instruments = full_score.instruments
    return next((m for m in reach if any(each.sounds(m) for each in instruments)), None)


def unusable(part: Draft) -> str | None:
    """Say why a part can have no cues, if it cannot."""
    score = part.document.full_score
    if score is None or part.measure_count != len(score.outline.measures):
        return f"{part.name} has not as many measures as the score, so it can have no cues."
    if CueStaff.of(music_of(part.document)) is None:
        return f"{part.name} has only tablature or a time of its own, so it can have no cues."
    return None
