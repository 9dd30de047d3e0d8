import random

import pytest

from castoff.engraving.casting.fit.narrowing import next_tries


def search(answer, count, tries, guess):
    """The last place that passes, and the rounds in which it was found."""
    low, high, rounds = -1, count, []
    while high - low > 1:
        ends = {end: guess(low, high) for end in (low, high) if end >= 0}
        rounds.append(picks := next_tries(low, high, ends, tries - sum(map(len, rounds))))
        assert all(low < at < high for at in picks)
        low = max([low, *(at for at in picks if at <= answer)])
        high = min([high, *(at for at in picks if at > answer)])
    return low, rounds


@pytest.mark.parametrize("count", [1, 2, 3, 7, 30, 75, 255])
def test_however_bad_the_guesses_the_answer_is_found_within_the_tries(count):
    chance = random.Random(count)
    for answer in range(-1, count):
        found, rounds = search(answer, count, 8, chance.randrange)
        assert found == answer
        assert sum(map(len, rounds)) <= 8


@pytest.mark.parametrize("answer", range(30))
def test_true_guesses_settle_it_in_two_rounds(answer):
    assert len(search(answer, 30, 8, lambda *_: answer)[1]) <= 2
