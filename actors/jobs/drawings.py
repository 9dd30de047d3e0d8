"""Draws what is saved: a PDF, and the pictures of a report."""

from castoff.actors.engraver.actor import GetLayout, GetPdf
from castoff.actors.jobs.workshop import Bench
from castoff.actors.render import paint
from castoff.actors.support import pdf
from castoff.actors.support.threads import compute
from castoff.engraving.concert.labels import labels_of
from castoff.engraving.drafts.draft import MM_PER_INCH, Draft
from castoff.engraving.layout import Layout
from castoff.engraving.proof.findings import Finding, surroundings
from castoff.engraving.proof.page.views import Highlight, View

PIXELS_A_SPACE, WIDEST_PICTURE = 9, 900
_PIXELS_A_PAGE = 380


def picture_in(drawn: bytes, view: View, spatium: float) -> bytes:
    """Cut a picture for a report out of a PDF."""
    width = view.area.right - view.area.left if view.area else 1
    dpi = round(min(PIXELS_A_SPACE, WIDEST_PICTURE / max(width, 1)) * MM_PER_INCH / spatium)
    return paint(drawn, view, max(dpi, 1), spatium / MM_PER_INCH)


def picture_of(drawn: bytes, draft: Draft, layout: Layout, finding: Finding) -> bytes:
    """Picture a finding, outlined, with the music around it."""
    area, shown = surroundings(finding, layout)
    return picture_in(drawn, View(finding.page, shown, (Highlight(area, ""),)), draft.spatium)


def first_page(drawn: bytes, draft: Draft, layout: Layout) -> bytes:
    """Picture the first page of music, small."""
    dpi = max(round(_PIXELS_A_PAGE / draft.number("pageWidth")), 1)
    return paint(drawn, View(layout.systems[0].page), dpi, draft.spatium / MM_PER_INCH)


async def labelled_pdf(services: Bench, draft: Draft, layout: Layout | None = None) -> bytes:
    """Draw a draft, with its title, composer and part, and a bookmark for each movement."""
    drawn = await services.engraver.ask(GetPdf(draft))
    known = layout or await services.engraver.ask(GetLayout(draft))
    return await compute(lambda: pdf.labelled(drawn, *labels_of(draft, known)))
