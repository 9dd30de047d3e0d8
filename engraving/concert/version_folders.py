"""Gives each version of a player's parts a folder of its own, beside that player's."""

from collections.abc import Iterator, Sequence

from castoff.engraving.concert.assignment import EVERYONE, Players, roles_meant
from castoff.engraving.concert.seating import Doubt, Place, Seating, seat_players
from castoff.engraving.concert.seats import Role
from castoff.engraving.errors import InvalidArgument

BOOK, _IN_C = "Book", "C Instruments"
_Pieces = Sequence[Sequence[Role]]


def check_also(pieces: _Pieces, given: Players, also: Players) -> None:
    """Refuse a key of `also` that means no part of any piece."""
    for key in also.keys() - {EVERYONE}:
        if not any(roles_meant(key, given, n, roles) for n, roles in enumerate(pieces, 1)):
            raise InvalidArgument(
                f"also names {key!r:.80}, and no piece has such a player or part. Name one, or "
                f'"{EVERYONE}" for everyone.'
            )


def _versions(roles: Sequence[Role], at: int) -> Iterator[tuple[str, int]]:
    """Yield what each version of a role was asked as, and its place among the roles."""
    own = ((n, role) for n, role in enumerate(roles) if role.version)
    return ((role.version, n) for n, role in own if at in role.models)


def _books(pieces: _Pieces) -> Iterator[tuple[str, list[Place]]]:
    """Yield one folder for each version of some lead sheets, whoever is to read from it."""
    names = {role.version: role.name for roles in pieces for role in roles if role.version}
    for version, name in names.items():
        # A piece that reads so already has no version. Its first role is its score.
        found = (dict(_versions(roles, 0)).get(version, 0) for roles in pieces)
        yield name, [Place((at,) * bool(roles)) for at, roles in zip(found, pieces, strict=True)]


def _not_in_c(pieces: _Pieces, given: Players) -> Iterator[Doubt]:
    """Ask about each piece of the book that is written for a transposing instrument."""
    for number, roles in enumerate(pieces, 1):
        for role in (each for each in roles[:1] if each.key):
            message = (
                f"{BOOK}.pdf has this piece as it is written, for {role.name} in {role.key}, and "
                'not at concert pitch. Is that right? For a book in C, add "C" to also.'
            )
            yield Doubt("question", message, number, BOOK, given)


def heading_of(player: str, seating: Seating) -> str:
    """Give what a folder's contents call it. Beside books in other keys, the book is that in C."""
    in_c = player == BOOK and all(doubt.subject != BOOK for doubt in seating.doubts)
    keyed = any(name.endswith(" Instruments") for name in seating.players)
    return _IN_C if in_c and keyed and _IN_C not in seating.players else player


def _wanted(pieces: _Pieces, places: Sequence[Place], seating: Seating) -> list[str]:
    """List the versions that there are of a player's parts, and that nobody has by name."""
    found = (
        version
        for piece, roles in enumerate(pieces)
        for at in places[piece].roles
        for version, own in _versions(roles, at)
        if not _is_held(seating, piece, own)
    )
    return list(dict.fromkeys(found))


def _is_held(seating: Seating, piece: int, at: int) -> bool:
    return any(at in places[piece].roles for places in seating.players.values())


def _is_one_players(seating: Seating) -> bool:
    """Whether some player has every piece, as a choir has all its hymns."""
    return any(all(place.roles for place in places) for places in seating.players.values())


def seat_with_versions(
    pieces: _Pieces, given: Players, also: Players, *, in_one_book: bool = False
) -> Seating:
    """Seat a concert, and add a folder for each version that is in nobody's.

    Pieces that have no parts are `in_one_book`, unless that would be some player's folder.
    """
    seating = seat_players(pieces, given)
    for_anyone = EVERYONE in also and len(seating.players) == 1  # It is the book in C.
    if in_one_book and not given and (for_anyone or not _is_one_players(seating)):
        seating = Seating({BOOK: [Place((0,) * bool(roles)) for roles in pieces]})
    if EVERYONE in also and all(role.whole for roles in pieces for role in roles if role.version):
        seating.players.update(_books(pieces))
        seating.doubts.extend(_not_in_c(pieces, given) if BOOK in seating.players else ())
    wanted = {p: _wanted(pieces, places, seating) for p, places in seating.players.items()}
    for player, version in ((p, each) for p, versions in wanted.items() for each in versions):
        name = f"{player} ({version})"
        keys = [key for key, readers in also.items() if version in readers]
        folder = seating.players[name] = []
        for number, (roles, place) in enumerate(
            zip(pieces, seating.players[player], strict=True), 1
        ):
            swapped = [dict(_versions(roles, at)).get(version, at) for at in place.roles]
            folder.append(place._replace(roles=tuple(swapped)))
            # Those that `also` means have no version only where they read so already.
            meant = {at for key in keys for at in roles_meant(key, given, number, roles)}
            for at in sorted({*place.roles} & {*swapped} - meant):
                message = (
                    f"The folder {name!r} has {roles[at].name!r} as it is, since no such version "
                    "of it was asked for. Is that right? If not, name it in also."
                )
                seating.doubts.append(Doubt("question", message, number, name, given))
    for piece, roles in enumerate(pieces):
        for at, role in enumerate(roles):
            if role.version and not _is_held(seating, piece, at):  # Its model is nobody's.
                seating.players.setdefault(role.name, [Place()] * len(pieces))[piece] = Place((at,))
    return seating
