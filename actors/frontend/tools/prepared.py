"""What the tools that prepare share: their reply, worst first, and the job that they are."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, cast

import msgspec
import trio

from castoff.actors.concert.options import Options
from castoff.actors.concert.outputs import REPORT
from castoff.actors.concert.programme import Finished, Result
from castoff.actors.frontend.cutting import MAX_OF_A_RESULT, as_fields
from castoff.actors.frontend.table import Call
from castoff.actors.frontend.tools.common import Reply
from castoff.actors.jobs.actor import AwaitJob, CancelJob, StartJob
from castoff.actors.jobs.ledger import Job
from castoff.actors.support.progress import Progress
from castoff.engraving import words
from castoff.engraving.concert.dossier import Dossier, Item
from castoff.engraving.layout import EngineInfo
from castoff.engraving.proof.findings import SEVERITIES
from castoff.kernel import Ask

WAIT_SECONDS = 40
_MORE = dict.fromkeys(("needs", "pieces", "reprint", "unmatched", "warnings"), "the report")
_MORE |= dict.fromkeys(("players", "backups"), "the directory")


_GRAVITY = ("failure", *SEVERITIES)


class Left(Reply, frozen=True, kw_only=True):
    severity: str
    # Its place in the programme, from 1.
    piece: int
    part: str | None
    page: int | None = None
    no: int | None = None
    message: str


class Reprint(Reply, frozen=True, kw_only=True):
    piece: int
    part: str | None
    pages: list[int]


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
    directory: str
    report: str
    engine: EngineInfo
    # Complete, even when `needs` is cut.
    counts: dict[str, int]
    needs: list[Left]
    pieces: list[PieceRow]
    # Null unless `like` was sent.
    reprint: list[Reprint] | None
    players: list[str]
    unmatched: list[str]
    backups: list[str]
    warnings: list[str]


def _needs(number: int, item: Item) -> Iterator[Left]:
    if item.failure:
        yield Left(severity="failure", piece=number, part=item.name, message=item.failure)
    for need in item.needs:
        yield Left(
            severity=need.severity,
            piece=number,
            part=item.name,
            page=need.page,
            no=need.no,
            message=need.message,
        )


def _all_needs(pieces: Sequence[Dossier]) -> list[Left]:
    """List all that is left for a person, worst first."""
    found = []
    for number, piece in enumerate(pieces, 1):
        if piece.failure:
            found.append(Left(severity="failure", piece=number, part=None, message=piece.failure))
        found += [left for item in piece.items for left in _needs(number, item)]
    return sorted(found, key=lambda left: _GRAVITY.index(left.severity))


def _reprints(pieces: Sequence[Dossier]) -> list[Reprint]:
    """List the pages to print after a revision. A piece that is new has all of its own."""
    return [
        Reprint(
            piece=number, part=item.name, pages=item.reprint or [*range(1, item.after.pages + 1)]
        )
        for number, piece in enumerate(pieces, 1)
        for item in piece.items
        if item.after and item.reprint != []
    ]


def _row(finished: Finished) -> PieceRow:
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
        errors=sum(item.count("error") for item in piece.items),
        reused=reused,
    )


def _reply(done: Result, options: Options) -> Prepared:
    pieces, seating = [each.dossier for each in done.pieces], done.seating
    needs = _all_needs(pieces)
    warnings = [f"{p.title}: {text}" if seating else text for p in pieces for text in p.warnings]
    if names := words.listing(
        file.relative_to(done.directory).as_posix() for file in done.left_over
    ):
        warnings.insert(
            0, f"These files are left from before, and are no part of this set: {names}."
        )
    return Prepared(
        directory=str(done.directory),
        report=str(done.directory / REPORT),
        engine=done.engine,
        counts=dict(Counter(left.severity for left in needs)),
        needs=needs,
        pieces=[_row(each) for each in done.pieces],
        reprint=_reprints(pieces) if options.like else None,
        players=list(seating.players) if seating else [],
        unmatched=seating.unmatched if seating else [],
        backups=done.backups,
        warnings=warnings,
    )


async def as_job(
    call: Call, name: str, options: Options, request: Callable[[Progress], Ask[Result]]
) -> Job:
    """Send the concert actor a request as a job, and wait a while for it.

    The command line gets the whole reply in place of a job, whose result is cut to length.
    """
    services = call.services
    if services.settings.patient:
        return cast(Job, _reply(await services.concert.ask(request(call.progress)), options))

    async def task(progress: Progress) -> dict[str, Any]:
        reply = _reply(await services.concert.ask(request(progress)), options)
        return as_fields(reply, _MORE, MAX_OF_A_RESULT)

    job = await services.jobs.ask(StartJob(name, task))
    try:
        wait = min(WAIT_SECONDS, services.settings.reply_seconds)
        return await services.jobs.ask(AwaitJob(job.job_id, wait))
    except trio.Cancelled:  # The caller never learnt the job's id, and could not stop it.
        with trio.CancelScope(shield=True):
            await services.jobs.ask(CancelJob(job.job_id))
        raise
