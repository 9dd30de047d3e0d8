"""The score actor: owns one history, and takes one edit at a time."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import trio

from castoff.actors.engraver.actor import GetInfo
from castoff.actors.jobs.driver import Driver, Oracles
from castoff.actors.saveguard import Original
from castoff.actors.score.history import History, changes_between
from castoff.actors.score.records import Edited, Manifest, Moved, Overwrote, Record
from castoff.actors.score.store import Store, now
from castoff.actors.support.progress import Progress
from castoff.actors.support.threads import compute
from castoff.engraving.errors import Busy, DamagedHistory, VersionConflict
from castoff.engraving.plan import Plan, Proposal
from castoff.engraving.score.version import Score
from castoff.kernel import Actor, Ask

R = TypeVar("R")

LOCK_WAIT_SECONDS = 10.0


@dataclass(frozen=True)
class Snapshot:
    """One version, and the history around it. It stays true whatever is edited next."""

    score_id: str
    version: int
    score: Score
    manifest: Manifest
    original: Original
    # Every version after 0 that undo or redo can reach, and those that lead to this one.
    line: tuple[Edited, ...]
    past: tuple[Edited, ...]
    warnings: list[str]


@dataclass(frozen=True)
class Done(Generic[R]):
    before: Snapshot
    after: Snapshot
    result: R = field(repr=False)


class Look(Ask[Snapshot], frozen=True):
    version: int | None = None


class Change(Ask[Done[R]], frozen=True):
    """Runs the plan, and stores what it proposes as one version, unless nothing differs."""

    plan: Callable[[Snapshot], Plan[Proposal[R]]]
    expected_version: int | None
    progress: Progress


class Move(Ask[Done[R]], frozen=True):
    """Undo, for negative `steps`. The plan sees the destination first, and may refuse it."""

    steps: int
    plan: Callable[[Snapshot], Plan[R]]
    expected_version: int | None
    progress: Progress


class WillOverwrite(Ask[None], frozen=True):
    sha256: str


class Discard(Ask[None], frozen=True):
    pass


class ScoreActor(Actor):
    """The log is the state: a record is written, then read back like anyone else's."""

    _manifest: Manifest
    _history: History

    def __init__(self, store: Store, oracles: Oracles, base: Score | None = None) -> None:
        self._base = base
        self._store = store
        self._oracles = oracles
        self._loaded = False

    async def handle(self, message: Ask[Any]) -> object:
        match message:
            case Look():
                await self._catch_up()
                return self._snapshot(message.version)
            case Change():
                async with self._writing(message.expected_version):
                    return await self._change(message)
            case Move():
                async with self._writing(message.expected_version):
                    return await self._move(message)
            case WillOverwrite():
                async with self._writing(None):
                    await self._record(Overwrote(message.sha256))
                return None
            case Discard():
                with suppress(DamagedHistory):  # A damaged one may go, but not a newer release's.
                    await self._catch_up()
                async with self._locked():
                    await trio.to_thread.run_sync(self._store.discard)
                return None
        raise TypeError(message)

    def _read(self) -> None:
        news = self._store.news() if self._loaded else None
        self._loaded = False  # until every record is in, so that a failure leaves no half state
        if news is None:
            self._manifest = self._store.manifest()
            self._base = self._base or Score.of(self._store.base(self._manifest))
            self._history = History(self._base, self._store.documents)
            self._store.rewind()
            news = self._store.news() or []
        for record in news:
            self._history.replay(record)
        self._loaded = True

    async def _catch_up(self) -> None:
        if not self._loaded or self._store.has_news():
            await trio.to_thread.run_sync(self._read)

    @asynccontextmanager
    async def _locked(self) -> AsyncIterator[None]:
        give_up = trio.current_time() + LOCK_WAIT_SECONDS
        while not self._store.try_lock():
            if trio.current_time() > give_up:
                raise Busy("Another castoff server is editing this score. Try again shortly.")
            await trio.sleep(0.02)
        try:
            yield
        finally:
            self._store.unlock()

    @asynccontextmanager
    async def _writing(self, expected_version: int | None) -> AsyncIterator[None]:
        await self._catch_up()  # A history that is refused gets not even a lock file.
        async with self._locked():
            await self._catch_up()
            version = self._history.version
            if expected_version not in (None, version):
                raise VersionConflict(
                    f"The score is at version {version}, not {expected_version}, so nothing was "
                    "changed. If this is a retry, the first call worked: see score_status."
                )
            yield

    async def _record(self, record: Record) -> None:
        def write() -> None:
            self._store.append(record)
            self._read()

        await trio.to_thread.run_sync(write)

    def _snapshot(self, version: int | None = None) -> Snapshot:
        history, manifest = self._history, self._manifest
        version = history.version if version is None else version
        damage = (
            f"{history.lost} of this history's records were damaged or rested on one that was. "
            "The versions listed by score_status are whole."
        )
        return Snapshot(
            self._store.score_id,
            version,
            history.score(version),
            manifest,
            Original(
                manifest.exact_path,
                frozenset({manifest.original_sha256, *history.overwrites}),
                manifest.beside_sha256,
            ),
            tuple(history.line),
            tuple(history.leading_to(version)),
            [damage] if history.lost else [],
        )

    async def _change(self, change: Change[R]) -> Done[R]:
        before = self._snapshot()
        proposal = await Driver(self._oracles, change.progress).run(change.plan(before))
        changes = await compute(changes_between, before.score, proposal.score)
        added = proposal.score.parts[len(before.score.parts) :]
        if changes or added:
            engine = await self._oracles.engraver.ask(GetInfo())
            documents = None
            if added:  # Documents that are added together share one zip.
                zipped = added[0].document.zipped
                documents = await trio.to_thread.run_sync(self._store.add_documents, zipped)
            await self._record(
                Edited(
                    self._history.next_version,
                    before.version,
                    proposal.did,
                    now(),
                    changes,
                    documents,
                    engine.name if proposal.cast_off else None,
                )
            )
        return Done(before, self._snapshot(), proposal.result)

    async def _move(self, move: Move[R]) -> Done[R]:
        before = self._snapshot()
        after = self._snapshot(self._history.step(move.steps))
        result = await Driver(self._oracles, move.progress).run(move.plan(after))
        await self._record(Moved(after.version))
        return Done(before, after, result)
