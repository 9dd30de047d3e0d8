"""How each stretch of a staff is to be written when its sound or its reader changes.

Three things can move a written note, and each moves its spelling along the line of fifths:

    the sound          the whole piece goes a tone lower
    the transposition  a horn in D's part is written for a horn in F
    the key            seven sharps are written as five flats, and so are the notes
"""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from castoff.engraving.music.instruments import Held
from castoff.engraving.music.keys import key_stated_by
from castoff.engraving.music.pitch import ENHARMONIC, Interval, Key
from castoff.engraving.music.position import Position, Timeline
from castoff.engraving.music.reading import Music
from castoff.engraving.music.staff import Staff

# The most sharps or flats of a key that is moved. One with seven has a twin with five.
_PLAINEST = 6
_MOST = 7


class Setting(NamedTuple):
    """What holds from one place on a staff."""

    # How the sound moves.
    sound: Interval
    # The new key. An open one is not `ordinary`.
    key: Key
    # In fifths: how far the written notes move, and the chord symbols.
    notes: int
    chords: int
    # In semitones: how far the written notes move.
    height: int
    # Whether the new signature is just the old one moved, so that it implies the same notes.
    implies_the_same: bool


def plainest(key: int, most: int = _PLAINEST) -> int:
    """Respell a key that has more than `most` sharps or flats."""
    while abs(key) > most:
        key -= ENHARMONIC if key > 0 else -ENHARMONIC
    return key


def _usual_keys(music: Music) -> Timeline[int | None]:
    staves = [staff for staff in music.staves if staff.shows_keys]

    def usual(position: Position) -> int | None:
        stated = (key for staff in staves if (key := key_stated_by(staff, position)) is not None)
        # A file of version 4.00 has only the written key, which may have been respelt.
        counts = Counter(plainest(key, _MOST) for key in stated)
        return counts.most_common(1)[0][0] if counts else None

    places = sorted({at for staff in staves for at, _ in staff.keys.changes})
    return Timeline(usual(Position(1)), ((place, usual(place)) for place in places))


def usual_keys(music: Music) -> Timeline[int | None]:
    """Follow the concert key that most staves have. It is None where none has one."""
    return music.derived(_usual_keys)


def has_no_signature(music: Music, staff: Staff) -> bool:
    """Whether a staff goes without a key signature where the music has one, as old horns do."""
    usual = usual_keys(music)
    places = [Position(1), *(at for at, _ in (*usual.changes, *staff.keys.changes))]
    keys = [(staff.keys.at(p), usual.at(p), staff.held.at(p).transposition) for p in places]
    bare = all(not key.ordinary or not key.written or not key.concert for key, _, _ in keys)
    differs = (
        not key.ordinary or (concert is not None and (key.written - concert + by.fifths) % 12)
        for key, concert, by in keys
    )
    return not staff.shows_keys or (bare and any(differs))


class Wanted(NamedTuple):
    """What is to become of a staff."""

    sound: Interval
    transposition: Callable[[Held], Interval]
    # Whether it is to be shown at concert pitch.
    concert_pitch: bool
    # "own" moves its signatures, "usual" gives it the music's, and "none" leaves it without.
    signatures: str = "own"


def _setting(music: Music, staff: Staff, wanted: Wanted, position: Position) -> Setting:
    old, held = staff.keys.at(position), staff.held.at(position)
    before, after = held.transposition, wanted.transposition(held)
    usual = usual_keys(music).at(position)
    agrees = usual is not None and not (old.concert - usual) % ENHARMONIC
    takes_usual = wanted.signatures == "usual" or agrees or not old.ordinary
    concert = usual if usual is not None and takes_usual else plainest(old.concert, _MOST)
    ordinary = old.ordinary if wanted.signatures == "own" else wanted.signatures == "usual"
    ordinary &= old.ordinary or usual is not None
    # The key that its notes are spelt in, whatever its signature shows.
    spelt = concert - before.fifths
    if signed := old.ordinary and not (old.written - spelt) % ENHARMONIC:
        spelt = old.written
    moved = concert + wanted.sound.fifths
    # The key that was asked for stands, even with seven sharps.
    asked = not wanted.sound.fifths or concert == usual_keys(music).first
    moved = plainest(moved, _MOST if asked else _PLAINEST)
    written = moved - after.fifths
    if ordinary and after.fifths:
        written = plainest(written)
    shown = (concert if music.concert_pitch else spelt, moved if wanted.concert_pitch else written)
    return Setting(
        Interval(wanted.sound.steps + (concert + wanted.sound.fifths - moved) // ENHARMONIC,
                 wanted.sound.semitones),
        Key(moved, written, ordinary),
        written - spelt,
        shown[1] - shown[0],
        wanted.sound.semitones + before.semitones - after.semitones,
        signed and ordinary,
    )


def settings_of(music: Music, staff: Staff, wanted: Wanted) -> Timeline[Setting]:
    """Work out a staff's settings. There is one wherever its key or its instrument changes."""
    followed = usual_keys(music).changes if wanted.signatures == "usual" else ()
    changes = (*staff.keys.changes, *staff.held.changes, *followed)
    places = sorted({Position(1), *(at for at, _ in changes)})
    found = [(place, _setting(music, staff, wanted, place)) for place in places]
    return Timeline(found[0][1], found)
