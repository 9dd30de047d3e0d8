"""Which parts are to be made: one for an instrument, for a player of it, or for several."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from castoff.engraving import words
from castoff.engraving.errors import InvalidArgument, NotFound
from castoff.engraving.parts import sharing
from castoff.engraving.parts.names import names_in
from castoff.engraving.score import outline, roster
from castoff.engraving.score.document import Document
from castoff.engraving.score.player.ensemble import players_in
from castoff.engraving.score.version import Score

__all__ = ["Desk", "Seating", "doubts", "wanted"]

_PERCUSSION = ("drum", "pitched-percussion", "metal", "wood", "rattle")


@dataclass(frozen=True)
class Seating:
    """Whether shared staves are split, and which instruments are combined, by name or position."""

    split: bool = False
    combine: Sequence[Sequence[str | int]] = field(default_factory=tuple)


@dataclass(frozen=True)
class Desk:
    """One part to be made."""

    name: str
    positions: tuple[int, ...]  # of its instruments, from 0
    # For one player of a shared staff: the numbers of both, and which of them this is.
    numbers: tuple[str, ...] = ()
    player: int = 0

    @property
    def stands_alone(self) -> bool:
        return bool(self.numbers) or len(self.positions) > 1


def _shared(full: Document) -> dict[int, tuple[str, ...]]:
    """Map each instrument whose staff has several players to their numbers."""
    score = outline.score_of(full.tree())
    staves = score.findall("Staff")
    each = zip(score.findall("Part"), names_in(full), roster.instruments(full), strict=True)
    players = (sharing.players_of(part, name, staves[own.staves.start]) for part, name, own in each)
    return {position: numbers for position, numbers in enumerate(players) if len(numbers) > 1}


def _position(full: Document, asked: str | int) -> int:
    names = [
        (a.plain, b.name) for a, b in zip(names_in(full), roster.instruments(full), strict=True)
    ]
    if isinstance(asked, int):
        found = [asked - 1] * (1 <= asked <= len(names))
    else:
        word = asked.strip().casefold()
        found = [at for at, own in enumerate(names) if word in map(str.casefold, own)]
    if len(found) == 1:
        return found[0]
    listing = words.listing((f"{at} {name!r:.60}" for at, (name, _) in enumerate(names, 1)), 60)
    raise NotFound(f"No one instrument is {asked!r:.80}. Send a position, from: {listing}.")


def _combined(full: Document, asked: Sequence[str | int]) -> Desk:
    positions = tuple(sorted({_position(full, each) for each in asked}))
    if len(positions) < 2:
        raise InvalidArgument("Each list in combine needs two or more different instruments.")
    players = [players_in(full)[at] for at in positions]
    if all(player.unpitched or player.sound.startswith(_PERCUSSION) for player in players):
        return Desk("Percussion", positions)
    return Desk(" & ".join(names_in(full)[at].plain for at in positions), positions)


def wanted(score: Score, seating: Seating) -> list[Desk]:
    """List the parts that a score lacks, in its order."""
    full, parts = score.full.document, [part.document for part in score.parts]
    names, held = names_in(full), [roster.held_by(part) for part in parts]
    desks = list(dict.fromkeys(_combined(full, asked) for asked in seating.combine))
    if len(drummers := [desk for desk in desks if desk.name == "Percussion"]) > 1:
        for count, desk in enumerate(drummers, 1):
            desks[desks.index(desk)] = Desk(f"Percussion {count}", desk.positions)
    served = {position for desk in desks for position in desk.positions}
    desks = [desk for desk in desks if list(desk.positions) not in held]
    made = {(part.name, *own) for part, own in zip(parts, held, strict=True)}
    for position, numbers in full.derived(_shared).items() if seating.split else ():
        if len(numbers) == 2 and position not in served:
            served.add(position)
            for player, number in enumerate(numbers):
                if ((name := names[position].of_player(number).full), position) not in made:
                    desks.append(Desk(name, (position,), numbers, player))
    lacking = roster.without_a_part(full, parts)
    desks += [Desk(names[at].full, (at,)) for at in lacking if at not in served]
    return sorted(desks, key=lambda desk: desk.positions)


def doubts(full: Document, desks: Sequence[Desk], seating: Seating) -> Iterator[str]:
    """Say where a split had to guess, and which shared staves it left whole."""
    if not (seating.split and desks):
        return
    staves, names = outline.score_of(full.tree()).findall("Staff"), names_in(full)
    for position, numbers in full.derived(_shared).items():
        name = names[position].plain
        if len(numbers) > 2:
            yield f"{name} has {len(numbers)} players on one staff, and was not split."
        elif any(desk.numbers and desk.positions == (position,) for desk in desks):
            staff = staves[roster.instruments(full)[position].staves.start]
            read = sharing.read_sharing(staff, numbers)
            for measures, what in (
                (read.unsaid, "one line and no word on who plays it, so both have it"),
                (read.crowded, "more than two notes at once, so one player has several"),
            ):
                if measures:
                    where = words.ranges(
                        sorted({full.outline.measures[m - 1].no for m in measures})
                    )
                    yield f"{name}: measure {where} has {what}."
