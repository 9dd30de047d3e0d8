"""Finds repeats, endings and jumps that leave a player with nowhere to go."""

from collections.abc import Collection, Iterator
from itertools import pairwise

from castoff.engraving.music import markings, senses
from castoff.engraving.music.instructions import overruled_endings
from castoff.engraving.music.movement_numbers import movement_number
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Music
from castoff.engraving.music.repeats import Ending
from castoff.engraving.proof.findings import Severity
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.remarks import Remark, at_a_place, bars

_A_NEW_START = ("Text", "Tempo", "SystemText", "StaffText")


def _remark(music: Music, severity: Severity, measure: int, said: str, subject: str) -> Remark:
    here = Position(measure)
    return at_a_place(music, "broken_repeat", severity, None, here, said, None, subject)


def _barlines(copy: Copy) -> Iterator[Remark]:
    music, form = copy.music, copy.draft.form
    opened: int | None = None
    closed: int | None = None
    afresh = {*form.movement_starts, *(heading.measure for heading in form.headings)}
    for number, bar in music.bars.items():
        if number in afresh:
            closed = None
        if bar.starts_repeat:
            if opened:
                said = (
                    f"a repeat starts here, and another in {bars(music, number)} before it has "
                    "ended. Is an end repeat missing?"
                )
                yield _remark(music, "warning", opened, said, "start")
            opened = number
        if bar.laps:
            # Each ending but the last has an end repeat of its own.
            further = bool(closed and bar.ending and music.bars[closed].ending)
            if closed and not opened and not further:
                start = closed + 1
                while (ending := music.bars[start].ending) and ending.last < number:
                    start = ending.last + 1
                said = (
                    f"this end repeat has no start since the last one, in {bars(music, closed)}. "
                    f"Is a start repeat missing, perhaps at {bars(music, start)}?"
                )
                yield _remark(music, "warning", number, said, "end")
            opened, closed = None, number
        if opened and (number in copy.draft.section_ends or number == len(music.bars)):
            said = "a repeat starts here and never ends. Is an end repeat missing?"
            yield _remark(music, "error", opened, said, "start")
            opened = None


def _false_ends(copy: Copy) -> Iterator[Remark]:
    """Find a final barline after which the music goes on, with nothing to say that it does."""
    music, ends = copy.music, copy.draft.section_ends
    if markings.jump_signs(music) or any(bar.jump for bar in music.bars.values()):
        return
    said = {sign.measure for sign in music.signs if sign.tag in _A_NEW_START and sign.visible}
    for number, bar in list(music.bars.items())[:-1]:
        afresh = number in ends or number + 1 in said or music.number(number + 1) == 1
        if bar.final_barline and not afresh:
            text = "a final barline, and then the music goes on. Is a double barline meant?"
            yield _remark(music, "note", number, text, "final")


def _groups(music: Music) -> Iterator[list[Ending]]:
    """Yield the endings that belong to one repeat."""
    group: list[Ending] = []
    for ending in dict.fromkeys(bar.ending for bar in music.bars.values() if bar.ending):
        if group and (1 in ending.laps and ending.first > group[-1].last + 1):
            yield group
            group = []
        group.append(ending)
    if group:
        yield group


def _endings(music: Music) -> Iterator[Remark]:
    # With a D.C. or D.S., an ending may be for the time after the jump.
    jumps = bool(markings.jump_signs(music))
    for group in _groups(music):
        laps, first = sorted(lap for ending in group for lap in ending.laps), group[0]
        stops = [*(ending.first for ending in group[1:]), first.last + 2][0]
        goes_back = any(m in music.bars and music.bars[m].laps for m in range(first.first, stops))
        numbered = ", ".join(map(str, laps))
        if 0 in laps:  # It numbers something else, such as a theme and its variations.
            continue
        if laps != list(range(1, len(laps) + 1)):
            said = f"the endings here are for times {numbered}. Is one missing, or misnumbered?"
            severity: Severity = "note" if jumps and len({*laps}) == len(laps) else "warning"
            yield _remark(music, severity, first.first, said, "numbers")
        elif not goes_back and not jumps:
            said = "this first ending has no end repeat, so nothing leads to a second time."
            yield _remark(music, "warning", first.first, said, "ending")
        elif len(group) == 1 and goes_back:
            said = "this ending has no later one after it. Is a bracket missing?"
            yield _remark(music, "note", first.first, said, "alone")
        for ending, following in pairwise(group):
            closing = [m for m in range(ending.last, following.first) if music.bars[m].laps]
            if closing and following.first > closing[-1] + 1 and not jumps:
                said = (
                    f"the next ending starts only in {bars(music, following.first)}, and not "
                    "straight after this one's repeat. Is its bracket on the wrong bar?"
                )
                yield _remark(music, "warning", closing[-1], said, "apart")


