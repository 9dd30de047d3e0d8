"""Who plays from which part, through the pieces of a concert.

"Tacet" is a statement of fact. Where a part might be a player's, their place is not called that.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from castoff.engraving import words
from castoff.engraving.concert.chairs import (
    TUBAS,
    chairs_of,
    roles_for,
    sections_led,
    with_bass_trombones,
)
from castoff.engraving.concert.seats import PERCUSSION, Role, Seat, seats_named
from castoff.engraving.music.vocabulary import folded
from castoff.engraving.parts.lineup import CHOIR

Players = Mapping[str, Sequence[str]]
EVERYONE = "*"
FOR_ONE_PIECE = re.compile(r"(\d+): *(.+)")
# One person often plays several of a family, or of these.
_RELATED = (
    {"Piano", "Keyboard", "Organ", "Harpsichord", "Celesta", "Harmonium"},
    {PERCUSSION, "Drum Kit", "Timpani"},
    {"Cello", "Viola da gamba"},
)

# Where one of these has no part, they may well play the other's.
_STAND_INS = (
    {Seat("Baritone Horn"), Seat("Euphonium")},
    {Seat("Bass Trombone"), Seat("Trombone", 3)},
    {Seat("Drum Kit"), Seat(PERCUSSION)},  # A march's "Drums" are the snare and bass drums.
    {Seat("Cornet", 0, "Solo"), Seat("Cornet", 1)},
    {Seat("Cornet", 0, "Repiano"), Seat("Cornet", 1)},
    *({Seat("Cornet", number), Seat("Trumpet", number)} for number in range(5)),
)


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


def _key(name: str) -> str:
    return " ".join(folded(name).split())


def _named(asked: str, piece: int, roles: Sequence[Role]) -> tuple[int, ...]:
    """Find the roles that a name in `players` means. "2: Flute" means that piece's alone."""
    if only := FOR_ONE_PIECE.match(asked):
        return _named(only[2], piece, roles) if int(only[1]) == piece else ()
    if exact := tuple(at for at, role in enumerate(roles) if _key(role.name) == _key(asked)):
        return exact
    chairs = [seat.chair for seat in seats_named(asked) if not seat.optional]
    lower = [Seat(c.instrument, n, c.title) for c in chairs for n in range(1, c.number + 1)]
    return tuple(sorted({at for chair in chairs for at in roles_for(chair, lower, roles)}))


def roles_meant(key: str, given: Players, piece: int, roles: Sequence[Role]) -> list[int]:
    """Find the roles that a key of `also` means: a player's, a part, or everyone's."""
    if key == EVERYONE:
        return [at for at, role in enumerate(roles) if role.seats]
    named = {at for name in (key, *given.get(key, ())) for at in _named(name, piece, roles)}
    if not named and key not in given:  # "Horn" is every horn.
        bare = {seat.chair for seat in seats_named(key)}
        named = {at for at, r in enumerate(roles) if bare & {Seat(s.instrument) for s in r.seats}}
    return [at for at in sorted(named) if not roles[at].version]


def _are_related(a: Seat, b: Seat) -> bool:
    if any({a.instrument, b.instrument} <= group for group in _RELATED):
        return a.instrument != b.instrument
    if CHOIR in (a.instrument, b.instrument):
        return any(each.type and each.type.family == "voice" and not each.title for each in (a, b))
    if not (a.type and b.type) or (a.instrument, a.title) == (b.instrument, b.title):
        return False
    # A violinist does not play the viola, nor a soloist in the section.
    return a.type.kin == b.type.kin and a.type.kin not in ("violin", "voice", "viol")


def _may_play(chair: Seat, seat: Seat) -> bool:
    """Whether a player who has no part in a piece might be given this one."""
    if seat.counted:  # A band's "Clarinets" are all of them, and an orchestra's are two.
        return (chair.instrument, chair.title) == (seat.instrument, seat.title)
    if seat.optional:  # A choir's accompanist plays whichever keyboard there is.
        return chair != seat.chair and {chair.instrument, seat.instrument} <= _RELATED[0]
    if chair.type and chair.type.kin == "violin" and seat.number:  # Thirds sit with the seconds.
        return (chair.instrument, chair.title) == (seat.instrument, seat.title)
    plain = (Seat(s.instrument) if s.type and s.type.kin == "tuba" else s for s in (chair, seat))
    pair = {each.chair for each in plain}
    in_another_clef = len(pair) == 1 and {chair.title, seat.title} == {"", "T.C."}
    return in_another_clef or pair in _STAND_INS


