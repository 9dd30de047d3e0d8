"""What an engine does. It only measures and draws, and is only ever given throw-away copies."""

from collections.abc import Collection
from pathlib import Path
from typing import Protocol

from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.layout import EngineInfo, Measured
from castoff.engraving.score.intake import Source


class Engine(Protocol):
    """MuseScore Studio or the embedded engine."""

    @property
    def info(self) -> EngineInfo: ...

    async def normalise(self, source: Source) -> bytes:
        """Convert a source to an .mscz of file version 4.00 or later, with well-formed XML."""

    async def measure(self, draft: Draft, *, fresh: bool) -> Measured:
        """Lay a draft out. With `fresh`, from a new load, never from edits to a loaded score."""

    async def rewrite(self, draft: Draft) -> bytes:
        """Save a draft as the engine would. The result is read for facts, and never kept."""

    async def pdf(self, draft: Draft, *, fresh: bool) -> bytes:
        """Draw a draft as a PDF."""

    async def svg(self, draft: Draft, pages: Collection[int]) -> dict[int, bytes]:
        """Draw at least these pages as SVG, from a fresh load."""

    async def warnings(self, draft: Draft) -> list[Caution]:
        """Say what it cannot draw of this draft."""


class Session(Protocol):
    """A Studio that is kept running, lent for one job. `fresh` is as in `Engine`."""

    async def measure(self, draft: Draft, *, fresh: bool) -> Measured:
        """Lay a draft out."""

    async def export(self, draft: Draft, kind: str, *, fresh: bool) -> Path:
        """Write a draft as `out.KIND` into an empty folder, and return the folder."""
