"""What a page turn costs, for the search that casts a part off."""

from collections import defaultdict

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.music import silence
from castoff.engraving.music.silence import Passage
from castoff.engraving.turns import rating

# What a turn costs with no time at all, and with the most that its rating allows. One bad turn
# outweighs three tight ones, and among good turns a longer rest just tips the balance.
_COSTS = {"bad": (0.96, 0.8), "tight": (0.25, 0.15), "good": (0.02, 0.0)}
_SECONDS = {"bad": (0.0, 0.5), "tight": (0.5, 1.0), "good": (1.0, 3.0)}  # times min_seconds
_INSIDE_A_PHRASE = 0.04
# "V.S." is better than a tight turn, and a rest that is only partly seen better than that.
_FLAWS = {"endings": 1.5, "cue": 0.3, "overleaf": 0.12}
_PARTLY_OVERLEAF = 0.03


def _cost(draft: Draft, passage: Passage, min_seconds: float) -> float:
    rated_as, unseen = rating.rate(passage, min_seconds), rating.is_unseen(passage, min_seconds)
    if unseen and rated_as == "good":
        return _FLAWS["overleaf"]
    if passage.free:
        return 0.0
    (least, most), (dearest, cheapest) = _SECONDS[rated_as], _COSTS[rated_as]
    share = min(max((passage.seconds / min_seconds - least) / (most - least), 0), 1)
    slurred = passage.source in silence.timing_of(draft.music).slurred
    partly = rated_as == "good" and passage.seconds - passage.overleaf < min_seconds
    cost = dearest + (cheapest - dearest) * share
    return cost + _INSIDE_A_PHRASE * slurred + _PARTLY_OVERLEAF * (partly or unseen)


def turn_costs(draft: Draft, min_seconds: float) -> dict[int, float]:
    """Price a turn after each measure: the sum of every way over it, forward or back.

    So a jump that crosses wherever the turn is leaves the choice to the other ways.
    """
    costs: dict[int, float] = defaultdict(float)
    for passage in silence.passages(draft.music, draft.movements):
        cost = _cost(draft, passage, min_seconds)
        for measure in range(*sorted((passage.source, passage.target))):
            costs[measure] += cost
    for measure, flaw in rating.flawed_barlines(draft).items():
        costs[measure] += _FLAWS[flaw]
    return dict(costs)
