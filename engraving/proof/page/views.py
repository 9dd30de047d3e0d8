"""Which part of a page a picture shows, and what is outlined on it."""

from collections.abc import Sequence
from itertools import groupby

import msgspec

from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.geometry import Rect, around
from castoff.engraving.layout import Layout, System
from castoff.engraving.plan import LayOut, Plan, ask, converted
from castoff.engraving.proof.checks import KINDS, Proof
from castoff.engraving.proof.findings import Finding
from castoff.engraving.proof.proofreading import check
from castoff.engraving.style.profiles import default_profile


class Highlight(msgspec.Struct, frozen=True):
    """An area to outline, and its label."""

    area: Rect
    label: str


class View(msgspec.Struct, frozen=True):
    """A page, or a part of it."""

    page: int
    area: Rect | None = None
    marks: tuple[Highlight, ...] = ()


MAX_IMAGES = 4
# In sp: what a crop shows beside its measures, and above and below their staves.
BESIDE, BEYOND = 3.0, 11.0


def _stretch_of(system: System, first: int, last: int) -> Rect:
    boxes = [box for box in system.boxes if box.first <= last and first <= box.last]
    rect = Rect(boxes[0].x, system.y, boxes[-1].x + boxes[-1].w, system.bottom)
    return rect.grown(BESIDE, BEYOND)


def _with_heading(draft: Draft, layout: Layout, view: View, first: int) -> View:
    """Widen a crop to the frames that stand before its first measure, such as the title's."""
    if view.area is None or not any(f.vertical and f.after == first - 1 for f in draft.frames):
        return view
    above = [system.bottom for system in layout.on_page(view.page) if system.last < first]
    return View(view.page, Rect(0, max(above, default=0), layout.width, view.area.bottom))


def crops(
    draft: Draft, start: int | None, end: int | None
) -> Plan[tuple[list[View], list[Caution]]]:
    """Choose a crop of these measures on each of their pages. Returns them, and warnings."""
    first, last = draft.check_measures(
        end if start is None else start, start if end is None else end
    )
    layout = yield from ask(LayOut(draft))
    systems = [s for s in layout.systems if s.first <= last and first <= s.last]
    views = [
        View(page, around([_stretch_of(system, first, last) for system in group]))
        for page, group in groupby(systems, lambda system: system.page)
    ]
    views[0] = _with_heading(draft, layout, views[0], first)
    if len(views) <= MAX_IMAGES:
        return views, []
    rest = layout.on_page(views[MAX_IMAGES].page)[0].first
    return views[:MAX_IMAGES], [
        Caution("next_step", f"Measures {words.span(rest, last)} are not shown. Ask for them.")
    ]


def whole_pages(layout: Layout, pages: Sequence[int] | None) -> tuple[list[View], list[Caution]]:
    """Choose these pages, or the first few. Returns them, and warnings."""
    count = layout.page_count
    views = [View(layout.check_page(p)) for p in pages or range(1, min(count, MAX_IMAGES) + 1)]
    if pages or count <= MAX_IMAGES:
        return views, []
    return views, [
        Caution("next_step", f"Pages {MAX_IMAGES + 1} to {count} are not shown. Send pages.")
    ]


def with_findings(draft: Draft, views: Sequence[View]) -> Plan[tuple[list[View], list[Caution]]]:
    """Outline in each view what proofreading finds there. Returns them, and warnings."""
    pages = sorted({view.page for view in views})

    def marked(view: View, findings: Sequence[Finding]) -> View:
        highlights = (
            Highlight(found.area, " + ".join(found.elements) or found.kind)
            for found in findings
            if found.page == view.page
            and found.area
            and (view.area is None or view.area.meets(found.area))
        )
        return View(view.page, view.area, tuple(highlights))

    def outline(proof: Proof | None) -> tuple[list[View], list[Caution]]:
        late = proof.pages_remaining if proof else pages
        warning = Caution(
            "unfinished", f"There was no time to check page {words.listing(late)}. Call again."
        )
        return [marked(v, proof.findings if proof else ()) for v in views], [
            warning
        ] if late else []

    return converted(check(draft, default_profile(draft), pages, KINDS), outline)
