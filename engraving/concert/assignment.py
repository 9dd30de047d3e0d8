"""Gives each part of a concert to its players: those who are named for it, and then by chair."""

import re
from collections.abc import Mapping, Sequence

from castoff.engraving.concert.chairs import chairs_of, roles_for, sections_led, with_bass_trombones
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


def are_related(a: Seat, b: Seat) -> bool:
    if any({a.instrument, b.instrument} <= group for group in _RELATED):
        return a.instrument != b.instrument
    if CHOIR in (a.instrument, b.instrument):
        return any(each.type and each.type.family == "voice" and not each.title for each in (a, b))
    if not (a.type and b.type) or (a.instrument, a.title) == (b.instrument, b.title):
        return False
    # A violinist does not play the viola, nor a soloist in the section.
    return a.type.kin == b.type.kin and a.type.kin not in ("violin", "voice", "viol")


def may_play(chair: Seat, seat: Seat) -> bool:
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


class Assignment:
    """The roles that each player has in each piece. `given` names players and their parts."""

    def __init__(self, pieces: Sequence[Sequence[Role]], given: Players) -> None:
        self.pieces, self.given = with_bass_trombones(pieces), given
        self.roles: dict[str, list[tuple[int, ...]]] = {}
        # The players that castoff found for itself.
        self.found: dict[str, Seat] = {}
        # Those, and the ones that `players` calls by their own chair.
        self.chairs: dict[str, Seat] = {}
        # Each player and name in `players` that is no part of any piece.
        self.unmatched: list[tuple[str, str]] = []
        self._seat_the_named()
        self._seat_the_others()
        self._serve_every_part()

    def _seat_the_named(self) -> None:
        for player, parts in self.given.items():
            each = [[_named(p, n, roles) for n, roles in enumerate(self.pieces, 1)] for p in parts]
            if any(map(any, each)):
                self.roles[player] = [
                    tuple(sorted({*sum(own, ())})) for own in zip(*each, strict=True)
                ]
            unmatched = (p for p, own in zip(parts, each, strict=True) if not any(own))
            self.unmatched += ((player, part) for part in unmatched)

    def _is_taken(self, piece: int, at: int, named: Sequence[str]) -> bool:
        """Whether a part that serves one player has been given to somebody by name."""
        seats = [seat for seat in self.pieces[piece][at].seats if not seat.optional]
        if len(seats) > 1 or any(seat.section and seat.instrument != PERCUSSION for seat in seats):
            return False

        def only_joins_in(player: str) -> bool:
            chairs = seats_named(player)
            return any(may_play(c, s) and c.chair != s.chair for c in chairs for s in seats)

        return any(at in self.roles[p][piece] and not only_joins_in(p) for p in named)

    def _seat_the_others(self) -> None:
        chairs, named = chairs_of(self.pieces), list(self.roles)
        same = {seats[0].chair: p for p in named if len(seats := seats_named(p)) == 1}
        led = sections_led(self.pieces)
        for chair in chairs:
            each = [
                roles_for(chair, chairs, roles) or roles_for(led.get(chair, chair), chairs, roles)
                for roles in self.pieces
            ]
            left = [
                tuple(at for at in own if not self._is_taken(p, at, named))
                for p, own in enumerate(each)
            ]
            if player := same.get(chair):
                self.roles[player] = [a or b for a, b in zip(self.roles[player], left, strict=True)]
            elif any(left):
                self.roles[chair.name], self.found[chair.name] = left, chair
        self.chairs = self.found | {player: chair for chair, player in same.items()}

    def _serve_every_part(self) -> None:
        """Give a folder of its own to a part that is in nobody's."""
        for piece, roles in enumerate(self.pieces):
            served = {at for each in self.roles.values() for at in each[piece]}
            for at, role in enumerate(roles):
                if at not in served and not all(seat.optional for seat in role.seats):
                    each = self.roles.setdefault(role.name, [()] * len(self.pieces))
                    each[piece] += (at,)
