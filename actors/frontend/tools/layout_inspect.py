"""The tool `layout_inspect`."""

from collections.abc import Iterator
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import (
    InBackground,
    Measure,
    PartArguments,
    Reply,
    ScoreReply,
    SystemSpan,
    look,
    search,
)
from castoff.actors.frontend.tools.marks import Box, Staff, box_around, box_of
from castoff.actors.support.threads import compute
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.ink.marks import Mark
from castoff.engraving.ink.sheet import Collision, Sheet
from castoff.engraving.layout import EngineInfo, System
from castoff.engraving.placing import naming, picturing
from castoff.engraving.proof.page.inspection import Inspection, Scope, Wanted, inspect

MOST_UNMATCHED_IDS = 20
_BREAKS = ("section", "page", "line", "nobreak")
_NARROWER = "layout_inspect with page, measure_from and measure_to, types or staff"

Direction = Literal["up", "down"]


class SystemInfo(SystemSpan, frozen=True, kw_only=True):
    fullness: float | None


class MeasureInfo(Reply, frozen=True, kw_only=True):
    index: int
    no: int
    # The measures of a multimeasure rest share its width, which is given for the first.
    width: float | None
    stretch: float
    break_: str | None = msgspec.field(name="break")
    breaks: list[str]


class ElementInfo(Reply, frozen=True, kw_only=True):
    id: str
    type: str
    measure: int
    staff: int | None
    page: int
    rect: Box
    text: str | None
    # Of a text in a frame: title, subtitle, composer, lyricist, translator or part_name.
    role: str | msgspec.UnsetType = msgspec.UNSET


class Side(Reply, frozen=True, kw_only=True):
    type: str
    id: str | None


class Alternative(Reply, frozen=True, kw_only=True):
    suggested_dy: float
    direction: Direction


class Movable(Reply, frozen=True, kw_only=True):
    id: str
    suggested_dy: float | None
    direction: Direction | None
    alternatives: list[Alternative]
    instead_dx: float | None


class OverlapInfo(Reply, frozen=True, kw_only=True):
    a: Side
    b: Side
    page: int
    measure: int
    movable: list[Movable]


class InspectArguments(PartArguments, frozen=True, kw_only=True):
    measure_from: Measure | None = None
    measure_to: Measure | None = None
    page: int | None = None
    types: Annotated[list[str], Meta(max_length=64, description="Such as DYNAMIC")] | None = None
    staff: Staff | None = None
    svg_overlaps: Annotated[
        bool, Meta(description="False leaves out collisions with notes, stems and staff lines")
    ] = True
    background: InBackground = False


class Inspected(ScoreReply, frozen=True, kw_only=True):
    version: int
    part: str | None
    engine: EngineInfo
    page_count: int
    systems: list[SystemInfo]
    measures: list[MeasureInfo]
    elements: list[ElementInfo]
    overlaps: list[OverlapInfo]
    unmatched: int
    unmatched_ids: list[str]
    warnings: list[Caution]


def _measures(draft: Draft, system: System, scope: Scope) -> Iterator[MeasureInfo]:
    for box in system.boxes:
        for index in range(max(box.first, scope.first), min(box.last, scope.last) + 1):
            yield MeasureInfo(
                index=index,
                no=draft.outline.measures[index - 1].no,
                width=round(box.w, 2) if index == box.first else None,
                stretch=draft.stretch(index),
                break_=next((kind for kind in _BREAKS if kind in draft.breaks(index)), None),
                breaks=[kind for kind in _BREAKS if kind in draft.breaks(index)],
            )


def _element(mark: Mark) -> ElementInfo:
    return ElementInfo(
        id=mark.id,
        type=mark.type,
        measure=mark.measure,
        staff=mark.element.staff if mark.staff else None,
        page=mark.page,
        rect=box_of(mark),
        text=mark.element.text,
        role=naming.role_of(mark.element) or msgspec.UNSET,
    )


def _picture(drawn: picturing.Drawn) -> ElementInfo:
    return ElementInfo(
        id=drawn.id,
        type=picturing.TYPE,
        measure=drawn.measure,
        staff=None,
        page=drawn.page,
        rect=box_around(drawn.rect),
        text=None,
    )


def _movable(sheet: Sheet, name: str) -> Movable:
    escapes = sheet.escapes[name]
    ways = [
        Alternative(suggested_dy=dy, direction="up" if dy < 0 else "down")
        for dy in escapes.vertical
    ]
    return Movable(
        id=name,
        suggested_dy=ways[0].suggested_dy if ways else None,
        direction=ways[0].direction if ways else None,
        alternatives=ways[1:],
        instead_dx=escapes.sideways,
    )


def _overlap(sheet: Sheet, collision: Collision) -> OverlapInfo:
    return OverlapInfo(
        a=Side(type=collision.a.type, id=collision.a.id),
        b=Side(type=collision.other, id=collision.b.id if collision.b else None),
        page=sheet.page,
        measure=collision.measure,
        movable=[_movable(sheet, name) for name in collision.ids],
    )


def _reply(
    draft: Draft, seen: Inspection, score_id: str, version: int, with_music: bool
) -> Inspected:
    scope, layout, sheets, fullness = seen.scope, seen.layout, seen.sheets, seen.fullness
    systems = [s for s in layout.systems if scope.has_system(s)]
    return Inspected(
        score_id=score_id,
        version=version,
        part=draft.part_name,
        engine=seen.engine,
        page_count=layout.page_count,
        systems=[
            SystemInfo(
                page=s.page,
                first=s.first,
                last=s.last,
                fullness=round(fullness[s.first], 2) if s.first in fullness else None,
            )
            for s in systems
        ],
        measures=[measure for s in systems for measure in _measures(draft, s, scope)],
        elements=[_element(m) for s in sheets for m in s.marks.values() if scope.has_mark(m)]
        + [*map(_picture, seen.pictures)],
        overlaps=[
            _overlap(sheet, collision)
            for sheet in sheets
            for collision in sheet.collisions
            if scope.has_collision(collision) and (with_music or collision.b)
        ],
        unmatched=len(seen.unmatched),
        unmatched_ids=seen.unmatched[:MOST_UNMATCHED_IDS],
        warnings=seen.warnings,
    )


@tool(
    "Inspect the layout",
    Effect.READS,
    more=dict.fromkeys(("systems", "measures", "elements", "overlaps"), _NARROWER),
)
async def layout_inspect(call: Call, args: InspectArguments) -> Inspected:
    """What is drawn where, in the whole score, on a `page` or in a range of measures. Gives systems
    (a fullness above 1 is squeezed), measures, the elements that can be moved (dynamics, hairpins,
    lyrics, slurs, pictures and so on), and overlaps, where ink touches ink. Lengths are in staff
    spaces from the page's top left corner. Each movable side of an overlap has `suggestedDy`, the
    least vertical move that leaves it clear: send it to element_offset as `dy`. `alternatives` has
    the other direction, and `insteadDx` a sideways move that does it alone, which suits a mark on
    a barline. `unmatched` counts visible elements that were not found on the page. To repair many
    overlaps at once, use layout_fix.
    """
    snapshot, draft = await look(call, args)
    wanted = Wanted(args.measure_from, args.measure_to, args.page, args.types, args.staff)
    seen = await search(call, inspect(draft, wanted), draft)
    return await compute(_reply, draft, seen, args.score_id, snapshot.version, args.svg_overlaps)
