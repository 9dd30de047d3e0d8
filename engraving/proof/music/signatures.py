"""Finds key signatures and clefs that do not suit their notes or their player."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import fmean

from castoff.engraving import words
from castoff.engraving.music.catalogue import WINDS
from castoff.engraving.music.keys import odd_keys
from castoff.engraving.music.pitch import letter_of
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Instrument
from castoff.engraving.music.staff import Staff
from castoff.engraving.music.strokes import Stroke
from castoff.engraving.proof.findings import Severity
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.remarks import Remark, at_a_place, bars

# A signature is contradicted where a letter has another accidental this often, in so many notes.
_NEARLY_ALWAYS, _ENOUGH_NOTES, _ENOUGH_BARS = 0.9, 8, 12
# The step of each clef's middle line, with middle C at 35, and its name.
_CLEFS = {
    "G": (41, "treble"),
    "F": (29, "bass"),
    "C1": (39, "soprano"),
    "C2": (37, "mezzo-soprano"),
    "C3": (35, "alto"),
    "C4": (33, "tenor"),
}
_OCTAVES = {"": 0, "8va": 7, "8vb": -7, "15ma": 14, "15mb": -14}
# From the middle line: just outside the staff, on the second ledger line, and on the third.
_JUST_OFF, _OFF_THE_STAFF, _FAR_OFF = 5, 8, 10
_BARS_OFF, _MANY_BARS = 4, 8
_BY_CUSTOM = ("clarinet", "harp", "horn", "trumpet", "timpani")
# A signature that needs so many times the accidentals of the others' was not chosen to save any.
_NO_SAVING = 1.25


def _signature(sharps: int) -> str:
    if not sharps:
        return "no sharps or flats"
    return words.count(abs(sharps), "sharp" if sharps > 0 else "flat")


def _is_by_custom(instrument: Instrument, strokes: Sequence[Stroke], key: int, usual: int) -> bool:
    """An orchestra's clarinets, harps and brass get whichever signature spares them accidentals."""
    if not (instrument.type and instrument.type.kin in _BY_CUSTOM):
        return False
    notes = [note.sounding for stroke in strokes for note in stroke.notes]
    # MuseScore may give the key as its enharmonic twin.
    ours, theirs = (
        min(sum(not note.is_in(sharps + twin) for note in notes) for twin in (-12, 0, 12))
        for sharps in (key, usual)
    )
    return ours <= _NO_SAVING * theirs + _ENOUGH_NOTES


def _against_the_others(copy: Copy) -> Iterator[Remark]:
    orchestral = copy.is_large and any(e.family == "strings" for e in copy.players)
    for instrument, measure, key, usual in odd_keys(copy.music):
        if instrument not in copy.players:
            continue
        here, staff = Position(measure), instrument.audible[0]
        following = (at.measure for at, _ in staff.keys.changes if at.measure > measure)
        last = min(next(following, len(copy.music.bars) + 1) - 1, copy.movement(measure)[1])
        own = copy.strokes.in_measures(copy.players[instrument], measure, last)
        by_custom = orchestral and _is_by_custom(instrument, own, key, usual)
        changed = any(at.measure == measure for at, _ in staff.keys.changes)
        left_behind = not changed and measure != copy.movement(measure)[0]
        ask = "Is their change of key missing here?" if left_behind else "Is the signature wrong?"
        said = (
            f"at concert pitch its key signature has {_signature(key)}, and the other staves' has "
            f"{_signature(usual)}. {ask}"
        )
        severity: Severity = "note" if (by_custom and not left_behind) or not own else "warning"
        yield at_a_place(copy.music, "odd_key", severity, instrument, here, said, None, "others")


def _against_the_notes(copy: Copy) -> Iterator[Remark]:
    music = copy.music
    staves = [s for each in copy.players for s in each.audible if s.shows_keys]
    if not staves:
        return
    model = min(staves, key=lambda s: (any(s.held.first.transposition), -len(s.keys.changes)))
    starts = {1, *(at.measure for at, _ in model.keys.changes), *copy.draft.form.movement_starts}
    for first, following in pairwise(sorted({*starts, len(music.bars) + 1})):
        key = model.keys.at(Position(first))
        if following - first < _ENOUGH_BARS or not key.ordinary:
            continue
        counts = Counter(
            note.sounding.tpc
            for staff in staves
            for stroke in copy.strokes.in_measures(copy.strokes.on[staff], first, following - 1)
            for note in stroke.notes
        )
        # The letters that a signature of more sharps would change, and one of more flats.
        for way, edge in ((1, 13 + key.concert), (-1, 19 + key.concert)):
            changed = []
            for tpc in range(edge, edge + 7 * way, way):
                kept, other = counts[tpc], counts[tpc + 7 * way]
                if other < _ENOUGH_NOTES or other < _NEARLY_ALWAYS * (kept + other):
                    break
                changed.append(letter_of(tpc + 7 * way))
            if changed:
                said = (
                    f"the key signature has {_signature(key.concert)}, but up to "
                    f"{bars(music, following - 1)} the notes nearly always have "
                    f"{' and '.join(changed)}. Should it have "
                    f"{_signature(key.concert + way * len(changed))}?"
                )
                # Older and modal music is often written with one sharp or flat fewer, and an
                # episode in another key without any signature of its own.
                opens = first in copy.draft.form.movement_starts
                severity: Severity = "warning" if changed[1:] and opens else "note"
                here = Position(first)
                yield at_a_place(music, "odd_key", severity, None, here, said, None, "notes")


