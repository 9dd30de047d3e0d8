"""The installed MuseScore Studio: a resident where there can be one, else a process a job."""

import json
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TypeVar

import trio

from castoff.actors.engraver import cautions, output
from castoff.actors.engraver.batches import Batches
from castoff.actors.engraver.extension import Conversation
from castoff.actors.engraver.resident import ResidentStudio, svg_files
from castoff.actors.engraver.sizing import is_long, load_factor
from castoff.actors.pool.actor import Run
from castoff.actors.pool.child import Program
from castoff.actors.pool.home import Home
from castoff.actors.support.cache import Cache
from castoff.actors.support.settings import Settings
from castoff.actors.support.threads import compute
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.errors import EngineFailed, EngineUnavailable, TooNew
from castoff.engraving.ink.colours import Colouring
from castoff.engraving.layout import EngineInfo, Measured
from castoff.engraving.limits import MEGABYTE
from castoff.engraving.quirks import musicxml
from castoff.engraving.releases import NEWEST_FILE_VERSION, SUPPORTED
from castoff.engraving.score import intake
from castoff.engraving.score.intake import Source
from castoff.kernel import Address, sole_exception

R = TypeVar("R")

NAME = "MuseScore Studio"
# A larger file is given more time to convert, in proportion.
_USUAL_SOURCE_BYTES = {"mscz": MEGABYTE, "musicxml": 10 * MEGABYTE}
# Of pages that were drawn with their layout, and wait to be read.
_DRAWN_BYTES = 48 * MEGABYTE
# .mpos counts in twelfths of this resolution.
RESOLUTION = ("-r", "100")
MPOS_UNITS_PER_INCH = 1200
# Or it refuses a score with a measure of the wrong length. castoff refuses one that is too new.
_FORCE = "-f"
# Qt's warnings only, of which an SVG export logs thousands a page. MuseScore's errors stay.
QUIET = {"QT_LOGGING_RULES": "default.warning=false"}


