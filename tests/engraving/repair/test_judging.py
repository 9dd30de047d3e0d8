import pytest

from castoff.engraving.repair.judging import Faults


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        (Faults(stray=3, sparse=3), Faults(crowded=1)),
        (Faults(stray=3), Faults(overhanging=1)),
        (Faults(sparse=5), Faults(bad_turns=1)),
    ],
)
def test_a_grave_fault_is_traded_for_lesser_ones(better, worse):
    assert better.beats(worse)
    assert not worse.beats(better)


@pytest.mark.parametrize(
    ("new", "old"),
    [
        (Faults(off_page=1), Faults(crowded=4)),
        (Faults(idle_breaks=1), Faults(crowded=4)),
        (Faults(sparse=1), Faults(sparse=1)),
    ],
)
def test_some_gains_are_not_worth_their_price(new, old):
    assert not new.beats(old)
