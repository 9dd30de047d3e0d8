"""Takes one document to its files: lays it out, draws it, proofreads it and says how it stands."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace

import msgspec

from castoff.actors.jobs.drawings import first_page, labelled_pdf, picture_of
from castoff.actors.jobs.workshop import Bench
from castoff.actors.support import pdf
from castoff.actors.support.threads import compute
from castoff.engraving import words
from castoff.engraving.concert import tasks
from castoff.engraving.concert.content import content_key, digest, music_key
from castoff.engraving.concert.dossier import Item, State, as_texts
from castoff.engraving.concert.finishing import Recipe
from castoff.engraving.concert.part_files import as_score
from castoff.engraving.concert.places import Places
from castoff.engraving.concert.planning import Task
from castoff.engraving.concert.tasks import Done
from castoff.engraving.drafts.changes import changes
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.layout import Layout
from castoff.engraving.music.movement_names import movement_names
from castoff.engraving.parts import silent_movements
from castoff.engraving.parts.lineup import CHOIR
from castoff.engraving.plan import LayOut, ask
from castoff.engraving.proof.checks import Proof
from castoff.engraving.proof.findings import Finding, Fix
from castoff.engraving.proof.needs import Need, id_of, needs_of_findings
from castoff.engraving.proof.proofreading import Proofreading
from castoff.engraving.score import roster
from castoff.engraving.score.part_edits import AddCue, AddTacet, SetBinding, among
from castoff.engraving.style.profiles import choose_profile
from castoff.engraving.summary import see
from castoff.engraving.turns import rating


@dataclass(frozen=True)
class Drawn:
    """What came of a task. It has no item if one with its key was drawn before."""

    done: Done
    key: str
    item: Item | None = None
    # By their suffixes.
    files: dict[str, bytes] = field(default_factory=dict)
    places: Places | None = None


def _state(draft: Draft, layout: Layout, recipe: Recipe, drawn: bytes | None) -> State:
    turns = Counter[str]()
    if draft.document.is_part:
        seconds = recipe.limits_for(draft).min_seconds
        turns.update(turn.rating for turn in rating.find_turns(draft, layout, seconds))
    picture = first_page(drawn, draft, layout) if drawn else b""
    return State(layout.page_count, turns["good"], turns["tight"], turns["bad"], picture)


async def _as_given(shop: Bench, draft: Draft, recipe: Recipe) -> State:
    layout = await shop.run(ask(LayOut(draft, fresh=False)))
    drawn = None if draft.is_made else await labelled_pdf(shop, draft)
    return await compute(_state, draft, layout, recipe, drawn)


def _untried(finding: Finding) -> Finding:
    """Take from a finding that outlasted a repair the fix that would only repeat that."""
    tried = finding.fix is not None and finding.fix.tool == "layout_fix" and not finding.doubtful
    return replace(finding, fix=None) if tried else finding


def _needs(proof: Proof, drawn: bytes, recipe: Recipe, repaired: bool) -> list[Need]:
    draft, layout = proof.evidence.draft, proof.evidence.layout
    # A flip folder's staff is meant to be small.
    meant = ["small_staff"] if recipe.house.least_spatium else []
    found = [f for f in proof.findings if f.severity != "note" and f.kind not in meant]
    found = list(map(_untried, found)) if repaired else found
    return [
        msgspec.structs.replace(need, picture=picture_of(drawn, draft, layout, finding))
        for finding, need in zip(found, needs_of_findings(draft, found), strict=True)
    ]


def _too_long(draft: Draft, layout: Layout, most: int | None) -> Iterator[Need]:
    if most and layout.page_count > most:
        message = (
            f"It takes {words.count(layout.page_count, 'page')}, and may have {most}. If a mend "
            "has made it longer, the fix fits it again. If not, castoff found no readable "
            "staff that fits: allow more pages, or use larger paper."
        )
        if draft.section_ends:
            message += " Movements in separate files can each have so many, with works = []."
        title = (draft.document.full_score or draft.document).outline.title
        about = id_of(title, draft.name, "too_long", most)
        fix = Fix("layout_fit_pages", {"pages": most})
        yield Need(id=about, kind="too_long", severity="error", message=message, fix=fix)


def _suits_either_side(draft: Draft, layout: Layout, recipe: Recipe) -> bool:
    """Whether a document's turns are no worse if it begins on the other side of a folder."""
    is_part = draft.document.is_part
    seconds = recipe.limits_for(draft).min_seconds if is_part else rating.MIN_SECONDS
    other = draft.edited([SetBinding("side_by_side" if draft.binding == "booklet" else "booklet")])
    own, moved = (rating.faults(rating.find_turns(d, layout, seconds)) for d in (draft, other))
    # The report names a part's own bad turns, so the other side must have none in their place.
    return moved[0] <= (0 if is_part else own[0]) and sum(moved) <= sum(own)


