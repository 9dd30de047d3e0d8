"""Reads a staff that two players share: who has which notes, and where the score does not say."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import groupby, pairwise
from typing import NamedTuple

from castoff.engraving.music.directions import Direction, says
from castoff.engraving.music.instructions import instructions_of
from castoff.engraving.music.markings import counted_bars
from castoff.engraving.music.notes import Event, Note
from castoff.engraving.music.players import figures_of
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Instrument, Music
from castoff.engraving.music.repeats import playing_orders
from castoff.engraving.music.signs import Sign
from castoff.engraving.music.who_plays import BOTH, LOWER, UPPER, Entry, Guess, Who, Words
from castoff.engraving.score.edits import is_added

# Guesses of one kind are one question, unless more measures than this lie between them.
_NEIGHBOURING = 12
# After so many measures of rest, a score that does not say again who plays may have forgotten to.
_LONG_REST = 4


class Doubt(NamedTuple):
    """Some measures whose single line castoff had to give to somebody."""

    first: int
    last: int
    who: Who
    guess: Guess


class Share(NamedTuple):
    """What one player has of a chord. Under a repeat sign, the chord is its model's."""

    position: Position
    chord: Event
    # The places of their notes in it.
    own: tuple[int, ...]

    @property
    def notes(self) -> list[Note]:
        return [self.chord.notes[at] for at in self.own]

    @property
    def end(self) -> Position:
        return Position(self.position.measure, self.chord.end)


@dataclass
class Sharing:
    """How a staff's music is shared out. Each pair has an entry for each player."""

    # The voice that each player reads, in each measure.
    voices: list[tuple[int, int]] = field(default_factory=list)
    # By measure, in the order of time.
    shares: tuple[dict[int, list[Share]], ...] = field(default_factory=lambda: ({}, {}))
    addressed: Mapping[tuple[Sign, Direction], Who] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)

    def played(self, player: int) -> Iterator[Share]:
        """Yield all that a player has, in the order of time."""
        return (share for measure in self.shares[player].values() for share in measure)


def _voices(events: tuple[Event, ...], chords: tuple[Event, ...]) -> tuple[int, int]:
    """Find a measure's upper and lower voice, which are one where it has only one."""
    sounding = sorted({chord.voice for chord in chords})
    resting = sorted({e.voice for e in events if e.visible and not e.notes} - {*sounding})
    # A voice of rests beside one of notes is the other player's.
    used = sorted(sounding + resting[: max(2 - len(sounding), 0)]) if sounding else [0]
    upper, lower = used[0], used[:2][-1]
    if used == [1]:  # The first voice is hidden, so its player is silent.
        return 0, 1
    # The third voice has its stems up, and the second down.
    return (lower, upper) if (upper % 2, lower % 2) == (1, 0) else (upper, lower)


def _leaps(music: Music) -> dict[int, int]:
    """Map each measure that is first reached by a leap forward to the one that is leapt from."""
    reached: dict[int, int] = {}
    for first, last in music.movements():
        for order in playing_orders(music.bars, first, last):
            for before, measure in pairwise(order):
                reached.setdefault(measure, before)
    return {measure: before for measure, before in reached.items() if before < measure - 1}


