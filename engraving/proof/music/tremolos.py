"""Finds a note that has lost its tremolo strokes, or has strokes that it should not.

A held note among repeated ones is often meant: it ends a phrase, or is the bass under them. So a
warning needs the repetition to go on after it, and a second reason besides.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from typing import NamedTuple

from castoff.engraving import words
from castoff.engraving.music.catalogue import WINDS
from castoff.engraving.music.reading import Instrument
from castoff.engraving.music.strokes import WHOLE, Stroke
from castoff.engraving.music.tremolos import has_tremolo, is_bare, repeated_as
from castoff.engraving.proof.findings import Severity
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.remarks import Remark, at_a_place, names

# A drum's roll ends on a plain note as a matter of course, and a keyboard has no section.
_FAMILIES = (*WINDS, "strings")
# More plain notes than this, or a longer time, are a passage of their own.
_MOST_NOTES, _LONGEST = 8, 4 * WHOLE


class _Gap(NamedTuple):
    """Some plain notes, and whether their player repeats notes just before and just after."""

    strokes: Sequence[Stroke]
    before: bool
    after: bool
    # Whether it only goes on with the note that was being repeated.
    same_note: bool


def _phrases(copy: Copy, instrument: Instrument) -> Iterator[list[Stroke]]:
    """Yield each stretch of one voice that has a tremolo, from rest to rest."""
    for staff in instrument.audible:
        own = copy.strokes.on[staff].strokes
        for voice in sorted({s.chord.voice for s in own if has_tremolo(s.chord)}):
            phrases: list[list[Stroke]] = []
            for stroke in (each for each in own if each.chord.voice == voice):
                if not phrases or phrases[-1][-1].end != stroke.start:
                    phrases.append([])
                phrases[-1].append(stroke)
            yield from (each for each in phrases if any(repeated_as(s.chord) for s in each))


def _same_pitch(one: Stroke, other: Stroke) -> bool:
    return [n.sounding for n in one.notes] == [n.sounding for n in other.notes]


def _repeats(beside: Sequence[Stroke], rate: Fraction) -> bool:
    """Whether the first of two notes is repeated: by strokes, or written out with the second."""
    if beside and repeated_as(beside[0].chord):
        return True
    written_out = [each.chord.length for each in beside] == [rate, rate]
    return written_out and _same_pitch(*beside) and all(each.struck for each in beside)


def _gaps(phrase: Sequence[Stroke]) -> Iterator[_Gap]:
    """Yield each run of notes beside a tremolo that are long enough to have one, and have none."""
    rates = {rate for stroke in phrase if (rate := repeated_as(stroke.chord))}
    for rate in sorted(rates):
        is_plain = [is_bare(each.chord) and each.chord.length >= 2 * rate for each in phrase]
        for plain, run in groupby(range(len(phrase)), is_plain.__getitem__):
            places = list(run)
            first, stop = places[0], places[-1] + 1
            before, after = phrase[max(first - 2, 0) : first][::-1], phrase[stop : stop + 2]
            nearest = (repeated_as(each.chord) for each in (*before[:1], *after[:1]))
            short = len(places) <= _MOST_NOTES
            short &= phrase[stop - 1].end - phrase[first].start <= _LONGEST
            if plain and short and next(filter(None, nearest), None) == rate:
                repeats = _repeats(before, rate)
                same = repeats and all(_same_pitch(before[0], s) for s in phrase[first:stop])
                yield _Gap(phrase[first:stop], repeats, _repeats(after, rate), same)


def _in_step(copy: Copy, instrument: Instrument, stroke: Stroke) -> dict[Instrument, Stroke]:
    """Find the others of a player's family who have a note of the same time and length."""
    return {
        each: other
        for each, own in copy.players.items()
        if each is not instrument and each.family == instrument.family
        for other in own.between(stroke.start, stroke.start + 1)
        if other.end == stroke.end
    }


def _dropped(copy: Copy, instrument: Instrument, gap: _Gap) -> Remark | None:
    first, last = gap.strokes[0], gap.strokes[-1]
    fellows = [_in_step(copy, instrument, stroke) for stroke in gap.strokes]
    repeating = [[e for e, s in each.items() if has_tremolo(s.chord)] for each in fellows]
    # A phrase often ends on a first beat, and the next begins straight after.
    arrives = not first.chord.at and first is last
    is_alone = len(repeating[0]) == len(fellows[0]) > 1
    severity: Severity
    if gap.before and gap.after and gap.same_note and not arrives:
        severity = "warning"
    elif not all(repeating):
        return None
    elif gap.before and gap.after:
        severity = "note" if arrives and len(repeating[0]) < len(fellows[0]) else "warning"
    elif is_alone and copy.players[instrument].sounding(last.end):
        severity = "note"
    else:
        return None
    beat, count = copy.music.beat(first.position), len(gap.strokes)
    said = f"the note on beat {beat:g} has"
    if count > 1:
        said = f"{words.count(count, 'note')} from beat {beat:g} have"
    where = "between" if gap.before and gap.after else "after" if gap.before else "before"
    said += f" no tremolo strokes, {where} notes that are repeated"
    if repeating[0]:
        said += f", and {names(repeating[0])} {'have' if repeating[0][1:] else 'has'} them there"
    said += ". Are the strokes missing?"
    until = last.measure if last.measure > first.measure else None
    here = first.position
    return at_a_place(
        copy.music, "odd_note", severity, instrument, here, said, None, "tremolo", until
    )


def dropped_tremolos(copy: Copy) -> Iterator[Remark]:
    """Report each note that a player would hold, where all around it are repeated."""
    for instrument in (each for each in copy.players if each.family in _FAMILIES):
        for phrase in _phrases(copy, instrument):
            yield from filter(None, (_dropped(copy, instrument, gap) for gap in _gaps(phrase)))


def stray_tremolos(copy: Copy) -> Iterator[Remark]:
    """Report a last note that one player repeats, where the others end their tremolo on it."""

    def ends(each: Instrument, stroke: Stroke) -> bool:
        own = copy.players[each]
        led = any(has_tremolo(s.chord) for s in own.sounding(stroke.start - 1))
        return led and not own.sounding(stroke.end)

    for instrument in (each for each in copy.players if each.family in _FAMILIES):
        for last in (phrase[-1] for phrase in _phrases(copy, instrument)):
            fellows = _in_step(copy, instrument, last) if has_tremolo(last.chord) else {}
            ending = [each for each, stroke in fellows.items() if ends(each, stroke)]
            if ending[1:] and not any(has_tremolo(s.chord) for s in fellows.values()):
                said = (
                    f"the note on beat {copy.music.beat(last.position):g} has tremolo strokes, "
                    f"where {names(ending)} end theirs with a plain note. Are the strokes a stray?"
                )
                here = last.position
                yield at_a_place(
                    copy.music, "stray_mark", "warning", instrument, here, said, None, "tremolo"
                )
