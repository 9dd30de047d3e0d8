"""MuseScore Studio kept running, in the best way that this build and this system allow."""

import math
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

import trio

from castoff.actors.engraver import cycle, extension
from castoff.actors.engraver.probe import probe_score, try_everything
from castoff.actors.engraver.protocol import Session
from castoff.actors.engraver.sizing import load_factor
from castoff.actors.pool.actor import Converse
from castoff.actors.pool.child import Program
from castoff.actors.pool.residents import Resident
from castoff.actors.support.cache import Cache
from castoff.actors.support.settings import Settings
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.errors import Refusal, StorageFailed
from castoff.engraving.layout import EngineInfo
from castoff.kernel import Address

R = TypeVar("R")

# A build that raises a dialog never answers, and is given up after this.
PROBE_SECONDS = 15
FAILURES_IN_A_ROW = 3
# macOS may hand a waiting MuseScore the score that the user double-clicks, so there it stays only
# for the pause between two steps of one piece of work.
MAC_IDLE_SECONDS = 5.0


class Way:
    """One way to keep Studio running. It is used for as long as it proves to work."""

    # Whether a resident still has its score when a job ends, and so is best left to that score.
    keeps_score = False

    def __init__(
        self, program: Program, settings: Settings, pool: Address, problem: str | None
    ) -> None:
        """With `problem`, a known reason why it cannot work, it is not even tried."""
        self._program = program
        self._settings = settings
        self._pool = pool
        self._problem = problem
        self._probing = trio.Lock()
        self._probed = False
        self._failures = 0

    async def _session_of(self, resident: Resident) -> Session:
        raise NotImplementedError

    async def problem(self) -> str | None:
        """Say why it is not used, if it is not. The first call finds out."""
        async with self._probing:
            if not self._probed and self._problem is None:
                self._problem, self._probed = await self._probe(), True
        return self._problem

    async def _briefly(self, talk: Callable[[Resident], Awaitable[object]]) -> None:
        seconds = PROBE_SECONDS * self._settings.timeout_factor
        await self._pool.ask(Converse(self._program, seconds, "", talk, lasting=False))

    async def _try_out(self, resident: Resident) -> None:
        await try_everything(await self._session_of(resident))

    async def _probe(self) -> str | None:
        """Try a resident out, and return what was wrong with it."""
        try:
            await self._briefly(self._try_out)
        except StorageFailed:
            raise  # No fault of the build's, and a cold process would fail alike.
        except Refusal as refusal:
            return str(refusal)
        return None

    async def warm_up(self) -> None:
        """See that a resident has been started."""
        await self._briefly(self._session_of)

    async def do(self, draft: Draft, job: Callable[[Session], Awaitable[R]], *, keep: bool) -> R:
        """Run a job on a resident.

        A retouched copy is as a rule wanted only once. `keep` says that it will be wanted again.
        """

        async def talk(resident: Resident) -> R:
            return await job(await self._session_of(resident))

        seconds = self._settings.timeout("extension") * load_factor(draft)
        lasting = self.keeps_score and (keep or draft.retouch is None)
        result = await self._pool.ask(
            Converse(self._program, seconds, draft.subject, talk, lasting)
        )
        self._failures = 0
        return result

    def cold_succeeded(self) -> None:
        """Note that a cold process did what a resident could not. If that recurs, use none."""
        self._failures += 1
        if self._failures >= FAILURES_IN_A_ROW:
            self._problem = self._problem or "it failed several times where cold processes worked"


class ByExtension(Way):
    """The quickest way: one load serves several exports, and some edits need no load."""

    keeps_score = True

    def __init__(
        self, launch: Program, engine: EngineInfo, settings: Settings, pool: Address
    ) -> None:
        self._apps = {"MuseScore4", "MuseScoreStudio4"}
        program = replace(
            launch,
            name="The resident MuseScore Studio",
            argv=[*launch.argv, *extension.ARGUMENTS],
            prepare=lambda home: extension.install(home, self._apps, probe_score().engine_copy()),
        )
        super().__init__(program, settings, pool, _no_extension(engine, settings))

    async def _session_of(self, resident: Resident) -> Session:
        return await extension.Conversation.of(resident)

    async def _try_out(self, resident: Resident) -> None:
        try:
            await super()._try_out(resident)
        finally:
            # A build with another name for its data folder has just made it.
            with suppress(OSError):
                self._apps |= {folder.name for folder in resident.child.home.app_data.iterdir()}

    async def _probe(self) -> str | None:
        known = len(self._apps)
        problem = await super()._probe()
        return await super()._probe() if problem and len(self._apps) > known else problem


class ByGates(Way):
    """The way that needs nothing of a release but its batches."""

    def __init__(
        self, launch: Program, settings: Settings, pool: Address, copies: Cache[bytes]
    ) -> None:
        self._copies = copies
        program = replace(
            launch,
            name="The gated MuseScore Studio",
            argv=[*launch.argv, *cycle.ARGUMENTS],
            prepare=cycle.install,
            idle_seconds=MAC_IDLE_SECONDS if _only_while_working(settings) else math.inf,
            logs_causes=False,
        )
        super().__init__(program, settings, pool, _no_residents(settings))

    async def _session_of(self, resident: Resident) -> Session:
        return cycle.Cycle.of(resident, self._copies)


def _only_while_working(settings: Settings) -> bool:
    return settings.platform == "darwin" and not settings.environ.get("CASTOFF_RESIDENTS")


def _no_residents(settings: Settings) -> str | None:
    """Give the setting that forbids any resident, if one does."""
    if not settings.residents:
        return "CASTOFF_RESIDENTS is 0"
    return "CASTOFF_STUDIO_MODE is cold" if settings.studio_mode == "cold" else None


def _no_extension(engine: EngineInfo, settings: Settings) -> str | None:
    """Give the reason not even to try the extension, if there is one."""
    if forbidden := _no_residents(settings):
        return forbidden
    if settings.studio_mode == "gates":
        return "CASTOFF_STUDIO_MODE is gates"
    if not engine.abilities.extension:
        return f"MuseScore {engine.version} cannot export from an extension, as 4.7 can"
    if settings.platform == "win32":
        return "Windows has neither a private home for it nor FIFOs"
    if _only_while_working(settings):
        return "on macOS it may keep MuseScore itself from opening. Set CASTOFF_RESIDENTS to try"
    return None


class ResidentStudio:
    """Chooses among the ways to keep Studio running."""

    def __init__(
        self,
        launch: Program,
        engine: EngineInfo,
        settings: Settings,
        pool: Address,
        copies: Cache[bytes],
    ) -> None:
        """`launch` starts Studio, and has the arguments that every job needs."""
        self.extension = ByExtension(launch, engine, settings, pool)
        self.gates = ByGates(launch, settings, pool, copies)

    async def way(self) -> Way | None:
        """Find the best way that works, if any does."""
        for way in (self.extension, self.gates):
            if await way.problem() is None:
                return way
        return None

    async def warm_up(self) -> None:
        """Start a resident now, so that it is up when the conversion ends."""
        with suppress(Refusal):
            if way := await self.way():
                await way.warm_up()