class _Reader:
    """Goes through a staff in order."""

    def __init__(self, music: Music, instrument: Instrument, assigned: Mapping[int, Who]) -> None:
        self._staff, self._assigned = instrument.staves[0], assigned
        everyones = {each.sign for each in instructions_of(music).certain}
        figures = figures_of(music, instrument.position) or (1, 2)
        self._words = Words(figures, instrument.type, everyones)
        counts = set(counted_bars(self._staff, figures))
        self._untold = [
            each
            for each in self._staff.directions(hidden=True)
            if not is_added(each[0].markup.decode()) and each[0] not in counts
        ][::-1]
        self.sharing = Sharing(addressed=self._words.addressed)
        # Who had the last note, and where it ended.
        self._last, self._end = BOTH, Position(0)
        # The voice that the word in force was put over, if that had rests beside it.
        self._worded: set[int] = set()
        # Whether a line has been plainly somebody's since the last guess.
        self._settled = True
        # The notes of an unmarked entry, for as long as it goes on unbroken.
        self._entry: list[Position] = []
        # Whether the first player has the second voice, for as long as there are two.
        self._crossed = False
        self._leaps = _leaps(music)
        self._said_at_the_end: dict[int, Who | None] = {}

    def _told_by(self, position: Position) -> list[tuple[Sign, Direction]]:
        told = []
        while self._untold and self._untold[-1][0].position <= position:
            told.append(self._untold.pop())
        return told

    def _give(self, here: Position, chord: Event, who: Who) -> None:
        """Give a chord to one player, or its top to the first and its lowest note to the second."""
        rising = sorted(range(len(chord.notes)), key=lambda at: chord.notes[at].sounding)
        seen = [at for at in rising if chord.notes[at].visible]
        for player in who:
            own = seen
            if who == BOTH and len(seen) > 1:
                own = seen[:1] if player else seen[1:]
            self.sharing.shares[player].setdefault(here.measure, []).append(
                Share(here, chord, tuple(own))
            )
            if len(own) > 1:
                self._doubt(here.measure, BOTH, Guess("crowded"))

    def _doubt(self, measure: int, who: Who, guess: Guess) -> None:
        if measure in self._assigned:
            return
        doubts = self.sharing.doubts
        alike = doubts and doubts[-1][2:] == (who, guess) and not self._settled
        if alike and measure - doubts[-1].last <= _NEIGHBOURING:
            doubts[-1] = doubts[-1]._replace(last=measure)
        else:
            doubts.append(Doubt(measure, measure, who, guess))
        self._settled = False

    def _ask_about_words(self, measure: int, who: Who) -> None:
        """Ask about each text that could not be followed, if no other question quotes it."""
        while self._words.unfollowed:
            text = self._words.unfollowed.pop(0).text
            if not any(d.last == measure and d.guess.words == text for d in self.sharing.doubts):
                self._doubt(measure, who, Guess("wording", text))

    def _holding(self, chord: Event) -> Who:
        """Find the players whose last note is tied over to this one."""
        last = ((p, own[max(own)][-1]) for p, own in enumerate(self.sharing.shares) if own)
        pitch = chord.top.sounding.midi
        return frozenset(
            player
            for player, share in last
            if share.end == self._end
            and any(n.tie and n.sounding.midi == pitch for n in share.notes)
        )

    def _one_line(self, here: Position, chord: Event, *, fresh: bool, after_rest: bool) -> Who:
        """Decide who has a note that sounds alone, with no rests beside it."""
        words = self._words
        tied = chord.top.tied_over and not fresh and words.said is None
        if tied and (holding := self._holding(chord)):
            return holding
        if words.said is None:
            goes_on = self._last != BOTH and not after_rest
            words.said = self._last if goes_on else BOTH
            words.guess = Guess("phrase" if goes_on else "unsaid")
        if words.guess:
            self._doubt(here.measure, words.said, words.guess)
        else:
            self._settled = True
        return words.said

    def _hand_back(self, who: Who) -> None:
        """Leave an unmarked entry to the player who goes on with it, beside the other's rests."""
        (other,), measures = BOTH - who, sorted({each.measure for each in self._entry})
        for measure in measures:
            own = self.sharing.shares[other]
            if kept := [s for s in own.pop(measure) if s.position not in self._entry]:
                own[measure] = kept
        doubts = self.sharing.doubts
        if doubts[-1].first < measures[0]:
            doubts.append(doubts[-1])
            doubts[-2] = doubts[-2]._replace(last=measures[0] - 1)
        doubts[-1] = Doubt(measures[0], measures[-1], who, Guess("phrase"))

    def _follows_a_rest(self, here: Position) -> bool:
        measure, at = self._end
        full = measure > 0 and at >= self._staff.meters[measure - 1][0]
        return here > (Position(measure + 1) if full else self._end)

    def _labels_voices(
        self, told: list[tuple[Sign, Direction]], events: tuple[Event, ...], lines: set[int]
    ) -> bool:
        """Whether these numbers only say whose each voice is, and give no line to the other."""
        named = [(sign, each.plays) for sign, each in told if isinstance(each.plays, tuple)]
        elsewhere = any(sign.voice and sign.voice not in lines for sign, _ in named)
        answered = any(event.notes and event.voice not in lines for event in events)
        return bool(named) and (elsewhere or answered or len({who for _, who in named}) > 1)

    def _crosses(self, number: int, upper: int, lower: int) -> bool:
        """Whether the first player comes in in the second voice, over the other in the first."""
        chords = self._staff.played(number)
        ours, theirs = ([c for c in chords if c.voice == voice] for voice in (upper, lower))
        if upper == lower or not (ours and theirs):
            return False
        labels = (
            each for sign, each in self._untold if (sign.measure, sign.voice) == (number, lower)
        )
        if self._crossed or any(each.plays == (1,) for each in labels):
            return True
        goes_on = self._last == LOWER and not self._follows_a_rest(Position(number, ours[0].at))
        beneath = max(c.top.sounding for c in ours) < min(c.top.sounding for c in theirs)
        return goes_on and (beneath or self._holding(ours[0]) == LOWER)

    def _arrive(self, measure: int) -> None:
        """At a second ending or a coda, go by the word that held where the players came from."""
        words = self._words
        self._said_at_the_end[measure - 1] = words.said
        said = self._said_at_the_end[self._leaps.get(measure, measure - 1)]
        if said != words.said:
            words.said, words.guess = said, Guess("order") if said else None

    def _onset(self, here: Position, chords: list[Event], events: tuple[Event, ...]) -> None:
        """Share out the chords that start together."""
        (upper, lower), words = self.sharing.voices[-1], self._words
        now = [e for e in events if e.visible and e.at <= here.at < e.end and not e.small]
        lines = {e.voice for e in (*chords, *now) if e.notes}
        rests = len(lines) == 1 and any(e.voice not in lines for e in now)
        alone = len(lines) == 1 and all(sum(n.visible for n in c.notes) == 1 for c in chords)
        after_rest = self._follows_a_rest(here)
        rested = here.measure - self._end.measure - 1
        if words.guess and words.guess.why not in ("words", "long ago") and rested > 0:
            words.forget()  # A guess is made afresh for each entry.
        told = self._told_by(here)
        coming = (each.plays for _, each in reversed(self._untold) if each.plays)
        fresh = words.hear(told, Entry(alone, after_rest, next(coming, None) == "all"))
        if rested >= _LONG_REST and words.said and not (fresh or words.guess):
            soloistic = any(says(sign.text, "alone") for sign, _ in told)
            words.guess = Guess("long ago") if words.said != BOTH or soloistic else None
        by_voice = rests or lines == {lower} != {upper}
        if fresh:
            sure = by_voice and not words.guess and not self._labels_voices(told, events, lines)
            self._worded = lines if sure else set()
        # The word outranks the rests only for that voice. The other voice is an answer to it.
        beats_rests = self._worded == lines
        sounding: Who = frozenset()
        for chord in chords:
            if alone and here.measure in self._assigned:
                who, self._settled = self._assigned[here.measure], True
            elif alone and (beats_rests or not by_voice):
                who = self._one_line(here, chord, fresh=fresh, after_rest=after_rest)
            elif len(lines) == 1 and not alone:
                who = BOTH
            else:
                who = UPPER if chord.voice == upper else LOWER
                self._settled |= alone
            self._give(here, chord, who)
            sounding |= who
        if self._entry and alone and by_voice and sounding != BOTH and not (after_rest or fresh):
            self._hand_back(sounding)
        unsaid = alone and sounding == BOTH and words.guess == Guess("unsaid")
        if unsaid and here.measure not in self._assigned and (after_rest or self._entry):
            self._entry = [here] if after_rest else [*self._entry, here]
        else:
            self._entry = []
        self._ask_about_words(here.measure, sounding)
        if len(lines) > 2:
            self._doubt(here.measure, BOTH, Guess("crowded"))
        # Two-part writing ends a word. Its player's notes against the other's rests do not.
        if not alone or (by_voice and not beats_rests and words.said != sounding):
            words.forget()
            self._worded = set()
        self._last = sounding if alone else BOTH
        self._end = max(self._end, *(Position(here.measure, chord.end) for chord in chords))

    def read(self) -> Sharing:
        """Share out every measure."""
        for number, measure in enumerate(self._staff.measures, 1):
            self._arrive(number)
            if number in self._staff.starts:
                self._words.hear(self._told_by(Position(number, Fraction(-1))), None)
                self._words.forget()
                self._last = BOTH
            events = self._staff.written_out(number)
            voices = _voices(events, measure.played)
            self._crossed = self._crosses(number, *voices)
            self.sharing.voices.append((voices[1], voices[0]) if self._crossed else voices)
            if self._crossed:
                self._doubt(number, BOTH, Guess("crossed"))
            in_order = sorted(measure.played, key=lambda chord: chord.at)
            for at, chords in groupby(in_order, lambda chord: chord.at):
                self._onset(Position(number, at), list(chords), events)
        self._words.hear(self._untold[::-1], None)
        return self.sharing


@dataclass(frozen=True)
class _Asked:
    position: int
    assigned: frozenset[tuple[int, Who]]

    def __call__(self, music: Music) -> Sharing:
        return _Reader(music, music.instruments[self.position - 1], dict(self.assigned)).read()


def sharing_of(music: Music, position: int, assigned: Mapping[int, Who]) -> Sharing:
    """Share an instrument's notes between its two players.

    `assigned` says who has the single line of some measures, whatever the score does.
    """
    return music.derived(_Asked(position, frozenset(assigned.items())))
