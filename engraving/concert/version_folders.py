"""Gives each version of a player's parts a folder of its own, beside that player's."""

from collections.abc import Iterator, Sequence

from castoff.engraving.concert.seating import (
    EVERYONE,
    Doubt,
    Place,
    Players,
    Seating,
    roles_meant,
    seat_players,
)
from castoff.engraving.concert.seats import Role
from castoff.engraving.errors import InvalidArgument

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


def seat_with_versions(pieces: _Pieces, given: Players, also: Players) -> Seating:
    """Seat a concert, and add a folder for each version that is in nobody's."""
    seating = seat_players(pieces, given)
    served = [
        {at for own in seating.players.values() for at in own[n].roles} for n in range(len(pieces))
    ]
    for player, places in list(seating.players.items()):
        wanted = (
            version
            for roles, place, taken in zip(pieces, places, served, strict=True)
            for at in place.roles
            for version, own in _versions(roles, at)
            if own not in taken
        )
        for version in dict.fromkeys(wanted):
            name, folder = f"{player} ({version})", list[Place]()
            for number, (roles, place) in enumerate(zip(pieces, places, strict=True), 1):
                swapped = [dict(_versions(roles, at)).get(version, at) for at in place.roles]
                folder.append(place._replace(roles=tuple(swapped)))
                keys = (key for key, readers in also.items() if version in readers)
                # Those that `also` means have no version only where they read so already.
                meant = {at for key in keys for at in roles_meant(key, given, number, roles)}
                for at in {*place.roles} & {*swapped} - meant:
                    message = (
                        f"The folder {name!r} has {roles[at].name!r} as it is, since no such "
                        "version of it was asked for. Is that right? If not, name it in also."
                    )
                    seating.doubts.append(Doubt("question", message, number, name, given))
            seating.players[name] = folder
    for number, roles in enumerate(pieces):
        held = {at for own in seating.players.values() for at in own[number].roles}
        for at in (at for at, role in enumerate(roles) if role.version and at not in held):
            # Its model is nobody's, so it has a folder of its own.
            seating.players.setdefault(roles[at].name, [Place()] * len(pieces))[number] = Place(
                (at,)
            )
    return seating
