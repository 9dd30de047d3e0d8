"""Finds a picture on its page, and moves it.

A picture takes no colour, so it is told from the others by drawing its pages without them.
"""

from typing import NamedTuple

from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.errors import InvalidArgument, NotFound
from castoff.engraving.geometry import Rect, around
from castoff.engraving.ink.survey import ReadPages, pages_of
from castoff.engraving.layout import Layout
from castoff.engraving.plan import LayOut, Outcome, Plan, ask
from castoff.engraving.score import elements, outline, pictures, xml
from castoff.engraving.score.document import Document
from castoff.engraving.score.edits import MovePicture, SetVisible
from castoff.engraving.score.pictures import Picture

TYPE = "IMAGE"
# In sp. A picture that is nearer than this to where it was sent has landed.
_TOLERANCE = 0.05


class Drawn(NamedTuple):
    """A picture on its page."""

    id: str
    measure: int
    page: int
    rect: Rect


def _shown(document: Document) -> list[Picture]:
    score = outline.score_of(document.tree())
    return list(pictures.pictures_in(score, elements.shown_staves(score)))


def shown_in(draft: Draft) -> list[Picture]:
    """List the pictures that a draft shows."""
    return draft.shown.derived(_shown) if _offsets(draft) else []


def _read_offsets(document: Document) -> dict[str, elements.Point]:
    found = {}
    for name, image in pictures.nodes_in(outline.score_of(document.tree())).items():
        at = next(image.iterchildren("offset"), xml.new("offset"))
        found[name] = (xml.number(at.get("x"), 0), xml.number(at.get("y"), 0))
    return found


def _offsets(draft: Draft) -> dict[str, elements.Point]:
    """Give each picture's offset in the base, by its id."""
    return draft.document.derived(_read_offsets)


def is_id(name: str) -> bool:
    """Whether a caller means a picture."""
    return name.strip().upper().startswith(f"{TYPE}#")


def check_id(draft: Draft, name: str) -> str:
    """Return a picture's proper id, or refuse it."""
    known = list(_offsets(draft))
    if (wanted := name.strip().upper()) not in known:
        advice = f"Send {known[0]} to {known[-1]}." if known else "The score has no pictures."
        raise NotFound(f"There is no {wanted[:60]}. {advice}")
    return wanted


def pages_near(layout: Layout, picture: Picture) -> range:
    """Give the pages on which a picture may be."""
    end = layout.systems[-1].last
    return pages_of(layout, min(max(picture.first, 1), end), min(max(picture.last, 1), end))


def find(draft: Draft, name: str) -> Plan[Drawn | None]:
    """Find where a picture is drawn, if it is."""
    shown = {picture.id: picture for picture in shown_in(draft)}
    if name not in shown:
        return None
    layout = yield from ask(LayOut(draft))
    pages = pages_near(layout, shown.pop(name))
    others = [other for other, each in shown.items() if {*pages} & {*pages_near(layout, each)}]
    alone = draft.edited(SetVisible(other, visible=False) for other in others)
    for sheet in (yield from ask(ReadPages(alone, pages))):
        if sheet.pictures:
            last = next(each.last for each in shown_in(draft) if each.id == name)
            measure = min(max(last, 1), draft.measure_count)
            return Drawn(name, measure, sheet.page, around(list(sheet.pictures)))
    return None


def _seen(draft: Draft, name: str) -> Plan[Drawn]:
    drawn = yield from find(draft, name)
    if drawn is None:
        raise NotFound(f"{name} is not drawn: it is hidden, or this engine leaves it out.")
    return drawn


def move(
    draft: Draft, name: str, dx: float | None, dy: float | None, *, absolute: bool
) -> Plan[Outcome[tuple[Drawn, Drawn]]]:
    """Move a picture by so many sp, or set its stored offset. Gives it before and after."""
    name = check_id(draft, name)
    if dx is None and dy is None:
        raise InvalidArgument("A picture has no automatic placement. Send dx or dy.")
    edit = draft.edits.get(MovePicture(name, 0, 0).slot)
    x, y = (edit.x, edit.y) if isinstance(edit, MovePicture) else _offsets(draft)[name]
    before = yield from _seen(draft, name)

    def at(new_x: float, new_y: float) -> Draft:
        new = MovePicture(name, round(new_x, 3), round(new_y, 3))
        restates = (new.x, new.y) == _offsets(draft)[name]
        return draft.without([new.slot]) if restates else draft.edited([new])

    if absolute:
        moved = at(x if dx is None else dx, y if dy is None else dy)
        return Outcome(moved, f"moved {name}", (before, (yield from _seen(moved, name))))
    dx, dy, warnings = dx or 0.0, dy or 0.0, []
    for unit in (1.0, draft.spatium):  # Its offset is in sp or in mm, as its size is.
        moved = at(x + dx * unit, y + dy * unit)
        after = yield from _seen(moved, name)
        went = after.rect.left - before.rect.left, after.rect.top - before.rect.top
        if max(abs(went[0] - dx), abs(went[1] - dy)) <= _TOLERANCE:
            break
    else:
        warnings = [
            Caution("fell_short", f"MuseScore did not put {name} where it was sent. See rectAfter.")
        ]
    return Outcome(moved, f"moved {name}", (before, after), warnings)
