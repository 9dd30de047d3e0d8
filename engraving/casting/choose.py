"""Finds the best plan on a model, for a page limit or for exact counts."""

import math
from dataclasses import replace
from statistics import fmean, pstdev

from castoff.engraving.casting import search
from castoff.engraving.casting.costs import CRUSHED, SPARSE, Costs
from castoff.engraving.casting.model import Model
from castoff.engraving.casting.search import Goal, Problem, Solution
from castoff.engraving.errors import InvalidArgument

# How far a lock may squeeze a system to meet an exact count. Beyond it notes begin to touch.
MOST_SQUEEZE = 1.1
# Just under the full line: the model can be out by about this much.
CEILING = 0.995
# The aim is the plan's own mean fullness, which is only known afterwards. It is planned again
# when the two differ by more than this.
AIM_TOLERANCE = 0.015
FIRST_AIM = 0.9
# A page that its packed systems fill by this share has room to set them apart.
ROOMY = 0.92
# A part's pages may hold more music or less, so more page counts have to stay in the search.
_BEAM_FOR_TURNS = 2 * search.BEAM

_EVENNESS_ALONE = Costs(
    jump=0,
    system=0,
    plain_barline=0,
    inside_volta=0,
    uneven_page=0,
    thin_last_page=0,
    thin_page=0,
    buried_section=0,
    buried_repeat=0,
    page_inside_repeat=0,
)


def _pages_filled(problem: Problem, model: Model) -> float:
    """Give the height of the engine's own systems, packed, in pages."""
    systems = model.filled.systems
    starts = [model.widths.position_after[system.first - 1] for system in systems]
    height = sum(s.h + problem.positions[at].gap for s, at in zip(systems, starts, strict=True))
    return height / problem.capacity


def _page_fill(problem: Problem, model: Model, pages: int) -> float:
    with_music = pages - sum(position.blank_pages for position in problem.positions)
    return min(_pages_filled(problem, model) / max(with_music, 1), 1.0)


def roomy_pages(model: Model) -> int:
    """Count the pages on which the engine's own systems would not be packed tight."""
    problem = model.problem(Costs(), CEILING, [(s.first, s.last) for s in model.filled.systems])
    return max(math.ceil(_pages_filled(problem, model) / ROOMY), model.filled.page_count)


def solve(model: Model, problem: Problem, goal: Goal) -> Solution | None:
    """Search for a goal, and again with the first plan's own mean fullness as its aim."""
    goal = replace(
        goal, page_fill=_page_fill(problem, model, goal.least_pages or model.filled.page_count)
    )
    first = search.solve(problem, goal)
    if first is None:
        return None
    # A system that no plan can fill says nothing about the others.
    mean = fmean([f for f in first.fullness if f >= SPARSE] or first.fullness)
    if abs(mean - goal.fullness) <= AIM_TOLERANCE:
        return first
    return search.solve(problem, replace(goal, fullness=mean)) or first


def _evenest(model: Model, most_pages: int, ceiling: float) -> Solution | None:
    goal = Goal(most_pages, fullness=FIRST_AIM)
    found = solve(model, model.problem(goal.costs, ceiling), goal)
    own = [model.widths.of_measures(s.first, s.last) or 0 for s in model.filled.systems]
    if found and not model.phrasing.rules and pstdev(found.fullness) > pstdev(own):
        # The lesser costs must never buy systems less even than the engine's own.
        goal = Goal(most_pages, fullness=fmean(own), costs=_EVENNESS_ALONE)
        return solve(model, model.problem(goal.costs, ceiling), goal)
    return found


def within(model: Model, most_pages: int, *, squeeze: bool = False) -> Solution | None:
    """Find the most even plan that takes at most so many pages.

    It may `squeeze` a system, which takes a lock, to save a page, a stranded line or the form.
    """
    plain = _evenest(model, most_pages, CEILING)
    if not squeeze or (plain and min(plain.fullness) >= SPARSE and not model.phrasing.rules):
        return plain
    plans = filter(None, (plain, _evenest(model, most_pages, CRUSHED)))
    return min(plans, key=lambda plan: plan.cost, default=None)


def for_turns(model: Model, most_pages: int) -> Solution | None:
    """Find the plan that is best for a player, and takes at most so many pages."""
    goal = Goal(most_pages, fullness=FIRST_AIM, costs=model.costs, beam=_BEAM_FOR_TURNS)
    return search.solve(model.problem(goal.costs, CEILING), goal)


def exactly(
    model: Model, pages: int | None, systems: int | None, outside: int, *, lock: bool
) -> Solution:
    """Find the best plan with exact counts, or refuse them and say what can be had.

    `systems` counts those in the range, and there are `outside` more.
    """
    total = None if systems is None else systems + outside
    problem = model.problem(Costs(), MOST_SQUEEZE if lock else CEILING)
    rest, fewest = search.remainders(problem)[0], search.fewest_pages(problem)
    blank = sum(position.blank_pages for position in problem.positions)
    advice = "To get fewer, use layout_fit_pages or a smaller spatium."
    if total is not None and not rest.fewest_systems <= total <= rest.most_systems:
        raise InvalidArgument(
            f"At this staff size the music can take {rest.fewest_systems - outside:.0f} to "
            f"{rest.most_systems - outside:.0f} systems, not {systems}. {advice}"
        )
    most = (total or rest.most_systems) + blank
    if pages is not None and not fewest <= pages <= most:
        raise InvalidArgument(
            f"At this staff size the music can take {fewest:.0f} to {most:.0f} pages, "
            f"not {pages}. {advice}"
        )
    own = [model.widths.of_measures(s.first, s.last) or 0 for s in model.filled.systems]
    aim = min(sum(own) / total, 1.0) if total else FIRST_AIM
    # With only the systems given, take the fewest pages that hold them.
    guess = max(model.filled.page_count, int(fewest))
    limits = [pages] if pages else [guess, guess * (total or 1) // len(own) + 1, int(most)]
    for limit in limits:
        if found := solve(model, problem, Goal(limit, pages or 0, total, aim)):
            return found
    raise InvalidArgument(
        f"No casting-off has both {systems} systems and {pages} pages at this staff size. Alone, "
        f"the systems can be {rest.fewest_systems - outside:.0f} to "
        f"{rest.most_systems - outside:.0f}, and the pages {fewest:.0f} to {most:.0f}."
    )


def pages_for(
    model: Model, systems: list[tuple[int, int]], least: int, most: int
) -> Solution | None:
    """Find the best page breaks for systems that are settled."""
    goal = Goal(most, least, costs=model.costs)
    problem = model.problem(goal.costs, CEILING, only=systems)
    if not model.has_turns:
        goal = replace(goal, page_fill=_page_fill(problem, model, least or model.filled.page_count))
    return search.solve(problem, goal)
