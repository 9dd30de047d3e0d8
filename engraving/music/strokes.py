"""Every chord that is played, on one clock of whole numbers, so that staves can be compared.

Comparing fractions is what takes the time in a check that looks at every note of a symphony.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import accumulate
from operator import attrgetter
from typing import NamedTuple

from castoff.engraving.music.notes import Event, Note
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Instrument, Music
from castoff.engraving.music.staff import Staff

# Ticks in a whole note. Triplets, quintuplets and septuplets all come out whole.
WHOLE = 128 * 9 * 5 * 7
QUARTER = WHOLE // 4
# These heads stand for speech, a rhythm or a finger's place, and not for a pitch.
_PITCHLESS = ("cross", "xcircle", "withx", "plus", "slash", "diamond", "triangle")


def ticks(time: Fraction) -> int:
    above, below = time.as_integer_ratio()
    return above * WHOLE // below


class Stroke(NamedTuple):
    """One chord, other than a grace note."""

    start: int
    end: int
    measure: int
    chord: Event
    # Those that are seen and have a pitch, from the lowest.
    notes: tuple[Note, ...]
    # False if all of it is tied from before.
    struck: bool

    @property
    def position(self) -> Position:
        return Position(self.measure, self.chord.at)


class Played:
    """The strokes of a staff or an instrument, in the order of time."""

    def __init__(self, strokes: Sequence[Stroke]) -> None:
        self.strokes = sorted(strokes, key=attrgetter("start"))
        self.starts = [stroke.start for stroke in self.strokes]
        # How far the sound reaches, by each stroke.
        self.reach = list(accumulate((stroke.end for stroke in self.strokes), max))

    def between(self, start: int, end: int) -> list[Stroke]:
        """List those that start from `start`, and before `end`."""
        return self.strokes[bisect_left(self.starts, start) : bisect_left(self.starts, end)]

    def sounding(self, time: int) -> list[Stroke]:
        begun = self.strokes[bisect_right(self.reach, time) : bisect_right(self.starts, time)]
        return [stroke for stroke in begun if stroke.end > time]

    def next_from(self, time: int) -> Stroke | None:
        at = bisect_left(self.starts, time)
        return self.strokes[at] if at < len(self.strokes) else None

    def last_before(self, time: int) -> Stroke | None:
        at = bisect_left(self.starts, time)
        return self.strokes[at - 1] if at else None


def _pitched(notes: tuple[Note, ...]) -> tuple[Note, ...]:
    if len(notes) == 1 and not notes[0].head:
        return notes
    kept = (note for note in notes if note.visible and not note.head.startswith(_PITCHLESS))
    return tuple(sorted(kept, key=attrgetter("sounding")))


class Strokes:
    """What each staff and instrument plays. A staff that is hidden plays nothing."""

    def __init__(self, music: Music) -> None:
        # When each measure starts, from the first, and when the last one ends.
        self.barlines = [0, *accumulate(map(ticks, music.lengths))]
        self.on: dict[Staff, Played] = {}
        self.by: dict[Instrument, Played] = {}
        for instrument in music.instruments:
            own = [Played(list(self._read(staff))) for staff in instrument.audible]
            self.on.update(zip(instrument.audible, own, strict=True))
            every = own[0] if len(own) == 1 else Played([s for one in own for s in one.strokes])
            if every.strokes:
                self.by[instrument] = every

    def _read(self, staff: Staff) -> Iterator[Stroke]:
        pitched = staff.kind != "percussion"
        for number, (measure, bar) in enumerate(
            zip(staff.measures, self.barlines, strict=False), 1
        ):
            for chord in measure.played:
                if not chord.grace:
                    start, notes = bar + ticks(chord.at), chord.notes
                    struck = not notes[0].tied_over or not all(note.tied_over for note in notes)
                    heads = _pitched(notes) if pitched else ()
                    yield Stroke(start, start + ticks(chord.length), number, chord, heads, struck)

    def time(self, position: Position) -> int:
        measure = min(max(position.measure, 1), len(self.barlines))
        return self.barlines[measure - 1] + ticks(position.at)

    def in_measures(self, played: Played, first: int, last: int) -> list[Stroke]:
        return played.between(self.time(Position(first)), self.time(Position(last + 1)))


def strokes_of(music: Music) -> Strokes:
    return music.derived(Strokes)
