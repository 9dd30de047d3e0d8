"""Casts off a draft: measure, plan, and let the engine confirm.

    1-3  the engine's own filling, and two probes for widths
    4    the planned systems, packed: shows their true heights, and whether they hold
    5    those systems with page breaks chosen from the true heights, as they will be saved
    6    only if 4 or 5 went wrong: a second plan, or the engine's own page breaks

With a layout to spare, a guess at 5 is laid out beside 4. Where the engine is to break the pages,
4 is left out. Whatever is returned has been laid out.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from castoff.engraving import words
from castoff.engraving.casting import breaks, choose, meant, probes, widths
from castoff.engraving.casting.breaks import whole_units
from castoff.engraving.casting.costs import CRUSHED
from castoff.engraving.casting.faults import holds
from castoff.engraving.casting.manual import check_kept
from castoff.engraving.casting.meant import Keeping
from castoff.engraving.casting.model import Model
from castoff.engraving.casting.original import own_lines
from castoff.engraving.casting.phrasing import Reach
from castoff.engraving.casting.search import Solution
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.ends import forced_ends, forced_page_ends
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.ink.survey import ReadPages
from castoff.engraving.layout import Layout
from castoff.engraving.plan import LayOut, Offer, Outcome, Plan, Say, Together, WhichEngine, ask
from castoff.engraving.score.outline import Span

MAX_LAYOUTS = 6
_MEASURING = 3
# A second try and its confirmation, after the first.
_TO_SPARE = 3
# In sp: what each further plan for turns allows a system whose height has not been seen.
_MARGINS = (0.0, 0.1, 0.2, 0.3, 0.5, 0.8)


@dataclass(frozen=True)
class Request:
    """What a casting-off may change, and what it must meet."""

    # Only these measures are edited. The default is all of them.
    first: int | None = None
    last: int | None = None
    # Exact counts. `systems` counts those in the range, and `pages` the whole document's.
    pages: int | None = None
    systems: int | None = None
    # The default is what the engine's own filling takes, which also raises a lower limit.
    most_pages: int | None = None
    # For each measure, the cost (0 to 1) of a page turn after it.
    turn_costs: Mapping[int, float] = field(default_factory=dict)
    # The `spacingDensity` by which lines are judged, where the draft's own is only their limit.
    usual_density: float | None = None
    # Leave the breaks and locks that are there, and only cast off between them.
    keep_breaks: bool = False
    # Fewer than MAX_LAYOUTS saves the second try, and more allows further ones. At least 5.
    layouts: int = MAX_LAYOUTS
    keeping: Keeping = field(default_factory=Keeping)
    # Marks whose width has been measured, and that must stay on their lines.
    reaches: Sequence[Reach] = ()
    # Whether a lock may squeeze a system a little. The result is then drawn, to see that it can.
    squeeze: bool = True
    # A page count under the engine's own filling, to keep to if a squeeze can.
    fewer_pages: int | None = None
    # The pages are as full as they can be, so a second plan leaves their breaks to the engine.
    brimful: bool = False
    # For `balance`: go by the lines of the base, even if they have been taken out since.
    own_lines: bool = False
    # With `turn_costs`, given each measure's page in a plan: whether that is worth any layouts.
    is_promising: Callable[[Sequence[int]], bool] | None = None


class Unpromising(Exception):
    """A plan was turned down, and nothing of it has been laid out."""


@dataclass(frozen=True)
class Cast:
    """A casting-off that the engine has confirmed."""

    draft: Draft
    layout: Layout
    model: Model
    warnings: list[Caution]
    # The share of the first plan's systems that the engine set as planned.
    landed: float

    def fullness(self, layout: Layout) -> list[float]:
        """Give the fullness of the systems in the range, in any layout of the same music."""
        first, last = self.model.editable
        systems = (s for s in layout.systems if s.first <= last and s.last >= first)
        found = (self.model.widths.of_measures(s.first, s.last) for s in systems)
        return [fullness for fullness in found if fullness is not None]


def _editable(draft: Draft, request: Request) -> Plan[Span]:
    """Find the range, less what a lock, rest or repeat sign ties to measures outside it."""
    first, last = asked = draft.check_measures(request.first, request.last)
    if asked == (1, draft.measure_count):
        return asked
    layout = yield from ask(LayOut(draft, fresh=False))
    for start, end in [*draft.locks.items(), *(whole_units(draft, layout, m, m) for m in asked)]:
        first = end + 1 if start < first <= end else first
        last = start - 1 if start <= last < end else last
    if first > last:
        raise InvalidArgument(
            f"Measures {words.span(*asked)} are tied to others by a system lock, a rest or a "
            "repeat sign. Send a range of whole systems."
        )
    return first, last


def model_of(draft: Draft, request: Request) -> Plan[Model]:
    """Take out the breaks that do not bind, and build the model from three layouts."""
    first, last = yield from _editable(draft, request)
    free = draft if request.keep_breaks else meant.freed(draft, request.keeping, first, last)
    if (first, last) != (1, draft.measure_count):
        # Where the range ends a system it goes on doing so, and what follows stays as it is.
        layout = yield from ask(LayOut(draft, fresh=False))
        system = layout.system_of(last)
        if system.last == last or system.last not in forced_ends(free):
            free = breaks.with_systems(free, [(first, last)], lock=False)
        if last in forced_page_ends(draft):
            free = breaks.with_page_ends(free, [last])
    yield from ask(Say("Measuring the music"))
    filled = yield from ask(LayOut(probes.packed(free)))
    rulers = [*widths.probes_for(free, filled)]
    if request.usual_density:
        rulers.append(
            widths.probes_for(free.styled(spacingDensity=request.usual_density), filled)[0]
        )
    strip, singles, *usual = yield from ask(Together([LayOut(ruler) for ruler in rulers]))
    measured, wanted = (
        widths.Widths(free, filled, strip, singles, *usual),
        meant.meant_breaks(draft),
    )
    return Model(
        free, (first, last), filled, measured, singles, request.turn_costs, wanted, request.reaches
    )


class _Caster:
    """Plans on one model, and spends the request's layouts on confirming the plans."""

    def __init__(self, model: Model, request: Request, lock: bool) -> None:
        self.model, self.request, self.lock = model, request, lock
        self.first, self.last = model.editable
        self.exact = request.pages is not None or request.systems is not None
        self.most = request.pages or max(request.most_pages or 0, model.filled.page_count)
        self.left = request.layouts - _MEASURING
        self.landed = 1.0
        # Outside a range the engine breaks the pages, and a break inside would fight it.
        self.leaves_pages = model.editable != (1, model.free.measure_count) and not request.pages
        # The first plan with its own pages, laid out beside its trial since it often holds.
        self._ahead: Draft | None = None

    def choose(self) -> Solution | None:
        """Find the best plan on the model as it now stands."""
        request, model = self.request, self.model
        if not self.exact:
            squeeze = self.lock and request.squeeze
            fewer = request.fewer_pages if squeeze and request.fewer_pages else self.most
            plans = (
                choose.within(model, most, squeeze=squeeze)
                for most in sorted({min(fewer, self.most), self.most})
            )
            return next(filter(None, plans), None)
        outside = sum(not self.inside((s.first, s.last)) for s in model.filled.systems)
        found = choose.exactly(model, request.pages, request.systems, outside, lock=self.lock)
        self.most = request.pages or found.pages
        return found

    def inside(self, span: Span) -> bool:
        return span[1] >= self.first and span[0] <= self.last

    def write(self, systems: Sequence[Span], page_ends: Sequence[int] = ()) -> Draft:
        """Write systems and page ends into the draft, as locks where it can have them."""
        own = [(a, b) for a, b in systems if self.first <= b <= self.last]
        locked = [span for span in own if self.lock and span[0] >= self.first]
        if self.request.keep_breaks:  # What the user's breaks already hold needs no lock.
            ends = forced_ends(self.model.free) | {0}
            locked = [(a, b) for a, b in locked if not {a - 1, b} <= ends]
        draft = breaks.with_systems(self.model.free, locked, lock=True)
        draft = breaks.with_systems(draft, own, lock=False)
        if self.leaves_pages:
            return draft
        return breaks.with_page_ends(draft, [m for m in page_ends if self.first <= m <= self.last])

    def write_as(self, layout: Layout) -> Draft:
        """Pin what the engine did by itself. A page that ends in a frame is left to it."""
        framed = {frame.after for frame in self.model.free.frames if frame.vertical}
        ends = {system.page: system.last for system in layout.systems}.values()
        return self.write(_spans(layout), [end for end in ends if end not in framed])

    def write_plan(self, plan: Solution) -> Draft:
        """Write a plan's systems and pages into the draft."""
        page_ends = [self.model.measure_before(at) for at in plan.page_ends]
        return self.write(self.model.spans(plan.ends), page_ends)

    def lay_out(self, draft: Draft) -> Plan[Layout]:
        self.left -= not (self._ahead and self._ahead.key == draft.key)
        return (yield from ask(LayOut(draft)))

    def acceptable(self, layout: Layout) -> bool:
        """Whether it is within the pages, and no further off the paper than the engine's own."""
        most = None if self.exact and not self.request.pages else self.most
        return holds(layout, most, len(self.model.filled.pages_off_paper))

    def run(self) -> Plan[tuple[Draft, Layout]]:
        """Try plans until one's systems hold, and then break its pages."""
        safe = self.model.filled  # The best that is known to lay out acceptably.
        tried: list[list[Span]] = []
        while self.left >= 2 and (plan := self.choose()):
            yield from ask(Say("Trying the plan" if not tried else "Correcting the plan"))
            systems = self.model.spans(plan.ends)
            planned = [span for span in systems if self.inside(span)]
            lines = self.write(systems)
            direct = self.request.brimful and systems not in tried if tried else self.leaves_pages
            if direct:  # Only page breaks need the true heights, and these are the engine's.
                trial = yield from self.lay_out(lines)
                if self.acceptable(trial) and _spans(trial) == systems:
                    return lines, trial
                if self.left < 2:
                    safe = trial if self.acceptable(trial) else safe
                    break
            elif self.left > _TO_SPARE and not tried:
                self.left -= 1
                self._ahead = self.write_plan(plan)
                yield Together([LayOut(probes.packed(lines)), LayOut(self._ahead)])
            trial = yield from self.lay_out(probes.packed(lines))
            split = self.model.learn(lines, planned, trial)
            self.landed = self.landed if tried else 1 - len(split) / len(planned)
            tried.append(systems)
            if self.acceptable(trial) and (not split or self.left < 2 or self.exact):
                safe = trial
                if not split:
                    break
            self.model.heights.cautious = not self.acceptable(trial)
        return (yield from self.paginate(safe))

    def run_for_turns(self) -> Plan[tuple[Draft, Layout]]:
        """Try plans until one's pages hold, since its lines were chosen for where those end.

        A plan guesses how tall its systems will be. Each that runs over shows some true heights.
        """
        model, safe, promising = self.model, self.model.filled, self.request.is_promising
        for margin in _MARGINS:
            model.heights.margin = margin
            if (plan := choose.for_turns(model, self.most)) is None:
                break
            if promising and not promising(model.pages(plan.page_ends)):
                raise Unpromising
            yield from ask(Say("Correcting the plan" if margin else "Trying the plan"))
            systems, draft = model.spans(plan.ends), self.write_plan(plan)
            layout = yield from ask(LayOut(draft))
            if _spans(layout) == systems and layout.page_count <= plan.pages:
                return draft, layout
            trial = yield from ask(LayOut(probes.packed(lines := self.write(systems))))
            if not model.learn(lines, systems, trial):
                model.heights.spilled(draft, layout)
            safe = trial if self.acceptable(trial) else safe
        model.heights.margin = 0.0
        return (yield from self.paginate(safe))

    def paginate(self, safe: Layout) -> Plan[tuple[Draft, Layout]]:
        """Choose page breaks for systems that are known to hold, and confirm them."""
        yield from ask(Say("Confirming the layout"))
        self.model.heights.cautious = False
        systems = _spans(safe)
        least = self.request.pages or 0
        most = least or (safe.page_count if not self.request.turn_costs else self.most)
        while self.left >= 2 or (least and self.left):
            plan = choose.pages_for(self.model, systems, least, most)
            if plan is None:
                break
            draft = self.write_plan(plan)
            layout = yield from self.lay_out(draft)
            if layout.page_count <= plan.pages and _spans(layout) == systems:
                return draft, layout
            self.model.heights.spilled(draft, layout)
        draft = self.write_as(safe)
        layout = yield from self.lay_out(draft)
        if self.exact or self.acceptable(layout):
            return draft, layout
        return self.model.free, (yield from self.lay_out(self.model.free))


