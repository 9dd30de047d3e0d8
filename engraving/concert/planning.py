"""Works out a piece's documents, and for each what is left to do. It lays nothing out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import msgspec

from castoff.engraving.cautions import Caution
from castoff.engraving.cleaning.reset import EVERYTHING, reset
from castoff.engraving.concert.content import content_key, digest
from castoff.engraving.concert.finishing import Recipe
from castoff.engraving.concert.following import Twin
from castoff.engraving.concert.forces import is_ensemble, vocal_score_of
from castoff.engraving.concert.past import Line, Made, Past, as_draft, bare, in_order, is_content
from castoff.engraving.concert.versions import asked_by_also
from castoff.engraving.cues.entries import Patience
from castoff.engraving.cues.planning import Orders, cue_parts
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.music.silence import activity_of
from castoff.engraving.parts import derive, lineup
from castoff.engraving.parts.additions import with_additions
from castoff.engraving.parts.lineup import Lineup, PartPlan
from castoff.engraving.parts.matching import Skipped
from castoff.engraving.parts.versions import cautions_for
from castoff.engraving.plan import Plan
from castoff.engraving.revising import revision
from castoff.engraving.revising.aligning import Alignment
from castoff.engraving.revising.mends import mended_like
from castoff.engraving.score import roster
from castoff.engraving.score.part_edits import MadeFrom, RemovePart


@dataclass(frozen=True)
class Task:
    """One document on its way to the stand."""

    # With its cues, and no layout of castoff's.
    draft: Draft
    # Its `auto` is still to be made, unless `laid_out`.
    made: Made
    laid_out: bool = False
    # Whose mends it takes, and whose layout it follows. It takes those of `others` first.
    mended: Twin | None = None
    followed: Twin | None = None
    # Set where nothing is left to do but to draw it.
    final: Draft | None = None
    others: Sequence[Twin] = ()
    # See `Pasts`.
    insists: bool = False


class Pasts(NamedTuple):
    """What a piece has from before."""

    # The past that it goes on from, with its mends, and the one whose layout it follows.
    mended: Past | None = None
    followed: Past | None = None
    # Those whose mends it also takes: another directory's, or its movements'.
    others: Sequence[Past] = ()
    # Whether that layout is to be followed even where a new one would be better.
    insists: bool = False


@dataclass(frozen=True)
class Planned:
    """A piece's documents, the full score first."""

    # The version that its history has now, and the same with the documents that it will have.
    before: Score
    after: Score
    tasks: Sequence[Task]
    with_parts: bool
    unwanted: Sequence[MadeFrom] = ()
    # The mends that have no place any more, by the name of their part.
    lost: Sequence[tuple[str | None, Skipped]] = ()
    warnings: Sequence[Caution] = ()


def as_mended(past: Past) -> Planned:
    """Plan a piece in which only layouts have been mended since it was prepared."""
    tasks = [Task(each.start, each.made, final=each.current) for each in past.printed if each.made]
    return Planned(past.score, past.score, tasks, past.with_parts, past.unwanted)


def _twins(past: Past, score: Score, match: Alignment) -> list[Twin | None]:
    lines = {line.current.document: line for line in past.lines}
    found = (old and lines.get(old.document) for old in revision.twins(past.score, score, match))
    return [Twin(line, match) if line else None for line in found]


def _mapped(recipe: MadeFrom, match: Alignment, instruments: int) -> MadeFrom | None:
    kept = tuple(match.instruments[at] for at in recipe.instruments if at in match.instruments)
    if recipe.version and recipe.version.whole:
        kept = tuple(range(1, instruments + 1))
    return msgspec.structs.replace(recipe, instruments=kept, replaces=None) if kept else None


