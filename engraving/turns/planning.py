"""Casts a part off again so that its page turns fall in rests. The staff size never changes.

One plan chooses lines, pages and turns together, with notes as close as a turn or a page is worth.
While a fault remains, others are tried: closer systems, two pages side by side, and a cover.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from castoff.engraving import words
from castoff.engraving.casting import meant, probes
from castoff.engraving.casting.balance import Request, Unpromising, cast_off
from castoff.engraving.casting.choose import CEILING
from castoff.engraving.casting.faults import holds
from castoff.engraving.casting.meant import Keeping
from castoff.engraving.casting.model import Model
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.layout import Layout
from castoff.engraving.music.silence import clock_of
from castoff.engraving.plan import LayOut, Plan, ask
from castoff.engraving.score.edits import SetBreak
from castoff.engraving.score.part_edits import AddTurnSign, among
from castoff.engraving.turns import rating
from castoff.engraving.turns.binding import bound
from castoff.engraving.turns.covers import covers, with_cover
from castoff.engraving.turns.pricing import turn_costs
from castoff.engraving.turns.ranking import SPREAD, Rated, foreseen

# The closest that notes may be packed, against the part's own style. A quarter note then takes
# 2.5 sp, as in many printed parts, and eighths are still wider than sixteenths.
_DENSEST = 1.4
_DENSITY = "spacingDensity"
# How much closer systems may be set to make a page hold, and never closer than this, in sp.
_CLOSER_BY, _CLOSEST = 1.5, 6.5
# Notes that are packed by less than this look as they did, and nothing is said of it.
_SEEN = 1.05
# A part of more pages than this is slow to cast off, and is spared the ways that seldom help it.
_SHORT = 4
SIDE_BY_SIDE = Caution(
    "adjusted",
    "Its two pages are to lie side by side, so that there is no turn. Do not print them back to "
    "back.",
)


@dataclass(frozen=True)
class TurnLimits:
    """The silence that a good turn has, and the pages that better turns may add."""

    min_seconds: float = rating.MIN_SECONDS
    max_extra_pages: int = 1
    # With no binding asked for, a part of two pages may have them side by side.
    any_binding: bool = False
    # How many pages a long part may add instead, where nothing less cures a bad turn.
    against_a_bad_turn: int = 0


@dataclass(frozen=True)
class Turned:
    """A document's turns before and after they were placed."""

    before: Rated
    after: Rated
    finished: bool = True


def rated(draft: Draft, limits: TurnLimits) -> Plan[Rated]:
    layout = yield from ask(LayOut(draft, fresh=False))
    return Rated(draft, layout, limits.min_seconds)


def _gap_key(draft: Draft) -> str:
    """Name the style key that sets the least distance between this draft's systems."""
    return "minSystemSpread" if draft.number("enableVerticalSpread") else "minSystemDistance"


def _closer(draft: Draft, than: Draft) -> Draft:
    """Set the systems a little closer than a draft has them. Pages with room spread them again."""
    key = _gap_key(draft)
    least = max(than.number(key) - _CLOSER_BY, _CLOSEST)
    return draft.styled(**{key: min(draft.number(key), least)})


def _least_density(model: Model, layout: Layout, usual: float) -> float:
    """Give the lowest density at which a layout's systems hold. Widths go by its inverse."""
    dense, widths, share = model.free.number(_DENSITY), model.widths, 1.0
    for system in layout.systems:
        span = widths.position_after[system.first - 1], widths.position_after[system.last]
        packed, loose = widths.fullness(*span), widths.as_usual(*span)
        if loose > max(CEILING, packed):
            share = min(share, max(CEILING - packed, 0) / (loose - packed))
    return min(math.ceil(round(100 / (share / usual + (1 - share) / dense), 6)) / 100, dense)


