"""Chooses where to look next for the last place in a row that passes a costly test."""

from collections.abc import Mapping


def _within(at: int, least: int, most: int) -> int:
    return min(max(at, least), most)


def next_tries(low: int, high: int, guesses: Mapping[int, int], tries_left: int) -> list[int]:
    """Pick places between `low`, which passes, and `high`, which does not.

    `guesses` has the answer that each tested end suggests. Two places are picked where the tries
    allow, since they are tested side by side. Whichever way they go, halving can still finish.
    """
    reach = 2 ** max(tries_left - 1, 0)
    if not guesses or high - low > 2 * reach:
        return [(low + high) // 2]
    end, guess = min(guesses.items(), key=lambda each: abs(each[0] - each[1]))
    if end == guess or high - low == 2 or high - low > 3 * (reach // 2):
        return [_within(guess, max(low + 1, high - reach), low + reach)]
    # The further a guess is from what it rests on, the more it overshoots.
    doubt = int((end - guess) / 3)
    first, second = sorted((guess, guess + (doubt or 1)))
    reach //= 2
    first = _within(first, max(low + 1, high - 2 * reach), min(high - 2, low + reach))
    return [first, _within(second, max(first + 1, high - reach), min(high - 1, first + reach))]
