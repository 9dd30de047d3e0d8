"""Who plays from which part, through the pieces of a concert."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from castoff.engraving import words
from castoff.engraving.music.catalogue import InstrumentType
from castoff.engraving.music.identity import Clues, identify, meanings_of
from castoff.engraving.music.names import parse

_JOINED = re.compile(r" (?:&|and|und|ed?|et) (?=[^\W\d]{3})(?!I+\b)| ?/ ?(?=[^\W\d]{3})(?!I+\b)")
_DOUBLING = re.compile(r"\(doubling [^)]*\)")


class Role(NamedTuple):
    """A part, or an instrument of a piece that has no parts."""

    name: str
    type: InstrumentType | None = None


class Player(NamedTuple):
    instrument: str
    number: int = 0

    @property
    def name(self) -> str:
        return f"{self.instrument} {self.number}" if self.number else self.instrument


def _chairs(role: Role) -> Iterator[tuple[Player, bool]]:
    """Yield each chair that a name speaks of, and whether it means all of that instrument."""
    for text in (texts := _JOINED.split(_DOUBLING.sub("", role.name).strip())):
        name, senses = parse(text), [meaning.type for meaning in meanings_of(text)]
        kind = role.type if role.type in senses or not texts[1:] else None
        kind = kind or identify(Clues(text))
        for number in name.figures or (0,):
            chair = Player(kind.name if kind else name.kind or text, number)
            yield chair, name.is_plural and not name.numbers


def _seated(roles: Sequence[Role]) -> list[list[tuple[Player, bool]]]:
    """Find each role's chairs. Several with one bare name are numbered in score order."""
    each = [list(_chairs(role)) for role in roles]
    bare = Counter(own[0][0] for own in each if len(own) == 1 and not own[0][0].number)
    seen = Counter[Player]()
    for own in each:
        if len(own) == 1 and bare[chair := own[0][0]] > 1:
            seen[chair] += 1
            own[0] = (chair._replace(number=seen[chair]), False)
    return each


@dataclass(frozen=True)
class Seating:
    """For each player, the places of their roles in each piece. Then what was in doubt."""

    players: dict[str, list[list[int]]]
    unmatched: list[str]


def _roles_of(chair: Player, piece: list[list[tuple[Player, bool]]], first: int) -> list[int]:
    """Find a player's roles in a piece: the most particular of those that name them."""

    def fits(other: Player, everyone: bool) -> bool:
        unnumbered = not other.number and (everyone or chair.number == first)
        return other == chair or (other.instrument == chair.instrument and unnumbered)

    fitting = {
        at: (len(own), all(other != chair for other, _ in own))
        for at, own in enumerate(piece)
        if any(fits(*each) for each in own)
    }
    return [at for at, breadth in fitting.items() if breadth == min(fitting.values())]


def _matched(pieces: Sequence[Sequence[Role]]) -> dict[str, list[list[int]]]:
    seated = [_seated(roles) for roles in pieces]
    chairs = dict.fromkeys(chair for piece in seated for own in piece for chair, _ in own)
    order = list(dict.fromkeys(chair.instrument for chair in chairs))
    players = {}
    for chair in sorted(chairs, key=lambda c: (order.index(c.instrument), c.number)):
        numbers = [c.number for c in chairs if c.instrument == chair.instrument and c.number]
        if chair.number or not numbers:
            first = min(numbers, default=0)
            players[chair.name] = [_roles_of(chair, piece, first) for piece in seated]
    return players


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def seat_players(pieces: Sequence[Sequence[Role]], given: Mapping[str, Sequence[str]]) -> Seating:
    """Match roles across pieces by instrument and number. `given` names players and their parts."""
    names = [[_folded(role.name) for role in roles] for roles in pieces]
    chosen = {
        player: [[at for at, n in enumerate(own) if n in map(_folded, parts)] for own in names]
        for player, parts in given.items()
    }
    unmatched = [
        f"{player}: no piece has a part called {part!r}."
        for player, parts in given.items()
        for part in parts
        if not any(_folded(part) in own for own in names)
    ]
    taken = [{at for each in chosen.values() for at in each[p]} for p in range(len(pieces))]
    players = {player: each for player, each in chosen.items() if any(each)}
    named = {_folded(player): player for player in players}
    for player, each in _matched(pieces).items():
        left = [[at for at in own if at not in gone] for own, gone in zip(each, taken, strict=True)]
        if same := named.get(_folded(player)):
            players[same] = [a or b for a, b in zip(players[same], left, strict=True)]
        elif any(left):
            players[player] = left
            if len(own := [p + 1 for p, roles in enumerate(left) if roles]) == 1 < len(pieces):
                unmatched.append(f"{player} was found in piece {own[0]} alone.")
    for p, roles in enumerate(pieces):
        served = {at for each in players.values() for at in each[p]}
        if spare := [role.name for at, role in enumerate(roles) if at not in served]:
            unmatched.append(f"In piece {p + 1}, no folder has {words.listing(spare)}.")
    return Seating(players, unmatched)
