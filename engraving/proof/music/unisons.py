"""Finds a unison that splits for a note or two, with no lone staff to blame.

Flute, Oboe       e♭ c a f♯ g a       A slip that was copied from staff to staff has company, so
Bassoon, Viola    e♭ c a f  g a       `doublings` takes it for meant. What gives it away is that
                                      the two sides rub, and are one line again at once.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from castoff.engraving.music.notes import Note
from castoff.engraving.music.reading import Instrument
from castoff.engraving.proof.findings import Severity
from castoff.engraving.proof.music import harmony
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.lines import A_TUNE, SHORT, Line, Place, as_written, in_common
from castoff.engraving.proof.music.remarks import Remark, at_a_place, names

# Lines that stay apart for more notes than this are two parts.
_LONGEST = 3


class _Split(NamedTuple):
    """Two sides that part at one time, for `length` notes."""

    ours: list[Place]
    theirs: list[Place]
    length: int
    # How many notes they share on the side where they share fewer.
    margin: int

    def notes(self, side: Sequence[Place]) -> list[Note]:
        line, at = side[0]
        return line.notes[at : at + self.length]

    @property
    def pairs(self) -> list[tuple[Note, Note]]:
        return list(zip(self.notes(self.ours), self.notes(self.theirs), strict=True))


def _players(side: Sequence[Place]) -> list[Instrument]:
    return list(dict.fromkeys(line.instrument for line, _ in side))


def _apart(one: Note, other: Note) -> int:
    """Count the semitones between two notes, whatever their octaves."""
    return abs((one.sounding.midi - other.sounding.midi + 6) % 12 - 6)


def _partings(lines: Sequence[Line]) -> Iterator[tuple[list[Place], list[Place], int]]:
    """Yield each two groups that go from one note to another in one rhythm, by different ways."""
    files: dict[Hashable, list[Place]] = defaultdict(list)
    for line in lines:
        for at in range(1, len(line.steps)):
            files[line.steps[at - 1], line.steps[at][0]].append((line, at))
    for places in files.values():
        if len({line.steps[at] for line, at in places}) == 1:
            continue
        for length in range(1, _LONGEST + 1):
            goals: dict[Hashable, dict[Hashable, list[Place]]] = defaultdict(dict)
            for line, at in places:
                if at + length < len(line.steps):
                    times, pitches = zip(*line.steps[at : at + length], strict=True)
                    ways = goals[times, line.steps[at + length]]
                    ways.setdefault(pitches, []).append((line, at))
            for ways in goals.values():
                yield from ((a, b, length) for a, b in combinations(ways.values(), 2))


def _split(one: Sequence[Place], other: Sequence[Place], length: int) -> _Split | None:
    """Keep those of two groups that have a tune in common, if their notes rub."""
    if not all(0 < _apart(*p) <= harmony.RUB for p in _Split([*one], [*other], length, 0).pairs):
        return None
    # One who has both notes plays a chord.
    both = {*_players(one)} & {*_players(other)}
    margins: dict[tuple[Place, Place], int] = {}
    for a, b in ((a, b) for a in one for b in other):
        (line, at), (before, after) = a, in_common(a, b, length)
        around = line.steps[at - before : at] + line.steps[at + length : at + length + after]
        tuneful = len(around) >= SHORT and len({pitch for _, pitch in around}) >= A_TUNE
        if tuneful and both.isdisjoint((line.instrument, b[0].instrument)):
            margins[a, b] = min(before, after)
    ours, theirs = (list(dict.fromkeys(pair[side] for pair in margins)) for side in (0, 1))
    return _Split(ours, theirs, length, max(margins.values())) if margins else None


def _severity(copy: Copy, split: _Split) -> Severity | None:
    # F against F♯ is a lost accidental, however few have each.
    altered = all(a.sounding.step % 7 == b.sounding.step % 7 for a, b in split.pairs)
    if not (altered or (_players(split.ours)[1:] and _players(split.theirs)[1:])):
        return None
    line, at = split.ours[0]
    stroke, note = line.strokes[at], line.notes[at]
    if any(_apart(*pair) == 1 for pair in split.pairs):
        return "warning" if split.margin > 1 else "note"
    # A tone apart, they are often the root and the seventh of a chord.
    if split.margin == 1:
        return None
    if harmony.beside(copy, stroke, note) <= {each.sounding.midi % 12 for each in split.pairs[0]}:
        return "warning"
    return "note" if split.length == 1 and not harmony.makes_a_chord(copy, stroke, note) else None


def _support(copy: Copy, side: Sequence[Place]) -> int:
    """Count the instruments that sound a side's first note, in its line or not."""
    time, pitch = side[0][0].steps[side[0][1]]
    return sum(
        any(n.sounding.midi % 12 == pitch for stroke in own.sounding(time) for n in stroke.notes)
        for own in copy.players.values()
    )


def _remark(copy: Copy, split: _Split, severity: Severity) -> Remark:
    lead = _support(copy, split.theirs) - _support(copy, split.ours)
    if lead < 0:
        split = split._replace(ours=split.theirs, theirs=split.ours)
    (line, at), (first, *rest), theirs = split.ours[0], _players(split.ours), _players(split.theirs)
    here = line.strokes[at].position
    written = " ".join(note.written.name for note, _ in split.pairs)
    expected = " ".join(as_written(note, model.sounding).name for note, model in split.pairs)
    said = f"{written} {'on' if split.length == 1 else 'from'} beat {copy.music.beat(here):g}"
    if rest:
        said += f", which {names(rest)} {'have' if rest[1:] else 'has'} too,"
    said += f" breaks a unison with {names(theirs)}. Should it be {expected}"
    # Where the sides are even, either may be the wrong one.
    said += "?" if lead else ", or is the slip on the other side?"
    remark = at_a_place(copy.music, "odd_note", severity, first, here, said)
    return replace(remark, others=(*rest, *(() if lead else theirs)))


def split_unisons(copy: Copy, lines: Sequence[Line]) -> Iterator[Remark]:
    """Report each place where those who play one line fall into two sides that clash."""
    for parting in _partings(lines):
        if (split := _split(*parting)) and (severity := _severity(copy, split)):
            yield _remark(copy, split, severity)
