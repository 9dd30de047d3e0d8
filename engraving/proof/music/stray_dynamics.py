"""Finds dynamics that are under a rest, at odds with another, or written twice."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from castoff.engraving.music import markings
from castoff.engraving.music.markings import Dynamic
from castoff.engraving.music.reading import Instrument
from castoff.engraving.music.signs import Sign
from castoff.engraving.music.strokes import QUARTER, WHOLE, ticks
from castoff.engraving.music.vocabulary import for_people
from castoff.engraving.proof.findings import Severity
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.levels import SEVERAL, Levels
from castoff.engraving.proof.music.remarks import Remark, at_a_place, bars, names
from castoff.engraving.score.placement import SIDE_BY_SIDE

# In steps from ppp to fff: from p to f, which no balancing of the players explains.
_OPPOSITE = 3
# Two dynamics that are no further apart are printed on each other, or as one word.
_AT_ONCE = QUARTER // 3
_MEZZO, _ACCENTS = ("mf", "mp"), ("sf", "sfz", "fz")
_TO_PIANO = ("fp", "sfp", "fzp", "sfzp")


def stray(copy: Copy, sign: Sign, sure: bool, said: str, subject: str) -> Remark:
    """Make the remark about a sign, whose fix hides it."""
    severity: Severity = "warning" if sure else "note"
    who, fix = copy.music.owner(sign.staff), copy.hiding(sign)
    return at_a_place(copy.music, "stray_mark", severity, who, sign.position, said, fix, subject)


def _under_rests(copy: Copy, levels: Levels) -> Iterator[Remark]:
    for instrument, own in copy.players.items():
        for dynamic in levels.marked[instrument]:
            time, sign = dynamic.time, dynamic.sign
            # One may be set a little ahead of its note.
            played = own.sounding(time) or own.between(time, time + QUARTER + 1)
            if played or dynamic.letters in _ACCENTS:
                continue
            measures = [staff.measures[sign.measure - 1] for staff in instrument.staves]
            silent, had = not any(m.played for m in measures), levels.in_force(instrument, time - 1)
            # Or it may close a hairpin as the note ends.
            may_close = not silent or not had or levels.swells(had, sign.measure)
            if may_close and own.sounding(time - 1):
                continue
            if not dynamic.is_plain or any(m.cue or m.has_chord_symbols for m in measures):
                continue
            entry = own.next_from(time)
            if entry and entry.measure == sign.measure:
                continue
            said = f"{dynamic.letters} stands under a rest"
            if entry and not levels.between(instrument, time + 1, entry.start + QUARTER):
                said += f". Is it meant for the entry in {bars(copy.music, entry.measure)}?"
                sure = silent and entry.start - time > WHOLE
                fix = copy.adding("dynamic", entry.position, sign.staff, dynamic.letters)
                found = stray(copy, sign, sure, f"{said} The fix adds it there.", "rest")
                yield replace(found, fix=fix)
            else:
                said += ", and no note is played at it. Is it a stray, or is a note missing?"
                soon = entry and entry.start - time <= WHOLE and not own.sounding(time - 1)
                yield stray(copy, sign, silent and not soon, said, "rest")


def _accents_on_rests(copy: Copy, levels: Levels) -> Iterator[Remark]:
    """Find each sf with no note. One is left behind where a second player's note was lost."""
    for instrument, own in copy.players.items():
        for accent in (each for each in levels.marked[instrument] if each.letters in _ACCENTS):
            time, sign = accent.time, accent.sign
            cued = any(staff.measures[sign.measure - 1].cue for staff in instrument.staves)
            if not (cued or own.sounding(time) or own.between(time, time + _AT_ONCE + 1)):
                said = f"{accent.letters} stands under a rest. Is its note missing?"
                yield replace(stray(copy, sign, True, said, "rest"), fix=None)


def _twice(copy: Copy, instrument: Instrument, dynamics: Sequence[Dynamic]) -> Iterator[Remark]:
    said = [(d.sign, d.letters) for d in dynamics if d.is_plain]
    said += [(s, for_people(s.text)) for staff in instrument.audible for s in markings.texts(staff)]
    lines = (s for staff in instrument.audible for s in staff.nuances if s.tag == "HairPin")
    said += [(s, word) for s in lines if s.visible and (word := markings.swell_word(s))]
    copies = defaultdict(list)
    for sign, text in said:
        # Two players on a staff may each have their own, on their own side.
        copies[text, sign.staff, sign.measure, ticks(sign.at), sign.below, sign.voice].append(sign)
    for (text, *_), signs in copies.items():
        if signs[1:]:
            times = f"{len(signs)} times" if signs[2:] else "twice"
            # One that was dragged elsewhere is for another note, or another player.
            sure = not any(map(markings.was_dragged, signs))
            message = f"{text[:40]!r} is written {times} at one place."
            yield stray(copy, signs[-1], sure, message, "twice")


