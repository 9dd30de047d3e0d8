"""Who has the tune in a passage, judged from the notes alone.

Each sounding instrument's line is measured for a few traits, from 0 to 1, and the weighted sum
ranks them. `scripts/benchmark cues` reports how often the first has the tune.
"""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from castoff.engraving.score.player.ensemble import Player, Stave, top_note

__all__ = ["Heard", "Listener"]


class _Trait(NamedTuple):
    """One sign of a tune: its weight, and what a musician would say of a line that has it."""

    weight: float
    said: str = ""


# The weights were fitted by logistic regression to five movements of the Hauptstimme corpus (Mark
# Gotham and its annotators, CC BY-SA), and rounded. It has no singer and no drum kit, so the last
# two are working rules.
_TRAITS = {
    "highest": _Trait(1.1, "is the top line"),
    "height": _Trait(0.7),
    "doubles the top": _Trait(0.5),
    "shadow": _Trait(-0.8),  # It moves in thirds or sixths under another line.
    "moving": _Trait(0.5, "moves most"),
    "stepwise": _Trait(0.4, "moves by step"),
    "pitches": _Trait(1.2),
    "rhythms": _Trait(0.7, "has a varied rhythm"),
    # The same two, from the start of the phrase.
    "pitches before": _Trait(0.7),
    "rhythms before": _Trait(1.1),
    "figure": _Trait(-0.4),
    "rocking": _Trait(-0.5),
    "slurred": _Trait(1.0, "is phrased"),
    "sustained": _Trait(1.1),
    "louder": _Trait(0.4, "is marked louder than the rest"),
    "marked": _Trait(0.6, "is marked to stand out"),
    "fresh": _Trait(0.3, "has just come in"),
    "first violins": _Trait(1.0),
    "first woodwind": _Trait(0.6),
    "brass": _Trait(0.2),
    "sung": _Trait(5.0, "has the words"),
    "unpitched": _Trait(-2.0),
}

_LEVELS = {
    "ppp": 0,
    "pp": 1,
    "p": 2,
    "fp": 2,
    "sfp": 2,
    "mp": 3,
    "mf": 4,
    "f": 5,
    "ff": 6,
    "fff": 7,
}
_STANDS_OUT = re.compile(
    r"\b(?:sol[oi]|espr|expr|dolce|cantab|marc|melod|hervor|ausdruck|en dehors|lead)", re.IGNORECASE
)
# Words and entries are remembered for this many measures before the passage.
_MEMORY = 4
# A line is a repeated figure if this much of it is made of the same few notes again.
_FIGURE = 0.6
# Two lines double each other if they share this much of their notes, in any octave.
_DOUBLING = 0.75


class _Note(NamedTuple):
    measure: int
    at: float
    length: float
    pitch: int
    struck: bool  # not tied from the note before
    slurred: bool  # a slur starts or ends on it
    sung: bool


@dataclass
class Heard:
    """One instrument's line in a passage."""

    position: int  # in the score, from 0
    notes: list[_Note]
    traits: dict[str, float]

    @property
    def struck(self) -> list[_Note]:
        return [note for note in self.notes if note.struck]

    @property
    def pitch(self) -> float:
        """Its mean pitch."""
        return fmean([n.pitch for n in self.notes], [n.length for n in self.notes])

    @property
    def salience(self) -> float:
        return sum(_TRAITS[name].weight * value for name, value in self.traits.items())

    @property
    def dullness(self) -> int:
        """2 for one note, held or repeated, 1 for a repeated figure, and else 0."""
        if self.traits["sung"]:
            return 0
        if len({note.pitch for note in self.notes}) == 1 or self.traits["unpitched"]:
            return 2
        return int(self.traits["figure"] >= _FIGURE)

    def shares(self, other: "Heard") -> float:
        """Give the share of their notes that two lines have in common, in any octave."""
        return _overlap(*({(*n[:2], n.pitch % 12) for n in h.struck} for h in (self, other)))

    def reasons(self) -> list[str]:
        """Say what makes it a tune, the weightiest first."""
        plain = [_TRAITS[name] for name, value in self.traits.items() if value >= 0.7]
        return [trait.said for trait in sorted(plain, reverse=True) if trait.said]


def _overlap(a: Set[object], b: Set[object]) -> float:
    return len(a & b) / (len(a | b) or 1)


def _variety(notes: Sequence[_Note]) -> tuple[float, float]:
    """Measure how many pitches a line has, and how many lengths."""
    pitches, lengths = {n.pitch for n in notes if n.struck}, {n.length for n in notes}
    return min(len(pitches) / 6, 1), min((len(lengths) - 1) / 2, 1)


def _shape(line: Heard, phrase: Sequence[_Note]) -> dict[str, float]:
    """Measure what a line is like by itself. `phrase` has the notes that lead to it too."""
    pitches = [note.pitch for note in line.struck]
    steps, count = [abs(b - a) for a, b in pairwise(pitches)], len(pitches) or 1
    turns = list(zip(pitches, pitches[1:], pitches[2:], strict=False))
    varieties = ("pitches", "rhythms", "pitches before", "rhythms before")
    return dict(zip(varieties, _variety(line.notes) + _variety(phrase), strict=True)) | {
        "moving": sum(map(bool, steps)),
        "stepwise": min(sum(0 < step <= 2 for step in steps) / count * 1.5, 1),
        "figure": 1 - len(set(turns)) / len(turns) if turns else 0,
        "rocking": sum(a == c != b for a, b, c in turns) / count,
        "slurred": min(sum(note.slurred for note in line.notes) / 2, 1),
        "sung": any(note.sung for note in line.notes),
    }


