"""Who plays from which part, through the pieces of a concert.

"Tacet" is a statement of fact. Where a part might be a player's, their place is not called that.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from castoff.engraving import words
from castoff.engraving.concert.assignment import Assignment, Players, are_related, may_play
from castoff.engraving.concert.chairs import TUBAS
from castoff.engraving.concert.seats import PERCUSSION, Role, Seat
from castoff.engraving.parts.lineup import CHOIR


class Place(NamedTuple):
    """What a player has in one piece."""

    # Of their parts, among the piece's roles.
    roles: tuple[int, ...] = ()
    # Where they have none: the parts that may be theirs all the same.
    maybe: tuple[str, ...] = ()
    # Whether castoff cannot tell at all.
    unassigned: bool = False


class Doubt(NamedTuple):
    """Something about the seating that a person must settle, and the `players` that would."""

    severity: Literal["error", "question"]
    message: str
    # Its place in the programme, from 1.
    piece: int | None
    subject: str
    players: Players


@dataclass
class Seating:
    """Each player's place in each piece, and what was in doubt."""

    players: dict[str, list[Place]] = field(default_factory=dict)
    doubts: list[Doubt] = field(default_factory=list)


def _is_for_one(roles: Sequence[Role], a: tuple[int, ...], b: tuple[int, ...]) -> bool:
    """Whether one person can play two players' parts: one has none, or it is "Piccolo/Flute 3"."""
    seats = [seat for at in a for seat in roles[at].seats if not seat.optional]
    return not (a and b) or (a == b and len(seats) == 1 and not seats[0].section)


