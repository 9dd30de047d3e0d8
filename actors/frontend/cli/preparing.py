"""`castoff prepare`."""

import re
from typing import TYPE_CHECKING, Annotated, Literal, get_args

import typer

from castoff.actors.frontend.cli.options import BAD_INPUT, FAULTS_FOUND, Overwrite

if TYPE_CHECKING:
    from castoff.actors.frontend.cli.session import Session
    from castoff.actors.frontend.tools.prepared import Prepared

_MOST_SHOWN = 20
Switch = bool | None


def _show(done: "Prepared") -> None:
    from rich.table import Table

    from castoff.actors.frontend.cli.session import err, out
    from castoff.engraving import words

    def name(piece: int | None, part: str | None) -> str:
        if piece is None:
            return "the concert"
        title = f"{done.pieces[piece - 1].title}, " if done.pieces[1:] else ""
        return title + (part or "score")

    for warning in done.warnings:
        err.print(f"Warning: {warning}")
    for backup in done.backups:
        out.print(f"Kept the old file as {backup}")
    if done.superseded:
        out.print(f"No longer part of the set: {words.listing(done.superseded)}")
    table = Table("Piece", "Parts", "Pages", "Cues", "Bad turns", "Errors", "", box=None)
    for row in done.pieces:
        counts = map(str, (row.parts, row.pages, row.cues, row.bad_turns, row.errors))
        table.add_row(row.title, *counts, "reused" * row.reused if row.score_id else "failed")
    out.print(table)
    for left in done.needs[:_MOST_SHOWN]:
        place = f", page {left.page}, measure {left.no}" if left.page else ""
        out.print(
            f"{left.severity}: {name(left.piece, left.part)}{place}: {left.message} [{left.id}]"
        )
    if more := len(done.needs[_MOST_SHOWN:]):
        out.print(f"The report has {more} more.")
    for each in done.reprint or ():
        changed = f" (measure {words.ranges(each.measures)} changed)" if each.measures else ""
        out.print(f"Print again: {each.file}, page {words.every_page(each.pages)}{changed}")
        if each.remove:
            out.print(f"Take out: {each.file}, old page {words.every_page(each.remove)}")
    if done.reprint == []:
        out.print("No page needs printing again.")
    if done.players:
        out.print(f"Made {words.count(len(done.players), 'folder')} in Players.")
    out.print(done.headline)
    out.print(
        f"Laid out by the {done.engine.name} engine {done.engine.version}. Read {done.report}"
    )


def _additions(given: list[str]) -> list[str]:
    from castoff.engraving.errors import InvalidArgument
    from castoff.engraving.parts.additions import Addition

    asked = [each for words in given for each in words.split(",") if each != "none"]
    if unknown := [each for each in asked if each not in get_args(Addition)]:
        raise InvalidArgument(f"--add takes letters, cautionaries or none, not {unknown[0]!r:.40}.")
    return asked


