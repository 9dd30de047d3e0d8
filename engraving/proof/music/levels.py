"""The dynamics that are in force, for the checks that compare one player's with the others'."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from castoff.engraving.music import markings
from castoff.engraving.music.markings import Dynamic, dynamics_of
from castoff.engraving.music.reading import Instrument, Music
from castoff.engraving.music.strokes import WHOLE, Played, strokes_of

# "Everyone else" is at least so many players.
SEVERAL = 3


class Levels:
    """How loud each player is told to be, and who plays alike."""

    def __init__(self, music: Music, players: Mapping[Instrument, Played]) -> None:
        self._music, self._players, every = music, players, dynamics_of(music)
        self.marked = {each: every[each] for each in players}
        self._times = {each: [d.time for d in own] for each, own in self.marked.items()}
        barlines = strokes_of(music).barlines
        self._starts = [barlines[end] for end in sorted({0, *music.section_ends})]
        self._swelling: dict[int, list[int]] = {}

    def between(self, instrument: Instrument, start: int, end: int) -> list[Dynamic]:
        """List the dynamics from `start` to `end`, both included."""
        times = self._times[instrument]
        return self.marked[instrument][bisect_left(times, start) : bisect_right(times, end)]

    def in_force(self, instrument: Instrument, time: int) -> Dynamic | None:
        """Give the level that a player was last told, in this movement."""
        own, times = self.marked[instrument], self._times[instrument]
        since = self._starts[max(bisect_right(self._starts, time) - 1, 0)]
        earlier = reversed(own[bisect_left(times, since) : bisect_right(times, time)])
        return next((each for each in earlier if each.level is not None), None)

    def swells(self, since: Dynamic, measure: int) -> bool:
        """Whether a hairpin or a cresc. has changed a dynamic by this measure."""
        if (staff := since.sign.staff) not in self._swelling:
            signs = markings.swells(self._music.staves[staff - 1])
            self._swelling[staff] = sorted(sign.measure for sign in signs)
        own = self._swelling[staff]
        return bisect_left(own, since.sign.measure) < bisect_right(own, measure)

    def together(self) -> Iterator[tuple[int, dict[Instrument, Dynamic]]]:
        """Yield each time at which several players have a dynamic, with theirs."""
        found: dict[int, dict[Instrument, Dynamic]] = defaultdict(dict)
        for instrument, own in self.marked.items():
            for dynamic in (each for each in own if each.letters):
                found[dynamic.time][instrument] = dynamic
        return ((time, found[time]) for time in sorted(found) if len(found[time]) >= SEVERAL)

    def alike(self, time: int) -> Iterator[list[Instrument]]:
        """Yield each group of players who start a note then, and go on in the same rhythm."""
        groups = defaultdict(list)
        for instrument, own in self._players.items():
            starts = sorted({s.start for s in own.between(time, time + WHOLE // 2) if s.struck})
            if starts[:1] == [time]:
                groups[instrument.family == "voice", *starts].append(instrument)
        return iter(groups.values())

    def usual(self, instruments: Sequence[Instrument], time: int) -> str | None:
        """Give the dynamic that most of these players have in force."""
        found = (self.in_force(each, time) for each in instruments)
        # After an fp the level is p, and that is what a player who joins in wants.
        counts = Counter(
            d.letters.lstrip("sf") if "fp" in d.letters else d.letters for d in found if d
        )
        return counts.most_common(1)[0][0] if counts else None
