"""The geometry and collisions of drafts, a few pages at a time."""

import hashlib
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from itertools import takewhile
from typing import Any
from weakref import WeakValueDictionary

import trio

from castoff.actors.engraver.actor import GetLayout, GetSvg
from castoff.actors.support.cache import Cache
from castoff.actors.support.threads import compute
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.ink import excerpting
from castoff.engraving.ink.colours import coloured
from castoff.engraving.ink.marks import Setting, setting_of
from castoff.engraving.ink.sheet import Sheet, pack, read_sheet, skim_sheet
from castoff.engraving.ink.survey import ReadPages, Survey
from castoff.engraving.layout import Layout
from castoff.engraving.limits import MEGABYTE
from castoff.engraving.score.elements import elements_of
from castoff.kernel import Actor, Address, Ask

CACHED_SHEET_BYTES = 48 * MEGABYTE
CACHED_SVG_BYTES = 32 * MEGABYTE
CACHED_PAGE_NAMES = 20_000
BYTES_A_MARK = 600


class GetSheets(Ask[list[Sheet]], frozen=True):
    question: ReadPages
    # Called once the engine has done its part, while the pages have still to be read.
    drawn: Callable[[], object] = bool


class GetSheet(Ask[Sheet], frozen=True):
    survey: Survey


class CountSheets(Ask[tuple[int, int]], frozen=True):
    """Asks how often the engine has been asked to draw, and how many pages have been read."""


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
            case GetSheets(ReadPages(draft, pages, like, skim), drawn):
                return await self._pages(draft, pages, like, drawn, skim=skim)
            case GetSheet(Survey(draft, page, following)):
                return (await self._pages(draft, [page, *following], None, bool))[0]
            case CountSheets():
                return self._drawn, self._read
        raise TypeError(message)

    async def _pages(
        self,
        draft: Draft,
        pages: Sequence[int],
        like: Draft | None,
        drawn: Callable[[], object],
        *,
        skim: bool = False,
    ) -> list[Sheet]:
        """Answer a `ReadPages`, drawing only the pages that are not known."""
        key = (draft.key, like and like.key)
        sheets = {
            page: self._known((key, page, False)) or self._known((key, page, skim))
            for page in pages
        }
        if missing := [page for page in pages if sheets[page] is None]:
            expected = await self._engraver.ask(GetLayout(like or draft, coloured=like is None))
            copy, layout = await self._copy(draft, expected, missing, like)
            same = list(takewhile(lambda page: layout.sets_like(expected, page), missing))
            svgs = await self._draw(copy, same)
            drawn()
            for page, svg in svgs.items():
                setting = await compute(setting_of, draft, expected, page)
                setting = replace(setting, systems=tuple(layout.on_page(page)))
                name = (draft.shown.key, hashlib.sha256(svg).digest(), setting, skim)
                sheets[page] = await self._sheets.get(
                    name, partial(self._sheet, draft, svg, setting, skim=skim)
                )
                self._names.put((key, page, skim), name)
        return list(filter(None, takewhile(bool, sheets.values())))

    def _known(self, page: Hashable) -> Sheet | None:
        return self._sheets.peek(self._names.peek(page))

    async def _copy(
        self, draft: Draft, expected: Layout, pages: Sequence[int], like: Draft | None
    ) -> tuple[Draft, Layout]:
        """Choose what to draw, with its layout: an excerpt if that is true to the whole."""

        async def excerpt(of: Draft) -> tuple[Draft, Layout]:
            cut = await compute(excerpting.of_pages, of, expected, pages)
            return cut, await self._engraver.ask(GetLayout(cut, coloured=True))

        if excerpting.can_excerpt(draft, expected):
            cut, layout = await excerpt(draft)
            if like and all(layout.sets_like(expected, page) for page in pages):
                return cut, layout
            # Where a page has reflowed, the excerpt is tested on the draft that it should be like.
            tested = (await excerpt(like))[1] if like else layout
            if all(tested.on_page(page) == expected.on_page(page) for page in pages):
                return cut, layout
        return draft, await self._engraver.ask(GetLayout(draft, coloured=True))

    async def _draw(self, copy: Draft, pages: Sequence[int]) -> dict[int, bytes]:
        """Get these pages as packed SVG. An engine may draw others too, and those are kept."""
        async with self._drawing.setdefault(copy.key, trio.Lock()):
            found = {page: self._svgs.peek((copy.key, page)) or b"" for page in pages}
            if missing := [page for page in pages if not found[page]]:
                self._drawn += 1
                drawn = await self._engraver.ask(GetSvg(coloured(copy), missing))
                useful = missing if copy.excerpt else sorted(drawn, reverse=True)
                for page, svg in (
                    await compute(lambda: {p: pack(drawn[p]) for p in useful})
                ).items():
                    if page in found:
                        found[page] = svg
                    else:  # If they do not all fit, the first pages stay.
                        self._svgs.put((copy.key, page), svg)
            return found

    async def _sheet(self, draft: Draft, svg: bytes, setting: Setting, *, skim: bool) -> Sheet:
        self._read += 1
        read = skim_sheet if skim else read_sheet
        return await compute(lambda: read(svg, elements_of(draft.shown), setting))
