"""The tool `score_save`."""

import itertools
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from castoff.actors.engraver.actor import GetLayout, GetSvg
from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import InBackground, PartArguments, look, run
from castoff.actors.frontend.tools.saving import (
    Overwrite,
    Saved,
    engine_if_any,
    file_warnings,
    page_warnings,
)
from castoff.actors.jobs.drawings import labelled_pdf
from castoff.actors.render import Draw
from castoff.actors.saveguard import Rules, Vet, Write
from castoff.actors.score.actor import WillOverwrite
from castoff.actors.support import paths
from castoff.actors.support.threads import compute
from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.placing.unpinning import Pinned, pinned_in, unlocked
from castoff.engraving.proof.page.views import View
from castoff.engraving.rewriting.part import not_in_the_file
from castoff.engraving.style.sheets import write_style_sheet

FORMATS = (".mscz", ".pdf", ".png", ".svg", ".mss")


class SaveArguments(PartArguments, frozen=True, kw_only=True):
    path: Annotated[str, Meta(description="Ends in .mscz, .pdf, .png, .svg or .mss")]
    overwrite: Overwrite = False
    dpi: Annotated[int, Meta(ge=30, le=1200, description="For .png")] = 300
    unlock: Annotated[bool, Meta(description="For .mscz: line breaks for castoff's locks")] = False
    background: InBackground = False


class ScoreSaved(Saved, frozen=True, kw_only=True):
    # Null unless it is an .mscz.
    pinned: Pinned | None


def _left_out(score: Score) -> list[Caution]:
    names = [part.part_name for part in score.left_out]
    if not names:
        return []
    return [
        Caution(
            "unlinked",
            f"The .mscz leaves out these parts, which are not linked to the score: "
            f"{words.listing(names, 60)}. Write them with parts_export.",
        )
    ]


def _stale_pages(target: Path, count: int) -> list[Caution]:
    """Warn of the later pages of an earlier, longer save under the same name."""
    names = (target.with_stem(f"{target.stem}-{page}") for page in itertools.count(count + 1))
    stale = [path.name for path in itertools.takewhile(Path.exists, names)]
    if not stale:
        return []
    return [
        Caution(
            "files",
            f"This version has {words.count(count, 'page')}. These files are left from an earlier "
            f"save, and are no part of it: {words.listing(stale)}.",
        )
    ]


async def _pages(
    call: Call, draft: Draft, target: Path, dpi: int, rules: Rules
) -> dict[Path, bytes]:
    """Draw each page as a file of its own."""
    services = call.services
    pages = range(1, (await services.engraver.ask(GetLayout(draft))).page_count + 1)
    names = [target.with_stem(f"{target.stem}-{page}") for page in pages]
    await services.guard.ask(Vet(names, rules))
    if target.suffix.lower() == ".svg":
        drawn = await services.engraver.ask(GetSvg(draft, pages))
        return {name: drawn[page] for name, page in zip(names, pages, strict=True)}
    pictures = await services.render.ask(Draw(draft, [View(p) for p in pages], dpi, False))
    return dict(zip(names, pictures.images, strict=True))


@tool(
    "Save a score",
    Effect.DESTROYS,
    more={
        "paths": "the folder: they are numbered by page",
        "backups": "the folder",
        "warnings": "layout_check",
    },
)
async def score_save(call: Call, args: SaveArguments) -> ScoreSaved:
    """Write the current version to a file: .mscz (with its parts) or .pdf, or .png or .svg as one
    file a page (NAME-1.png and so on). With `part`, that part as PDF or images. An .mss gets the
    style, for style_apply. An existing file is replaced only with `overwrite`, after a backup
    beside it, and the original never if it has changed on disk since it was opened. `pinned` counts
    the systems and marks that castoff has fixed in an .mscz; send `unlock` for a file that will be
    edited further. `warnings` names whatever the pages lack: tell the user.
    """
    services = call.services
    snapshot, draft = await look(call, args)
    target = paths.user_path(args.path)
    kind = target.suffix.lower()
    if kind not in FORMATS:
        raise InvalidArgument(f"{target} must end in one of {', '.join(FORMATS)}.")
    if kind == ".mscz" and args.part is not None:
        raise InvalidArgument(
            "An .mscz holds the score with its parts. Leave out part, or use parts_export."
        )
    if args.unlock and kind != ".mscz":
        raise InvalidArgument("Only an .mscz has locks. Leave out unlock.")
    pinned = None
    rules = Rules(args.overwrite, snapshot.original, may_replace_original=True)
    engine, missing = await engine_if_any(call)
    warnings = await compute(snapshot.original_warnings)
    if kind in (".png", ".svg"):
        files = await _pages(call, draft, target, args.dpi, rules)
        warnings += await compute(_stale_pages, target, len(files))
    else:
        await services.guard.ask(Vet([target], rules))
        if kind == ".pdf":
            files = {target: await labelled_pdf(call.services, draft)}
        elif kind == ".mss":
            files = {target: await compute(write_style_sheet, draft)}
        else:
            score, freed = snapshot.score, list[Caution]()
            if args.unlock:
                score, freed = await run(call, unlocked(score))
            files = {target: await compute(score.pack)}
            pinned, held = await compute(pinned_in, score)
            warnings += freed + held
            warnings += snapshot.casting_warnings() + await compute(_left_out, snapshot.score)
            warnings += await compute(file_warnings, [draft])
            warnings += not_in_the_file(part.edits.values() for part in snapshot.score.parts)
    if kind not in (".mscz", ".mss"):
        warnings += await page_warnings(call, [draft])
    if target in files and snapshot.original.is_at(target):
        # Noted first: after a crash, castoff must not take its own file for the user's new work.
        await services.ask_score(args.score_id, WillOverwrite(paths.fingerprint(files[target])))
    written = await services.guard.ask(Write(files, rules))
    return ScoreSaved(
        score_id=args.score_id,
        version=snapshot.version,
        engine=engine,
        paths=written.paths,
        backups=written.backups,
        warnings=warnings + missing,
        pinned=pinned,
    )
