"""Finds dynamics that a player lacks, by what the others have."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise

from castoff.engraving.music.markings import Dynamic
from castoff.engraving.music.reading import Instrument
from castoff.engraving.music.staff import LEVELS
from castoff.engraving.music.strokes import QUARTER, WHOLE, Stroke
from castoff.engraving.proof.findings import Severity
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.levels import SEVERAL, Levels
from castoff.engraving.proof.music.remarks import Remark, at_a_place, bars, names

# After so many bars of rest, a player has forgotten how loud the music was.
_LONG_REST = 8
# After so many, the music may have changed without them.
_SHORT_REST = 2
# After so many, an orchestra's part gives a dynamic even if it is the same.
_VERY_LONG_REST = 16
# "Everyone else" is this share of those who play the same rhythm.
_NEARLY_ALL = 0.85
# So large a share of a tutti may lack a dynamic by a slip, as a pair of oboes does.
_FEW = 0.2
# A first dynamic is missing, and not left out by custom, if this share of the others have one.
_MOST = 3 / 4
# In steps from ppp to fff. Scores balance their players by less than this.
_AUDIBLY = 2
_FAR = 3  # as from p to f


def _remark(
    copy: Copy, instrument: Instrument, stroke: Stroke, sure: bool, said: str, letters: str | None
) -> Remark:
    fix = None
    # It would be printed on an sf that is there.
    if letters and not any(
        d.letters for d in copy.levels.between(instrument, stroke.start, stroke.start)
    ):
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


def _first_notes(copy: Copy, levels: Levels, first: int, last: int) -> Iterator[Remark]:
    barlines = copy.strokes.barlines
    entries = {
        each: strokes[0]
        for each, own in copy.players.items()
        if (strokes := copy.strokes.in_measures(own, first, last))
    }
    # The dynamic may stand after an upbeat.
    ends = {e: max(barlines[s.measure] - 1, s.start + WHOLE // 2) for e, s in entries.items()}
    lacking = [e for e, end in ends.items() if not levels.between(e, barlines[first - 1], end)]
    if lacking and len(lacking) == len(entries):
        # Of a singer and a pianist, often only one has dynamics at all.
        lacking = [each for each in lacking if levels.marked[each]]
        if first > 1:
            return
        if not 0 < len(lacking) < SEVERAL:
            here = min(entries.values(), key=lambda stroke: stroke.start).position
            said = "nobody has a dynamic at their first note. How loud does it begin?"
            yield at_a_place(copy.music, "missing_dynamic", "note", None, here, said)
            return
    for instrument in lacking:
        entry, sings = entries[instrument], instrument.family == "voice"
        # Singers often go without where the players have theirs.
        peers = [e for e in entries if e is not instrument and (e.family == "voice") == sings]
        marked = [each for each in peers if each not in lacking and levels.marked[each]]
        letters = levels.usual(_company(copy, instrument, entry) or marked, entry.start + QUARTER)
        said = "no dynamic at the first note"
        said += f", where the others have {letters}." if letters else ". How loud is it?"
        opens = first == 1 or first - 1 in copy.draft.section_ends
        sure = opens and len(marked) >= max(2, _MOST * len(peers))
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
            if not letters:  # This movement has no dynamics to go by.
                continue
            said = f"no dynamic at this entry, after {rested} bars of rest."
            sure = False
            theirs = [d for each in others if (d := levels.in_force(each, entry.start))]
            if 2 * sum(levels.swells(d, entry.measure - 1) for d in theirs) > len(theirs):
                letters = None  # No letters say how far a crescendo has come.
            if had and letters and letters != had.letters and had.level is not None:
                said += (
                    f" Its last was the {had.letters} of {bars(copy.music, had.sign.measure)}, and "
                    f"the others now have {letters}."
                )
                sure = abs(LEVELS[letters] - had.level) >= _AUDIBLY and instrument.family != "voice"
            orchestral = copy.is_large and instrument.family != "voice"
            sure |= orchestral and rested >= _VERY_LONG_REST
            yield _remark(copy, instrument, entry, sure, said, letters)


def _marked_far(
    copy: Copy, instrument: Instrument, had: Dynamic, before: Stroke, entry: Stroke
) -> list[Instrument]:
    """List who plays at an entry and was given a level far from `had` in the rest before it.

    That counts only if all who were given one agree, or most of those in the entry's rhythm.
    """
    levels = copy.levels
    others = [e for e in copy.players if e is not instrument and e.family != "voice"]
    now = ((each, levels.in_force(each, entry.start)) for each in others)
    since = {each: new for each, new in now if new and new.time >= before.end}
    # A crescendo that has only just begun has not yet changed the level.
    far = [
        each
        for each, new in since.items()
        if abs((new.level or 0) - (had.level or 0)) >= _FAR
        if not levels.swells(new, entry.measure - 2)
    ]
    if not far:
        return []
    long = entry.measure - before.measure >= _SHORT_REST and not levels.swells(had, before.measure)
    if long and len(far) == len(since) >= SEVERAL:
        return [each for each in far if copy.players[each].sounding(entry.start)]
    group = next((group for group in levels.alike(entry.start) if instrument in group), [])
    fellows = [each for each in group if each in far]
    enough = fellows[1:] or any(each.type is instrument.type for each in fellows)
    return fellows if enough and 2 * len(fellows) >= len(group) else []


def _into_other_music(copy: Copy, levels: Levels) -> Iterator[Remark]:
    """Find who comes back from a short rest into music that was marked far from their own level."""
    for instrument, own in copy.players.items():
        told = set[Dynamic]()
        for before, entry in pairwise(own.strokes) if instrument.family != "voice" else ():
            if entry.start - before.end < WHOLE // 2:
                continue
            had = levels.in_force(instrument, entry.start)
            if not had or had in told:
                continue
            if copy.movement(had.sign.measure) != copy.movement(entry.measure):
                continue
            # An sf says nothing of the level.
            marked = levels.between(instrument, before.start + 1, entry.start + WHOLE // 2)
            if any(each.level is not None or not each.letters for each in marked):
                continue
            if here := _marked_far(copy, instrument, had, before, entry):
                told.add(had)
                letters = levels.usual(here, entry.start)
                said = (
                    f"{'only an accent' if marked else 'no dynamic'} at this entry. Its last "
                    f"level was the {had.letters} of "
                    f"{bars(copy.music, had.sign.measure)}, and the others now have {letters}."
                )
                yield _remark(copy, instrument, entry, not marked, said, letters)


def _few(group: Sequence[Instrument], unmarked: Collection[Instrument]) -> list[Instrument]:
    """List a group's unmarked players, if they are too few for that to be meant."""
    lacking = [each for each in group if each in unmarked]
    return lacking if len(lacking) <= max(1, _FEW * len(group)) else []