def _at_odds(copy: Copy, instrument: Instrument) -> Iterator[Remark]:
    def place(each: Dynamic) -> tuple[object, ...]:
        return each.sign.staff, each.sign.below, each.sign.voice

    levels, starts = copy.levels, {*copy.players[instrument].starts}
    for one, other in pairwise(d for d in levels.marked[instrument] if d.is_plain and d.letters):
        together = place(one) == place(other) and other.time - one.time <= _AT_ONCE
        on_two_notes = one.time < other.time and {one.time, other.time} <= starts
        if together and one.letters != other.letters and not on_two_notes:
            # Set side by side, they are for the first and the second time.
            sure = abs(one.sign.shift - other.sign.shift) < SIDE_BY_SIDE
            said = f"{one.letters} and {other.letters} stand at one place. Which is meant?"
            others = (levels.between(e, one.time, other.time) for e in copy.players)
            theirs = {own[0].letters for own in others if len(own) == 1}
            short, long = sorted((one, other), key=lambda each: len(each.letters))
            if short.letters == "p" and long.letters in _TO_PIANO:
                said += f" The fix hides the p, which the {long.letters} includes."
                yield stray(copy, short.sign, sure, said, "both")
            elif len(odd := [each for each in (one, other) if each.letters not in theirs]) == 1:
                said += f" The fix hides the {odd[0].letters}, which nobody has by itself there."
                yield stray(copy, odd[0].sign, sure, said, "both")
            else:
                yield replace(stray(copy, other.sign, sure, said, "both"), fix=None)


def _against_the_others(copy: Copy, levels: Levels) -> Iterator[Remark]:
    for time, marked in levels.together():
        lasting = {e: d.level for e, d in marked.items() if d.level is not None}
        if not lasting or max(lasting.values()) - min(lasting.values()) < _OPPOSITE:
            continue
        usual, count = Counter(lasting.values()).most_common(1)[0]
        odd = [each for each, level in lasting.items() if abs(level - usual) >= _OPPOSITE]
        if len(odd) != 1 or count < SEVERAL or not marked[odd[0]].is_plain:
            continue
        group = next((group for group in levels.alike(time) if odd[0] in group), [])
        fellows = [each for each in group if lasting.get(each) == usual]
        if len(fellows) >= SEVERAL - 1:
            own, theirs = marked[odd[0]], marked[fellows[0]].letters
            said = (
                f"{own.letters}, where {names(fellows)} have {theirs} in the same rhythm. Should "
                f"it be {theirs}? The fix hides it; then add {theirs} with marks_add."
            )
            # Brass and drums are often held back, and a soloist brought out.
            sure = odd[0].family not in ("brass", "percussion") and len(fellows) >= SEVERAL
            yield stray(copy, own.sign, sure and "fp" not in own.letters + theirs, said, "level")


def _for_an_accent(copy: Copy, levels: Levels) -> Iterator[Remark]:
    """Find each mf where the others have sf. It is often there to tame a computer's playback."""
    for time, marked in levels.together():
        if not any(dynamic.letters in _MEZZO for dynamic in marked.values()):
            continue
        for group in levels.alike(time):
            said = {each: levels.between(each, time, time) for each in group}
            accented = [e for e, own in said.items() if any(d.letters in _ACCENTS for d in own)]
            for own in (own for own in said.values() if len(own) == 1 and accented[1:]):
                if own[0].letters in _MEZZO and own[0].is_plain:
                    asked = (
                        f"{own[0].letters}, where {names(accented)} have an accent in the same "
                        "rhythm. Should it be sf? The fix hides it; then add sf with marks_add."
                    )
                    yield stray(copy, own[0].sign, True, asked, "accent")


def stray_dynamics(copy: Copy) -> Iterator[Remark]:
    """Report each dynamic that misleads by being there, and any text that is written twice."""
    levels = copy.levels
    for find in (_under_rests, _accents_on_rests, _against_the_others, _for_an_accent):
        yield from find(copy, levels)
    for instrument in copy.players:
        yield from _twice(copy, instrument, levels.marked[instrument])
        yield from _at_odds(copy, instrument)
