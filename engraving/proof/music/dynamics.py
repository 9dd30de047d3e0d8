"""Finds dynamics that a player lacks, by what the others have."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from castoff.engraving.music import markings
from castoff.engraving.music.markings import Dynamic, dynamics_of
from castoff.engraving.music.reading import Instrument
from castoff.engraving.music.staff import LEVELS
from castoff.engraving.music.strokes import QUARTER, WHOLE, Stroke
from castoff.engraving.proof.findings import Severity
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.remarks import Remark, at_a_place, bars, names

# After so many bars of rest, a player has forgotten how loud the music was.
_LONG_REST = 8
# "Everyone else" is at least so many, and this share of those who play the same rhythm.
_SEVERAL, _NEARLY_ALL = 3, 0.85
# In steps from ppp to fff. Scores balance their players by less than this.
_AUDIBLY = 2


class Levels:
    """How loud each player is told to be, and who plays alike."""

    def __init__(self, copy: Copy) -> None:
        self._copy, every = copy, dynamics_of(copy.music)
        self.marked = {each: every[each] for each in copy.players}
        self._times = {each: [d.time for d in own] for each, own in self.marked.items()}

    def between(self, instrument: Instrument, start: int, end: int) -> list[Dynamic]:
        """List the dynamics from `start` to `end`, both included."""
        times = self._times[instrument]
        return self.marked[instrument][bisect_left(times, start) : bisect_right(times, end)]

    def in_force(self, instrument: Instrument, time: int) -> Dynamic | None:
        earlier = reversed(self.between(instrument, 0, time))
        return next((each for each in earlier if each.level is not None), None)

    def together(self) -> Iterator[tuple[int, dict[Instrument, Dynamic]]]:
        """Yield each time at which several players have a dynamic, with theirs."""
        found: dict[int, dict[Instrument, Dynamic]] = defaultdict(dict)
        for instrument, own in self.marked.items():
            for dynamic in (each for each in own if each.letters):
                found[dynamic.time][instrument] = dynamic
        return ((time, found[time]) for time in sorted(found) if len(found[time]) >= _SEVERAL)

    def alike(self, time: int) -> Iterator[list[Instrument]]:
        """Yield each group of players who start a note then, and go on in the same rhythm."""
        groups = defaultdict(list)
        for instrument, own in self._copy.players.items():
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


def _remark(
    copy: Copy, instrument: Instrument, stroke: Stroke, sure: bool, said: str, letters: str | None
) -> Remark:
    fix = None
    if letters:
        fix = copy.adding("dynamic", stroke.position, instrument.audible[0].number, letters)
    severity: Severity = "warning" if sure else "note"
    return at_a_place(
        copy.music, "missing_dynamic", severity, instrument, stroke.position, said, fix
    )


def _company(copy: Copy, instrument: Instrument, stroke: Stroke) -> list[Instrument]:
    """List the others who play at an entry: those who enter with it, if there are some."""
    others = {
        e: own.sounding(stroke.start) for e, own in copy.players.items() if e is not instrument
    }
    starting = [e for e, own in others.items() if any(s.start == stroke.start for s in own)]
    return starting or [each for each, own in others.items() if own]


def _first_notes(copy: Copy, levels: Levels) -> Iterator[Remark]:
    for first, last in copy.draft.movements:
        entries = {
            each: strokes[0]
            for each, own in copy.players.items()
            if (strokes := copy.strokes.in_measures(own, first, last))
        }
        start, barlines = copy.strokes.barlines[first - 1], copy.strokes.barlines
        # The dynamic may stand after an upbeat.
        lacking = [
            each
            for each, entry in entries.items()
            if not levels.between(
                each, start, max(barlines[entry.measure], entry.start + WHOLE // 2)
            )
        ]
        if len(lacking) == len(entries) and entries and first == 1:
            here = min(entries.values(), key=lambda stroke: stroke.start).position
            said = "nobody has a dynamic at their first note. How loud does it begin?"
            yield at_a_place(copy.music, "missing_dynamic", "note", None, here, said)
        for instrument in lacking if len(lacking) < len(entries) else ():
            entry, sings = entries[instrument], instrument.family == "voice"
            # Singers, and a continuo, often go without where the players have theirs.
            peers = [e for e in entries if e is not instrument and (e.family == "voice") == sings]
            marked = [each for each in peers if each not in lacking]
            others = _company(copy, instrument, entry) or marked
            letters = levels.usual(others, entry.start + QUARTER)
            said = "no dynamic at the first note"
            said += f", where the others have {letters}." if letters else ". How loud is it?"
            sure = len(marked) >= max(2, 3 / 4 * len(peers))
            sure &= first == 1 or first - 1 in copy.draft.section_ends
            yield _remark(copy, instrument, entry, sure, said, letters)


def _entries(copy: Copy, levels: Levels) -> Iterator[Remark]:
    for instrument, own in copy.players.items():
        for before, entry in pairwise(own.strokes) if levels.marked[instrument] else ():
            rested = entry.measure - before.measure - 1
            if rested < _LONG_REST or copy.movement(before.measure) != copy.movement(entry.measure):
                continue
            if levels.between(instrument, before.end, entry.start + WHOLE):
                continue
            had = levels.in_force(instrument, entry.start)
            others = _company(copy, instrument, entry)
            letters = levels.usual(others, entry.start) or (had.letters if had else None)
            said = f"no dynamic at this entry, after {rested} bars of rest."
            sure = False
            if had and letters and letters != had.letters and had.level is not None:
                said += (
                    f" Its last was the {had.letters} of {bars(copy.music, had.sign.measure)}, and "
                    f"the others now have {letters}."
                )
                sure = abs(LEVELS[letters] - had.level) >= _AUDIBLY and instrument.family != "voice"
            yield _remark(copy, instrument, entry, sure, said, letters)


def _among_others(copy: Copy, levels: Levels) -> Iterator[Remark]:
    swells = {
        each: {sign.measure for staff in each.audible for sign in markings.swells(staff)}
        for each in copy.players
    }
    for time, marked in levels.together():
        for group in levels.alike(time):
            lacking = [e for e in group if not levels.between(e, time - QUARTER, time + QUARTER)]
            having = [each for each in group if each in marked]
            if len(lacking) != 1 or not having:
                continue
            instrument = lacking[0]
            letters = Counter(marked[each].letters for each in having).most_common(1)[0][0]
            agreeing = [each for each, own in marked.items() if own.letters == letters]
            playing = [e for e, own in copy.players.items() if own.between(time, time + 1)]
            everyone = len(agreeing) >= max(_SEVERAL, _NEARLY_ALL * (len(playing) - 1))
            if not everyone and sum(each in group for each in agreeing) < _SEVERAL:
                continue
            had, level = levels.in_force(instrument, time), LEVELS.get(letters)
            stroke = copy.players[instrument].between(time, time + 1)[0]
            swelled = had and any(
                had.sign.measure <= m <= stroke.measure for m in swells[instrument]
            )
            # The others may only be entering, at the level that this player has already.
            if had is None or (level == had.level and not swelled and "fp" not in letters):
                continue
            said = f"no dynamic, where {names(each for each in agreeing if each in group)} have {letters} in the same rhythm."
            if len([each for each in agreeing if each in group]) == 1:
                said = f"no dynamic, where {names(agreeing)} have {letters}."
            if level is not None:
                said += f" Its last was the {had.letters} of {bars(copy.music, had.sign.measure)}."
            # A dynamic of its own, just before or after, is meant to differ.
            own = levels.between(instrument, time - WHOLE // 2, time + WHOLE // 2)
            differs = level is not None and had.level is not None and level != had.level
            yield _remark(copy, instrument, stroke, everyone and differs and not own, said, letters)


def missing_dynamic(copy: Copy) -> Iterator[Remark]:
    """Report a first note, an entry or a tutti at which one player has no dynamic."""
    levels, told = Levels(copy), set()
    found = [*_first_notes(copy, levels), *_among_others(copy, levels), *_entries(copy, levels)]
    for remark in sorted(found, key=lambda remark: remark.severity == "note"):
        if (place := (remark.instrument, remark.measure)) not in told:
            told.add(place)
            yield remark
