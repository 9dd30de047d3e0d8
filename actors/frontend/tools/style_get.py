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
    names: dict[str, str]


@tool("Read style values", Effect.READS)
async def style_get(call: Call, args: GetArguments) -> StyleValues:
    """The score's values for these style keys, or the default where it names none. Page sizes are
    in inches, spatium in mm, and other lengths in staff spaces. `names` has the word for each
    value that is a numbered choice.
    """
    snapshot, draft = await look(call, args)
    found = [(key, draft.raw_style(key.name)) for key in map(catalogue.look_up, args.keys)]
    return StyleValues(
        score_id=args.score_id,
        version=snapshot.version,
        values={key.name: catalogue.to_value(key, raw) for key, raw in found},
        names={key.name: name for key, raw in found if (name := catalogue.to_name(key, raw))},
    )
