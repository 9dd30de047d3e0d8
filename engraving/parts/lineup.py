"""Which parts are to be made: one for an instrument, for a player of it, or for several."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import InvalidArgument, NotFound
from castoff.engraving.music import sharing
from castoff.engraving.music.reading import Music, music_of
from castoff.engraving.score import roster
from castoff.engraving.score.document import Document


@dataclass(frozen=True)
class Lineup:
    """Whether shared staves are split, and which instruments are combined, by name or position."""

    split: bool = False
    combine: Sequence[Sequence[str | int]] = field(default_factory=tuple)


@dataclass(frozen=True)
class PartPlan:
    """One part to be made."""

    name: str
    positions: tuple[int, ...]  # of its instruments
    # For one player of a shared staff: the numbers of both, and which of them this is.
    numbers: tuple[str, ...] = ()
    player: int = 0

    @property
    def stands_alone(self) -> bool:
        return bool(self.numbers) or len(self.positions) > 1


def _shared(music: Music) -> dict[int, tuple[str, ...]]:
    """Map each instrument whose staff has several players to their numbers."""
    players = {each.position: sharing.players_of(each) for each in music.instruments}
    return {position: numbers for position, numbers in players.items() if len(numbers) > 1}


def _position(full: Document, asked: str | int) -> int:
    names = [
        (a.name.plain, b.name)
        for a, b in zip(music_of(full).instruments, roster.entries_of(full), strict=True)
    ]
    if isinstance(asked, int):
        found = [asked] if 1 <= asked <= len(names) else []
    else:
        word = asked.strip().casefold()
        found = [at for at, own in enumerate(names, 1) if word in map(str.casefold, own)]
    if len(found) == 1:
        return found[0]
    listing = words.listing((f"{at} {name!r:.60}" for at, (name, _) in enumerate(names, 1)), 60)
    raise NotFound(f"No one instrument is {asked!r:.80}. Send a position, from: {listing}.")


def _combined(full: Document, asked: Sequence[str | int]) -> PartPlan:
    positions = tuple(sorted({_position(full, each) for each in asked}))
    if len(positions) < 2:
        raise InvalidArgument("Each list in combine needs two or more different instruments.")
    instruments = [music_of(full).instruments[at - 1] for at in positions]
    if all(each.family == "percussion" for each in instruments):
        return PartPlan("Percussion", positions)
    return PartPlan(" & ".join(each.name.plain for each in instruments), positions)


def wanted(score: Score, asked: Lineup) -> list[PartPlan]:
    """List the parts that a score lacks, in its order."""
    full, parts = score.full.document, [part.document for part in score.parts]
    music, held = music_of(full), [roster.held_by(part) for part in parts]
    names = {each.position: each.name for each in music.instruments}
    plans = list(dict.fromkeys(_combined(full, each) for each in asked.combine))
    if len(drummers := [plan for plan in plans if plan.name == "Percussion"]) > 1:
        for count, plan in enumerate(drummers, 1):
            plans[plans.index(plan)] = PartPlan(f"Percussion {count}", plan.positions)
    served = {position for plan in plans for position in plan.positions}
    plans = [plan for plan in plans if list(plan.positions) not in held]
    made = {(part.name, *own) for part, own in zip(parts, held, strict=True)}
    for position, numbers in music.derived(_shared).items() if asked.split else ():
        if len(numbers) == 2 and position not in served:
            served.add(position)
            for player, number in enumerate(numbers):
                if ((name := names[position].of_player(number).full), position) not in made:
                    plans.append(PartPlan(name, (position,), numbers, player))
    lacking = roster.without_a_part(full, parts)
    plans += [PartPlan(names[at].full, (at,)) for at in lacking if at not in served]
    return sorted(plans, key=lambda plan: plan.positions)


def doubts(music: Music, plans: Sequence[PartPlan], asked: Lineup) -> Iterator[Caution]:
    """Say where a split had to guess, and which shared staves it left whole."""
    if not (asked.split and plans):
        return
    for position, numbers in music.derived(_shared).items():
        name = music.instruments[position - 1].name.plain
        if len(numbers) > 2:
            yield Caution(
                "assumed", f"{name} has {len(numbers)} players on one staff, and was not split."
            )
        elif any(plan.numbers and plan.positions == (position,) for plan in plans):
            read = sharing.read_sharing(music.instruments[position - 1])
            for measures, what in (
                (read.unsaid, "one line and no word on who plays it, so both have it"),
                (read.crowded, "more than two notes at once, so one player has several"),
            ):
                if measures:
                    where = words.ranges(sorted({music.number(m) for m in measures}))
                    yield Caution("assumed", f"{name}: measure {where} has {what}.")
