"""How long each measure lasts, and how long a player is silent around each barline, in seconds."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import NamedTuple

from castoff.engraving import limits
from castoff.engraving.music import directions, repeats
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Music
from castoff.engraving.music.speeds import speeds_of
from castoff.engraving.score.outline import Span
from castoff.engraving.score.voices import ZERO

# "attacca" may start this many measures before the end that it is about.
_ATTACCA_REACH = 3
# A "movement" of so few measures only leads into the next, if that has over so many.
_A_LINK, _A_MOVEMENT = 4, 24
_WORDS = ("StaffText", "SystemText", "Expression", "Tempo", "Text")


class Clock:
    """From positions to seconds, in the order of writing."""

    def __init__(self, music: Music, *, for_turns: bool = False) -> None:
        self._measures = [0.0, *accumulate(map(float, music.lengths))]
        speeds = music.derived(speeds_of)
        marks = {self._whole_notes(position): speed for position, speed in speeds.items()}
        changes = sorted(marks.items())
        self._starts = [at for at, _ in changes]
        self._paces = [4 / (speed.quickest if for_turns else speed.rate) for _, speed in changes]
        at_each = (changes[bisect_right(self._starts, at) - 1][1] for at in self._measures[:-1])
        # The measures that start at a speed which is only assumed.
        self.unmarked = frozenset(n for n, speed in enumerate(at_each, 1) if not speed.is_marked)
        spans = zip(pairwise(self._starts), self._paces, strict=False)
        self._elapsed = [0.0, *accumulate((b - a) * pace for (a, b), pace in spans)]

    def _whole_notes(self, position: Position) -> float:
        return self._measures[position.measure - 1] + float(position.at)

    def at(self, position: Position) -> float:
        time = self._whole_notes(position)
        mark = bisect_right(self._starts, time) - 1
        return self._elapsed[mark] + (time - self._starts[mark]) * self._paces[mark]

    def rate(self, position: Position) -> float:
        """Give the tempo in force, in quarter notes a second."""
        return 4 / self._paces[bisect_right(self._starts, self._whole_notes(position)) - 1]

    def lasts(self, first: int, last: int) -> float:
        """Give how long these measures last."""
        return self.at(Position(last + 1)) - self.at(Position(first))


def clock_of(music: Music) -> Clock:
    return music.derived(Clock)


def _clock_for_turns(music: Music) -> Clock:
    return Clock(music, for_turns=True)


def turn_clock_of(music: Music) -> Clock:
    """Give the clock that takes a tempo in mere words for no slower than an unmarked one."""
    return music.derived(_clock_for_turns)


class Activity(NamedTuple):
    """The measures in which a part's player has something to do or to follow."""

    plays: frozenset[int]
    # Those with nothing but cue notes.
    cued: frozenset[int]


def _activity(part: Music) -> Activity:
    measures = [each for staff in part.shown for each in enumerate(staff.measures, 1)]
    # A player who reads chord symbols over empty measures is playing.
    plays = frozenset(n for n, m in measures if m.played or m.model or m.has_chord_symbols)
    return Activity(plays, frozenset(n for n, m in measures if n not in plays and m.cue))


def activity_of(part: Music) -> Activity:
    return part.derived(_activity)


class Quiet(NamedTuple):
    """One measure's silence before its first note and after its last."""

    lead: float
    tail: float
    throughout: bool


class Timing(NamedTuple):
    """When a document's player is silent."""

    # By measure.
    quiet: dict[int, Quiet]
    # The measures that a tie or slur runs out of.
    slurred: frozenset[int]
    # Those that say "attacca" or "segue".
    attacca: frozenset[int]
    # Those that end in a thin double bar. A movement that does runs on into the next.
    open_ends: frozenset[int]


@dataclass(frozen=True, slots=True)
class Passage:
    """The player going from the end of one measure to the start of another."""

    source: int
    target: int
    seconds: float
    # The silence reaches the end of a movement, and so lasts as long as the player needs.
    free: bool
    # How many of the seconds come after the barline. None do at the end of a movement.
    overleaf: float = 0.0


