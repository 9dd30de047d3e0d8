"""`castoff fit` and `castoff balance`."""

from typing import Annotated, Any

import typer

from castoff.actors.frontend.cli.options import NO_FIT, Output, Overwrite, PartOption, ScorePath
from castoff.actors.frontend.tools.common import summarise


def _recast(
    tool: str, score: str, output: str, overwrite: bool, part: str | None, **arguments: object
) -> tuple[Any, Any, Any]:
    """Open a score, run one tool on it and save it.

    Returns the summary before, the tool's reply, and the save's, which is None if there was no fit.
    """
    from castoff.actors.frontend.cli.session import Session, in_session
    from castoff.actors.jobs.driver import Driver
    from castoff.actors.score.actor import Look
    from castoff.actors.support.progress import no_progress
    from castoff.engraving.summary import see

    async def work(session: Session) -> tuple[Any, Any, Any]:
        await session.vet(output, overwrite)
        score_id = (await session.call("score_open", path=score)).score_id
        services = session.toolbox.services
        draft = (await services.ask_score(score_id, Look())).score.draft(part)
        seen = await Driver(services.oracles, no_progress).run(see(draft))
        after = await session.call(tool, score_id=score_id, part=part, **arguments)
        fitted = getattr(after, "fitted", True)
        saved = await session.save(score_id, output, overwrite, part) if fitted else None
        return summarise(seen, score_id, 0, []), after, saved

    return in_session(work)


def _show(before: Any, after: Any, *rows: tuple[str, str, str]) -> None:
    """Print a table of before and after."""
    from rich.table import Table

    from castoff.actors.frontend.cli.session import out

    table = Table(f"{after.engine.name} {after.engine.version}", "Before", "After", box=None)
    table.add_row("Pages", str(before.page_count), str(after.page_count))
    table.add_row("Systems", str(len(before.systems)), str(len(after.systems)))
    table.add_row("Staff height", *(f"{4 * s.spatium_mm:.2f} mm" for s in (before, after)))
    for row in rows:
        table.add_row(*row)
    out.print(table)


def fit(
    score: ScorePath,
    pages: Annotated[int, typer.Option(min=1, help="The most pages it may take.")],
    output: Output,
    tighten: Annotated[bool, typer.Option(help="May close up vertical space.")] = True,
    reflow: Annotated[bool, typer.Option(help="May replace the breaks.")] = True,
    min_spatium_mm: Annotated[float | None, typer.Option(help="The smallest staff space.")] = None,
    max_spatium_mm: Annotated[
        float | None, typer.Option(help="Let the staff grow to this.")
    ] = None,
    part: PartOption = None,
    overwrite: Overwrite = False,
) -> None:
    """Fit a score onto a number of pages, with the largest notes possible."""
    from castoff.actors.frontend.cli.session import err, out, report_saved

    before, after, saved = _recast(
        "layout_fit_pages",
        score,
        output,
        overwrite,
        part,
        pages=pages,
        tighten=tighten,
        reflow=reflow,
        min_spatium_mm=min_spatium_mm,
        max_spatium_mm=max_spatium_mm,
    )
    if saved is None:
        err.print(f"{after.warnings[0]} Nothing was saved.")
        raise typer.Exit(NO_FIT)
    _show(before, after)
    for step in after.steps:
        out.print(f"- {step}")
    report_saved(saved, after.warnings)


def balance(
    score: ScorePath,
    output: Output,
    pages: Annotated[int | None, typer.Option(min=1, help="Exactly this many pages.")] = None,
    systems: Annotated[int | None, typer.Option(min=1, help="Exactly this many systems.")] = None,
    part: PartOption = None,
    overwrite: Overwrite = False,
) -> None:
    """Choose all the line and page breaks together, for even systems and pages."""
    from castoff.actors.frontend.cli.session import report_saved

    before, after, saved = _recast(
        "layout_balance", score, output, overwrite, part, pages=pages, systems=systems
    )
    old, new = (
        f"{spread.lowest:.0%} to {spread.highest:.0%}" if spread else "not measured"
        for spread in (after.fullness_before, after.fullness_after)
    )
    _show(before, after, ("System fullness", old, new))
    report_saved(saved, after.warnings)
