"""Arguments and replies that tools share, and the one way in which they look and edit."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Generic, Literal, TypeVar

import msgspec
import trio
from msgspec import Meta

from castoff.actors.frontend.table import Arguments, Call
from castoff.actors.jobs.actor import Read
from castoff.actors.jobs.editor import GRACE_SECONDS, NO_TIME_TO_SEE, MakeEdit
from castoff.actors.jobs.work import Caller
from castoff.actors.score.actor import Look, Snapshot
from castoff.actors.support.threads import compute
from castoff.engraving import limits
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.changes import Change, Travel, changes
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.layout import EngineInfo, Layout
from castoff.engraving.plan import Outcome, Plan, Proposal, converted
from castoff.engraving.summary import Seen, Unseen, see

R = TypeVar("R")


# These are in nearly every tool's schema, which a model reads whole, so their words are few.
Measure = Annotated[int, Meta(description="Measure, from 1")]
Count = Annotated[int, Meta(ge=1, le=1_000_000)]
Version = Annotated[int, Meta(ge=0)]
Part = Annotated[
    str | int | None, Meta(description="Name, or position from 1. Default: full score")
]
Parts = Annotated[
    Annotated[list[str | int], Meta(min_length=1)] | Literal["all"] | None,
    Meta(description='In place of part: names, positions or ["all"]'),
]
ExpectedVersion = Annotated[Version | None, Meta(description="Refuse at any other version")]

Keep = Annotated[
    Annotated[list[int], Meta(max_length=limits.MEASURES)] | None,
    Meta(description="Measures that must end a system"),
]
InBackground = Annotated[bool, Meta(description="Reply at once with a job")]


class ScoreArguments(Arguments, frozen=True, kw_only=True):
    score_id: str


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
    warnings: list[Caution]


class EditSummary(Summary, frozen=True, kw_only=True):
    changed: bool


def fields(reply: Reply) -> dict[str, Any]:
    """Take a reply apart, to build one that extends it."""
    return msgspec.structs.asdict(reply)


def system_spans(layout: Layout) -> list[SystemSpan]:
    return [SystemSpan(page=s.page, first=s.first, last=s.last) for s in layout.systems]


def chosen(score: Score, part: Part, parts: Parts) -> list[Draft]:
    """Find the documents that the arguments `part` and `parts` name."""
    if parts is None:
        return [score.draft(part)]
    if part is not None:
        raise InvalidArgument("Send part or parts, not both.")
    return score.several(None if parts == "all" else parts)


def summarise(seen: Seen | Unseen, score_id: str, version: int, warnings: list[Caution]) -> Summary:
    """Build the summary that every edit replies with. `warnings` come before the engine's."""
    return Summary(
        score_id=score_id,
        version=version,
        part=seen.draft.part_name,
        engine=seen.engine,
        page_count=seen.layout.page_count if seen.layout else None,
        systems=system_spans(seen.layout) if seen.layout else None,
        spatium_mm=round(seen.draft.spatium, 4),
        warnings=list(dict.fromkeys([*warnings, *seen.warnings])),
    )


def caller_of(call: Call, *about: str) -> Caller:
    """Describe a call to the jobs actor. `about` tells its request from a like one."""
    return Caller(call.progress, call.deadline, (call.request, *about))


async def run(call: Call, plan: Plan[R]) -> R:
    """Run a plan that only looks, to its end."""
    return await call.services.run(plan, call.progress)


async def search(call: Call, plan: Plan[R], *drafts: Draft) -> R:
    """Run a plan that looks at these drafts until the call's deadline, and then take its offer.

    The same call goes on from there, as long as the drafts are the same.
    """
    return await call.services.jobs.ask(Read(plan, caller_of(call, *(d.key for d in drafts))))


async def see_in_time(call: Call, draft: Draft) -> Seen | Unseen:
    """Lay a draft out for a summary, unless that would make the reply late."""
    with trio.move_on_at(max(call.deadline, trio.current_time()) + GRACE_SECONDS):
        return await run(call, see(draft))
    return Unseen(draft, [NO_TIME_TO_SEE])


async def look(
    call: Call, args: PartArguments, version: int | None = None
) -> tuple[Snapshot, Draft]:
    """Get a version, by default the current one, and the draft that `args` names in it."""
    snapshot = await call.services.ask_score(args.score_id, Look(version))

    def read() -> Draft:
        draft = snapshot.score.draft(args.part)
        _ = draft.document.style  # The first use parses the document: do that in the thread.
        return draft

    return snapshot, await compute(read)


@dataclass(frozen=True)
class EditResult(Generic[R]):
    summary: EditSummary
    result: R
    before: Snapshot
    # What the same search gave an earlier call, which ran out of time.
    earlier: R | None
    after: Snapshot
    # The ids of the documents that it may have changed. Other calls may have changed the rest.
    touched: Collection[str]

    def did(self, travels: Mapping[str, Mapping[str, Travel]] | None = None) -> list[Change]:
        """List what the edit changed. `travels` has the marks that moved, by document."""
        pairs = zip(self.before.score.drafts, self.after.score.drafts, strict=False)
        return [
            change
            for at, (old, new) in enumerate(pairs)
            if old.document.id in self.touched and old.edits != new.edits
            for change in changes(old, new, (travels or {}).get(new.document.id), at or None)
        ]


async def edit_score(
    call: Call,
    score_id: str,
    expected_version: int | None,
    part: str | int | None,
    planner: Callable[[Score], Plan[tuple[Proposal[R], list[Caution]]]],
    *,
    touches: Callable[[Score], Sequence[Draft]] | None = None,
    searches: bool = False,
) -> EditResult[R]:
    """Make one version, which may touch several documents. The summary is that of `part`.

    `touches` gives those that it reads or changes, by default all. A planner that `searches` makes
    offers, and so replies by the call's deadline.
    """
    asked = MakeEdit(score_id, expected_version, planner, touches, part, caller_of(call), searches)
    done = await call.services.jobs.ask(asked)
    made, changed = done.result, done.after.version != done.before.version
    warnings = (
        made.warnings
        + done.after.warnings
        + ([] if changed else [Caution("no_change", "Nothing changed, so no version was made.")])
    )
    summary = summarise(made.seen, score_id, done.after.version, warnings)
    drafts = touches(done.before.score) if touches else done.before.score.drafts
    return EditResult(
        EditSummary(**fields(summary), changed=changed),
        made.result,
        done.before,
        made.earlier,
        done.after,
        {draft.document.id for draft in drafts},
    )


async def edit(
    call: Call,
    args: EditArguments,
    planner: Callable[[Draft], Plan[Outcome[R]]],
    *,
    searches: bool = False,
) -> EditResult[R]:
    """Make one version of the full score, or of the part that `args` names."""

    def plan(score: Score) -> Plan[tuple[Proposal[R], list[Caution]]]:
        return converted(planner(score.draft(args.part)), lambda outcome: outcome.proposed(score))

    return await edit_score(
        call,
        args.score_id,
        args.expected_version,
        args.part,
        plan,
        touches=lambda score: [score.draft(args.part)],
        searches=searches,
    )


class RangeArguments(EditArguments, frozen=True, kw_only=True):
    first: Measure | None = msgspec.field(name="from", default=None)
    last: Measure | None = msgspec.field(name="to", default=None)


class PartName(Reply, frozen=True, kw_only=True):
    name: str


def part_names(score: Score) -> list[PartName]:
    return [PartName(name=part.name[: limits.NAME]) for part in score.parts]
