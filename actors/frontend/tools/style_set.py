"""The tool `style_set`."""

from typing import Annotated, Any

from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import (
    EditArguments,
    EditSummary,
    Summary,
    edit,
    fields,
    summarise,
)
from castoff.engraving import words
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.plan import Outcome, Plan
from castoff.engraving.style import checking
from castoff.engraving.summary import Seen, see


class SetArguments(EditArguments, frozen=True, kw_only=True):
    values: Annotated[dict[str, Any], Meta(min_length=1, description='Such as {"spatium": 1.6}')]


class StyleSet(EditSummary, frozen=True, kw_only=True):
    before: Summary


@tool("Set style values", Effect.SETS, more={"before.systems": "score_compare"})
async def style_set(call: Call, args: SetArguments) -> StyleSet:
    """Set style values, as one version. BOOL is true or false, POINT is {x, y}, COLOR is
    {r, g, b, a}, and an ENUM takes a name ("above") or its number. Page sizes are in inches,
    spatium (the staff size) in mm, and other lengths in staff spaces. Returns the pages and systems
    before and after, and warns of a key that can have no effect. Find keys with style_list. To meet
    a page count, prefer layout_fit_pages.
    """

    def plan(draft: Draft) -> Plan[Outcome[Seen]]:
        styled, warnings = checking.set_values(draft, args.values)
        did = "style " + words.listing(f"{k}={v!s:.30}" for k, v in args.values.items())
        return Outcome(styled, did, (yield from see(draft)), warnings[:12])

    edited = await edit(call, args, plan)
    before = summarise(edited.result, args.score_id, edited.before.version, [])
    return StyleSet(**fields(edited.summary), before=before)
