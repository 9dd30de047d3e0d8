import pytest

from castoff.engraving.casting.manual import set_break, set_stretch
from castoff.engraving.errors import InvalidArgument
from tests.engraving.parts.music import tacet
from tests.support.scores import as_draft, bar, measure_repeat, score

PLAIN = as_draft(score([bar()] * 8))
RESTING = as_draft(score([bar(), *tacet(6), bar()], style={"createMultiMeasureRests": 1}))


def test_a_break_ends_its_line_or_page_and_can_be_taken_out_again(toy):
    lined = toy.run(set_break(PLAIN, [4, 2], "line")).draft
    assert toy.systems(lined) == [(1, 2), (3, 4), (5, 8)]
    assert toy.page_ends(toy.run(set_break(lined, [4], "page")).draft) == [4, 8]
    assert toy.run(set_break(lined, [2, 4], "none")).draft.key == PLAIN.key


def test_keeping_two_measures_together_takes_both_to_the_next_line(toy):
    end = toy.systems(PLAIN)[0][1]
    outcome = toy.run(set_break(PLAIN, [end], "nobreak"))
    assert (toy.systems(outcome.draft)[0][1], outcome.warnings) == (end - 1, [])


@pytest.mark.parametrize(("measure", "nearest"), [(2, 1), (6, 7)])
def test_a_break_inside_a_rest_is_refused_with_the_nearest_that_works(toy, measure, nearest):
    with pytest.raises(InvalidArgument, match=f"rest 2-7.*nearest that works is {nearest}"):
        toy.run(set_break(RESTING, [measure], "line"))


def test_a_section_break_may_split_a_rest(toy):
    assert toy.systems(toy.run(set_break(RESTING, [4], "section")).draft) == [(1, 4), (5, 8)]


def test_a_break_inside_a_measure_repeat_is_refused(toy):
    draft = as_draft(score([bar(), *measure_repeat(4), bar()]))
    with pytest.raises(InvalidArgument, match=r"Measures 2-5 share one repeat sign.*after 5"):
        toy.run(set_break(draft, [4], "line"))


def test_a_break_inside_a_lock_splits_it(toy):
    outcome = toy.run(set_break(as_draft(score([bar()] * 8, locks=[(1, 8)])), [3], "line"))
    assert toy.systems(outcome.draft) == [(1, 3), (4, 8)]
    assert [*map(str, outcome.warnings)] == ["The lock on 1-8 was split after measure 3."]


@pytest.mark.parametrize(
    ("draft", "measure", "kind", "warning"),
    [
        (PLAIN, 8, "page", "is the last, so a break after it has no effect"),
        (as_draft(score([bar(breaks="section"), bar()])), 1, "line", "replaced the section break"),
        (as_draft(score([bar()] * 4, locks=[(1, 2)])), 2, "none", "still ends after measure 2"),
    ],
)
def test_a_surprise_is_warned_of(toy, draft, measure, kind, warning):
    (said,) = toy.run(set_break(draft, [measure], kind)).warnings
    assert warning in str(said)


def test_stretch_widens_a_measure_at_its_neighbours_cost(toy):
    outcome = toy.run(set_stretch(PLAIN, 2, 2, 1.5))
    before, after = (toy.engine.layout(draft).boxes for draft in (PLAIN, outcome.draft))
    assert after[1].w > before[1].w
    assert after[1].w > 1.3 * after[2].w
    assert outcome.warnings == []


def test_stretch_that_does_nothing_says_why(toy):
    alone = as_draft(score([bar(breaks="line"), bar()]))
    assert "fills its line however" in str(toy.run(set_stretch(alone, 1, 1, 2)).warnings[0])
    assert "stretches is 8" in toy.run(set_stretch(RESTING, 6, 7, 2)).warnings[0].text
