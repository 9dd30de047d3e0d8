"""Does one document's task: lays it out or follows an earlier layout, and then mends it."""

from dataclasses import dataclass, field

import msgspec

from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.concert import finishing
from castoff.engraving.concert.dossier import as_texts
from castoff.engraving.concert.finishing import Finished, Recipe
from castoff.engraving.concert.past import Made, as_draft, in_order
from castoff.engraving.concert.planning import Task, Twin
from castoff.engraving.cues.choosing import Chooser
from castoff.engraving.cues.entries import Patience, unusable
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.music.reading import music_of
from castoff.engraving.parts.matching import Skipped
from castoff.engraving.plan import Plan
from castoff.engraving.proof.findings import Evidence
from castoff.engraving.revising.carrying import carrier_for
from castoff.engraving.revising.mends import mended_like
from castoff.engraving.revising.revision import carried_over
from castoff.engraving.score.part_edits import AddCue, MadeFrom, SetPlayers


@dataclass(frozen=True)
class Done:
    """A document as it is to be printed."""

    draft: Draft
    made: Made
    lost: list[Skipped] = field(default_factory=list)
    # The printed numbers of the measures that are not as they were in the earlier score.
    changed: list[int] = field(default_factory=list)


def _followed(draft: Draft, twin: Twin, recipe: Recipe, *, alone: bool) -> Plan[Finished]:
    """Give a document an earlier one's layout, and finish only what that leaves undone."""
    plain = draft.without(slot for slot, edit in draft.edits.items() if isinstance(edit, AddCue))
    carried = yield from carried_over(twin.line.auto or twin.line.start, plain, twin.match)
    draft, whole = carried.draft, draft.document.full_score
    if not (carried.touched or carried.skipped):
        return Finished((yield from finishing.completed(draft)), [])
    if whole and recipe.cues and not unusable(draft):
        choices, _ = Chooser(music_of(whole), Patience()).choose(draft)
        draft = draft.edited(choice.cue for choice in choices)
    draft, warnings, seen = yield from finishing.finished(draft, recipe, alone=alone, styled=True)
    if carried.skipped:
        where = words.ranges(sorted({each.measure for each in carried.skipped}))
        warnings.append(
            Caution("fell_short", f"The earlier layout was not followed at measure {where}.")
        )
    return Finished(draft, warnings, seen)


def do(task: Task, recipe: Recipe, *, alone: bool) -> Plan[tuple[Done, Evidence | None]]:
    """Take a document to its final draft, and give what was read of its pages on the way.

    A full score is `alone` if no parts are printed.
    """
    if task.final:
        return Done(task.final, task.made), None
    draft, warnings, seen = task.draft, list[Caution](), None
    if task.laid_out:
        # These leave no ink, so a layout that was made with others serves as well.
        inkless = MadeFrom | SetPlayers
        own = (edit for edit in draft.edits.values() if isinstance(edit, inkless))
        auto = as_draft(
            draft.document, (*own, *(e for e in task.made.auto if not isinstance(e, inkless)))
        )
    elif task.followed:
        auto, warnings, seen = yield from _followed(draft, task.followed, recipe, alone=alone)
    else:
        auto, warnings, seen = yield from finishing.finished(draft, recipe, alone=alone)
    final, lost, changed = auto, list[Skipped](), list[int]()
    for line, match in ((t.line, t.match) for t in (*task.others, task.mended) if t):
        final, skipped = mended_like(line.auto or line.current, line.current, final, match)
        lost += skipped
    if (twin := task.mended or task.followed) and twin.line.current.document is not draft.document:
        touched = carrier_for(twin.line.current, final, twin.match).touched
        changed = sorted({final.outline.measures[measure - 1].no for measure in touched})
    made = msgspec.structs.replace(
        task.made, auto=in_order(auto), warnings=(*task.made.warnings, *as_texts(warnings))
    )
    return Done(final, made, lost, changed), seen
