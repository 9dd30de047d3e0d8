"""Where a player comes in after a long rest."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.music.reading import Music, music_of
from castoff.engraving.music.silence import activity_of, clock_of
from castoff.engraving.rewriting.cue_pitch import CueStaff
from castoff.engraving.score.document import Document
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


class LongRest(NamedTuple):
    """The whole measures of a rest. The player enters in the one after `last`."""

    first: int
    last: int

    @property
    def length(self) -> int:
        return self.last - self.first + 1


def long_rests(part: Document, patience: Patience) -> Iterator[LongRest]:
    """Yield each long rest that leads to an entry. A count starts afresh with each movement."""
    assert part.full_score is not None
    music, plays = music_of(part.full_score), activity_of(music_of(part)).plays
    for start, end in music.movements():
        playing = [start - 1, *(m for m in range(start, end + 1) if m in plays)]
        for before, entry in pairwise(playing):
            rest = LongRest(before + 1, entry - 1)
            slow = (
                clock_of(music).lasts(*rest) >= patience.seconds and rest.length > _ALWAYS_COUNTED
            )
            if rest.length >= patience.measures or slow:
                yield rest


def cued_measures(part: Draft) -> set[int]:
    """Find the measures that have a cue, whether castoff's or the author's."""
    cues = among(part.edits.values(), AddCue)
    own = {measure for cue in cues for measure in range(cue.first, cue.last + 1)}
    return own | activity_of(music_of(part.document)).cued


def uncued_rests(part: Draft, patience: Patience) -> list[LongRest]:
    """List the long rests in which no cue leads to the entry."""
    cued, rests = cued_measures(part), long_rests(part.document, patience)
    return [r for r in rests if cued.isdisjoint(range(r.last - _REACH + 1, r.last + 1))]


def last_heard(full_score: Music, rest: LongRest) -> int | None:
    """Find the last measure of a rest in which anyone plays, if a cue could reach back to it."""
    reach = range(rest.last, max(rest.last - LONGEST_CUE, rest.first - 1), -1)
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