def _spans(layout: Layout) -> list[Span]:
    return [(system.first, system.last) for system in layout.systems]


def _is_squeezed_too_far(cast: Cast, before: Draft) -> Plan[bool]:
    """Draw the systems that a casting-off has newly squeezed, and look for ink that crowds."""
    squeezed = [
        system
        for system in cast.layout.systems
        if cast.draft.locks.get(system.first) == system.last != before.locks.get(system.first)
        and (cast.model.widths.of_measures(system.first, system.last) or 0) > 1
    ]
    if not squeezed:
        return False
    sheets = yield from ask(ReadPages(cast.draft, sorted({system.page for system in squeezed})))
    cramped = {system.first for sheet in sheets for system in sheet.cramped}
    return any(system.first in cramped for system in squeezed)


def _cast_off(draft: Draft, request: Request) -> Plan[Cast]:
    engine = yield from ask(WhichEngine())
    model = yield from model_of(draft, request)
    caster = _Caster(model, request, breaks.can_lock(draft, engine))
    edited, layout = yield from (caster.run_for_turns() if request.turn_costs else caster.run())
    systems = sum(caster.inside(span) for span in _spans(layout))
    if request.pages not in (None, layout.page_count) or request.systems not in (None, systems):
        raise InvalidArgument(
            f"The engine could not confirm that count. The nearest it laid out has "
            f"{words.count(layout.page_count, 'page')} and {words.count(systems, 'system')}: ask "
            "for that, or use layout_fit_pages."
        )
    warnings = []
    if _spans(layout) == _spans(model.filled) and caster.left < request.layouts - _MEASURING - 2:
        warnings.append(
            Caution(
                "adjusted", "No more even casting-off was confirmed, so the engine's own was kept."
            )
        )
    return Cast(edited, layout, model, warnings, caster.landed)


