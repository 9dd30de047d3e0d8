"""Draws the pictures of a report."""

from castoff.actors.render import Draw
from castoff.actors.services import Services
from castoff.engraving.layout import Layout
from castoff.engraving.proof.findings import Finding, surroundings
from castoff.engraving.proof.views import Highlight, View
from castoff.engraving.score.draft import MM_PER_INCH, Draft

__all__ = ["first_page", "picture_of"]

PIXELS_A_SPACE, WIDEST_PICTURE = 9, 900
_PIXELS_A_PAGE = 380


async def picture_of(services: Services, draft: Draft, layout: Layout, finding: Finding) -> bytes:
    """Draw a finding, outlined, with the music around it."""
    area, shown = surroundings(finding, layout)
    scale = min(PIXELS_A_SPACE, WIDEST_PICTURE / max(shown.right - shown.left, 1))
    dpi = max(round(scale * MM_PER_INCH / draft.spatium), 1)
    view = View(finding.page, shown, (Highlight(area, ""),))
    return (await services.render.ask(Draw(draft, [view], dpi))).images[0]


async def first_page(services: Services, draft: Draft, layout: Layout) -> bytes:
    """Draw the first page of music, small."""
    dpi = max(round(_PIXELS_A_PAGE / draft.number("pageWidth")), 1)
    return (await services.render.ask(Draw(draft, [View(layout.systems[0].page)], dpi))).images[0]