def _quiet(music: Music, number: int, length: Fraction) -> Quiet:
    times: list[Fraction] = []
    for staff in music.shown:
        if any(measure.model for measure in staff.measures[number - 1 : number]):
            times += (ZERO, length)
        times += (time for chord in staff.played(number) for time in (chord.at, chord.end))
    first, last = min(times, default=length), max(times, default=ZERO)
    start, lead, tail, end = (
        turn_clock_of(music).at(Position(number, min(max(time, ZERO), length)))
        for time in (ZERO, first, last, length)
    )
    return Quiet(lead - start, end - tail, not times)


def _slurred(music: Music) -> Iterator[int]:
    for staff in music.shown:
        for number, measure in enumerate(staff.measures, 1):
            for event in measure.events:
                for reach in (*event.slurs, *(note.tie for note in event.notes if note.tie)):
                    yield from range(number, number + min(reach.measure, limits.MEASURES))


def _timing(music: Music) -> Timing:
    said = (s for s in music.signs if s.tag in _WORDS and directions.says(s.text, "attacca"))
    return Timing(
        {number: _quiet(music, number, length) for number, length in enumerate(music.lengths, 1)},
        frozenset(_slurred(music)),
        frozenset(sign.measure - (sign.tag == "Text") for sign in said),
        frozenset(
            s.measure for s in music.signs if (s.tag, s.subtype) == ("BarLine", "double") and s.at
        ),
    )


def timing_of(music: Music) -> Timing:
    """Work out the silence in each measure, at the tempo in force."""
    return music.derived(_timing)


def _reaches(sides: Sequence[tuple[float, bool]]) -> Iterator[tuple[float, bool]]:
    """Yield the silence so far along some measures, and whether it goes back to the first."""
    seconds, unbroken = 0.0, True
    for side, throughout in sides:
        seconds, unbroken = (seconds + side, unbroken) if throughout else (side, False)
        yield seconds, unbroken


def _along(quiet: dict[int, Quiet], order: Sequence[int]) -> Iterator[Passage]:
    before = list(_reaches([(quiet[m].tail, quiet[m].throughout) for m in order]))
    after = list(_reaches([(quiet[m].lead, quiet[m].throughout) for m in reversed(order)]))[::-1]
    for step, (source, target) in enumerate(pairwise(order)):
        (tail, _), (lead, to_the_end) = before[step], after[step + 1]
        yield Passage(source, target, tail + lead, to_the_end, lead)


def running_on(music: Music, movements: Sequence[Span]) -> set[int]:
    """Find the last measure of each movement that the next one follows without a pause."""
    timed, ends = timing_of(music), [last for _, last in movements]
    said = {end for end in ends if any(0 <= end - m < _ATTACCA_REACH for m in timed.attacca)}
    links = {
        b for (a, b), (c, d) in pairwise(movements) if b - a < _A_LINK and d - c >= _A_MOVEMENT
    }
    return said | links | (timed.open_ends & {*ends[:-1]})


def passages(music: Music, movements: Sequence[Span]) -> list[Passage]:
    """List every way from one measure to another, with the least silence that it ever has."""
    timed, ends = timing_of(music), [last for _, last in movements]
    found: dict[tuple[int, int], Passage] = {}
    going_on = running_on(music, movements)
    for first, last in movements:
        for order in repeats.playing_orders(music.bars, first, last):
            for passage in _along(timed.quiet, order):
                own = replace(passage, free=False) if last in going_on else passage
                way = (own.source, own.target)
                found[way] = min(found.get(way, own), own, key=lambda p: (p.free, p.seconds))
    crossed = {m for source, target in found for m in range(source, target)}
    for written in _along(timed.quiet, list(timed.quiet)):
        # No playing crosses the end of a movement, nor a barline that wrong repeats strand.
        if (m := written.source) not in crossed:
            over = written.free or m in ends or music.bars[m].jump is not None
            paused = Passage(m, m + 1, written.seconds, True)
            found[m, m + 1] = paused if over and m not in going_on else replace(written, free=False)
    return list(found.values())
