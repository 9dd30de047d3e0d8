"""Who a piece is for: whether its players need parts, and how long each takes to turn a page."""

from castoff.engraving.concert.seating import Role
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.music.reading import Instrument, Music, music_of
from castoff.engraving.score import roster
from castoff.engraving.score.document import Document

# Those who play these read from the singers' own copy.
_ACCOMPANYING = (None, "keyboard", "plucked")
# A hand must first be freed of a large instrument, or of sticks.
_SLOW_TO_TURN = ("trombone", "tuba")
_SECONDS, _SLOW_SECONDS = 3.0, 5.0


def is_ensemble(music: Music) -> bool:
    """Whether its players read from parts. Those of a song, a hymn or a piano piece do not."""
    singers = [
        each
        for each in music.instruments
        if each.family == "voice"
        or (music.has_lyrics and any(s.has_syllables for s in each.staves))
    ]
    others = [each.family for each in music.instruments if each not in singers and each.audible]
    if singers:
        return any(family not in _ACCOMPANYING for family in others)
    return len(others) > 1 and {*others} != {"keyboard"}


def _instruments(part: Document) -> list[Instrument]:
    assert part.full_score is not None
    return [music_of(part.full_score).instruments[at - 1] for at in roster.held_by(part)]


def roles_in(draft: Draft) -> list[Role]:
    """List who reads from a document: a part's player, or everyone in a full score."""
    if draft.document.is_part:
        return [Role(draft.name, next((each.type for each in _instruments(draft.document)), None))]
    return [Role(each.name.plain, each.type) for each in draft.music.instruments if each.audible]


def turn_seconds(part: Document) -> float:
    """Give the silence that this part's player needs for a good turn."""
    slow = any(
        each.family == "percussion" or (each.type and each.type.kin in _SLOW_TO_TURN)
        for each in _instruments(part)
    )
    return _SLOW_SECONDS if slow else _SECONDS
