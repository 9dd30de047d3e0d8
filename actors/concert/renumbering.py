"""Keeps an entry of `players` such as "2: Oboe" with its piece when the programme changes."""

from collections.abc import Iterator, Mapping, Sequence

from castoff.actors.concert.opening import Entry
from castoff.actors.concert.record import Stored
from castoff.engraving.concert.assignment import FOR_ONE_PIECE, Players


def _places(entries: Sequence[Entry], then: Stored, *, like: bool) -> dict[int, int]:
    """Map each piece's number in an earlier programme to its number now."""
    was = {kept.cover.identity: number for number, kept in enumerate(then.pieces, 1)}
    pasts = (e.piece and (e.piece.like if like else e.piece.own) for e in entries)
    return {
        was[past.kept.cover.identity]: number
        for number, past in enumerate(pasts, 1)
        if past and past.kept.cover.identity in was
    }


def _renumbered(parts: Sequence[str], places: Mapping[int, int]) -> Iterator[str]:
    for part in parts:
        if not (only := FOR_ONE_PIECE.match(part)):
            yield part
        elif int(only[1]) in places:
            yield f"{places[int(only[1])]}: {only[2]}"


def inherited(entries: Sequence[Entry], like: Stored) -> dict[str, list[str]]:
    """Restate an earlier directory's players for this programme."""
    places, players = _places(entries, like, like=True), like.record.choices.players or {}
    each = {player: list(_renumbered(parts, places)) for player, parts in players.items()}
    return {player: parts for player, parts in each.items() if parts}


def left_behind(entries: Sequence[Entry], own: Stored, players: Players) -> Iterator[str]:
    """Warn of each entry that is as it was, while another piece has come to its number."""
    places, before = _places(entries, own, like=False), own.record.choices.players or {}
    for player, parts in players.items():
        for part in (each for each in parts if each in before.get(player, ())):
            if list(_renumbered([part], places)) != [part]:
                yield f"{player} has {part!r} in players, and that is now another piece's number."