def _is_for_one(roles: Sequence[Role], a: tuple[int, ...], b: tuple[int, ...]) -> bool:
    """Whether one person can play two players' parts: one has none, or it is "Piccolo/Flute 3"."""
    seats = [seat for at in a for seat in roles[at].seats if not seat.optional]
    return not (a and b) or (a == b and len(seats) == 1 and not seats[0].section)


class _Seater:
    """Seats one concert."""

    def __init__(self, pieces: Sequence[Sequence[Role]], given: Players) -> None:
        self._pieces, self._given = with_bass_trombones(pieces), given
        self._roles: dict[str, list[tuple[int, ...]]] = {}
        # The players that castoff found for itself.
        self._found: dict[str, Seat] = {}
        # Those, and the ones that `players` calls by their own chair.
        self._chairs: dict[str, Seat] = {}
        self._doubts: list[Doubt] = []
        self._seat_the_named()
        self._seat_the_others()
        self._serve_every_part()

    def _seat_the_named(self) -> None:
        for player, parts in self._given.items():
            each = [[_named(p, n, roles) for n, roles in enumerate(self._pieces, 1)] for p in parts]
            if any(map(any, each)):
                self._roles[player] = [
                    tuple(sorted({*sum(own, ())})) for own in zip(*each, strict=True)
                ]
            for part in (p for p, own in zip(parts, each, strict=True) if not any(own)):
                message = f"{player}: no piece has a part called {part!r}."
                rest = {**self._given, player: [p for p in parts if p != part]}
                self._doubts.append(Doubt("error", message, None, part, rest))

    def _is_taken(self, piece: int, at: int, named: Sequence[str]) -> bool:
        """Whether a part that serves one player has been given to somebody by name."""
        seats = [seat for seat in self._pieces[piece][at].seats if not seat.optional]
        if len(seats) > 1 or any(seat.section and seat.instrument != PERCUSSION for seat in seats):
            return False

        def only_joins_in(player: str) -> bool:
            chairs = seats_named(player)
            return any(_may_play(c, s) and c.chair != s.chair for c in chairs for s in seats)

        return any(at in self._roles[p][piece] and not only_joins_in(p) for p in named)

    def _seat_the_others(self) -> None:
        chairs, named = chairs_of(self._pieces), list(self._roles)
        same = {seats[0].chair: p for p in named if len(seats := seats_named(p)) == 1}
        led = sections_led(self._pieces)
        for chair in chairs:
            each = [
                roles_for(chair, chairs, roles) or roles_for(led.get(chair, chair), chairs, roles)
                for roles in self._pieces
            ]
            left = [
                tuple(at for at in own if not self._is_taken(p, at, named))
                for p, own in enumerate(each)
            ]
            if player := same.get(chair):
                self._roles[player] = [
                    a or b for a, b in zip(self._roles[player], left, strict=True)
                ]
            elif any(left):
                self._roles[chair.name], self._found[chair.name] = left, chair
        self._chairs = self._found | {player: chair for chair, player in same.items()}

    def _serve_every_part(self) -> None:
        """Give a folder of its own to a part that is in nobody's."""
        for piece, roles in enumerate(self._pieces):
            served = {at for each in self._roles.values() for at in each[piece]}
            for at, role in enumerate(roles):
                if at not in served and not all(seat.optional for seat in role.seats):
                    each = self._roles.setdefault(role.name, [()] * len(self._pieces))
                    each[piece] += (at,)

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
        return [o for o in others if o in self._found and _are_related(chair, self._found[o])]

    def _settle(self, places: dict[str, list[Place]]) -> None:
        """Mark the silent places of each two players who may be one."""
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
            self._doubts.append(self._of_twins(player, twins, unknown=player in unknown))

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
                names = [r.name for r in theirs if any(_may_play(chair, s) for s in r.seats)]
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
        self._settle(places)
        doubts = [*self._doubts, *self._doubled_up(places), *self._bare_parts()]
        doubts += (*self._fingered_for_another(), *self._displaced(places), *self._left_out(places))
        return Seating(places, doubts)


def seat_players(pieces: Sequence[Sequence[Role]], given: Players) -> Seating:
    """Match the roles of some pieces by what they are. `given` names players and their parts."""
    return _Seater(pieces, given).seating()