class _Search:
    """Keeps the best pages that the engine has confirmed."""

    def __init__(self, holder: Rated, limits: TurnLimits) -> None:
        self.best, self._holder, self._limits = holder, holder, limits
        self._most = holder.layout.page_count + limits.max_extra_pages
        self._tried: set[tuple[str, int]] = set()
        self._model: Model | None = None
        # Packing goes by the base's style, so that calls do not add up.
        self._base = Draft(holder.draft.document)
        self._usual = min(self._base.number(_DENSITY), holder.draft.number(_DENSITY))

    def _recast(self, start: Draft, pages: int) -> Plan[None]:
        if pages > self._most or (start.key, pages) in self._tried:
            return
        self._tried.add((start.key, pages))
        tightest = probes.packed(meant.freed(start, Keeping()))
        if (yield from ask(LayOut(tightest))).page_count > pages:
            return
        seconds = self._limits.min_seconds
        request = Request(
            turn_costs=turn_costs(start, seconds),
            most_pages=pages,
            usual_density=self._usual,
            squeeze=False,
            is_promising=partial(self._is_promising, start),
        )
        with suppress(Unpromising):
            cast = yield from cast_off(start, request)
            found = Rated(cast.draft, cast.layout, seconds)
            sound = holds(cast.layout, pages, len(self.best.layout.pages_off_paper))
            if sound and found.rank < self.best.rank:
                self.best, self._model = found, cast.model

    def _is_promising(self, start: Draft, pages: Sequence[int]) -> bool:
        """Whether a plan could beat the best."""
        return foreseen(start, pages, self._limits.min_seconds) < self.best.rank

    def _is_faulty(self) -> bool:
        rank = self.best.rank
        return bool(rank.bad or rank.tight or rank.unsightly or rank.headless)

    def _try(self, start: Draft, pages: int) -> Plan[None]:
        """Plan on so many pages at most, and then with closer systems if that may help."""
        yield from self._recast(start, pages)
        if self._is_faulty() or (self.best.rank.ragged and self.best.rank.pages <= _SHORT):
            yield from self._recast(_closer(start, self._base), pages)

    def _spend(self, start: Draft, pages: int) -> Plan[None]:
        """Allow more pages, and keep the result only if it has fewer bad turns."""
        if pages > self._most:
            best, model, self._most = self.best, self._model, pages
            yield from self._try(start, pages)
            if self.best.rank.bad == best.rank.bad:
                self.best, self._model = best, model

    def _loosen(self) -> Plan[None]:
        """Leave the style no denser than the chosen systems need."""
        if self._model is None:
            return
        needed = _least_density(self._model, self.best.layout, self._usual)
        density = max(needed, self._holder.draft.number(_DENSITY))
        found = yield from rated(self.best.draft.styled(**{_DENSITY: density}), self._limits)
        same = found.layout.measure_pages == self.best.layout.measure_pages
        if same and len(found.layout.systems) == len(self.best.layout.systems):
            self.best = found

    def run(self) -> Plan[None]:
        """Try each way for as long as it could gain something."""
        draft, had = self._holder.draft, self._holder.layout.page_count
        densest = max(draft.number(_DENSITY), round(self._base.number(_DENSITY) * _DENSEST, 3))
        dense = draft.styled(**{_DENSITY: densest})
        yield from self._try(dense, self._most)
        # A page more is not worth evener lines, and the engine's own lines are not worth keeping.
        rank = self.best.rank
        if rank.uncast or rank.lone or (had < rank.pages <= _SHORT):
            yield from self._try(dense, had)
        rank = self.best.rank
        turning = self._is_faulty() or rank.ragged or rank.unseen or rank.pages > SPREAD
        free = self._limits.any_binding and draft.binding == "booklet"
        if free and turning and rank.pages <= _SHORT:
            yield from self._try(bound(dense, "side_by_side"), SPREAD)
        if (self.best.rank.bad or self.best.rank.stub) and (covered := with_cover(dense)):
            yield from self._try(covered, self._most)
        if self.best.rank.bad and had >= _SHORT:
            yield from self._spend(dense, had + self._limits.against_a_bad_turn)
        yield from self._loosen()


def _signed(found: Rated) -> Draft:
    """Print "V.S." before each turn whose rest is overleaf."""
    draft = found.draft
    ends = [turn.measure for turn in found.turns if turn.flaw == "overleaf"]
    breaks = [SetBreak(end, draft.breaks(end) - {"line"} | {"page"}) for end in ends]
    return draft.edited([*breaks, *(AddTurnSign(end, "V.S.") for end in ends)])


def place_turns(draft: Draft, limits: TurnLimits) -> Plan[Turned]:
    """Cast a document off evenly, on the fewest pages that give it the best turns."""
    before = yield from rated(draft, limits)
    bare = draft.without(sign.slot for sign in among(draft.edits.values(), AddTurnSign))
    search = _Search(Rated(bare, before.layout, limits.min_seconds), limits)
    yield from search.run()
    after = search.best
    if (signed := _signed(after)).key == draft.key:
        return Turned(before, before)
    if signed.key != after.draft.key:  # The words take room, and may not have it.
        with_signs = yield from rated(signed, limits)
        after = (
            with_signs if with_signs.layout.measure_pages == after.layout.measure_pages else after
        )
    return Turned(before, after)


