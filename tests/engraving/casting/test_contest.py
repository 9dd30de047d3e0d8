import pytest

from castoff.engraving.casting.balance import Request
from castoff.engraving.casting.contest import Contest, Entry, Judge
from castoff.engraving.casting.faults import Faults, is_better
from tests.support.scores import as_draft, score, tune

WIDOWED = as_draft(score(tune(18)))


class AgainstLoneMeasures(Judge):
    def faults(self, draft, layout):
        yield from ()
        return Faults(sparse=sum(len(system.boxes) == 1 for system in layout.systems))


def winner(toy, draft, request, most_pages=1):
    judge, layout = AgainstLoneMeasures(), toy.engine.layout(draft)
    contest = Contest(Entry(draft, layout, toy.run(judge.faults(draft, layout))), judge, most_pages)
    toy.run(contest.recast(draft, request))
    return contest.best.draft


def test_a_casting_off_with_fewer_faults_wins(toy):
    assert toy.systems(winner(toy, WIDOWED, Request()))[-1] == (15, 18)


def test_breaks_that_are_no_worse_are_kept(toy):
    draft = as_draft(score(tune(18, break_every=3)))
    assert winner(toy, draft, Request()) is draft


def test_no_gain_is_worth_a_page_too_many(toy):
    assert winner(toy, WIDOWED, Request(pages=2)) is WIDOWED
    assert winner(toy, WIDOWED, Request(pages=2), most_pages=2) is not WIDOWED


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        (Faults(stray=3, sparse=3), Faults(crowded=1)),
        (Faults(tight_turns=5), Faults(bad_turns=1)),
        (Faults(covers=1), Faults(bad_turns=1)),
        (Faults(tight_turns=2), Faults(covers=1)),
        (Faults(turn_cost=0.1), Faults(turn_cost=0.2)),
    ],
)
def test_a_grave_fault_is_traded_for_lesser_ones(better, worse):
    assert is_better(better, worse)
    assert not is_better(worse, better)


@pytest.mark.parametrize(
    ("new", "old"),
    [
        (Faults(off_page=1), Faults(crowded=4)),
        (Faults(idle_breaks=1), Faults(crowded=4)),
        (Faults(turn_cost=0.19), Faults(turn_cost=0.2)),
        (Faults(turn_cost=0.1, pages=3), Faults(turn_cost=0.2, pages=2)),
    ],
)
def test_some_gains_are_not_worth_their_price(new, old):
    assert not is_better(new, old)
