"""Who a piece is for: whether its players need parts, and how long each takes to turn a page."""

from castoff.engraving.music.directions import says
from castoff.engraving.music.identity import meanings_of
from castoff.engraving.music.reading import Instrument, Music, music_of
from castoff.engraving.score import roster
from castoff.engraving.score.document import Document

# Those who play these read from the singers' own copy.
_ACCOMPANYING = (None, "keyboard", "plucked")
# A hand must first be freed of a large instrument, or of sticks.
_SLOW_TO_TURN = ("trombone", "tuba")
_A_DUET = 2
_SECONDS, _SLOW_SECONDS = 3.0, 5.0


def singers_of(music: Music) -> list[Instrument]:
    """List the voices, and whatever else has words to sing."""
    return [
        each
        for each in music.instruments
        if each.audible
        if each.family == "voice"
        or (
            music.has_lyrics
            and each.family in _ACCOMPANYING
            and any(s.has_syllables for s in each.staves)
        )
    ]


def _is_a_bare_voice(each: Instrument) -> bool:
    """Whether its name is one that a voice of a choir had, and not a character's."""
    return says(each.name.kind, "old voice")


def choir_of(music: Music) -> list[Instrument]:
    """List the staves that a choir sings from. A song or a duet of named singers has none."""
    singers = singers_of(music)

    def is_a_section(each: Instrument) -> bool:
        unnamed = each.family != "voice" and (len(each.staves) > 1 or len(singers) > 1)
        named = any(meaning.type.family == "voice" for meaning in meanings_of(each.name.plain))
        return not says(each.name.plain, "soloist") and (named or unnamed or not each.name.kind)

    sections = list(filter(is_a_section, singers))
    if len(sections) > _A_DUET:  # A madrigal's "Quinto" sings with the rest.
        sections = [e for e in singers if e in sections or _is_a_bare_voice(e)]
    # A hymn is often written as a keyboard piece with words, on two staves.
    hymn = len(music.instruments) == 1 and len(music.staves) > 1
    several = any(says(each.name.plain, "choir") or each.name.is_plural for each in sections)
    # The soloists of two arias never sing at once.
    apart = (
        len(sections) == _A_DUET
        and len(music.movements()) > 1
        and not any(all(each.leading(*span) for each in sections) for span in music.movements())
    )
    return sections if (sections[1:] and not apart) or several or hymn else []


def vocal_score_of(music: Music) -> list[int]:
    """List the instruments of the one score that a choir sings from: the voices and a keyboard."""
    if not choir_of(music):
        return []
    keyboards = [each for each in music.instruments if each.family == "keyboard" and each.audible]
    return sorted({each.position for each in (*singers_of(music), *keyboards[:1])})


def is_ensemble(music: Music) -> bool:
    """Whether its players read from parts. Those of a song, a hymn or a piano piece do not."""
    singers = singers_of(music)
    others = [each.family for each in music.instruments if each not in singers and each.audible]
    if singers:
        return any(family not in _ACCOMPANYING for family in others)
    return len(others) > 1 and {*others} != {"keyboard"}


def turn_seconds(part: Document) -> float:
    """Give the silence that this part's player needs for a good turn."""
    assert part.full_score is not None
    held = (music_of(part.full_score).instruments[at - 1] for at in roster.held_by(part))
    slow = any(
        each.family == "percussion" or (each.type and each.type.kin in _SLOW_TO_TURN)
        for each in held
    )
    return _SLOW_SECONDS if slow else _SECONDS