def _versions(asked: list[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for player, _, reader in (each.rpartition("=") for each in asked):
        found.setdefault(player.strip() or "*", []).append(reader.strip())
    return found


def _works(given: list[str]) -> list[list[int]]:
    from castoff.engraving.errors import InvalidArgument

    works = []
    for each in (work for work in given if work != "none"):
        if not re.fullmatch(r"\d{1,3}(?:-\d{1,3}|(?:,\d{1,3})*)", each):
            raise InvalidArgument(
                f"--works takes positions such as 2-4, or none, not {each!r:.40}."
            )
        numbers = list(map(int, re.split("[-,]", each)))
        works.append(list(range(numbers[0], numbers[1] + 1)) if "-" in each else numbers)
    return works


def _copies(given: list[str]) -> dict[str, int]:
    from castoff.engraving.errors import InvalidArgument

    found = {}
    for each in given:
        if not (asked := re.fullmatch(r"(.+)= *(\d{1,3})", each)):
            raise InvalidArgument(f'--copies takes such as "Violin 1=6", not {each!r:.40}.')
        found[asked[1].strip()] = int(asked[2])
    return found


def prepare(
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="DIRECTORY", help="Made if it does not exist.")
    ],
    scores: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[SCORE]...",
            help="Scores in order, or a concert.toml. With none, as last time.",
        ),
    ] = None,
    like: Annotated[
        str | None, typer.Option(metavar="DIRECTORY", help="Follow an earlier revision's layout.")
    ] = None,
    parts: Annotated[Switch, typer.Option(help="By default, if it is an ensemble's.")] = None,
    cues: Annotated[Switch, typer.Option(help="Cue entries after long rests, by default.")] = None,
    split: Annotated[Switch, typer.Option(help="A part for each wind player, by default.")] = None,
    preset: Annotated[str | None, typer.Option(help="A house style, such as part_9x12.")] = None,
    paper: Annotated[str | None, typer.Option(help="Such as a4, letter or 9x12.")] = None,
    reset: Annotated[Switch, typer.Option(help="Clean up an import's formatting first.")] = None,
    binding: Annotated[
        Literal["booklet", "side_by_side", "tablet"] | None,
        typer.Option(help="Turns follow odd pages (by default), even pages, or every page."),
    ] = None,
    impose: Annotated[Switch, typer.Option(help="Also write booklets, to fold.")] = None,
    add: Annotated[
        list[str] | None,
        typer.Option(metavar="WHAT", help="letters, cautionaries, or none. Repeatable."),
    ] = None,
    also: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[PLAYER=]READER",
            help='Another version, such as Bb or "Horn 1=Horn in F". Repeatable.',
        ),
    ] = None,
    works: Annotated[
        list[str] | None,
        typer.Option(metavar="2-4", help="Scores to join as movements, or none. Repeatable."),
    ] = None,
    title: Annotated[
        str | None, typer.Option(help="The concert's, for covers and contents.")
    ] = None,
    copies: Annotated[
        list[str] | None,
        typer.Option(metavar="PLAYER=N", help='Numbered copies, as "Violin 1=6". Repeatable.'),
    ] = None,
    score_paper: Annotated[str | None, typer.Option(help="The conductor's, such as a3.")] = None,
    landscape: Annotated[Switch, typer.Option(help="Turn the parts' paper.")] = None,
    max_pages: Annotated[int | None, typer.Option(min=1, help="For each part.")] = None,
    accept: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Leave this finding as it is. Repeatable."),
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Prepare a score and its parts, or a concert and its players' folders, with a report."""
    import msgspec

    from castoff.actors.concert.actor import PrepareFiles
    from castoff.actors.frontend.cli.session import in_session
    from castoff.actors.frontend.tools.concert_prepare import ConcertArguments
    from castoff.actors.frontend.tools.prepared import as_reply
    from castoff.engraving.errors import InvalidArgument

    flags: dict[str, object] = {
        "like": like,
        "parts": parts,
        "cues": cues,
        "split": split,
        "preset": preset,
    }
    flags |= {"paper": paper, "reset": reset, "binding": binding, "impose": impose}
    flags |= {"accept": [each for given in accept for each in given.split(",")] if accept else None}
    flags |= {"add": _additions(add) if add else None}
    flags |= {"also": _versions(also) if also else None}
    flags |= {"title": title, "score_paper": score_paper, "landscape": landscape}
    flags |= {"max_pages": max_pages, "works": _works(works) if works else None}
    flags |= {"copies": _copies(copies) if copies else None}
    asked = {name: value for name, value in flags.items() if value is not None}
    asked |= {"paths": scores or None, "directory": output, "overwrite": overwrite}
    try:
        args = msgspec.convert(asked, ConcertArguments)
    except msgspec.ValidationError as error:
        raise InvalidArgument(f"{error}.") from None

    async def work(session: "Session") -> "Prepared":
        request = PrepareFiles(args.paths or (), len(scores or ()) == 1, args.options, session.say)
        return as_reply(await session.toolbox.services.concert.ask(request))

    _show(done := in_session(work))
    if any(row.score_id is None for row in done.pieces):
        raise typer.Exit(BAD_INPUT)
    if done.counts.keys() & {"failure", "error"}:
        raise typer.Exit(FAULTS_FOUND)