def _lower_endings(music: Music) -> Iterator[Remark]:
    """Find the first ending that a lower staff has in another bar than the top staff."""
    overruled = overruled_endings(music.signs)
    kept = {(s.measure, s.tokens) for s in music.signs if s.tag == "Volta" and s not in overruled}
    if astray := [sign.measure for sign in overruled if (sign.measure, sign.tokens) not in kept]:
        said = (
            "a lower staff has an ending here that the top staff has in another bar. New parts "
            "get the top staff's. Is that the right one?"
        )
        yield _remark(music, "warning", min(astray), said, "lower")


def _jumps(music: Music, within: range, double_barlines: Collection[int]) -> Iterator[Remark]:
    """Go by what is printed, since a player does not see how a sign is set to play back."""
    signs = [sign for sign in markings.jump_signs(music) if sign.measure in within]
    own = {measure: music.bars[measure] for measure in within}
    roles = [(sign, senses.jump_role(sign.text)) for sign in signs]
    jumps = {sign.measure: (sign, role) for sign, role in roles if role in ("da capo", "dal segno")}
    said = {role for _, role in roles} | {label for bar in own.values() for label in bar.labels}
    codas = {sign.measure for sign, role in roles if role in ("coda", "to coda")}
    codas |= {m for m, bar in own.items() if any("coda" in name for name in bar.labels)}
    for measure, (sign, role) in jumps.items():
        lacks = ""
        if role == "dal segno" and not any("segno" in str(n) and n != role for n in said):
            lacks = "no segno to go back to"
        elif "fine" in sign.tokens and "fine" not in said:
            # In older music a fermata marks the end.
            ends = (m for m in markings.paused_measures(music) if m < measure)
            paused = any(music.bars[m].laps or m + 1 in double_barlines for m in ends)
            lacks = "" if paused else "no Fine to stop at"
        elif "coda" in sign.tokens and not codas:
            lacks = "no coda to go to"
        elif "coda" in sign.tokens and min(codas) > measure and len(sign.tokens) <= 4:
            lacks = "no 'To Coda' that says where to leave"
        if lacks:
            sure = "Coda'" not in lacks
            text = f"{sign.text[:40]!r} has {lacks}. Add the sign in MuseScore."
            yield _remark(music, "error" if sure else "warning", measure, text, "jump")
        elif (jump := music.bars[measure].jump) and jump.until == "fine" and "fine" not in said:
            text = f"{sign.text[:40]!r} is set to play until a Fine, and there is none."
            yield _remark(music, "note", measure, text, "jump")
    leaving = [sign for sign, role in roles if role == "to coda"]
    told = any("coda" in sign.tokens for sign, _ in jumps.values())
    headed = any(
        "coda" in s.tokens and s.measure in within and s not in leaving for s in music.signs
    )
    if jumps and leaving and not told and not headed and codas <= {s.measure for s in leaving}:
        text = f"{leaving[0].text[:40]!r} has no coda to go to. Is one missing, or is this a stray?"
        yield _remark(music, "warning", leaving[0].measure, text, "coda")
    if not jumps and not any(bar.jump for bar in own.values()):
        leading = [(sign, role) for sign, role in roles if role in ("segno", "to coda")]
        repeated = any(bar.laps for bar in own.values())
        for sign, name in leading[:1]:
            # Two segni are an old way to write the jump itself, and a repeat may lead to a coda.
            meant = len({s.measure for s, _ in leading}) > 1 or (repeated and name == "to coda")
            text = (
                f"there is a {'segno' if name == 'segno' else 'To Coda'}, and no D.S. or D.C. that "
                "leads to it. Is one missing?"
            )
            yield _remark(music, "note" if meant else "warning", sign.measure, text, "sign")


def _wrong_signs(music: Music) -> Iterator[Remark]:
    """Find a marker that plays as one sign and is drawn as another."""
    for sign in (each for each in markings.jump_signs(music) if each.tag == "Marker"):
        drawn, meant = sign.text.strip(), sign.subtype
        for one, other in (("segno", "coda"), ("coda", "segno")):
            if drawn == one and meant.startswith(other):
                said = (
                    f"a {one} is drawn where the file means a {other} sign. Change it in MuseScore."
                )
                yield _remark(music, "error", sign.measure, said, "drawn")


def _reaches(copy: Copy) -> Iterator[range]:
    """Yield the stretches that a jump may cross: whole movements, with any Trio or coda."""
    music, starts = copy.music, copy.draft.form.movement_starts
    titles = (s for s in music.staves[0].signs if s.tag == "Text" and s.measure in starts[1:])
    numbered = {s.measure for s in titles if movement_number(s.text)}
    bounds = sorted({1, *numbered, len(music.bars) + 1})
    return (range(first, following) for first, following in pairwise(bounds))


def broken_repeat(copy: Copy) -> Iterator[Remark]:
    """Report each repeat, ending or jump that lacks its other half."""
    barlines = list(_barlines(copy))
    yield from barlines
    unended = any(remark.subject == "start" for remark in barlines)
    yield from (r for r in _endings(copy.music) if not (unended and r.subject == "ending"))
    yield from _lower_endings(copy.music)
    yield from _false_ends(copy)
    yield from _wrong_signs(copy.music)
    for within in _reaches(copy):
        yield from _jumps(copy.music, within, copy.draft.form.double_barlines)
