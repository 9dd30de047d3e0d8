"""`castoff check` and `castoff fix`."""

import json
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from castoff.actors.frontend.cli.options import (
    BAD_INPUT,
    FAULTS_FOUND,
    Output,
    Overwrite,
    PartOption,
    ScorePath,
)
from castoff.engraving.cautions import Caution

if TYPE_CHECKING:
    from castoff.actors.frontend.cli.batch import Verdict
    from castoff.actors.frontend.cli.session import Session

ProfileOption = Annotated[
    Literal["score", "part", "choral", "lead_sheet"] | None,
    typer.Option(help="By default it follows from each score."),
]
KindOption = Annotated[
    list[str] | None, typer.Option("--kind", help="Only this kind of finding. May be repeated.")
]
PartsOption = Annotated[
    bool, typer.Option("--parts", help="Work on all the score's parts, not the score.")
]


def show_findings(findings: list[Any], parts: dict[object, str]) -> None:
    """Print a table of findings. With the names of `parts`, it says which each is in."""
    from rich.table import Table

    from castoff.actors.frontend.cli.session import out

    table = Table(
        *["Part"] * bool(parts), "Severity", "Page", "Measure", "Kind", "Finding", box=None
    )
    for found in findings:
        text = f"{found.message} {getattr(found, 'reason', '')}"
        part = [parts[found.part]] if parts else []
        table.add_row(*part, found.severity, str(found.page), str(found.no), found.kind, text)
    if findings:
        out.print(table, soft_wrap=False)


def _show(verdicts: list["Verdict"]) -> None:
    from castoff.actors.frontend.cli.batch import part_names
    from castoff.actors.frontend.cli.session import err, out

    for verdict in verdicts:
        out.print(f"{verdict.name}: {verdict.summary}")
        for slip in verdict.slips:
            out.print(f"{slip.severity}: {slip.message} [{slip.kind}]")
        if verdict.advice:
            out.print(verdict.advice)
        if verdict.checked:
            show_findings(verdict.checked.findings, part_names(verdict.checked))
            for warning in verdict.checked.warnings:
                err.print(f"Warning: {verdict.name}: {warning}")


def check(
    scores: Annotated[
        list[str], typer.Argument(metavar="SCORE...", help="Files, and folders to search.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
    report: Annotated[
        str | None, typer.Option(metavar="OUT.html", help="Write a page with a picture of each.")
    ] = None,
    profile: ProfileOption = None,
    kinds: KindOption = None,
    part: PartOption = None,
    overwrite: Overwrite = False,
    parts: PartsOption = False,
    level: Annotated[
        Literal["professional", "amateur"], typer.Option(help="The players', for their ranges.")
    ] = "professional",
) -> None:
    """Proofread scores' music and pages. Exits with 1 for an error, or 2 for an unreadable file."""
    from castoff.actors.frontend.cli import batch
    from castoff.actors.frontend.cli.session import Session, err, in_session
    from castoff.actors.saveguard import Rules, Vet, Write
    from castoff.actors.support.paths import user_path
    from castoff.engraving.concert.report import render
    from castoff.engraving.errors import InvalidArgument

    target = None if report is None else user_path(report)
    if target and target.suffix.lower() not in (".html", ".htm"):
        raise InvalidArgument(f"{report} must end in .html.")
    of_pages, of_music = batch.both_kinds(kinds)
    job = batch.Job(profile, of_pages, part, target is not None, parts, of_music, level)
    files, skipped = batch.find_scores(scores), []

    def skip(verdict: batch.Verdict) -> None:
        skipped.append(verdict.as_json())
        err.print(f"Skipped: {verdict.refusal}")

    async def work(session: Session) -> list[batch.Verdict]:
        guard, rules = session.toolbox.services.guard, Rules(overwrite)
        if target:
            await guard.ask(Vet([target], rules))
        verdicts = await batch.check_all(session, files, job, skip)
        if target:
            written = await guard.ask(
                Write({target: render("checked.html", verdicts=verdicts)}, rules)
            )
            for backup in written.backups:
                err.print(f"Kept the old file as {backup}")
            err.print(f"Saved {target}")
        return verdicts

    verdicts = in_session(work)
    if as_json:
        checked = [verdict.as_json() for verdict in verdicts]
        print(json.dumps({"scores": checked, "skipped": skipped}, indent=1))
    else:
        _show(verdicts)
    if any(verdict.refusal for verdict in verdicts):
        raise typer.Exit(BAD_INPUT)
    if any(verdict.count("error") for verdict in verdicts):
        raise typer.Exit(FAULTS_FOUND)


async def _clean(session: "Session", score_id: str, part: str | None, parts: bool) -> list[Caution]:
    """Reset and balance the score, one part or all of them. Returns the warnings."""
    count = len((await session.call("score_status", score_id=score_id)).parts) if parts else 0
    warnings = []
    for each in range(1, count + 1) if parts else [part]:
        reset = await session.call("layout_reset", score_id=score_id, part=each)
        cast = await session.call("layout_balance", score_id=score_id, part=each, own_lines=True)
        warnings += reset.warnings + cast.warnings
    return warnings


def fix(
    score: ScorePath,
    output: Output,
    profile: ProfileOption = None,
    kinds: KindOption = None,
    part: PartOption = None,
    overwrite: Overwrite = False,
    parts: PartsOption = False,
    reset: Annotated[
        bool, typer.Option("--reset", help="Clean up an import first, and cast it off again.")
    ] = False,
) -> None:
    """Repair a score's layout and save it. What is left is listed, with the reason."""
    from rich.table import Table

    from castoff.actors.frontend.cli.batch import check_kinds, part_names
    from castoff.actors.frontend.cli.session import Session, in_session, out, report_saved
    from castoff.engraving.errors import InvalidArgument

    wanted = check_kinds(kinds)
    if parts and not output.lower().endswith(".mscz"):
        raise InvalidArgument("With --parts, OUT must be an .mscz. castoff parts then prints them.")

    warnings: list[Caution] = []

    async def work(session: Session) -> tuple[Any, Any]:
        await session.vet(output, overwrite)
        score_id = (await session.call("score_open", path=score)).score_id
        if reset:
            warnings.extend(await _clean(session, score_id, part, parts))
        reply = await session.call(
            "layout_fix",
            score_id=score_id,
            profile=profile,
            kinds=wanted,
            part=part,
            parts="all" if parts else None,
        )
        return reply, await session.save(score_id, output, overwrite, part)

    reply, saved = in_session(work)
    show_findings(reply.remaining, part_names(reply))
    counts = (reply.fixed_counts, reply.remaining_counts)
    table = Table(f"{reply.engine.name} {reply.engine.version}", "Fixed", "Remaining", box=None)
    for kind in counts[0] | counts[1]:
        table.add_row(kind, *(str(each.get(kind, 0)) for each in counts))
    out.print(table if table.row_count else "Nothing needed repair.")
    report_saved(saved, warnings + reply.warnings)
