"""Finds measures that are too long or too short."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import groupby, pairwise

from castoff.engraving.music import markings
from castoff.engraving.music.imported_bars import imported_bars
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Instrument
from castoff.engraving.music.staff import Staff
from castoff.engraving.music.strokes import ticks
from castoff.engraving.proof.findings import Severity
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.remarks import Remark, at_a_place, place

# Where more of a movement's bars than this are unexplained, it is chant or otherwise unmeasured.
_UNMEASURED, _FEW = 1 / 4, 3
# A cadenza may take so many bars after the word that announces it.
_CADENZA = 3
_AN_ENSEMBLE = 3
_ROUNDING = Fraction(1, 48)
# A piece may end with a bar or two of silence, to complete its phrase.
_EMPTY_BARS = 3


def _beats(length: Fraction, staff: Staff, measure: int) -> str:
    beats = length * staff.metre(measure).unit
    whole, part = divmod(beats, 1)
    return " ".join(str(each) for each in (whole, part) if each) or "0"


def _filled(staff: Staff, measure: int) -> Fraction | None:
    """Give how far a measure's notes and rests reach, if that is not its length."""
    read, (length, _) = staff.measures[measure - 1], staff.meters[measure - 1]
    if read.model or not read.events:
        return None
    total = sum([ticks(event.length) for event in read.events if not event.voice])
    if total == ticks(length) and not read.events[-1].voice:
        return None  # As nearly all are, and known without adding fractions.
    # An old file's extra note may be set back over the others, and so reach no further.
    if total > ticks(length) and all(event.value != "measure" for event in read.events):
        return sum((event.length for event in read.events if not event.voice), Fraction(0))
    events = [event for event in read.events if event.length and event.value != "measure"]
    if not events:
        return None
    reach = max(event.end for event in events)
    # Only the first voice has to be full, and a gap may have been left in it on purpose.
    first = [event for event in read.events if not event.voice and event.length]
    short = reach < length and all(event.value != "measure" for event in first)
    return reach if reach > length or (short and sum(e.length for e in first) == reach) else None


def _padded(copy: Copy, instrument: Instrument, staff: Staff, measure: int) -> Fraction | None:
    """Give how far a part reached in its MusicXML, if the import hid a rest after its notes."""
    read = staff.measures[measure - 1]
    last = next((event for event in reversed(read.events) if not event.voice), None)
    if not read.played or last is None or last.visible:
        return None
    reach = imported_bars(copy.draft.document).reaches.get((instrument.position, measure))
    # Durations in tuplets are rounded.
    return reach if reach and reach < staff.meters[measure - 1][0] - _ROUNDING else None


def _misfilled(copy: Copy, measure: int, *, irregular: bool) -> Iterator[Remark]:
    """In an irregular measure, such as a cadenza, the other staves need not be full."""
    music = copy.music
    for instrument in music.instruments:
        for staff in instrument.audible:
            reach = _filled(staff, measure) or _padded(copy, instrument, staff, measure)
            if reach and not (irregular and reach < staff.meters[measure - 1][0]):
                has, wanted = (
                    _beats(each, staff, measure) for each in (reach, staff.meters[measure - 1][0])
                )
                message = (
                    f"{place(music, instrument, measure)}: it has {has} beats where the bar "
                    f"has {wanted}. Correct it in MuseScore."
                )
                yield Remark("measure_length", "error", message, measure, None, instrument)
                break


