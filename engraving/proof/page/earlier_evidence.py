"""Finds what still holds of the evidence about a draft, once it has been edited here and there."""

from collections.abc import Iterator
from dataclasses import replace

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.ink.marks import Setting, setting_of
from castoff.engraving.ink.sheet import Sheet, read_sheet
from castoff.engraving.layout import Layout
from castoff.engraving.proof.findings import Evidence
from castoff.engraving.score.edits import Slot
from castoff.engraving.score.elements import elements_of

# The edits that only move one element, those that may move a frame, and all that leave the rest
# of the score alone.
_PLACING = ("offset", "reset", "side", "bend", "backing")
_BREAKING = ("break", "frameBreak", "lock", "frameSize")
_LOCAL = (*_PLACING, *_BREAKING, "stretch", "spacer")


def changed_slots(before: Draft, after: Draft) -> set[Slot]:
    """Find the slots in which two drafts of a document differ."""
    old, new = before.edits, after.edits
    return {slot for slot in {*old, *new} if old.get(slot) != new.get(slot)}


def _is_set_alike(draft: Draft, old: Setting, new: Setting) -> bool:
    """Whether two pages have the same systems in the same places, under a header as large.

    The first page has a header of its own, and a number takes the same room as another as long.
    """
    numbers = [setting.page + draft.outline.first_page_number - 1 for setting in (old, new)]
    headers = {(s.page == 1, n % 2, len(str(n))) for s, n in zip((old, new), numbers, strict=True)}
    systems = tuple(replace(system, page=new.page) for system in old.systems)
    return len(headers) == 1 and replace(old, page=new.page, systems=systems) == new


def _sheets(known: Evidence, draft: Draft, layout: Layout, slots: set[Slot]) -> Iterator[Sheet]:
    moved = {name for kind, name, _ in slots if kind in _PLACING}
    resized = {name for kind, name, _ in slots if kind == "frameSize"}
    unsure = {layout.system_of(int(name)).page for kind, name, _ in slots if kind == "stretch"}
    if any(kind in _BREAKING for kind, _, _ in slots):
        # A frame can come onto a page and leave its systems where they were.
        framed = {frame.after for frame in draft.frames if frame.after}
        unsure |= {layout.system_of(m + step).page for m in framed for step in (0, 1)}
    for sheet in (sheet for sheet in known.sheets if sheet.setting.systems):
        page = layout.system_of(sheet.setting.systems[0].first).page
        elements = (mark.element for mark in sheet.marks.values())
        if page in unsure or any(e.id in moved or e.frame in resized for e in elements):
            continue
        setting = setting_of(draft, layout, page)
        if setting == sheet.setting:
            yield sheet
        elif _is_set_alike(draft, sheet.setting, setting):
            yield read_sheet(sheet.packed_svg, elements_of(draft.shown), setting)


def recalled(known: Evidence, draft: Draft, layout: Layout) -> tuple[list[Sheet], dict[int, float]]:
    """Give the sheets and the fullness that hold for another draft, which has this layout.

    A sheet holds if its systems stand exactly where they did, with nothing on them edited.
    """
    slots = changed_slots(known.draft, draft)
    if layout is known.layout and not slots:
        return list(known.sheets), dict(known.fullness)
    if any(kind not in _LOCAL for kind, _, _ in slots):
        return [], {}
    stretched = {layout.system_of(int(name)).first for kind, name, _ in slots if kind == "stretch"}
    fullness = {m: full for m, full in known.fullness_in(layout).items() if m not in stretched}
    return list(_sheets(known, draft, layout, slots)), fullness
