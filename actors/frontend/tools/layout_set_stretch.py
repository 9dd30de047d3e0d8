"""The tool `layout_set_stretch`."""

from typing import Annotated

import msgspec
from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import EditArguments, EditSummary, Measure, edit
from castoff.engraving.casting import manual


class StretchArguments(EditArguments, frozen=True, kw_only=True):
    first: Measure = msgspec.field(name="from")
    last: Measure | None = msgspec.field(name="to", default=None)
    value: Annotated[float, Meta(ge=0.1, le=10, description="1 is normal")]


@tool("Stretch measures", Effect.SETS)
async def layout_set_stretch(call: Call, args: StretchArguments) -> EditSummary:
    """Set how widely the measures `from` to `to` (or `from` alone) are spaced. Below 1 packs them
    tighter, so that more fit on a system; above 1 gives them more room.
    """
    last = args.first if args.last is None else args.last
    return (
        await edit(call, args, lambda d: manual.set_stretch(d, args.first, last, args.value))
    ).summary