class _Irregular:
    """The measures whose own length is not their metre's, and which of them are meant."""

    def __init__(self, copy: Copy) -> None:
        self._copy, self._music = copy, copy.music
        music, top = copy.music, copy.music.staves[0]
        measured = not top.has_own_time and markings.has_printed_metre(music)
        # By how much each is too long.
        self.excess = {
            m: length - top.metre(m).length
            for m, length in enumerate(music.lengths if measured else (), 1)
            if length != top.metre(m).length
        }
        self._free = markings.free_measures(music) if self.excess else set()

    def _divides(self, before: int) -> bool:
        """Whether a section, a repeat or an ending starts or stops at the barline after this."""
        bars, form, top = self._music.bars, self._copy.draft.form, self._music.staves[0]
        if not 1 <= before < len(bars):
            return True
        one, following = bars[before], bars[before + 1]
        return bool(
            before + 1 in {*form.double_barlines, *form.movement_starts}
            or one.laps
            or following.starts_repeat
            or one.jump
            or one.labels
            or following.labels
            or following.sets_tempo
            or one.ending != following.ending
            or top.metre(before) != top.metre(before + 1)
        )

    def _is_split(self, measure: int) -> bool:
        """Whether it makes whole bars together with some of its neighbours."""
        whole, lengths = self._music.staves[0].metre(measure).length, self._music.lengths
        spans = ((measure - a, measure + b) for a in range(3) for b in range(3) if a + b)
        return any(
            all(m in self.excess for m in range(first, last + 1))
            and sum(lengths[first - 1 : last]) == whole
            for first, last in spans
        )

    def _is_a_cadenza(self, measure: int) -> bool:
        events = [e for staff in self._music.shown for e in staff.measures[measure - 1].events]
        return (
            measure in markings.paused_measures(self._music)
            or any(measure - back in self._free for back in range(_CADENZA))
            or any(event.small and event.notes and event.length for event in events)
            or not any(event.visible for event in events)
        )

    def wrong(self) -> dict[int, Fraction]:
        """Give the excess of each that nothing explains."""
        found = {m: excess for m, excess in self.excess.items() if not self._is_meant(m)}
        implicit = imported_bars(self._copy.draft.document).implicit if found else ()
        return {m: excess for m, excess in found.items() if m not in implicit}

    def unmeasured(self, wrong: Collection[int]) -> dict[tuple[int, int], int]:
        """Find the movements in which too many bars are wrong to list, and count those."""
        counts = Counter(map(self._copy.movement, wrong))
        return {
            (a, b): n for (a, b), n in counts.items() if n > max(_FEW, _UNMEASURED * (b - a + 1))
        }

    def _is_meant(self, measure: int) -> bool:
        music, (first, last) = self._music, self._copy.movement(measure)
        uncounted = music.number(measure) == (music.number(measure - 1) if measure > first else 0)
        others = sum(first <= m <= last for m in self.excess)
        if uncounted or self._is_a_cadenza(measure):
            return True
        if self.excess[measure] > 0:
            return False
        if self._is_split(measure) or self._divides(measure - 1):
            return True
        # A short bar that closes a section makes up for a pickup, wherever that is.
        return self._divides(measure) and (others > 1 or first - 1 in self.excess)

    def _culprit(self, measure: int) -> Instrument | None:
        """Find the one instrument whose notes run over. An import pads the others with rests."""
        whole = self._music.staves[0].metre(measure).length
        over = [
            each
            for each in self._music.instruments
            if any(c.end > whole for staff in each.audible for c in staff.played(measure))
        ]
        return over[0] if len(over) == 1 else None

    def remark(self, measure: int, last: int) -> Remark:
        music, top = self._music, self._music.staves[0]
        metre, short = top.metre(measure), self.excess[measure] < 0
        severity: Severity = "warning"
        if short and measure == self._copy.movement(measure)[1]:
            severity = "note"
        said = (
            f"{'each' if last > measure else 'it'} has "
            f"{_beats(music.lengths[measure - 1], top, measure)} beats in "
            f"{metre.beats}/{metre.unit}, and is no pickup, cadenza or half of a split bar. Is a "
            f"note or rest too {'short' if short else 'long'}, or a time signature missing? "
            "Correct it in MuseScore."
        )
        who = self._culprit(measure)
        return at_a_place(
            music, "measure_length", severity, who, Position(measure), said, last=last
        )


