"""The tool `element_set`."""

from typing import Annotated

from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import EditArguments, EditSummary, edit, fields
from castoff.actors.frontend.tools.marks import Box, box_around
from castoff.engraving.placing.setting import Settings, set_element
from castoff.engraving.score.edits import Side


class SetArguments(EditArguments, frozen=True, kw_only=True):
    id: Annotated[str, Meta(description="From layout_inspect, such as SLUR#3 or IMAGE#0")]
    side: Side | None = None
    visible: bool | None = None
    scale: Annotated[float, Meta(ge=0.1, le=10)] | None = None
    reset: bool = False
    also: Annotated[list[str], Meta(max_length=200, description="More marks' ids")] | None = None


class ElementSet(EditSummary, frozen=True, kw_only=True):
    id: str
    # Where it is now drawn. Null if it is not, and `side` also if it has none.
    page: int | None
    rect: Box | None
    side: str | None


@tool("Flip, hide, scale or reset an element", Effect.SETS)
async def element_set(call: Call, args: SetArguments) -> ElementSet:
    """Change one mark, slur, text or picture. `side` puts it above or below its staff or notes, at
    its automatic place there; auto lets the style choose. `visible` false hides it, such as a
    duplicate text, and true shows it again. `scale` sizes a picture or a text, where 1 is its own
    size. `reset` gives it its automatic place and shape back. Notes and rests cannot be changed.
    Replies where it is now drawn.
    """
    settings = Settings(args.side, args.visible, args.scale, args.reset)
    edited = await edit(
        call, args, lambda draft: set_element(draft, args.id, settings, args.also or ())
    )
    now = edited.result
    rect = box_around(now.rect) if now.rect else None
    return ElementSet(**fields(edited.summary), id=now.id, page=now.page, rect=rect, side=now.side)
