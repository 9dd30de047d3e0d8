"""The files of one prepared piece."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import msgspec

from castoff.actors.concert.binding import BOOKLETS, booklet
from castoff.actors.concert.items import described
from castoff.actors.concert.record import Kept
from castoff.actors.concert.steps import Steps, attempt
from castoff.actors.jobs.drawings import labelled_pdf
from castoff.actors.score.actor import Snapshot
from castoff.actors.support import pdf
from castoff.actors.support.progress import no_progress
from castoff.actors.support.threads import compute, in_lanes
from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.concert.dossier import Item
from castoff.engraving.concert.part_files import part_files
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.revising.revision import Carried
from castoff.engraving.rewriting.part import not_in_the_file

SCORE, MSCZ, REPORT, _PARTS = "Score.pdf", "Score.mscz", "report.html", "Parts"


def documents_of(score: Score, with_parts: bool) -> dict[str, Draft]:
    """Name each document's PDF within the piece's folder."""
    parts = part_files(score, Path(_PARTS), "pdf") if with_parts else {}
    return {SCORE: score.full} | {path.as_posix(): part for path, part in parts.items()}


def booklet_of(file: str) -> str:
    return f"{BOOKLETS}/{file.rpartition('/')[2]}"


@dataclass
class Drawn:
    """A piece's files by name, with what is to be said of them."""

    items: list[Item] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    warnings: list[Caution] = field(default_factory=list)


def _printed(steps: Steps, earlier: Kept) -> dict[str, bytes]:
    """Find the PDF that was printed before in each document's place."""
    score = earlier.earlier().score
    files = {d.document.id: file for file, d in documents_of(score, bool(score.parts)).items()}
    old = {name: files[one.old.document.id] for name, one in steps.carried.items() if one.old}
    return {name: earlier.outputs[file] for name, file in old.items() if file in earlier.outputs}


def _not_carried(carried: Carried) -> list[Caution]:
    counts = Counter(skipped.kind for skipped in carried.skipped)
    kinds = words.listing(f"{kind} ({count})" for kind, count in counts.items())
    where = words.ranges(sorted({skipped.measure for skipped in carried.skipped}))
    return [
        Caution("fell_short", f"Not carried to {carried.draft.name}, at measure {where}: {kinds}.")
    ] * bool(counts)


def _left_out(score: Score) -> list[Caution]:
    names = words.listing((part.name for part in score.left_out), 60)
    lacks = f"{MSCZ} lacks these parts, which are not linked to the score: {names}."
    linked = (part.edits.values() for part in score.parts if part not in score.left_out)
    return ([Caution("unlinked", lacks)] if names else []) + not_in_the_file(linked)


async def draw(
    steps: Steps, documents: dict[str, Draft], earlier: Kept | None = None, *, impose: bool = False
) -> Drawn:
    """Draw and proofread documents. One that fails has an item that says why, and no file."""
    run, drawn = replace(steps.request, progress=no_progress), Drawn()
    printed = await compute(_printed, steps, earlier) if earlier else {}

    async def draw_one(file: str, draft: Draft) -> Item:
        item = await described(run, steps.before[draft.document.id], draft, file, steps.recipe)
        content = await labelled_pdf(run.services, draft)
        if earlier:
            old = printed.get(draft.document.id)
            reprint = await compute(pdf.differing, old, content)
            item = msgspec.structs.replace(item, reprint=reprint)
            content = content if reprint or old is None else old
        drawn.files[file] = content
        if impose:
            left = item.opens_on_the_left
            drawn.files[booklet_of(file)] = await booklet(run, content, opens_on_the_left=left)
            item = msgspec.structs.replace(item, booklet=booklet_of(file))
        return item

    async def one(named: tuple[str, Draft]) -> Item:
        (file, draft), item = named, None
        if not (failure := steps.failures.get(draft.document.id)):
            item, failure = await attempt(partial(draw_one, file, draft))
        return item or Item(name=draft.part_name, file=file, failure=failure)

    await steps.request.progress("Drawing and proofreading the pages")
    drawn.items = await in_lanes(one, list(documents.items()), run.services.oracles.lanes)
    return drawn


async def draw_all(steps: Steps, done: Snapshot, earlier: Kept | None, *, impose: bool) -> Drawn:
    """Make every file of a piece but its report."""
    documents = await compute(documents_of, done.score, steps.with_parts)
    drawn = await draw(steps, documents, earlier, impose=impose)
    drawn.files[MSCZ] = await compute(done.score.pack)
    drawn.warnings += [text for each in steps.carried.values() for text in _not_carried(each)]
    drawn.warnings += await compute(done.original_warnings) + done.casting_warnings()
    drawn.warnings += await compute(_left_out, done.score)
    return drawn