class Studio:
    """The `Engine` that is the user's own MuseScore."""

    def __init__(
        self,
        path: Path,
        version: str,
        settings: Settings,
        pool: Address,
        env: Mapping[str, str] | None = None,
    ) -> None:
        """`env` has the variables without which this executable does not start."""
        self.path = path
        self.info = EngineInfo("studio", version)
        self._env = {**QUIET, **(env or {})}
        self.resident = ResidentStudio(
            [str(path), _FORCE, *RESOLUTION],
            self._env,
            settings,
            pool,
            _no_residents(self.info, settings),
        )
        self._settings = settings
        self._pool = pool
        # Whether the last job needed a launch, which layouts that are asked for at once can share.
        self.runs_cold = False
        self._layouts = Batches(settings.max_parallel, self._measure_cold)
        self._drawn = Cache[dict[int, bytes]](_DRAWN_BYTES, lambda svg: sum(map(len, svg.values())))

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
                (home.cwd / name).parent.mkdir(exist_ok=True)
                (home.cwd / name).write_bytes(content)

        program = Program(
            NAME, [str(self.path), _FORCE, *arguments], self._env, prepare, is_musescore=True
        )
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
        self._check_can_load(draft)
        result = await self.resident.attempt(draft, warm, keep=keep)
        self.runs_cold = result is None
        if result is None:
            result = await cold()
            self.resident.cold_succeeded()
        return result

    def _check_can_load(self, draft: Draft) -> None:
        """Refuse a score that an earlier session opened with a newer MuseScore."""
        if draft.outline.version > self.info.file_version:
            raise EngineUnavailable(
                f"This score has file version {draft.outline.version / 100:.2f}, which MuseScore "
                f"{self.info.version} cannot load. Update MuseScore Studio, or set CASTOFF_ENGINE "
                "to embedded."
            )

    async def normalise(self, source: Source) -> bytes:
        if (version := source.version or 0) > self.info.file_version:
            cure = "Update MuseScore Studio, or export MusicXML from the newer one."
            if version > NEWEST_FILE_VERSION:  # No Studio that opens it could be used.
                cure = "Export MusicXML from it, and open that."
            raise TooNew(
                f"The file was saved by a newer MuseScore (file version {version / 100:.2f}) than "
                f"the installed {self.info.version}. {cure}"
            )
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self.resident.warm_up)
                base = await self._convert(source)
        except ExceptionGroup as group:
            raise sole_exception(group) from None
        await compute(self._check_can_edit, base)
        if source.format == "musicxml":
            return await compute(partial(musicxml.mended, base, source.data, by_studio=True))
        return base

    def _check_can_edit(self, base: bytes) -> None:
        """Refuse a base of a later file version than castoff knows: its parts would lack marks."""
        if self.info.file_version > NEWEST_FILE_VERSION:
            version = intake.recognise(base).version or 0
            if version > NEWEST_FILE_VERSION:
                raise TooNew(
                    f"MuseScore {self.info.version} saves file version {version / 100:.2f}, which "
                    f"castoff cannot edit safely. Set MSCORE_BIN to MuseScore Studio {SUPPORTED}, "
                    "or CASTOFF_ENGINE to embedded."
                )

    async def _convert(self, source: Source) -> bytes:
        """Convert a source to an .mscz of this MuseScore's version."""
        name, data = f"source.{source.format}", source.data
        if source.format == "musicxml":
            data = await compute(musicxml.for_import, data)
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
        return await self._either(draft, warm, lambda: self._layouts.do(draft), keep=drawn_next)

    async def _measure_cold(self, drafts: Sequence[Draft]) -> list[Measured]:
        """Lay drafts out in one new process, which also draws those that will be read next."""
        files, jobs = {}, []
        for at, draft in enumerate(drafts):
            files[f"{at}/score.mscz"] = await compute(draft.engine_copy)
            # The positions come after the drawings, which are whole once those can be read.
            kinds = ["svg"] * _draws_ahead(draft) + ["mpos"] + ["pdf"] * _ends_in_frames(draft)
            jobs += [{"in": f"{at}/score.mscz", "out": f"{at}/out.{kind}"} for kind in kinds]
        files["job.json"] = json.dumps(jobs).encode()

        def collect(cwd: Path) -> list[tuple[Measured, dict[int, bytes]]]:
            return [
                (_measured(draft, cwd / str(at)), output.drawings(svg_files(cwd / str(at)), ()))
                for at, draft in enumerate(drafts)
            ]

        found = await self._run(
            "info", [*RESOLUTION, "-j", "job.json"], files, collect, sum(map(load_factor, drafts))
        )
        for draft, (_, pages) in zip(drafts, found, strict=True):
            if pages:
                self._drawn.put(draft.key, pages)
        return [measured for measured, _ in found]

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
            files = svg_files(folder)
            if draft.excerpt:  # Its other pages are blank or partial.
                files = {page: file for page, file in files.items() if page in pages}
            return output.drawings(files, pages)

        async def warm(session: Conversation) -> dict[int, bytes]:
            return await compute(collect, (await session.write(draft, "svg", fresh=True))[0])

        if (drawn := self._drawn.peek(draft.key)) and drawn.keys() >= set(pages):
            return drawn
        can = self.info.abilities
        if not can.every_page and set(pages) != {1}:
            raise EngineFailed(
                f"MuseScore {self.info.version} draws only the first page for castoff to read. "
                f"Install MuseScore Studio {SUPPORTED}, or set CASTOFF_ENGINE to embedded."
            )

        async def cold() -> dict[int, bytes]:
            if len(pages) > 1 or not can.one_page:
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

    async def warnings(self, draft: Draft) -> list[Caution]:
        own = await compute(cautions.about_draft, draft, self.info, self._settings)
        return [*cautions.about_release(self.info), *own]


def _no_residents(engine: EngineInfo, settings: Settings) -> str | None:
    """Give the reason not even to try a resident, if there is one."""
    if not engine.abilities.residents:
        return f"MuseScore {engine.version} cannot export from an extension, as 4.7 can"
    if settings.platform == "darwin" and not settings.environ.get("CASTOFF_RESIDENTS"):
        return "on macOS one may keep MuseScore itself from opening. Set CASTOFF_RESIDENTS to try"
    return None


def _ends_in_frames(draft: Draft) -> bool:
    """Whether it may have pages after its last measure, which show only in a PDF."""
    return any(frame.after == draft.measure_count for frame in draft.frames)


def _draws_ahead(draft: Draft) -> bool:
    """Whether a draft is a coloured copy, which is measured to be drawn, and is quick to draw."""
    return isinstance(draft.retouch, Colouring) and not is_long(draft)


def _measured(draft: Draft, folder: Path) -> Measured:
    placed = output.positions(folder / "out.mpos", MPOS_UNITS_PER_INCH)
    if _ends_in_frames(draft):
        return Measured(output.document(folder / "out.pdf")[1], placed)
    return Measured(placed[-1].page, placed)