def _counted_pickups(copy: Copy, irregular: _Irregular) -> Iterator[Remark]:
    """Note a movement whose pickup, or each half of a split bar, has a number of its own."""
    music = copy.music
    short = {m for m, excess in irregular.excess.items() if excess < 0}
    for first, last in copy.draft.movements if len(copy.players) >= _AN_ENSEMBLE else ():
        halves = [
            m
            for m in sorted(short)
            if first < m <= last and m - 1 in short and music.number(m) != music.number(m - 1)
            if irregular.excess[m] + music.lengths[m - 2] == 0
        ]
        pickup = [first] * (first in short and first < last and music.number(first) == 1)
        for measure in (pickup + halves)[:1]:
            what = "the pickup" if measure == first else "the second half of a split bar"
            said = (
                f"{what} is counted as a bar, so the numbers after it differ from most editions'."
            )
            yield at_a_place(
                music, "measure_length", "note", None, Position(measure), said, None, "count"
            )


def _counted_endings(copy: Copy) -> Iterator[Remark]:
    """Note an orchestra's first ending whose bars are counted again in the second."""
    music, told = copy.music, set[tuple[int, int]]()
    endings = dict.fromkeys(bar.ending for bar in music.bars.values() if bar.ending)
    for first, second in pairwise(endings) if copy.is_large else ():
        counted = first.last + 1 == second.first and music.number(second.first) > music.number(
            first.last
        )
        if counted and first.last > first.first and copy.movement(first.first) not in told:
            told.add(copy.movement(first.first))
            said = (
                "the numbers run on from the first ending into the second. Many editions count "
                "those bars once, so a conductor's numbers may differ from here on."
            )
            here = Position(second.first)
            yield at_a_place(music, "measure_length", "note", None, here, said, None, "ending")


def _counted_again(copy: Copy) -> Iterator[Remark]:
    """Find where the numbers go back inside a movement. A trio may begin again from 1."""
    music, starts = copy.music, {first for first, _ in copy.draft.movements}
    for measure, bar in music.bars.items() if len(copy.players) >= _AN_ENSEMBLE else ():
        now, before = music.number(measure), music.number(max(measure - 1, 1))
        after_an_ending = bar.ending or music.bars[max(measure - 1, 1)].ending
        if 1 < now < before and measure not in starts and not after_an_ending:
            said = (
                f"the bar numbers go back here from {before}, so players have two bars of each "
                "number. Is that meant? If not, correct the bar's number in MuseScore."
            )
            here = Position(measure)
            yield at_a_place(music, "measure_length", "warning", None, here, said, None, "again")


def _empty_end(copy: Copy) -> Iterator[Remark]:
    """Find the empty bars that are left over after a piece's last note or chord symbol."""
    music = copy.music
    last_note = max((own.strokes[-1].measure for own in copy.players.values()), default=0)
    ending = [staff.measures[-_EMPTY_BARS:] for staff in music.staves]
    chords = any(measure.has_chord_symbols for own in ending for measure in own)
    if last_note and not chords and (count := len(music.bars) - last_note) >= _EMPTY_BARS:
        said = (
            f"nobody has a note in the last {count} bars, from here on. Is the piece unfinished, "
            "or are the bars left over?"
        )
        here = Position(last_note + 1)
        yield at_a_place(music, "measure_length", "warning", None, here, said, None, "empty")


def measure_length(copy: Copy) -> Iterator[Remark]:
    """Report each measure whose notes do not add up to it, or that does not fit its metre."""
    irregular = _Irregular(copy)
    wrong = irregular.wrong()
    for (first, last), count in irregular.unmeasured(wrong).items():
        measure = min(m for m in wrong if m >= first)
        if len(copy.players) >= _AN_ENSEMBLE:  # A single line may be chant.
            remark = irregular.remark(measure, measure)
            more = (
                f" So many bars do not fit, {count} of {last - first + 1}, that no more are listed."
            )
            yield replace(remark, message=remark.message + more)
        wrong = {m: excess for m, excess in wrong.items() if not first <= m <= last}
    for measure in (m for m in copy.music.bars if m not in wrong):
        yield from _misfilled(copy, measure, irregular=measure in irregular.excess)
    # Bars on end that are wrong by the same length have one cause.
    for excess, run in groupby(copy.music.bars, wrong.get):
        if excess is not None:
            measures = list(run)
            yield irregular.remark(measures[0], measures[-1])

    yield from _counted_pickups(copy, irregular)
    yield from _counted_endings(copy)
    yield from _counted_again(copy)
    yield from _empty_end(copy)
