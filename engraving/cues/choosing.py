"""Chooses a part's cues: one that leads to each late entry, and landmarks in a very long rest."""

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from castoff.engraving import words
from castoff.engraving.cues.entries import (
    LONGEST_CUE,
    LongRest,
    Patience,
    cued_measures,
    last_heard,
    uncued_rests,
)
from castoff.engraving.cues.listening import Heard, Listener
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.music.names import parse
from castoff.engraving.music.players import shared_staves
from castoff.engraving.music.reading import Music
from castoff.engraving.music.sharing import sharing_of
from castoff.engraving.music.silence import clock_of
from castoff.engraving.score import roster
from castoff.engraving.score.part_edits import AddCue

_SHORTEST = 2
# A cue is made longer until it lasts this long and has this many notes, so that it can be known.
_ENOUGH_SECONDS, _ENOUGH_NOTES = 5.0, 6
# A landmark comes this many measures after the last sign of the place, and no nearer the next.
_LANDMARK_AFTER, _LANDMARK_CLEAR = range(16, 25), 6
# Only a line that is nearly note for note the tune may stand in for it.
_SAME_LINE = 0.9
# In octaves: a line further than this from the player's is hard to know once it is on their staff.
_FAR = 1.5
# For a tune that lies that far away, so much of it will do.
_NEARLY_THE_SAME = 0.5
# In measures: how long an author's cue is taken to go on.
_A_CUES_LENGTH = 8


class Choice(NamedTuple):
    """A cue, and the reason for it in a musician's words."""

    cue: AddCue
    why: str