class _Seater:
    """Finds the places of one concert, and what is in doubt about them."""

    def __init__(self, assignment: Assignment) -> None:
        self._pieces, self._given = assignment.pieces, assignment.given
        self._roles, self._found = assignment.roles, assignment.found
        self._chairs, self._unmatched = assignment.chairs, assignment.unmatched

    def _no_such_parts(self) -> Iterator[Doubt]:
        for player, part in self._unmatched:
            message = f"{player}: no piece has a part called {part!r}."
            rest = {**self._given, player: [p for p in self._given[player] if p != part]}
            yield Doubt("error", message, None, part, rest)

    def _parts_of(self, player: str) -> list[str]:
        """Name a player's parts as `players` would."""
        own = zip(self._pieces, self._roles[player], strict=True)
        return list(dict.fromkeys(roles[at].name for roles, each in own for at in each))

    def _never_together(self, player: str) -> Iterator[str]:
        """Yield the players who play only where this one does not, and may be the same person."""
        for other, theirs in self._roles.items():
            each = zip(self._pieces, self._roles[player], theirs, strict=True)
            if other != player and all(_is_for_one(roles, a, b) for roles, a, b in each):
                yield other

    def _twins(self, player: str, chair: Seat) -> list[str]:
        """List who may be the same person. A known player who is named in `players` is settled."""
        others = list(self._never_together(player))
        if chair.type is None and chair.instrument != CHOIR:
            return others
        return [o for o in others if o in self._found and are_related(chair, self._found[o])]

    def _one_or_two(self, places: dict[str, list[Place]]) -> Iterator[Doubt]:
        """Ask about each two players who may be one, and mark their silent places."""
        asked: set[str] = set()
        unknown = [
            p for p, chair in self._found.items() if not chair.type and chair.instrument != CHOIR
        ]
        for player in dict.fromkeys([*unknown, *self._found]):
            twins = [each for each in self._twins(player, self._found[player]) if each not in asked]
            if not twins:
                continue
            asked.add(player)
            for one, other in (pair for twin in twins for pair in ((player, twin), (twin, player))):
                for piece, own in enumerate(self._roles[other]):
                    old, names = places[one][piece], [self._pieces[piece][at].name for at in own]
                    if own and not old.roles:
                        places[one][piece] = Place(
                            (), (*old.maybe, *names), old.unassigned or player in unknown
                        )
            yield self._of_twins(player, twins, unknown=player in unknown)

    def _of_twins(self, player: str, twins: list[str], *, unknown: bool) -> Doubt:
        parts, piece = (
            self._parts_of(player),
            next(n for n, own in enumerate(self._roles[player], 1) if own),
        )
        what = (
            f"castoff does not know the instrument {player!r}"
            if unknown
            else f"{player} has a folder of its own"
        )
        message = (
            f"{what}, and it never plays with {words.listing(twins, 6)}. Is it a player of its "
            f"own? The fix says so. If not, list {parts[0]!r} in players, under whoever plays it."
        )
        return Doubt(
            "error" if unknown else "question",
            message,
            piece,
            player,
            {**self._given, player: parts},
        )

    def _bare_parts(self) -> Iterator[Doubt]:
        """Ask about each part without a number, where its instrument has several players."""
        for piece, roles in enumerate(self._pieces):
            for at, role in enumerate(roles):
                bare = {s.chair for s in role.seats if not (s.number or s.section)}
                fellows = [
                    p
                    for p, c in self._found.items()
                    if c.number and Seat(c.instrument, 0, c.title) in bare
                ]
                having = [p for p in fellows if at in self._roles[p][piece]]
                silent = [p for p in fellows if not self._roles[p][piece]]
                if having and len(having) + len(silent) > 1:
                    left = f", and {words.listing(silent)} is tacet" if silent else ""
                    message = (
                        f"The part {role.name!r} has no number. {words.listing(having)} has "
                        f"it{left}. Is that right? The fix confirms it."
                    )
                    own = {p: [f"{piece + 1}: {role.name}"] for p in having}
                    yield Doubt("question", message, piece + 1, role.name, {**self._given, **own})

    def _fingered_for_another(self) -> Iterator[Doubt]:
        """Ask about a plain "Tuba" with fingerings that goes to a tuba whose key is named."""
        for piece, roles in enumerate(self._pieces):
            for at, role in enumerate(roles):
                keyed = (p for p, chair in self._found.items() if chair.instrument in TUBAS)
                having = [p for p in keyed if at in self._roles[p][piece]]
                if having and any(seat.fingered for seat in role.seats):
                    message = (
                        f"{words.listing(having)} has the part {role.name!r}, whose fingerings "
                        "suit a tuba in only one key. Is it theirs? If so, accept this. If not, "
                        "hide the fingerings, or give that tuba a staff of its own."
                    )
                    yield Doubt("question", message, piece + 1, f"{role.name} valves", self._given)

    def _doubled_up(self, places: dict[str, list[Place]]) -> Iterator[Doubt]:
        """Ask about a player with two parts in a piece. Their silent fellows may play one."""
        for player, chair in self._found.items():
            for piece, own in enumerate(self._roles[player]):
                if len(own) < 2 or chair.instrument == PERCUSSION:
                    continue
                names = [self._pieces[piece][at].name for at in own]
                for other, theirs in self._found.items():
                    old = places[other][piece]
                    if theirs.instrument == chair.instrument and not old.roles:
                        places[other][piece] = old._replace(maybe=(*old.maybe, *names))
                message = (
                    f"{player} has {len(own)} parts: {words.listing(names)}. Are they for one "
                    "player? The fix says so. If not, list each in players, under whoever plays it."
                )
                given = {**self._given, player: [f"{piece + 1}: {name}" for name in names]}
                yield Doubt("question", message, piece + 1, f"{player} twice", given)

    def _left_out(self, places: dict[str, list[Place]]) -> Iterator[Doubt]:
        """Ask about each player who has no part in a piece, where another's may serve them."""
        for player, chair in self._found.items():
            apart = {*self._never_together(player)}  # Those are asked about as one person.
            for piece, roles in enumerate(self._pieces):
                old = places[player][piece]
                held = {at for p in apart for at in self._roles[p][piece]}
                theirs = (role for at, role in enumerate(roles) if at not in held)
                names = [r.name for r in theirs if any(may_play(chair, s) for s in r.seats)]
                if chair.type and chair.type.kin == "violin":
                    names.reverse()
                if not names or old.roles or old.maybe:
                    continue
                places[player][piece] = old._replace(maybe=tuple(names))
                message = (
                    f"{player} has no part, and is tacet. Should they play {names[0]!r}? The fix "
                    "gives it to them. If not, accept this."
                )
                message += " To have it in their clef, use also." * (chair.title == "T.C.")
                given = {**self._given, player: [f"{piece + 1}: {names[0]}"]}
                yield Doubt("question", message, piece + 1, f"{player} left out", given)

    def _displaced(self, places: dict[str, list[Place]]) -> Iterator[Doubt]:
        """Ask about each player who is tacet because their own part was given to another."""
        for player, chair in self._chairs.items():
            for piece, roles in enumerate(self._pieces):
                own = [r.name for r in roles if [seat.chair for seat in r.seats] == [chair]]
                if own and not (old := places[player][piece]).roles:
                    places[player][piece] = old._replace(maybe=(*own, *old.maybe))
                    message = (
                        f"{player} is tacet, since players gives {own[0]!r} to somebody else. "
                        "Should both have it? The fix says so. If not, accept this."
                    )
                    parts = [*self._given.get(player, ()), f"{piece + 1}: {own[0]}"]
                    given = {**self._given, player: parts}
                    yield Doubt("question", message, piece + 1, f"{player} displaced", given)

    def seating(self) -> Seating:
        places = {player: [Place(own) for own in each] for player, each in self._roles.items()}
        doubts = [*self._no_such_parts(), *self._one_or_two(places)]
        doubts += (*self._doubled_up(places), *self._bare_parts())
        doubts += (*self._fingered_for_another(), *self._displaced(places), *self._left_out(places))
        return Seating(places, doubts)


def seat_players(pieces: Sequence[Sequence[Role]], given: Players) -> Seating:
    """Match the roles of some pieces by what they are. `given` names players and their parts."""
    return _Seater(Assignment(pieces, given)).seating()
