"""Draws a finished document, proofreads it, and says how it stands."""

from collections import Counter

from castoff.actors.frontend.table import Call
from castoff.actors.frontend.tools.common import part_name, run
from castoff.actors.frontend.tools.illustrating import first_page, picture_of
from castoff.actors.support.threads import compute
from castoff.engraving.plan import LayOut, ask
from castoff.engraving.preparing.forces import turn_limits
from castoff.engraving.printing.dossier import Item, Need, State
from castoff.engraving.proof.proofreading import proofread
from castoff.engraving.score.changes import changes
from castoff.engraving.score.draft import Draft
from castoff.engraving.score.part_edits import AddCue, among
from castoff.engraving.style.profiles import choose_profile
from castoff.engraving.turns import rating

__all__ = ["described"]


async def _state(call: Call, draft: Draft) -> State:
    layout = await run(call, ask(LayOut(draft, fresh=False)))

    def rated() -> Counter[str]:
        seconds = turn_limits(draft.document).min_seconds
        return Counter(turn.rating for turn in rating.find_turns(draft, layout, seconds))

    turns = await compute(rated) if draft.document.is_part else Counter()
    picture = await first_page(call.services, draft, layout)
    return State(layout.page_count, turns["good"], turns["tight"], turns["bad"], picture)


async def _needs(call: Call, draft: Draft) -> list[Need]:
    proof = await run(call, proofread(draft, await compute(choose_profile, draft, None)))
    return [
        Need(
            finding.severity,
            finding.kind,
            finding.page,
            draft.outline.measures[finding.measure - 1].no,
            finding.message,
            await picture_of(call.services, draft, proof.evidence.layout, finding),
        )
        for finding in proof.findings
        if finding.severity != "note"
    ]


async def described(call: Call, before: Draft, after: Draft, file: str) -> Item:
    """Describe a document as it was saved, and what was done to it."""
    did = await compute(changes, before, after)
    return Item(
        name=part_name(after),
        file=file,
        needs=await _needs(call, after),
        after=await _state(call, after),
        before=await _state(call, before) if did else None,
        cues=len(among(after.edits.values(), AddCue)),
        changes=dict(Counter[str](change.what for change in did)),
        opens_on_the_left=after.outline.first_page_number % 2 == 0,
    )
