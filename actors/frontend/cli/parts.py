"""`castoff parts`."""

from typing import TYPE_CHECKING, Annotated, Literal

import typer

from castoff.actors.frontend.cli.options import FAULTS_FOUND, Overwrite, ScorePath

if TYPE_CHECKING:
    from castoff.actors.concert.parts import PartsWritten


def _show(done: "PartsWritten", directory: str) -> None:
    from rich.table import Table

    from castoff.actors.frontend.cli.session import err, out

    for warning in done.warnings:
        err.print(f"Warning: {warning}")
    for backup in done.written.backups:
        out.print(f"Kept the old file as {backup}")
    table = Table("File", "Pages", "Good turns", "Tight", "Bad", "Cues", box=None)
    for item in (item for item in done.items if item.after):
        counts = (
            (getattr(item.before or item.after, field), getattr(item.after, field))
            for field in ("pages", "good", "tight", "bad")
        )
        cells = (str(new) if old == new else f"{new} (was {old})" for old, new in counts)
        table.add_row(item.file, *cells, str(item.cues))
    out.print(table)
    for item in done.items:
        if item.failure:
            out.print(f"failure: {item.name}: {item.failure}")
        for need in item.needs:
            place = f"{item.name}, page {need.page}, measure {need.no}"
            out.print(f"{need.severity}: {place}: {need.message}")
    for need in done.needs:
        out.print(f"{need.severity}: {need.message}")
    out.print(f"Saved in {directory}, with the {done.engine.name} engine {done.engine.version}")


def parts(
    score: ScorePath,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="DIRECTORY", help="Made if it does not exist.")
    ],
    turns: Annotated[bool, typer.Option("--turns", help="Put the page turns in rests.")] = False,
    min_seconds: Annotated[
        float | None,
        typer.Option(min=0.01, help="The silence that a good turn has. By default 3 or 5."),
    ] = None,
    max_extra_pages: Annotated[int, typer.Option(min=0, help="What turns may add to a part.")] = 1,
    kind: Annotated[Literal["pdf", "mscz"], typer.Option("--format", help="Of each file.")] = "pdf",
    overwrite: Overwrite = False,
    cues: Annotated[bool, typer.Option("--cues", help="Cue the entries after long rests.")] = False,
    split: Annotated[bool, typer.Option("--split", help="A part for each wind player.")] = False,
    binding: Annotated[
        Literal["booklet", "side_by_side", "tablet"] | None,
        typer.Option(help="Turns follow odd pages (the usual), even pages, or every page."),
    ] = None,
) -> None:
    """Make the players' parts, and write one file for each. Exits with 1 if one has errors."""
    from castoff.actors.concert.actor import WriteParts
    from castoff.actors.frontend.cli.session import Session, in_session
    from castoff.engraving.concert.finishing import Recipe
    from castoff.engraving.concert.house import House

    recipe = Recipe(
        House(binding=binding), True, False, split, cues, turns, min_seconds, max_extra_pages
    )

    async def work(session: Session) -> "PartsWritten":
        asked = WriteParts(score, recipe, output, kind, overwrite, session.say)
        return await session.toolbox.services.concert.ask(asked)

    _show(done := in_session(work), output)
    needs = [*done.needs, *(need for item in done.items for need in item.needs)]
    if any(item.failure for item in done.items) or any(n.severity == "error" for n in needs):
        raise typer.Exit(FAULTS_FOUND)
