"""Matches the instruments of a work's movements, as a concert's players are matched."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from castoff.engraving import words
from castoff.engraving.concert.forces import choir_of
from castoff.engraving.concert.seating import Place, Seating, seat_players
from castoff.engraving.concert.seats import Role, Seat, roles_of_instruments, seats_named
from castoff.engraving.music.catalogue import WINDS
from castoff.engraving.music.identity import Clues, identify
from castoff.engraving.music.names import Name, parse
from castoff.engraving.music.players import figures_of
from castoff.engraving.music.reading import Instrument, Music
from castoff.engraving.music.shared_signs import SharedSigns
from castoff.engraving.music.sharing import sharing_of
from castoff.engraving.rewriting.joined_staves import Source
from castoff.engraving.rewriting.joining import Row

# A player's instrument in each movement, by its position. None where they have none.
_Positions = tuple[int | None, ...]
# Marks the seat of an instrument that is matched only with its like.
_ALIKE = " as "


@dataclass(frozen=True)
class Forces:
    """The instruments of a joined score."""

    rows: list[Row]
    questions: list[str]
    # What would make its parts worse than those of separate pieces.
    drawbacks: list[str]


def _shares_a_staff(seat: Seat) -> bool:
    """Whether a line can be put on this player's staff as it is, like "Bassi" on a cello's."""
    return not seat.optional or bool(seat.section and seat.type and seat.type.family == "strings")


def _roles(music: Music) -> list[Role]:
    """Say whom each instrument is for. Drums and tablature are matched only with their like."""
    roles, seen = [], Counter[str]()
    for each, role in zip(music.instruments, roles_of_instruments(music), strict=True):
        seats, staff = tuple(filter(_shares_a_staff, role.seats)), each.staves[0]
        if (
            each.family == "percussion"
            or (staff.kind, staff.lines) != ("pitched", "5")
            or not seats
        ):
            kind = each.type.name if each.type else each.name.kind
            kind += f"{_ALIKE}{staff.kind} on {staff.lines} lines"
            seen[kind] += 1
            seats = (Seat(kind, next(iter(each.name.figures), seen[kind])),)
        named = identify(Clues(each.name.plain)) if each.family == "woodwind" else None
        if named and each.type and named is not each.type and named.kin == each.type.kin:
            seats = seats_named(each.name.plain, named)  # An "Oboe 1" who has the d'amore in hand.
        roles.append(Role(each.name.plain, seats))
    return roles


def _position(place: Place, nth: int, *, divided: bool) -> int | None:
    """Find a player's `nth` staff in a movement. Divisions that it lacks have its last one."""
    at = min(nth, len(place.roles) - 1) if divided and place.roles else nth
    return place.roles[at] + 1 if place.roles[at:] else None


def _players(seating: Seating, movements: Sequence[Music]) -> dict[_Positions, list[str]]:
    """Group the players who read the same staves throughout."""
    found: dict[_Positions, list[str]] = {}
    for player, places in seating.players.items():
        most, music = max(zip(places, movements, strict=True), key=lambda each: len(each[0].roles))
        theirs = [music.instruments[at] for at in most.roles]
        divided = all(each.name.is_lettered for each in theirs)
        for nth in range(len(theirs)):
            own = tuple(_position(place, nth, divided=divided) for place in places)
            found.setdefault(own, []).append(player)
    return found


def _is_higher(upper: Instrument, lower: Instrument) -> bool:
    """Whether one instrument stands over another of its family, by how high they go."""
    a, b = upper.type, lower.type
    known = a and b and a.family == b.family and a.professional and b.professional
    return bool(a and b and known and a.professional[-1].midi > b.professional[-1].midi)


def _stands_over(other: Instrument, own: Instrument, above: Instrument | None) -> bool:
    if other.family == own.family:
        return own.family == "percussion" or _is_higher(other, own)
    return above is not None and above.family == other.family


