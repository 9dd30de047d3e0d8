"""Finds the marks that a caller means, or says what could have been meant."""

import difflib
import re

from castoff.engraving import words
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.errors import InvalidArgument, NotFound
from castoff.engraving.ink.marks import Mark
from castoff.engraving.ink.survey import ReadPages, locate, pages_of
from castoff.engraving.plan import LayOut, Plan, ask
from castoff.engraving.score.elements import TYPES, Element, by_id, elements_of

_ID = re.compile(r"([A-Z_]+)#([0-9]{1,9})(?:\.([0-9]{1,9}))?")

# By text style. The file keeps older names for two of them.
_ROLES = {
    **{role: role for role in ("title", "subtitle", "composer", "lyricist", "translator")},
    "poet": "lyricist",
    "instrument_excerpt": "part_name",
}


def check_type(name: str) -> str:
    """Return a type's proper name, or refuse it and suggest the nearest."""
    wanted = name.strip().upper().removesuffix("_SEGMENT")
    if wanted in TYPES:
        return wanted
    near = difflib.get_close_matches(wanted[:40], TYPES, 1)
    hint = f"Did you mean {near[0]}? " if near else ""
    raise InvalidArgument(f"There is no type {name!r:.60}. {hint}The types: {', '.join(TYPES)}.")


def check_staff(draft: Draft, staff: int | None) -> None:
    """Refuse a staff that the draft does not have."""
    count = draft.outline.staff_count
    if staff is not None and not 1 <= staff <= count:
        raise InvalidArgument(f"There is no staff {staff}. Send 1 to {count}.")


def _of_type(draft: Draft, kind: str) -> list[Element]:
    found = [element for element in elements_of(draft.document) if element.type == kind]
    if not found:
        has = sorted({element.type for element in elements_of(draft.document)})
        raise NotFound(f"There is no {kind} here. The types it has: {', '.join(has) or 'none'}.")
    return found


def element_named(draft: Draft, name: str) -> Element:
    """Find the element that an id, or one of its segments', names, or refuse the id."""
    parsed = _ID.fullmatch(name.strip().upper())
    if parsed is None:
        raise InvalidArgument(
            f"{name!r:.60} is not an id. Send one from layout_inspect, such as DYNAMIC#3 or "
            "HAIRPIN#0.1."
        )
    kind = check_type(parsed[1])
    element = by_id(draft.document).get(f"{kind}#{int(parsed[2])}")
    if element is None:
        others = _of_type(draft, kind)
        raise NotFound(f"There is no {parsed[0]}. Send {others[0].id} to {others[-1].id}.")
    return element


def by_name(draft: Draft, name: str) -> Plan[list[Mark]]:
    """Find the marks with an id. A line's id without a segment means all its segments."""
    element, (_, _, segment) = element_named(draft, name), name.strip().partition(".")
    marks = [mark for mark, _ in (yield from locate(draft, element))]
    if not marks:
        raise NotFound(
            f"{element.id} is not drawn: it is hidden, or this engine leaves it out. "
            "layout_inspect lists what can be moved."
        )
    chosen = [m for m in marks if not segment or m.segment == int(segment)]
    if not chosen:
        raise NotFound(
            f"There is no {element.id}.{segment}. Send {words.listing(m.id for m in marks)}."
        )
    return chosen


def by_place(
    draft: Draft, kind: str, measure: int, staff: int | None, nth: int | None
) -> Plan[list[Mark]]:
    """Find a mark by type and measure. `nth` counts staff by staff, from left to right."""
    return (yield from all_by_place(draft, kind, measure, staff, nth))[(nth or 1) - 1 :][:1]


def all_by_place(
    draft: Draft, kind: str, measure: int, staff: int | None, nth: int | None
) -> Plan[list[Mark]]:
    """Find every mark of a type in a measure, in the order of `nth`, which must be one of them."""
    kind = check_type(kind)
    draft.check_measures(measure, measure)
    check_staff(draft, staff)
    candidates = _of_type(draft, kind)
    layout = yield from ask(LayOut(draft))
    page = layout.system_of(measure).page
    pages = pages_of(layout, max(measure - 1, 1), measure) if kind == "TEXT" else [page]
    marks = [
        mark
        for sheet in (yield from ask(ReadPages(draft, pages)))
        for mark in sheet.marks.values()
        if mark.type == kind
        and mark.measure <= measure <= min(mark.element.last, _system_end(mark))
        and staff in (None, mark.element.staff)
    ]
    # A line that only passes through comes after those that start here.
    marks.sort(key=lambda m: (m.measure != measure, m.element.staff, round(m.rect.x), m.rect.top))
    place = f"measure {measure}" + (f", staff {staff}" if staff else "")
    if not marks:
        near = sorted(
            (element for element in candidates if element.visible),
            key=lambda e: (abs(e.measure - measure), abs(e.staff - (staff or 1))),
        )
        listing = ", ".join(f"{e.id} (measure {e.measure}, staff {e.staff})" for e in near[:4])
        raise NotFound(f"No {kind} is drawn in {place}. The nearest: {listing or 'none'}.")
    if (nth or 1) > len(marks):
        raise NotFound(
            f"There is no {kind} number {nth} in {place}. Send nth from 1 to {len(marks)}, "
            f"for {words.listing(mark.id for mark in marks)}."
        )
    return marks


def describe(mark: Mark) -> str:
    """Name a mark with what tells it from its neighbours, as in DYNAMIC#3 (“p”, staff 2)."""
    element = mark.element
    place = f"staff {element.staff}" if mark.staff else role_of(element)
    details = filter(None, (element.text and f"“{element.text[:30]}”", place))
    return f"{mark.id} ({', '.join(details) or 'in a frame'})"


def role_of(element: Element) -> str | None:
    """Say what a text is for, such as title or composer, if its style tells."""
    return _ROLES.get((element.style or "").lower())


def _system_end(mark: Mark) -> int:
    return mark.staff.system.last if mark.staff else mark.measure