def cast_off(draft: Draft, request: Request) -> Plan[Cast]:
    """Choose all the line and page breaks of a draft together.

    An exact count that the meant breaks stand in the way of is met without them.
    """
    if request.pages is None and request.systems is None:
        cast = yield from _cast_off(draft, request)
        if request.squeeze and (yield from _is_squeezed_too_far(cast, draft)):
            return (yield from _cast_off(draft, replace(request, squeeze=False)))
        return cast
    *kinder, utmost = meant.ways_to_give_up(draft, request.keeping)
    for keeping in kinder:
        with suppress(InvalidArgument):
            return (yield from _cast_off(draft, replace(request, keeping=keeping)))
    return (yield from _cast_off(draft, replace(request, keeping=utmost)))


def balance(draft: Draft, request: Request) -> Plan[Outcome[tuple[list[float], list[float]]]]:
    """Cast off as an edit. The result is each system's fullness before, and after."""
    draft.check_measures(request.first, request.last)
    late = Caution(
        "unfinished",
        "The search ran out of time before a layout was confirmed. Call again to go on.",
    )
    if request.own_lines and (request.pages or request.systems):
        raise InvalidArgument("own_lines cannot go with pages or systems. Leave one of them out.")
    budget = MAX_LAYOUTS + 1 + _MEASURING * request.own_lines
    yield Offer("Measuring the music", lambda: Outcome(draft, "", ([], []), [late]), budget)
    before = yield from ask(LayOut(draft, fresh=False))
    check_kept(draft, before, request.keeping.measures)
    own = own_lines((yield from model_of(draft, request))) if request.own_lines else None
    if own:
        keeping = replace(request.keeping, measures=request.keeping.measures | own.ends)
        request = replace(request, keeping=keeping)
    cast = yield from cast_off(draft, replace(request, fewer_pages=before.page_count))
    fullness = cast.fullness(before), cast.fullness(cast.layout)
    warnings = cast.warnings + meant.losses(draft, cast.layout)
    pages = before.page_count, cast.layout.page_count
    if own and own.whole:
        warnings.append(
            Caution(
                "adjusted", "The file's own lines still fit and fill the width, so they were kept."
            )
        )
    elif pages[1] > pages[0] and request.pages is None and request.systems is None:
        more = f"{words.count(pages[1], 'page')} instead of {pages[0]}"
        if max(fullness[0]) <= CRUSHED and not request.keeping.measures:
            warning = Caution(
                "adjusted",
                f"Other breaks would take {more}, so these were kept. Send pages to allow it.",
            )
            return Outcome(draft, "", (fullness[0], fullness[0]), [warning])
        warnings.append(
            Caution("adjusted", f"It now takes {more}, since its systems no longer fit on fewer.")
        )
    did = f"balanced {words.span(*cast.model.editable)}"
    return Outcome(cast.draft, did, fullness, warnings, cast_off=True)
