"""Makes edits: waits for the turn, plans outside the score's actor, and commits."""

import math
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeAlias, TypeVar

import trio

from castoff.actors.engraver.actor import GetInfo
from castoff.actors.jobs.driver import Driver, Oracles
from castoff.actors.jobs.queue import Queue, Ticket
from castoff.actors.jobs.work import Caller, Search, Shelf
from castoff.actors.library import ask_score
from castoff.actors.score.actor import Commit, Done, Go, Look, Snapshot, Stale
from castoff.actors.support.threads import compute
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import Busy, VersionConflict
from castoff.engraving.layout import Layout
from castoff.engraving.placing.settle import settle_score
from castoff.engraving.plan import Plan, Proposal
from castoff.engraving.summary import Seen, Unseen, see, see_if_possible
from castoff.kernel import Address, Ask

R = TypeVar("R")
# What a planner proposes, and its warnings.
Planned: TypeAlias = tuple[Proposal[R], list[Caution]]

# After its deadline, a search's reply waits this long for the pages of its result.
GRACE_SECONDS = 3.0
NO_TIME_TO_SEE = Caution("unfinished", "There was no time to lay it out, so its pages are unknown.")
_BEHIND_A_JOB = (
    "A background job is editing the same music, so nothing was changed. Wait for it with "
    "job_status, or stop it with job_cancel, and call again."
)


@dataclass(frozen=True)
class Made(Generic[R]):
    """A planner's result, with what a summary says of the version."""

    result: R
    seen: Seen | Unseen
    warnings: list[Caution]
    # What the same search gave an earlier call, which ran out of time.
    earlier: R | None = None


class MakeEdit(Ask[Done[Made[R]]], frozen=True):
    """Asks for a plan to be run, and what it proposes to be stored as one version."""

    score_id: str
    expected_version: int | None
    planner: Callable[[Score], Plan[Planned[R]]]
    # The documents that it reads or changes. None means all, and that it may add some.
    touches: Callable[[Score], Sequence[Draft]] | None
    # Whose pages the summary shows.
    part: str | int | None
    caller: Caller
    # Whether the plan makes offers, so that it can reply by the deadline.
    searches: bool


class Travel(Ask[Done[Seen | Unseen]], frozen=True):
    """Asks for a redo, or an undo if `steps` is negative."""

    score_id: str
    expected_version: int | None
    steps: int
    part: str | int | None
    caller: Caller


def _with_drafts(score: Score, start: Score, proposed: Score, touched: Collection[str]) -> Score:
    """Lay what was proposed for some documents of `start` over a later version."""
    edits = {draft.document.id: draft.edits for draft in proposed.drafts}
    for draft in score.drafts:
        if draft.document.id in touched:
            score = score.with_draft(replace(draft, edits=edits[draft.document.id]))
    return replace(score, parts=score.parts + proposed.parts[len(start.parts) :])


