"""Chooses lines and pages together, by dynamic programming. Knows nothing of scores.

Positions 0 to n lie between the measures. A *label* is one way to set everything up to a position:

    position   0 ---------- 4 -------- 7 ‖ ---------- 11
                  system       system   page    system
    label at 11 = (cost, 1 page closed, 3 systems, height used on the open page, last fullness)

Labels that agree in all but cost have the same future, so only the cheapest stays. At most BEAM
stay at a position, spread over page counts and heights, which makes the time linear in n. A pass
from the end first finds what each remainder needs at the least; no label that cannot finish within
the page limit is kept, so the beam never loses the last way to meet it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from castoff.engraving.casting.costs import SPARSE, THIN_PAGE, Costs

BEAM = 96  # The labels kept at a position. Time grows in step with it.
HEIGHT_STEPS = 256  # Labels nearer than this share of a page count as equally high.
HEIGHT_BANDS = 6  # The beam is spread over this many bands of height, so that none crowds it.
_LONGEST_SYSTEM = 200  # In measures: how far ahead a system that starts here may end.
_FEW_TO_A_PAGE = 4  # Where a page holds fewer systems, one by itself is no widow.

_Labels: TypeAlias = NDArray[np.float64]
COST, PAGES, SYSTEMS, USED, FULLNESS, START, PARENT = range(7)
CLOSED = -1.0  # USED, when the next system starts a page


class Line(NamedTuple):
    """A possible system, ending at the position that lists it."""

    start: int
    fullness: float
    height: float
    # What the form charges for it, and the fullness under which it looks stretched.
    cost: float = 0.0
    sparse: float = SPARSE


@dataclass
class Position:
    """A barline: the systems that may end at it, and what a break there means."""

    lines: list[Line] = field(default_factory=list)
    break_cost: float = 0.0
    turn_cost: float = 0.0
    ends_movement: bool = False
    ends_page: bool = False
    # Pages without music that come next. They count, and they change which side a page is on.
    blank_pages: int = 0
    # Above the system that starts here: lower on a page, and at its top.
    gap: float = 0.0
    top: float = 0.0
    # How much of the music lies before it, 0 to 1.
    progress: float = 0.0
    page_cost: float = 0.0


@dataclass(frozen=True)
class Problem:
    """Everything that the search knows of the music and the page."""

    positions: Sequence[Position]
    capacity: float
    first_page_number: int = 1
    # How much less than `capacity` the first page and the second hold, and so on by turns.
    shortfalls: Sequence[float] = (0.0, 0.0)
    # Whether a turn follows a page with an even number, and one with an odd number.
    turns: tuple[bool, bool] = (False, True)


@dataclass(frozen=True)
class Goal:
    """The counts that a plan must meet, and the fullness that it aims at."""

    most_pages: int
    least_pages: int = 0
    systems: int | None = None
    fullness: float = 0.9
    page_fill: float = 0.9
    costs: Costs = field(default_factory=Costs)
    beam: int = BEAM


@dataclass(frozen=True)
class Solution:
    """A plan, in positions."""

    cost: float
    ends: list[int]  # of the systems
    page_ends: list[int]
    fullness: list[float]
    pages: int


class Remainder(NamedTuple):
    """The least that the music after a position needs, and the most systems it can make."""

    pages: float
    first_page_height: float  # when the later pages are as full as can be
    fewest_systems: float
    most_systems: float


def remainders(problem: Problem) -> list[Remainder]:
    """Work out, from the end, what the music after each position needs."""
    positions, end = problem.positions, len(problem.positions) - 1
    found = [Remainder(math.inf, 0, math.inf, -math.inf)] * end + [Remainder(0, 0, 0, 0)]
    for at in range(end, 0, -1):
        here, rest = positions[at], found[at]
        afresh = _on_new_page(problem, at, rest)
        alone = afresh + here.blank_pages + 1
        for line in here.lines:
            need = (alone, line.height)
            shared = line.height + here.gap + rest.first_page_height
            if at < end and not here.ends_page and shared <= problem.capacity:
                need = min(need, (rest.pages, shared))
            elif at < end and not here.ends_page and afresh > rest.pages:
                # The system that is too many for the next page can share this one.
                pair = 2 * line.height + here.gap
                need = min(need, (afresh, pair)) if pair <= problem.capacity else need
            best = found[line.start]
            found[line.start] = Remainder(
                *min(need, best[:2]),
                min(best.fewest_systems, rest.fewest_systems + 1),
                max(best.most_systems, rest.most_systems + 1),
            )
    return found


def _on_new_page(problem: Problem, at: int, rest: Remainder) -> float:
    """Count the pages that a remainder takes if it starts one.

    A frame at the top of the page can push the page's last system over.
    """
    top = problem.positions[at].top
    if not top or top + rest.first_page_height <= problem.capacity:
        return rest.pages
    first = (
        line.height
        for p in problem.positions[at : at + _LONGEST_SYSTEM]
        for line in p.lines
        if line.start == at
    )
    return rest.pages + (rest.first_page_height > max(first, default=0))


def fewest_pages(problem: Problem) -> float:
    return problem.positions[0].blank_pages + _on_new_page(problem, 0, remainders(problem)[0])


def solve(problem: Problem, goal: Goal) -> Solution | None:
    """Find the cheapest plan. None if the goal's counts cannot be met."""
    rests = remainders(problem)
    start = np.array([[0, problem.positions[0].blank_pages, 0, CLOSED, math.nan, -1, -1]], float)
    labels: list[_Labels] = [start]
    for at in range(1, len(problem.positions)):
        grown = _add_system(problem, goal, at, labels)
        grown = _close_pages(problem, goal, at, grown)
        labels.append(
            _prune(problem, goal, at, grown[_can_finish(problem, goal, at, rests[at], grown)])
        )
    return _trace(labels) if len(labels[-1]) else None