def _tacets(draft: Draft) -> list[str]:
    own = movement_names(draft.music, draft.movements) if draft.movements[1:] else ["this piece"]
    names = zip(draft.movements, own, strict=True)
    silent = among(draft.edits.values(), AddTacet)
    return [name for (first, _), name in names if any(t.first <= first <= t.last for t in silent)]


def _songs(draft: Draft, layout: Layout) -> list[tuple[str, int]]:
    """List the movements of a choir's or a soloist's score that have headings, with their pages."""
    headed = {frame.after + 1 for frame in draft.frames}
    is_read_whole = not draft.document.is_part or draft.name == CHOIR or draft.is_a_whole_version
    if not (is_read_whole and draft.movements[1:] and all(a in headed for a, _ in draft.movements)):
        return []
    pages = (layout.system_of(first).page for first, _ in draft.movements)
    return list(zip(movement_names(draft.music, draft.movements), pages, strict=True))


def _is_silent(draft: Draft) -> bool:
    """Whether a part is tacet from its first measure to its last."""
    whole = draft.document.full_score
    if whole is None or len(whole.outline.measures) != draft.measure_count:
        return False
    return sum(t.last - t.first + 1 for t in silent_movements.tacets(draft)) == draft.measure_count


def _is_a_spread(draft: Draft, layout: Layout) -> bool:
    """Whether a score has two pages, and no time to turn between them."""
    if draft.document.is_part or layout.page_count != 2:
        return False
    return any(rating.faults(rating.find_turns(draft, layout)))


async def finish_document(
    shop: Bench, task: Task, recipe: Recipe, alone: bool, known: Collection[str], compare: bool
) -> Drawn:
    """Do a task, and draw its result unless its key is `known`.

    With `compare`, even a part that castoff has just copied out is measured as it was.
    """
    done, read = await shop.run(tasks.do(task, recipe, alone=alone))
    draft = done.draft
    most = recipe.most_pages(draft, alone=alone)
    key = digest(await compute(content_key, draft), recipe.salt, recipe.min_seconds, most)
    if key in known:
        return Drawn(done, key)
    reading = Proofreading(draft, await compute(choose_profile, draft, None))
    repaired = read is not None and read.draft.key == draft.key
    if read and repaired:
        reading.recall(read, read.layout)
    proof = await shop.run(reading.run())
    layout = proof.evidence.layout
    drawn, seen = await labelled_pdf(shop, draft, layout), await shop.run(see(draft, layout))
    did = await compute(changes, task.draft, draft)
    item = Item(
        name=draft.part_name,
        file="",
        instruments=await compute(roster.held_by, draft.document) if draft.document.is_part else [],
        needs=[
            *_too_long(draft, layout, most),
            *await compute(_needs, proof, drawn, recipe, repaired),
        ],
        warnings=as_texts(seen.warnings),
        after=await compute(_state, draft, layout, recipe, drawn),
        before=await _as_given(shop, task.draft, recipe)
        if did and (compare or not draft.is_made)
        else None,
        cues=len(among(draft.edits.values(), AddCue)),
        changes=dict(Counter[str](change.what for change in did)),
        opens_on_the_left=recipe.house.opens_on_the_left(draft),
        either_side=await compute(_suits_either_side, draft, layout, recipe),
        is_a_spread=await compute(_is_a_spread, draft, layout),
        tacets=await compute(_tacets, draft),
        is_silent=await compute(_is_silent, draft),
        songs=await compute(_songs, draft, layout),
        key=key,
        size=(draft.number("pageWidth"), draft.number("pageHeight")),
        music=await compute(music_key, draft),
        prints=await compute(pdf.prints, drawn),
    )
    if draft.document.is_part:
        return Drawn(done, key, item, {"pdf": drawn, "mscz": await compute(as_score, draft)})
    return Drawn(done, key, item, {"pdf": drawn}, Places.of(proof.evidence))