def _in_score_order(players: Mapping[_Positions, Instrument], main: int) -> list[_Positions]:
    """Order them as the fullest movement does, and each other one under its own neighbour.

    It goes under those that its own movement lacks, if they are higher ones of its family, earlier
    percussion, or the rest of the family above.
    """
    ordered: list[_Positions] = []
    for at in sorted(range(len(next(iter(players)))), key=lambda at: at != main):
        place = 0
        for own in sorted((p for p in players if p[at]), key=lambda p: p[at] or 0):
            if own not in ordered:
                for other in ordered[place:]:
                    above = players[ordered[place - 1]] if place else None
                    if other[at] or not _stands_over(players[other], players[own], above):
                        break
                    place += 1
                ordered.insert(place, own)
            place = max(place, ordered.index(own) + 1)
    return ordered


def _player_of(music: Music, instrument: Instrument, number: int) -> int | None:
    """Find a player's place on a staff of two, if it can be split without a guess."""
    figures = figures_of(music, instrument.position)
    if len(figures) != 2 or number not in figures:
        return None
    sharing = sharing_of(music, instrument.position, {})
    sure = not (sharing.doubts or SharedSigns(instrument.staves[0], sharing).doubts)
    return figures.index(number) if sure else None


class _Matcher:
    def __init__(self, movements: Sequence[Music], headings: Sequence[str]) -> None:
        self._movements, self._headings = movements, headings
        self._roles = [_roles(music) for music in movements]
        self._seating = seat_players(self._roles, {})
        self._players = _players(self._seating, movements)
        self.drawbacks: list[str] = []

    def _instrument(self, at: int, position: int) -> Instrument:
        return self._movements[at].instruments[position - 1]

    def _instruments(self, positions: _Positions) -> dict[int, Instrument]:
        """Give a player's instrument in each movement in which they have one."""
        return {at: self._instrument(at, p) for at, p in enumerate(positions) if p}

    def _source(self, at: int, position: int, players: Sequence[str]) -> Source:
        instrument = self._instrument(at, position)
        if sum(own[at] == position for own in self._players) == 1:
            return Source(position)
        number = next(iter(parse(players[0]).figures), 0) if len(players) == 1 else 0
        player = _player_of(self._movements[at], instrument, number)
        # One player's divisions are meant to have the whole staff.
        readers = {p for own, each in self._players.items() if own[at] == position for p in each}
        if player is None and instrument.family in WINDS and len(readers) > 1:
            self.drawbacks.append(
                f"{instrument.name.plain} share a staff in {self._headings[at]!r} and not in "
                "another movement, so each would have that whole staff."
            )
        return Source(position, True, player)

    def _row(self, positions: _Positions) -> Row:
        players = self._players[positions]
        sources = tuple(
            self._source(at, position, players) if position else None
            for at, position in enumerate(positions)
        )
        own = {at: self._instrument(at, s.position) for at, s in enumerate(sources) if s}
        alone = [at for at, source in enumerate(sources) if source and not source.shared]
        kind = own[next(iter(alone or own))].type
        home = next(at for at, each in own.items() if each.type is kind)
        name = own[home].held.first.name
        numbers = tuple(number for player in players for number in parse(player).numbers)
        if lettered := [own[at].name for at in alone if own[at].name.is_lettered]:
            name = lettered[0] if home not in alone else name
        elif home not in alone or (not name.numbers and any(e.name.numbers for e in own.values())):
            name = Name(name.kind, numbers, name.key) if numbers else parse(" & ".join(players))
        return Row(name, sources, home)

    def rows(self, main: int) -> list[Row]:
        firsts = {
            own: next(self._instrument(at, position) for at, position in enumerate(own) if position)
            for own in self._players
        }
        rows = [self._row(each) for each in _in_score_order(firsts, main)]
        self.drawbacks += (*self._left_out(), *self._in_two(rows))
        return rows

    def _left_out(self) -> Iterator[str]:
        """Name each player who would have a movement of separate pieces, and is tacet here."""
        apart = seat_players([roles_of_instruments(music) for music in self._movements], {})
        for player, places in self._seating.players.items():
            theirs = apart.players.get(player, places)
            for at, (own, other) in enumerate(zip(places, theirs, strict=True)):
                if other.roles and not own.roles:
                    name = self._instrument(at, other.roles[0] + 1).name.plain
                    yield f"{player} may play {name} in {self._headings[at]!r}, and would be tacet."

    def _in_two(self, rows: Sequence[Row]) -> Iterator[str]:
        """Name each player whose music would be in two parts, each with a false tacet."""
        for a, b in combinations(rows, 2):
            together = any(map(all, zip(a.sources, b.sources, strict=True)))
            if a.name.plain == b.name.plain and not together:
                yield (
                    f"{a.name.plain} has another instrument or kind of staff in each, and would "
                    "get two parts."
                )

    def _soloists(self) -> Iterator[str]:
        """Ask about each voice of the choir that is no choir's in some movement."""
        for positions in self._players:
            own = self._instruments(positions)
            alone = [at for at, each in own.items() if each not in choir_of(self._movements[at])]
            for at in alone if len(alone) < len(own) else ():
                yield (
                    f"{own[at].name.plain} in {self._headings[at]!r} is on the choir's staff. Is "
                    f"it a soloist? If so, call it '{own[at].name.plain} Solo' in its file."
                )

    def _tacets(self) -> Iterator[str]:
        """Ask about each tacet that may be untrue."""
        every = (each for music in self._movements for each in music.instruments)
        # Their seats have no type, as an unknown instrument's has none.
        drums = {each.name.plain for each in every if each.family == "percussion"}
        for player, places in self._seating.players.items():
            for heading, place in zip(self._headings, places, strict=True):
                maybe = [name for name in place.maybe if name not in drums]
                if maybe and _ALIKE not in player:
                    yield (
                        f"{player} is tacet in {heading!r}, where {words.listing(maybe)} "
                        "plays. Are they one player? If so, give them one name in the files."
                    )

    def _other_desks(self) -> Iterator[str]:
        """Ask about winds that have higher numbers only where the first of their kind is tacet.

        Some files number the horns of each crook anew, which would make four players of two.
        """
        seats = [{seat.chair for role in own for seat in role.seats} for own in self._roles]
        for heading, own in zip(self._headings, seats, strict=True):
            winds = (seat for seat in own if seat.type and seat.type.family in WINDS)
            for kind in sorted({seat.instrument for seat in winds}):
                theirs = sorted((s for s in own if s.instrument == kind), key=lambda s: s.number)
                with_the_first = [each for each in seats if Seat(kind, 1) in each]
                apart = with_the_first and all(each.isdisjoint(theirs) for each in with_the_first)
                if apart and theirs[0].number > 1:
                    yield (
                        f"{heading!r} is for {words.listing(seat.name for seat in theirs)}, and "
                        f"{kind} 1 is tacet. Are they the same players as in the other movements? "
                        "If so, number them from 1 in its file."
                    )

    def _hidden(self) -> Iterator[str]:
        """Ask about notes that one movement hides, on a staff that another shows."""
        for positions in self._players:
            own = self._instruments(positions)
            hidden = [at for at, each in own.items() if not any(s.shown for s in each.staves)]
            for at in hidden if len(hidden) < len(own) else ():
                if any(measure.played for s in own[at].staves for measure in s.measures):
                    yield (
                        f"{own[at].name.plain} has notes in {self._headings[at]!r} that its file "
                        "hides, and they are printed. Are they to be played? If not, delete them."
                    )

    def questions(self) -> Iterator[str]:
        """Ask about tacets, soloists, and each part that has a number only in other movements."""
        yield from self._hidden()
        yield from self._tacets()
        yield from self._other_desks()
        yield from self._soloists()
        for doubt in self._seating.doubts:
            at, roles = (doubt.piece or 1) - 1, self._roles[(doubt.piece or 1) - 1]
            for position, role in enumerate(roles, 1):
                players = [
                    p for own, each in self._players.items() if own[at] == position for p in each
                ]
                if (
                    role.name == doubt.subject
                    and role.name not in players
                    and _ALIKE not in players[0]
                ):
                    yield (
                        f"{role.name} in {self._headings[at]!r} went to {words.listing(players)}. "
                        "Is that right? If not, number it in its file."
                    )


def forces_of(movements: Sequence[Music], headings: Sequence[str], main: int) -> Forces:
    """Match the movements' instruments. They stand in the order of the movement `main`."""
    matcher = _Matcher(movements, headings)
    rows = matcher.rows(main)
    return Forces(rows, list(matcher.questions()), list(dict.fromkeys(matcher.drawbacks)))