def _would_be_a_widow(problem: Problem, line: Line, at: int) -> bool:
    """Whether a system ends a movement that began before it, and a page holds several such."""
    positions = problem.positions
    closes = positions[at].ends_movement or at == len(positions) - 1
    opens = line.start == 0 or positions[line.start].ends_movement
    return closes and not opens and line.height * _FEW_TO_A_PAGE < problem.capacity


def _would_be_an_orphan(problem: Problem, line: Line) -> bool:
    """Whether a system begins a movement after another, and a page holds several such."""
    opens = problem.positions[line.start].ends_movement
    return opens and line.height * _FEW_TO_A_PAGE < problem.capacity


def _add_system(problem: Problem, goal: Goal, at: int, labels: list[_Labels]) -> _Labels:
    """Extend the earlier labels by each system that may end here."""
    here, positions = problem.positions[at], problem.positions
    lines = [line for line in here.lines if len(labels[line.start])]
    if not lines:
        return labels[0][:0]
    sizes = [len(labels[line.start]) for line in lines]
    facts = [
        (
            *line[:3],
            goal.costs.line(line.fullness, goal.fullness, line.sparse) + line.cost,
            goal.costs.widow * _would_be_a_widow(problem, line, at),
            positions[line.start].gap,
            positions[line.start].top,
            goal.costs.jump * (line.start > 0 and not positions[line.start].ends_movement),
        )
        for line in lines
    ]
    start, fullness, height, cost, widow, gap, top, jump = np.repeat(facts, sizes, axis=0).T
    grown: _Labels = np.concatenate([labels[line.start] for line in lines])
    first_on_page = grown[:, USED] == CLOSED
    grown[:, COST] += cost + jump * np.nan_to_num(grown[:, FULLNESS] - fullness) ** 2
    grown[:, COST] += here.break_cost + widow * first_on_page
    grown[:, SYSTEMS] += 1
    top += np.take(problem.shortfalls, grown[:, PAGES].astype(np.int64) % 2)
    grown[:, USED] = np.where(first_on_page, top, grown[:, USED] + gap) + height
    grown[:, FULLNESS], grown[:, START] = fullness, start
    grown[:, PARENT] = np.arange(len(grown)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    fits: NDArray[np.bool_] = first_on_page | (grown[:, USED] <= problem.capacity)
    return grown[fits]


def _close_pages(problem: Problem, goal: Goal, at: int, labels: _Labels) -> _Labels:
    """Give each label with the page ended here, and, where it may go on, as it was."""
    here, costs = problem.positions[at], goal.costs
    last = at == len(problem.positions) - 1
    closed = labels.copy()
    fill = np.minimum(labels[:, USED] / problem.capacity, 1)
    if last or here.ends_page:
        thin = costs.thin_last_page * np.maximum(THIN_PAGE - fill, 0) ** 2
        thin += costs.short_last_page * np.maximum(goal.page_fill - fill, 0) ** 2
        closed[:, COST] += costs.page + thin * (labels[:, PAGES] > problem.positions[0].blank_pages)
        closed[:, COST] += costs.uneven_page * np.maximum(fill - goal.page_fill, 0) ** 2
    else:
        short = costs.short_movement_end * here.ends_movement * (fill < goal.page_fill)
        closed[:, COST] += costs.page + (costs.uneven_page - short) * (fill - goal.page_fill) ** 2
        if not here.ends_movement:
            closed[:, COST] += costs.thin_page * np.maximum(THIN_PAGE - fill, 0) ** 2
            for line in (line for line in here.lines if _would_be_an_orphan(problem, line)):
                closed[:, COST] += costs.orphan * (labels[:, START] == line.start)
    closed[:, COST] += here.page_cost
    if here.turn_cost and not last:
        numbers = labels[:, PAGES].astype(np.int64) + problem.first_page_number
        turned = np.take(problem.turns, numbers % 2)
        closed[:, COST] += costs.bad_turn * here.turn_cost * (turned | (here.blank_pages > 0))
    closed[:, PAGES] += 1 + here.blank_pages
    closed[:, USED] = CLOSED
    return closed if last or here.ends_page else np.concatenate([labels, closed])


def _can_finish(
    problem: Problem, goal: Goal, at: int, rest: Remainder, labels: _Labels
) -> NDArray[np.bool_]:
    """Mark the labels that can still meet the goal's counts."""
    pages, used = labels[:, PAGES], labels[:, USED]
    on_new_page = _on_new_page(problem, at, rest)
    shares = used + problem.positions[at].gap + rest.first_page_height <= problem.capacity
    needed = np.where(used == CLOSED, on_new_page, np.where(shares, rest.pages, rest.pages + 1))
    able: NDArray[np.bool_] = pages + needed <= goal.most_pages
    if goal.least_pages:
        blank = sum(position.blank_pages for position in problem.positions[at + 1 :][-1:])
        able &= pages + (used != CLOSED) + rest.most_systems + blank >= goal.least_pages
    if goal.systems is not None:
        left = goal.systems - labels[:, SYSTEMS]
        able &= (rest.fewest_systems <= left) & (left <= rest.most_systems)
    return able


def _prune(problem: Problem, goal: Goal, at: int, labels: _Labels) -> _Labels:
    """Keep the cheapest label for each future, and at most a beam of them in all."""
    if not len(labels):
        return labels
    labels = labels[np.argsort(labels[:, COST], kind="stable")]
    height = np.where(
        labels[:, USED] == CLOSED, 0, np.minimum(labels[:, USED] / problem.capacity, 1)
    )
    counts = labels[:, PAGES].astype(np.int64) << 16
    if goal.systems is not None:
        counts += labels[:, SYSTEMS].astype(np.int64)
    steps = np.ceil(height * HEIGHT_STEPS).astype(np.int64)
    future = (counts << 29) + (steps << 20) + labels[:, START].astype(np.int64)
    kept = np.sort(np.unique(future, return_index=True)[1])
    if len(kept) <= goal.beam:
        return labels[kept]
    labels, height = labels[kept], height[kept]
    # Take the best of every kind before the second best of any.
    kind = (counts[kept] << 4) + np.ceil(height * HEIGHT_BANDS).astype(np.int64)
    order = np.argsort(kind, kind="stable")
    rank = np.empty(len(order))
    rank[order] = np.arange(len(order)) - np.searchsorted(kind[order], kind[order])
    # With an exact count, prefer the kinds that are on course for it.
    progress = problem.positions[at].progress
    if goal.least_pages:
        rank += np.abs(labels[:, PAGES] + height - progress * goal.least_pages)
    if goal.systems is not None:
        rank += np.abs(labels[:, SYSTEMS] - progress * goal.systems)
    return labels[np.sort(np.argsort(rank, kind="stable")[: goal.beam])]


def _trace(labels: list[_Labels]) -> Solution:
    """Follow the cheapest last label back to the start."""
    at = len(labels) - 1
    last = label = labels[at][0]
    ends, page_ends, fullness = [], [], []
    while at:
        ends.append(at)
        fullness.append(float(label[FULLNESS]))
        if label[USED] == CLOSED:
            page_ends.append(at)
        at = int(label[START])
        label = labels[at][int(label[PARENT])]
    return Solution(
        float(last[COST]), ends[::-1], page_ends[::-1], fullness[::-1], int(last[PAGES])
    )
