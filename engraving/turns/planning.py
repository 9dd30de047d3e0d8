"""Casts a part off again so that its page turns fall in rests. The staff size never changes."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from castoff.engraving import words
from castoff.engraving.casting import breaks, choose
from castoff.engraving.casting.balance import Request, cast_off
from castoff.engraving.casting.model import Model
from castoff.engraving.form import silence
from castoff.engraving.form.silence import Passage
from castoff.engraving.layout import Layout
from castoff.engraving.plan import InTime, LayOut, Plan, Sub, WhichEngine, ask
from castoff.engraving.score.draft import Draft
from castoff.engraving.score.edits import SetFrameBreak
from castoff.engraving.turns import rating
from castoff.engraving.turns.rating import Faults, Turn

# What a turn costs with no time at all, and with the most that its rating allows. One bad turn
# outweighs three tight ones, and among good turns a longer rest just tips the balance.
_COSTS = {"bad": (0.96, 0.8), "tight": (0.25, 0.15), "good": (0.02, 0.0)}
_SECONDS = {"bad": (0.0, 0.5), "tight": (0.5, 1.0), "good": (1.0, 3.0)}  # times min_seconds
_INSIDE_A_PHRASE = 0.04
# Less gain than this, with no better rating, is not worth the user's own breaks.
_WORTH_RECASTING = 0.03
# The least distance between systems, in sp. Their ink keeps its own clearance besides.
_CLOSER_BY, _CLOSEST = 1.5, 6.0
# Time kept back to lay out the reply.
_RESERVE_SECONDS = 3.0


@dataclass(frozen=True)
class TurnLimits:
    min_seconds: float = rating.MIN_SECONDS
    max_extra_pages: int = 1


@dataclass(frozen=True)
class Rated:
    draft: Draft
    layout: Layout
    turns: list[Turn]

    @property
    def faults(self) -> Faults:
        return rating.faults(self.turns)


@dataclass(frozen=True)
class Turned:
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
    """Of a turn after each measure: the worst way forward over it, and every way back."""
    forward: dict[int, float] = {}
    back: dict[int, float] = defaultdict(float)
    for passage in silence.passages(draft):
        cost = _cost(draft, passage, min_seconds)
        for measure in range(passage.source, passage.target):
            forward[measure] = max(forward.get(measure, 0), cost)
        for measure in range(passage.target, passage.source):
            back[measure] += cost
    return {measure: cost + back[measure] for measure, cost in forward.items()}


def _total_cost(found: Rated, min_seconds: float) -> float:
    ways = (Passage(t.measure, t.target, t.seconds, t.ends_movement) for t in found.turns)
    return sum(_cost(found.draft, way, min_seconds) for way in ways)


def _better(new: Rated, old: Rated, limits: TurnLimits) -> bool:
    if new.faults != old.faults:
        return new.faults < old.faults
    gain = _total_cost(old, limits.min_seconds) - _total_cost(new, limits.min_seconds)
    return gain >= _WORTH_RECASTING and new.layout.page_count <= old.layout.page_count


def with_cover(draft: Draft) -> Draft | None:
    """With the title on a page of its own, so that every page of music changes sides."""
    title = [frame for frame in draft.frames if frame.after == 0 and frame.vertical]
    if not title or any("page" in frame.breaks for frame in title):
        return None
    # A second frame is as a rule the first movement's heading, which belongs over its music.
    return draft.edited([SetFrameBreak(title[0].index, title[0].breaks - {"line"} | {"page"})])


def _attempt(start: Draft, most_pages: int, limits: TurnLimits) -> Plan[Rated]:
    costs = turn_costs(start, limits.min_seconds)
    cast = yield from cast_off(start, Request(most_pages=most_pages, turn_costs=costs))
    best = _rate(cast.draft, cast.layout, limits)
    # A plan guesses how tall its systems will be. Where a page holds one system fewer than was
    # thought, the turn slips out of its rest. So plan again with the heights that were seen, and
    # if a page still runs over, let its systems stand a little closer.
    for cautious in (False, True) if any(best.faults) else ():
        cast.model.heights.cautious = cautious
        planned, foreseen = yield from _replan(cast.model, most_pages, limits)
        for draft in (planned, _closer(planned)) if planned else ():
            if best.faults <= foreseen:
                return best
            found = yield from rated(draft, limits)
            if found.layout.page_count <= most_pages and found.faults < best.faults:
                best = found
    return best


def _replan(model: Model, most_pages: int, limits: TurnLimits) -> Plan[tuple[Draft | None, Faults]]:
    """The model's best casting-off, and the faults that it has if its pages hold."""
    plan = choose.within(model, most_pages, for_turns=True)
    if plan is None:
        return None, (0, 0)
    draft, first = model.free, model.filled.systems[0].page
    ends = [model.measure_before(position) for position in plan.page_ends]
    pages = [first + bisect_left(ends, measure) for measure in range(1, draft.measure_count + 1)]
    foreseen = rating.faults(rating.turns_between(draft, pages, limits.min_seconds))
    lock = breaks.can_lock(draft, (yield from ask(WhichEngine())))
    draft = breaks.with_systems(draft, model.spans(plan.ends), lock=lock)
    return breaks.with_page_ends(draft, ends), foreseen


def _gap_key(draft: Draft) -> str:
    return "minSystemSpread" if draft.number("enableVerticalSpread") else "minSystemDistance"


def _closer(draft: Draft) -> Draft:
    """Pages with room spread their systems out again, so only a full page shows it."""
    gap = draft.number(key := _gap_key(draft))
    return draft.styled(**{key: min(gap, max(gap - _CLOSER_BY, _CLOSEST))})


def place_turns(draft: Draft, limits: TurnLimits) -> Plan[Turned]:
    before = best = yield from rated(draft, limits)
    most_pages = before.layout.page_count + limits.max_extra_pages
    for start in (draft, with_cover(draft)):
        # A cover is a sheet of paper, which only a bad turn is worth.
        if start is None or not (any(best.faults) if start is draft else best.faults[0]):
            continue
        attempt = Sub(_attempt(start, most_pages, limits))
        found = yield from ask(InTime(attempt, _RESERVE_SECONDS))
        if found is None:
            return Turned(before, best, finished=False)
        earns_it = start is draft or found.faults[0] < best.faults[0]
        if earns_it and found.layout.page_count <= most_pages and _better(found, best, limits):
            best = found
    return Turned(before, best)


def remarks(result: Turned, limits: TurnLimits) -> Iterator[str]:
    before, after = result.before, result.after
    if after.layout.systems[0].page > before.layout.systems[0].page:
        yield "The title now has a page of its own, so that the music starts on the other side."
    if (gap := after.draft.number(key := _gap_key(after.draft))) != before.draft.number(key):
        yield f"{key} was lowered to {gap:g} sp, so that a page holds enough to reach a rest."
    if not result.finished:
        yield "The search stopped early, with the best that it had confirmed."
        return
    bad = [turn for turn in after.turns if turn.rating == "bad"]
    if forward := [turn.page for turn in bad if not turn.backward]:
        yield (
            f"No rest of {limits.min_seconds / 2:g} s is in reach of the turn after page "
            f"{words.listing(forward)}, so it is at the least bad place found. More "
            "max_extra_pages may help."
        )
    if back := [f"{turn.measure} to {turn.target}" for turn in bad if turn.backward]:
        yield f"The repeat from measure {words.listing(back)} turns back with no time to do it."
