"""The tool `style_get`."""

from typing import Annotated

from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import PartArguments, ScoreReply, look
from castoff.engraving.score.defaults import Value
from castoff.engraving.style import catalogue

MAX_KEYS = 150


class GetArguments(PartArguments, frozen=True, kw_only=True):
    keys: Annotated[list[str], Meta(min_length=1, max_length=MAX_KEYS)]


class StyleValues(ScoreReply, frozen=True, kw_only=True):
    version: int
    values: dict[str, Value]


@tool("Read style values", Effect.READS)
async def style_get(call: Call, args: GetArguments) -> StyleValues:
    """The score's values for these style keys, or the default where it names none. Page sizes are
    in inches, spatium in mm, and other lengths in staff spaces.
    """
    snapshot, draft = await look(call, args)
    values = {k: catalogue.to_value(catalogue.look_up(k), draft.raw_style(k)) for k in args.keys}
    return StyleValues(score_id=args.score_id, version=snapshot.version, values=values)