class _Planner:
    """Takes a score from what a person gave to what castoff is to lay out."""

    def __init__(self, score: Score, past: Past | None, recipe: Recipe) -> None:
        self._before, self._past, self._recipe = score, past, recipe
        self._same = past is not None and past.score.full.document is score.full.document
        whole = score.full.document
        self._match = Alignment.identity(whole)
        if past and not self._same:
            self._match = past.aligned_with(whole)
        self.lost: list[tuple[str | None, Skipped]] = []
        self._count = len(roster.entries_of(whole))
        mapped = (
            _mapped(recipe, self._match, self._count) for recipe in (past.unwanted if past else ())
        )
        self.unwanted = [recipe for recipe in mapped if recipe]

    def _given(self, old: Line, new: Draft) -> Draft:
        """Give a revision's document what a person had done to the earlier one beforehand."""
        if bare(new).edits != new.edits:
            old = old._replace(
                start=as_draft(old.start.document, filter(is_content, in_order(old.start)))
            )
        draft, lost = mended_like(bare(old.start), old.start, new, self._match)
        self.lost += [(new.part_name, each) for each in lost]
        return draft

    def start(self, score: Score) -> Score:
        """Give a score as people have it, without what castoff has made or done."""
        past = self._past
        if past is None:
            return score
        if self._same:
            full, *parts = past.lines
            gone = tuple(line.current.edited([RemovePart()]) for line in parts if line.own)
            kept = tuple(line.start for line in parts if not line.own)
            return Score(full.start, kept, score.removed + gone)
        dropped = {part.document for part in past.score.dropped if not part.is_made}
        olds = revision.twins(past.score, score, self._match)
        for old, twin, new in zip(
            olds, _twins(past, score, self._match), score.drafts, strict=True
        ):
            if twin and not twin.line.own:
                score = score.with_draft(self._given(twin.line, new))
            elif old and old.document in dropped:
                score = score.with_draft(new.edited([RemovePart()]))
        return score.settled()

    def _asked_for(self, score: Score) -> list[tuple[Line, PartPlan]]:
        """Plan again, for a revision, the parts that a person made of the earlier score."""
        lines = self._past.lines[1:] if self._past and not self._same else ()
        there = {lineup.recipe_of(part).reader for part in score.parts}
        found = []
        for line in (each for each in lines if each.current.is_made and not each.own):
            recipe = _mapped(lineup.recipe_of(line.current), self._match, self._count)
            if recipe is None:
                self.lost.append((line.current.name, Skipped(1, "part", "")))
            elif recipe.reader not in there:
                found.append((line, lineup.plan_for(score.full, recipe)))
        return found

    def grown(
        self, score: Score, others: Sequence["_Planner"], *, with_parts: bool
    ) -> tuple[Score, int]:
        """Add the parts that are lacking. Also count those, at the end, that are castoff's own."""
        made = {
            plan.recipe.reader: (planner, line, plan)
            for planner in (*others, self)
            for line, plan in planner._asked_for(score)
            if with_parts or plan.recipe.version
        }
        asked = [plan for _, _, plan in made.values()]
        music, recipe = score.full.music, self._recipe
        choir = Lineup(recipe.split, (), vocal_score_of(music), recipe.parts is True, recipe.split)
        self.unwanted += (each for planner in others for each in planner.unwanted)
        unwanted = {each.reader for each in self.unwanted}
        lacking = lineup.wanted(score, choir, [p.recipe for p in asked]) if with_parts else []
        own = [plan for plan in lacking if plan.recipe.reader not in unwanted]
        plans = [*asked, *own]
        earlier = self._past.score.parts if self._past and self._same else ()
        grown = derive.with_planned_parts(score, plans, (), recipe.title)
        if also := list(asked_by_also(grown, recipe, with_parts=with_parts)):
            own += [plan for plan in also if plan.recipe.reader not in unwanted]
            # Parts that are added together are stored together, so all are written at once.
            every = [*plans[: len(asked)], *own]
            grown = derive.with_planned_parts(score, every, earlier, recipe.title)
        new = grown.parts[len(score.parts) :]
        for (planner, line, _), part in zip(made.values(), new, strict=False):
            grown = grown.with_draft(planner._given(line, part))
        return grown, len(own)

    @property
    def letters(self) -> dict[int, str]:
        """The rehearsal letters that castoff gave the earlier score, where they would be now."""
        earlier, match = self._past.letters if self._past else {}, self._match
        return {match.measures[m]: text for m, text in earlier.items() if m in match.measures}

    def twins(self, score: Score) -> list[Twin | None]:
        """Find each document's earlier one, and note the mended parts that have none."""
        if self._past is None:
            return [None] * len(score.drafts)
        twins = _twins(self._past, score, self._match)
        found = {twin.line.current.document for twin in twins if twin}
        for line in (each for each in self._past.lines if each.current.document not in found):
            if not line.auto or line.auto.edits == line.current.edits:
                continue
            plays = activity_of(line.current.music)[0]
            if not (plays and plays <= self._match.elsewhere):
                self.lost.append((line.current.name, Skipped(1, "mended part", "")))
        return twins

    def committed(self, score: Score) -> Score:
        """Restate a score as a change of the version that the history has."""
        drafts = {d.document: d for d in (*score.parts, *score.removed)}
        old = tuple(drafts.pop(part.document) for part in self._before.parts)
        new = (part for part in score.parts if part.document in drafts)
        return Score(score.full, (*old, *new), self._before.removed)