def _short_pages(found: Rated) -> Iterator[int]:
    """Yield the pages that stop early for a turn, with under half the lines of the fullest."""
    lines = Counter(system.page for system in found.layout.systems)
    for turn in found.turns:
        in_a_rest = turn.rating != "bad" and turn.target == turn.measure + 1
        if in_a_rest and not turn.ends_movement and 2 * lines[turn.page] < max(lines.values()):
            yield turn.page


def oddities(result: Turned) -> Iterator[Caution]:
    """Explain what was done for the turns that would look like a mistake on the page."""
    before, after = result.before.draft, result.after.draft
    if covers(after) > covers(before):
        yield Caution(
            "adjusted",
            "The title now has a page of its own, so that the music starts on the other side.",
        )
    if after.binding != before.binding:
        yield SIDE_BY_SIDE
    if signed := {
        turn.page for turn in result.after.turns if turn.signed and after.key != before.key
    }:
        yield Caution(
            "adjusted",
            f"Page {words.listing(signed)} ends in notes, with “V.S.”: the rest for its turn is "
            "overleaf.",
        )
    if after.key != before.key and (short := set(_short_pages(result.after))):
        yield Caution(
            "adjusted", f"Page {words.listing(short)} is left short, so that its turn is in a rest."
        )


def _packing(before: Draft, after: Draft) -> Iterator[Caution]:
    if (gap := after.number(key := _gap_key(after))) != before.number(key):
        yield Caution(
            "adjusted", f"{key} was lowered to {gap:g} sp, to save a page or to reach a rest."
        )
    if (density := after.number(_DENSITY)) > _SEEN * before.number(_DENSITY):
        yield Caution(
            "adjusted", f"{_DENSITY} was raised to {density:g}, to save a page or to reach a rest."
        )


def remarks(result: Turned, limits: TurnLimits) -> Iterator[Caution]:
    """Say what was done for the turns, and which are still bad."""
    yield from oddities(result)
    yield from _packing(result.before.draft, result.after.draft)
    yield from shortfalls(result.after, limits)


def tight_turns(found: Rated) -> Iterator[Caution]:
    """Say where a turn has less time than was wanted."""
    tight = (
        turn for turn in found.turns if turn.rating == "tight" and turn.seconds < found.min_seconds
    )
    if told := [f"{turn.seconds:.1f} s after page {turn.page}" for turn in tight]:
        yield Caution("fell_short", f"There is little time to turn: {words.listing(told)}.")


def assumptions(found: Rated) -> Iterator[Caution]:
    """Say what speed was assumed, if some turn's time depends on that."""
    unmarked = clock_of(found.draft.music).unmarked
    timed = (turn for turn in found.turns if turn.seconds and not turn.ends_movement)
    if any(turn.measure in unmarked for turn in timed) and (said := rating.assumption(found.draft)):
        yield Caution("assumed", said)


def shortfalls(found: Rated, limits: TurnLimits) -> Iterator[Caution]:
    """Say where the bad turns are."""
    bad = [turn for turn in found.turns if turn.rating == "bad"]
    if parted := [turn.page for turn in bad if turn.flaw == "endings"]:
        yield Caution(
            "fell_short",
            f"The turn after page {words.listing(set(parted))} falls between two endings.",
        )
    hurried = [turn for turn in bad if turn.flaw != "endings"]
    if onward := [turn.page for turn in hurried if turn.target == turn.measure + 1]:
        yield (
            Caution(
                "fell_short",
                f"No rest of {limits.min_seconds / 2:g} s is in reach of the turn after page "
                f"{words.listing(onward)}, so it is at the least bad place found. More "
                "max_extra_pages may help.",
            )
        )
    if leaps := [f"{t.measure} to {t.target}" for t in hurried if t.target > t.measure + 1]:
        yield Caution(
            "fell_short",
            f"The jump from measure {words.listing(leaps)} turns the page with no time to do it.",
        )
    if back := [f"{turn.measure} to {turn.target}" for turn in hurried if turn.backward]:
        yield Caution(
            "fell_short",
            f"The repeat from measure {words.listing(back)} turns back with no time to do it.",
        )
