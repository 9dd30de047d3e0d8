"""Who has the tune in a passage, judged from the notes alone.

Each sounding instrument's line is measured for a few traits, from 0 to 1, and the weighted sum
ranks them. `scripts/benchmark cues` reports how often the first has the tune.
"""

from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from castoff.engraving.music import directions
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Instrument, Music
from castoff.engraving.music.staff import LEVELS, Staff
from castoff.engraving.music.tracks import spare_tracks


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

    position: int  # of its instrument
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

    def __init__(self, music: Music) -> None:
        self._music = music
        self._read: dict[tuple[Staff, int], list[_Note]] = {}
        self._heard: dict[tuple[int, int], list[Heard]] = {}

    def _notes(self, staff: Staff, measure: int) -> Iterator[_Note]:
        for chord in staff.line(measure):
            if chord.length and chord in staff.played(measure):
                yield _Note(
                    measure,
                    float(chord.at),
                    float(chord.length),
                    chord.top.sounding.midi,
                    not chord.top.tied_over,
                    bool(chord.slurs),
                    self._music.has_lyrics and bool(chord.syllables),
                )

    def _line(self, staff: Staff, first: int, last: int) -> list[_Note]:
        for measure in range(first, last + 1):
            if (staff, measure) not in self._read:
                self._read[staff, measure] = list(self._notes(staff, measure))
        return [note for m in range(first, last + 1) for note in self._read[staff, m]]

    def _role(self, own: Instrument, staff: Staff, first: int, last: int) -> dict[str, float]:
        """Measure what an instrument is, and what it was told."""
        above = self._music.instruments[: own.position - 1][-1:]
        leads = all(each.type is not own.type for each in above)
        said = (s for s in staff.signs if first - _MEMORY <= s.measure <= last and s.directions)
        return {
            "marked": any(directions.says(sign.text, "prominent") for sign in said),
            "fresh": not all(map(staff.played, range(max(first - 2, 1), first + 1))),
            "first violins": leads and own.type is not None and own.type.name == "Violin",
            "first woodwind": leads and own.family == "woodwind",
            "brass": own.family == "brass",
            "unpitched": own.unpitched,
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
        staff = self._music.instruments[position - 1].leading(first, last)
        return Heard(position, self._line(staff, first, last) if staff else [], {})

    def hear(self, first: int, last: int) -> list[Heard]:
        """List the lines that sound in these measures, the likeliest tune first."""
        if (first, last) not in self._heard:
            lines, levels = [], {}
            for position, own in enumerate(self._music.instruments, 1):
                staff = None if own in spare_tracks(self._music) else own.leading(first, last)
                if staff and (notes := self._line(staff, first, last)):
                    lines.append(line := Heard(position, notes, {}))
                    phrase = self._line(staff, first - 2, last)
                    line.traits = _shape(line, phrase) | self._role(own, staff, first, last)
                    end = Position(last, self._music.lengths[last - 1])
                    if level := staff.dynamics.at(end):
                        levels[position] = LEVELS[level]
            if lines:
                self._among(lines)
            usual = fmean(levels.values() or [0])
            for line in lines:
                line.traits["louder"] = min(max(levels.get(line.position, usual) - usual, -1), 1)
            self._heard[first, last] = sorted(
                lines, key=lambda line: (line.dullness, -line.salience)
            )
        return self._heard[first, last]
