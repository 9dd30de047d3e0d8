"""The tool `layout_fit_pages`."""

from typing import Annotated

from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import (
    Count,
    EditArguments,
    EditSummary,
    InBackground,
    Keep,
    edit,
    fields,
    run,
)
from castoff.actors.score.actor import Look
from castoff.actors.score.records import set_by_hand
from castoff.engraving.casting.breaks import BreakAt
from castoff.engraving.casting.fit import fitting
from castoff.engraving.casting.fit.remedies import FitLimits
from castoff.engraving.casting.meant import Keeping
from castoff.engraving.drafts.changes import Change
from castoff.engraving.turns.spoilt_turns import spoiled

Spatium = Annotated[float, Meta(ge=0.2, le=10)]


class FitArguments(EditArguments, frozen=True, kw_only=True):
    pages: Annotated[Count, Meta(description="The most pages it may take")]
    tighten: Annotated[bool, Meta(description="May close up vertical space")] = True
    reflow: Annotated[bool, Meta(description="May replace breaks and pack notes closer")] = True
    min_spatium_mm: Spatium | None = None
    max_spatium_mm: Spatium | None = None
    keep: Keep = None
    background: InBackground = False


class Fitted(EditSummary, frozen=True, kw_only=True):
    fitted: bool
    fewest_pages: int | None
    steps: list[str]
    removed_breaks: list[BreakAt]
    stopped_early: bool
    did: list[Change]


@tool("Fit to pages", Effect.SETS, more={"removedBreaks": "score_compare"})
async def layout_fit_pages(call: Call, args: FitArguments) -> Fitted:
    """Fit the score onto at most `pages` pages, with the least harm. In order, until it fits: close
    up vertical space, replace the line and page breaks, pack notes up to 20% closer, and only then
    shrink the staff. Paper and margins never change. The staff space stops at `min_spatium_mm`: by
    default 1.0 mm or 80% of its size, whichever is less, and 1.75 mm in a part. If nothing fits,
    `fitted` is false, `fewestPages` says what can be reached, and nothing changes. A score that
    already fits is left alone, unless `max_spatium_mm` lets the staff grow. A break at a movement
    or a section goes only if nothing else fits, and `did` lists every change.
    """
    keeping = Keeping(measures=frozenset(args.keep or ()))
    seen = await call.services.ask_score(args.score_id, Look())
    by_hand = set_by_hand(seen.past, seen.score.draft(args.part).document.id)
    sizes = args.min_spatium_mm, args.max_spatium_mm
    limits = FitLimits(args.pages, args.tighten, args.reflow, *sizes, keeping, by_hand)
    edited = await edit(call, args, lambda draft: fitting.fit(draft, limits), searches=True)
    result, summary = edited.result, fields(edited.summary)
    if edited.summary.page_count is not None:  # Else there is no time to lay anything out.
        drafts = (each.score.draft(args.part) for each in (edited.before, edited.after))
        summary["warnings"] += await run(call, spoiled(*drafts))
    return Fitted(
        **summary,
        fitted=result.fitted,
        fewest_pages=result.fewest_pages,
        steps=result.steps,
        removed_breaks=result.removed,
        stopped_early=result.stopped_early,
        did=edited.did(),
    )
