"""The check of where pictures stand."""

from collections.abc import Iterator

from castoff.engraving.geometry import Rect, way_in
from castoff.engraving.ink.survey import pages_of
from castoff.engraving.proof.findings import Evidence, Finding, by_layout_fix
from castoff.engraving.proof.page.inventory import inventory_of
from castoff.engraving.proof.page.mark_checks import SLACK
from castoff.engraving.proof.page.page_checks import measure_before


def pictures_off_page(evidence: Evidence) -> Iterator[Finding]:
    """Report each picture that runs off the paper."""
    paper = Rect(0, 0, evidence.layout.width, evidence.layout.height).grown(SLACK, SLACK)
    for sheet in evidence.sheets:
        for rect in (rect for rect in sheet.pictures if any(way_in(rect, paper))):
            here = [
                picture
                for picture in inventory_of(evidence.draft.shown).pictures
                if sheet.page in pages_of(evidence.layout, max(picture.first, 1), picture.last or 1)
            ]
            # Pictures take no colour, so one is known only where no other can be on its page.
            name = here[0].id if len(here) == 1 else None
            yield Finding(
                "off_page",
                "error",
                sheet.page,
                max(here[0].first if name else measure_before(evidence.layout, sheet.page), 1),
                f"{f'The picture {name}' if name else 'A picture'} runs off the paper.",
                rect,
                by_layout_fix("off_page") if name else None,
                subject=name,
            )
