"""Finds a staff whose key signature, at concert pitch, is not the other staves'."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from castoff.engraving.music.pitch import ENHARMONIC
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Instrument, Music
from castoff.engraving.music.staff import Staff

# By tradition these are written with no key signature.
_KEYLESS = ("horn", "wagner", "trumpet", "timpani")


class OddKey(NamedTuple):
    """A measure in which a staff goes out of key. Keys count sharps, at concert pitch."""

    instrument: Instrument
    measure: int
    key: int
    usual: int


def key_stated_by(staff: Staff, position: Position) -> int | None:
    """Give a staff's concert key. None where its signature says nothing of the music's."""
    key, kind = staff.keys.at(position), staff.held.at(position).type
    keyless = kind and kind.kin in _KEYLESS and not (key.written % ENHARMONIC and key.concert)
    return key.concert if key.ordinary and not keyless else None


def odd_keys(music: Music) -> Iterator[OddKey]:
    """Yield the instruments that are in another key than most staves, once for each passage."""
    staves = [(each, s) for each in music.instruments for s in each.staves if s.shown]
    staves = [(instrument, staff) for instrument, staff in staves if staff.shows_keys]
    changed = {1, *(at.measure for _, staff in staves for at, _ in staff.keys.changes)}
    told: set[Instrument] = set()
    for measure in sorted(changed.intersection(music.bars)):
        keys = [
            key_stated_by(staff, Position(measure, music.lengths[measure - 1]))
            for _, staff in staves
        ]
        usual = next(iter(Counter(key for key in keys if key is not None).most_common(1)), (0,))[0]
        odd = {
            instrument: key
            for (instrument, _), key in zip(staves, keys, strict=True)
            if key is not None and (key - usual) % ENHARMONIC
        }
        yield from (OddKey(e, measure, key, usual) for e, key in odd.items() if e not in told)
        told = set(odd)
