"""The files of one prepared piece."""

from collections import Counter
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import msgspec

from castoff.actors.frontend.tools.common import part_name
from castoff.actors.frontend.tools.labelling import labelled_pdf
from castoff.actors.frontend.tools.preparing.binding import BOOKLETS, booklet
from castoff.actors.frontend.tools.preparing.describing import described
from castoff.actors.frontend.tools.preparing.keeping import Kept
from castoff.actors.frontend.tools.preparing.steps import Steps, attempt
from castoff.actors.frontend.tools.saving import casting_warnings, original_warnings
from castoff.actors.score.actor import Snapshot
from castoff.actors.support import pdf
from castoff.actors.support.progress import no_progress
from castoff.actors.support.threads import compute, in_lanes
from castoff.engraving import words
from castoff.engraving.printing.dossier import Item
from castoff.engraving.printing.part_files import part_files
from castoff.engraving.revising.revision import Carried
from castoff.engraving.score.draft import Draft
from castoff.engraving.score.player.writing import not_in_the_file
from castoff.engraving.score.version import Score

__all__ = ["MSCZ", "REPORT", "SCORE", "booklet_of", "documents_of", "draw_all"]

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
    warnings: list[str] = field(default_factory=list)


def _printed(steps: Steps, earlier: Kept) -> dict[str, bytes]:
    """Find the PDF that was printed before in each document's place."""
    score = earlier.earlier().score
    files = {d.document.id: file for file, d in documents_of(score, bool(score.parts)).items()}
    old = {name: files[one.old.document.id] for name, one in steps.carried.items() if one.old}
    return {name: earlier.outputs[file] for name, file in old.items() if file in earlier.outputs}


def _not_carried(carried: Carried) -> list[str]:
    counts = Counter(skipped.kind for skipped in carried.skipped)
    kinds = words.listing(f"{kind} ({count})" for kind, count in counts.items())
    where = words.ranges(sorted({skipped.measure for skipped in carried.skipped}))
    return [f"Not carried to {carried.draft.name}, at measure {where}: {kinds}."] * bool(counts)


def _left_out(score: Score) -> list[str]:
    names = words.listing((part.name for part in score.left_out), 60)
    lacks = f"{MSCZ} lacks these parts, which are not linked to the score: {names}."
    linked = (part.edits.values() for part in score.parts if part not in score.left_out)
    return [lacks] * bool(names) + not_in_the_file(linked)


async def draw_all(steps: Steps, done: Snapshot, earlier: Kept | None, *, impose: bool) -> Drawn:
    """Draw and proofread every document. One that fails has an item that says why, and no file."""
    call, drawn = replace(steps.call, progress=no_progress), Drawn()
    printed = await compute(_printed, steps, earlier) if earlier else {}

    async def draw(file: str, draft: Draft) -> Item:
        item = await described(call, steps.before[draft.document.id], draft, file)
        content = await labelled_pdf(call, draft)
        if earlier:
            old = printed.get(draft.document.id)
            reprint = await compute(pdf.differing, old, content)
            item = msgspec.structs.replace(item, reprint=reprint)
            content = content if reprint or old is None else old
        drawn.files[file] = content
        if impose:
            left = item.opens_on_the_left
            drawn.files[booklet_of(file)] = await booklet(call, content, opens_on_the_left=left)
            item = msgspec.structs.replace(item, booklet=booklet_of(file))
        return item

    async def one(named: tuple[str, Draft]) -> Item:
        (file, draft), item = named, None
        if not (failure := steps.failures.get(draft.document.id)):
            item, failure = await attempt(partial(draw, file, draft))
        return item or Item(name=part_name(draft), file=file, failure=failure)

    await steps.call.progress("Drawing and proofreading the pages")
    documents = await compute(documents_of, done.score, steps.with_parts)
    drawn.items = await in_lanes(one, list(documents.items()), call.services.oracles.lanes)
    drawn.files[MSCZ] = await compute(done.score.pack)
    drawn.warnings += [text for each in steps.carried.values() for text in _not_carried(each)]
    drawn.warnings += await original_warnings(done) + casting_warnings(done)
    drawn.warnings += await compute(_left_out, done.score)
    return drawn
