"""The installed MuseScore Studio: a resident where there can be one, else a process a job."""

import json
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

import trio

from castoff.actors.engraver import fonts, output
from castoff.actors.engraver.extension import Conversation
from castoff.actors.engraver.resident import ResidentStudio, svg_files
from castoff.actors.engraver.sizing import is_long, load_factor
from castoff.actors.pool.actor import Run
from castoff.actors.pool.child import Program
from castoff.actors.pool.home import Home
from castoff.actors.support.settings import Settings
from castoff.actors.support.threads import compute
from castoff.engraving.form.restoring import with_instructions
from castoff.engraving.form.tempi import with_one_tempo_at_a_time
from castoff.engraving.ink.colours import Colouring
from castoff.engraving.layout import EngineInfo, Measured
from castoff.engraving.limits import MEGABYTE
from castoff.engraving.score.draft import Draft
from castoff.engraving.score.intake import Source
from castoff.kernel import Address, sole_exception

R = TypeVar("R")

NAME = "MuseScore Studio"
# A larger file is given more time to convert, in proportion.
_USUAL_SOURCE_BYTES = {"mscz": MEGABYTE, "musicxml": 10 * MEGABYTE}
# .mpos counts in twelfths of this resolution.
RESOLUTION = ("-r", "100")
MPOS_UNITS_PER_INCH = 1200
# Qt's warnings only, of which an SVG export logs thousands a page. MuseScore's errors stay.
QUIET = {"QT_LOGGING_RULES": "default.warning=false"}


class Studio:
    """The `Engine` that is the user's own MuseScore."""

    def __init__(self, path: Path, version: str, settings: Settings, pool: Address) -> None:
        self.path = path
        self.info = EngineInfo("studio", version)
        self.resident = ResidentStudio([str(path), *RESOLUTION], QUIET, settings, pool)
        self._settings = settings
        self._pool = pool

    async def _run(
        self,
        kind: str,
        arguments: Sequence[str],
        files: Mapping[str, bytes],
        collect: Callable[[Path], R],
        factor: float,
    ) -> R:
        """Run a cold process on these files. Their names are fixed, so it never sees the user's."""

        def prepare(home: Home) -> None:
            for name, content in files.items():
                (home.cwd / name).write_bytes(content)

        program = Program(NAME, [str(self.path), *arguments], QUIET, prepare)
        seconds = self._settings.timeout(kind) * factor
        return await self._pool.ask(Run(program, seconds, lambda home: collect(home.cwd)))

    async def _export(
        self, draft: Draft, arguments: Sequence[str], collect: Callable[[Path], R]
    ) -> R:
        files = {"score.mscz": await compute(draft.engine_copy)}
        return await self._run(
            "render", [*arguments, "score.mscz"], files, collect, load_factor(draft)
        )

    async def _either(
        self,
        draft: Draft,
        warm: Callable[[Conversation], Awaitable[R]],
        cold: Callable[[], Awaitable[R]],
        *,
        keep: bool = False,
    ) -> R:
        """Do a job on a resident, or else on a cold process."""
        result = await self.resident.attempt(draft, warm, keep=keep)
        if result is None:
            result = await cold()
            self.resident.cold_succeeded()
        return result

    async def normalise(self, source: Source) -> bytes:
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self.resident.warm_up)
                base = await self._convert(source)
        except ExceptionGroup as group:
            raise sole_exception(group) from None
        if source.format == "musicxml":
            return await compute(with_instructions, base, source.data)
        return base

    async def _convert(self, source: Source) -> bytes:
        """Convert a source to an .mscz of this MuseScore's version."""
        name, data = f"source.{source.format}", source.data
        if source.format == "musicxml":
            data = await compute(with_one_tempo_at_a_time, data)
        # Always cold: an extension's export leaves out the audio and view settings.
        return await self._run(
            "export",
            ["-o", "score.mscz", name],
            {name: data},
            lambda cwd: output.score(cwd / "score.mscz"),
            max(len(source.data) / _USUAL_SOURCE_BYTES[source.format], 1),
        )

    async def measure(self, draft: Draft, *, fresh: bool) -> Measured:
        async def warm(session: Conversation) -> Measured:
            folder, pages = await session.write(draft, "mpos", fresh=fresh)
            placed = await compute(output.positions, folder / "out.mpos", MPOS_UNITS_PER_INCH)
            return Measured(pages, placed, session.fresh)

        drawn_next = isinstance(draft.retouch, Colouring)
        return await self._either(draft, warm, lambda: self._measure_cold(draft), keep=drawn_next)

    async def _measure_cold(self, draft: Draft) -> Measured:
        """Lay a draft out in a new process."""
        # Pages after the last measure show only in a PDF, and only frames can make them.
        trailing = any(frame.after == draft.measure_count for frame in draft.frames)
        outputs = ["out.mpos", "out.pdf"] if trailing else ["out.mpos"]

        def collect(cwd: Path) -> Measured:
            placed = output.positions(cwd / "out.mpos", MPOS_UNITS_PER_INCH)
            pages = output.document(cwd / "out.pdf")[1] if trailing else placed[-1].page
            return Measured(pages, placed)

        files = {
            "score.mscz": await compute(draft.engine_copy),
            "job.json": json.dumps([{"in": "score.mscz", "out": out} for out in outputs]).encode(),
        }
        return await self._run(
            "info", [*RESOLUTION, "-j", "job.json"], files, collect, load_factor(draft)
        )

    async def rewrite(self, draft: Draft) -> bytes:
        return await self._convert(Source("mscz", await compute(draft.engine_copy)))

    async def pdf(self, draft: Draft, *, fresh: bool) -> bytes:
        def collect(folder: Path) -> bytes:
            return output.document(folder / "out.pdf")[0]

        async def warm(session: Conversation) -> bytes:
            return await compute(collect, (await session.write(draft, "pdf", fresh=fresh))[0])

        return await self._either(
            draft, warm, lambda: self._export(draft, ["-o", "out.pdf"], collect)
        )

    async def svg(self, draft: Draft, pages: Collection[int]) -> dict[int, bytes]:
        def collect(folder: Path) -> dict[int, bytes]:
            return output.drawings(svg_files(folder), pages)

        async def warm(session: Conversation) -> dict[int, bytes]:
            return await compute(collect, (await session.write(draft, "svg", fresh=True))[0])

        async def cold() -> dict[int, bytes]:
            if len(pages) > 1:
                return await self._export(draft, ["-o", "out.svg"], collect)
            (page,) = pages
            return await self._export(
                draft,
                ["--page", str(page), "-o", "out.svg"],
                lambda cwd: output.drawings({page: cwd / "out.svg"}, pages),
            )

        if len(pages) == 1 and is_long(draft) and not draft.excerpt:
            return await cold()
        return await self._either(draft, warm, cold)

    async def warnings(self, draft: Draft) -> list[str]:
        folders = fonts.font_folders(self._settings)
        if draft.outline.cjk and not await compute(fonts.font_for, draft.outline.cjk, folders):
            return [fonts.NO_CJK_FONT]
        return []
