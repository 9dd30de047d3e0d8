"""MuseScore Studio started for a job, or for all the jobs that are waiting."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, cast

from castoff.actors.engraver import output
from castoff.actors.engraver.batches import Batches
from castoff.actors.engraver.sizing import load_factor
from castoff.actors.pool.actor import Run
from castoff.actors.pool.child import Program
from castoff.actors.pool.home import Home
from castoff.actors.support.cache import Cache
from castoff.actors.support.settings import Settings
from castoff.actors.support.threads import compute
from castoff.engraving.drafts.draft import Draft
from castoff.kernel import Address

R = TypeVar("R")

NAME = "MuseScore Studio"


@dataclass(frozen=True)
class _Export:
    copy: bytes
    kinds: Sequence[str]
    collect: Callable[[Path], object]
    seconds: float


class ColdStudio:
    """Runs jobs on new processes, which works with every release on every system."""

    def __init__(
        self,
        argv: Sequence[str],
        env: Mapping[str, str],
        settings: Settings,
        pool: Address,
        copies: Cache[bytes],
    ) -> None:
        self._argv = argv
        self._env = env
        self._settings = settings
        self._pool = pool
        self._copies = copies
        self._exports = Batches(settings.max_parallel, self._export_all)

    async def run(
        self,
        arguments: Sequence[str],
        files: Mapping[str, bytes],
        collect: Callable[[Path], R],
        seconds: float,
    ) -> R:
        """Run a process on these files. Their names are fixed, so it never sees the user's."""

        def prepare(home: Home) -> None:
            for name, content in files.items():
                (home.cwd / name).parent.mkdir(exist_ok=True)
                (home.cwd / name).write_bytes(content)

        program = Program(NAME, [*self._argv, *arguments], self._env, prepare, is_musescore=True)
        return await self._pool.ask(Run(program, seconds, lambda home: collect(home.cwd)))

    async def export(
        self, draft: Draft, kinds: Sequence[str], collect: Callable[[Path], R], timeout: str
    ) -> R:
        """Export a draft in these formats in turn, in a launch that other drafts may share."""
        seconds = self._settings.timeout(timeout) * load_factor(draft)
        # Copied before it queues, so that no launch is kept waiting for that.
        export = _Export(await self._copy(draft), kinds, collect, seconds)
        return cast(R, await self._exports.do(export))

    async def page(self, draft: Draft, page: int) -> dict[int, bytes]:
        """Draw one page as SVG."""
        return await self.run(
            ["--page", str(page), "-o", "out.svg", "score.mscz"],
            {"score.mscz": await self._copy(draft)},
            lambda cwd: output.drawings({page: cwd / "out.svg"}, [page]),
            self._settings.timeout("render") * load_factor(draft),
        )

    async def _copy(self, draft: Draft) -> bytes:
        return await self._copies.get(draft.key, lambda: compute(draft.engine_copy))

    async def _export_all(self, exports: Sequence[_Export]) -> list[Any]:
        files, jobs = {}, []
        for at, export in enumerate(exports):
            files[f"{at}/score.mscz"] = export.copy
            jobs += [{"in": f"{at}/score.mscz", "out": f"{at}/out.{kind}"} for kind in export.kinds]
        return await self.run(
            [*output.RESOLUTION, "-j", "job.json"],
            files | {"job.json": json.dumps(jobs).encode()},
            lambda cwd: [export.collect(cwd / str(at)) for at, export in enumerate(exports)],
            sum(export.seconds for export in exports),
        )
