"""Counts and numbers the wind players who share a staff."""

from collections import Counter
from typing import NamedTuple

from castoff.engraving.music.catalogue import WINDS, InstrumentType
from castoff.engraving.music.identity import names_in
from castoff.engraving.music.reading import Instrument, Music
from castoff.engraving.music.staff import Staff
from castoff.engraving.music.vocabulary import folded, number_of

# A larger chord is a stray unless at least this share of the staff's chords are as large.
_USUAL = 1 / 4
_CHORDAL = ("harmonica", "bagpipes")
# With this many numbered players of a family on staves of their own, that family is not condensed.
_A_SECTION = 4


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


def _chords(staff: Staff) -> list[int]:
    """Count the notes that start together each time, in all voices. The most come first."""
    onsets: Counter[object] = Counter()
    for number, measure in enumerate(staff.measures):
        for chord in (each for each in measure.played if each.length):
            onsets[number, chord.at] += sum(note.visible for note in chord.notes)
    return sorted(onsets.values(), reverse=True)


def is_for_two_by_a_slip(music: Music, instrument: Instrument) -> bool:
    """Whether one "a 2" is all that speaks of two players, where others have a staff each."""
    staff, name = instrument.staves[0], instrument.name
    if name.numbers or name.is_plural or instrument.family not in WINDS:
        return False
    told = [each for _, each in staff.directions() if each.together or each.plays is not None]
    singles = [e for e in music.instruments if e.family == instrument.family]
    singles = [each for each in singles if len(each.name.numbers) == 1]
    once = [each.together for each in told] == [2]
    # One chord may be as much a slip as the word.
    return once and len(singles) >= _A_SECTION and _chords(staff)[1:2] in ([], [1])


def _unnumbered(instrument: Instrument, before: int) -> range:
    """Number the players of a staff whose name has no number. `before` are on the staves above."""
    staff, kind = instrument.staves[0], instrument.type
    together, called = _evidence(staff)
    # "Flute & Oboe" are two players, but not a first and a second flute.
    if names_in(instrument.name.plain)[1:] or (kind and kind.kin in _CHORDAL):
        return range(0)
    # A band's basses are a section, which reads its octaves from one part.
    if kind and kind.kin == "tuba" and not (together or called):
        return range(0)
    sizes = _chords(staff)
    chords = [size for size in sizes if size > 1]
    if not (instrument.name.is_plural or together or 2 * len(chords) > len(sizes)):
        return range(0)
    count = max(2, together, chords[int(_USUAL * len(chords))] if chords else 0)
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
        if more or staff.has_own_time or each.family not in WINDS:
            continue
        if is_for_two_by_a_slip(music, each):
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
