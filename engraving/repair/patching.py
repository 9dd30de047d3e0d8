"""Confirms an edit that changes only some pages by drawing those, without a layout of the whole."""

from collections.abc import Sequence
from dataclasses import replace

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.ink.sheet import Sheet
from castoff.engraving.ink.survey import ReadPages, batches
from castoff.engraving.plan import Plan, Together, ask
from castoff.engraving.proof.findings import Evidence
from castoff.engraving.proof.page.earlier_evidence import changed_slots

# The style key that cuts a gap in a barline where text crosses it. It moves nothing.
MASKING = "maskBarlinesForText"


def patched(known: Evidence, draft: Draft, sheets: Sequence[Sheet]) -> Evidence:
    """Make the evidence of a draft that differs only on these pages, which keep their systems."""
    drawn = {sheet.page: sheet for sheet in sheets}
    placed = {system.first: system for sheet in sheets for system in sheet.setting.systems}
    systems = tuple(placed.get(system.first, system) for system in known.layout.systems)
    stretched = {
        system.first
        for system in placed.values()
        if any(draft.stretch(box.first) != known.draft.stretch(box.first) for box in system.boxes)
    }
    return replace(
        known,
        draft=draft,
        layout=replace(known.layout, systems=systems),
        sheets=[drawn.get(sheet.page, sheet) for sheet in known.sheets],
        fullness={first: full for first, full in known.fullness.items() if first not in stretched},
        like=known.laid_out,
    )


def _pages_edited(known: Evidence, draft: Draft) -> list[int] | None:
    """List the pages on which a draft differs. None if its edits may reach any page."""
    pages = set[int]()
    for kind, name, _ in changed_slots(known.draft, draft):
        if kind in ("spacer", "stretch"):
            pages.add(known.layout.system_of(int(name)).page)
        elif kind == "backing":
            pages.update(sheet.page for sheet in known.sheets if name in sheet.marks)
        elif (kind, name) == ("style", MASKING):
            crossed = (s for s in known.sheets if any(c.other == "BAR_LINE" for c in s.collisions))
            pages.update(sheet.page for sheet in crossed)
        else:
            return None
    return sorted(pages)


def redrawn(known: Evidence, draft: Draft) -> Plan[Evidence | None]:
    """Draw the pages on which a draft differs. None unless every system stays on its page."""
    if (pages := _pages_edited(known, draft)) is None:
        return None
    questions = [ReadPages(draft, batch, like=known.laid_out) for batch in batches(pages)]
    sheets = [sheet for batch in (yield from ask(Together(questions))) for sheet in batch]
    return patched(known, draft, sheets) if len(sheets) == len(pages) else None
