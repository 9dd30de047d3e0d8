"""The tool `style_list`."""

from typing import Annotated

from msgspec import UNSET, Meta, UnsetType

from castoff.actors.frontend.table import Arguments, Call, Effect, tool
from castoff.actors.frontend.tools.common import Reply
from castoff.engraving.score.defaults import Value
from castoff.engraving.style import catalogue


class ListArguments(Arguments, frozen=True, kw_only=True):
    query: Annotated[str | None, Meta(description="Words in the name or description")] = None
    category: Annotated[str | None, Meta(description="One of the reply's categories")] = None
    offset: Annotated[int, Meta(ge=0, description="Skip this many")] = 0


class StyleKey(Reply, frozen=True, kw_only=True):
    key: str
    type: str
    unit: str | None
    default: Value
    description: str | None
    # For a numbered choice, the words that stand for 0, 1 and so on.
    names: list[str] | UnsetType = UNSET


class StyleKeys(Reply, frozen=True, kw_only=True):
    keys: list[StyleKey]
    total: int
    categories: list[str]


@tool("Find style keys", Effect.READS, more={"keys": "offset, or a narrower query"})
async def style_list(call: Call, args: ListArguments) -> StyleKeys:
    """MuseScore's style keys, with type, unit and default. With no arguments, the 60 that matter
    most to layout. `category` lists one group, and `query` searches all 1,972 names and
    descriptions. A numbered choice has `names`, for 0, 1 and so on.
    """
    found = catalogue.search(args.query, args.category)
    return StyleKeys(
        keys=[
            StyleKey(
                key=key.name,
                type=key.type,
                unit=key.unit,
                default=catalogue.to_value(key, key.default),
                description=key.description,
                names=list(key.names) or UNSET,
            )
            for key in found[args.offset :]
        ],
        total=len(found),
        categories=list(catalogue.CATEGORIES),
    )
