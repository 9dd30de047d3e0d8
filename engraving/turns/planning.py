"""Casts a part off again so that its page turns fall in rests. The staff size never changes.

While a fault remains, ever dearer ways are tried: the fewest pages, two pages side by side, more
pages, closer packing, and a cover. Packing is also tried to save a page.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from castoff.engraving import words
from castoff.engraving.casting import meant, probes
from castoff.engraving.casting.balance import Request, Unpromising
from castoff.engraving.casting.contest import Contest, Entry, closer, gap_key
from castoff.engraving.casting.faults import Faults
from castoff.engraving.casting.meant import Keeping
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.ends import forced_ends, forced_page_ends
from castoff.engraving.layout import Layout
from castoff.engraving.plan import LayOut, Plan, ask
from castoff.engraving.score.edits import SetBreak, SetFrameBreak, SetFrameSize
from castoff.engraving.score.elements import elements_of
from castoff.engraving.score.part_edits import AddTurnSign, SetBinding, among
from castoff.engraving.turns import rating
from castoff.engraving.turns.pricing import TurnJudge, covers, turn_costs
from castoff.engraving.turns.rating import Turn

# How much closer notes may be packed than the part's own style has them.
_DENSER = 1.1
# Printed parts are often this dense. It is kept for one whose pages would look broken without.
_DENSEST = 1.25
_DENSITY = "spacingDensity"
# Closer notes and systems leave the music at least this much of its height.
_LEFT_BY_PACKING = 0.8
# A part of more pages than this is slow to cast off, and is spared the ways that seldom help it.
_SHORT = 3
# One of more than this is packed closest only for a turn or a cover, and only once.
_LONG = 7
# A first page with under this share of the usual page's measures has hardly any music.
_A_STUB = 0.45
# A page with under this share of the fullest one's lines is short. So few lines are stranded.
_SHORT_PAGE, _STRANDED = 0.65, 2
# In sp: how far down a cover its title stands.
_COVER_DROP = 40
# So many pages lie open on a stand together.
_SPREAD = 2
# Worse than any casting-off, so that the first one to hold takes its place.
_UNTRIED = Faults(bad_turns=1_000_000)


@dataclass(frozen=True)
class TurnLimits:
    """The silence that a good turn has, and the pages that better turns may add."""

    min_seconds: float = rating.MIN_SECONDS
    max_extra_pages: int = 1
    # With no binding asked for, a part of two pages may have them side by side.
    any_binding: bool = False


class Rank(NamedTuple):
    """What is wrong with a part's pages, the gravest first."""

    bad: int
    empty: int  # a cover, or a first page with hardly any music: only a bad turn is worth either
    tight: int
    headless: int  # pages that may leave their heading at the foot of the one before
    stub: bool  # that first page, which looks more like a mistake than a cover does
    pages: int
    ragged: int  # pages that stop early, or that leave a movement's first or last lines apart
    unseen: int  # turns that need "V.S."
    lone: int  # last lines with a single measure
    uncast: bool  # its lines are the engine's own, which nobody has balanced


def _unseen(turns: Sequence[Turn]) -> int:
    return sum(turn.flaw == "overleaf" for turn in turns)


def _has_a_stub(draft: Draft, pages: Sequence[int]) -> bool:
    """Whether a long part's first page stops after a few lines, in mid-movement."""
    counts = Counter(pages)
    first = counts[pages[0]]
    goes_on = all(last != first for _, last in draft.movements)
    return goes_on and len(counts) > _SPREAD and first < _A_STUB * median(counts.values())


def _headless(draft: Draft, layout: Layout) -> int:
    """Count the headings at which the engine ends a page by itself. It does so after them."""
    ends = {a.last for a, b in pairwise(layout.systems) if a.page != b.page}
    headed = {frame.after for frame in draft.frames if frame.vertical}
    return len(ends & headed - forced_page_ends(draft))


def _ragged(draft: Draft, layout: Layout) -> int:
    """Count the pages that break a movement where a copyist would not, if there were a choice."""
    lines, found = Counter(system.page for system in layout.systems), 0
    for first, last in draft.movements:
        own = Counter(s.page for s in layout.systems if first <= s.first <= last)
        *before, final = own
        found += sum(lines[page] < _SHORT_PAGE * max(lines.values()) for page in before)
        ends = (before[0], final) if before else ()
        found += sum(own[page] <= _STRANDED and own[page] < lines[page] for page in ends)
    return found


