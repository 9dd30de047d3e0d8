"""Which parts are to be made: one for an instrument, for a player of it, or for several."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import msgspec

from castoff.engraving import words
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import InvalidArgument, NotFound
from castoff.engraving.music import sharing
from castoff.engraving.music.leaders import leaders_of
from castoff.engraving.music.names import Name
from castoff.engraving.music.players import shared_staves
from castoff.engraving.music.reading import Music, music_of
from castoff.engraving.music.tracks import spare_tracks
from castoff.engraving.music.versions import is_one_players, version_of
from castoff.engraving.parts import version_names
from castoff.engraving.score import roster
from castoff.engraving.score.document import Document
from castoff.engraving.score.part_edits import ForReader, MadeFrom, SetPlayers, among

CHOIR = "Choir"


@dataclass(frozen=True)
class Lineup:
    """Whether shared staves are split, and which instruments are combined, by name or position."""

    split: bool = False
    combine: Sequence[Sequence[str | int]] = field(default_factory=tuple)
    # The instruments of a choir's one score, and whether its singers get single lines too.
    choir: Sequence[int] = ()
    single_lines: bool = False
    # Whether a leader's solos get a part that has the section's line too.
    leaders: bool = False


@dataclass(frozen=True)
class PartPlan:
    """One part to be made."""

    name: str
    recipe: MadeFrom

    @property
    def positions(self) -> tuple[int, ...]:
        return self.recipe.instruments

    @property
    def stands_alone(self) -> bool:
        recipe = self.recipe
        return recipe.player is not None or recipe.version is not None or len(self.positions) > 1


def assigned_in(full: Draft, position: int) -> tuple[SetPlayers, ...]:
    """List what has been said of who plays an instrument's single lines."""
    return tuple(e for e in among(full.edits.values(), SetPlayers) if e.instrument == position)


def player_name(music: Music, recipe: MadeFrom) -> Name:
    """Name one player of a shared staff, with only the instruments that they take up."""
    instrument, player = music.instruments[recipe.instruments[0] - 1], recipe.player or 0
    shares = sharing.sharing_of(music, instrument.position, recipe.who_plays).played(player)
    in_hand = {instrument.held.at(share.position) for share in shares}
    return instrument.name_with(in_hand).of_player(
        shared_staves(music)[instrument.position][player]
    )


def recipe_of(part: Draft) -> MadeFrom:
    """Say what a part is made from. One that castoff's first release split is known by its name."""
    if found := among(part.edits.values(), MadeFrom):
        return found[0]
    document, held = part.document, tuple(roster.held_by(part.document))
    assert document.full_score is not None
    if len(held) == 1 and not roster.is_linked(document):
        numbers = shared_staves(music_of(document.full_score)).get(held[0], ())
        own = music_of(document).instruments[0].name.numbers
        if len(numbers) == 2 and len(own) == 1 and own[0] in numbers:
            return MadeFrom(held, numbers.index(own[0]))
    return MadeFrom(held)


def position_of(full: Document, asked: str | int) -> int:
    """Find an instrument by its name or position, or refuse."""
    names = [
        (a.name.plain, b.name)
        for a, b in zip(music_of(full).instruments, roster.entries_of(full), strict=True)
    ]
    if isinstance(asked, int):
        found = [asked] if 1 <= asked <= len(names) else []
    else:
        word = asked.strip().casefold()
        found = [at for at, own in enumerate(names, 1) if word in map(str.casefold, own)]
        if not found and word.isdecimal():  # It may come in a list of names.
            return position_of(full, int(word[:9]))
    if len(found) == 1:
        return found[0]
    listing = words.listing((f"{at} {name!r:.60}" for at, (name, _) in enumerate(names, 1)), 60)
    raise NotFound(f"No one instrument is {asked!r:.80}. Send a position, from: {listing}.")


def name_of_the_model(music: Music, recipe: MadeFrom) -> Name:
    """Name the one player whose music a recipe has."""
    shared = recipe.player is not None
    return (
        player_name(music, recipe) if shared else music.instruments[recipe.instruments[0] - 1].name
    )


