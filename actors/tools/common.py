"""Arguments and replies that tools share, and the one way in which they look and edit."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

import msgspec
from msgspec import Meta

from castoff.actors.frontend.table import Arguments, Call
from castoff.actors.score.actor import Change, Look, Proposal, Snapshot
from castoff.actors.score.driver import Driver
from castoff.engraving import words
from castoff.engraving.draft import Draft
from castoff.engraving.layout import EngineInfo, Layout
from castoff.engraving.plan import EngineWarnings, LayOut, Outcome, Plan, WhichEngine, ask
from castoff.engraving.score import Score
from castoff.engraving.settle import settle

R = TypeVar("R")

MAX_NAME = 200
NO_CHANGE = "Nothing changed, so no version was made."

Measure = Annotated[int, Meta(description="A measure's position in the score, from 1")]
Count = Annotated[int, Meta(ge=1, le=1_000_000)]
Version = Annotated[int, Meta(ge=0)]
Part = Annotated[
    str | int | None,
    Meta(description="A part's name, or its position from 1. Leave out for the full score"),
]
ExpectedVersion = Annotated[
    Version | None,
    Meta(description="Refuse unless the score is at this version, so a retry cannot apply twice"),
]


class ScoreArguments(Arguments, frozen=True, kw_only=True):
    score_id: Annotated[str, Meta(description="From score_open or score_list")]


class PartArguments(ScoreArguments, frozen=True, kw_only=True):
    part: Part = None


class EditArguments(PartArguments, frozen=True, kw_only=True):
    expected_version: ExpectedVersion = None


class Reply(msgspec.Struct, frozen=True, kw_only=True, rename="camel"):
    pass


class ScoreReply(Reply, frozen=True, kw_only=True):
    score_id: str = msgspec.field(name="score_id")


class Range(Reply, frozen=True, kw_only=True):
    first: int = msgspec.field(name="from")
    last: int = msgspec.field(name="to")


class SystemSpan(Reply, frozen=True, kw_only=True):
    page: int
    first: int = msgspec.field(name="from")
    last: int = msgspec.field(name="to")


class Summary(ScoreReply, frozen=True, kw_only=True):
    version: int
    part: str | None
    engine: EngineInfo
    page_count: int
    systems: list[SystemSpan]
    spatium_mm: float
    warnings: list[str]


class EditSummary(Summary, frozen=True, kw_only=True):
    changed: bool


def fields(reply: Reply) -> dict[str, Any]:
    """For building a reply that extends this one."""
    return msgspec.structs.asdict(reply)


def system_spans(layout: Layout) -> list[SystemSpan]:
    return [SystemSpan(page=s.page, first=s.first, last=s.last) for s in layout.systems]


def part_name(draft: Draft) -> str | None:
    return draft.document.name[:MAX_NAME] if draft.document.is_part else None


@dataclass(frozen=True)
class Seen:
    """A draft as the engine laid it out."""

    draft: Draft
    layout: Layout
    engine: EngineInfo
    warnings: list[str]

    def summary(self, score_id: str, version: int, warnings: list[str]) -> Summary:
        return Summary(
            score_id=score_id,
            version=version,
            part=part_name(self.draft),
            engine=self.engine,
            page_count=self.layout.page_count,
            systems=system_spans(self.layout),
            spatium_mm=round(self.draft.spatium, 4),
            warnings=list(dict.fromkeys([*warnings, *self.warnings])),
        )


def see(draft: Draft) -> Plan[Seen]:
    layout = yield from ask(LayOut(draft, fresh=False))
    warnings = yield from ask(EngineWarnings(draft))
    if pages := layout.pages_off_paper:
        warnings = [*warnings, f"Staves run off the paper on page {words.listing(pages)}."]
    return Seen(draft, layout, (yield from ask(WhichEngine())), warnings)


async def run(call: Call, plan: Plan[R]) -> R:
    """For a plan that only looks. It keeps no edit waiting."""
    return await Driver(call.services.oracles, call.progress).run(plan)


async def look(
    call: Call, args: PartArguments, version: int | None = None
) -> tuple[Snapshot, Draft]:
    snapshot = await call.services.ask_score(args.score_id, Look(version))

    def read() -> Plan[Draft]:
        yield from ()
        draft = snapshot.score.draft(args.part)
        _ = draft.document.style  # The first use parses the document: do that in the thread.
        return draft

    return snapshot, await run(call, read())


@dataclass(frozen=True)
class Edited(Generic[R]):
    summary: EditSummary
    result: R
    before: Snapshot


async def edit_score(
    call: Call,
    score_id: str,
    expected_version: int | None,
    part: str | int | None,
    planner: Callable[[Score], Plan[tuple[Proposal[R], list[str]]]],
) -> Edited[R]:
    """One version, which may touch several documents. The summary is that of `part`."""

    def plan(snapshot: Snapshot) -> Plan[Proposal[tuple[R, Seen, list[str]]]]:
        proposal, warnings = yield from planner(snapshot.score)
        score = proposal.score
        for old, new in zip(snapshot.score.drafts, proposal.score.drafts, strict=False):
            if old.edits != new.edits:
                settled, more = yield from settle(old, new)
                score, warnings = score.with_draft(settled), warnings + more
        seen = yield from see(score.draft(part))
        return Proposal(score, proposal.did, (proposal.result, seen, warnings), proposal.cast_off)

    done = await call.services.ask_score(score_id, Change(plan, expected_version, call.progress))
    result, seen, warnings = done.result
    changed = done.after.version != done.before.version
    warnings = warnings + done.after.warnings + ([] if changed else [NO_CHANGE])
    summary = seen.summary(score_id, done.after.version, warnings)
    return Edited(EditSummary(**fields(summary), changed=changed), result, done.before)


async def edit(
    call: Call, args: EditArguments, planner: Callable[[Draft], Plan[Outcome[R]]]
) -> Edited[R]:
    """One version of the full score, or of the part that `args` names."""

    def plan(score: Score) -> Plan[tuple[Proposal[R], list[str]]]:
        draft = score.draft(args.part)
        outcome = yield from planner(draft)
        did = f"{name}: {outcome.did}" if (name := part_name(draft)) else outcome.did
        edited = score.with_draft(outcome.draft)
        return Proposal(edited, did, outcome.result, outcome.cast_off), outcome.warnings

    return await edit_score(call, args.score_id, args.expected_version, args.part, plan)