@dataclass(frozen=True)
class Rated:
    """A draft's layout and its turns."""

    draft: Draft
    layout: Layout
    turns: list[Turn]

    @property
    def faults(self) -> rating.Faults:
        return rating.faults(self.turns)

    @property
    def rank(self) -> Rank:
        draft, systems, (bad, tight) = self.draft, self.layout.systems, self.faults
        unseen = _unseen(self.turns)
        ends = draft.section_ends | {draft.measure_count}
        lone = sum(
            b.last in ends and a.last not in ends and len(b.boxes) == 1 and len(a.boxes) > 2
            for a, b in pairwise(systems)
        )
        uncast = not forced_ends(draft).issuperset(system.last for system in systems)
        stub = _has_a_stub(draft, self.layout.measure_pages)
        pages = self.layout.page_count
        empty, ragged = covers(draft) + stub, _ragged(draft, self.layout)
        headless = _headless(draft, self.layout)
        return Rank(bad, empty, tight - unseen, headless, stub, pages, ragged, unseen, lone, uncast)


@dataclass(frozen=True)
class Turned:
    """A document's turns before and after they were placed."""

    before: Rated
    after: Rated
    finished: bool = True


def rated(draft: Draft, limits: TurnLimits) -> Plan[Rated]:
    layout = yield from ask(LayOut(draft, fresh=False))
    return Rated(draft, layout, rating.find_turns(draft, layout, limits.min_seconds))


def with_cover(draft: Draft) -> Draft | None:
    """Give the title a page of its own, so that every page of music changes sides."""
    opening = {frame.index: frame for frame in draft.frames if frame.after == 0 and frame.vertical}
    if not opening or covers(draft) or draft.binding == "tablet":
        return None
    firsts: dict[str, int] = {}
    for text in elements_of(draft.document):
        if text.frame in opening:
            firsts.setdefault((text.style or "").lower(), text.frame)
    # A frame after those is as a rule the first movement's heading, which belongs over its music.
    name = firsts.pop("instrument_excerpt", min(opening))
    title = min(firsts.values(), default=name)
    last = opening[max(name, title, firsts.get("composer", title))]
    # A part's name has a frame to itself, which can grow without moving that.
    lowered = [SetFrameSize(name, _COVER_DROP)] if name < title else []
    return draft.edited([SetFrameBreak(last.index, last.breaks - {"line"} | {"page"}), *lowered])


def _packed(draft: Draft, denser: float = _DENSER) -> Draft:
    """Pack notes and systems closer. This goes by the base's style, so calls do not add up."""
    base = Draft(draft.document)
    density = max(draft.number(_DENSITY), base.number(_DENSITY) * denser)
    return closer(draft, base).styled(**{_DENSITY: density})


def _tightest(draft: Draft) -> Plan[Layout]:
    return (yield from ask(LayOut(probes.packed(meant.freed(draft, Keeping())))))


def _fewest_pages(draft: Draft) -> Plan[int]:
    return (yield from _tightest(draft)).page_count


def _pages_filled(draft: Draft, layout: Layout) -> float:
    """Add up how much of each page lies between the top of its music and the bottom."""
    pages = filter(None, map(layout.on_page, range(1, layout.page_count + 1)))
    return sum(each[-1].bottom - each[0].y for each in pages) / draft.in_spaces("pageHeight")


