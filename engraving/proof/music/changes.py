"""Finds a change of instrument, mute or timpani pitch that the player has no time for."""

from collections.abc import Iterator

from castoff.engraving.music import markings
from castoff.engraving.music.catalogue import WINDS
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Instrument
from castoff.engraving.music.silence import clock_of, running_on
from castoff.engraving.music.strokes import Stroke
from castoff.engraving.proof.findings import Severity
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.remarks import Remark, at_a_place, bars

# In seconds: what a professional wants for each change. With under a third of it, none can do it.
_FOR_AN_INSTRUMENT, _FOR_A_MUTE, _TO_TUNE = 5.0, 2.0, 4.0
_IMPOSSIBLE = 1 / 3
_AN_AMATEUR_TAKES = 2
_DRUMS = 4


def _pauses(copy: Copy) -> set[int]:
    """Find the last measure of each movement that does not run on into the next."""
    movements = copy.draft.movements
    return {last for _, last in movements} - running_on(copy.music, movements)


def _silence(copy: Copy, before: Stroke, after: Stroke) -> float | None:
    """Give the seconds between two notes. None if the music waits there."""
    paused = markings.paused_measures(copy.music)
    waits = any(before.measure <= end < after.measure for end in _pauses(copy))
    if waits or any(m in paused for m in range(before.measure, after.measure + 1)):
        return None
    clock = clock_of(copy.music)
    return max(clock.at(after.position) - clock.at(Position(before.measure, before.chord.end)), 0)


def _hurried(
    copy: Copy, instrument: Instrument, position: Position, what: str, wanted: float
) -> Iterator[Remark]:
    own, time = copy.players[instrument], copy.strokes.time(position)
    before, after = own.last_before(time), own.next_from(time)
    seconds = _silence(copy, before, after) if before and after else None
    wanted *= _AN_AMATEUR_TAKES if copy.level == "amateur" else 1
    if after and seconds is not None and seconds < wanted:
        has = f"only {seconds:.1f} s" if seconds >= 0.05 else "no rest in which"
        said = f"there is {has} to {what}. A player wants about {wanted:g} s."
        severity: Severity = "warning" if seconds < _IMPOSSIBLE * wanted else "note"
        yield at_a_place(
            copy.music, "no_time", severity, instrument, after.position, said, None, what
        )


def _unannounced(
    copy: Copy, instrument: Instrument, position: Position, notice: str
) -> Iterator[Remark]:
    """Report a change that the player has time for, but first reads of as they come in."""
    own, time, staff = copy.players[instrument], copy.strokes.time(position), instrument.audible[0]
    before, after = own.last_before(time), own.next_from(time)
    if not (before and after) or not before.measure + 1 < position.measure == after.measure:
        return
    said = (d for sign, d in staff.directions() if before.measure <= sign.measure < after.measure)
    told = any(each.announces or each.instrument or each.tonic is not None for each in said)
    # At a movement's start there is time to look ahead, unless the last one runs on.
    if not told and after.measure - 1 not in _pauses(copy):
        rest = Position(before.measure + 1)
        message = (
            "nothing warns of this change of instrument during the rest before it. The fix adds "
            f"{notice!r} in {bars(copy.music, rest.measure)}."
        )
        fix = copy.adding("text", rest, staff.number, notice)
        yield at_a_place(
            copy.music, "no_time", "warning", instrument, position, message, fix, "notice"
        )


def _instruments(copy: Copy, instrument: Instrument) -> Iterator[Remark]:
    held, sung = instrument.held.first, any(staff.has_syllables for staff in instrument.staves)
    # A singer's staff changes its instrument only to change the sound that plays it back.
    for position, taken in () if sung else instrument.held.changes:
        if {held.family, taken.family} <= {*WINDS} and held.type and taken.type:
            alike, name = held.type is taken.type, taken.type.name
            if not alike or (taken.type.kin == "clarinet" and held.key != taken.key):
                key = f" in {taken.key}" if alike else ""
                what = f"change to the {name.lower()}{key}"
                hurried = [*_hurried(copy, instrument, position, what, _FOR_AN_INSTRUMENT)]
                yield from hurried or _unannounced(copy, instrument, position, f"to {name}{key}")
        held = taken


def _mutes(copy: Copy, instrument: Instrument) -> Iterator[Remark]:
    muted, movement, in_hand = False, (0, 0), False
    for sign, direction in instrument.audible[0].directions():
        if movement != (movement := copy.movement(sign.measure)):
            muted = False
        # With a number, it is one of two players who changes, and the notes may be the other's.
        if direction.muted is not None and direction.muted != muted:
            muted = direction.muted
            # A plunger is held, and opened and closed while the player plays.
            in_hand = "plunger" in sign.tokens if muted else in_hand
            if not (direction.whose or direction.unknown or in_hand):
                what = "put the mute on" if muted else "take the mute off"
                yield from _hurried(copy, instrument, sign.position, what, _FOR_A_MUTE)


def _timpani(copy: Copy, instrument: Instrument) -> Iterator[Remark]:
    """Follow a set of four drums, always retuning the one that has been idle for longest."""
    last_struck: dict[int, Stroke] = {}
    wanted = _TO_TUNE * (_AN_AMATEUR_TAKES if copy.level == "amateur" else 1)
    for stroke in copy.players[instrument].strokes:
        for note in stroke.notes:
            pitch = note.sounding.midi
            if pitch not in last_struck and len(last_struck) == _DRUMS:
                idle = last_struck.pop(min(last_struck, key=lambda drum: last_struck[drum].end))
                seconds = _silence(copy, idle, stroke)
                if seconds is not None and seconds < wanted:
                    said = (
                        f"{note.written.name} is a fifth pitch within {seconds:.1f} s, too soon to "
                        f"retune one of {_DRUMS} drums. Is there a fifth drum, or a wrong note?"
                    )
                    # A professional may pedal it.
                    severity: Severity = "warning" if copy.level == "amateur" else "note"
                    yield at_a_place(
                        copy.music, "no_time", severity, instrument, stroke.position, said
                    )
                    return
            last_struck[pitch] = stroke


def no_time(copy: Copy) -> Iterator[Remark]:
    """Report each change that comes too soon after the player's last note."""
    for instrument in copy.players:
        yield from _instruments(copy, instrument)
        if instrument.family in ("strings", "brass"):
            yield from _mutes(copy, instrument)
        if instrument.type and instrument.type.kin == "timpani":
            yield from _timpani(copy, instrument)
