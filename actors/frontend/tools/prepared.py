"""What the tools that prepare share: their options, their reply, and the job that they are."""

from collections.abc import Callable
from typing import Annotated, Any

import msgspec
import trio
from msgspec import Meta

from castoff.actors.concert.folders import REPORT
from castoff.actors.concert.options import Choices, Options, SharedChoices
from castoff.actors.concert.result import Finished, Result
from castoff.actors.frontend.cutting import MAX_OF_A_RESULT, as_fields
from castoff.actors.frontend.table import Call
from castoff.actors.frontend.tools.common import Reply
from castoff.actors.frontend.tools.findings import Needed, as_needed
from castoff.actors.jobs.actor import AwaitJob, CancelJob, StartJob
from castoff.actors.jobs.ledger import Job
from castoff.actors.support.progress import Progress
from castoff.engraving.concert.report import Left, Reprint, counts_of
from castoff.engraving.layout import EngineInfo
from castoff.kernel import Ask

WAIT_SECONDS = 40
_MORE = dict.fromkeys(("pieces", "reprint", "unmatched", "warnings"), "the report")
_MORE |= dict.fromkeys(("players", "backups", "superseded"), "the directory")
# It is filled in after the cut, and is longer than any number that it stands for.
_NEXT = "<the next>"
_MORE |= {"needs": f"the same call with offset={_NEXT}"}


class PrepareOptions(SharedChoices, frozen=True, kw_only=True, forbid_unknown_fields=True):
    directory: Annotated[str, Meta(description="It is made if it does not exist")]
    like: Annotated[str | None, Meta(description="An earlier directory, to follow its layout")] = (
        None
    )
    accept: Annotated[list[str] | None, Meta(description="Ids of needs to leave as they are")] = (
        None
    )
    overwrite: Annotated[bool, Meta(description="Replace people's files, after a backup")] = False
    offset: Annotated[int, Meta(ge=0, description="Skip this many needs")] = 0

    @property
    def options(self) -> Options:
        choices = Choices.of(self)
        return Options(
            directory=self.directory,
            choices=choices,
            like=self.like,
            overwrite=self.overwrite,
            accept=self.accept,
        )


class LeftOver(Needed, frozen=True, kw_only=True):
    # Its place in the programme, from 1.
    piece: int | None


class PieceRow(Reply, frozen=True, kw_only=True):
    title: str
    # These are null for a piece that could not be prepared.
    score_id: str | None = msgspec.field(name="score_id")
    version: int | None
    parts: int
    pages: int
    cues: int
    bad_turns: int
    errors: int
    reused: bool


class Prepared(Reply, frozen=True, kw_only=True):
    headline: str
    directory: str
    report: str
    engine: EngineInfo
    # Complete, even when `needs` is cut.
    counts: dict[str, int]
    needs: list[LeftOver]
    pieces: list[PieceRow]
    # Null unless there was an earlier run, here or in `like`.
    reprint: list[Reprint] | None
    players: list[str]
    unmatched: list[str]
    superseded: list[str]
    backups: list[str]
    warnings: list[str]


def _left(left: Left, done: Result) -> LeftOver:
    given: dict[str, object] = {"directory": str(done.directory)}
    if left.piece and left.need.fix and left.need.fix.tool != "concert_prepare":
        given = {"score_id": done.pieces[left.piece - 1].score_id, "part": left.position}
    needed = as_needed(left.need, left.part, given)
    return LeftOver(**msgspec.structs.asdict(needed), piece=left.piece)


def _row(finished: Finished, errors: int) -> PieceRow:
    piece, score_id, version, reused = finished
    states = [item.after for item in piece.items if item.after]
    return PieceRow(
        title=piece.title,
        score_id=score_id,
        version=version,
        parts=sum(item.name is not None for item in piece.items),
        pages=sum(state.pages for state in states),
        cues=sum(item.cues for item in piece.items),
        bad_turns=sum(state.bad for state in states),
        errors=errors,
        reused=reused,
    )


def as_reply(done: Result) -> Prepared:
    """Write a run's answer, worst first."""
    pieces, seating, left = [each.dossier for each in done.pieces], done.seating, done.report.left
    warnings = [
        f"{p.title}: {text}" if seating else text for p in pieces for text in p.all_warnings
    ]
    errors = [each.piece for each in left if each.need.severity == "error"]
    return Prepared(
        headline=done.report.headline,
        directory=str(done.directory),
        report=str(done.directory / REPORT),
        engine=done.engine,
        counts=counts_of(left),
        needs=[_left(each, done) for each in left],
        pieces=[_row(each, errors.count(number)) for number, each in enumerate(done.pieces, 1)],
        reprint=done.reprint,
        players=list(seating.players) if seating else [],
        unmatched=[each.need.message for each in left if each.need.kind == "seating"],
        superseded=done.published.superseded,
        backups=done.published.backups,
        warnings=[*done.warnings, *warnings],
    )


async def as_job(
    call: Call, name: str, request: Callable[[Progress], Ask[Result]], offset: int
) -> Job:
    """Send the concert actor a request as a job, and wait a while for it."""
    services = call.services

    async def task(progress: Progress) -> dict[str, Any]:
        reply = as_reply(await services.concert.ask(request(progress)))
        reply = msgspec.structs.replace(reply, needs=reply.needs[offset:])
        fields = as_fields(reply, _MORE, MAX_OF_A_RESULT)
        if "more" in fields:
            fields["more"] = fields["more"].replace(_NEXT, str(offset + len(fields["needs"])))
        return fields

    job = await services.jobs.ask(StartJob(name, task))
    try:
        wait = min(WAIT_SECONDS, services.settings.reply_seconds)
        return await services.jobs.ask(AwaitJob(job.job_id, wait))
    except trio.Cancelled:  # The caller never learnt the job's id, and could not stop it.
        with trio.CancelScope(shield=True):
            await services.jobs.ask(CancelJob(job.job_id))
        raise
