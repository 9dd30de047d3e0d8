"""What a revision is compared with, and which of its pages differ."""

from collections.abc import Sequence

from castoff.actors.engraver.actor import GetPdf
from castoff.actors.frontend.table import Call
from castoff.actors.score.records import Edited
from castoff.actors.support import pdf
from castoff.actors.support.threads import compute
from castoff.engraving.revising.revision import Carried

__all__ = ["changed_pages", "when_parts_were_made"]


def when_parts_were_made(past: Sequence[Edited]) -> int | None:
    """Find the version from which castoff last copied parts out."""
    return next((record.parent for record in reversed(past) if record.documents), None)


async def changed_pages(call: Call, carried: Carried) -> list[int]:
    """List the pages of a revision that are not the earlier ones, pixel for pixel."""
    engraver = call.services.engraver
    old = await engraver.ask(GetPdf(carried.old)) if carried.old else None
    return await compute(pdf.differing, old, await engraver.ask(GetPdf(carried.draft)))
