"""MuseScore 4.0's engraver as WebAssembly, in a Deno process."""

import json
import shutil
from collections.abc import Awaitable, Callable, Collection, Sequence
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

import trio

from castoff.actors.engraver import download, fonts, output
from castoff.actors.engraver.sizing import load_factor
from castoff.actors.pool.actor import Converse
from castoff.actors.pool.child import Program
from castoff.actors.pool.failure import BadOutput
from castoff.actors.pool.home import Home
from castoff.actors.pool.residents import Resident
from castoff.actors.support import disk
from castoff.actors.support.settings import Settings
from castoff.actors.support.threads import compute
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.errors import BadFile, EngineFailed, TooNew
from castoff.engraving.layout import EngineInfo, Measured, Placed
from castoff.engraving.quirks import importing, musicxml, shortfalls, translation, wedges
from castoff.engraving.score.intake import Source
from castoff.kernel import Address

R = TypeVar("R")

UNITS_PER_INCH = 360


class _Worker:
    """The conversation with one process."""

    def __init__(self, resident: Resident) -> None:
        stdio = resident.child.process.stdio
        assert stdio is not None
        self._stdio, self._resident = stdio, resident
        self.cwd = resident.child.home.cwd
        self.loaded: str | None = None

    async def call(self, command: str, **arguments: object) -> Any:
        """Send one command, and return its result."""
        line = bytearray()
        try:
            await self._stdio.send_all(
                json.dumps({"command": command, **arguments}).encode() + b"\n"
            )
            with self._resident.awaiting():
                while not line.endswith(b"\n") and (more := await self._stdio.receive_some()):
                    line += more
            reply = json.loads(line)
        except (trio.BrokenResourceError, ValueError):
            raise BadOutput("it ended in the middle of its work") from None
        if "error" not in reply:
            return reply["result"]
        if command == "load":
            raise BadOutput(
                f"it could not load the file ({reply['error'][:300]}). MuseScore Studio may",
                BadFile if reply["refused"] else EngineFailed,
            )
        raise BadOutput(reply["error"][:300])

    async def add_font(self, font: Path) -> None:
        """Give it a font. This must precede its first load: a missing character stays so."""
        await trio.to_thread.run_sync(shutil.copyfile, font, self.cwd / "font")
        await self.call("font", file="font")

    async def load(self, source: Source, key: str | None) -> None:
        """Load a score, and remember it under `key`."""
        await trio.Path(self.cwd / "in").write_bytes(source.data)
        await self.call("load", format=source.format, file="in")
        self.loaded = key

    async def write(self, kind: str, name: str = "out", **arguments: object) -> Path:
        """Export the loaded score, and return the file."""
        await self.call(kind, file=f"{name}.{kind}", **arguments)
        return self.cwd / f"{name}.{kind}"


def _prepare(home: Home) -> None:
    (home.cwd / "worker.js").write_bytes(files("castoff.plugin").joinpath("worker.js").read_bytes())


