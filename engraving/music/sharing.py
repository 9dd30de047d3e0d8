"""Reads a staff that two players share: who has which notes, and where the score does not say."""

from dataclasses import dataclass, field
from fractions import Fraction
from itertools import groupby

from castoff.engraving.music.directions import Direction
from castoff.engraving.music.notes import Event, Measure
from castoff.engraving.music.reading import Instrument
from castoff.engraving.music.signs import Sign
from castoff.engraving.music.staff import Staff

FIRST, SECOND = 0, 1
Who = frozenset[int]
_BOTH: Who = frozenset({FIRST, SECOND})


def players_of(instrument: Instrument) -> tuple[str, ...]:
    """Number the wind players on a staff, by its name or its "a 2". Empty for any other staff."""
    name, (staff, *more) = instrument.name, instrument.staves
    if more or staff.has_own_time or instrument.family not in ("woodwind", "brass"):
        return ()
    said = (sign.tokens for sign, direction in staff.directions() if direction.plays == "all")
    two = name.is_plural or any({"2", "a2", "zu2"} & tokens for tokens in said)
    return name.numbers or (("1", "2") if two else ())


@dataclass
class Sharing:
    """How a staff's music is shared out. Each tuple has an entry for each player."""

    # The voice that each player reads, in each measure.
    voices: list[tuple[int, int]] = field(default_factory=list)
    # The places of the notes that a player has of each chord, by its measure, voice and slot.
    notes: tuple[dict[tuple[int, int, int], list[int]], ...] = field(
        default_factory=lambda: ({}, {})
    )
    # The texts that say who plays, each with whatever else it says.
    directions: dict[Sign, str] = field(default_factory=dict)
    # The measures with one line and no word; and those with more than two lines.
    unsaid: set[int] = field(default_factory=set)
    crowded: set[int] = field(default_factory=set)


class _Reading:
    """Goes through a staff in order, remembering the last word on who plays."""

    def __init__(self, staff: Staff, figures: tuple[int, ...]) -> None:
        self.sharing, self._figures = Sharing(), figures
        self._said: Who | None = None
        # The pitch that each player last had, for a tie to follow.
        self._held: list[int | None] = [None, None]
        self._words: dict[int, dict[Fraction, Who]] = {}
        # "2. solo" may be written as two texts, and then the number decides.
        for sign, direction in sorted(staff.directions(), key=lambda each: each[1].plays != "solo"):
            if who := self._who(direction):
                self.sharing.directions[sign] = direction.words
                self._words.setdefault(sign.measure, {})[sign.at] = who

    def _who(self, direction: Direction) -> Who:
        if direction.plays in ("all", "solo"):
            return _BOTH if direction.plays == "all" else frozenset({FIRST})
        known = self._figures if {*direction.whose} & {*self._figures} else (1, 2)
        return frozenset(at for at, figure in enumerate(known) if figure in direction.whose)

    def _give(self, measure: int, chord: Event, who: Who) -> None:
        """Give a chord's top note to the first player and its lowest to the second."""
        notes = sorted(range(len(chord.notes)), key=lambda at: chord.notes[at].sounding)
        for player in who:
            own = notes if len(who) == 1 else notes[:1] if player else notes[1:] or notes
            self.sharing.notes[player][measure, chord.voice, chord.slot] = own
            self._held[player] = chord.notes[own[-1]].sounding.midi

    def _one_line(self, measure: int, chord: Event, *, fresh: bool) -> None:
        tied = frozenset(p for p in _BOTH if self._held[p] == chord.top.sounding.midi)
        if len(chord.notes) > 1:
            self._said = None
            self._give(measure, chord, _BOTH)
        elif not fresh and self._said is None and tied and chord.top.tied_over:
            self._give(measure, chord, tied)
        else:
            self.sharing.unsaid.update([measure] * (self._said is None))
            self._give(measure, chord, self._said or _BOTH)
        self.sharing.crowded.update([measure] * (len(chord.notes) > 2))

    def measure(self, number: int, measure: Measure) -> None:
        """Share out one measure."""
        chords, said = () if measure.model else measure.played, self._words.get(number, {})
        sounding = sorted({chord.voice for chord in chords})
        resting = sorted(
            {e.voice for e in measure.events if e.visible and not e.notes} - {*sounding}
        )
        # A voice of rests beside one of notes is the other player's.
        used = sorted(sounding + resting[: 2 - len(sounding)] * bool(sounding)) or [0]
        upper, lower = used[0], used[:2][-1]
        if used == [1]:  # The first voice is hidden, so its player is silent.
            upper = 0
        if (upper % 2, lower % 2) == (1, 0):  # The third voice has its stems up, the second down.
            upper, lower = lower, upper
        self.sharing.voices.append((upper, lower))
        self.sharing.crowded.update([number] * (len(sounding) > 2))
        covered = [e for e in measure.events if e.voice == lower != upper and e.visible]
        for at, group in groupby(sorted(chords, key=lambda c: c.at), lambda chord: chord.at):
            due = [said.pop(time) for time in sorted(said) if time <= at]
            self._said = due[-1] if due else self._said
            for chord in group:
                if chord.voice == upper and not any(e.at <= at < e.end for e in covered):
                    self._one_line(number, chord, fresh=bool(due))
                else:
                    who = frozenset({FIRST if chord.voice == upper else SECOND})
                    # Two-part writing ends a word. Notes against the other's rests do not.
                    self._said = self._said if due or self._said == who else None
                    self._give(number, chord, who)
        self._said = said[max(said)] if said else self._said


def read_sharing(instrument: Instrument) -> Sharing:
    """Share an instrument's notes between its two players."""
    reading = _Reading(instrument.staves[0], instrument.name.figures or (1, 2))
    for number, measure in enumerate(instrument.staves[0].measures, 1):
        reading.measure(number, measure)
    return reading.sharing