def _level(stave: Stave, measure: int) -> int | None:
    known = (_LEVELS.get(name) for _, name in reversed(stave.dynamics_to(measure)))
    return next((level for level in known if level is not None), None)


def _share_on_top(line: Heard, others: Sequence[Heard]) -> float:
    """Give the share of a line's time in which nothing sounds above it."""
    above = [note for other in others for note in other.notes]
    clear = [
        not any(
            o.pitch > n.pitch and o.measure == n.measure and o.at <= n.at < o.at + o.length - 1e-6
            for o in above
        )
        for n in line.notes
    ]
    return fmean(clear, [note.length for note in line.notes])


class Listener:
    """Hears passages of one score, and remembers what it has read."""

    def __init__(self, players: Sequence[Player]) -> None:
        self._players = players
        self._read: dict[tuple[Stave, int], list[_Note]] = {}
        self._heard: dict[tuple[int, int], list[Heard]] = {}

    def _notes(self, stave: Stave, measure: int) -> Iterator[_Note]:
        for chord, at, length in stave.line(measure):
            if chord.tag == "Chord" and length:
                note = top_note(chord)
                yield _Note(
                    measure,
                    float(at),
                    float(length),
                    stave.pitch(note, (measure, at)),
                    all(tie.find("prev") is None for tie in note.iterchildren("Spanner")),
                    next(chord.iterchildren("Spanner"), None) is not None,
                    next(chord.iterchildren("Lyrics"), None) is not None,
                )

    def _line(self, stave: Stave, first: int, last: int) -> list[_Note]:
        for measure in range(first, last + 1):
            if (stave, measure) not in self._read:
                self._read[stave, measure] = list(self._notes(stave, measure))
        return [note for m in range(first, last + 1) for note in self._read[stave, m]]

    def _role(self, position: int, stave: Stave, first: int, last: int) -> dict[str, float]:
        """Measure what an instrument is, and what it was told."""
        player, before = self._players[position], range(first - _MEMORY, last + 1)
        leads = not position or self._players[position - 1].sound != player.sound
        words = " ".join(stave.words.get(measure, "") for measure in before)
        return {
            "marked": bool(_STANDS_OUT.search(words)),
            "fresh": not all(map(stave.sounds, range(max(first - 2, 1), first + 1))),
            "first violins": leads and player.sound.startswith("strings.violin"),
            "first woodwind": leads and player.sound.startswith("wind"),
            "brass": player.sound.startswith("brass"),
            "unpitched": player.unpitched,
        }

    def _among(self, lines: list[Heard]) -> None:
        """Measure each line against the others."""
        pitched = [line for line in lines if not line.traits["unpitched"]] or lines
        pitches = {line.position: line.pitch for line in lines}
        low, high = (f(pitches[line.position] for line in pitched) for f in (min, max))
        most = max(line.traits["moving"] for line in lines) or 1
        longest = max(sum(note.length for note in line.notes) for line in lines)
        moving = [line for line in pitched if line.traits["moving"] * 3 >= most] or pitched
        top = max(moving, key=lambda line: pitches[line.position])
        rhythms = {line.position: {note[:2] for note in line.struck} for line in lines}
        for line in lines:
            pitch, others = pitches[line.position], [o for o in pitched if o is not line]
            line.traits |= {
                "highest": _share_on_top(line, others) * (not line.traits["unpitched"]),
                "height": min(max((pitch - low) / (high - low or 1), 0), 1),
                "moving": (line.traits["moving"] / most) ** 0.5,
                "sustained": sum(note.length for note in line.notes) / longest,
                "doubles the top": line.shares(top),
                "shadow": any(
                    pitches[other.position] > pitch
                    and _overlap(rhythms[line.position], rhythms[other.position]) >= _DOUBLING
                    and line.shares(other) < _DOUBLING
                    for other in others
                ),
            }

    def line_of(self, position: int, first: int, last: int) -> Heard:
        """Read one instrument's line, without judging it."""
        stave = self._players[position].leading(first, last)
        return Heard(position, self._line(stave, first, last) if stave else [], {})

    def hear(self, first: int, last: int) -> list[Heard]:
        """List the lines that sound in these measures, the likeliest tune first."""
        if (first, last) not in self._heard:
            lines, levels = [], {}
            for position, player in enumerate(self._players):
                stave = player.leading(first, last)
                if stave and (notes := self._line(stave, first, last)):
                    lines.append(line := Heard(position, notes, {}))
                    phrase = self._line(stave, first - 2, last)
                    line.traits = _shape(line, phrase) | self._role(position, stave, first, last)
                    if (level := _level(stave, last)) is not None:
                        levels[position] = level
            if lines:
                self._among(lines)
            usual = fmean(levels.values() or [0])
            for line in lines:
                line.traits["louder"] = min(max(levels.get(line.position, usual) - usual, -1), 1)
            self._heard[first, last] = sorted(
                lines, key=lambda line: (line.dullness, -line.salience)
            )
        return self._heard[first, last]
