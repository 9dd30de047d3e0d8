"""Pictures of pages, for an agent to look at."""

from collections.abc import Sequence
from itertools import groupby
from typing import Annotated

from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, Pictured, tool
from castoff.actors.render import Draw, Mark, View
from castoff.actors.tools.common import Measure, PartArguments, ScoreReply, Version, look, run, see
from castoff.engraving import words
from castoff.engraving.draft import Draft
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.ink.svg import Rect, around
from castoff.engraving.layout import EngineInfo, Layout, System
from castoff.engraving.plan import LayOut, Plan, ask
from castoff.engraving.proof.checks import proofread
from castoff.engraving.proof.profiles import default_profile

MAX_IMAGES = 4
# In sp: what a crop shows beside its measures, and above and below their staves.
BESIDE, BEYOND = 3.0, 11.0

Dpi = Annotated[int, Meta(ge=30, le=200)]


class RenderArguments(PartArguments, frozen=True, kw_only=True):
    pages: Annotated[list[int], Meta(min_length=1, max_length=MAX_IMAGES)] | None = None
    dpi: Dpi = 80
    version: Version | None = None
    measure_from: Measure | None = None
    measure_to: Measure | None = None
    mark: bool = False


class Rendered(ScoreReply, frozen=True, kw_only=True):
    version: int
    engine: EngineInfo
    page_count: int
    pages: list[int]
    dpi: int
    # How many findings are outlined; null without `mark`.
    marked: int | None
    warnings: list[str]


def _stretch_of(system: System, first: int, last: int) -> Rect:
    boxes = [box for box in system.boxes if box.first <= last and first <= box.last]
    rect = Rect(boxes[0].x, system.y, boxes[-1].x + boxes[-1].w, system.bottom)
    return rect.grown(BESIDE, BEYOND)


def _crops(draft: Draft, args: RenderArguments) -> Plan[tuple[list[View], list[str]]]:
    """One crop a page."""
    if args.pages is not None:
        raise InvalidArgument("Send either pages, or measure_from and measure_to.")
    first, last = draft.check_measures(
        args.measure_to if args.measure_from is None else args.measure_from,
        args.measure_from if args.measure_to is None else args.measure_to,
    )
    layout = yield from ask(LayOut(draft))
    systems = [s for s in layout.systems if s.first <= last and first <= s.last]
    views = [
        View(page, around([_stretch_of(system, first, last) for system in group]))
        for page, group in groupby(systems, lambda system: system.page)
    ]
    if len(views) <= MAX_IMAGES:
        return views, []
    rest = layout.on_page(views[MAX_IMAGES].page)[0].first
    return views[:MAX_IMAGES], [f"Measures {words.span(rest, last)} are not shown. Ask for them."]


def _pages(layout: Layout, pages: Sequence[int] | None) -> tuple[list[View], list[str]]:
    count = layout.page_count
    views = [View(layout.check_page(p)) for p in pages or range(1, min(count, MAX_IMAGES) + 1)]
    if pages or count <= MAX_IMAGES:
        return views, []
    return views, [f"Pages {MAX_IMAGES + 1} to {count} are not shown. Send pages."]


def _marked(draft: Draft, views: Sequence[View]) -> Plan[tuple[list[View], list[str]]]:
    proof = yield from proofread(draft, default_profile(draft), sorted({v.page for v in views}))
    marked = [
        View(
            view.page,
            view.area,
            tuple(
                Mark(found.area, " + ".join(found.elements) or found.kind)
                for found in proof.findings
                if found.page == view.page
                and found.area
                and (view.area is None or view.area.meets(found.area))
            ),
        )
        for view in views
    ]
    late = f"There was no time to check page {words.listing(proof.pages_remaining)}. Call again."
    return marked, [late] if proof.pages_remaining else []


@tool("Look at pages", Effect.READS)
async def score_render(call: Call, args: RenderArguments) -> Pictured[Rendered]:
    """PNG images of up to 4 pages, the first 4 by default. With `measure_from` and `measure_to`
    (or one of them, for one measure), a crop of just those measures, which at dpi 150 is a cheap
    way to look closely. `mark` outlines in red what layout_check finds, with the ids of the
    elements. The dpi is lowered if the images would be too large, and the reply says which was
    used. `version` shows an earlier or later version.
    """
    snapshot, draft = await look(call, args, args.version)
    seen = await run(call, see(draft))
    if args.measure_from is None and args.measure_to is None:
        views, warnings = _pages(seen.layout, args.pages)
    else:
        views, warnings = await run(call, _crops(draft, args))
    if args.mark:
        views, late = await run(call, _marked(draft, views))
        warnings += late
    pictures = await call.services.render.ask(Draw(draft, views, args.dpi))
    reply = Rendered(
        score_id=args.score_id,
        version=snapshot.version,
        engine=seen.engine,
        page_count=seen.layout.page_count,
        pages=[view.page for view in views],
        dpi=pictures.dpi,
        marked=sum(len(view.marks) for view in views) if args.mark else None,
        warnings=seen.warnings + warnings,
    )
    return Pictured(reply, pictures.images)
