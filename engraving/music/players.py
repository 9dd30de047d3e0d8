"""Counts and numbers the wind players who share a staff."""

from collections import Counter
from typing import NamedTuple

from castoff.engraving.music.catalogue import InstrumentType
from castoff.engraving.music.reading import Instrument, Music
from castoff.engraving.music.staff import Staff
from castoff.engraving.music.vocabulary import folded, number_of

# A larger chord is a stray unless at least this share of the staff's chords are as large.
_USUAL = 1 / 4


class _Evidence(NamedTuple):
    """What a staff's own words say of its players."""

    # The most that play together, as in "a 3".
    together: int
    # Those that are called on by number.
    called: frozenset[int]


def _evidence(staff: Staff) -> _Evidence:
    # A bare figure is as often a triplet's or a fingering.
    said = [each for sign, each in staff.directions() if not sign.text.isdigit()]
    called = (
        number
        for each in said
        if isinstance(each.plays, tuple) and not (each.instrument or each.conditional)
        for number in each.plays
    )
    return _Evidence(max((each.together for each in said), default=0), frozenset(called))


def _usual_chord(staff: Staff) -> int:
    """Count the notes of the largest chord that the staff often has, in all its voices."""
    onsets: Counter[object] = Counter()
    for number, measure in enumerate(staff.measures):
        for chord in (each for each in measure.played if each.length):
            onsets[number, chord.at] += sum(note.visible for note in chord.notes)
    chords = sorted((size for size in onsets.values() if size > 1), reverse=True)
    return chords[int(_USUAL * len(chords))] if chords else 1


def _unnumbered(instrument: Instrument, before: int) -> range:
    """Number the players of a staff whose name has no number. `before` are on the staves above."""
    staff = instrument.staves[0]
    together, called = _evidence(staff)
    if not (instrument.name.is_plural or together):
        return range(0)
    count = max(2, together, _usual_chord(staff))
    if count == 2 and called and called <= {3, 4} and (before == 2 or 4 in called):
        return range(3, 5)
    highest = max(called, default=0)
    count = max(count, highest - before if highest > count else 0)
    return range(before + 1, before + count + 1)


def _figure(number: str) -> int:
    return number_of(folded(number)) or int(number)


def _read(music: Music) -> dict[int, tuple[str, ...]]:
    found: dict[int, tuple[str, ...]] = {}
    # The last number of each kind of instrument, so that a second pair of horns is 3 and 4.
    last: dict[InstrumentType | None, int] = {}
    for each in music.instruments:
        staff, *more = each.staves
        if more or staff.has_own_time or each.family not in ("woodwind", "brass"):
            continue
        before = last.get(each.type, 0) if each.type else 0
        if numbers := each.name.numbers or tuple(map(str, _unnumbered(each, before))):
            last[each.type] = max(before, *map(_figure, numbers))
        if len(numbers) > 1:
            found[each.position] = numbers
    return found


def shared_staves(music: Music) -> dict[int, tuple[str, ...]]:
    """Map the position of each staff that wind players share to their numbers, as printed."""
    return music.derived(_read)


def figures_of(music: Music, position: int) -> tuple[int, ...]:
    """Give the numbers of a shared staff's players. Empty for any other staff."""
    return tuple(map(_figure, shared_staves(music).get(position, ())))
