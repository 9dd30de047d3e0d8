"""How long a player is silent around each barline, in seconds, in the order of playing."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import accumulate, pairwise
from typing import NamedTuple

from castoff.engraving import limits
from castoff.engraving.form import jumps, repeats
from castoff.engraving.score import outline, voices, xml
from castoff.engraving.score.document import Document
from castoff.engraving.score.draft import Draft
from castoff.engraving.score.player import playing

# What MuseScore plays where no tempo is marked, in quarter notes a minute.
ASSUMED_TEMPO = 120
_ATTACCA = re.compile(r"\b(?:attac+a|segue|encha[iî]nez)\b", re.IGNORECASE)
# The word may start this many measures before the end that it is about.
_ATTACCA_REACH = 3


class Quiet(NamedTuple):
    """One measure's silence before its first note and after its last."""

    lead: float
    tail: float
    throughout: bool


@dataclass(frozen=True)
class Timing:
    """When a document's player is silent, and what orders its measures."""

    quiet: list[Quiet]
    bars: list[repeats.Bar]
    # How many measures start before the first tempo mark.
    unmarked: int
    # The measures, from 1, that a tie or slur runs out of.
    slurred: frozenset[int]
    # Those that say "attacca" or "segue".
    attacca: frozenset[int] = frozenset()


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


class _Clock:
    """From a position in whole notes to seconds."""

    def __init__(self, marks: dict[float, float]) -> None:
        changes = sorted(({0.0: ASSUMED_TEMPO / 60} | marks).items())
        self._starts = [at for at, _ in changes]
        self._paces = [4 / quarters_a_second for _, quarters_a_second in changes]
        spans = zip(pairwise(self._starts), self._paces, strict=False)
        self._elapsed = [0.0, *accumulate((b - a) * pace for (a, b), pace in spans)]

    def between(self, start: Fraction, end: Fraction) -> float:
        return self._at(float(end)) - self._at(float(start))

    def _at(self, position: float) -> float:
        mark = bisect_right(self._starts, position) - 1
        return self._elapsed[mark] + (position - self._starts[mark]) * self._paces[mark]


def _sounding(staff: xml.Element) -> Iterator[tuple[int, Fraction, Fraction]]:
    """Yield the measure, start and stop of each voice that plays."""
    measures = outline.measures_of(staff)
    for index, (length, stretch) in enumerate(voices.meters(measures)):
        measure = measures[index]
        if playing.repeats_a_measure(measure):
            yield index, voices.ZERO, length
        elif played := playing.played(measure):
            for voice in measure.iterchildren("voice"):
                if notes := [e for e in voices.events(voice, stretch) if e.element in played]:
                    yield index, notes[0].at, notes[-1].at + notes[-1].length


def _tempo_marks(score: xml.Element, starts: Sequence[Fraction]) -> dict[float, float]:
    """Map each tempo mark's position, in whole notes, to its quarter notes a second."""
    marks = {}
    for staff in reversed(score.findall("Staff")):
        for measure, start in zip(outline.measures_of(staff), starts, strict=False):
            for voice in measure.iterfind("voice[Tempo]"):
                for mark, at, _ in voices.events(voice):
                    if mark.tag == "Tempo" and (rate := xml.number(mark.findtext("tempo"), 0)) > 0:
                        marks[float(start + max(at, voices.ZERO))] = rate
    return marks


def _slurred(staff: xml.Element) -> Iterator[int]:
    for index, measure in enumerate(outline.measures_of(staff), 1):
        for spanner in measure.iter("Spanner"):
            if spanner.get("type") in ("Tie", "Slur"):
                reach = voices.whole(spanner.findtext("next/location/measures"))
                yield from range(index, index + min(reach, limits.MEASURES))


def _attaccas(score: xml.Element) -> Iterator[int]:
    for staff in score.iterchildren("Staff"):
        for entry, _, measure in outline.spans_of(staff):
            texts = entry.iter("StaffText", "SystemText", "Expression", "Tempo", "Text")
            if any(_ATTACCA.search(xml.plain_text(text.find("text"))) for text in texts):
                yield measure


