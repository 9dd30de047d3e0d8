"""Draws what is saved: a PDF, and the pictures of a report."""

from castoff.actors.engraver.actor import GetLayout, GetPdf
from castoff.actors.jobs.workshop import Workshop
from castoff.actors.render import Draw
from castoff.actors.support import pdf
from castoff.actors.support.threads import compute
from castoff.engraving.concert.labels import labels_of
from castoff.engraving.drafts.draft import MM_PER_INCH, Draft
from castoff.engraving.layout import Layout
from castoff.engraving.proof.findings import Finding, surroundings
from castoff.engraving.proof.page.views import Highlight, View

PIXELS_A_SPACE, WIDEST_PICTURE = 9, 900
_PIXELS_A_PAGE = 380


async def picture_of(services: Workshop, draft: Draft, layout: Layout, finding: Finding) -> bytes:
    """Draw a finding, outlined, with the music around it."""
    area, shown = surroundings(finding, layout)
    scale = min(PIXELS_A_SPACE, WIDEST_PICTURE / max(shown.right - shown.left, 1))
    dpi = max(round(scale * MM_PER_INCH / draft.spatium), 1)
    view = View(finding.page, shown, (Highlight(area, ""),))
    return (await services.render.ask(Draw(draft, [view], dpi))).images[0]


async def first_page(services: Workshop, draft: Draft, layout: Layout) -> bytes:
    """Draw the first page of music, small."""
    dpi = max(round(_PIXELS_A_PAGE / draft.number("pageWidth")), 1)
    return (await services.render.ask(Draw(draft, [View(layout.systems[0].page)], dpi))).images[0]


async def labelled_pdf(services: Workshop, draft: Draft) -> bytes:
    """Draw a draft, with its title, composer and part, and a bookmark for each movement."""
    drawn = await services.engraver.ask(GetPdf(draft))
    layout = await services.engraver.ask(GetLayout(draft))
    return await compute(lambda: pdf.labelled(drawn, *labels_of(draft, layout)))