def odd_key(copy: Copy) -> Iterator[Remark]:
    """Report a staff in another key than the rest, and a signature that the notes contradict."""
    yield from _against_the_others(copy)
    yield from _against_the_notes(copy)


def _read(clef: str) -> tuple[str, int] | None:
    """Give a clef's plain kind, and the step of its middle line. None for an unusual one."""
    found = re.fullmatch(r"(G|F|C[1-4])((?:8v|15m)[ab])?", clef)
    return (found[1], _CLEFS[found[1]][0] + _OCTAVES[found[2] or ""]) if found else None


def _stranded(strokes: Sequence[Stroke], middle: int, home: int) -> Stroke | None:
    """Find where bars lie off the staff, and would lie on it in the player's own clef.

    They are a few on end that are far off, or many that are just off.
    """
    run: list[tuple[Stroke, float]] = []
    outside: list[Stroke] = []
    played = [list(together) for _, together in groupby(strokes, lambda stroke: stroke.measure)]
    for own in played:
        step = fmean(note.written.step for stroke in own for note in stroke.notes)
        off, better = abs(step - middle), abs(step - home) + 4 <= abs(step - middle)
        outside += own[:1] * (better and off >= _JUST_OFF)
        run = [*run, (own[0], off)] if better and off >= _OFF_THE_STAFF else []
        if len(run) >= _BARS_OFF and max(far for _, far in run) >= _FAR_OFF:
            return run[0][0]
    return outside[0] if len(outside) >= max(_MANY_BARS, len(played) / 4) else None


def _clefs_of(copy: Copy, instrument: Instrument, staff: Staff) -> Iterator[Remark]:
    clock, music = copy.strokes, copy.music
    opening = (Position(1), staff.clefs.at(Position(1)))
    changes = [opening, *(change for change in staff.clefs.changes if change[0] > opening[0])]
    ends = [*(at for at, _ in changes[1:]), Position(len(music.bars) + 1)]
    home, told = _read(opening[1].written), set[str]()
    for (start, clef), end in zip(changes, ends, strict=True):
        strokes = [s for s in clock.on[staff].between(*map(clock.time, (start, end))) if s.notes]
        if not strokes or not (read := _read(clef.written)):
            continue
        kind, (plain, middle) = staff.held.at(strokes[0].position).type, read
        name, here = _CLEFS[plain][1], Position(min(start.measure, len(music.bars)), start.at)
        # Singers and keyboard players once read every clef.
        reads = plain in kind.clefs or (kind.kin, plain) == ("horn", "F") if kind else True
        if kind and kind.family in (*WINDS, "strings") and not reads:
            if plain not in told:
                told.add(plain)
                usual = _CLEFS.get(kind.clefs[0], (0, "usual"))[1]
                said = (
                    f"a {kind.name.lower()} player does not read the {name} clef. Use the {usual}?"
                )
                # Bands give any bass instrument a treble part.
                sure = plain != "G" and kind.kin not in ("continuo", "viol")
                severity: Severity = "warning" if sure else "note"
                yield at_a_place(music, "odd_clef", severity, instrument, here, said, None, plain)
        elif home and home != read and (first := _stranded(strokes, middle, home[1])):
            said = (
                f"the notes lie off the staff in the {name} clef of "
                f"{bars(music, here.measure)}. Is a change back to the {_CLEFS[home[0]][1]} clef "
                "missing?"
            )
            yield at_a_place(music, "odd_clef", "warning", instrument, first.position, said)


def _hidden_clefs(copy: Copy, instrument: Instrument, staff: Staff) -> Iterator[Remark]:
    """The player goes on reading the clef before, at least until the next line."""
    for (_, before), (at, clef) in pairwise(
        [(Position(0), staff.clefs.first), *staff.clefs.changes]
    ):
        old, new = _read(before.written), _read(clef.written)
        # One that only changes the octave is a way to make a part sound as it should.
        if at in staff.hidden_clefs and at > Position(1) and old and new and old[0] != new[0]:
            said = (
                f"a change to the {_CLEFS[new[0]][1]} clef is hidden, so the notes after it would "
                "be read in the wrong clef. Make it visible in MuseScore."
            )
            here = min(at, Position(len(copy.music.bars)))
            yield at_a_place(
                copy.music, "odd_clef", "error", instrument, here, said, None, "hidden"
            )


def _low_tenor(copy: Copy, instrument: Instrument, staff: Staff) -> Iterator[Remark]:
    strokes = [stroke for stroke in copy.strokes.on[staff].strokes if stroke.notes]
    low = [s for s in strokes if s.notes[0].written.step < _CLEFS["G"][0] - _JUST_OFF]
    mostly = len(low) >= max(_MANY_BARS, 2 / 3 * len(strokes))
    if instrument.family == "voice" and staff.written_clefs == {"G"} and mostly:
        said = "most notes lie under the staff. Should its treble clef have an 8 below?"
        here = low[0].position
        yield at_a_place(copy.music, "odd_clef", "warning", instrument, here, said, None, "low")


def odd_clef(copy: Copy) -> Iterator[Remark]:
    """Report a clef that its player does not read or cannot see, or that was never changed back."""
    for instrument in copy.players:
        for staff in (each for each in instrument.audible if each.kind == "pitched"):
            for find in (_clefs_of, _hidden_clefs, _low_tenor):
                yield from find(copy, instrument, staff)
