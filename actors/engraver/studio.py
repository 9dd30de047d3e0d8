"""The installed MuseScore Studio: a resident where there can be one, else a process a job."""

import logging
from collections.abc import Awaitable, Callable, Collection, Mapping
from functools import partial
from pathlib import Path
from typing import TypeVar

import trio

from castoff.actors.engraver import cautions, output
from castoff.actors.engraver.cold import NAME, ColdStudio
from castoff.actors.engraver.protocol import Session
from castoff.actors.engraver.resident import ResidentStudio
from castoff.actors.engraver.sizing import is_long
from castoff.actors.pool.child import Program
from castoff.actors.support.cache import Cache
from castoff.actors.support.settings import Settings
from castoff.actors.support.threads import compute
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.errors import EngineFailed, EngineUnavailable, Refusal, TooNew
from castoff.engraving.ink.colours import Colouring
from castoff.engraving.layout import EngineInfo, Measured
from castoff.engraving.limits import MEGABYTE
from castoff.engraving.quirks import musicxml
from castoff.engraving.releases import NEWEST_FILE_VERSION, SUPPORTED
from castoff.engraving.score import intake
from castoff.engraving.score.intake import Source
from castoff.kernel import Address, sole_exception

log = logging.getLogger(__name__)

R = TypeVar("R")

# A larger file is given more time to convert, in proportion.
_USUAL_SOURCE_BYTES = {"mscz": MEGABYTE, "musicxml": 10 * MEGABYTE}
# Of pages that were drawn with their layout, and wait to be read.
_DRAWN_BYTES = 48 * MEGABYTE
# Of the copies of recent drafts. One that was measured is often drawn next.
_COPIES_BYTES = 32 * MEGABYTE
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
        self._settings = settings
        argv, env = [str(path), _FORCE], {**QUIET, **(env or {})}
        copies = Cache[bytes](_COPIES_BYTES, len)
        launch = Program(NAME, [*argv, *output.RESOLUTION], env)
        self.resident = ResidentStudio(launch, self.info, settings, pool, copies)
        self._cold = ColdStudio(argv, env, settings, pool, copies)
        self._drawn = Cache[dict[int, bytes]](_DRAWN_BYTES, lambda svg: sum(map(len, svg.values())))

    async def runs_cold(self) -> bool:
        """Say whether each job needs a launch, which jobs that are asked for at once can share."""
        return await self.resident.way() is None

    async def _either(
        self,
        draft: Draft,
        warm: Callable[[Session], Awaitable[R]],
        cold: Callable[[], Awaitable[R]],
        *,
        keep: bool = False,
    ) -> R:
        """Do a job on a resident, or else on a cold process, which names any real fault."""
        self._check_can_load(draft)
        way = await self.resident.way()
        if way is None:
            return await cold()
        try:
            return await way.do(draft, warm, keep=keep)
        except Refusal as refusal:
            log.warning("%s Using a cold process.", refusal)
        result = await cold()
        way.cold_succeeded()
        return result

    async def _export(
        self, draft: Draft, kind: str, collect: Callable[[Path], R], *, fresh: bool = True
    ) -> R:
        """Export a draft as `out.KIND`, and read that from its folder."""

        async def warm(session: Session) -> R:
            return await compute(collect, await session.export(draft, kind, fresh=fresh))

        cold = partial(self._cold.export, draft, [kind], collect, "render")
        return await self._either(draft, warm, cold)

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
        # Always cold: an extension's export leaves out the audio and view settings, and a base
        # must owe nothing to what its process has loaded before.
        factor = max(len(source.data) / _USUAL_SOURCE_BYTES[source.format], 1)
        return await self._cold.run(
            ["-o", "score.mscz", name],
            {name: data},
            lambda cwd: output.score(cwd / "score.mscz"),
            self._settings.timeout("export") * factor,
        )

    async def measure(self, draft: Draft, *, fresh: bool) -> Measured:
        return await self._either(
            draft,
            lambda session: session.measure(draft, fresh=fresh),
            lambda: self._measure_cold(draft),
            keep=isinstance(draft.retouch, Colouring),  # It is drawn next.
        )

    async def _measure_cold(self, draft: Draft) -> Measured:
        """Lay a draft out in a new process, which also draws it if it will be read next."""

        def collect(folder: Path) -> tuple[Measured, dict[int, bytes]]:
            return output.measured(draft, folder), output.drawings(output.svg_files(folder), ())

        # The positions come after the drawings, which are whole once those can be read.
        kinds = ["svg"] * _draws_ahead(draft) + output.kinds_to_measure(draft)
        measured, pages = await self._cold.export(draft, kinds, collect, "info")
        if pages:
            self._drawn.put(draft.key, pages)
        return measured

    async def rewrite(self, draft: Draft) -> bytes:
        return await self._export(draft, "mscz", lambda folder: output.score(folder / "out.mscz"))

    async def pdf(self, draft: Draft, *, fresh: bool) -> bytes:
        return await self._export(
            draft, "pdf", lambda folder: output.document(folder / "out.pdf")[0], fresh=fresh
        )

    async def svg(self, draft: Draft, pages: Collection[int]) -> dict[int, bytes]:
        def collect(folder: Path) -> dict[int, bytes]:
            files = output.svg_files(folder)
            if draft.excerpt:  # Its other pages are blank or partial.
                files = {page: file for page, file in files.items() if page in pages}
            return output.drawings(files, pages)

        if (drawn := self._drawn.peek(draft.key)) and drawn.keys() >= set(pages):
            return drawn
        can = self.info.abilities
        if not can.every_page and set(pages) != {1}:
            raise EngineFailed(
                f"MuseScore {self.info.version} draws only the first page for castoff to read. "
                f"Install MuseScore Studio {SUPPORTED}, or set CASTOFF_ENGINE to embedded."
            )
        if len(pages) == 1 and can.one_page:
            all_is_slow = is_long(draft) and not draft.excerpt
            if all_is_slow or await self.runs_cold():
                self._check_can_load(draft)
                return await self._cold.page(draft, *pages)
        return await self._export(draft, "svg", collect)

    async def warnings(self, draft: Draft) -> list[Caution]:
        own = await compute(cautions.about_draft, draft, self.info, self._settings)
        return [*cautions.about_release(self.info), *own]


def _draws_ahead(draft: Draft) -> bool:
    """Whether a draft is a coloured copy, which is measured to be drawn, and is quick to draw."""
    return isinstance(draft.retouch, Colouring) and not is_long(draft)
