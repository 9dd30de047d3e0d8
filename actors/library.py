"""Which scores exist and which are awake. Starts and retires score actors."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import trio

from castoff.actors.score.actor import ScoreActor
from castoff.actors.score.records import Manifest
from castoff.actors.score.store import Store
from castoff.actors.support.settings import Settings
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import Refusal
from castoff.kernel import Actor, ActorStopped, Address, Ask, Supervisor

R = TypeVar("R")

SCORE_RANK = 5
MAX_AWAKE = 24
LEFTOVER_SECONDS = 24 * 3600


class Shelved(msgspec.Struct, frozen=True):
    """One stored score, as a listing shows it."""

    score_id: str
    awake: bool
    last_change: float
    manifest: Manifest | None
    problem: str | None
    # The sizes of its files, as `Store.sizes` gives them.
    sizes: dict[tuple[int, int], int] = {}


class Add(Ask[str], frozen=True):
    """Asks for a newly opened score to be stored. The reply is its id."""

    manifest: Manifest
    original: bytes
    base: bytes
    # The base as already read, so that the first edit need not parse it again.
    score: Score | None
    # Names what it was converted from, and how.
    source: str = ""
    # The log and added documents of a history that was kept elsewhere, by their files' names.
    versions: dict[str, bytes] | None = None
    # The id that it is to have, in place of any score that has it.
    score_id: str | None = None


class Recall(Ask[bytes | None], frozen=True):
    """Asks for the base of a score that was opened from this source, if one is still stored."""

    source: str


class Find(Ask[Address], frozen=True):
    """Asks for a score's actor, waking it if it sleeps. It may be retired before it is used."""

    score_id: str


class PutAway(Ask[None], frozen=True):
    """Asks for a score to be put to sleep."""

    score_id: str
    must_exist: bool = True


class Browse(Ask[list[Shelved]], frozen=True):
    """Asks for every stored score, the latest changed first."""


class Library(Actor):
    """The actor that knows the scores. It has many workers, and its disk work is in threads."""

    def __init__(self, settings: Settings, supervisor: Supervisor) -> None:
        self._settings = settings
        self._supervisor = supervisor
        self._awake: dict[str, Address] = {}

    async def live(self, task_status: trio.TaskStatus[None]) -> None:
        """Put idle scores to sleep."""
        await trio.to_thread.run_sync(self._remove_leftovers)
        task_status.started()
        try:
            while True:
                await trio.sleep(self._settings.idle_seconds / 2)
                await self._retire(self._settings.idle_seconds, keep=0)
        finally:
            for score_id in list(self._awake):
                await self._sleep(score_id)

    async def handle(self, message: Ask[Any]) -> object:
        match message:
            case Add():
                await self._sleep(message.score_id or "")
                score_id = await trio.to_thread.run_sync(
                    Store.create,
                    self._work_of(message.score_id),
                    message.manifest,
                    message.original,
                    message.base,
                    message.source,
                    message.versions,
                    message.score_id,
                )
                await self._find(score_id, message.score)
                return score_id
            case Recall():
                return await trio.to_thread.run_sync(self._recall, message.source)
            case Find():
                return await self._find(message.score_id)
            case PutAway():
                if message.must_exist:
                    await trio.to_thread.run_sync(
                        Store(self._settings.work, message.score_id).check_exists
                    )
                # A score with calls under way is left to finish them, and sleeps when idle.
                if message.score_id in self._awake and not self._awake[message.score_id].pending:
                    await self._sleep(message.score_id)
                return None
            case Browse():
                awake = {name for name, address in self._awake.items() if not address.closed}
                return await trio.to_thread.run_sync(self._browse, awake)
        raise TypeError(message)

    def _work_of(self, score_id: str | None) -> Path:
        """Find a score's work folder. A command has its own, and also sees the server's scores."""
        lasting = self._settings.lasting_work
        if lasting and score_id and os.path.isdir(Store(lasting, score_id).folder):
            return lasting
        return self._settings.work

    async def _find(self, score_id: str, base: Score | None = None) -> Address:
        """Find a score's actor, starting it in place of the least recently used if need be."""
        work = self._work_of(score_id)
        if score_id in self._awake and self._awake[score_id].closed:
            await self._sleep(score_id)
        if score_id not in self._awake:
            await trio.to_thread.run_sync(Store(work, score_id).check_exists)
            await self._retire(0, keep=MAX_AWAKE - 1)
        if score_id not in self._awake:  # Another call may have woken it meanwhile.
            self._awake[score_id] = self._supervisor.spawn(
                f"score {score_id}",
                lambda: ScoreActor(Store(work, score_id), base=base),
                rank=SCORE_RANK,
            )
        # It is about to be asked, and must not be the next to be retired.
        self._awake[score_id].last_used = trio.current_time()
        return self._awake[score_id]

    async def _sleep(self, score_id: str) -> None:
        if address := self._awake.pop(score_id, None):
            await self._supervisor.stop(address)

    async def _retire(self, idle_seconds: float, keep: int) -> None:
        for score_id, address in sorted(self._awake.items(), key=lambda item: item[1].last_used):
            idle = not address.pending and trio.current_time() - address.last_used >= idle_seconds
            if idle and len(self._awake) > keep and self._awake.get(score_id) is address:
                await self._sleep(score_id)

    def _browse(self, awake: set[str]) -> list[Shelved]:
        """Read what a listing shows of every score."""
        found = []
        for score_id in Store.ids(self._settings.work):
            store = Store(self._settings.work, score_id)
            try:
                manifest, problem = store.manifest(), None
            except Refusal as refusal:
                manifest, problem = None, str(refusal)
            found.append(
                Shelved(
                    score_id,
                    score_id in awake,
                    store.last_change(),
                    manifest,
                    problem,
                    store.sizes(),
                )
            )
        return sorted(found, key=lambda entry: (-entry.last_change, entry.score_id))

    def _recall(self, source: str) -> bytes | None:
        with suppress(Refusal):
            if store := Store.opened_from(self._settings.work, source):
                return store.base(store.manifest())
        return None

    def _remove_leftovers(self) -> None:
        """Delete what a killed server was making or deleting, and notes of scores that are gone."""
        for pattern in ("scores/.new-*", "scores/.old-*"):
            with suppress(OSError):
                for folder in self._settings.work.glob(pattern):
                    if time.time() - folder.stat().st_mtime > LEFTOVER_SECONDS:
                        shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):
            for note in self._settings.work.glob("opened/*"):
                if Store.opened_from(self._settings.work, note.name) is None:
                    note.unlink()


async def ask_score(library: Address, score_id: str, message: Ask[R]) -> R:
    """Ask a score's actor, waking it if need be."""
    while True:
        address = await library.ask(Find(score_id))
        try:
            return await address.ask(message)
        except ActorStopped:
            if not address.closed:
                raise
            # It fell asleep before it took the message, so waking it again is safe.
