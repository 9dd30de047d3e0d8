"""The optimiser against brute force."""

import itertools
import math
import random

import pytest

from castoff.engraving.casting import search
from castoff.engraving.casting.costs import THIN_PAGE
from castoff.engraving.casting.search import Goal, Line, Position, Problem


def random_problem(rng, count):
    widths = [rng.uniform(0.15, 0.5) for _ in range(count)]
    heights = [rng.choice((8, 12, 20)) for _ in range(count)]
    positions = [Position(gap=4, top=rng.choice((0, 12)))]
    floor = 0
    for end in range(1, count + 1):
        lines = [
            Line(start, sum(widths[start:end]), max(heights[start:end]))
            for start in range(floor, end)
            if sum(widths[start:end]) <= 1
        ]
        movement = rng.random() < 0.1
        positions.append(
            Position(
                lines,
                break_cost=rng.choice((0, 0.0004, 0.002)),
                turn_cost=rng.choice((0, 0, 0.5, 1)),
                ends_movement=movement,
                ends_page=movement and rng.random() < 0.5,
                gap=rng.choice((4, 8)),
                progress=end / count,
            )
        )
        floor = end if movement else floor
    return Problem(positions, capacity=64, first_page_number=rng.choice((1, 2)))


def cost_of(problem, goal, marks):
    """`marks` has "", "line" or "page" after each measure. None if it breaks a rule."""
    costs, positions = goal.costs, problem.positions
    total, start, used, pages, systems, previous = 0, 0, None, 0, 0, None
    for end, mark in enumerate(marks, 1):
        here = positions[end]
        if here.ends_page and mark != "page":
            return None
        if not mark:
            continue
        line = next((line for line in here.lines if line.start == start), None)
        if line is None:
            return None
        if used is not None and used + positions[start].gap + line.height > problem.capacity:
            return None
        closes = (here.ends_movement or end == len(marks)) and previous is not None
        total += costs.widow * (used is None and closes and 4 * line.height < problem.capacity)
        used = line.height + (positions[start].top if used is None else used + positions[start].gap)
        total += costs.line(line.fullness, goal.fullness) + here.break_cost
        total += 0 if previous is None else costs.jump * (line.fullness - previous) ** 2
        orphan = positions[start].ends_movement and 4 * line.height < problem.capacity
        start, systems = end, systems + 1
        previous = None if here.ends_movement else line.fullness
        if mark == "page":
            fill, last = used / problem.capacity, end == len(marks)
            if last or here.ends_page:
                total += costs.thin_last_page * max(THIN_PAGE - fill, 0) ** 2 * (pages > 0)
                total += costs.uneven_page * max(fill - goal.page_fill, 0) ** 2
            else:
                total += costs.uneven_page * (fill - goal.page_fill) ** 2
                cut = costs.thin_page * max(THIN_PAGE - fill, 0) ** 2 + costs.orphan * orphan
                total += cut * (not here.ends_movement)
            if not last and (pages + problem.first_page_number) % 2:
                total += costs.bad_turn * here.turn_cost
            total, pages, used = total + costs.page, pages + 1, None
    counts_met = goal.least_pages <= pages <= goal.most_pages and goal.systems in (None, systems)
    return total if counts_met else None


@pytest.mark.parametrize("seed", range(60))
def test_it_finds_the_cheapest_plan_or_knows_there_is_none(seed):
    rng = random.Random(seed)
    count = rng.randint(2, 9)
    problem = random_problem(rng, count)
    pages = rng.randint(1, 3)
    goal = Goal(pages, rng.choice((0, pages)), rng.choice((None, None, rng.randint(2, 5))))
    every = itertools.product(("", "line", "page"), repeat=count - 1)
    found = [cost_of(problem, goal, (*marks, "page")) for marks in every]
    best = min((cost for cost in found if cost is not None), default=None)

    solution = search.solve(problem, goal)
    if best is None:
        assert solution is None
    else:
        marks = [
            "page" if at in solution.page_ends else "line" if at in solution.ends else ""
            for at in range(1, count + 1)
        ]
        assert solution.cost == pytest.approx(best)
        assert cost_of(problem, goal, marks) == pytest.approx(best)


@pytest.mark.parametrize("seed", range(5))
def test_the_beam_never_loses_the_fewest_pages(seed):
    problem = random_problem(random.Random(seed), 300)
    fewest = search.fewest_pages(problem)
    assert fewest < math.inf
    assert search.solve(problem, Goal(int(fewest))).pages == fewest
    assert search.solve(problem, Goal(int(fewest) - 1)) is None


def lines_on_pages(count, fill, movement_ends=()):
    """Share out settled systems among two pages that hold ten each."""
    positions = [Position()] + [
        Position([Line(at - 1, 0.9, 10)], ends_movement=at in movement_ends)
        for at in range(1, count + 1)
    ]
    return search.solve(Problem(positions, 100), Goal(2, page_fill=fill)).page_ends


def test_a_movement_does_not_begin_with_one_line_at_the_foot_of_a_page():
    assert lines_on_pages(16, 0.8) == [8, 16]
    assert lines_on_pages(16, 0.8, movement_ends={7})[0] in (7, 9)


def test_a_last_page_is_not_packed_to_keep_the_first_at_its_aim():
    assert lines_on_pages(16, 0.6) == [8, 16]


def test_a_last_page_that_its_top_makes_too_full_hands_one_system_back():
    """Four systems fill a page to the brim, and only three fit under its top."""
    positions = [Position([Line(at - 1, 1.0, 10)] * bool(at), gap=5, top=1) for at in range(7)]
    problem = Problem(positions, capacity=55.5, first_page_number=1)
    assert search.solve(problem, Goal(2)).page_ends[0] == 3
