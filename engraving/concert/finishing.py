"""Takes one document through style, casting-off and repair. What is already good is left alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from castoff.engraving.casting import balance
from castoff.engraving.casting.fit import fitting
from castoff.engraving.casting.fit.remedies import FitLimits
from castoff.engraving.cautions import Caution
from castoff.engraving.concert.forces import turn_seconds
from castoff.engraving.concert.house import House
from castoff.engraving.concert.staff_size import within_the_paper
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.ends import is_cast_off
from castoff.engraving.drafts.version import Score
from castoff.engraving.parts.running_heads import labelled, with_its_title
from castoff.engraving.parts.tempo_room import with_room_for_tempos
from castoff.engraving.parts.titles import running_title
from castoff.engraving.placing.settle import settle_score
from castoff.engraving.plan import LayOut, Outcome, Plan, ask, count_pages
from castoff.engraving.proof.findings import Evidence
from castoff.engraving.proof.page.part_checks import omissions
from castoff.engraving.repair.repairer import repair
from castoff.engraving.style.profiles import choose_profile
from castoff.engraving.turns import planning
from castoff.engraving.turns.rating import PAGES_FOR_A_TURN

_OWN_PAPER = Caution(
    "fell_short",
    "The full score keeps its own paper and style: in those asked for, its staves would be too "
    "small to read.",
)


@dataclass(frozen=True)
class Recipe:
    """What is to be done to a score and its parts."""

    house: House = field(default_factory=House)
    # None makes them for an ensemble.
    parts: bool | None = None
    reset: bool = False
    split: bool = True
    cues: bool = True
    turns: bool = True
    # The silence that a good turn has. None goes by the instrument.
    min_seconds: float | None = None
    # None allows one, and more against a bad turn.
    max_extra_pages: int | None = None
    # Names the castoff and the engine that do the work.
    salt: str = ""
    # What is to be added to the music: see `parts/additions.py`.
    add: tuple[str, ...] = ()
    # The versions that are wanted of some players' parts. Their names go by `players`, and by the
    # piece's place in the programme.
    also: Mapping[str, Sequence[str]] = field(default_factory=dict)
    players: Mapping[str, Sequence[str]] = field(default_factory=dict)
    number: int = 0
    # For a piece that has no title: what the concert calls it, which is its file's name.
    title: str = ""

    def key(self, draft: Draft, *, alone: bool) -> object:
        """Give all of it that bears on one document's layout."""
        styled = self.house.bound(self.house.styled(draft, alone=alone))
        changes = [
            edit for slot, edit in sorted(styled.edits.items()) if draft.edits.get(slot) != edit
        ]
        limits = (self.turns, self.limits_for(draft)) if draft.document.is_part else self.reset
        more = self.most_pages(draft, alone=alone), self.title
        return changes, limits, self.salt, *filter(None, more)

    def most_pages(self, draft: Draft, *, alone: bool) -> int | None:
        """Give the pages that a document may take. A conductor's score has no limit."""
        return self.house.max_pages if alone or draft.document.is_part else None

    def at(self, number: int) -> "Recipe":
        """Make the recipe of one place in a programme. Only some names of parts go by that."""
        named = (part for parts in self.players.values() for part in parts)
        return replace(self, number=number * any(":" in name for name in (*self.also, *named)))

    def limits_for(self, part: Draft) -> planning.TurnLimits:
        seconds = self.min_seconds or turn_seconds(part.document)
        extra = 0 if self.house.max_pages else self.max_extra_pages
        free = self.house.binding is None
        if extra is None:
            return planning.TurnLimits(seconds, 1, free, PAGES_FOR_A_TURN)
        return planning.TurnLimits(seconds, extra, free)


class Finished(NamedTuple):
    draft: Draft
    warnings: list[Caution]
    # What has been read of its pages, so that nobody need draw them again.
    evidence: Evidence | None = None


def completed(draft: Draft) -> Plan[Draft]:
    """Give a part the instructions that it lacks, and change nothing else."""
    profile, layout = choose_profile(draft, None), (yield from ask(LayOut(draft, fresh=False)))
    if not any(each.cure for each in omissions(Evidence(draft, profile, layout))):
        return draft
    return (yield from repair(draft, profile, ["missing_mark"])).draft


