"""The tool `score_render`."""

from typing import Annotated

from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, Pictured, tool
from castoff.actors.frontend.tools.common import (
    Measure,
    PartArguments,
    ScoreReply,
    Version,
    look,
    run,
    search,
)
from castoff.actors.render import Draw
from castoff.engraving.cautions import Caution
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.layout import EngineInfo
from castoff.engraving.proof.page.views import MAX_IMAGES, crops, whole_pages, with_findings
from castoff.engraving.summary import see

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
    warnings: list[Caution]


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
        views, warnings = whole_pages(seen.layout, args.pages)
    elif args.pages is not None:
        raise InvalidArgument("Send either pages, or measure_from and measure_to.")
    else:
        views, warnings = await run(call, crops(draft, args.measure_from, args.measure_to))
    if args.mark:
        views, late = await search(call, with_findings(draft, views), draft)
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
