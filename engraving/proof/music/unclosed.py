"""Finds directions that are never taken back: pizz., a mute, div., solo, 8va and rit."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise, product
from typing import Literal, NamedTuple

from castoff.engraving.music import markings
from castoff.engraving.music.directions import Direction
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Instrument
from castoff.engraving.music.signs import Sign
from castoff.engraving.music.silence import clock_of, passages
from castoff.engraving.music.strokes import WHOLE, Stroke
from castoff.engraving.music.tremolos import has_tremolo
from castoff.engraving.music.vocabulary import for_people
from castoff.engraving.proof.findings import Severity
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.remarks import Remark, at_a_place, bars, names

_State = Literal["plucked", "muted", "divided", "solo"]

# A plucked note has died away after so many seconds.
_RINGS = 1.5
# So many played bars are more than a passing effect.
_A_WHILE, _A_LONG_WHILE = 8, 24
_A_CHORD = 2  # in bars


class _Span(NamedTuple):
    """A direction, and what is played while it holds."""

    instrument: Instrument
    sign: Sign
    # The same direction, given again before it was taken back.
    again: list[Sign]
    # What takes it back. None if only the end of its movement does.
    end: Sign | None
    strokes: list[Stroke]


def _switch(direction: Direction, state: _State) -> bool | None:
    if state == "solo":
        return None if direction.plays is None else direction.plays == "solo"
    if state == "muted" and direction.muted is None and direction.technique == "":
        return False
    if state == "plucked" and direction.plucked is None:
        bows = direction.technique == "" or "legno" in (direction.technique or "")
        return False if bows else None
    switched: bool | None = getattr(direction, state)
    return False if state == "divided" and switched is None and direction.plays else switched


def _spans(copy: Copy, state: _State) -> Iterator[_Span]:
    clock = copy.strokes
    for instrument, own in copy.players.items():
        if instrument.family != "strings" and (state, instrument.family) != ("muted", "brass"):
            continue
        said = (each for staff in instrument.audible for each in staff.directions())
        told = [(sign, on) for sign, each in said if (on := _switch(each, state)) is not None]
        told.sort(key=lambda each: each[0].position)
        for (_, last), within in groupby(told, lambda each: copy.movement(each[0].measure)):
            runs = [(on, [sign for sign, _ in run]) for on, run in groupby(within, lambda t: t[1])]
            for (on, signs), (_, following) in pairwise([*runs, (False, [])]):
                if on:
                    end = following[0] if following else None
                    until = clock.time(end.position if end else Position(last + 1))
                    strokes = own.between(clock.time(signs[0].position), until)
                    yield _Span(instrument, signs[0], signs[1:], end, strokes)


def _bars_in(strokes: Sequence[Stroke]) -> int:
    return len({stroke.measure for stroke in strokes})


def _remark(
    copy: Copy, span: _Span, severity: Severity, stroke: Stroke, said: str, word: str
) -> Remark:
    fix = copy.adding("text", stroke.position, span.sign.staff, word)
    return at_a_place(
        copy.music, "unclosed", severity, span.instrument, stroke.position, said, fix, word
    )


def _left_behind(copy: Copy, span: _Span, spans: Sequence[_Span]) -> tuple[Stroke, str] | None:
    """Find where a player goes on after all who began with them have stopped, and name those."""
    fellows = [
        other
        for other in spans
        if other.instrument is not span.instrument
        if other.instrument.family == span.instrument.family
        if other.sign.measure - 1 <= span.sign.measure <= other.sign.measure + 1
    ]
    ends = [other.end.position for other in fellows if other.end]
    if len(ends) < max(len(fellows), 2):
        return None
    since = copy.strokes.time(max(ends))
    # From where it is said again, it is meant.
    again = (copy.strokes.time(sign.position) for sign in span.again)
    until = min((time for time in again if time >= since), default=math.inf)
    later = [stroke for stroke in span.strokes if since <= stroke.start < until]
    if _bars_in(later) < _A_WHILE:
        return None
    return later[0], names(other.instrument for other in fellows)


def _bowed(copy: Copy, span: _Span) -> tuple[Stroke, str] | None:
    """Find the first thing after a pizz. that needs a bow."""
    clock = clock_of(copy.music)

    def is_long(stroke: Stroke) -> bool:
        length = stroke.end - stroke.start
        return length >= WHOLE // 2 and 4 * length / WHOLE / clock.rate(stroke.position) >= _RINGS

    def is_held(stroke: Stroke) -> bool:
        tied = not stroke.struck or any(note.tie for note in stroke.notes)
        return tied or stroke.end - stroke.start >= WHOLE

    def starts_a_slur(stroke: Stroke) -> bool:
        return any(reach > Position(0) for reach in stroke.chord.slurs)

    first = span.strokes[0].measure if span.strokes else 0
    signs = {
        "slurs": [s for s in span.strokes if starts_a_slur(s)],
        "tremolos": [s for s in span.strokes if has_tremolo(s.chord) and is_long(s)],
        # Who writes long notes from the start of a pizz. means them to be plucked.
        "long notes": []
        if any(is_long(s) for s in span.strokes if s.measure == first)
        else [s for s in span.strokes if is_long(s) and is_held(s)],
    }
    found = [(own[0], what) for what, own in signs.items() if own[1:]]
    return min(found, key=lambda each: each[0].start, default=None)


def _entry(span: _Span, stroke: Stroke) -> Stroke:
    """Go back to the start of a phrase, if a rest lies shortly before this note."""
    earlier = [
        s for s in span.strokes if stroke.measure - 2 <= s.measure and s.start <= stroke.start
    ]
    entries = [b for a, b in pairwise(earlier) if b.start - a.end >= WHOLE // 2]
    return entries[-1] if entries else stroke


def _pizzicatos(copy: Copy, spans: Sequence[_Span]) -> Iterator[Remark]:
    # Outside an orchestra, a bass is plucked whatever it plays.
    alone = sum(each.family == "strings" for each in copy.players) == 1
    for span in spans:
        if alone and span.instrument.type and span.instrument.type.kin == "bass":
            continue
        since = f"the pizz. of {bars(copy.music, span.sign.measure)}"
        again = next((sign for sign in span.again if not markings.is_reminder(sign)), None)
        if bowed := _bowed(copy, span):
            stroke, what = bowed
            ended = span.end and _bars_in([s for s in span.strokes if s.start >= stroke.start]) < 4
            # Slurs from the very first note are how this composer phrases a pizzicato.
            doubtful = (
                ended or stroke is span.strokes[0] or any(map(markings.is_reminder, span.again))
            )
            said = f"{what} after {since}. Is an arco missing? It may belong earlier."
            yield _remark(
                copy, span, "note" if doubtful else "warning", _entry(span, stroke), said, "arco"
            )
        elif left := _left_behind(copy, span, spans):
            said = (
                f"still plucking since {since}, though {left[1]} have gone back to the bow. "
                "Is an arco missing?"
            )
            # Basses often pluck on under the bows, but not after a chord or two for everyone.
            brief = left[0].measure - span.sign.measure <= _A_CHORD
            doubtful = bool(span.end and not again and not brief)
            yield _remark(copy, span, "note" if doubtful else "warning", left[0], said, "arco")
        elif again and _bars_in([s for s in span.strokes if s.measure < again.measure]) > 1:
            said = f"pizz. again, with no arco since {since}. Is one missing between them?"
            here = again.position
            yield at_a_place(
                copy.music, "unclosed", "note", span.instrument, here, said, None, "pizz."
            )


def _repeats(copy: Copy, spans: Sequence[_Span]) -> Iterator[Remark]:
    """Find a repeat or jump from plucked music back to bowed, where nothing says "arco"."""
    clock = copy.strokes
    ways = passages(copy.music, copy.draft.movements) if spans else []
    for way, span in product((way for way in ways if way.target <= way.source), spans):
        last = span.end.measure - 1 if span.end else copy.movement(span.sign.measure)[1]
        entry = copy.players[span.instrument].next_from(clock.time(Position(way.target)))
        if (
            span.sign.measure <= way.source <= last
            and entry
            and entry.position < span.sign.position
        ):
            said = (each for staff in span.instrument.audible for each in staff.directions())
            told = (sign.position for sign, each in said if _switch(each, "plucked") is not None)
            plucked = any(entry in s.strokes for s in spans if s.instrument is span.instrument)
            if not (plucked or any(Position(way.target) <= at <= entry.position for at in told)):
                asked = (
                    f"still plucking after the way back from {bars(copy.music, way.source)}, since "
                    "nothing here says arco. Is one missing?"
                )
                yield _remark(copy, span, "warning", entry, asked, "arco")


def _mutes(copy: Copy) -> Iterator[Remark]:
    spans = list(_spans(copy, "muted"))
    for span in spans:
        since = f"muted since {bars(copy.music, span.sign.measure)}"
        word = "senza sord." if span.instrument.family == "strings" else "open"
        again = [
            s for s in span.again if s.tokens == span.sign.tokens and not markings.is_reminder(s)
        ]
        if not span.end and (left := _left_behind(copy, span, spans)):
            said = f"{since}, though {left[1]} have taken their mutes off. Is the {word!r} missing?"
            yield _remark(copy, span, "warning", left[0], said, word)
        elif again and any(s.measure < again[0].measure for s in span.strokes):
            said = f"told to mute, but {since}. Is the {word!r} missing between them?"
            here = again[0].position
            yield at_a_place(
                copy.music, "unclosed", "note", span.instrument, here, said, None, word
            )


def _sections(copy: Copy) -> Iterator[Remark]:
    for span in _spans(copy, "divided"):
        two = [b.end for a, b in pairwise(span.strokes) if a.end > b.start]
        divided = max([*two, *(s.end for s in span.strokes if s.notes[1:])], default=None)
        single = [s for s in span.strokes if divided and s.start >= divided]
        if not span.end and not span.instrument.staves[1:] and _bars_in(single) >= _A_WHILE:
            said = (
                f"one line again after the div. of {bars(copy.music, span.sign.measure)}. "
                "Is a unis. missing?"
            )
            yield _remark(copy, span, "note", single[0], said, "unis.")
    for span in _spans(copy, "solo") if copy.is_large else ():
        if not span.end and span.sign.measure > 1 and _bars_in(span.strokes) >= _A_LONG_WHILE:
            said = (
                "this solo is never followed by a tutti. Does the section stay silent to the end?"
            )
            here = span.sign.position
            yield at_a_place(
                copy.music, "unclosed", "note", span.instrument, here, said, None, "solo"
            )


def _octave_lines(copy: Copy) -> Iterator[Remark]:
    for instrument in copy.players:
        for line in (line for staff in instrument.audible for line in markings.octave_lines(staff)):
            last = copy.movement(line.measure)[1]
            to_the_end = line.end is None or line.end >= Position(
                last, copy.music.lengths[last - 1] / 2
            )
            if to_the_end and last - line.measure >= 2 * _A_WHILE:
                said = "this octave line runs on to the end of the movement. Should it stop sooner?"
                yield at_a_place(
                    copy.music, "unclosed", "warning", instrument, line.position, said, None, "8va"
                )


def _ritardandos(copy: Copy) -> Iterator[Remark]:
    music = copy.music
    tempos = [s for staff in music.staves for s in markings.texts(staff) if markings.is_tempo(s)]
    tempos.sort(key=lambda sign: sign.position)
    fresh = copy.draft.form.repeat_barlines | copy.draft.form.double_barlines
    for (_, last), within in groupby(tempos, lambda sign: copy.movement(sign.measure)):
        signs = list(within)
        for sign, following in zip(signs, [*(s.measure for s in signs[1:]), last], strict=True):
            later = [s for s in signs if s.measure == following and s is not sign]
            resumed = any(not markings.is_slowing(s) for s in later)
            ends = sign.end.measure if sign.end else sign.measure
            # After a repeat sign or a double barline, players take up the tempo unasked.
            resumed |= any(sign.measure < m <= ends + 2 for m in fresh)
            if markings.is_slowing(sign) and not resumed and following - ends > _A_WHILE:
                said = (
                    f"{for_people(sign.text)[:40]!r} is followed by {following - ends} bars with "
                    "no tempo. Is an 'a tempo' missing?"
                )
                yield at_a_place(music, "unclosed", "note", None, sign.position, said, None, "rit.")


def unclosed(copy: Copy) -> Iterator[Remark]:
    """Report each direction that still holds where the music has plainly left it behind."""
    plucked = list(_spans(copy, "plucked"))
    yield from _pizzicatos(copy, plucked)
    yield from _repeats(copy, plucked)
    for find in (_mutes, _sections, _octave_lines, _ritardandos):
        yield from find(copy)
