"""Where a line lies: on its staff, in which clef, and in its player's range."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from castoff.engraving.music.notes import Event, Note
from castoff.engraving.music.pitch import Pitch
from castoff.engraving.music.position import Position
from castoff.engraving.music.staff import Staff

# The written pitch of each clef's middle line.
MIDDLES = {
    "G": 71,
    "G8va": 83,
    "G15ma": 95,
    "G8vb": 59,
    "G8vbo": 59,
    "G8vbp": 59,
    "G15mb": 47,
    "F": 50,
    "F8vb": 38,
    "F15mb": 26,
    "F8va": 62,
    "F15ma": 74,
    "C1": 67,
    "C2": 64,
    "C3": 60,
    "C4": 57,
    "C5": 53,
}
# In semitones from the middle line: how far a note may stand before it is hard to read.
_EASY_BELOW, _EASY_ABOVE = -14, 14
# A player leaves their usual clef only for notes beyond these.
_STAYS_BELOW, _STAYS_ABOVE = -19, 15
# In semitones beyond those limits: what a change of clef costs, and a bar in another than the
# usual clef, which is more if the bar would have been easy in that.
_A_CHANGE, _AWAY, _NEEDLESS = 6.0, 0.3, 3.0
# A whole line goes into another octave if more than this share of it is out of range.
_MOSTLY_OUT = 1 / 3
# A note over the range is hard, but one under it is not there. It counts so many times more.
_NO_SUCH_NOTE = 3
_OCTAVES = sorted(range(-4, 5), key=abs)


class Played(NamedTuple):
    """A chord of one player's line, with the notes that they have of it."""

    position: Position
    chord: Event
    notes: Sequence[Note]

    @property
    def pitched(self) -> list[Note]:
        """Its notes, but for slashes, which only give a rhythm."""
        return [note for note in self.notes if note.visible and not note.head.startswith("slash")]


def line_of(staff: Staff) -> list[Played]:
    """List all that is played from a staff, in the order of time."""
    return [
        Played(Position(number, chord.at), chord, chord.notes)
        for number, measure in enumerate(staff.measures, 1)
        for chord in sorted(measure.played, key=lambda chord: chord.at)
    ]


def _strain(written: int, clef: str, below: int, above: int) -> int:
    height = written - MIDDLES[clef]
    return max(below - height, height - above, 0)


def octaves_to_fit(written: Sequence[int], clefs: Sequence[str], floor: int = 0) -> int:
    """Count the octaves by which these written pitches must go down to sit well on a staff.

    Its reader has no notes under `floor`.
    """

    def strain(octaves: int) -> float:
        each = (
            sum(_strain(midi - 12 * octaves, clef, _EASY_BELOW, _EASY_ABOVE) for midi in written)
            for clef in clefs
        )
        return min(each) + _NO_SUCH_NOTE * sum(max(floor + 12 * octaves - m, 0) for m in written)

    # A few notes above the staff are no reason to leave the octave that such parts usually have.
    return min(_OCTAVES, key=lambda octaves: strain(octaves) + abs(octaves) * len(written) / 4)


def _cost(pitches: Sequence[int], clef: str, usual: str) -> float:
    """Weigh a measure in a clef."""
    easy = not any(_strain(midi, usual, _EASY_BELOW, _EASY_ABOVE) for midi in pitches)
    strain = sum(_strain(midi, clef, _STAYS_BELOW, _STAYS_ABOVE) for midi in {*pitches})
    if clef == "G":  # Nobody is used to counting far down from it.
        strain += sum(max(MIDDLES[clef] + _STAYS_BELOW - midi, 0) for midi in {*pitches})
    return strain + (_NEEDLESS if easy else _AWAY) * (clef != usual)


def choose_clefs(written: Mapping[int, Sequence[int]], clefs: Sequence[str]) -> dict[int, str]:
    """Give each measure that has written pitches a clef, with as few changes as read well."""
    usual = clefs[0]
    # For each clef, the cheapest way that ends in it.
    best = {clef: (_A_CHANGE / 2 * (clef != usual), list[str]()) for clef in clefs}
    for pitches in written.values():
        before = list(best.items())
        for clef in clefs:
            cost, way = min((c + _A_CHANGE * (old != clef), way) for old, (c, way) in before)
            best[clef] = (cost + _cost(pitches, clef, usual), [*way, clef])
    return dict(zip(written, min(best.values())[1], strict=True))


def phrases_of(line: Sequence[Played], staff: Staff) -> Iterator[list[Played]]:
    """Cut a line at its rests, and where a movement ends. No slur or repeat sign is cut."""
    phrase: list[Played] = []
    reach = Position(0)
    for each in line:
        here = each.position
        repeated = staff.measures[here.measure - 1].model is not None
        afresh = not here.at and here.measure in staff.starts
        if phrase and (here > reach or afresh) and not repeated:
            yield phrase
            phrase = []
        phrase.append(each)
        full = each.chord.end >= staff.meters[here.measure - 1][0]
        end = Position(here.measure + 1) if full else Position(here.measure, each.chord.end)
        reach = max(reach, end, *map(here.plus, each.chord.slurs))
    if phrase:
        yield phrase


def out_of(bounds: Sequence[Pitch], line: Sequence[Played], octaves: int = 0) -> list[Played]:
    """Pick out the chords that leave a range, when they are moved by some octaves."""
    low, high = (bound.midi - 12 * octaves for bound in bounds)
    return [e for e in line if any(not low <= n.sounding.midi <= high for n in e.pitched)]


class Move(NamedTuple):
    """Some phrases that sound so many octaves higher than in the score."""

    first: Position
    last: Position
    octaves: int


def moves_into(bounds: Sequence[Pitch], line: Sequence[Played], staff: Staff) -> list[Move]:
    """Choose an octave for each phrase, so that as few notes as can be are out of a range."""
    usual = 0
    if len(out_of(bounds, line)) > _MOSTLY_OUT * len(line):
        usual = min(_OCTAVES, key=lambda octaves: len(out_of(bounds, line, octaves)))
    nearest = sorted(_OCTAVES, key=lambda octaves: abs(octaves - usual))

    def faults(phrase: list[Played], octaves: int) -> int:
        floor = bounds[0].midi - 12 * octaves
        under = sum(any(note.sounding.midi < floor for note in e.pitched) for e in phrase)
        return len(out_of(bounds, phrase, octaves)) + _NO_SUCH_NOTE * under

    def octave_of(phrase: list[Played]) -> int:
        return min(nearest, key=lambda octaves: faults(phrase, octaves))

    runs = ((octaves, [*run]) for octaves, run in groupby(phrases_of(line, staff), octave_of))
    return [Move(run[0][0].position, run[-1][-1].position, octaves) for octaves, run in runs]
