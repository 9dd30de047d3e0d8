import random
from statistics import pstdev

import pytest

from castoff.engraving.casting import probes
from castoff.engraving.casting.balance import MAX_LAYOUTS, Request, Unpromising, balance, cast_off
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.score.edits import SetBreak, SetLock
from tests.engraving.parts.music import tacet
from tests.support.marks import dynamic, marked, text
from tests.support.scores import as_draft, bar, frame, measure_repeat, score, tune

# The engine's own filling leaves the last of these measures alone on a line.
WIDOWED = as_draft(score(tune(18)))
QUARTET = as_draft(score(*[tune(54)] * 4))


def balanced(toy, draft, **request):
    return toy.run(balance(draft, Request(**request))).draft


def test_a_lone_last_measure_is_given_company(toy):
    outcome = toy.run(balance(WIDOWED, Request()))
    before, after = outcome.result
    assert toy.systems(WIDOWED)[-1] == (18, 18)
    assert len(after) == len(before)
    assert min(before) < 0.2 < 0.6 < min(after)
    assert (outcome.did, outcome.warnings, outcome.cast_off) == ("balanced 1-18", [], True)


@pytest.mark.parametrize(("staves", "count"), [(1, 24), (1, 70), (2, 47), (3, 61), (4, 49)])
def test_systems_are_more_even_on_no_more_pages_within_the_count_of_layouts(toy, staves, count):
    draft = as_draft(score(*[tune(count)] * staves))
    cast = toy.run(cast_off(draft, Request()))
    assert len(toy.engine.layouts) <= MAX_LAYOUTS
    assert cast.layout == toy.engine.layout(cast.draft)
    assert cast.layout.page_count <= toy.page_count(draft)
    assert pstdev(cast.fullness(cast.layout)) <= pstdev(cast.fullness(toy.engine.layout(draft)))
    assert max(toy.run(probes.fullness(cast.draft, cast.layout))) <= 1


def test_the_fullness_that_was_planned_is_what_the_engine_measures(toy):
    cast = toy.run(cast_off(QUARTET, Request()))
    measured = toy.run(probes.fullness(cast.draft, cast.layout))
    assert cast.fullness(cast.layout) == pytest.approx(measured, abs=0.005)
    assert cast.landed == 1


def test_balancing_again_changes_nothing(toy):
    once = balanced(toy, QUARTET)
    assert balanced(toy, once).key == once.key


def test_systems_are_locked_and_nothing_but_breaks_is_edited(toy):
    draft = balanced(toy, QUARTET)
    assert list(draft.locks.items()) == toy.systems(draft)
    assert {type(edit) for edit in draft.edits.values()} == {SetLock, SetBreak}


def test_an_engine_without_locks_gets_the_same_systems_from_line_breaks(toy, old_toy):
    draft = balanced(old_toy, WIDOWED)
    assert draft.locks == {}
    assert old_toy.systems(draft) == toy.systems(balanced(toy, WIDOWED))


def test_old_breaks_go_unless_they_are_to_be_kept(toy):
    draft = as_draft(score([*tune(1), bar(breaks="line"), *tune(16)]))
    assert toy.systems(balanced(toy, draft))[0] != (1, 2)
    assert toy.systems(balanced(toy, draft, keep_breaks=True))[0] == (1, 2)


def test_a_movement_still_ends_its_system_and_a_title_keeps_its_page(toy):
    draft = as_draft(score([frame(breaks="page"), *tune(12), bar(breaks="section"), *tune(18)]))
    after = balanced(toy, draft)
    assert toy.engine.layout(after).systems[0].page == 2
    assert 13 in dict(toy.systems(after)).values()
    assert after.breaks(13) == {"section"}


def test_no_system_ends_inside_a_measure_repeat(toy):
    ends = [last for _, last in toy.systems(balanced(toy, WIDOWED))]
    measures = tune(18)
    measures[ends[0] - 1 : ends[0] + 1] = measure_repeat(2)
    after = balanced(toy, as_draft(score(measures)))
    assert ends[0] not in dict(toy.systems(after)).values()


def test_a_multimeasure_rest_stays_whole(toy):
    draft = as_draft(score(tune(4) + tacet(20) + tune(14), style={"createMultiMeasureRests": 1}))
    after = balanced(toy, draft)
    assert not [last for last in after.locks.values() if 5 <= last < 24]
    assert min(toy.run(probes.fullness(after, toy.engine.layout(after)))) > 0.6


def test_a_range_leaves_the_systems_outside_it_alone(toy):
    draft = as_draft(score(tune(30)))
    before, after = toy.systems(draft), toy.systems(balanced(toy, draft, first=12, last=30))
    assert after[:2] == before[:2] == [(1, 5), (6, 11)]
    assert before[-1] == (30, 30) != after[-1]


def test_a_range_inside_one_lock_is_refused(toy):
    with pytest.raises(InvalidArgument, match="Measures 2-3 are tied to others"):
        balanced(toy, as_draft(score(tune(12), locks=[(1, 5)])), first=2, last=3)


@pytest.mark.parametrize("systems", [3, 5, 9])
def test_an_exact_count_of_systems_is_met(toy, systems):
    assert len(toy.systems(balanced(toy, WIDOWED, systems=systems))) == systems


def test_an_exact_count_of_pages_is_shared_out_evenly(toy):
    after = balanced(toy, QUARTET, pages=4)
    counts = [len(toy.engine.layout(after).on_page(page)) for page in range(1, 5)]
    assert toy.page_count(after) == 4
    assert max(counts) - min(counts) <= 1


@pytest.mark.parametrize(
    ("request_", "advice"),
    [
        ({"systems": 1}, "can take 3 to 18 systems, not 1"),
        ({"pages": 40}, "can take 1 to 18 pages, not 40"),
        ({"pages": 5, "systems": 4}, "can take 1 to 4 pages, not 5"),
    ],
)
def test_a_count_that_cannot_be_met_is_refused_with_those_that_can(toy, request_, advice):
    with pytest.raises(InvalidArgument, match=advice):
        balanced(toy, WIDOWED, **request_)


@pytest.mark.parametrize("seed", range(12, 16))
def test_marks_that_make_some_systems_tall_cost_no_page(toy, seed):
    rng = random.Random(seed)

    def sometimes_marked(measure):
        high = text(inside=f'<offset x="0" y="{-rng.randint(4, 14)}"/>')
        low = dynamic(inside=f'<offset x="0" y="{rng.randint(4, 14)}"/>')
        return marked(rng.choice((high, low))) if rng.random() < 0.15 else measure

    draft = as_draft(score(*([sometimes_marked(m) for m in tune(64)] for _ in range(2))))
    cast = toy.run(cast_off(draft, Request()))
    assert cast.layout == toy.engine.layout(cast.draft)
    assert cast.layout.page_count <= toy.page_count(draft)
    assert list(cast.draft.locks.items()) == toy.systems(cast.draft)


def test_a_first_plan_that_is_turned_down_costs_only_the_measuring(toy):
    draft, seen = as_draft(score(tune(120))), []
    with pytest.raises(Unpromising):
        toy.run(cast_off(draft, Request(turn_costs={1: 0.0}, is_promising=seen.append)))
    (pages,) = seen
    assert (len(toy.engine.layouts), len(pages), pages[0], pages[-1]) == (3, 120, 1, 2)
