"""The tool `parts_export`."""

from collections.abc import Sequence
from typing import Annotated, Literal

import trio
from msgspec import Meta

from castoff.actors.engraver.actor import GetPdf, GetWarnings
from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import ScoreArguments
from castoff.actors.frontend.tools.saving import Overwrite, Saved, casting_warnings, engine_if_any
from castoff.actors.saveguard import Rules, Vet, Write
from castoff.actors.score.actor import Look
from castoff.actors.support import paths
from castoff.actors.support.threads import compute
from castoff.engraving import words
from castoff.engraving.printing.part_files import as_score, part_files
from castoff.engraving.score.draft import Draft


class ExportArguments(ScoreArguments, frozen=True, kw_only=True):
    directory: Annotated[str, Meta(description="It is made if it does not exist")]
    format: Literal["pdf", "mscz"] = "pdf"
    overwrite: Overwrite = False


async def _drawn(call: Call, parts: Sequence[Draft]) -> tuple[list[bytes], list[str]]:
    """Each part's PDF, and what the engine could not draw."""
    engraver = call.services.engraver
    pdfs: dict[int, bytes] = {}
    warnings: dict[int, list[str]] = {}

    async def draw(at: int) -> None:
        pdfs[at] = await engraver.ask(GetPdf(parts[at]))
        warnings[at] = await engraver.ask(GetWarnings(parts[at]))
        await call.progress(f"Drew {len(pdfs)} of {words.count(len(parts), 'part')}")

    async with trio.open_nursery() as nursery:
        for at in range(len(parts)):
            nursery.start_soon(draw, at)
    order = range(len(parts))
    return [pdfs[at] for at in order], list(dict.fromkeys(w for at in order for w in warnings[at]))


@tool("Export parts", Effect.DESTROYS, more={"paths": "the folder", "backups": "the folder"})
async def parts_export(call: Call, args: ExportArguments) -> Saved:
    """Write each part to a file of its own in `directory`, numbered in score order: "01 Flute.pdf".
    With format mscz, each is a score that stands alone. Every file name is checked first, and
    either all are written or none. A file that exists is replaced only with `overwrite`, after a
    backup. If the score has no parts, call parts_create first.
    """
    services = call.services
    snapshot = await services.ask_score(args.score_id, Look())
    targets = await compute(
        part_files, snapshot.score, paths.user_path(args.directory), args.format
    )
    rules = Rules(args.overwrite, snapshot.original, make_folder=True)
    await services.guard.ask(Vet(targets, rules))
    if args.format == "pdf":
        contents, warnings = await _drawn(call, list(targets.values()))
    else:
        contents = [await compute(as_score, part) for part in targets.values()]
        warnings = casting_warnings(snapshot)
    engine, missing = await engine_if_any(call)
    written = await services.guard.ask(Write(dict(zip(targets, contents, strict=True)), rules))
    return Saved(
        score_id=args.score_id,
        version=snapshot.version,
        engine=engine,
        paths=written.paths,
        backups=written.backups,
        warnings=warnings + missing,
    )
