"""Finds an instrument whose transposition disagrees with its name, or with the harmony."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from castoff.engraving import words
from castoff.engraving.music import names
from castoff.engraving.music.catalogue import WINDS
from castoff.engraving.music.directions import Direction
from castoff.engraving.music.editors_notes import is_editors_note
from castoff.engraving.music.pitch import ENHARMONIC, C, letter_of
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Instrument
from castoff.engraving.music.strokes import Stroke
from castoff.engraving.music.tracks import has_a_tracks_name
from castoff.engraving.proof.findings import Fix
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.harmony import CHORDS
from castoff.engraving.proof.music.remarks import Remark, at_a_place

_KIND = "wrong_transposition"
# Fewer notes, or fewer different ones, fit some other key by chance.
_ENOUGH_NOTES, _ENOUGH_PITCHES = 24, 4
# A shift is believed if it fits this well, and so much better than none.
_FITS, _BETTER, _MORE_CHORDS = 0.5, 0.12, 0.05
_CHANCE = 1.5
# A line that fits this well when it is shifted is a doubling, and no inner voice.
_DOUBLES = 0.9
# A line that makes so many chords as it stands is right, though a bass would also do as fifths.
_CONSONANT = 0.9
# One wrong staff also spoils the fit of the others, but by less than this share as much.
_KNOCK_ON = 0.75
# These are in a key even where their name has none. A sequencer's track has no transposition.
_USUAL_KEYS = {"Trumpet": "B♭", "Cornet": "B♭", "Clarinet": "B♭", "Horn": "F"}
# These come in several keys, between which a player changes.
_CROOKED = ("horn", "trumpet", "clarinet")

Masks = NDArray[np.int64]


def may_mean(tonic: int) -> set[int]:
    """Give the keys that a letter may stand for. "In B" is B♭ in German, and B in English."""
    return {tonic, tonic + 7} if letter_of(tonic) == "B♭" else {tonic}


def _by_name(instrument: Instrument) -> str | None:
    """Say how the name and the transposition disagree, if they do."""
    held = instrument.held.first
    kind, tonic, fifths = held.type, held.name.tonic, held.transposition.fifths
    if kind is None or kind.family not in WINDS:
        return None
    # A tuba or a recorder is built in a key, and reads at pitch all the same.
    at_pitch = kind.treble is not None or kind.kin in ("tuba", "recorder", "whistle", "trombone")
    written = f"written in {letter_of(C + fifths)}" if fifths else "written at concert pitch"
    if (
        tonic is not None
        and not at_pitch
        and kind.kin in ("clarinet", "horn", "trumpet", "saxophone")
    ):
        meant = may_mean(tonic) if fifths else {tonic}
        if all((each - C - fifths) % ENHARMONIC for each in meant):
            return f"its name says {letter_of(tonic)}, but it is {written}"
        return None
    own = {each.fifths for each in kind.transpositions}
    if own and not fifths and 0 not in own:
        key = letter_of(C + kind.transpositions[0].fifths)
        return f"it is {written}, but the {kind.name.lower()} is in {key}"
    if not fifths and kind.name in _USUAL_KEYS and has_a_tracks_name(instrument):
        return (
            f"it is {written}, but the {kind.name.lower()} is usually in {_USUAL_KEYS[kind.name]}"
        )
    return None


@cache
def _chordal() -> NDArray[np.bool_]:
    """Say of each set of pitch classes, as bits, whether it lies within one chord."""
    chords = np.array([sum(1 << pitch for pitch in chord) for chord in CHORDS])
    return np.asarray((np.arange(1 << 12)[:, None] & ~chords == 0).any(1))


class _Harmony:
    """The pitch classes that each instrument sounds, at each time when anybody starts a note."""

    def __init__(self, copy: Copy) -> None:
        times = sorted({time for own in copy.players.values() for time in own.starts})
        self._times = np.array(times)
        self._bars = np.searchsorted(copy.strokes.barlines, times, side="right")
        self._masks = {each: self._sounded(own.strokes) for each, own in copy.players.items()}

    def _sounded(self, strokes: Sequence[Stroke]) -> Masks:
        notes = [(s.start, s.end, n.sounding.midi % 12) for s in strokes for n in s.notes]
        starts, ends, classes = np.array(notes, np.int64).reshape(-1, 3).T
        changes = np.zeros((len(self._times) + 1, 12), np.int64)
        np.add.at(changes, (np.searchsorted(self._times, starts), classes), 1)
        np.add.at(changes, (np.searchsorted(self._times, ends), classes), -1)
        return np.asarray((changes.cumsum(0)[:-1] > 0) @ (1 << np.arange(12)), np.int64)

    def fits(self, instrument: Instrument, strokes: Sequence[Stroke]) -> list[float] | None:
        """Give how well these notes fit the others at each shift upward, from 0 to 1.

        A note fits by half if another instrument sounds it then, and by half if one does in
        its bar.
        """

        def ally(other: Instrument) -> bool:
            """Two horns that have the same fault would bear each other out."""
            own = instrument.held.first
            alike = other.type is own.type and other.held.first.transposition == own.transposition
            return other is instrument or (alike and own.family in WINDS)

        others = [masks for each, masks in self._masks.items() if not ally(each)]
        notes = [(s.start, n.sounding.midi % 12) for s in strokes if s.struck for n in s.notes]
        if not others or len(notes) < _ENOUGH_NOTES:
            return None
        starts, classes = np.array(notes).T
        now = np.asarray(np.bitwise_or.reduce(others), np.int64)
        in_bar = np.zeros(self._bars.max() + 1, np.int64)
        np.bitwise_or.at(in_bar, self._bars, now)
        at = np.asarray(np.searchsorted(self._times, starts))
        heard = now[at] > 0
        at, classes = at[heard], classes[heard]
        if len(at) < _ENOUGH_NOTES or len({*classes.tolist()}) < _ENOUGH_PITCHES:
            return None
        shifted = (classes + np.arange(12)[:, None]) % 12
        fit = ((now[at] >> shifted & 1) + (in_bar[self._bars[at]] >> shifted & 1)).mean(1) / 2
        # An inner voice has the thirds that nobody doubles, and would double more if it were
        # shifted. But it would then make no more chords with the others than it does.
        chordal = _chordal()[now[at] | 1 << shifted].mean(1)
        no_better = (chordal[1:] < chordal[0] + _MORE_CHORDS) | (chordal[0] >= _CONSONANT)
        fit[1:][no_better & (fit[1:] < _DOUBLES)] = 0
        # The fewer the notes, the more one shift or another gains by chance.
        fit[1:][fit[1:] < fit[0] + _CHANCE / len(at) ** 0.5] = 0
        return [float(each) for each in fit]


def _shift(
    copy: Copy, harmony: _Harmony, instrument: Instrument
) -> tuple[Stroke, str, float] | None:
    """Find the first stretch that fits only when it is shifted, say so, and give the gain."""
    starts = {*map(Position, copy.draft.form.movement_starts), Position(len(copy.music.bars) + 1)}
    starts.update(at for at, _ in instrument.held.changes)
    for start, end in pairwise(sorted(map(copy.strokes.time, starts))):
        strokes = copy.players[instrument].between(start, end)
        if fits := harmony.fits(instrument, strokes):
            best = max(range(12), key=fits.__getitem__)
            if fits[best] >= _FITS and fits[best] - fits[0] >= _BETTER:
                way = "higher" if best <= 6 else "lower"
                said = (
                    f"its notes fit the other staves if they sound "
                    f"{words.count(min(best, 12 - best), 'semitone')} {way} "
                    f"({fits[best]:.0%}, against {fits[0]:.0%} as they are)"
                )
                return strokes[0], said, fits[best] - fits[0]
    return None


def _into_its_key(instrument: Instrument) -> Fix | None:
    """Make the call that transposes a staff which stands at concert pitch."""
    held = instrument.held.first
    if held.type is None or held.transposition.fifths:
        return None
    own = (letter_of(C + each.fifths) for each in held.type.transpositions)
    key = letter_of(held.name.tonic) if held.name.tonic else _USUAL_KEYS.get(held.type.name)
    return Fix("parts_transpose", {"part": instrument.name.plain, "to": key or next(own)})


def _names_a_crook(copy: Copy, instrument: Instrument, direction: Direction) -> bool:
    """Whether it is "in A" or "Horn in A", in an orchestra. A band's may be the music's key."""
    kind = instrument.type
    if kind is None or kind.kin not in _CROOKED or not copy.music.has_violins:
        return False
    if direction.instrument:
        return any(each.type is kind for each in direction.instrument)
    return names.parse(direction.words).kind == ""


def _unmade_changes(copy: Copy, instrument: Instrument) -> Iterator[Remark]:
    """Find each "muta in A" after which the notes are still written for the instrument before."""
    said = instrument.staves[0].directions() if instrument.family in WINDS else ()
    for sign, direction in said:
        entry = copy.players[instrument].next_from(copy.strokes.time(sign.position))
        if direction.tonic is None or direction.whose or not entry or is_editors_note(sign.text):
            continue
        if not (direction.announces or _names_a_crook(copy, instrument, direction)):
            continue
        held = instrument.held.at(entry.position)
        # A staff at concert pitch is in no key, unless its name says C.
        keyed = held.transposition.fifths or held.name.tonic == C
        unchanged = held is instrument.held.at(Position(1)) and keyed
        if unchanged and C + held.transposition.fifths not in may_mean(direction.tonic):
            key = letter_of(C + held.transposition.fifths)
            told = (
                f"{sign.text[:40]!r} asks for a change, but the notes after it are still written "
                f"in {key}. A player who obeys it is in the wrong key. The fix hides it."
            )
            fix = copy.hiding(sign)
            yield at_a_place(
                copy.music, _KIND, "warning", instrument, sign.position, told, fix, "muta"
            )


def wrong_transposition(copy: Copy) -> Iterator[Remark]:
    """Report each instrument that would sound in the wrong key, once."""
    harmony = _Harmony(copy) if len(copy.players) > 1 else None
    shifts = {e: found for e in copy.players if harmony and (found := _shift(copy, harmony, e))}
    most = max((gain for _, _, gain in shifts.values()), default=0)
    shifts = {each: shift for each, shift in shifts.items() if shift[2] >= _KNOCK_ON * most}
    # Of two instruments, each fits the other when shifted. A keyboard is the less likely at fault.
    if len(copy.players) == len(shifts) == 2:
        del shifts[
            max(shifts, key=lambda each: (len(each.staves), not any(each.held.first.transposition)))
        ]
    for instrument, own in copy.players.items():
        yield from _unmade_changes(copy, instrument) if instrument not in shifts else ()
        named, shift = _by_name(instrument), shifts.get(instrument)
        if named or shift:
            reasons = ", and ".join(filter(None, (named, shift and shift[1])))
            ask = "Was it typed as it is written, in a score that is in concert pitch?"
            fix = _into_its_key(instrument) if named and not shift else None
            if named:
                ask = "Set its transposition in MuseScore, or change its name."
            if fix:
                ask = "If it sounds right, the fix makes a part in the player's key."
            here = (shift[0] if shift else own.strokes[0]).position
            yield at_a_place(
                copy.music, _KIND, "warning", instrument, here, f"{reasons}. {ask}", fix
            )
