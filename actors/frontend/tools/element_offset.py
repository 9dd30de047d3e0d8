"""The tool `element_offset`."""

from typing import Annotated, Literal

from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import (
    Count,
    EditArguments,
    EditSummary,
    Measure,
    Reply,
    edit,
    fields,
)
from castoff.actors.frontend.tools.marks import Box, Staff, box_around, box_of
from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.ink.marks import Mark
from castoff.engraving.placing import cue_labels, moving, naming, offsets, picturing
from castoff.engraving.plan import Outcome, Plan

Distance = Annotated[float, Meta(ge=-200, le=200, description="In staff spaces; y is downward")]


class OffsetArguments(EditArguments, frozen=True, kw_only=True):
    id: Annotated[str, Meta(description="From layout_inspect, such as DYNAMIC#3")] | None = None
    type: Annotated[str, Meta(description="With measure, in place of id")] | None = None
    measure: Measure | None = None
    staff: Staff | None = None
    nth: Annotated[Count, Meta(description="Top staff first, then left to right")] | None = None
    dx: Distance | None = None
    dy: Distance | None = None
    mode: Literal["relative", "absolute"] = "relative"
    autoplace: bool | None = None


class Travel(Reply, frozen=True, kw_only=True):
    dx: float | None
    dy: float


class Offset(EditSummary, frozen=True, kw_only=True):
    id: str
    page: int
    rect_before: Box
    rect_after: Box
    moved: Travel
    autoplace: bool
    # Those that type and measure fit as well, when no nth chose between them.
    others: list[str]


def _chosen(draft: Draft, args: OffsetArguments) -> Plan[tuple[list[Mark], list[Mark]]]:
    """Find the marks to move, and any others that the arguments fit as well."""
    if args.id is not None and {args.type, args.measure, args.staff, args.nth} == {None}:
        return (yield from naming.by_name(draft, args.id)), []
    if args.id is None and args.type is not None and args.measure is not None:
        marks = yield from naming.all_by_place(draft, args.type, args.measure, args.staff, args.nth)
        return ([marks[args.nth - 1]], []) if args.nth else (marks[:1], marks[1:])
    raise InvalidArgument(
        "Send either id alone, or type and measure (with staff and nth if needed)."
    )


def _doubt(taken: Mark, others: list[Mark]) -> str:
    listed = words.listing(f"{nth} {naming.describe(mark)}" for nth, mark in enumerate(others, 2))
    return (
        f"{len(others) + 1} match, and the first was taken: {naming.describe(taken)}. "
        f"For another, score_undo and send its id or nth: {listed}."
    )


async def _move_picture(call: Call, args: OffsetArguments, name: str) -> Offset:
    absolute = args.mode == "absolute"
    edited = await edit(
        call, args, lambda draft: picturing.move(draft, name, args.dx, args.dy, absolute=absolute)
    )
    before, after = edited.result
    dx, dy = (round(after.rect[axis] - before.rect[axis], 2) + 0.0 for axis in (0, 1))
    return Offset(
        **fields(edited.summary),
        id=after.id,
        page=after.page,
        rect_before=box_around(before.rect),
        rect_after=box_around(after.rect),
        moved=Travel(dx=dx, dy=dy),
        autoplace=False,
        others=[],
    )


async def _move_cue_label(call: Call, args: OffsetArguments) -> Offset:
    automatic = (args.dx, args.dy) == (None, None)
    if bool(args.autoplace) != automatic:
        raise InvalidArgument("Send a cue's label dx or dy, or else autoplace true to put it back.")

    def plan(draft: Draft) -> Plan[Outcome[tuple[cue_labels.Label, cue_labels.Label]]]:
        cue = cue_labels.cue_named(draft, args.id, args.measure)
        return cue_labels.move(draft, cue, args.dx, args.dy, absolute=args.mode == "absolute")

    edited = await edit(call, args, plan)
    before, after = edited.result
    return Offset(
        **fields(edited.summary),
        id=after.id,
        page=after.page,
        rect_before=box_around(before.rect),
        rect_after=box_around(after.rect),
        moved=Travel(dx=round(after.x - before.x, 2) + 0.0, dy=round(after.y - before.y, 2) + 0.0),
        autoplace=automatic,
        others=[],
    )


@tool("Move an element", Effect.CHANGES)
async def element_offset(call: Call, args: OffsetArguments) -> Offset:
    """Move one element, named by `id` or by `type` and `measure`. `relative` moves it by `dx` and
    `dy` from where it is drawn; `absolute` sets its stored offset, which replaces the style's. A
    line's id without a segment moves all its segments. With `autoplace` true MuseScore may push it
    back, and a warning says so; with false it lands exactly. Left out, a relative move lands
    exactly and keeps what automatic placement it can. `rectAfter` is where it really is, and
    `moved` how far it went from its own staff, which may itself have moved. A cue's label is
    type CUE.
    """
    if (args.dx, args.dy, args.autoplace) == (None, None, None):
        raise InvalidArgument("Send dx, dy or autoplace.")
    if args.id is not None and picturing.is_id(args.id):
        return await _move_picture(call, args, args.id)
    if cue_labels.is_meant(args.id or args.type):
        return await _move_cue_label(call, args)

    def plan(draft: Draft) -> Plan[Outcome[tuple[moving.Moved, moving.Moved, list[Mark]]]]:
        marks, others = yield from _chosen(draft, args)
        absolute = args.mode == "absolute"
        done = yield from moving.move(
            draft, marks, args.dx, args.dy, absolute=absolute, autoplace=args.autoplace
        )
        doubt = [Caution("assumed", _doubt(marks[0], others))] if others else []
        return Outcome(done.draft, done.did, (*done.result, others), [*doubt, *done.warnings])

    edited = await edit(call, args, plan)
    was, now, others = edited.result
    before, after = was.marks[0], now.marks[0]
    dx, dy = offsets.travel(before, after)
    return Offset(
        **fields(edited.summary),
        id=after.id,
        page=after.page,
        rect_before=box_of(before),
        rect_after=box_of(after),
        moved=Travel(dx=None if dx is None else round(dx, 2) + 0.0, dy=round(dy, 2) + 0.0),
        autoplace=offsets.is_autoplaced(now.draft, after),
        others=[mark.id for mark in others],
    )
