"""Owns the engine, and remembers its answers about drafts, which never change."""

from collections.abc import Collection
from typing import Any

import trio

from castoff.actors.engraver.discovery import choose_engine
from castoff.actors.engraver.protocol import Engine
from castoff.actors.engraver.sizing import is_long
from castoff.actors.engraver.studio import Studio
from castoff.actors.support.cache import Cache
from castoff.actors.support.paths import fingerprint
from castoff.actors.support.settings import Settings
from castoff.actors.support.threads import compute
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.ink import colours
from castoff.engraving.layout import EngineInfo, Layout, Measured, arrange, spans
from castoff.engraving.limits import MEGABYTE
from castoff.engraving.score.edits import SetStaffVisible
from castoff.engraving.score.hiding import StavesForInstruments
from castoff.engraving.score.intake import Source
from castoff.engraving.score.part_edits import AddCue, AddTacet
from castoff.kernel import Actor, Address, Ask

CACHED_MEASURES = 100_000  # some 20 MB
CACHED_PDF_BYTES = 48 * MEGABYTE
CACHED_BASE_BYTES = 32 * MEGABYTE


class GetEngine(Ask[Engine], frozen=True):
    pass


class GetInfo(Ask[EngineInfo], frozen=True):
    pass


class Normalise(Ask[bytes], frozen=True):
    source: Source


class GetLayout(Ask[Layout], frozen=True):
    """Asks where the engine puts a draft's measures."""

    draft: Draft
    fresh: bool = True
    # Measure the coloured copy, which is laid out alike.
    coloured: bool = False


class GetPdf(Ask[bytes], frozen=True):
    """Asks for a draft as a PDF."""

    draft: Draft
    fresh: bool = True


class GetSvg(Ask[dict[int, bytes]], frozen=True):
    """Asks for at least these pages as SVG. They are large, and not cached."""

    draft: Draft
    pages: Collection[int]


class GetWarnings(Ask[list[Caution]], frozen=True):
    draft: Draft


class GetWarningsGiven(Ask[frozenset[Caution]], frozen=True):
    """Asks for every warning that the engine has given, about any draft."""


class SharesLaunches(Ask[bool], frozen=True):
    """Asks whether layouts cost less when they are asked for together."""


class CountLayouts(Ask[int], frozen=True):
    """How many layouts the engine has been asked for."""


class Engraver(Actor):
    """The actor that owns the engine. One serves for its whole life, so no cache names it."""

    def __init__(self, settings: Settings, pool: Address) -> None:
        self._settings = settings
        self._pool = pool
        self._engine: Engine | None = None
        self._choosing = trio.Lock()
        self._layouts = Cache[Layout](CACHED_MEASURES, lambda layout: len(layout.boxes) + 10)
        self._pdfs = Cache[bytes](CACHED_PDF_BYTES, len)
        self._bases = Cache[bytes](CACHED_BASE_BYTES, len)
        self._rests = Cache[dict[int, int]](256)
        self._layout_count = 0
        self._warned: frozenset[Caution] = frozenset()

    async def handle(self, message: Ask[Any]) -> object:
        if isinstance(message, SharesLaunches):  # It needs no engine, so it must not choose one.
            return isinstance(self._engine, Studio) and await self._engine.runs_cold()
        async with self._choosing:
            if self._engine is None:
                self._engine = await choose_engine(self._settings, self._pool)
        engine = self._engine
        match message:
            case GetEngine():
                return engine
            case GetInfo():
                return engine.info
            case Normalise():
                source = message.source
                return await self._bases.get(
                    fingerprint(source.data), lambda: engine.normalise(source)
                )
            case GetLayout(draft, fresh, coloured):
                return await self._layout(engine, draft, fresh, coloured)
            case GetPdf(draft, fresh):
                return self._pdfs.peek((draft.key, True)) or await self._pdfs.get(
                    (draft.key, fresh), lambda: engine.pdf(draft, fresh=fresh)
                )
            case GetSvg():
                return await engine.svg(message.draft, message.pages)
            case GetWarnings():
                warnings = await engine.warnings(message.draft)
                self._warned = self._warned.union(warnings)
                return warnings
            case GetWarningsGiven():
                return self._warned
            case CountLayouts():
                return self._layout_count
        raise TypeError(message)

    async def _layout(self, engine: Engine, draft: Draft, fresh: bool, coloured: bool) -> Layout:
        """Lay a draft out, unless that has been done."""

        async def make() -> Layout:
            await compute(lambda: draft.document.style)  # The first use parses the document.
            self._layout_count += 1
            # A long score is drawn in excerpts, so nothing is saved by colouring all of it.
            drawn_as_it_is = coloured and (draft.excerpt or not is_long(draft))
            loaded = colours.coloured(draft) if drawn_as_it_is else draft
            measured = await engine.measure(loaded, fresh=fresh)
            layout = arrange(draft, measured, await self._spans(engine, draft, measured))
            if layout.fresh:
                self._layouts.put((draft.key, True), layout)
            return layout

        return self._layouts.peek((draft.key, True)) or await self._layouts.get(
            (draft.key, fresh), make
        )

    async def _spans(
        self, engine: Engine, draft: Draft, measured: Measured
    ) -> list[tuple[int, int]]:
        """Work out which measures each box holds. Only the engine knows which rests it joins."""
        if draft.excerpt:
            return [(measure, measure) for measure in sorted(draft.excerpt.measures)]
        count = draft.measure_count
        if len(measured.placed) == count or not draft.number("createMultiMeasureRests"):
            return spans(count, {})
        sections = tuple(m for m in range(1, count) if "section" in draft.breaks(m))
        as_written = spans(count, draft.outline.rests)
        untouched = sections == tuple(
            m.index for m in draft.outline.measures[:-1] if "section" in m.breaks
        )
        edits = draft.edits.values()
        # Whatever is added to a part, or hidden, may split its rests, or join them.
        kinds = (AddCue, AddTacet, SetStaffVisible)
        added = (*draft.additions, *(edit for edit in edits if isinstance(edit, kinds)))
        if untouched and not added and len(as_written) == len(measured.placed):
            return as_written

        async def read_back() -> dict[int, int]:
            written = await engine.rewrite(draft.retouched(StavesForInstruments()))
            return await compute(lambda: Score.of(written).full.outline.rests)

        splits = (sections, draft.number("minEmptyMeasures"), *added)
        key = (draft.document.key, len(measured.placed), splits)
        return spans(count, await self._rests.get(key, read_back))
