"""Draws a PDF that is to be saved."""

from castoff.actors.engraver.actor import GetLayout, GetPdf
from castoff.actors.frontend.table import Call
from castoff.actors.support import pdf
from castoff.actors.support.threads import compute
from castoff.engraving.printing.labels import labels_of
from castoff.engraving.score.draft import Draft

__all__ = ["labelled_pdf"]


async def labelled_pdf(call: Call, draft: Draft) -> bytes:
    """Draw a draft, with its title, composer and part, and a bookmark for each movement."""
    drawn = await call.services.engraver.ask(GetPdf(draft))
    layout = await call.services.engraver.ask(GetLayout(draft))
    return await compute(lambda: pdf.labelled(drawn, *labels_of(draft, layout)))
