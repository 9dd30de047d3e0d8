"""Which players a concert's parts call for, and which of a piece's parts fit each by name."""

from collections.abc import Sequence

from castoff.engraving.concert.seats import PERCUSSION, Role, Seat
from castoff.engraving.parts.lineup import CHOIR

TUBAS = ("E♭ Tuba", "B♭ Tuba")


def with_bass_trombones(pieces: Sequence[Sequence[Role]]) -> list[list[Role]]:
    """Make the bass trombone the third, where three trombones are numbered and it is none."""
    chairs = [{seat.chair for role in roles for seat in role.seats} for roles in pieces]
    bass, third = Seat("Bass Trombone"), Seat("Trombone", 3)
    is_third = any(third in own or Seat("Trombone", 2) in own for own in chairs)
    if not is_third or any({bass, third} <= own or Seat("Trombone", 4) in own for own in chairs):
        return [list(roles) for roles in pieces]
    return [
        [Role(r.name, tuple(third if s.chair == bass else s for s in r.seats)) for r in roles]
        for roles in pieces
    ]


def chairs_of(pieces: Sequence[Sequence[Role]]) -> list[Seat]:
    """List the players. A bare name makes none where that instrument's players are numbered."""
    seats = (seat for roles in pieces for role in roles for seat in role.seats)
    chairs = list(dict.fromkeys(seat.chair for seat in seats if not seat.optional))
    named = [{seat.chair for role in roles for seat in role.seats} for roles in pieces]

    def is_covered(bare: Seat) -> bool:
        heirs = {c for c in chairs if c != bare and _fit(c, bare, True) is not None}
        return (
            bool(heirs)
            and bare.instrument != CHOIR
            and all(heirs - own for own in named if bare in own)
        )

    covered = set(filter(is_covered, chairs))
    order = list(dict.fromkeys(chair.instrument for chair in chairs))
    kept = (chair for chair in chairs if chair not in covered)
    return sorted(kept, key=lambda c: (order.index(c.instrument), not c.title, c.title, c.number))


def _fit(chair: Seat, seat: Seat, first: bool) -> int | None:
    """Rank how nearly a seat is a player's, from 0. `first` is whether no lower number is free."""
    if seat.chair == chair:
        return 0
    if seat.instrument == CHOIR and chair.type and chair.type.family == "voice":
        return None if chair.title or chair.instrument == "Voice" else 2
    same = seat.instrument == chair.instrument and seat.title == chair.title
    if seat.number or not (same or (seat.instrument == "Tuba" and chair.instrument in TUBAS)):
        return None
    whole = seat.section or not same or bool(seat.type and seat.type.family in ("strings", "voice"))
    return 1 if whole or first else None


def roles_for(chair: Seat, chairs: Sequence[Seat], roles: Sequence[Role]) -> tuple[int, ...]:
    """Find a player's roles in a piece: the most particular of those that are for them."""
    named = {seat.chair for role in roles for seat in role.seats}
    free = (
        c
        for c in chairs
        if c.instrument == chair.instrument and c.title == chair.title and c not in named
    )
    first, ranks = next(free, None) == chair, {}
    for at, role in enumerate(roles):
        fits = [
            (seat.optional, fit)
            for seat in role.seats
            if (fit := _fit(chair, seat, first)) is not None
        ]
        if fits:
            ranks[at] = (*min(fits), len(role.seats) * (chair.instrument != PERCUSSION))
    return tuple(at for at, rank in ranks.items() if rank == min(ranks.values()))


def sections_led(pieces: Sequence[Sequence[Role]]) -> dict[Seat, Seat]:
    """Map each soloist whose part has a section's line too to that section."""
    led = {}
    for role in (role for roles in pieces for role in roles if len(role.seats) == 2):
        section, solo = sorted((seat.chair for seat in role.seats), key=lambda seat: seat.title)
        if (section.instrument, section.title, solo.title) == (solo.instrument, "", "Solo"):
            led[solo] = section
    return led
