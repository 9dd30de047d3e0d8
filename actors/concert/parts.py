"""Writes a score's parts and nothing else, through the steps of a preparation."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import msgspec

from castoff.actors.concert import steps
from castoff.actors.concert.documents import Drawn, finish_document
from castoff.actors.concert.run import Run, attempt
from castoff.actors.engraver.actor import GetInfo
from castoff.actors.jobs.opening import converted
from castoff.actors.saveguard import Original, Rules, Vet, Write, Written
from castoff.actors.support import paths
from castoff.actors.support.threads import compute, in_lanes
from castoff.engraving.concert.dossier import Item, as_texts
from castoff.engraving.concert.finishing import Recipe
from castoff.engraving.concert.planning import Pasts, Task
from castoff.engraving.layout import EngineInfo
from castoff.engraving.proof.audit import in_no_part
from castoff.engraving.proof.music.questions import questions
from castoff.engraving.proof.needs import Need, needs_of_remarks


class PartsWritten(NamedTuple):
    engine: EngineInfo
    items: list[Item]
    # The guesses that the parts rest on.
    needs: list[Need]
    written: Written
    warnings: list[str]


async def write_parts(
    run: Run, path: str, recipe: Recipe, directory: str, kind: str, overwrite: bool
) -> PartsWritten:
    """Answer a `WriteParts`. A bad folder is refused before the parts are worked on."""
    shop, folder, recipe = run.shop, paths.user_path(directory), replace(recipe, parts=True)
    manifest, _, _, score = await converted(shop, paths.user_path(path))
    crew = run.crew.for_score(score)
    if not score.full.outline.title:
        recipe = replace(recipe, title=Path(path).stem)
    planned, listed = await crew.do(steps.plan, score, Pasts(), recipe, {}, False)
    files = {each.document: Path(each.file).with_suffix(f".{kind}").name for each in listed[1:]}
    rules = Rules(overwrite, Original(manifest.exact_path, frozenset()), make_folder=True)
    await shop.guard.ask(Vet([folder / name for name in files.values()], rules))

    async def finish(task: Task) -> tuple[Item, Drawn | None]:
        drawn, failure = await attempt(
            partial(crew.do, finish_document, task, recipe, False, (), True)
        )
        await run.progress(f"Laid out {task.draft.name}")
        item = (
            drawn.item
            if drawn and drawn.item
            else Item(name=task.draft.name, file="", failure=failure)
        )
        return msgspec.structs.replace(item, file=files[task.draft.document.id]), drawn

    done = sorted(
        await in_lanes(finish, planned.tasks[1:], await crew.lanes()), key=lambda each: each[0].file
    )
    written = await shop.guard.ask(
        Write({folder / i.file: d.files[kind] for i, d in done if d}, rules)
    )
    parted = planned.after.settled()
    needs = await compute(
        lambda: list(needs_of_remarks(parted.full, [*in_no_part(parted), *questions(parted)]))
    )
    warnings = as_texts(planned.warnings)
    for item, drawn in done:
        placing = drawn.done.made.warnings if drawn else ()
        warnings += (*(f"{item.name}: {text}" for text in placing), *item.warnings)
    engine = await shop.engraver.ask(GetInfo())
    return PartsWritten(
        engine, [item for item, _ in done], needs, written, list(dict.fromkeys(warnings))
    )