def _version(full: Draft, recipe: MadeFrom, asked: ForReader) -> PartPlan:
    music, model = (
        music_of(full.document),
        plan_for(full, msgspec.structs.replace(recipe, version=None)),
    )
    recipe = msgspec.structs.replace(model.recipe, version=asked)
    version = version_of(music, recipe)
    if asked.whole and not is_one_players(music):
        whose = ", ".join(music.instruments[at - 1].name.plain for at in asked.only)
        if whose:
            return PartPlan(version_names.part_name(version, whose), recipe)
        return PartPlan(version_names.whole_name(version, asked.to), recipe)
    sung = any(music.instruments[at - 1].family == "voice" for at in recipe.instruments)
    several = CHOIR if sung else model.name
    named = several if recipe.instruments[1:] else name_of_the_model(music, recipe)
    return PartPlan(version_names.part_name(version, named), recipe)


def plan_for(full: Draft, recipe: MadeFrom) -> PartPlan:
    """Name the part that a recipe makes of this score."""
    if recipe.version:
        return _version(full, recipe, recipe.version)
    music = music_of(full.document)
    instruments = [music.instruments[at - 1] for at in recipe.instruments]
    if len(shared_staves(music).get(recipe.instruments[0], ())) != 2:
        recipe = msgspec.structs.replace(recipe, player=None)
    if recipe.player is not None:
        recipe = msgspec.structs.replace(recipe, assigned=assigned_in(full, recipe.instruments[0]))
        return PartPlan(player_name(music, recipe).full, recipe)
    if len(instruments) == 1:
        return PartPlan(instruments[0].name.full, recipe)
    if all(each.family == "percussion" for each in instruments):
        return PartPlan("Percussion", recipe)
    return PartPlan(" & ".join(each.name.plain for each in instruments), recipe)


def _combined(full: Draft, asked: Sequence[str | int]) -> PartPlan:
    positions = tuple(sorted({position_of(full.document, each) for each in asked}))
    if len(positions) < 2:
        raise InvalidArgument("Each list in combine needs two or more different instruments.")
    return plan_for(full, MadeFrom(positions))


def _asked_for(full: Draft, asked: Lineup) -> list[PartPlan]:
    plans = list(dict.fromkeys(_combined(full, each) for each in asked.combine))
    if len(drummers := [plan for plan in plans if plan.name == "Percussion"]) > 1:
        for count, plan in enumerate(drummers, 1):
            plans[plans.index(plan)] = PartPlan(f"Percussion {count}", plan.recipe)
    return plans


def wanted(score: Score, asked: Lineup, coming: Sequence[MadeFrom] = ()) -> list[PartPlan]:
    """List the parts that a score lacks, in its order. Those that are `coming` count as there."""
    full, music = score.full, music_of(score.full.document)
    there = [each for each in (*map(recipe_of, score.parts), *coming) if not each.version]
    plans = _asked_for(full, asked)
    served = {position for plan in plans for position in plan.positions}
    if asked.choir[1:]:
        plans.append(PartPlan(CHOIR, MadeFrom(tuple(asked.choir))))
        sung = (at for at in asked.choir if music.instruments[at - 1].family != "keyboard")
        served.update(() if asked.single_lines else sung)
    for position, numbers in shared_staves(music).items() if asked.split else ():
        if len(numbers) == 2 and position not in served:
            served.add(position)
            plans += [plan_for(full, MadeFrom((position,), player)) for player in (0, 1)]
    served.update(track.position for track in spare_tracks(music))
    count = len(music.instruments)
    # A "part" that holds every instrument is a second score, and serves no player.
    served.update(*(r.instruments for r in there if len(r.instruments) < count or count == 1))
    sections = leaders_of(music) if asked.leaders else {}
    for at in (each for each in range(1, count + 1) if each not in served):
        plans.append(plan_for(full, MadeFrom(tuple(sorted({at, sections.get(at, at)})))))
    readers = {recipe.reader for recipe in there}
    return sorted((p for p in plans if p.recipe.reader not in readers), key=lambda p: p.positions)
