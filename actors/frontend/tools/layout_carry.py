"""The tool `layout_carry`."""

from functools import partial
from typing import Annotated

import trio
from msgspec import Meta

from castoff.actors.engraver.actor import GetPdf
from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import (
    EditSummary,
    ExpectedVersion,
    InBackground,
    Reply,
    ScoreArguments,
    edit_score,
    fields,
)
from castoff.actors.score.actor import Look
from castoff.actors.score.records import when_parts_were_made
from castoff.actors.support import pdf
from castoff.actors.support.threads import compute, in_lanes
from castoff.engraving.cautions import Caution
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.revising.revision import Carried, Earlier, carry

_LATE = Caution(
    "unfinished",
    "There was no time to compare every part's pages. Send the same call with background.",
)


class CarryArguments(ScoreArguments, frozen=True, kw_only=True):
    from_score_id: Annotated[str, Meta(description="The earlier score, as it was laid out")]
    expected_version: ExpectedVersion = None
    background: InBackground = False


class ChangedPart(Reply, frozen=True, kw_only=True):
    # Both are null for the full score.
    part: int | None
    name: str | None
    # Null where there was no time to compare them.
    pages: list[int] | None


class NotCarried(Reply, frozen=True, kw_only=True):
    part: int | None
    measure: int
    kind: str
    reason: str


class LayoutCarried(EditSummary, frozen=True, kw_only=True):
    changed_parts: list[ChangedPart]
    not_carried: list[NotCarried]


async def _earlier(call: Call, score_id: str) -> Earlier:
    snapshot = await call.services.ask_score(score_id, Look())
    if (copied := when_parts_were_made(snapshot.past)) is None:
        return Earlier(snapshot.score)
    return Earlier(
        snapshot.score, (await call.services.ask_score(score_id, Look(copied))).score.full
    )


@tool(
    "Carry a layout to a revision",
    Effect.SETS,
    more=dict.fromkeys(("notCarried", "changedParts", "warnings"), "score_compare"),
)
async def layout_carry(call: Call, args: CarryArguments) -> LayoutCarried:
    """Give a revised score the layout of the earlier one, with its parts: style, breaks, offsets,
    names and cues. Parts are matched by instrument, and measures by their notes, through inserted
    and deleted ones. Only systems whose music changed are recast. `changedParts` has the pages
    that differ from the earlier ones: run layout_fix on those, and print them again.
    """
    if args.score_id == args.from_score_id:
        raise InvalidArgument("from_score_id is the earlier score. score_open the revision too.")
    planner = partial(carry, await _earlier(call, args.from_score_id))
    edited = await edit_score(
        call, args.score_id, args.expected_version, None, planner, searches=True
    )
    each, score = edited.result, edited.after.score
    places = {draft.document.id: at or None for at, draft in enumerate(score.drafts)}
    pages: dict[str, list[int]] = {}

    async def compare(one: Carried) -> None:
        old = await call.services.engraver.ask(GetPdf(one.old)) if one.old else None
        new = await call.services.engraver.ask(GetPdf(one.draft))
        prints = [await compute(pdf.prints, each) for each in (old or b"", new)]
        pages[one.draft.document.id] = pdf.differing(*prints)

    with trio.move_on_at(call.deadline):
        await in_lanes(compare, each, call.services.oracles.lanes)
    summary = fields(edited.summary)
    summary["warnings"] += [_LATE] * (len(pages) < len(each))
    return LayoutCarried(
        **summary,
        changed_parts=[
            ChangedPart(part=places[name], name=one.draft.part_name, pages=pages.get(name))
            for one in each
            if pages.get(name := one.draft.document.id) != []
        ],
        not_carried=[
            NotCarried(
                part=places[one.draft.document.id],
                measure=skipped.measure,
                kind=skipped.kind,
                reason=skipped.reason,
            )
            for one in each
            for skipped in one.skipped
        ],
    )