def _starts(score: xml.Element) -> list[Fraction]:
    """List when each measure starts, in whole notes, and when the last one ends."""
    top = outline.measures_of(score.findall("Staff")[0])
    return [voices.ZERO, *accumulate(length for length, _ in voices.meters(top))]


def measure_seconds(score: xml.Element) -> list[float]:
    """Give how long each measure of a `<Score>` lasts."""
    starts = _starts(score)
    clock = _Clock(_tempo_marks(score, starts))
    return [clock.between(start, end) for start, end in pairwise(starts)]


def read_timing(document: Document) -> Timing:
    """Work out the silence in each measure of a document, at the tempo in force."""
    return _timing_of(outline.score_of(document.tree()))


def _timing_of(score: xml.Element) -> Timing:
    jumps.promote(score)
    top = outline.measures_of(score.findall("Staff")[0])
    starts = _starts(score)
    marks = _tempo_marks(score, starts)
    clock = _Clock(marks)
    notes: dict[int, list[Fraction]] = {}
    staves = playing.staves_to_read(score)
    for staff in staves:
        for index, *times in _sounding(staff):
            notes.setdefault(index, []).extend(times)
    quiet = []
    for index, (start, end) in enumerate(pairwise(starts)):
        times = [min(max(start + time, start), end) for time in notes.get(index, ())]
        lead = clock.between(start, min(times, default=end))
        quiet.append(Quiet(lead, clock.between(max(times, default=start), end), not times))
    first_mark = min(marks, default=float("inf"))
    unmarked = sum(float(start) < first_mark for start in starts[:-1])
    slurred = frozenset(measure for staff in staves for measure in _slurred(staff))
    return Timing(quiet, repeats.read_bars(top), unmarked, slurred, frozenset(_attaccas(score)))


def _read_with_additions(draft: Draft) -> Timing:
    return _timing_of(outline.score_of(draft.trees()[0]))


def timing(draft: Draft) -> Timing:
    """Give a draft's timing, with the tempi, repeats and jumps that were added to it."""
    return draft.derived(_read_with_additions)


def _reaches(sides: Sequence[tuple[float, bool]]) -> Iterator[tuple[float, bool]]:
    """Yield the silence so far along some measures, and whether it goes back to the first."""
    seconds, unbroken = 0.0, True
    for side, throughout in sides:
        seconds, unbroken = (seconds + side, unbroken) if throughout else (side, False)
        yield seconds, unbroken


def _along(quiet: Sequence[Quiet], order: Sequence[int]) -> Iterator[Passage]:
    before = list(_reaches([(quiet[m].tail, quiet[m].throughout) for m in order]))
    after = list(_reaches([(quiet[m].lead, quiet[m].throughout) for m in reversed(order)]))[::-1]
    for step, (source, target) in enumerate(pairwise(order)):
        (tail, _), (lead, to_the_end) = before[step], after[step + 1]
        yield Passage(source + 1, target + 1, tail + lead, to_the_end, lead)


def passages(draft: Draft) -> list[Passage]:
    """List every way from one measure to another, with the least silence that it ever has."""
    timed = timing(draft)
    ends = repeats.movement_ends(draft, timed.bars)
    found: dict[tuple[int, int], Passage] = {}
    going_on = {end for end in ends if any(0 <= end - m < _ATTACCA_REACH for m in timed.attacca)}
    for start, end in pairwise([0, *ends]):
        for order in repeats.playing_orders(timed.bars, start, end - 1):
            for passage in _along(timed.quiet, order):
                own = replace(passage, free=False) if end in going_on else passage
                way = (own.source, own.target)
                found[way] = min(found.get(way, own), own, key=lambda p: (p.free, p.seconds))
    crossed = {m for source, target in found for m in range(source, target)}
    for written in _along(timed.quiet, range(draft.measure_count)):
        # No playing crosses the end of a movement, nor a barline that wrong repeats strand.
        if (m := written.source) not in crossed:
            over = written.free or m in ends or timed.bars[m - 1].jump is not None
            paused = Passage(m, m + 1, written.seconds, True)
            found[m, m + 1] = paused if over and m not in going_on else replace(written, free=False)
    return list(found.values())