class Embedded:
    """The `Engine` that is used where MuseScore Studio is not installed."""

    info = EngineInfo("embedded", "4.0")

    def __init__(self, settings: Settings, pool: Address, notes: Sequence[str] = ()) -> None:
        """`notes` are given with the warnings: why a Studio that is installed is not used."""
        self._notes = notes
        self._settings = settings
        self._pool = pool
        self._fetching = trio.Lock()

    async def _with_worker(
        self,
        kind: str,
        subject: str,
        job: Callable[[_Worker], Awaitable[R]],
        font: Path | None = None,
        factor: float = 1,
    ) -> R:
        """Run a job on a worker, and once more on a new one if a used one fails."""
        async with self._fetching:
            if not download.is_fetched(self._settings):
                await download.fetch(self._settings, self._pool)
        folder = disk.real_folder(download.folder(self._settings) / download.LIBRARY)
        argv = [
            download.deno_binary(),
            *("run", "--no-config", "--no-lock", "--no-prompt", "--cached-only"),
            f"--allow-read=.,{str(folder).replace(',', ',,')}",
            "--allow-write=.",
            "worker.js",
            str(folder / download.LIBRARY),
        ]
        env = {**download.DENO_ENV, "DENO_DIR": "deno"}
        # The name also says which workers can take the job.
        name = "The embedded engine" + (f" with {font.name}" if font else "")
        program = Program(name, argv, env, _prepare, pipes=True)

        worn = False

        async def talk(resident: Resident) -> R:
            nonlocal worn
            worn = resident.jobs > 0
            if not isinstance(resident.state, _Worker):
                resident.state = _Worker(resident)
                if font:
                    await resident.state.add_font(font)
            return await job(resident.state)

        # Every edit is a new load, so no worker is worth more than the time to start another.
        seconds = self._settings.timeout(kind) * factor
        message = Converse(program, seconds, subject, talk, lasting=False)
        try:
            return await self._pool.ask(message)
        except EngineFailed:
            if not worn:  # Otherwise an earlier job may have been what spoiled it.
                raise
        return await self._pool.ask(message)

    async def _with_loaded(
        self, kind: str, draft: Draft, job: Callable[[_Worker], Awaitable[R]]
    ) -> R:
        """Run a job on a worker that has this draft's translated copy loaded."""
        font = await self._cjk_font(draft)

        async def load_first(worker: _Worker) -> R:
            if worker.loaded != draft.key:
                family = await compute(fonts.family_of, font) if font else None
                copy = await compute(translation.engine_copy, draft, family)
                await worker.load(Source("mscz", copy), draft.key)
            return await job(worker)

        return await self._with_worker(kind, draft.key, load_first, font, load_factor(draft))

    async def _cjk_font(self, draft: Draft) -> Path | None:
        if not draft.outline.cjk:
            return None
        return await compute(fonts.font_for, draft.outline.cjk, fonts.font_folders(self._settings))

    async def normalise(self, source: Source) -> bytes:
        version = source.version or 0
        if version > translation.NEWEST_VERSION:
            raise TooNew(
                f"The file was saved by a newer MuseScore (file version {version / 100:.2f}) than "
                f"the embedded engine reads ({translation.NEWEST_VERSION / 100:.2f}). Export "
                "MusicXML from it, and open that."
            )
        if version >= 400:
            return source.data  # Saving it through the engine would drop what 4.0 does not know.

        data, hides = source.data, False
        if source.format == "musicxml":
            data = await compute(musicxml.for_import, data)
            data = await compute(wedges.with_hairpins_at_their_notes, data)
            data = await compute(importing.with_marked_repeats_written_out, data)
            data, hides = await compute(importing.with_staves_shown, data)

        async def convert(worker: _Worker) -> bytes:
            await worker.load(Source(source.format, data), None)
            return await _saved(worker)

        base = await self._with_worker("export", "", convert)
        if source.format != "musicxml" and version < 300:
            return await compute(importing.with_texts_in_their_measures, base)
        if source.format == "musicxml":
            base = await compute(partial(musicxml.mended, base, source.data, by_studio=False))
        return await compute(importing.hiding_empty_staves, base) if hides else base

    async def measure(self, draft: Draft, *, fresh: bool) -> Measured:
        async def job(worker: _Worker) -> Measured:
            found = await worker.call("measure")
            placed = [
                Placed(box["page"] + 1, *(box[n] / UNITS_PER_INCH for n in ("x", "y", "sx", "sy")))
                for box in found["boxes"]
            ]
            return Measured(found["pages"], placed)

        return await self._with_loaded("info", draft, job)

    async def rewrite(self, draft: Draft) -> bytes:
        return await self._with_loaded("export", draft, _saved)

    async def pdf(self, draft: Draft, *, fresh: bool) -> bytes:
        async def job(worker: _Worker) -> bytes:
            return (await compute(output.document, await worker.write("pdf")))[0]

        return await self._with_loaded("render", draft, job)

    async def svg(self, draft: Draft, pages: Collection[int]) -> dict[int, bytes]:
        async def job(worker: _Worker) -> dict[int, bytes]:
            drawn: dict[int, bytes] = {}
            for page in pages:
                drawn |= output.drawings({page: await worker.write("svg", page=page)}, [page])
            return drawn

        return await self._with_loaded("render", draft, job)

    async def warnings(self, draft: Draft) -> list[Caution]:
        found = await compute(shortfalls.warnings, draft)
        if draft.outline.cjk and not await self._cjk_font(draft):
            found.append(fonts.NO_CJK_FONT)
        return [*(Caution("engine", note) for note in self._notes), *found]


async def _saved(worker: _Worker) -> bytes:
    return await compute(output.score, await worker.write("mscz"))
