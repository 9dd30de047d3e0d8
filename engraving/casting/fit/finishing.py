"""Turns the remedies that fit into the draft that is saved, with no line stranded or crushed."""

from dataclasses import replace
from statistics import median

from castoff.engraving.casting import balance
from castoff.engraving.casting.balance import Cast
from castoff.engraving.casting.costs import CRUSHED
from castoff.engraving.casting.faults import holds
from castoff.engraving.casting.fit.remedies import Remedies
from castoff.engraving.casting.fit.trials import MAX_LAYOUTS, TO_BALANCE, Trials
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.layout import Layout
from castoff.engraving.plan import LayOut, Plan, ask
from castoff.engraving.style.profiles import default_profile

# A growing staff that spoils a line is taken back by these shares of its gain, in turn.
_STEPS_BACK = (0.15, 0.35, 0.6)
# One or two measures look stranded on a line if the others have this many times as many.
_FEW = 2.5


def _spoilt(cast: Cast) -> int:
    """Count the systems that are crushed, or far too empty without being a whole section."""
    form, least = cast.draft.form, default_profile(cast.draft).min_system
    systems = cast.layout.systems
    fullness = (cast.model.widths.of_measures(s.first, s.last) or 1 for s in systems)
    return sum(
        full > CRUSHED or (full < least and not form.is_whole_section(system.first, system.last))
        for system, full in zip(systems, fullness, strict=True)
    )


def _looks_stranded(draft: Draft, layout: Layout) -> bool:
    """Tell from the counts of measures alone whether a line may be stranded."""
    usual = median(len(system.boxes) for system in layout.systems)
    short = [s for s in layout.systems if len(s.boxes) <= min(usual / _FEW, 2)]
    form = draft.form
    return any(not form.is_whole_section(s.first, s.last) for s in short)


def _cast(search: Trials, remedies: Remedies) -> Plan[Cast | None]:
    request = balance.Request(
        keep_breaks=not remedies.reflow,
        layouts=max(MAX_LAYOUTS - search.layouts, TO_BALANCE) + 1,
        keeping=search.limits.keeping,
        fewer_pages=search.limits.pages,
        brimful=remedies.spatium != search.draft.spatium,
    )
    cast = yield from balance.cast_off(search.remedied(remedies), request)
    return cast if holds(cast.layout, search.limits.pages) else None


def _evened(search: Trials, best: Remedies) -> Plan[tuple[Remedies, Cast | None]]:
    """Cast off between the old breaks if `best` has them, unless they spoil a line."""
    cast = (yield from _cast(search, best)) if search.recasts(best) else None
    if best.reflow or not search.limits.reflow:
        return best, cast
    if _spoilt(cast) if cast else _looks_stranded(search.draft, search.layout_of(best)):
        freer = yield from _cast(search, reflowed := replace(best, reflow=True))
        if freer and _spoilt(freer) < (_spoilt(cast) if cast else 1):
            return reflowed, freer
    return best, cast


def finish(
    search: Trials, best: Remedies, *, growing: bool
) -> Plan[tuple[Remedies, Draft, Layout] | None]:
    """Make the very draft that will be saved, and lay it out afresh. None if it does not fit."""
    best, cast = yield from _evened(search, best)
    if growing and cast and _spoilt(cast):
        gain = best.spatium - search.floor
        for size in dict.fromkeys(round(best.spatium - gain * step, 2) for step in _STEPS_BACK):
            cast = yield from _cast(search, smaller := replace(best, spatium=size))
            if cast and not _spoilt(cast):
                return smaller, cast.draft, cast.layout
        return None
    if cast:
        return best, cast.draft, cast.layout
    edited = search.remedied(best)
    layout = yield from ask(LayOut(edited))
    return (best, edited, layout) if holds(layout, search.limits.pages) else None
