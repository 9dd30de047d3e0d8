"""Pairs the parts of a revised score with the earlier ones, and carries every layout over."""

from dataclasses import dataclass, replace

from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.parts import derive, lineup
from castoff.engraving.parts.lineup import Lineup
from castoff.engraving.parts.matching import Skipped
from castoff.engraving.plan import Offer, Plan, Proposal, Say, Sub, Together, ask
from castoff.engraving.revising import aligning
from castoff.engraving.revising.aligning import Alignment
from castoff.engraving.revising.carrying import carrier_for
from castoff.engraving.revising.recasting import recast
from castoff.engraving.score.part_edits import MadeFrom


@dataclass(frozen=True)
class Earlier:
    """A score that has been laid out."""

    score: Score
    # Its full score as it stood when castoff made parts of it. None if it made none.
    copied: Draft | None = None


@dataclass(frozen=True)
class Carried:
    """One document of the revision. It has no `old` if it is new."""

    old: Draft | None
    draft: Draft
    touched: frozenset[int] = frozenset()
    skipped: tuple[Skipped, ...] = ()


def _lineup(earlier: Score, match: Alignment) -> Lineup:
    """Work out how the earlier parts were split and combined."""
    recipes = [lineup.recipe_of(part) for part in earlier.parts if part.is_made]
    recipes = [recipe for recipe in recipes if not recipe.version]
    kept = (
        [match.instruments[at] for at in r.instruments if at in match.instruments] for r in recipes
    )
    return Lineup(any(r.player is not None for r in recipes), [own for own in kept if own[1:]])


def _with_parts(earlier: Earlier, score: Score, match: Alignment) -> Score:
    """Make the parts that the revision lacks, in the way that the earlier ones were made."""
    if earlier.copied is None and (score.parts or not earlier.score.parts):
        return score
    copied = carrier_for(earlier.copied or earlier.score.full, score.full, match).carried()
    old = earlier.score.parts
    parted = not all(part.is_a_version for part in old)
    plans = lineup.wanted(ready := score.with_draft(copied), _lineup(earlier.score, match)) * parted
    there = {lineup.recipe_of(part).reader for part in score.parts}
    for recipe in (lineup.recipe_of(part) for part in old if part.is_a_version):
        kept = tuple(match.instruments[at] for at in recipe.instruments if at in match.instruments)
        moved = MadeFrom(kept, recipe.player, version=recipe.version)
        if kept and moved.reader not in there:
            plans.append(lineup.plan_for(copied, moved))
    return derive.with_planned_parts(ready, plans).with_draft(score.full)


def _pairs(earlier: Score, score: Score, match: Alignment) -> dict[int, int]:
    """Pair the parts: by their instruments and name, or else by either."""
    gone = (*earlier.parts, *earlier.dropped)
    recipes = [[lineup.recipe_of(part) for part in parts] for parts in (gone, score.parts)]
    theirs = [(tuple(map(match.instruments.get, r.instruments)), *r.reader[1:]) for r in recipes[0]]
    ours = [recipe.reader for recipe in recipes[1]]
    names = [[part.document.name for part in parts] for parts in (gone, score.parts)]
    both = list(zip(theirs, names[0], strict=True)), list(zip(ours, names[1], strict=True))
    return aligning.paired(both, (theirs, ours), (names[0], names[1]))


def carried_over(old: Draft | None, new: Draft, match: Alignment) -> Plan[Carried]:
    """Give one document the layout of its earlier one, if it has one."""
    if old is None:
        return Carried(None, new)
    yield Say(f"Carrying the layout of {old.name}")
    carrier = carrier_for(old, new, match)
    draft = yield from recast(old, carrier.carried(), match, carrier.touched)
    return Carried(old, draft, frozenset(carrier.touched), tuple(carrier.skipped))


def _aligned(earlier: Earlier, score: Score) -> Alignment:
    match = aligning.align(earlier.score.full.document, score.full.document)
    if not match.measures:
        raise InvalidArgument(
            "The two scores have no instrument in common, so one is no revision of the other."
        )
    return match


def twins(earlier: Score, score: Score, match: Alignment) -> list[Draft | None]:
    """Find each document's earlier one, the full score's first."""
    parts = (*earlier.parts, *earlier.dropped)
    found = {new: parts[old] for old, new in _pairs(earlier, score, match).items()}
    return [earlier.full, *map(found.get, range(len(score.parts)))]


def carry(earlier: Earlier, score: Score) -> Plan[tuple[Proposal[list[Carried]], list[Caution]]]:
    """Give a revision and its parts the earlier layout. The result has the full score first."""
    late = [
        Caution(
            "unfinished", "The search stopped early, and nothing was carried. Call again to go on."
        )
    ]
    nothing = Proposal(score, "", list[Carried]()), late
    yield Offer("Matching the measures", lambda: nothing, len(earlier.score.drafts))
    score = _with_parts(earlier, score, match := _aligned(earlier, score))
    olds = twins(earlier.score, score, match)
    plans = [Sub(carried_over(*pair, match)) for pair in zip(olds, score.drafts, strict=True)]
    each = yield from ask(Together(plans))
    score = replace(score, full=each[0].draft, parts=tuple(one.draft for one in each[1:]))
    kept = [one for one in each if one.old not in earlier.score.removed]
    lost = [
        Caution("fell_short", f"The revision has no part for {p.name}.")
        for p in earlier.score.parts
        if p not in olds
    ]
    return Proposal(score, "layout of an earlier score", kept), lost
