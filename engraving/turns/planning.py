"""Casts a part off again so that its page turns fall in rests. The staff size never changes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from castoff.engraving import words
from castoff.engraving.casting.balance import Request
from castoff.engraving.casting.contest import Contest, Entry, Judge, gap_key
from castoff.engraving.casting.faults import Faults
from castoff.engraving.form import silence
from castoff.engraving.form.silence import Passage
from castoff.engraving.layout import Layout
from castoff.engraving.plan import LayOut, Plan, ask
from castoff.engraving.score.draft import Draft
from castoff.engraving.score.edits import SetFrameBreak
from castoff.engraving.turns import rating
from castoff.engraving.turns.rating import Turn

# What a turn costs with no time at all, and with the most that its rating allows. One bad turn
# outweighs three tight ones, and among good turns a longer rest just tips the balance.
_COSTS = {"bad": (0.96, 0.8), "tight": (0.25, 0.15), "good": (0.02, 0.0)}
_SECONDS = {"bad": (0.0, 0.5), "tight": (0.5, 1.0), "good": (1.0, 3.0)}  # times min_seconds
_INSIDE_A_PHRASE = 0.04


@dataclass(frozen=True)
class TurnLimits:
    """The silence that a good turn has, and the pages that better turns may add."""

    min_seconds: float = rating.MIN_SECONDS
    max_extra_pages: int = 1


@dataclass(frozen=True)
class Rated:
    """A draft's layout and its turns."""

    draft: Draft
    layout: Layout
    turns: list[Turn]

    @property
    def faults(self) -> rating.Faults:
        return rating.faults(self.turns)


@dataclass(frozen=True)
class Turned:
    """A document's turns before and after they were placed."""

    before: Rated
    after: Rated
    finished: bool = True


def _rate(draft: Draft, layout: Layout, limits: TurnLimits) -> Rated:
    return Rated(draft, layout, rating.find_turns(draft, layout, limits.min_seconds))


def rated(draft: Draft, limits: TurnLimits) -> Plan[Rated]:
    return _rate(draft, (yield from ask(LayOut(draft, fresh=False))), limits)


def _cost(draft: Draft, passage: Passage, min_seconds: float) -> float:
    if passage.free:
        return 0.0
    rated_as = rating.rate(passage, min_seconds)
    (least, most), (dearest, cheapest) = _SECONDS[rated_as], _COSTS[rated_as]
    share = min(max((passage.seconds / min_seconds - least) / (most - least), 0), 1)
    slurred = passage.source in silence.timing(draft).slurred
    return dearest + (cheapest - dearest) * share + _INSIDE_A_PHRASE * slurred


def turn_costs(draft: Draft, min_seconds: float) -> dict[int, float]:
    """Price a turn after each measure: the worst way forward over it, and every way back."""
    forward: dict[int, float] = {}
    back: dict[int, float] = defaultdict(float)
    for passage in silence.passages(draft):
        cost = _cost(draft, passage, min_seconds)
        for measure in range(passage.source, passage.target):
            forward[measure] = max(forward.get(measure, 0), cost)
        for measure in range(passage.target, passage.source):
            back[measure] += cost
    return {measure: cost + back[measure] for measure, cost in forward.items()}


def with_cover(draft: Draft) -> Draft | None:
    """Give the title a page of its own, so that every page of music changes sides."""
    title = [frame for frame in draft.frames if frame.after == 0 and frame.vertical]
    if not title or any("page" in frame.breaks for frame in title):
        return None
    # A second frame is as a rule the first movement's heading, which belongs over its music.
    return draft.edited([SetFrameBreak(title[0].index, title[0].breaks - {"line"} | {"page"})])


class _TurnJudge(Judge):
    """Judges a casting-off by its turns."""

    def __init__(self, limits: TurnLimits) -> None:
        self._min_seconds = limits.min_seconds

    def faults(self, draft: Draft, layout: Layout) -> Plan[Faults]:
        yield from ()
        return self.foresee(draft, layout.measure_pages)._replace(pages=layout.page_count)

    def foresee(self, draft: Draft, pages: Sequence[int]) -> Faults:
        turns = rating.turns_between(draft, pages, self._min_seconds)
        bad, tight = rating.faults(turns)
        ways = (Passage(t.measure, t.target, t.seconds, t.ends_movement) for t in turns)
        cost = sum(_cost(draft, way, self._min_seconds) for way in ways)
        covers = sum(frame.after == 0 and "page" in frame.breaks for frame in draft.frames)
        return Faults(bad_turns=bad, covers=covers, tight_turns=tight, turn_cost=cost)


def place_turns(draft: Draft, limits: TurnLimits) -> Plan[Turned]:
    """Cast a document off for its turns, and then with a cover if one is still bad."""
    before, judge = (yield from rated(draft, limits)), _TurnJudge(limits)
    holder = Entry(draft, before.layout, (yield from judge.faults(draft, before.layout)))
    contest = Contest(holder, judge, before.layout.page_count + limits.max_extra_pages)
    for start in (draft, with_cover(draft)):
        faults = contest.best.faults
        if start and (faults.bad_turns or (start is draft and faults.tight_turns)):
            request = Request(turn_costs=turn_costs(start, limits.min_seconds))
            yield from contest.recast(start, request)
    best = contest.best
    return Turned(before, before if best is holder else _rate(best.draft, best.layout, limits))


def remarks(result: Turned, limits: TurnLimits) -> Iterator[str]:
    """Say what was done for the turns, and which are still bad."""
    before, after = result.before, result.after
    if after.layout.systems[0].page > before.layout.systems[0].page:
        yield "The title now has a page of its own, so that the music starts on the other side."
    if (gap := after.draft.number(key := gap_key(after.draft))) != before.draft.number(key):
        yield f"{key} was lowered to {gap:g} sp, so that a page holds enough to reach a rest."
    bad = [turn for turn in after.turns if turn.rating == "bad"]
    if forward := [turn.page for turn in bad if not turn.backward]:
        yield (
            f"No rest of {limits.min_seconds / 2:g} s is in reach of the turn after page "
            f"{words.listing(forward)}, so it is at the least bad place found. More "
            "max_extra_pages may help."
        )
    if back := [f"{turn.measure} to {turn.target}" for turn in bad if turn.backward]:
        yield f"The repeat from measure {words.listing(back)} turns back with no time to do it."
