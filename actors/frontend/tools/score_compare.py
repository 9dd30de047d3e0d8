"""The tool `score_compare`."""

from typing import Annotated

import msgspec
from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import (
    PartArguments,
    Range,
    Reply,
    ScoreReply,
    SystemSpan,
    Version,
    look,
    run,
    system_spans,
)
from castoff.actors.render import Differ
from castoff.engraving.drafts import compare
from castoff.engraving.layout import EngineInfo
from castoff.engraving.summary import Seen, see

_LISTS = ("systems.added", "systems.removed", "locks.added", "locks.removed")


class CompareArguments(PartArguments, frozen=True, kw_only=True):
    old: Annotated[Version | None, Meta(description="Default: the version before `to`")] = (
        msgspec.field(name="from", default=None)
    )
    new: Annotated[Version | None, Meta(description="Default: the current version")] = (
        msgspec.field(name="to", default=None)
    )
    dpi: Annotated[int, Meta(ge=30, le=200, description="For the pixel comparison")] = 50
    offset: Annotated[int, Meta(ge=0, description="Skip this many of each list")] = 0


class SystemChanges(Reply, frozen=True, kw_only=True):
    added: list[SystemSpan]
    removed: list[SystemSpan]


class LockChanges(Reply, frozen=True, kw_only=True):
    added: list[Range]
    removed: list[Range]


class PagePixels(Reply, frozen=True, kw_only=True):
    page: int
    changed: float


class Compared(ScoreReply, frozen=True, kw_only=True):
    old: int = msgspec.field(name="from")
    new: int = msgspec.field(name="to")
    engine: EngineInfo
    equal: bool
    pages: compare.Changed[int]
    systems: SystemChanges
    breaks: list[compare.BreakChange]
    locks: LockChanges
    stretch: list[compare.StretchChange]
    offsets: list[compare.OffsetChange]
    settings: list[compare.SettingChange]
    marks: list[compare.MarkChange]
    style: list[compare.StyleChange]
    pixels: list[PagePixels]


def _systems_only_in(a: Seen, b: Seen) -> list[SystemSpan]:
    others = set(system_spans(b.layout))
    return [system for system in system_spans(a.layout) if system not in others]


def _locks_only_in(a: Seen, b: Seen) -> list[Range]:
    return [
        Range(first=x, last=y) for x, y in sorted(a.draft.locks.items() - b.draft.locks.items())
    ]


@tool(
    "Compare two versions",
    Effect.READS,
    more=dict.fromkeys(
        (*_LISTS, "breaks", "stretch", "offsets", "settings", "marks", "style", "pixels"), "offset"
    ),
)
async def score_compare(call: Call, args: CompareArguments) -> Compared:
    """What changed between two versions, by default the previous and the current one: page count,
    systems, breaks, locks, stretch, element offsets, other `settings` of elements and frames, marks
    added to a part, style, and the share (0 to 1) of each page's pixels. A page that only one
    version has counts as wholly changed.
    """
    later, new = await look(call, args, args.new)
    previous = later.past[-1].parent if later.past else 0
    earlier, old = await look(call, args, previous if args.old is None else args.old)
    a, b = await run(call, see(old)), await run(call, see(new))
    counts, equal, skip = (
        (a.layout.page_count, b.layout.page_count),
        old.key == new.key,
        args.offset,
    )
    pixels = []
    for page in range(1 + skip, max(counts) + 1):
        share = float(page > min(counts))
        if not equal and not share:
            share = await call.services.render.ask(Differ(old, new, page, args.dpi))
        pixels.append(PagePixels(page=page, changed=round(share, 6)))
    return Compared(
        score_id=args.score_id,
        old=earlier.version,
        new=later.version,
        engine=b.engine,
        equal=equal,
        pages=compare.Changed(*counts),
        systems=SystemChanges(
            added=_systems_only_in(b, a)[skip:], removed=_systems_only_in(a, b)[skip:]
        ),
        breaks=compare.breaks(old, new)[skip:],
        locks=LockChanges(added=_locks_only_in(b, a)[skip:], removed=_locks_only_in(a, b)[skip:]),
        stretch=compare.stretch(old, new)[skip:],
        offsets=compare.offsets(old, new)[skip:],
        settings=compare.settings(old, new)[skip:],
        marks=compare.marks(old, new)[skip:],
        style=compare.style(old, new)[skip:],
        pixels=pixels,
    )
