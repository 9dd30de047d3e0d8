"""MuseScore Studio kept running, where this build of it allows that."""

import logging
import sys
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

import trio

from castoff.actors.engraver import extension, output
from castoff.actors.engraver.extension import Conversation
from castoff.actors.engraver.sizing import load_factor
from castoff.actors.pool.actor import Converse
from castoff.actors.pool.child import Program
from castoff.actors.pool.failure import BadOutput
from castoff.actors.pool.residents import Resident
from castoff.actors.support.settings import Settings
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import Refusal, StorageFailed
from castoff.engraving.score import intake
from castoff.engraving.score.edits import SetBreak, SetStretch
from castoff.kernel import Address

log = logging.getLogger(__name__)

R = TypeVar("R")

# A build whose extension raises a dialog never answers, and is given up after this.
PROBE_SECONDS = 15
FAILURES_IN_A_ROW = 3


@cache
def _probe_score() -> Draft:
    return Score.of(
        intake.recognise(files("castoff.data").joinpath("probe.mscx").read_bytes()).data
    ).full


async def _try_everything(session: Conversation) -> None:
    """Make each call that is relied on, and check what it does.

    Another build may lack one, or raise a dialog.
    """
    plain = _probe_score()
    edited = plain.edited([SetBreak(2, frozenset({"page"})), SetStretch(1, 3)])
    for draft, pages in ((plain, [1, 1, 1]), (edited, [1, 1, 2]), (plain, [1, 1, 1])):
        folder, count = await session.write(draft, "mpos", fresh=False)
        placed = output.positions(folder / "out.mpos", 1)
        if count != pages[-1] or [box.page for box in placed] != pages:
            raise BadOutput("a break set through its extension had no effect")
        if draft is edited and placed[0].w < 2 * placed[1].w:
            raise BadOutput("a stretch set through its extension had no effect")
    output.document((await session.write(plain, "pdf", fresh=False))[0] / "out.pdf")
    output.drawings(svg_files((await session.write(plain, "svg", fresh=False))[0]), [1])


def svg_files(folder: Path) -> dict[int, Path]:
    """Find an export's SVG files by page. The only page of a score may go unnumbered."""
    return {int(file.stem.partition("-")[2] or 1): file for file in folder.glob("out*.svg")}


class ResidentStudio:
    """Runs jobs on residents, for as long as they prove to work."""

    def __init__(
        self,
        argv: Sequence[str],
        env: Mapping[str, str],
        settings: Settings,
        pool: Address,
        problem: str | None = None,
    ) -> None:
        """With `problem`, a known reason why there can be none, no resident is even tried."""
        self._settings = settings
        self._pool = pool
        self._apps = {"MuseScore4", "MuseScoreStudio4"}
        self._program = Program(
            "The resident MuseScore Studio",
            [*argv, *extension.ARGUMENTS],
            env,
            lambda home: extension.install(home, self._apps, _probe_score().engine_copy()),
        )
        self._probing = trio.Lock()
        self._probed = False
        self._failures = 0
        self._problem = problem
        if not settings.residents:
            self._problem = "CASTOFF_RESIDENTS is 0"
        elif sys.platform == "win32":
            self._problem = "Windows has neither a private home for the extension nor FIFOs"

    async def problem(self) -> str | None:
        """Say why residents are not used, if they are not. The first call finds out."""
        async with self._probing:
            if not self._probed and self._problem is None:
                known = len(self._apps)
                problem = await self._probe()
                if problem and len(self._apps) > known:
                    problem = await self._probe()
                self._problem, self._probed = problem, True
        return self._problem

    async def _probe(self) -> str | None:
        """Try a resident out, and return what was wrong with it."""

        async def talk(resident: Resident) -> None:
            try:
                await _try_everything(await Conversation.of(resident))
            finally:
                # A build with another name for its data folder has just made it.
                with suppress(OSError):
                    self._apps |= {folder.name for folder in resident.child.home.app_data.iterdir()}

        seconds = PROBE_SECONDS * self._settings.timeout_factor
        try:
            await self._pool.ask(Converse(self._program, seconds, "", talk, lasting=False))
        except StorageFailed:
            raise  # No fault of the build's, and a cold process would fail alike.
        except Refusal as refusal:
            return str(refusal)
        return None

    async def warm_up(self) -> None:
        """Start a resident now, so that it is up when the conversion ends."""
        with suppress(Refusal):
            if await self.problem() is None:
                seconds = PROBE_SECONDS * self._settings.timeout_factor
                await self._pool.ask(Converse(self._program, seconds, "", Conversation.of, False))

    async def attempt(
        self, draft: Draft, job: Callable[[Conversation], Awaitable[R]], *, keep: bool = False
    ) -> R | None:
        """Run a job on a resident. None sends it to a cold process, which names any real fault.

        A retouched copy is as a rule wanted only once. `keep` says that it will be wanted again.
        """
        if await self.problem():
            return None

        async def talk(resident: Resident) -> R:
            return await job(await Conversation.of(resident))

        seconds = self._settings.timeout("extension") * load_factor(draft)
        lasting = keep or draft.retouch is None
        try:
            result = await self._pool.ask(
                Converse(self._program, seconds, draft.subject, talk, lasting)
            )
        except Refusal as refusal:
            log.warning("%s Using a cold process.", refusal)
            return None
        self._failures = 0
        return result

    def cold_succeeded(self) -> None:
        """Note that a cold process did what a resident could not. If that recurs, use none."""
        if self._problem is None:
            self._failures += 1
        if self._failures >= FAILURES_IN_A_ROW:
            self._problem = self._problem or "they failed several times where cold processes worked"