class _Search:
    """Keeps the best pages that the engine has confirmed."""

    def __init__(self, holder: Rated, limits: TurnLimits) -> None:
        self.best, self._limits = holder, limits
        self._most = holder.layout.page_count + limits.max_extra_pages
        self._tried: set[tuple[str, int]] = set()

    def _recast(self, start: Draft, pages: int) -> Plan[None]:
        if pages > self._most or (start.key, pages) in self._tried:
            return
        self._tried.add((start.key, pages))
        seconds, holder = self._limits.min_seconds, Entry(start, self.best.layout, _UNTRIED)
        contest = Contest(holder, TurnJudge(seconds), pages)
        promising = partial(self._is_promising, start)
        with suppress(Unpromising):
            request = Request(turn_costs=turn_costs(start, seconds), is_promising=promising)
            yield from contest.recast(start, request)
        if (won := contest.best) is not holder:
            found = Rated(won.draft, won.layout, rating.find_turns(won.draft, won.layout, seconds))
            self.best = min(self.best, found, key=lambda each: each.rank)

    def _is_promising(self, start: Draft, pages: Sequence[int]) -> bool:
        """Whether a plan could beat the best. Against a bad turn, any may turn out to."""
        best = self.best.rank
        if best.bad or best.lone or best.uncast:
            return True
        turns = rating.turns_between(start, pages, self._limits.min_seconds)
        (bad, tight), unseen = rating.faults(turns), _unseen(turns)
        stub = _has_a_stub(start, pages)
        own = (bad, covers(start) + stub, tight - unseen, 0, stub, pages[-1], 0, unseen)
        return own < best[: len(own)]

    def _is_hurried(self) -> bool:
        return bool(self.best.rank.bad or self.best.rank.tight)

    def _open_out(self, start: Draft, *, anyway: bool = False) -> Plan[None]:
        """Lay a part of two pages side by side, so that it has no turn and needs no cover."""
        wanted = anyway or self._is_hurried()
        if self._limits.any_binding and start.binding == "booklet" and wanted:
            yield from self._recast(start.edited([SetBinding("side_by_side")]), _SPREAD)

    def _pack_closely(self, densest: Draft) -> Plan[None]:
        """Try for a page fewer and then as many, while pages are faulty. A turn may add one."""
        rank = self.best.rank
        turning = rank.bad or rank.tight or rank.ragged or rank.empty
        nearly = _SPREAD < rank.pages <= _SHORT + 1
        if turning and nearly and (yield from _fewest_pages(densest)) == _SPREAD:
            yield from self._open_out(densest, anyway=True)
        pages = self.best.rank.pages
        for count in (pages - 1, pages, self._most) if pages <= _LONG else (pages,):
            rank = self.best.rank
            untidy = rank.empty or (rank.ragged and pages <= _LONG)
            faulty = rank.bad or (untidy and count <= rank.pages)
            if faulty and (yield from _fewest_pages(densest)) <= count:
                yield from self._recast(densest, count)

    def run(self, draft: Draft) -> Plan[None]:
        """Try each way for as long as it could gain something."""
        packed, tightest = _packed(draft), (yield from _tightest(draft))
        least, filled = tightest.page_count, _pages_filled(draft, tightest)
        short, faults = least <= _SHORT, self.best.rank._replace(pages=self.best.rank.pages > least)
        if any(faults._replace(ragged=0)) and (short or not self._is_hurried()):
            yield from self._recast(draft, least)
        if least == _SPREAD:
            yield from self._open_out(draft)
        for pages in sorted({min(least + 1, self._most), self._most}):
            for start in (draft, packed):
                if self._is_hurried() or self.best.rank.headless:
                    yield from self._recast(start, pages)
        if self.best.rank.unseen:
            yield from self._recast(packed, self.best.rank.pages)
        for pages in range(self.best.rank.pages - 1, 0, -1):
            if pages < _LEFT_BY_PACKING * filled:
                break
            if pages == self.best.rank.pages - 1 and (yield from _fewest_pages(packed)) <= pages:
                yield from self._recast(packed, pages)
        if short and self.best.rank.bad and (yield from _fewest_pages(packed)) == _SPREAD:
            yield from self._open_out(packed)
        yield from self._pack_closely(_packed(draft, _DENSEST))
        for covered in map(
            with_cover, (draft, packed) if short or self.best.rank.stub else (packed,)
        ):
            wanted = self.best.rank.bad or self.best.rank.stub
            if covered and wanted and (yield from _fewest_pages(covered)) <= self._most:
                yield from self._recast(covered, self._most)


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
    turns = rating.find_turns(bare, before.layout, limits.min_seconds)
    search = _Search(Rated(bare, before.layout, turns), limits)
    yield from search.run(bare)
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
        yield Caution(
            "adjusted",
            "Its two pages are to lie side by side, so that there is no turn. Do not print them "
            "back to back.",
        )
    if after.key != before.key and (short := set(_short_pages(result.after))):
        yield Caution(
            "adjusted", f"Page {words.listing(short)} is left short, so that its turn is in a rest."
        )


def _packing(before: Draft, after: Draft) -> Iterator[Caution]:
    if (gap := after.number(key := gap_key(after))) != before.number(key):
        yield Caution(
            "adjusted", f"{key} was lowered to {gap:g} sp, to save a page or to reach a rest."
        )
    if (density := after.number(_DENSITY)) != before.number(_DENSITY):
        yield Caution(
            "adjusted", f"{_DENSITY} was raised to {density:g}, to save a page or to reach a rest."
        )


def remarks(result: Turned, limits: TurnLimits) -> Iterator[Caution]:
    """Say what was done for the turns, and which are still bad."""
    yield from oddities(result)
    yield from _packing(result.before.draft, result.after.draft)
    yield from shortfalls(result.after, limits)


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
