"""The tool `layout_copy`."""

from dataclasses import asdict
from functools import partial
from typing import Annotated

from msgspec import Meta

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
from castoff.engraving.parts import copying


class CopyArguments(ScoreArguments, frozen=True, kw_only=True):
    from_part: Annotated[str | int, Meta(description="A part's name, or its position from 1")]
    to_parts: Annotated[list[str | int], Meta(min_length=1, description="Names or positions")]
    style: Annotated[bool, Meta(description="Carry the page, staff size and style too")] = True
    expected_version: ExpectedVersion = None
    background: InBackground = False


class CopiedTo(Reply, frozen=True, kw_only=True):
    name: str | None
    position: int | None
    page_count: int


class NotCarried(Reply, frozen=True, kw_only=True):
    part: int | None
    measure: int
    kind: str
    reason: str
    # Its id in from_part, where it is a mark.
    element: str | None


class LayoutCopied(EditSummary, frozen=True, kw_only=True):
    parts: list[CopiedTo]
    not_carried: list[NotCarried]


@tool(
    "Copy a part's layout",
    Effect.SETS,
    more={"notCarried": "fewer to_parts", "parts": "fewer to_parts", "warnings": "fewer to_parts"},
)
async def layout_copy(call: Call, args: CopyArguments) -> LayoutCopied:
    """Give other parts the line breaks, page breaks and locks of `from_part` in place of their own,
    and its style unless `style` is false. Stretch is carried where the rhythm is the same, and a
    mark's offset or side where the notes are too. notCarried lists the rest, and any break that
    falls inside another part's multimeasure rest. The summary is that of the first of `to_parts`.
    Copied page breaks may turn badly for another player: check with layout_page_turns.
    """

    plan = partial(
        copying.copy_to_parts,
        from_part=args.from_part,
        to_parts=args.to_parts,
        with_style=args.style,
    )
    edited = await edit_score(
        call,
        args.score_id,
        args.expected_version,
        args.to_parts[0],
        plan,
        touches=lambda score: score.several([args.from_part, *args.to_parts]),
    )
    copies = [(edited.before.score.position(copy.draft), copy) for copy in edited.result]
    return LayoutCopied(
        **fields(edited.summary),
        parts=[
            CopiedTo(name=copy.draft.part_name, position=at, page_count=copy.layout.page_count)
            for at, copy in copies
        ],
        not_carried=[
            NotCarried(part=at, **asdict(skip)) for at, copy in copies for skip in copy.skipped
        ],
    )
