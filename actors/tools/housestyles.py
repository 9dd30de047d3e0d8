"""Applying a house style."""

from typing import Annotated

import trio
from msgspec import Meta

from castoff.actors import paths
from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.score.actor import Proposal
from castoff.actors.threads import compute
from castoff.actors.tools.common import (
    EditArguments,
    EditSummary,
    Reply,
    edit_score,
    fields,
    part_name,
)
from castoff.engraving import catalogue, housestyle, presets
from castoff.engraving.draft import Draft
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.plan import InTime, LayOut, Plan, Together, ask
from castoff.engraving.score import Score

_PRESETS = "; ".join(f"{name}: {preset.description}" for name, preset in presets.presets().items())


class ApplyArguments(EditArguments, frozen=True, kw_only=True):
    preset: Annotated[str | None, Meta(description=_PRESETS)] = None
    path: Annotated[str | None, Meta(description="An .mss file, from any MuseScore")] = None
    all_parts: Annotated[bool, Meta(description="Every part, and not the full score")] = False


class StyledPart(Reply, frozen=True, kw_only=True):
    name: str | None
    page_count: int | None  # None if there was no time to lay it out


class StyleApplied(EditSummary, frozen=True, kw_only=True):
    changed_keys: int
    unknown_keys: list[str]
    ignored_keys: list[str]
    parts: list[StyledPart]


def _changed_keys(before: Draft, after: Draft) -> set[str]:
    names = {name for kind, name, _ in (*before.edits, *after.edits) if kind == "style"}
    keys = map(str, names)
    return {key for key in keys if not catalogue.same(before.raw_style(key), after.raw_style(key))}


def _page_counts(parts: list[Draft]) -> Plan[list[StyledPart]]:
    layouts = yield from ask(Together([InTime(LayOut(part, fresh=False)) for part in parts]))
    return [
        StyledPart(name=part_name(part), page_count=layout.page_count if layout else None)
        for part, layout in zip(parts, layouts, strict=True)
    ]


@tool(
    "Apply a house style",
    Effect.SETS,
    more={"unknownKeys": "style_list to check each", "parts": "layout_page_turns"},
)
async def style_apply(call: Call, args: ApplyArguments) -> StyleApplied:
    """Apply a house style as one version: a `preset` (part_a4, part_letter, concert_score,
    choral_octavo, lead_sheet, large_print, tablet), or the .mss file at `path`, from any version of
    MuseScore. It goes to the full score, to `part`, or with `all_parts` to every part and not the
    score. Keys that the style does not name stay as they are, as do breaks: follow with
    layout_balance. Lists the file's keys that are unknown, and those ignored as outdated or not a
    matter of layout (concertPitch).
    """
    if (args.preset is None) == (args.path is None):
        raise InvalidArgument(
            f"Send either path (an .mss file) or preset: {', '.join(presets.presets())}."
        )
    if args.all_parts and args.part is not None:
        raise InvalidArgument("Send part or all_parts, not both.")
    sheet, name, preset = housestyle.Sheet([], [], []), args.preset, None
    if args.path is None:
        preset = presets.preset(args.preset or "")
    else:
        path = paths.user_path(args.path)
        data = await trio.to_thread.run_sync(paths.read_file, path)
        sheet, name = await compute(housestyle.read_sheet, data), path.name

    def plan(score: Score) -> Plan[tuple[Proposal[tuple[int, list[StyledPart]]], list[str]]]:
        changed: set[str] = set()
        warnings: list[str] = []
        for draft in score.several(None) if args.all_parts else [score.draft(args.part)]:
            styled = housestyle.restyled(draft, preset.edits_for(draft) if preset else sheet.edits)
            changed |= _changed_keys(draft, styled)
            warnings += housestyle.cautions(draft, styled)
            score = score.with_draft(styled)
        parts = yield from _page_counts(list(score.parts) if args.all_parts else [])
        whom = "all parts" if args.all_parts else score.draft(args.part).document.name
        return Proposal(score, f"style {name} for {whom}", (len(changed), parts)), warnings

    shown = 1 if args.all_parts else args.part
    edited = await edit_score(call, args.score_id, args.expected_version, shown, plan)
    return StyleApplied(
        **fields(edited.summary),
        changed_keys=edited.result[0],
        unknown_keys=sheet.unknown,
        ignored_keys=sheet.ignored,
        parts=edited.result[1],
    )