class Chooser:
    """Chooses the cues of one score's parts."""

    def __init__(self, full_score: Music, patience: Patience) -> None:
        self._score, self._patience = full_score, patience
        self._instruments = {each.position: each for each in full_score.instruments}
        self._listener = Listener(full_score)
        # The measures by which a player finds the place.
        self._signposts = {
            sign.measure
            for sign in full_score.staves[0].signs
            if sign.visible and sign.tag in ("RehearsalMark", "Tempo")
        }

    def _sounds(self, measure: int) -> bool:
        return any(instrument.sounds(measure) for instrument in self._score.instruments)

    def _always_plays(self, source: int, measure: int) -> bool:
        """Whether a line is sure to be heard: one marked "1st time only" may not be."""
        bars = self._score.bars
        since = next((m for m in range(measure, 0, -1) if bars[m].starts_repeat), 1)
        signs = (sign for staff in self._instruments[source].staves for sign in staff.signs)
        said = [(s.measure, each) for s in signs if s.measure <= measure for each in s.directions]
        # Nor is one that is marked as a cue for somebody else's.
        return not any(
            (each.conditional and since <= at) or (each.is_cue and measure - at < _A_CUES_LENGTH)
            for at, each in said
        )

    def _nearest(self, lines: list[Heard], seat: int, entry: int) -> Heard:
        """Take the tune from whichever instrument that has it is nearest in seat and range."""
        own = self._listener.line_of(seat, entry, entry)

        def distance(line: Heard) -> float:
            stranger = self._instruments[line.position].family != self._instruments[seat].family
            seats = abs(line.position - seat) / len(self._instruments)
            octaves = abs(line.pitch - own.pitch) / 12 if own.notes else 0
            # The more salient of two is the first instrument, or the one who is heard.
            heard = line.salience / 4 + line.traits["marked"] / 2
            return stranger / 2 + seats + octaves / 2 + 2 * max(octaves - _FAR, 0) - heard

        far = own.notes and abs(lines[0].pitch - own.pitch) > 12 * _FAR
        least = _NEARLY_THE_SAME if far else _SAME_LINE
        same = [line for line in lines if line.shares(lines[0]) >= least]
        return min(same or lines[:1], key=distance)

    def _start(self, source: int, earliest: int, heard: int, last: int) -> int:
        """Go back from the measure `heard` for as long as a cue needs, and its source plays."""
        first, instrument = heard, self._instruments[source]
        if not instrument.sounds(first):
            return first + 1
        while first > max(earliest, last - LONGEST_CUE + 1) and instrument.sounds(first - 1):
            notes = len(self._listener.line_of(source, first, last).struck)
            if (
                clock_of(self._score).lasts(first, last) >= _ENOUGH_SECONDS
                and notes >= _ENOUGH_NOTES
            ):
                break
            first -= 1
        return first

    def _why(self, lines: list[Heard], chosen: Heard) -> str:
        tune, name = lines[0], self._instruments[lines[0].position].name.plain
        if len(lines) == 1:
            return f"{name} plays alone."
        if tune.dullness:
            return f"Nobody has a tune here, and {name} is the easiest to hear."
        *some, final = tune.reasons()[:3] or ["has the most shapely line"]
        why = f"{name} has the tune: it {', '.join(some)}{' and ' * bool(some)}{final}."
        if chosen is tune:
            return why
        doubling = self._instruments[chosen.position].name.plain
        return f"{why} {doubling} doubles it, nearer in seat or range."

    def _label(self, source: int, first: int, last: int) -> str:
        """Name a cue's source. Of two players on a staff, it may be only one."""
        instrument, numbers = self._instruments[source], shared_staves(self._score).get(source, ())
        label = instrument.label(first, last)
        if len(numbers) != 2 or label != (
            instrument.held.first.name.short or instrument.name.short
        ):
            return label
        shares, measures = sharing_of(self._score, source, {}).shares, range(first, last + 1)
        heard = [n for n, own in zip(numbers, shares, strict=True) if any(map(own.get, measures))]
        return label if heard[1:] or not heard else parse(label).of_player(heard[0]).plain

    def _choice(self, seat: int, rest: LongRest, heard_to: int, last: int, occasion: str) -> Choice:
        """Cue the tune of the two measures that end with `heard_to`, and go on to `last`."""
        heard_from = max(heard_to - _SHORTEST + 1, rest.first)
        lines = self._listener.hear(heard_from, heard_to)
        lines = [line for line in lines if self._always_plays(line.position, heard_to)] or lines
        chosen = self._nearest(lines, seat, rest.last + 1)
        first = self._start(chosen.position, rest.first, heard_from, last)
        cue = AddCue(first, last, chosen.position, self._label(chosen.position, first, last))
        return Choice(cue, f"{occasion} {self._why(lines, chosen)}")

    def _to_entry(self, seat: int, rest: LongRest) -> Choice | None:
        """Cue the measures before an entry. After a general pause, that is what came before it."""
        if (heard := last_heard(self._score, rest)) is None:
            return None
        first, last = rest.leading
        heard_to = last if heard > last - _SHORTEST else heard
        occasion = f"After {words.count(rest.length, 'measure')} of rest."
        return self._choice(seat, rest._replace(first=first), heard_to, last, occasion)

    def _novelty(self, measure: int) -> float:
        """Measure how plainly something new begins: entries after a rest, in a thin texture."""
        playing = [each for each in self._score.instruments if each.sounds(measure)]
        fresh = sum(not (p.sounds(measure - 1) or p.sounds(measure - 2)) for p in playing)
        gone = sum(p.sounds(measure - 1) and not p.sounds(measure) for p in self._score.instruments)
        return (fresh + gone / 2) / len(playing)

    def _steps(self, since: int, until: int) -> range:
        """Give the measures from one landmark to the next, which are more in quick music."""
        clock, (least, *_, most) = clock_of(self._score), _LANDMARK_AFTER
        seconds = least * clock.lasts(since, until - 1) / (until - since)
        marked = seconds > 0 and since not in clock.unmarked
        times = max(math.ceil(self._patience.brief / seconds), 1) if marked else 1
        return range(least * times, most * times + 1)

    def _landmarks(self, seat: int, rest: LongRest, cued: set[int]) -> Iterator[Choice]:
        known = sorted(m for m in self._signposts | cued if rest.first < m <= rest.last)
        for since, until in pairwise([rest.first, *known, rest.last + 1]):
            steps = self._steps(since, until)
            while until - since > steps[-1]:
                places = [since + step for step in reversed(steps)]
                places = [m for m in places if m + _LANDMARK_CLEAR <= until and self._sounds(m)]
                since = max(places, key=self._novelty, default=since + steps[-1])
                if places:
                    occasion = f"A landmark in {rest.length} measures of rest."
                    within = rest._replace(first=since)
                    found = self._choice(seat, within, since + 1, since + 1, occasion)
                    first, last, source = found.cue.first, found.cue.last, found.cue.source
                    # One note is no place to be known by.
                    if self._listener.line_of(source, first, last).struck[1:]:
                        yield found

    def choose(self, part: Draft) -> tuple[list[Choice], list[LongRest]]:
        """List the cues that a part lacks, and the rests that end in silence and so get none."""
        seat = min(roster.held_by(part.document), default=1)
        choices, silent = [], []
        for rest in uncued_rests(part, self._patience):
            cued = cued_measures(part)
            if choice := self._to_entry(seat, rest):
                choices.append(choice)
                cued.add(choice.cue.first)
            else:
                silent.append(rest)
            choices += self._landmarks(seat, rest._replace(last=rest.leading[1]), cued)
        return sorted(choices, key=lambda choice: choice.cue.first), silent
