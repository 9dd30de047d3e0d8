"""Makes players' folders and booklets out of the parts' PDFs."""

from collections.abc import Mapping, Sequence

from castoff.actors.concert.holdings import Holdings, Output
from castoff.actors.engraver.actor import GetPdf
from castoff.actors.jobs.workshop import Workshop
from castoff.actors.support import paths, pdf
from castoff.actors.support.threads import compute
from castoff.engraving.concert.content import digest
from castoff.engraving.concert.folders import Section, booklet_order
from castoff.engraving.concert.notices import BLANK, notice

Size = tuple[float, float]


def prints_of(output: Output) -> list[str]:
    """Give the pages of the file that is really there."""
    return output.file.theirs.prints if output.file.theirs else output.file.prints


class Binder:
    """Binds one directory's folders and booklets, unless they are there already."""

    def __init__(self, shop: Workshop, holdings: Holdings) -> None:
        self._shop, self._holdings = shop, holdings

    async def _notice(self, lines: tuple[str, ...], size: Size) -> bytes:
        return await self._shop.engraver.ask(GetPdf(await compute(notice, lines, size)))

    async def folder(
        self,
        name: str,
        title: str,
        sections: Sequence[Section],
        files: Mapping[str, Output],
        size: Size,
    ) -> Output:
        """Join a folder's sections, on one paper."""
        parts = [files[s.file] for s in sections if s.file]
        key = digest(title, sections, [paths.fingerprint(part.content) for part in parts], size)
        if kept := await compute(self._holdings.made_before, name, key):
            return kept
        runs, prints = [], list[str]()
        for section in sections:
            content = (
                files[section.file].content
                if section.file
                else await self._notice(section.notice, size)
            )
            pages = prints_of(files[section.file]) if section.file else [digest(section.notice)]
            prints += (digest(page, size) for page in pages)
            runs.append((content, section.bookmark))
        joined = await compute(pdf.joined, runs, {"Title": title}, size)
        return Output.of(name, joined, key, digest([part.file.music for part in parts]), prints)

    async def booklet(
        self, name: str, title: str, flat: Output, *, opens_on_the_left: bool = False
    ) -> Output:
        """Pad pages to a multiple of four, and set them two to a side for folding."""
        key = digest(paths.fingerprint(flat.content), opens_on_the_left)
        identity = f"{flat.file.identity} booklet"
        if kept := await compute(self._holdings.made_before, name, key):
            return Output(kept.content, kept.file)
        before = [""] if opens_on_the_left else []
        after = [""] * (-len([*before, *prints_of(flat)]) % 4)
        pages, size = [*before, *prints_of(flat), *after], await compute(pdf.size_of, flat.content)
        blank = await self._notice(BLANK, size) if before or after else b""
        runs = [*(blank for _ in before), flat.content, *(blank for _ in after)]
        padded = await compute(pdf.joined, [(run, None) for run in runs], {}, size)
        order = booklet_order(len(pages))
        folded = await compute(pdf.two_to_a_side, padded, order, title)
        return Output.of(
            identity, folded, key, flat.file.music, [digest(pages[a], pages[b]) for a, b in order]
        )