def _left_out(
    copy: Copy, levels: Levels, time: int, marked: Mapping[Instrument, Dynamic]
) -> Iterator[Remark]:
    """Find who lacks the dynamic that all in their rhythm have at this time, or all who play."""
    groups = list(levels.alike(time))
    playing = [each for group in groups for each in group]
    unmarked = {e for e in playing if not levels.between(e, time - QUARTER, time + QUARTER)}
    for group, instrument in ((g, each) for g in groups for each in _few(g, unmarked)):
        fellows = [each for each in group if each in marked]
        if not (had := levels.in_force(instrument, time)):
            continue
        stroke, few = copy.players[instrument].between(time, time + 1)[0], _few(group, unmarked)
        letters = Counter(marked[e].letters for e in fellows or marked).most_common(1)[0][0]
        agreeing = [each for each, own in marked.items() if own.letters == letters]
        fellows = [each for each in fellows if each in agreeing]
        everyone = len(agreeing) >= max(SEVERAL, _NEARLY_ALL * (len(playing) - len(few)))
        level = LEVELS.get(letters)
        if not (len(fellows) >= SEVERAL or (everyone and (fellows or level is not None))):
            continue
        # The others may only be entering, at the level that this player has already.
        if level == had.level and "fp" not in letters and not levels.swells(had, stroke.measure):
            continue
        said = f"no dynamic, where {names(agreeing)} have {letters}."
        if fellows[1:]:
            said = f"no dynamic, where {names(fellows)} have {letters} in the same rhythm."
        steps = 0
        if level is not None and had.level is not None:
            said += f" Its last was the {had.letters} of {bars(copy.music, had.sign.measure)}."
            steps = abs(level - had.level)
        # By one step, a line is often brought out, and brass and drums held back.
        blends = instrument.family not in ("brass", "percussion") and len(fellows) >= SEVERAL
        differs = steps >= _AUDIBLY or (steps > 0 and blends and len(unmarked) == 1)
        # A dynamic of its own, just before or after, is meant to differ, unless it grows to this.
        since = time if levels.swells(had, stroke.measure - 1) else time - WHOLE // 2
        own = levels.between(instrument, since, time + WHOLE // 2)
        sure = everyone and differs and len(fellows) > 1 and not own
        yield _remark(copy, instrument, stroke, sure, said, letters)


def _phrase_start(copy: Copy, instrument: Instrument, stroke: Stroke, since: int) -> Stroke:
    """Go back to the player's entry, if that was in the last two bars and not before `since`."""
    own = copy.players[instrument]
    earliest = copy.strokes.barlines[max(stroke.measure - 3, 0)]
    for each in reversed(own.between(max(earliest, since - QUARTER), stroke.start + 1)):
        before = own.last_before(each.start)
        if before is None or each.start - before.end >= WHOLE // 2:
            return each
    return stroke


def _out_of_step(copy: Copy, levels: Levels) -> Iterator[Remark]:
    """Find who plays on at an old level, far from the one that most have been given since."""
    players = {e: own for e, own in copy.players.items() if e.family != "voice"}
    told = set[Dynamic]()
    for start, end in pairwise(copy.strokes.barlines) if len(players) > SEVERAL else ():
        struck = {e: found[0] for e, own in players.items() if (found := own.between(start, end))}
        had = {e: d for e in struck if (d := levels.in_force(e, end + QUARTER))}
        for each, own in had.items():
            stroke, stops = struck[each], players[each].between(start, end)[-1].end
            far = [
                d
                for d in had.values()
                if d.time <= stroke.start + QUARTER
                and d.time < stops
                and abs((d.level or 0) - (own.level or 0)) >= _FAR
                and not levels.swells(d, stroke.measure - 1)
            ]
            others = [d for d in far if d.time > own.time + WHOLE]
            most = len(others) >= SEVERAL and len(far) >= _MOST * (len(had) - 1)
            if (
                most
                and own not in told
                and not levels.between(each, start - QUARTER, end + QUARTER)
            ):
                told.add(own)
                since = bars(copy.music, own.sign.measure)
                letters = levels.usual(
                    [e for e, d in had.items() if d in others], stroke.start + QUARTER
                )
                said = (
                    f"its last dynamic was the {own.letters} of {since}, and most of the others "
                    f"have since been given {letters}."
                )
                entry = _phrase_start(copy, each, stroke, min(d.time for d in others))
                yield _remark(copy, each, entry, True, said, letters)


def missing_dynamic(copy: Copy) -> Iterator[Remark]:
    """Report a first note, an entry or a tutti at which one player has no dynamic."""
    levels, told = copy.levels, set()
    found = [r for span in copy.draft.movements for r in _first_notes(copy, levels, *span)]
    found += (r for tutti in levels.together() for r in _left_out(copy, levels, *tutti))
    found += _entries(copy, levels)
    for stale in (_out_of_step, _into_other_music):
        named = {(r.instrument, r.measure) for r in found if r.severity != "note"}
        found += (
            remark
            for remark in stale(copy, levels)
            if not any(
                (remark.instrument, (remark.measure or 0) - back) in named for back in range(3)
            )
        )
    for remark in sorted(found, key=lambda remark: remark.severity == "note"):
        if (place := (remark.instrument, remark.measure)) not in told:
            told.add(place)
            yield remark
