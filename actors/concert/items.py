"""Draws a finished document, proofreads it, and says how it stands."""

from collections import Counter

from castoff.actors.concert.steps import Run
from castoff.actors.jobs.drawings import first_page, picture_of
from castoff.actors.support.threads import compute
from castoff.engraving.concert.dossier import Item, Need, State
from castoff.engraving.concert.finishing import Recipe
from castoff.engraving.drafts.changes import changes
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.plan import LayOut, ask
from castoff.engraving.proof.proofreading import proofread
from castoff.engraving.score.part_edits import AddCue, among
from castoff.engraving.style.profiles import choose_profile
from castoff.engraving.turns import rating


async def _state(run: Run, draft: Draft, recipe: Recipe) -> State:
    layout = await run.services.run(ask(LayOut(draft, fresh=False)))

    def rated() -> Counter[str]:
        seconds = recipe.limits_for(draft).min_seconds
        return Counter(turn.rating for turn in rating.find_turns(draft, layout, seconds))

    turns = await compute(rated) if draft.document.is_part else Counter()
    picture = await first_page(run.services, draft, layout)
    return State(layout.page_count, turns["good"], turns["tight"], turns["bad"], picture)


async def _needs(run: Run, draft: Draft) -> list[Need]:
    proof = await run.services.run(proofread(draft, await compute(choose_profile, draft, None)))
    return [
        Need(
            finding.severity,
            finding.kind,
            finding.page,
            draft.outline.measures[finding.measure - 1].no,
            finding.message,
            await picture_of(run.services, draft, proof.evidence.layout, finding),
        )
        for finding in proof.findings
        if finding.severity != "note"
    ]


async def described(run: Run, before: Draft, after: Draft, file: str, recipe: Recipe) -> Item:
    """Describe a document as it was saved, and what was done to it."""
    did = await compute(changes, before, after)
    return Item(
        name=after.part_name,
        file=file,
        needs=await _needs(run, after),
        after=await _state(run, after, recipe),
        before=await _state(run, before, recipe) if did else None,
        cues=len(among(after.edits.values(), AddCue)),
        changes=dict(Counter[str](change.what for change in did)),
        opens_on_the_left=after.outline.first_page_number % 2 == 0,
    )