class Editor:
    """The edits that are under way, on every score."""

    def __init__(
        self, nursery: trio.Nursery, shelf: Shelf, library: Address, oracles: Oracles
    ) -> None:
        self._nursery, self._shelf, self._library, self._oracles = nursery, shelf, library, oracles
        self._queue = Queue()

    async def edit(self, edit: MakeEdit[R]) -> Done[Made[R]]:
        """Make an edit. If another server has changed its documents meanwhile, plan again."""
        with self._queue.ticket(
            edit.score_id, unbounded=edit.caller.deadline == math.inf
        ) as ticket:
            # Whatever may add or remove a part comes first, since a name could mean another then.
            on_time = await self._turn(ticket, frozenset(), edit.caller, edit.searches)
            if on_time and edit.touches:
                score = (await self._look(edit)).score
                self._queue.narrow(
                    ticket, [d.document.id for d in await compute(edit.touches, score)]
                )
            on_time = on_time and await self._turn(
                ticket, ticket.documents, edit.caller, edit.searches
            )
            while True:
                with suppress(Stale):
                    return await self._make(edit, ticket, on_time)

    async def travel(self, travel: Travel) -> Done[Seen | Unseen]:
        """Answer a `Travel`. The destination is laid out first, so a failure changes nothing."""
        with self._queue.ticket(travel.score_id, unbounded=False) as ticket:
            await self._turn(ticket, None, travel.caller, False)
            while True:
                before = await self._look(travel)
                to = await ask_score(self._library, travel.score_id, Look(steps=travel.steps))
                draft = await compute(to.score.draft, travel.part)
                seen = await Driver(self._oracles, travel.caller.progress).run(
                    see_if_possible(draft)
                )
                with suppress(Stale):
                    go = Go(before.version, to.version)
                    return Done(before, await ask_score(self._library, travel.score_id, go), seen)

    async def _turn(
        self, ticket: Ticket, documents: frozenset[str] | None, caller: Caller, searches: bool
    ) -> bool:
        """Wait for the earlier edits. False if a search's deadline comes first."""
        if self._queue.ahead(ticket, documents):
            await caller.progress("Waiting for an earlier edit")
            with trio.move_on_at(caller.deadline):
                await self._queue.wait(ticket, documents)
        if searches:
            return not self._queue.ahead(ticket, documents)
        if any(other.unbounded for other in self._queue.ahead(ticket, documents)):
            raise Busy(_BEHIND_A_JOB)
        await self._queue.wait(ticket, documents)
        return True

    async def _look(self, message: MakeEdit[Any] | Travel) -> Snapshot:
        """Get the current version, and refuse it if another was expected."""
        snapshot = await ask_score(self._library, message.score_id, Look())
        if message.expected_version not in (None, snapshot.version):
            raise VersionConflict(
                f"The score is at version {snapshot.version}, not {message.expected_version}, so "
                "nothing was changed. If this is a retry, the first call worked: see score_status."
            )
        return snapshot

    async def _make(self, edit: MakeEdit[R], ticket: Ticket, on_time: bool) -> Done[Made[R]]:
        """Plan on the current version, or go on with the same search, and commit what it gives."""
        caller, before = edit.caller, await self._look(edit)
        touched = ticket.documents or {draft.document.id for draft in before.score.drafts}

        def key(score: Score) -> Hashable:
            return caller.request, *(d.key for d in score.drafts if d.document.id in touched)

        def plan(score: Score) -> Plan[Planned[R]]:
            return (yield from edit.planner(score))

        search, notes = self._shelf.take(key(before.score)) if on_time else (None, None)
        start, earlier = notes or (before.score, None)
        search = search or Search(self._nursery, self._oracles, plan(start))
        waiting = caller if edit.searches else Caller(caller.progress)
        try:
            (proposal, warnings), ended = await search.attend(waiting)
            if not on_time:  # It is not its turn, so it may only say that it did nothing.
                proposal = replace(proposal, score=start)
            driver = Driver(self._oracles, caller.progress)
            settled, more = await driver.run(settle_score(start, proposal.score, proposal.layouts))
            score = _with_drafts(before.score, start, settled, touched)
            seen = await self._see(score, edit, proposal.layouts, waiting)
            engine = seen.engine.name if proposal.cast_off and seen.engine else None
            commit = Commit(before.score, score, touched, proposal.did, engine)
            done = await ask_score(self._library, edit.score_id, commit)
        except BaseException:
            search.cancel()
            raise
        if on_time and not ended:
            self._shelf.put(key(done.after.score), search, (start, proposal.result))
        else:
            search.cancel()
        return Done(done.before, done.after, Made(proposal.result, seen, warnings + more, earlier))

    async def _see(
        self, score: Score, edit: MakeEdit[Any], layouts: Mapping[str, Layout], caller: Caller
    ) -> Seen | Unseen:
        """Lay out the document that the reply shows, unless that would make the reply late."""
        draft, engine = await compute(score.draft, edit.part), None
        with trio.move_on_at(max(caller.deadline, trio.current_time()) + GRACE_SECONDS):
            engine = await self._oracles.engraver.ask(GetInfo())
            return await Driver(self._oracles, caller.progress).run(
                see(draft, layouts.get(draft.key))
            )
        return Unseen(draft, [NO_TIME_TO_SEE], engine)
