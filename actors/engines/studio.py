"""The installed MuseScore Studio."""

import json
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from castoff.actors.engines import fonts, output
from castoff.actors.pool.actor import Run
from castoff.actors.pool.child import Program
from castoff.actors.pool.home import Home
from castoff.actors.settings import Settings
from castoff.actors.threads import compute
from castoff.engraving.draft import Draft
from castoff.engraving.intake import Source
from castoff.engraving.layout import EngineInfo, Measured
from castoff.kernel import Address

R = TypeVar("R")

NAME = "MuseScore Studio"
# .mpos counts in twelfths of this resolution.
RESOLUTION = ("-r", "100")
MPOS_UNITS_PER_INCH = 1200


class Studio:
    def __init__(self, path: Path, version: str, settings: Settings, pool: Address) -> None:
        self.path = path
        self.info = EngineInfo("studio", version)
        self._settings = settings
        self._pool = pool

    async def _run(
        self,
        kind: str,
        arguments: Sequence[str],
        files: Mapping[str, bytes],
        collect: Callable[[Path], R],
    ) -> R:
        """File names are relative and fixed, so MuseScore never sees the user's."""

        def prepare(home: Home) -> None:
            for name, content in files.items():
                (home.cwd / name).write_bytes(content)

        program = Program(NAME, [str(self.path), *arguments], prepare=prepare)
        seconds = self._settings.timeout(kind)
        return await self._pool.ask(Run(program, seconds, lambda home: collect(home.cwd)))

    async def _export(
        self, kind: str, draft: Draft, arguments: Sequence[str], collect: Callable[[Path], R]
    ) -> R:
        files = {"score.mscz": await compute(draft.engine_copy)}
        return await self._run(kind, [*arguments, "score.mscz"], files, collect)

    async def normalise(self, source: Source) -> bytes:
        name = f"source.{source.format}"
        return await self._run(
            "export",
            ["-o", "score.mscz", name],
            {name: source.data},
            lambda cwd: output.score(cwd / "score.mscz"),
        )

    async def measure(self, draft: Draft, *, fresh: bool) -> Measured:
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
        return await self._run("info", [*RESOLUTION, "-j", "job.json"], files, collect)

    async def rewrite(self, draft: Draft) -> bytes:
        return await self.normalise(Source("mscz", await compute(draft.engine_copy)))

    async def pdf(self, draft: Draft, *, fresh: bool) -> bytes:
        return await self._export(
            "render", draft, ["-o", "out.pdf"], lambda cwd: output.document(cwd / "out.pdf")[0]
        )

    async def svg(self, draft: Draft, pages: Collection[int]) -> dict[int, bytes]:
        if len(pages) == 1:
            (page,) = pages
            return await self._export(
                "render",
                draft,
                ["--page", str(page), "-o", "out.svg"],
                lambda cwd: output.drawings({page: cwd / "out.svg"}, pages),
            )

        def collect(cwd: Path) -> dict[int, bytes]:
            files = {int(file.stem.removeprefix("out-")): file for file in cwd.glob("out-*.svg")}
            return output.drawings(files, pages)

        return await self._export("render", draft, ["-o", "out.svg"], collect)

    async def warnings(self, draft: Draft) -> list[str]:
        folders = fonts.font_folders(self._settings)
        if draft.outline.cjk and not await compute(fonts.font_for, draft.outline.cjk, folders):
            return [fonts.NO_CJK_FONT]
        return []
