"""Does one document's task: lays it out or follows an earlier layout, and then mends it."""

from dataclasses import dataclass, field, replace

import msgspec

from castoff.engraving.cautions import Caution
from castoff.engraving.concert import finishing, following
from castoff.engraving.concert.dossier import as_texts
from castoff.engraving.concert.finishing import Recipe
from castoff.engraving.concert.past import Made, as_draft, in_order
from castoff.engraving.concert.planning import Task
from castoff.engraving.concert.tidying import tidied
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.parts.matching import Skipped
from castoff.engraving.plan import Plan, count_pages
from castoff.engraving.proof.findings import Evidence
from castoff.engraving.revising.carrying import carrier_for
from castoff.engraving.revising.mends import mended_like
from castoff.engraving.score.part_edits import MadeFrom, SetPlayers


@dataclass(frozen=True)
class Done:
    """A document as it is to be printed."""

    draft: Draft
    made: Made
    lost: list[Skipped] = field(default_factory=list)
    # The printed numbers of the measures that are not as they were in the earlier score.
    changed: list[int] = field(default_factory=list)


def _refitted(done: Done, recipe: Recipe, *, alone: bool) -> Plan[Done]:
    """Fit a document again if its mends have made it too long, unless that would undo one."""
    final, most = done.draft, recipe.most_pages(done.draft, alone=alone)
    if not most:
        return done
    auto = as_draft(final.document, done.made.auto)
    mends = [s for s in {*auto.edits, *final.edits} if auto.edits.get(s) != final.edits.get(s)]
    if (
        not mends
        or (yield from count_pages(final)) <= most
        or (yield from count_pages(auto)) > most
    ):
        return done
    fitted = (yield from finishing.finished(final, recipe, alone=alone, styled=True)).draft
    keeps_them = all(fitted.edits.get(slot) == final.edits.get(slot) for slot in mends)
    if not keeps_them or (yield from count_pages(fitted)) > most:
        return done
    # The fit is castoff's work and no mend. It has no key, since it serves only with these mends.
    auto = fitted.without(mends).edited(auto.edits[slot] for slot in mends if slot in auto.edits)
    made = msgspec.structs.replace(done.made, auto=in_order(auto), key="")
    return replace(done, draft=fitted, made=made)


def do(task: Task, recipe: Recipe, *, alone: bool) -> Plan[tuple[Done, Evidence | None]]:
    """Take a document to its final draft, and give what was read of its pages on the way.

    A full score is `alone` if no parts are printed.
    """
    if task.final:
        return (yield from _refitted(Done(task.final, task.made), recipe, alone=alone)), None
    draft, warnings, seen = task.draft, list[Caution](), None
    if task.laid_out:
        # These leave no ink, so a layout that was made with others serves as well.
        inkless = MadeFrom | SetPlayers
        own = (edit for edit in draft.edits.values() if isinstance(edit, inkless))
        auto = as_draft(
            draft.document, (*own, *(e for e in task.made.auto if not isinstance(e, inkless)))
        )
    else:
        draft = yield from tidied(draft, alone=alone)
        if task.followed:
            follow = following.as_asked if task.insists else following.where_it_serves
            auto, warnings, seen = yield from follow(draft, task.followed, recipe, alone=alone)
        else:
            auto, warnings, seen = yield from finishing.finished(draft, recipe, alone=alone)
    final, lost, changed = auto, list[Skipped](), list[int]()
    for line, match in ((t.line, t.match) for t in (*task.others, task.mended) if t):
        final, skipped = mended_like(line.auto or line.current, line.current, final, match)
        lost += skipped
    if (twin := task.mended or task.followed) and twin.line.current.document is not draft.document:
        touched = carrier_for(twin.line.current, final, twin.match).touched
        changed = sorted({final.outline.measures[measure - 1].no for measure in touched})
    said = tuple(dict.fromkeys([*task.made.warnings, *as_texts(warnings)]))
    made = msgspec.structs.replace(task.made, auto=in_order(auto), warnings=said)
    return (yield from _refitted(Done(final, made, lost, changed), recipe, alone=alone)), seen
