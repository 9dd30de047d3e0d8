"""The tool `layout_reset`."""

from collections import Counter
from typing import Annotated

from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import (
    EditSummary,
    InBackground,
    RangeArguments,
    edit,
    fields,
)
from castoff.actors.support.threads import compute
from castoff.engraving.cleaning.reset import EVERYTHING, What, reset
from castoff.engraving.drafts.changes import Change


class ResetArguments(RangeArguments, frozen=True, kw_only=True):
    what: Annotated[
        Annotated[list[What], Meta(min_length=1)] | None,
        Meta(description="The kinds of formatting to reset. Leave out for all"),
    ] = None
    background: InBackground = False


class Reset(EditSummary, frozen=True, kw_only=True):
    # How many of each kind `did` has, since it is often cut.
    counts: dict[str, int]
    did: list[Change]


@tool("Hand formatting back to the style", Effect.SETS)
async def layout_reset(call: Call, args: ResetArguments) -> Reset:
    """Clean up a score imported from Finale, Sibelius or Dorico, or one dragged about by hand, in
    the whole or `from` one measure `to` another. `fonts` takes faces and sizes off each text, and
    on the whole score returns the style's to MuseScore's; italic, bold and symbols stay. `offsets`
    and `sides` restore automatic placement, but a side that tells voices or hands apart stays.
    `breaks` keeps sections and a movement's own page. `titles` rebuilds the title block, hides old
    page numbers and running heads, and removes empty frames. `offsets` and `titles` show a doubled
    text once. No note, stem or beam is touched. Apply any house style after this, then
    layout_balance with `own_lines`, and layout_fix.
    """
    what = args.what or EVERYTHING
    edited = await edit(call, args, lambda draft: reset(draft, what, args.first, args.last))
    did = await compute(edited.did)
    return Reset(**fields(edited.summary), counts=Counter(each.what for each in did), did=did)
