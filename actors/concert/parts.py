"""Writes a score's parts and nothing else, through the steps of a preparation."""

from typing import NamedTuple

from castoff.actors.concert import outputs
from castoff.actors.concert.steps import Run, Steps
from castoff.actors.jobs.opening import open_score
from castoff.actors.saveguard import Rules, Vet, Write, Written
from castoff.actors.score.actor import Look
from castoff.actors.support import paths
from castoff.actors.support.threads import compute
from castoff.engraving.cautions import Caution
from castoff.engraving.concert.dossier import Item
from castoff.engraving.concert.finishing import Recipe
from castoff.engraving.concert.part_files import as_score, part_files
from castoff.engraving.layout import EngineInfo
from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.parts.lineup import Lineup


class PartsWritten(NamedTuple):
    engine: EngineInfo
    items: list[Item]
    written: Written
    warnings: list[Caution]


async def write_parts(
    run: Run, path: str, recipe: Recipe, directory: str, kind: str, overwrite: bool
) -> PartsWritten:
    """Answer a `WriteParts`. A bad folder is refused before the parts are worked on."""
    shop, folder = run.services, paths.user_path(directory)
    score_id, seen = await open_score(shop, paths.user_path(path), run.progress)
    opened = await shop.ask_score(score_id, Look())
    parted = await compute(with_new_parts, opened.score, Lineup(recipe.split))
    rules = Rules(overwrite, opened.original, make_folder=True)
    await shop.guard.ask(Vet(await compute(part_files, parted, folder, kind), rules))
    steps = Steps(run, score_id, recipe, with_parts=True, with_score=False)
    await steps.run(None)
    parts = part_files((await shop.ask_score(score_id, Look())).score, folder, kind)
    drawn = await outputs.draw(steps, {file.name: part for file, part in parts.items()})
    files = {
        file: drawn.files[file.name] if kind == "pdf" else await compute(as_score, part)
        for file, part in parts.items()
        if file.name in drawn.files
    }
    written = await shop.guard.ask(Write(files, rules))
    return PartsWritten(seen.engine, drawn.items, written, steps.warnings)
