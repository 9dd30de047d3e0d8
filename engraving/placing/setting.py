"""Flips, hides, scales or resets one element, and has the engine say where it then is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.geometry import Rect, around
from castoff.engraving.ink.sides import BY_NOTES
from castoff.engraving.ink.survey import locate
from castoff.engraving.placing import naming, picturing
from castoff.engraving.plan import Outcome, Plan
from castoff.engraving.score import elements
from castoff.engraving.score.edits import (
    BendSlur,
    MovePicture,
    ResetElement,
    SetOffset,
    SetScale,
    SetSide,
    SetTextSize,
    SetVisible,
    Side,
)
from castoff.engraving.score.elements import Element
from castoff.engraving.score.placement import is_placed, side_of
from castoff.engraving.score.xml import Element as Node
from castoff.engraving.style.text_styles import points_of, text_style

_SIDELESS = {"TEXT": "stands in a frame", "BREATH": "stands beside its note"}


@dataclass(frozen=True)
class Settings:
    """What to set. None leaves a thing as it is."""

    side: Side | None = None
    visible: bool | None = None
    scale: float | None = None
    reset: bool = False

    def __str__(self) -> str:
        shown = {None: None, True: "shown", False: "hidden"}[self.visible]
        scaled = f"scale {self.scale:g}" if self.scale else None
        return ", ".join(filter(None, ("reset" * self.reset, self.side, shown, scaled)))


class Standing(NamedTuple):
    """Where an element is drawn. All but its id are None if it is not."""

    id: str
    page: int | None = None
    rect: Rect | None = None
    side: Side | None = None


def unplaced(draft: Draft, names: set[str]) -> Draft:
    """Drop the offsets and bends that castoff gave these elements."""
    moves = (edit for edit in draft.edits.values() if isinstance(edit, SetOffset | BendSlur))
    return draft.without(edit.slot for edit in moves if edit.element in names)


def _shown(draft: Draft, name: str, visible: bool, *, in_the_base: bool) -> Draft:
    edit = SetVisible(name, visible)
    return draft.without([edit.slot]) if visible == in_the_base else draft.edited([edit])


def _node(draft: Draft, name: str, *, shown: bool = False) -> Node:
    root = (draft.shown if shown else draft.document).tree()
    return next(found.nodes[0] for found in elements.walk(root) if found.id == name)


def points_now(draft: Draft, element: Element) -> float | None:
    """Give the size of a text. None for any other mark."""
    node = _node(draft, element.id, shown=True)
    style = text_style(elements.by_id(draft.shown)[element.id])
    if node.find("text") is None or style is None or element.type == "DYNAMIC":
        return None
    return points_of(draft, node, style)


def _scaled(draft: Draft, element: Element, scale: float) -> Draft:
    plain = draft.without([SetTextSize(element.id, 0).slot])
    if (own := points_now(plain, element)) is None:
        raise InvalidArgument(
            f"{element.id} is a {element.kind.noun}, and only pictures and texts can be scaled. "
            "Look for its size with style_list."
        )
    points = round(own * scale, 2)
    return plain if scale == 1 else plain.edited([SetTextSize(element.id, points)])


def _set_mark(draft: Draft, element: Element, settings: Settings) -> Draft:
    name, node = element.id, _node(draft, element.id)
    if settings.side and element.type in _SIDELESS:
        raise InvalidArgument(
            f"{name} {_SIDELESS[element.type]}, and has no side. Move it with element_offset."
        )
    if settings.reset:
        flips = (SetSide(name, "above"), SetSide(name, "below"))
        draft = draft.without(flip.slot for flip in flips if draft.edits.get(flip.slot) == flip)
        draft = unplaced(draft, {name}).edited([ResetElement(name)] * is_placed(node))
    if settings.side:
        edit = SetSide(name, settings.side)
        restates = settings.side == side_of(node) and not is_placed(node)
        draft = unplaced(draft, {name})
        draft = draft.without([edit.slot]) if restates else draft.edited([edit])
    if settings.visible is not None:
        draft = _shown(draft, name, settings.visible, in_the_base=elements.is_visible(node))
    return draft if settings.scale is None else _scaled(draft, element, settings.scale)


def _set_picture(draft: Draft, name: str, settings: Settings) -> Draft:
    if settings.side:
        raise InvalidArgument(f"{name} is a picture, and has no side. Move it with element_offset.")
    if settings.reset:
        draft = draft.edited([MovePicture(name, 0, 0), SetScale(name, 1)])
    if settings.visible is not None:
        base = any(picture.id == name for picture in picturing.shown_in(Draft(draft.document)))
        draft = _shown(draft, name, settings.visible, in_the_base=base)
    return draft if settings.scale is None else draft.edited([SetScale(name, settings.scale)])


def _standing(draft: Draft, element: Element) -> Plan[Standing]:
    found = yield from locate(draft, element)
    if not found:
        return Standing(element.id)
    mark, sheet = found[0]
    side: Side | None = None
    if element.type not in _SIDELESS:
        above = sheet.over.get(mark.id, False) if element.type in BY_NOTES else not mark.below
        side = "above" if above else "below"
    rect = around([each.rect for each, _ in found if each.page == mark.page])
    return Standing(element.id, mark.page, rect, side)


def set_element(
    draft: Draft, name: str, settings: Settings, also: Sequence[str] = ()
) -> Plan[Outcome[Standing]]:
    """Apply settings to the mark or picture with this id, and to the marks that `also` names.

    A segment's id means its whole line.
    """
    if settings == Settings():
        raise InvalidArgument("Send side, visible, scale or reset.")
    for other in [naming.element_named(draft, each) for each in also]:
        draft = _set_mark(draft, other, settings)
    if picturing.is_id(name):
        name = picturing.check_id(draft, name)
        edited = _set_picture(draft, name, settings)
        drawn = yield from picturing.find(edited, name)
        now = Standing(name, drawn.page, drawn.rect) if drawn else Standing(name)
    else:
        element = naming.element_named(draft, name)
        edited = _set_mark(draft, element, settings)
        now = yield from _standing(edited, element)
    warnings = []
    if now.page is None and settings.visible is not False:
        warnings.append(
            Caution("engine", f"{now.id} is not drawn: it is hidden, or this engine leaves it out.")
        )
    elif now.side and settings.side not in (None, "auto", now.side):
        warnings.append(
            Caution(
                "fell_short",
                f"MuseScore still draws {now.id} {now.side}. Move it with element_offset.",
            )
        )
    more = f" and {len(also)} more" * bool(also)
    return Outcome(edited, f"{now.id}{more}: {settings}", now, warnings)