def plan_piece(
    score: Score, pasts: Pasts, recipe: Recipe, known: Mapping[str, Made]
) -> Plan[Planned]:
    """Plan a piece, or its revision. `known` has the layouts that are made already, by key."""
    past, like = pasts.mended, pasts.followed
    planner, *others = (_Planner(score, each, recipe) for each in (past, *pasts.others))
    start = planner.start(score)
    for other in others:
        start = other.start(start)
    with_parts = is_ensemble(start.full.music) if recipe.parts is None else recipe.parts
    ready, warnings = start, list[Caution]()
    if recipe.reset:
        cleaned = yield from reset(start.full, EVERYTHING, None, None)
        ready, warnings = start.with_draft(cleaned.draft), cleaned.warnings
    ready, own = planner.grown(ready, others, with_parts=with_parts)
    start = replace(ready, full=start.full)
    warnings += (said for part in ready.parts if part.is_a_version for said in cautions_for(part))
    # These are no part of `start`, so they go again when they are no longer asked for.
    letters = {m: text for each in (*others, planner) for m, text in each.letters.items()}
    ready = with_additions(ready, recipe.add, letters, with_parts=with_parts)
    if with_parts and recipe.cues:
        cued, more = yield from cue_parts(ready, Orders(None, Patience(), apply=True))
        ready, warnings = cued.score, warnings + more
    twins, more_twins = planner.twins(ready), [other.twins(ready) for other in others]
    followed: Sequence[Twin | None] = [None] * len(twins)
    if like:
        followed = (
            twins if like is past else _twins(like, ready, like.aligned_with(ready.full.document))
        )
    tasks, taken = [], {t.line.made.identity for t in (*twins, *followed) if t and t.line.made}
    for at, draft in enumerate(ready.drafts):
        if at and not (with_parts or draft.is_a_version):
            continue
        twin, key = twins[at], digest(content_key(draft), recipe.key(draft, alone=not with_parts))
        earlier = next((t.line.made for t in (twin, followed[at]) if t and t.line.made), None)
        # By its name, so that a part that is made again finds its marked PDF.
        fresh = digest(draft.name) if digest(draft.name) not in taken else digest(draft.name, at)
        taken.add(fresh)
        made = Made(
            identity=earlier.identity if earlier else fresh,
            start=in_order(start.drafts[at]),
            auto=known[key].auto if key in known else (),
            own=at >= len(ready.drafts) - own,
            key=key,
            warnings=known[key].warnings if key in known else (),
        )
        also = [twin for each in more_twins if (twin := each[at])]
        tasks.append(
            Task(
                draft,
                made,
                key in known,
                twins[at],
                followed[at],
                others=also,
                insists=pasts.insists,
            )
        )
    after = planner.committed(ready)
    lost = [each for one in (planner, *others) for each in one.lost]
    return Planned(
        score, after, tasks, with_parts, list(dict.fromkeys(planner.unwanted)), lost, warnings
    )
