"""Gives a revised document the lines and pages that it had, so that few need printing again."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.concert import finishing
from castoff.engraving.concert.finishing import Finished, Recipe
from castoff.engraving.concert.past import Line, is_content
from castoff.engraving.cues.choosing import Chooser
from castoff.engraving.cues.entries import Patience, unusable
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.ends import forced_ends, forced_page_ends
from castoff.engraving.music.reading import music_of
from castoff.engraving.parts.copying import style_of
from castoff.engraving.parts.running_heads import fitted_heads
from castoff.engraving.plan import LayOut, Plan, ask
from castoff.engraving.revising.aligning import Alignment
from castoff.engraving.revising.carrying import carrier_for
from castoff.engraving.revising.recasting import recast
from castoff.engraving.revising.revision import Carried, carried_over
from castoff.engraving.score.edits import SetVisible, Slot
from castoff.engraving.score.part_edits import AddCue
from castoff.engraving.turns.planning import rated

# With more than this share of its measures changed, few of a document's pages could be saved.
_MOSTLY_NEW = 1 / 2


@dataclass(frozen=True)
class Twin:
    """An earlier document's drafts, and how its score's measures are this one's."""

    line: Line
    match: Alignment


def _given(line: Line) -> Iterator[Slot]:
    """Yield the edits of the music itself. A revision comes with those that are still wanted."""
    for slot, edit in line.auto.edits.items() if line.auto else ():
        by_a_repair = isinstance(edit, SetVisible) and slot not in line.start.edits
        if is_content(edit) and not by_a_repair:
            yield slot


def _model(twin: Twin) -> Draft:
    return (twin.line.auto or twin.line.start).without(_given(twin.line))


def _carried(draft: Draft, twin: Twin, recipe: Recipe, *, alone: bool) -> Plan[Carried]:
    # The house style also places some marks, which a changed measure has from nowhere else.
    draft = recipe.house.styled(draft, alone=alone)
    plain = draft.without(slot for slot, edit in draft.edits.items() if isinstance(edit, AddCue))
    return (yield from carried_over(_model(twin), plain, twin.match))


def _finished(carried: Carried, match: Alignment, recipe: Recipe, *, alone: bool) -> Plan[Finished]:
    """Do only what an earlier layout leaves undone."""
    draft, whole = fitted_heads(carried.draft), carried.draft.document.full_score
    if whole and recipe.cues and not unusable(draft):
        choices, _ = Chooser(music_of(whole), Patience()).choose(draft)
        draft = draft.edited(choice.cue for choice in choices)
        # A new cue takes room that its line may not have.
        cued = [m for cue, _ in choices for m in range(cue.first, cue.last + 2)]
        if carried.old:
            draft = yield from recast(carried.old, draft, match, cued)
    if whole and recipe.turns and carried.old:
        # A turn that was as bad before is no reason to print every page again.
        limits = recipe.limits_for(draft)
        before, now = (yield from rated(carried.old, limits)), (yield from rated(draft, limits))
        recipe = replace(recipe, turns=now.rank.bad > before.rank.bad)
    return (yield from finishing.finished(draft, recipe, alone=alone, styled=True))


def as_asked(draft: Draft, twin: Twin, recipe: Recipe, *, alone: bool) -> Plan[Finished]:
    """Follow a layout that a person has named, wherever the music allows."""
    carried = yield from _carried(draft, twin, recipe, alone=alone)
    if not (carried.touched or carried.skipped):
        return Finished((yield from finishing.completed(carried.draft)), [])
    done = yield from _finished(carried, twin.match, recipe, alone=alone)
    if carried.skipped:
        where = words.ranges(sorted({each.measure for each in carried.skipped}))
        said = Caution("fell_short", f"The earlier layout was not followed at measure {where}.")
        return done._replace(warnings=[*done.warnings, said])
    return done


def _has_a_new_layout(draft: Draft, twin: Twin) -> bool:
    """Whether the source itself has other breaks or another style than it had."""
    old, new = Draft(twin.line.start.document), Draft(draft.document)
    moved = ({*map(twin.match.end, ends(old))} for ends in (forced_ends, forced_page_ends))
    own = (ends(new) for ends in (forced_ends, forced_page_ends))
    # Measures that are added at the end move the last barline.
    unbroken = {0, twin.match.end(old.measure_count), new.measure_count}
    rebroken = any((theirs ^ ours) - unbroken for theirs, ours in zip(moved, own, strict=True))
    return rebroken or any(style_of(old, new))


def _page_ends(draft: Draft) -> Plan[list[int]]:
    layout = yield from ask(LayOut(draft, fresh=False))
    return list({system.page: system.last for system in layout.systems}.values())


def where_it_serves(draft: Draft, twin: Twin, recipe: Recipe, *, alone: bool) -> Plan[Finished]:
    """Keep a document's own earlier layout, unless a new one is called for or saves a page."""
    touched = carrier_for(_model(twin), draft, twin.match).touched
    if len(touched) > _MOSTLY_NEW * draft.measure_count or _has_a_new_layout(draft, twin):
        return (yield from finishing.finished(draft, recipe, alone=alone))
    carried = yield from _carried(draft, twin, recipe, alone=alone)
    kept = yield from _finished(carried, twin.match, recipe, alone=alone)
    before = yield from _page_ends(twin.line.auto or twin.line.start)
    now = yield from _page_ends(kept.draft)
    if len(now) > len(before):
        afresh = yield from finishing.finished(draft, recipe, alone=alone)
        return afresh if len((yield from _page_ends(afresh.draft))) < len(now) else kept
    # What was said of its turns and its short pages is as true as it was.
    said = twin.line.made.warnings if twin.line.made and now == before else ()
    return kept._replace(warnings=[*(Caution("adjusted", text) for text in said), *kept.warnings])
