"""Finds what a player lacks that those who play with them have: a cresc., a dim. or a pizz."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator

from castoff.engraving.music import markings
from castoff.engraving.music.markings import swell_word
from castoff.engraving.music.reading import Instrument
from castoff.engraving.music.signs import Sign
from castoff.engraving.music.strokes import QUARTER, WHOLE
from castoff.engraving.music.tremolos import has_tremolo
from castoff.engraving.proof.findings import Severity
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.levels import SEVERAL
from castoff.engraving.proof.music.remarks import Remark, at_a_place, bars, names

# A direction is everyone's if several have it, and this share of those who play.
_MOST = 0.7


class _Swells:
    """Each player's hairpins and their words, in the order of time."""

    def __init__(self, copy: Copy) -> None:
        self._clock, self._levels = copy.strokes, copy.levels
        self.signs = {
            each: sorted(
                (sign for staff in each.audible for sign in markings.swells(staff)),
                key=lambda sign: sign.position,
            )
            for each in copy.players
        }
        self._times = {e: [self.time(sign) for sign in own] for e, own in self.signs.items()}

    def time(self, sign: Sign) -> int:
        return self._clock.time(sign.position)

    def opposes(self, instrument: Instrument, time: int, word: str) -> bool:
        """Whether a player is told the opposite, at about the same time."""
        near = (sign for sign in self.signs[instrument] if abs(self.time(sign) - time) <= QUARTER)
        return {swell_word(sign) for sign in near} == {"cresc.", "dim."} - {word}

    def enters(self, instrument: Instrument, time: int) -> bool:
        """Whether a player's first note after a rest comes about then, with a dynamic."""
        resting = not self._clock.by[instrument].between(time - WHOLE // 2, time - QUARTER // 2)
        return resting and bool(self._levels.between(instrument, time - QUARTER, time + WHOLE // 2))

    def is_told(self, instrument: Instrument, time: int) -> bool:
        """Whether a player has a swell within a bar of a time, or is still in an earlier one."""
        at = bisect_left(self._times[instrument], time + WHOLE + 1)
        for sign in self.signs[instrument][:at][-1:]:
            start = self.time(sign)
            running = sign.end is not None and self._clock.time(sign.end) > time
            open_ended = swell_word(sign) and not self._levels.between(instrument, start + 1, time)
            return bool(start >= time - WHOLE or running or open_ended)
        return False


def missing_swell(copy: Copy) -> Iterator[Remark]:
    """Report each player who plays on through a cresc. or dim. that most of the others have."""
    swells, begun = _Swells(copy), defaultdict[tuple[int, str], dict[Instrument, Sign]](dict)
    for instrument, signs in swells.signs.items():
        for sign in signs:
            if word := swell_word(sign):
                begun[sign.measure, word].setdefault(instrument, sign)
    for (_, word), told in begun.items():
        time = min(map(swells.time, told.values()))
        # Singers often go without what the players have.
        sings = all(each.family == "voice" for each in told)
        playing = {
            each: strokes[0]
            for each, own in copy.players.items()
            if (each.family == "voice") == sings and own.between(time + QUARTER, time + 2 * WHOLE)
            if (strokes := own.between(time, time + WHOLE // 2) or own.sounding(time))
        }
        # One who is just coming in, at a level of their own, is no part of it.
        lacking = [e for e in playing if not (swells.is_told(e, time) or swells.enters(e, time))]
        if len(told) >= SEVERAL and len(lacking) < len(told):
            severity: Severity = "warning" if len(told) >= _MOST * len(playing) else "note"
            for each in (each for each in playing if swells.opposes(each, time, word)):
                said = f"the opposite of the {word} that {names(told)} have. Is that meant?"
                here = playing[each].position
                yield at_a_place(
                    copy.music, "missing_dynamic", severity, each, here, said, None, "or"
                )
            for each in lacking:
                here, said = playing[each].position, f"no {word}, where {names(told)} have one."
                fix = copy.adding("text", here, each.audible[0].number, word)
                yield at_a_place(
                    copy.music, "missing_dynamic", severity, each, here, said, fix, word
                )


def _switches(instrument: Instrument) -> list[tuple[Sign, bool]]:
    """List each pizz. and arco of a player, with whether it plucks."""
    said = (each for staff in instrument.audible for each in staff.directions())
    told = [(sign, each.plucked) for sign, each in said if each.plucked is not None]
    return sorted(told, key=lambda each: each[0].position)


def _plucks(switches: list[tuple[Sign, bool]], copy: Copy, time: int) -> bool:
    """Whether a player has been told to pluck by then. Each movement begins with the bow."""
    clock = copy.strokes
    first = copy.movement(bisect_right(clock.barlines, time))[0]
    told = (
        on for s, on in reversed(switches) if s.measure >= first and clock.time(s.position) <= time
    )
    return next(told, False)


def missing_pizzicato(copy: Copy) -> Iterator[Remark]:
    """Report a string player who bows what the others pluck, or whose arco ends no pizz."""
    switches = {each: _switches(each) for each in copy.players if each.family == "strings"}
    begun, levels = defaultdict[int, list[Instrument]](list), copy.levels
    for each, own in switches.items():
        for sign in (sign for sign, on in own if on and not markings.is_reminder(sign)):
            if first := copy.players[each].next_from(copy.strokes.time(sign.position)):
                begun[first.start].append(each)
    # The first violin is often bowed over plucked chords.
    told, top = set[Sign](), next(iter(switches), None)
    for time, plucking in sorted(begun.items()):
        for group in levels.alike(time):
            fellows = [each for each in group if each in plucking]
            bowing = (e for e in group if e in switches and not _plucks(switches[e], copy, time))
            for each in bowing if fellows else ():
                stroke = copy.players[each].between(time, time + 1)[0]
                last = copy.movement(stroke.measure)[1]
                later = [t for t in switches[each] if stroke.position < t[0].position]
                arcos = [sign for sign, on in later[:1] if not on and sign.measure <= last]
                soon = any(on and sign.measure == stroke.measure for sign, on in later[:1])
                theirs = max(
                    s.end for e in fellows for s in copy.players[e].between(time, time + 1)
                )
                # A note that is held far longer than theirs is meant to be bowed.
                tied = any(not s.struck for s in copy.players[each].between(time, stroke.end + 1))
                held = tied or stroke.end - time > 2 * (theirs - time)
                plucks_too = bool(fellows[1:]) and not soon and not held
                lacks = arcos[0] not in told if arcos else plucks_too
                # A slurred line or a tremolo over plucked chords is meant to be bowed.
                phrase = copy.players[each].between(time, time + WHOLE)
                if lacks and not any(one.chord.slurs or has_tremolo(one.chord) for one in phrase):
                    said = f"no pizz., where {names(fellows)} have one in the same rhythm."
                    said += "".join(
                        f" It has arco in {bars(copy.music, s.measure)}." for s in arcos
                    )
                    told.update(arcos)
                    severity: Severity = (
                        "warning" if arcos or len(fellows) >= SEVERAL + (each is top) else "note"
                    )
                    here = stroke.position
                    fix = copy.adding("text", here, each.audible[0].number, "pizz.")
                    yield at_a_place(
                        copy.music, "unclosed", severity, each, here, said, fix, "pizz."
                    )
    yield from (r for each, own in switches.items() for r in _idle_arcos(copy, each, own, told))


def _idle_arcos(
    copy: Copy, instrument: Instrument, switches: list[tuple[Sign, bool]], told: set[Sign]
) -> Iterator[Remark]:
    """An arco at a movement's start is a courtesy, and one may follow "col legno"."""
    for (sign, plucks), before in zip(switches, [None, *switches], strict=False):
        first = copy.movement(sign.measure)[0]
        since = max(first, before[0].measure if before else 0)
        bowed = not (before and before[1]) and not plucks and sign not in told
        if bowed and "arco" in sign.tokens and not markings.is_reminder(sign):
            own = copy.players[instrument]
            if copy.strokes.in_measures(own, since + (since > first), sign.measure - 1):
                said = "arco, with no pizz. before it. Is one missing?"
                here = sign.position
                yield at_a_place(
                    copy.music, "unclosed", "note", instrument, here, said, None, "idle"
                )
