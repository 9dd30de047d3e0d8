"""`castoff parts`."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from castoff.actors.frontend.cli.options import Overwrite, ScorePath

if TYPE_CHECKING:
    from castoff.actors.frontend.cli.session import Session


async def _vet(
    session: "Session", score_id: str, output: str, kind: str, overwrite: bool
) -> list[int]:
    """Refuses a bad folder before the turns are worked on. Returns the parts in score order."""
    from castoff.actors.saveguard import Rules, Vet
    from castoff.actors.score.actor import Look
    from castoff.actors.support.paths import user_path
    from castoff.actors.support.threads import compute
    from castoff.engraving.printing.part_files import part_files

    services = session.toolbox.services
    snapshot = await services.ask_score(score_id, Look())
    files = await compute(part_files, snapshot.score, user_path(output), kind)
    await services.guard.ask(Vet(files, Rules(overwrite, snapshot.original, make_folder=True)))
    return [snapshot.score.position(part) or 0 for part in files.values()]


def _show(engine: Any, rows: list[Any], paths: list[str]) -> None:
    from pathlib import Path

    from rich.table import Table

    from castoff.actors.frontend.cli.session import out

    table = Table("File", "Pages", "Good turns", "Tight", "Bad", box=None)
    for path, row in zip(paths, rows, strict=True):
        counts = (
            (getattr(row.before, field), getattr(row.after, field))
            for field in ("page_count", "good", "tight", "bad")
        )
        cells = (str(new) if old == new else f"{new} (was {old})" for old, new in counts)
        table.add_row(Path(path).name, *cells)
    out.print(table)
    out.print(f"Saved in {Path(paths[0]).parent}, with the {engine.name} engine {engine.version}")


def parts(
    score: ScorePath,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="DIRECTORY", help="Made if it does not exist.")
    ],
    turns: Annotated[bool, typer.Option("--turns", help="Put the page turns in rests.")] = False,
    min_seconds: Annotated[float, typer.Option(help="The silence that a good turn has.")] = 2,
    max_extra_pages: Annotated[int, typer.Option(min=0, help="What turns may add to a part.")] = 1,
    kind: Annotated[Literal["pdf", "mscz"], typer.Option("--format", help="Of each file.")] = "pdf",
    overwrite: Overwrite = False,
    cues: Annotated[bool, typer.Option("--cues", help="Cue the entries after long rests.")] = False,
    split: Annotated[bool, typer.Option("--split", help="A part for each wind player.")] = False,
    binding: Annotated[
        Literal["booklet", "side_by_side", "tablet"],
        typer.Option(help="Turns follow odd pages, even pages, or every page."),
    ] = "booklet",
) -> None:
    """Make the players' parts, write one file for each, and list their errors."""
    from castoff.actors.frontend.cli.batch import part_names
    from castoff.actors.frontend.cli.proofing import show_findings
    from castoff.actors.frontend.cli.session import Session, err, in_session, out
    from castoff.actors.frontend.tools.common import NO_CHANGE
    from castoff.engraving import words
    from castoff.engraving.cues.planning import RECAST

    async def work(session: Session) -> tuple[list[Any], Any, Any, list[str]]:
        score_id = (await session.call("score_open", path=score)).score_id
        made = await session.call("parts_create", score_id=score_id, split=split)
        order = await _vet(session, score_id, output, kind, overwrite)
        warnings = list(made.warnings)
        if cues:
            cued = await session.call("parts_cues", score_id=score_id, apply=True)
            out.print(f"Added {words.count(len(cued.cues), 'cue')}.")
            warnings += [text for text in cued.warnings if not (turns and RECAST in text)]
        turned = await session.call(
            "layout_page_turns",
            score_id=score_id,
            parts=order,
            apply=turns,
            binding=binding,
            min_seconds=min_seconds,
            max_extra_pages=max_extra_pages,
        )
        saved = await session.call(
            "parts_export", score_id=score_id, directory=output, format=kind, overwrite=overwrite
        )
        checked = await session.call("layout_check", score_id=score_id, parts=order)
        return turned.parts, saved, checked, [*warnings, *turned.warnings]

    rows, saved, checked, warnings = in_session(work)
    for warning in dict.fromkeys([*warnings, *saved.warnings]):
        if warning != NO_CHANGE:
            err.print(f"Warning: {warning}")
    for backup in saved.backups:
        out.print(f"Kept the old file as {backup}")
    _show(saved.engine, rows, saved.paths)
    if errors := [found for found in checked.findings if found.severity == "error"]:
        out.print("These errors are in the parts as they were saved:")
        show_findings(errors, part_names(checked))
