"""What an engine does. It only measures and draws, and is only ever given throw-away copies."""

from collections.abc import Collection
from typing import Protocol

from castoff.engraving.layout import EngineInfo, Measured
from castoff.engraving.score.draft import Draft
from castoff.engraving.score.intake import Source


class Engine(Protocol):
    @property
    def info(self) -> EngineInfo: ...

    async def normalise(self, source: Source) -> bytes:
        """An .mscz of file version 4.00 or later, with well-formed XML."""

    async def measure(self, draft: Draft, *, fresh: bool) -> Measured:
        """With `fresh`, from a new load of the draft, never from edits to a loaded score."""

    async def rewrite(self, draft: Draft) -> bytes:
        """The .mscz as the engine would save it. To be read for facts, never kept."""

    async def pdf(self, draft: Draft, *, fresh: bool) -> bytes: ...

    async def svg(self, draft: Draft, pages: Collection[int]) -> dict[int, bytes]:
        """At least these pages, from a fresh load."""

    async def warnings(self, draft: Draft) -> list[str]:
        """What it cannot draw of this draft."""
