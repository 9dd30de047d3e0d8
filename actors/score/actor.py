"""The score actor: gives out the versions of one history, and commits on top of them."""

from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

import trio

from castoff.actors.saveguard import Original
from castoff.actors.score import portable
from castoff.actors.score.history import History, changes_between
from castoff.actors.score.records import Edited, Manifest, Moved, Overwrote, Record
from castoff.actors.score.store import Store, now
from castoff.actors.support.paths import fingerprint
from castoff.actors.support.threads import compute
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import Busy, DamagedHistory
from castoff.kernel import Actor, Ask

R = TypeVar("R")

LOCK_WAIT_SECONDS = 10.0
_CAST_OFF_ELSEWHERE = (
    "The breaks were chosen on the embedded engine. MuseScore Studio spaces music differently, "
    "and may break this file differently: check it there, or save a PDF."
)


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
    warnings: list[Caution]

    def casting_warnings(self) -> list[Caution]:
        """Warn if its breaks were chosen on the embedded engine."""
        elsewhere = any(record.cast_off_on == "embedded" for record in self.past)
        return [Caution("engine", _CAST_OFF_ELSEWHERE)] if elsewhere else []

    def original_warnings(self) -> list[Caution]:
        """Warn if the file that it was opened from has changed since. This reads the disk."""
        changed = (
            f"{self.manifest.path} has changed or moved since it was opened, and what was saved "
            "does not have those changes. score_open it again to get them."
        )
        return [Caution("files", changed)] if self.original.changed() else []


@dataclass(frozen=True)
class Done(Generic[R]):
    """The versions before and after a change, and what came of it."""

    before: Snapshot
    after: Snapshot
    result: R = field(repr=False)


class Stale(Exception):
    """What a change was planned on is no longer how the score stands. Plan it again."""


class Look(Ask[Snapshot], frozen=True):
    """Asks for a version: this one, or else that so many redos (or undos) from the current."""

    version: int | None = None
    steps: int = 0


class Commit(Ask[Done[None]], frozen=True):
    """Asks for what differs between two versions to be stored on top of the current one.

    No version is made if nothing differs. Edits to other documents than those touched merge.
    """

    before: Score
    after: Score
    touched: Collection[str]
    did: str
    cast_off_on: str | None


class Go(Ask[Snapshot], frozen=True):
    """Asks for an undo or a redo, from the current version."""

    start: int
    end: int


class Export(Ask[dict[str, bytes]], frozen=True):
    """Asks for the files from which a version, and those before it, can be built elsewhere."""

    version: int


class GetNote(Ask[str | None], frozen=True):
    subject: str


class PutNote(Ask[None], frozen=True):
    """Asks for something to be noted beside the history. It is no version."""

    subject: str
    text: str


class WillOverwrite(Ask[None], frozen=True):
    sha256: str


class Discard(Ask[None], frozen=True):
    pass


class ScoreActor(Actor):
    """The actor of one score. The log is its state: a record is written, then read back."""

    _manifest: Manifest
    _history: History

    def __init__(self, store: Store, base: Score | None = None) -> None:
        """`base` spares reading it again."""
        self._base = base
        self._store = store
        self._loaded = False

    async def handle(self, message: Ask[Any]) -> object:
        match message:
            case Look():
                await self._catch_up()
                steps = message.steps
                return self._snapshot(self._history.step(steps) if steps else message.version)
            case Commit():
                return await self._commit(message)
            case Go():
                async with self._writing():
                    if self._history.version != message.start:
                        raise Stale
                    await self._record(Moved(message.end))
                    return self._snapshot()
            case Export():
                await self._catch_up()
                past = self._history.leading_to(message.version)
                return await trio.to_thread.run_sync(portable.files_of, self._store, past)
            case GetNote():
                return (await trio.to_thread.run_sync(self._store.notes)).get(message.subject)
            case PutNote():
                async with self._locked():
                    put = self._store.put_note
                    await trio.to_thread.run_sync(put, message.subject, message.text)
                return None
            case WillOverwrite():
                async with self._writing():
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
        """Take in the log's new records, or all of them if it is not as it was."""
        news = self._store.news() if self._loaded else None
        self._loaded = False  # until every record is in, so that a failure leaves no half state
        if news is None:
            self._manifest = self._store.manifest()
            # Preparing a revision puts another history under the same id.
            if (
                self._base is None
                or fingerprint(self._base.full.document.zipped) != self._manifest.base_sha256
            ):
                self._base = Score.of(self._store.base(self._manifest), self._store.original)
            self._history = History(self._base, self._store.documents)
            self._store.rewind()
            news = self._store.news() or []
        for record in news:
            self._history.replay(record)
        self._history.reached(*self._store.furthest())
        self._loaded = True

    async def _catch_up(self) -> None:
        if not self._loaded or self._store.has_news():
            await trio.to_thread.run_sync(self._read)

    @asynccontextmanager
    async def _locked(self) -> AsyncIterator[None]:
        """Hold the folder's lock, waiting a while for another server to let it go."""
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
    async def _writing(self) -> AsyncIterator[None]:
        """Hold the folder's lock, with every other server's records read."""
        await self._catch_up()  # A history that is refused gets not even a lock file.
        async with self._locked():
            await self._catch_up()
            yield

    async def _record(self, record: Record) -> None:
        def write() -> None:
            self._store.append(
                record, self._history.next_version - (not isinstance(record, Edited))
            )
            self._read()

        await trio.to_thread.run_sync(write)

    def _snapshot(self, version: int | None = None) -> Snapshot:
        """Build a version, by default the current one."""
        history, manifest = self._history, self._manifest
        version = history.version if version is None else version
        count = f"{history.lost} of this history's records were" if history.lost else "Records were"
        damage = (
            f"{count} lost, damaged or rested on one that was. "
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
            [Caution("files", damage)] if history.lost or history.cut_short else [],
        )

    async def _commit(self, commit: Commit) -> Done[None]:
        """Store a version, unless its documents have changed since it was planned."""
        changes = await compute(changes_between, commit.before, commit.after)
        added = commit.after.parts[len(commit.before.parts) :]
        if not (changes or added):
            await self._catch_up()
            return Done(now_at := self._snapshot(), now_at, None)
        async with self._writing():
            before = self._snapshot()
            planned_on, standing = (
                {
                    d.document.id: d.edits
                    for d in score.drafts
                    if added or d.document.id in commit.touched
                }
                for score in (commit.before, before.score)
            )
            if planned_on != standing:
                raise Stale
            documents = None
            if added:  # Documents that are added together share one zip.
                zipped = added[0].document.zipped
                documents = await trio.to_thread.run_sync(self._store.add_documents, zipped)
            number = self._history.next_version
            await self._record(
                Edited(
                    number,
                    before.version,
                    commit.did,
                    now(),
                    changes,
                    documents,
                    commit.cast_off_on,
                )
            )
            return Done(before, self._snapshot(), None)
