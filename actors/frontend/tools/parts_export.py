"""The tool `parts_export`."""

import itertools
from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import InBackground, ScoreArguments
from castoff.actors.frontend.tools.findings import Needed, needs_of_parts
from castoff.actors.frontend.tools.saving import (
    Overwrite,
    Saved,
    engine_if_any,
    file_warnings,
    page_warnings,
)
from castoff.actors.jobs.drawings import labelled_pdf
from castoff.actors.saveguard import Rules, Vet, Write
from castoff.actors.score.actor import Look
from castoff.actors.support import paths
from castoff.actors.support.progress import Step
from castoff.actors.support.threads import compute, in_lanes
from castoff.engraving.concert.part_files import as_score, part_files
from castoff.engraving.drafts.draft import Draft


class ExportArguments(ScoreArguments, frozen=True, kw_only=True):
    directory: Annotated[str, Meta(description="It is made if it does not exist")]
    format: Literal["pdf", "mscz"] = "pdf"
    overwrite: Overwrite = False
    background: InBackground = False


class Exported(Saved, frozen=True, kw_only=True):
    needs: list[Needed]


async def _drawn(call: Call, parts: Sequence[Draft]) -> list[bytes]:
    """Draw each part as a PDF, a few at a time."""
    done = itertools.count(1)

    async def draw(part: Draft) -> bytes:
        pdf = await labelled_pdf(call.services, part)
        await call.progress(Step(f"Drew {part.name}", next(done), len(parts) + 1))
        return pdf

    return await in_lanes(draw, parts, call.services.oracles.lanes)


@tool(
    "Export parts",
    Effect.DESTROYS,
    more={
        "paths": "the folder",
        "backups": "the folder",
        "warnings": "layout_check with parts",
        "needs": "score_prepare",
    },
)
async def parts_export(call: Call, args: ExportArguments) -> Exported:
    """Write each part to a file of its own in `directory`, numbered in score order: "01 Flute.pdf".
    With format mscz, each is a score that stands alone. Every file name is checked first, and
    either all are written or none. A file that exists is replaced only with `overwrite`, after a
    backup. If the score has no parts, call parts_create first. Each part is read back against the
    score. `warnings` names whatever differs or is not drawn, and `needs` each guess: tell the user.
    """
    services = call.services
    snapshot = await services.ask_score(args.score_id, Look())
    targets = await compute(
        part_files, snapshot.score, paths.user_path(args.directory), args.format
    )
    rules = Rules(args.overwrite, snapshot.original, make_folder=True)
    await services.guard.ask(Vet(targets, rules))
    parts, warnings = list(targets.values()), await compute(snapshot.original_warnings)
    if args.format == "pdf":
        contents = await _drawn(call, parts)
        warnings += await page_warnings(call, parts, named=True)
    else:
        contents = [await compute(as_score, part) for part in parts]
        warnings += snapshot.casting_warnings() + await compute(file_warnings, parts)
    engine, missing = await engine_if_any(call)
    written = await services.guard.ask(Write(dict(zip(targets, contents, strict=True)), rules))
    return Exported(
        score_id=args.score_id,
        version=snapshot.version,
        engine=engine,
        paths=written.paths,
        backups=written.backups,
        warnings=warnings + missing,
        needs=await compute(needs_of_parts, args.score_id, snapshot.score),
    )
