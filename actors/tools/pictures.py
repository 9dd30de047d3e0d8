"""Pictures of pages, for an agent to look at."""

from typing import Annotated

from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, Pictured, tool
from castoff.actors.render import Draw, View
from castoff.actors.tools.common import PartArguments, ScoreReply, Version, look, run, see
from castoff.engraving.layout import EngineInfo

MAX_IMAGES = 4

Dpi = Annotated[int, Meta(ge=30, le=200)]


class RenderArguments(PartArguments, frozen=True, kw_only=True):
    pages: Annotated[list[int], Meta(min_length=1, max_length=MAX_IMAGES)] | None = None
    dpi: Dpi = 80
    version: Version | None = None


class Rendered(ScoreReply, frozen=True, kw_only=True):
    version: int
    engine: EngineInfo
    page_count: int
    pages: list[int]
    dpi: int
    warnings: list[str]


@tool("Look at pages", Effect.READS)
async def score_render(call: Call, args: RenderArguments) -> Pictured[Rendered]:
    """PNG images of up to 4 pages, the first 4 by default. The dpi is lowered if the images would
    be too large, and the reply says which was used. `version` shows an earlier or later version.
    """
    snapshot, draft = await look(call, args, args.version)
    seen = await run(call, see(draft))
    count = seen.layout.page_count
    pages = [seen.layout.check_page(p) for p in args.pages or range(1, min(count, MAX_IMAGES) + 1)]
    warnings = list(seen.warnings)
    if args.pages is None and count > MAX_IMAGES:
        warnings.append(f"Pages {MAX_IMAGES + 1} to {count} are not shown. Send pages.")
    pictures = await call.services.render.ask(Draw(draft, [View(p) for p in pages], args.dpi))
    reply = Rendered(
        score_id=args.score_id,
        version=snapshot.version,
        engine=seen.engine,
        page_count=count,
        pages=pages,
        dpi=pictures.dpi,
        warnings=warnings,
    )
    return Pictured(reply, pictures.images)
