"""The tool `style_apply`."""

from functools import partial
from typing import Annotated

import trio
from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import (
    EditArguments,
    EditSummary,
    Reply,
    edit_score,
    fields,
)
from castoff.actors.support import paths
from castoff.actors.support.threads import compute
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.parts.restyling import restyle
from castoff.engraving.score.edits import SetStyle
from castoff.engraving.style import papers, presets, sheets

_PRESETS = "; ".join(f"{name}: {preset.description}" for name, preset in presets.presets().items())


class ApplyArguments(EditArguments, frozen=True, kw_only=True):
    preset: Annotated[str | None, Meta(description=_PRESETS)] = None
    path: Annotated[str | None, Meta(description="An .mss file, from any MuseScore")] = None
    paper: Annotated[str | None, Meta(description=", ".join(papers.PAPERS))] = None
    landscape: bool | None = None
    all_parts: Annotated[bool, Meta(description="Every part, and not the full score")] = False


class StyledPart(Reply, frozen=True, kw_only=True):
    name: str | None
    page_count: int | None  # None if there was no time to lay it out


class StyleApplied(EditSummary, frozen=True, kw_only=True):
    changed_keys: int
    unknown_keys: list[str]
    ignored_keys: list[str]
    parts: list[StyledPart]


@tool(
    "Apply a house style",
    Effect.SETS,
    more={"unknownKeys": "style_list to check each", "parts": "layout_page_turns"},
)
async def style_apply(call: Call, args: ApplyArguments) -> StyleApplied:
    """Apply a house style as one version: a `preset` (part_a4, part_letter, part_9x12,
    concert_score, choral_octavo, lead_sheet, large_print, tablet, tablet_11, flip_folder), or the
    .mss file at `path`, from any MuseScore or score_save. `paper` and `landscape` replace its page,
    or alone change only the page, keeping the margins and the style. It goes to the full score, to
    `part`, or with `all_parts` to every part and not the score. Keys that the style does not name
    stay as they are, as do breaks: follow with layout_balance. Lists the file's keys that are
    unknown, and those ignored as outdated or not a matter of layout (concertPitch).
    """
    new_page = args.paper is not None or args.landscape is not None
    if [args.preset, args.path].count(None) not in (1, 1 + new_page):
        raise InvalidArgument(
            f"Send either path (an .mss file) or preset: {', '.join(presets.presets())}. "
            "Or send paper alone."
        )
    if args.all_parts and args.part is not None:
        raise InvalidArgument("Send part or all_parts, not both.")
    sheet, name = sheets.StyleSheet([], [], []), args.preset
    preset = None if args.preset is None else presets.preset(args.preset)
    if args.path is not None:
        path = paths.user_path(args.path)
        data = await trio.to_thread.run_sync(paths.read_file, path)
        sheet, name = await compute(sheets.read_style_sheet, data), path.name

    def edits_for(draft: Draft) -> list[SetStyle]:
        edits = preset.edits_for(draft) if preset else sheet.edits
        if not new_page:
            return edits
        return [*edits, *papers.on_paper(draft.edited(edits), args.paper, args.landscape)]

    turned = {None: None, True: "landscape", False: "upright"}[args.landscape]
    name = " ".join(filter(None, (name, args.paper, turned)))
    plan = partial(
        restyle, name=name, edits_for=edits_for, part=args.part, all_parts=args.all_parts
    )
    shown = 1 if args.all_parts else args.part
    edited = await edit_score(
        call,
        args.score_id,
        args.expected_version,
        shown,
        plan,
        touches=lambda score: score.several(None) if args.all_parts else [score.draft(args.part)],
        searches=args.all_parts,
    )
    return StyleApplied(
        **fields(edited.summary),
        changed_keys=len(edited.result.changed_keys),
        unknown_keys=sheet.unknown,
        ignored_keys=sheet.ignored,
        parts=[StyledPart(name=part.part_name, page_count=n) for part, n in edited.result.parts],
    )
