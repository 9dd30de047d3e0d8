"""Finds the solo staves of a string section's leader, who plays with the section between solos."""

from castoff.engraving.music.directions import says
from castoff.engraving.music.reading import Instrument, Music

# A concerto's soloist plays about as much as the section, and a leader under this share of that.
_NOW_AND_THEN = 0.5


def _is_a_solo(instrument: Instrument) -> bool:
    return says(instrument.name.plain, "soloist")


def _measures(music: Music, instrument: Instrument) -> int:
    return sum(map(instrument.sounds, music.bars))


def _leaders(music: Music) -> dict[int, int]:
    strings = [each for each in music.instruments if each.family == "strings" and each.audible]
    found = {}
    for solo in filter(_is_a_solo, strings):
        kin = [e for e in strings if e.type is solo.type and not _is_a_solo(e)]
        own = [each for each in kin if each.name.figures == solo.name.figures] or kin
        for section in own[:1]:
            if 0 < _measures(music, solo) < _NOW_AND_THEN * _measures(music, section):
                found[solo.position] = section.position
    return found


def leaders_of(music: Music) -> dict[int, int]:
    """Map the position of each such solo to that of its section."""
    return music.derived(_leaders)


def leader_among(music: Music, positions: tuple[int, ...]) -> int | None:
    """Give the solo's position, if these are a leader's solo and their section."""
    pairs = leaders_of(music).items() if len(positions) == 2 else ()
    return next((solo for solo, section in pairs if {solo, section} == {*positions}), None)
