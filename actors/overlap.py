"""The geometry and collisions of drafts, a page at a time."""

import hashlib
from collections.abc import Hashable, Sequence
from typing import Any
from weakref import WeakValueDictionary

import trio

from castoff.actors.engraver.actor import GetLayout, GetSvg
from castoff.actors.support.cache import Cache
from castoff.actors.support.threads import compute
from castoff.engraving.ink.colours import coloured
from castoff.engraving.ink.marks import setting_of
from castoff.engraving.ink.sheet import Sheet, pack, read_sheet
from castoff.engraving.ink.survey import Survey
from castoff.engraving.limits import MEGABYTE
from castoff.engraving.score.draft import Draft
from castoff.engraving.score.elements import elements_of
from castoff.kernel import Actor, Address, Ask

CACHED_SHEET_BYTES = 48 * MEGABYTE
CACHED_SVG_BYTES = 32 * MEGABYTE
CACHED_PAGE_NAMES = 20_000
BYTES_A_MARK = 600


class GetSheet(Ask[Sheet], frozen=True):
    survey: Survey


class CountSheets(Ask[tuple[int, int]], frozen=True):
    """How often the engine has been asked to draw, and how many pages have been read."""


def _weigh(sheet: Sheet) -> int:
    return len(sheet.packed_svg) + BYTES_A_MARK * (len(sheet.marks) + len(sheet.staves))


class Overlap(Actor):
    """The actor that reads drawn pages.

    A sheet is kept under its SVG's hash, so the pages that an edit leaves alone are not read again.
    """

    def __init__(self, engraver: Address) -> None:
        self._engraver = engraver
        self._sheets = Cache[Sheet](CACHED_SHEET_BYTES, _weigh)
        self._names = Cache[Hashable](CACHED_PAGE_NAMES)
        # Pages that were drawn along with others, and have not been read yet.
        self._svgs = Cache[bytes](CACHED_SVG_BYTES, len)
        self._drawing: WeakValueDictionary[str, trio.Lock] = WeakValueDictionary()
        self._drawn = self._read = 0

    async def handle(self, message: Ask[Any]) -> object:
        match message:
            case GetSheet(Survey(draft, page, following)):
                return self._known(draft, page) or await self._sheet(draft, page, following)
            case CountSheets():
                return self._drawn, self._read
        raise TypeError(message)

    def _known(self, draft: Draft, page: int) -> Sheet | None:
        return self._sheets.peek(self._names.peek((draft.key, page)))

    async def _sheet(self, draft: Draft, page: int, following: Sequence[int]) -> Sheet:
        async with trio.open_nursery() as nursery:  # Neither need wait for the other.
            nursery.start_soon(self._engraver.ask, GetLayout(draft))
            svg = await self._svg(draft, page, following)
        layout = await self._engraver.ask(GetLayout(draft))
        setting = await compute(setting_of, draft, layout, page)
        name = (draft.document.key, hashlib.sha256(svg).digest(), setting)

        async def read() -> Sheet:
            self._read += 1
            return await compute(read_sheet, svg, elements_of(draft.document), setting)

        sheet = await self._sheets.get(name, read)
        self._names.put((draft.key, page), name)
        return sheet

    async def _svg(self, draft: Draft, page: int, following: Sequence[int]) -> bytes:
        async with self._drawing.setdefault(draft.key, trio.Lock()):
            if svg := self._svgs.peek((draft.key, page)):
                return svg
            wanted = [
                p
                for p in following
                if not (self._known(draft, p) or self._svgs.peek((draft.key, p)))
            ]
            self._drawn += 1
            drawn = await self._engraver.ask(GetSvg(coloured(draft), [page, *wanted]))
            packed = await compute(lambda: {p: pack(drawn.pop(p)) for p in list(drawn)})
            for number in sorted(packed, reverse=True):  # If they do not all fit, the first stay.
                self._svgs.put((draft.key, number), packed[number])
            return packed[page]
