"""Arguments and replies that tools share, and the one way in which they look and edit."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar

import msgspec
from msgspec import Meta

from castoff.actors.frontend.table import Arguments, Call
from castoff.actors.jobs.driver import Driver
from castoff.actors.score.actor import Change, Look, Snapshot
from castoff.engraving.layout import EngineInfo, Layout
from castoff.engraving.placing.settle import settle_score
from castoff.engraving.plan import Outcome, Plan, Proposal
from castoff.engraving.score.draft import Draft
from castoff.engraving.score.version import Score
from castoff.engraving.seeing import Seen, Unseen, see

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
    # Null where no engine laid the version out.
    engine: EngineInfo | None
    page_count: int | None
    systems: list[SystemSpan] | None
    spatium_mm: float
    warnings: list[str]


class EditSummary(Summary, frozen=True, kw_only=True):
    changed: bool


def fields(reply: Reply) -> dict[str, Any]:
    """Take a reply apart, to build one that extends it."""
    return msgspec.structs.asdict(reply)


def system_spans(layout: Layout) -> list[SystemSpan]:
    return [SystemSpan(page=s.page, first=s.first, last=s.last) for s in layout.systems]


def part_name(draft: Draft) -> str | None:
    return draft.document.name[:MAX_NAME] if draft.document.is_part else None


def summarise(seen: Seen | Unseen, score_id: str, version: int, warnings: list[str]) -> Summary:
    """Build the summary that every edit replies with. `warnings` come before the engine's."""
    return Summary(
        score_id=score_id,
        version=version,
        part=part_name(seen.draft),
        engine=seen.engine,
        page_count=seen.layout.page_count if seen.layout else None,
        systems=system_spans(seen.layout) if seen.layout else None,
        spatium_mm=round(seen.draft.spatium, 4),
        warnings=list(dict.fromkeys([*warnings, *seen.warnings])),
    )


async def run(call: Call, plan: Plan[R]) -> R:
    """For a plan that only looks. It keeps no edit waiting."""
    return await Driver(call.services.oracles, call.progress).run(plan)


async def look(
    call: Call, args: PartArguments, version: int | None = None
) -> tuple[Snapshot, Draft]:
    """Get a version, by default the current one, and the draft that `args` names in it."""
    snapshot = await call.services.ask_score(args.score_id, Look(version))

    def read() -> Plan[Draft]:
        yield from ()
        draft = snapshot.score.draft(args.part)
        _ = draft.document.style  # The first use parses the document: do that in the thread.
        return draft

    return snapshot, await run(call, read())


@dataclass(frozen=True)
class EditResult(Generic[R]):
    summary: EditSummary
    result: R
    before: Snapshot


async def edit_score(
    call: Call,
    score_id: str,
    expected_version: int | None,
    part: str | int | None,
    planner: Callable[[Score], Plan[tuple[Proposal[R], list[str]]]],
) -> EditResult[R]:
    """One version, which may touch several documents. The summary is that of `part`."""

    def plan(snapshot: Snapshot) -> Plan[Proposal[tuple[R, Seen, list[str]]]]:
        proposal, warnings = yield from planner(snapshot.score)
        score, more = yield from settle_score(snapshot.score, proposal.score)
        warnings += more
        seen = yield from see(score.draft(part))
        return Proposal(score, proposal.did, (proposal.result, seen, warnings), proposal.cast_off)

    done = await call.services.ask_score(score_id, Change(plan, expected_version, call.progress))
    result, seen, warnings = done.result
    changed = done.after.version != done.before.version
    warnings = warnings + done.after.warnings + ([] if changed else [NO_CHANGE])
    summary = summarise(seen, score_id, done.after.version, warnings)
    return EditResult(EditSummary(**fields(summary), changed=changed), result, done.before)


async def edit(
    call: Call, args: EditArguments, planner: Callable[[Draft], Plan[Outcome[R]]]
) -> EditResult[R]:
    """One version of the full score, or of the part that `args` names."""

    def plan(score: Score) -> Plan[tuple[Proposal[R], list[str]]]:
        draft = score.draft(args.part)
        outcome = yield from planner(draft)
        did = f"{name}: {outcome.did}" if (name := part_name(draft)) else outcome.did
        edited = score.with_draft(outcome.draft)
        return Proposal(edited, did, outcome.result, outcome.cast_off), outcome.warnings

    return await edit_score(call, args.score_id, args.expected_version, args.part, plan)


class RangeArguments(EditArguments, frozen=True, kw_only=True):
    first: Measure | None = msgspec.field(name="from", default=None)
    last: Measure | None = msgspec.field(name="to", default=None)


class PartName(Reply, frozen=True, kw_only=True):
    name: str


def part_names(score: Score) -> list[PartName]:
    return [PartName(name=part.document.name[:MAX_NAME]) for part in score.parts]
