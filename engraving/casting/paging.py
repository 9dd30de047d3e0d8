"""Chooses other page breaks for systems that stay as they are."""

from castoff.engraving.casting import breaks, choose, meant
from castoff.engraving.casting.balance import Request, model_of
from castoff.engraving.casting.meant import Keeping
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.ends import forced_page_ends
from castoff.engraving.plan import LayOut, Plan, ask
from castoff.engraving.score.edits import SetBreak

# Each plan whose pages run over teaches the model, and is followed by another.
_MOST_TRIES = 3


def other_pages(draft: Draft, keeping: Keeping, most_pages: int) -> Plan[Draft]:
    """Share the systems that a draft has evenly among its pages, with room to breathe if it may."""
    kept = forced_page_ends(meant.freed(draft, keeping))
    loose = draft.edited(
        SetBreak(end, draft.breaks(end) & {"section"} or frozenset({"line"}))
        for end in forced_page_ends(draft) - kept
        if "page" in draft.breaks(end)
    )
    model = yield from model_of(loose, Request(keep_breaks=True))
    pages = min(choose.roomy_pages(model), most_pages)
    systems = [(system.first, system.last) for system in model.filled.systems]
    for _ in range(_MOST_TRIES):
        if (plan := choose.pages_for(model, systems, pages, pages)) is None:
            break
        paged = breaks.with_page_ends(loose, [model.measure_before(at) for at in plan.page_ends])
        layout = yield from ask(LayOut(paged))
        if layout.page_count <= pages:
            return paged
        model.heights.spilled(paged, layout)
    return draft
