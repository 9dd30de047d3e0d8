"""What the tools that name or show a mark share."""

from typing import Annotated

from msgspec import Meta

from castoff.actors.frontend.tools.common import Reply
from castoff.engraving.geometry import Rect
from castoff.engraving.ink.marks import Mark

Staff = Annotated[int, Meta(description="Counted from 1 at the top, hidden staves included")]


class Box(Reply, frozen=True, kw_only=True):
    x: float
    y: float
    w: float
    h: float


def box_of(mark: Mark) -> Box:
    """Give a mark's rectangle, rounded for a reply."""
    return box_around(mark.rect)


def box_around(rect: Rect) -> Box:
    """Round a rectangle for a reply."""
    left, top, right, bottom = rect
    return Box(
        x=round(left, 2), y=round(top, 2), w=round(right - left, 2), h=round(bottom - top, 2)
    )