def _cast_score(draft: Draft, house: House, *, alone: bool, afresh: bool) -> Plan[Outcome[None]]:
    """Style a full score, and cast it off if that changed it or if it is to be done `afresh`."""
    styled, warnings = house.styled(draft, alone=alone), []
    small = yield from within_the_paper(styled)
    if small is None and styled.key != draft.key:
        warnings.append(_OWN_PAPER)
        styled, small = draft, (yield from within_the_paper(draft))
    if small and small.spatium != styled.spatium:
        warnings.append(
            Caution(
                "adjusted",
                f"The full score's spatium went from {styled.spatium:g} to {small.spatium:g} mm, "
                "so that its staves fit on the page.",
            )
        )
    styled = small or styled
    if styled.key == draft.key and not afresh:
        return Outcome(draft, "", None, warnings)
    cast = yield from balance.balance(styled, balance.Request(own_lines=afresh))
    return Outcome(cast.draft, "styled and cast off", None, warnings, cast_off=True)


def _cast_part(draft: Draft, recipe: Recipe) -> Plan[Outcome[None]]:
    """Style a part and place its turns. A layout that it has gives way only to fewer bad turns."""
    house, limits = recipe.house, recipe.limits_for(draft)
    styled = house.styled(draft)
    has_a_layout = is_cast_off(draft) and styled.key == draft.key
    # An instruction that is added later could move a turn.
    part = house.bound((yield from completed(styled)))
    title = running_title(part.document.full_score or part.document) or recipe.title
    if (headed := part if part.is_made else labelled(part, title)).key != part.key:
        has_a_layout &= (yield from count_pages(headed)) == (yield from count_pages(part))
        part = headed
    if part.is_made and not has_a_layout:
        part = with_room_for_tempos(part)
    if recipe.turns and (not has_a_layout or (yield from planning.rated(part, limits)).rank.bad):
        turned = yield from planning.place_turns(part, limits)
        if not has_a_layout or turned.after.rank.bad < turned.before.rank.bad:
            said = [*planning.oddities(turned), *planning.shortfalls(turned.after, limits)]
            said += (*planning.tight_turns(turned.after), *planning.assumptions(turned.after))
            return Outcome(turned.after.draft, "styled and cast off", None, said, cast_off=True)
    opened_out = part.binding == "side_by_side" and not house.binding
    two_pages = opened_out and (yield from count_pages(part)) == 2
    return Outcome(part, "completed", None, [planning.SIDE_BY_SIDE] * two_pages)


def _settled(before: Draft, outcome: Outcome[Any]) -> Plan[tuple[Draft, list[Caution]]]:
    """Follow an outcome as every edit is followed."""
    layouts = {outcome.draft.key: outcome.layout} if outcome.layout else {}
    settled, more = yield from settle_score(Score(before), Score(outcome.draft), layouts)
    return settled.full, outcome.warnings + more


def _repaired(draft: Draft) -> Plan[Finished]:
    outcome = yield from repair(draft, choose_profile(draft, None), None)
    repaired, warnings = yield from _settled(draft, outcome)
    return Finished(repaired, warnings, outcome.result.evidence)


def _within(done: Finished, pages: int, recipe: Recipe) -> Plan[Finished]:
    """Fit a finished document onto so many pages. One that will not fit stays as it is."""
    if (yield from count_pages(done.draft)) <= pages:
        return done
    least = recipe.house.least_spatium
    limits = FitLimits(pages, min_spatium=least and min(least, done.draft.spatium))
    if not (outcome := (yield from fitting.fit(done.draft, limits))).result.fitted:
        return done
    fitted, _ = yield from _settled(done.draft, outcome)
    if fitted.document.is_part and pages > 1 and recipe.turns:
        turned = (yield from planning.place_turns(fitted, recipe.limits_for(fitted))).after.draft
        fitted = turned if (yield from count_pages(turned)) <= pages else fitted
    mended = yield from _repaired(fitted)
    return mended if (yield from count_pages(mended.draft)) <= pages else Finished(fitted, [])


def finished(draft: Draft, recipe: Recipe, *, alone: bool, styled: bool = False) -> Plan[Finished]:
    """Style, cast off and repair a document. One that is `styled` has a layout to keep."""
    own = (
        replace(recipe, house=House(binding=recipe.house.binding), reset=False)
        if styled
        else recipe
    )
    if draft.document.is_part:
        casting = _cast_part(draft, own)
    else:
        casting = _cast_score(draft, own.house, alone=alone, afresh=own.reset)
    cast, warnings = yield from _settled(draft, (yield from casting))
    if alone and len(cast.music.instruments) == 1 and (yield from count_pages(cast)) > 1:
        cast = with_its_title(cast)
    done = yield from _repaired(cast)
    done = done._replace(warnings=warnings + done.warnings)
    pages = recipe.most_pages(draft, alone=alone)
    if not pages and draft.is_a_whole_version and (model := draft.document.full_score):
        # Its name, or its ledger lines, must not cost a one-page chart a second page.
        single = (yield from count_pages(recipe.house.styled(Draft(model), alone=True))) == 1
        pages = 1 if single else None
    return (yield from _within(done, pages, recipe)) if pages else done
