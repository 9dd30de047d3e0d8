"""One piece of a programme, from its source to what is stored of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import msgspec

from castoff.actors.concert import histories, steps
from castoff.actors.concert.crew import Crew
from castoff.actors.concert.documents import Drawn, finish_document
from castoff.actors.concert.histories import Standing, Step
from castoff.actors.concert.record import Cover, Kept, Origin
from castoff.actors.concert.run import Run, attempt
from castoff.actors.concert.sources import name_of, shared_movements
from castoff.actors.score import portable
from castoff.actors.score.actor import Snapshot
from castoff.actors.score.records import PREPARED, REVISED
from castoff.actors.score.store import new_id
from castoff.actors.support.progress import Step as Stride
from castoff.actors.support.threads import compute, in_lanes
from castoff.engraving.concert.content import digest
from castoff.engraving.concert.describing import Heading, Listed, titles_of
from castoff.engraving.concert.dossier import Dossier, Item, as_texts
from castoff.engraving.concert.finishing import Recipe
from castoff.engraving.concert.lost_mends import Lost
from castoff.engraving.concert.past import Made, Past, in_order
from castoff.engraving.concert.planning import Pasts, Planned, Task
from castoff.engraving.concert.tasks import Done
from castoff.engraving.drafts.version import Score
from castoff.engraving.layout import EngineInfo
from castoff.engraving.proof.needs import Need
from castoff.engraving.score.credits import credits_in

MSCZ = "Score.mscz"


@dataclass(frozen=True)
class Earlier:
    """A piece that was prepared before, and its history as it stands now."""

    kept: Kept
    standing: Standing


@dataclass
class Piece:
    """A score, what there is of it from before, and how far it has got."""

    origins: list[Origin]
    heading: Heading
    # Its history so far, as `portable` has it, and that history's last version.
    files: Mapping[str, bytes]
    score: Score
    # Its piece in this directory, and in the one that `like` names.
    own: Earlier | None = None
    like: Earlier | None = None
    # Earlier pieces that are now among its movements, and what was found in joining those.
    others: list[Earlier] = field(default_factory=list)
    joining: list[Need] = field(default_factory=list)
    # The programme's other pieces.
    beside: Sequence["Piece"] = field(default=(), repr=False, compare=False)
    # Set where it is an open score, whose history is to go on.
    opened: Snapshot | None = None
    recipe: Recipe = field(default_factory=Recipe)
    planned: Planned | None = None
    listed: Sequence[Listed] = ()
    # Whether no page of it had to be drawn.
    reused: bool = True
    # Its title, movement and composer, where a mend has changed them.
    _retitled: tuple[str, str, str] | None = None
    # The same as `planned.after`, with each document's final edits.
    _after: Score | None = None

    @property
    def titles(self) -> tuple[str, str, str]:
        return self._retitled or self.heading[:3]

    @property
    def _goes_on(self) -> bool:
        """Whether it is the very history that this directory has."""
        return self.own is not None and self.own.standing.past.score is self.score

    @property
    def _setup(self) -> str:
        return digest(repr(self.recipe))

    @property
    def _is_settled(self) -> bool:
        as_left = self.own and not (self.own.standing.undone or self.also_mended)
        cover = self.own.kept.cover if self.own and as_left else None
        return bool(
            cover and self._goes_on and cover.setup == self._setup and cover.dossier.is_finished
        )

    @property
    def also_mended(self) -> list[Earlier]:
        """The pieces whose mends it takes beneath those of the one that it goes on from."""
        beside_its_own = self.like and self.own and self.like is not self.own
        return [*self.others, *([self.like] if self.like and beside_its_own else ())]

    def _crew(self, run: Run) -> Crew:
        return run.crew.for_score(self.score, busy=not self._is_settled)

    def _followed(self) -> Earlier | None:
        """Find the piece whose layout it follows. One that was laid out otherwise is no model."""
        models = (each for each in (self.like, self.own) if each)
        return next((m for m in models if m.kept.cover.setup in ("", self._setup)), None)

    def _past_of(self, earlier: Earlier) -> Past:
        were = earlier.kept.cover.origins
        heirs = (
            piece
            for piece in self.beside
            if any(e and e.kept is earlier.kept for e in (piece.own, piece.like, *piece.others))
        )
        moved = (each.was for piece in heirs for each in shared_movements(were, piece.origins))
        movements = shared_movements(were, self.origins)
        spans = {*moved} - {each.was for each in movements}
        elsewhere = frozenset(measure + 1 for span in spans for measure in span)
        return replace(earlier.standing.past, movements=movements, elsewhere=elsewhere)

    async def plan(self, run: Run, recipe: Recipe, spare: Sequence[Kept]) -> None:
        """Work out its documents, unless nothing of it has changed."""
        untitled = not self.score.full.document.outline.title
        self.recipe = recipe = replace(recipe, title=self.heading.title) if untitled else recipe
        if (
            self.own
            and self._is_settled
            and await compute(histories.state_of, self.score) == self.own.kept.cover.state
        ):
            dossier = self.own.kept.cover.dossier
            items, self._retitled = (
                dossier.items,
                (dossier.title, dossier.movement, dossier.composer),
            )
            self.listed = [Listed("", i.name, i.file, i.position, i.roles) for i in items]
            return
        mended, model = self.own or self.like, self._followed()
        past = self._past_of(mended) if mended else None
        like = past if model is mended else self._past_of(model) if model else None
        pasts = Pasts(
            past,
            like,
            list(map(self._past_of, self.also_mended)),
            insists=model is not None and (model is self.like or model.kept.cover.follows),
        )
        known = {m.key: m for kept in self._stores(spare) for m in kept.cover.documents.values()}
        self.planned, self.listed = await self._crew(run).do(
            steps.plan, self.score, pasts, recipe, known, self._is_settled
        )
        if credits_in((full := self.planned.after.full).edits.values()):
            self._retitled = await compute(titles_of, full, self.heading.title)

    def _stores(self, spare: Sequence[Kept]) -> list[Kept]:
        """List where finished work may be found, the likeliest last."""
        return [*spare, *(each.kept for each in (self._followed(), self.own) if each)]

    async def _documents(self, run: Run, known: Mapping[str, tuple[Item, Kept]]) -> list[Drawn]:
        assert self.planned
        tasks, alone, finished = self.planned.tasks, not self.planned.with_parts, list[Task]()
        drawn_before = (
            {item.draft: key for key, (item, _) in known.items()} if self._is_settled else {}
        )

        async def finish(task: Task) -> Drawn:
            if task.final and (key := drawn_before.get(await compute(getattr, task.final, "key"))):
                return Drawn(Done(task.final, task.made), key)
            drawn, failure = await attempt(
                partial(
                    self._crew(run).do, finish_document, task, self.recipe, alone, {*known}, False
                )
            )
            finished.append(task)
            await run.progress(
                Stride(f"Laid out {self._name_of(task)}", len(finished), len(tasks) + 1)
            )
            draft = task.final or task.draft
            made = (
                task.made
                if task.final
                else msgspec.structs.replace(task.made, auto=in_order(draft), key="")
            )
            return drawn or Drawn(Done(draft, made), "", Item(name=None, file="", failure=failure))

        return await in_lanes(finish, tasks, await run.crew.lanes())

    def _name_of(self, task: Task) -> str:
        return (
            next((e.name for e in self.listed if e.document == task.draft.document.id), None)
            or "the full score"
        )

    async def finish(self, run: Run, engine: EngineInfo, spare: Sequence[Kept]) -> Kept:
        """Do what is left of it, and give it as it is to be stored."""
        old = self.own.kept.cover if self.own else None
        if self.planned is None:
            assert self.own
            return self._as_it_was(self.own.kept)
        stores = self._stores(spare)
        known = {
            i.key: (i, kept)
            for kept in stores
            for i in kept.cover.dossier.items
            if kept.output(i, "pdf")
        }
        drawn = {each.done.draft.document.id: each for each in await self._documents(run, known)}
        self.reused = all(each.item is None for each in drawn.values())
        self._after = after = _with_edits(self.planned.after, drawn)
        items, outputs = _gathered(drawn, known)
        full = drawn[after.full.document.id]
        places = full.places or (known[full.key][1].cover.places if full.key in known else None)
        pages = (outputs[f"{full.key}.pdf"], places) if places else None
        skipped = [
            *self.planned.lost,
            *((self._name_in(name), each) for name, one in drawn.items() for each in one.done.lost),
        ]
        lost = (old.unplaced if old else [], [Lost(p, e.kind, e.measure) for p, e in skipped])
        keys = (full.key, old.proofread if old and self._goes_on else "")
        summed = await self._crew(run).do(
            steps.sum_up, after.settled(), self.planned.with_parts, pages, keys, lost
        )
        model = self.own or self.like
        did = REVISED if model and not (self._goes_on or self.opened) else PREPARED
        history = await compute(portable.extended, self.files, self.score, after, did, engine.name)
        state = await compute(lambda: histories.state_of(portable.latest(history)))
        dossier = Dossier(
            title=self.titles[0],
            source=", ".join(map(name_of, self.origins)),
            folder="",
            movement=self.titles[1],
            composer=self.titles[2],
            engine=engine,
            binding=self.recipe.house.binding or "booklet",
            items=[
                _placed(items[each.document], each, drawn[each.document]) for each in summed.listed
            ],
            needs=old.dossier.needs if summed.needs is None and old else summed.needs or [],
            warnings=old.dossier.warnings
            if old and self._is_settled
            else as_texts(self.planned.warnings),
            added=summed.added,
            forces=summed.forces,
        )
        same = old and old.state == state and self._goes_on and not self._diverged
        cover = Cover(
            identity=model.kept.cover.identity if model else new_id(),
            score_id=self._score_id,
            epoch=old.epoch if old and same else new_id(),
            absorbed=self.own.standing.absorbed if self.own else None,
            origins=self.origins,
            setup=self._setup,
            state=state,
            proofread=summed.proofread,
            paper=self.heading.paper,
            is_ensemble=self.heading.is_ensemble,
            titles=self.heading[:3],
            look=self.heading.look,
            joining=self.joining,
            follows=bool(model and model.kept.cover.follows and self._followed()),
            documents=_ledger(drawn),
            unwanted=list(self.planned.unwanted),
            lost=list(summed.lost.values()),
            unplaced=list(summed.lost),
            sample=list(self.heading.sample),
            places=places,
            dossier=dossier,
        )
        return Kept(cover, history, outputs | {MSCZ: summed.mscz})

    def _name_in(self, document: str) -> str | None:
        return next((each.name for each in self.listed if each.document == document), None)

    @property
    def _diverged(self) -> bool:
        return bool(self.own and self.own.standing.diverged and not self.opened)

    @property
    def left_behind(self) -> str | None:
        """The id of a history of this piece that has edits which the directory lacks."""
        return self.own.kept.cover.score_id if self.own and self._diverged else None

    @property
    def _score_id(self) -> str:
        if self.opened:
            return self.opened.score_id
        return self.own.kept.cover.score_id if self.own and not self._diverged else new_id()

    def _as_it_was(self, kept: Kept) -> Kept:
        dossier = msgspec.structs.replace(
            kept.cover.dossier, source=", ".join(map(name_of, self.origins))
        )
        cover = msgspec.structs.replace(
            kept.cover, origins=self.origins, score_id=self._score_id, dossier=dossier
        )
        return replace(kept, cover=cover)

    async def bring_in_step(
        self, run: Run, directory: str, kept: Kept, engine: EngineInfo
    ) -> int | None:
        """Give the work folder what was published, and return its version there."""
        standing = self.own.standing if self.own and not self._diverged else None
        local = self.opened or (
            standing.local if standing and standing.in_step and self._goes_on else None
        )
        note = standing.note if standing and self._goes_on else None
        step = Step(local, self._after or local.score, engine.name, note) if local else None
        replaced = standing.local if standing else None
        return await histories.bring_in_step(run.shop, directory, kept, step, replaced)


def _with_edits(score: Score, drawn: Mapping[str, Drawn]) -> Score:
    for draft in score.drafts:
        if each := drawn.get(draft.document.id):
            score = score.with_draft(replace(draft, edits=each.done.draft.edits))
    return score


def _ledger(drawn: Mapping[str, Drawn]) -> dict[str, Made]:
    return {name: each.done.made for name, each in drawn.items()}


def _gathered(
    drawn: Mapping[str, Drawn], known: Mapping[str, tuple[Item, Kept]]
) -> tuple[dict[str, Item], dict[str, bytes]]:
    """Give each document's item, and all their files, whether drawn now or before."""
    items, outputs = dict[str, Item](), dict[str, bytes]()
    for name, each in drawn.items():
        items[name], files = each.item or known[each.key][0], each.files
        if each.item is None:
            files = {
                s: data
                for s in ("pdf", "mscz")
                if (data := known[each.key][1].output(items[name], s))
            }
        outputs |= {f"{each.key}.{suffix}": content for suffix, content in files.items()}
    return items, outputs


def _placed(item: Item, listed: Listed, drawn: Drawn) -> Item:
    done = drawn.done
    return msgspec.structs.replace(
        item,
        name=listed.name,
        file=listed.file,
        position=listed.position,
        roles=listed.roles,
        identity=done.made.identity,
        draft=done.draft.key,
        warnings=list(dict.fromkeys([*done.made.warnings, *item.warnings])),
        changed=done.changed,
    )
