"""Says who plays some measures of a shared staff, and writes its two parts again."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec

from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.music.players import figures_of, shared_staves
from castoff.engraving.music.reading import music_of
from castoff.engraving.parts import derive, lineup
from castoff.engraving.parts.lineup import PartPlan
from castoff.engraving.plan import Plan, Proposal
from castoff.engraving.revising.aligning import Alignment
from castoff.engraving.revising.carrying import carrier_for
from castoff.engraving.score.part_edits import RemovePart, SetPlayers


def _plan_for(score: Score, part: Draft) -> PartPlan | None:
    """Plan a part afresh, if what it was made from has changed."""
    old = lineup.recipe_of(part)
    if old.player is None or lineup.assigned_in(score.full, old.instruments[0]) == old.assigned:
        return None
    return lineup.plan_for(score.full, msgspec.structs.replace(old, replaces=part.document.id))


def remade(score: Score) -> tuple[Score, list[Draft]]:
    """Replace each part that is out of date by a new one with its layout, and list the new ones."""
    stale = {
        part: plan
        for part in range(len(score.parts))
        if (plan := _plan_for(score, score.parts[part]))
    }
    grown = derive.with_planned_parts(score, list(stale.values()))
    same = Alignment.identity(score.full.document)
    pairs = zip((score.parts[at] for at in stale), grown.parts[len(score.parts) :], strict=True)
    parts = [p.edited([RemovePart()]) if at in stale else p for at, p in enumerate(score.parts)]
    fresh = [carrier_for(old, new, same).carried() for old, new in pairs]
    return replace(grown, parts=(*parts, *fresh)), fresh


def assign(
    score: Score, instrument: str | int, span: tuple[int, int], numbers: Sequence[int]
) -> Plan[tuple[Proposal[None], list[Caution]]]:
    """Give the single lines of some measures to the players with these numbers."""
    yield from ()
    full, (first, last) = score.full, score.full.check_measures(*span)
    music = music_of(full.document)
    shared = music.instruments[lineup.position_of(full.document, instrument) - 1]
    if len(shared_staves(music).get(shared.position, ())) != 2:
        raise InvalidArgument(f"{shared.name.plain} is not a staff that two wind players share.")
    figures = figures_of(music, shared.position)
    if not numbers or not {*numbers} <= {*figures}:
        raise InvalidArgument(f"Send players as [{figures[0]}], [{figures[1]}] or {[*figures]}.")
    who = frozenset(figures.index(number) for number in numbers)
    edits = (SetPlayers(shared.position, measure, who) for measure in range(first, last + 1))
    after, fresh = remade(score.with_draft(full.edited(edits)))
    advice = f"Written again: {words.listing(p.name for p in fresh)}. Call parts_cues and "
    warnings = [Caution("next_step", advice + "layout_page_turns for them, or prepare again.")]
    did = f"players of {shared.name.plain}, measure {words.span(first, last)}"
    return Proposal(after, did, None), warnings if fresh else []
