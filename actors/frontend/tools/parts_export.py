"""The tool `parts_export`."""

import itertools
from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta

from castoff.actors.engraver.actor import GetPdf, GetWarnings
from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import InBackground, ScoreArguments
from castoff.actors.frontend.tools.saving import Overwrite, Saved, casting_warnings, engine_if_any
from castoff.actors.saveguard import Rules, Vet, Write
from castoff.actors.score.actor import Look
from castoff.actors.support import paths
from castoff.actors.support.progress import Step
from castoff.actors.support.threads import compute, in_lanes
from castoff.engraving.printing.part_files import as_score, part_files
from castoff.engraving.score.draft import Draft


class ExportArguments(ScoreArguments, frozen=True, kw_only=True):
    directory: Annotated[str, Meta(description="It is made if it does not exist")]
    format: Literal["pdf", "mscz"] = "pdf"
    overwrite: Overwrite = False
    background: InBackground = False


async def _drawn(call: Call, parts: Sequence[Draft]) -> tuple[list[bytes], list[str]]:
    """Draw each part as a PDF, a few at a time, and gather what the engine could not draw."""
    engraver, done = call.services.engraver, itertools.count(1)

    async def draw(part: Draft) -> tuple[bytes, list[str]]:
        drawn = await engraver.ask(GetPdf(part)), await engraver.ask(GetWarnings(part))
        await call.progress(Step(f"Drew {part.document.name}", next(done), len(parts) + 1))
        return drawn

    each = await in_lanes(draw, parts, call.services.oracles.lanes)
    return [pdf for pdf, _ in each], list(dict.fromkeys(w for _, some in each for w in some))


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
