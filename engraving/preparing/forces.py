"""Who a piece is for: whether its players need parts, and how long each takes to turn a page."""

from castoff.engraving.parts.names import names_in
from castoff.engraving.printing.players import Role
from castoff.engraving.score import outline, roster
from castoff.engraving.score.document import Document
from castoff.engraving.score.draft import Draft
from castoff.engraving.score.player.ensemble import players_in
from castoff.engraving.turns.planning import TurnLimits

__all__ = ["is_ensemble", "roles_in", "turn_limits"]

# Those who play these read from the singers' own copy.
_ACCOMPANYING = ("keyboard", "pluck", "synth")
# A hand must first be freed of a large instrument, or of sticks.
_SLOW_TO_TURN = (
    *("brass.trombone", "brass.tuba", "brass.euphonium", "brass.sousaphone"),
    *("drum", "pitched-percussion", "metal", "wood", "rattle"),
)
_SECONDS, _SLOW_SECONDS = 3.0, 5.0


def _singers(full: Document) -> set[int]:
    """Find the instruments that have a voice's sound, or words."""
    staves = outline.score_of(full.tree()).findall("Staff") if full.outline.has_lyrics else []
    worded = {at for at, staff in enumerate(staves) if staff.find(".//Lyrics") is not None}
    each = enumerate(zip(roster.instruments(full), players_in(full), strict=True))
    return {
        at
        for at, (own, player) in each
        if player.sound.startswith("voice") or worded.intersection(own.staves)
    }


def is_ensemble(full: Document) -> bool:
    """Whether its players read from parts. Those of a song, a hymn or a piano piece do not."""
    singers, players = full.derived(_singers), players_in(full)
    others = [p.sound for at, p in enumerate(players) if at not in singers and p.staves]
    if singers:
        return any(sound and not sound.startswith(_ACCOMPANYING) for sound in others)
    return len(others) > 1 and not all(sound.startswith("keyboard") for sound in others)


def roles_in(draft: Draft) -> list[Role]:
    """List who reads from a document: a part's player, or everyone in a full score."""
    full = draft.document.full_score or draft.document
    players = players_in(full)
    if draft.document.is_part:
        sounds = (players[at].sound for at in roster.held_by(draft.document))
        return [Role(draft.name, next(sounds, ""))]
    each = zip(names_in(full), players, strict=True)
    return [Role(name.plain, player.sound) for name, player in each if player.staves]


def turn_limits(part: Document) -> TurnLimits:
    """Give the silence that this part's player needs for a good turn."""
    assert part.full_score is not None
    players = [players_in(part.full_score)[at] for at in roster.held_by(part)]
    slow = any(each.unpitched or each.sound.startswith(_SLOW_TO_TURN) for each in players)
    return TurnLimits(_SLOW_SECONDS if slow else _SECONDS)
