"""Finding, reading and setting style values."""

from typing import Annotated, Any

from msgspec import Meta

from castoff.actors.frontend.table import Arguments, Call, Effect, tool
from castoff.actors.tools.common import (
    EditArguments,
    EditSummary,
    PartArguments,
    Reply,
    ScoreReply,
    Seen,
    Summary,
    edit,
    fields,
    look,
    see,
)
from castoff.engraving import catalogue, style, words
from castoff.engraving.draft import Draft
from castoff.engraving.plan import Outcome, Plan

MAX_KEYS = 150


class ListArguments(Arguments, frozen=True, kw_only=True):
    query: Annotated[str | None, Meta(description="Words in the name or description")] = None
    category: Annotated[str | None, Meta(description="One of the reply's categories")] = None
    offset: Annotated[int, Meta(ge=0, description="Skip this many")] = 0


class StyleKey(Reply, frozen=True, kw_only=True):
    key: str
    type: str
    unit: str | None
    default: catalogue.Value
    description: str | None


class StyleKeys(Reply, frozen=True, kw_only=True):
    keys: list[StyleKey]
    total: int
    categories: list[str]


@tool("Find style keys", Effect.READS, more={"keys": "offset, or a narrower query"})
async def style_list(call: Call, args: ListArguments) -> StyleKeys:
    """MuseScore's style keys, with type, unit and default. With no arguments, the 60 that matter
    most to layout. `category` lists one group, and `query` searches all 1,972 names and
    descriptions.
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
            )
            for key in found[args.offset :]
        ],
        total=len(found),
        categories=list(catalogue.CATEGORIES),
    )


class GetArguments(PartArguments, frozen=True, kw_only=True):
    keys: Annotated[list[str], Meta(min_length=1, max_length=MAX_KEYS)]


class StyleValues(ScoreReply, frozen=True, kw_only=True):
    version: int
    values: dict[str, catalogue.Value]


@tool("Read style values", Effect.READS)
async def style_get(call: Call, args: GetArguments) -> StyleValues:
    """The score's values for these style keys, or the default where it names none. Page sizes are
    in inches, spatium in mm, and other lengths in staff spaces.
    """
    snapshot, draft = await look(call, args)
    values = {k: catalogue.to_value(catalogue.look_up(k), draft.raw_style(k)) for k in args.keys}
    return StyleValues(score_id=args.score_id, version=snapshot.version, values=values)


class SetArguments(EditArguments, frozen=True, kw_only=True):
    values: Annotated[dict[str, Any], Meta(min_length=1, description='Such as {"spatium": 1.6}')]


class StyleSet(EditSummary, frozen=True, kw_only=True):
    before: Summary


@tool("Set style values", Effect.SETS, more={"before.systems": "score_compare"})
async def style_set(call: Call, args: SetArguments) -> StyleSet:
    """Set style values, as one version. Each is checked by its type: BOOL is true or false, POINT
    is {x, y}, COLOR is {r, g, b, a}. Page sizes are in inches, spatium (the staff size) in mm, and
    other lengths in staff spaces. Returns the pages and systems before and after, and warns of a
    key that can have no effect. Find keys with style_list. To meet a page count, prefer
    layout_fit_pages.
    """

    def plan(draft: Draft) -> Plan[Outcome[Seen]]:
        styled, warnings = style.set_values(draft, args.values)
        did = "style " + words.listing(f"{k}={v!s:.30}" for k, v in args.values.items())
        return Outcome(styled, did, (yield from see(draft)), warnings[:12])

    edited = await edit(call, args, plan)
    before = edited.result.summary(args.score_id, edited.before.version, [])
    return StyleSet(**fields(edited.summary), before=before)
