"""Makes players' folders, copies and booklets out of the parts' PDFs."""

from collections.abc import Iterator, Mapping, Sequence

from castoff.actors.concert.holdings import Holdings, Output
from castoff.actors.engraver.actor import GetPdf
from castoff.actors.jobs.workshop import Workshop
from castoff.actors.support import paths, pdf
from castoff.actors.support.threads import compute
from castoff.engraving.concert.content import digest
from castoff.engraving.concert.folders import Section, booklet_order
from castoff.engraving.concert.notices import BLANK, Page, Size, notice


def prints_of(output: Output) -> list[str]:
    """Give the pages of the file that is really there."""
    return output.file.theirs.prints if output.file.theirs else output.file.prints


def _stamps(section: Section, pages: int) -> Iterator[pdf.Stamp]:
    """Yield a section's running numbers, in the outer corner, and its piece's number."""
    for at in range(pages):
        if section.page:
            yield pdf.Stamp(at, str(section.page + at), on_the_left=not (section.page + at) % 2)
    if section.number:
        yield pdf.Stamp(0, f"No. {section.number}", at_the_top=True, points=13)


class Binder:
    """Binds one directory's folders and booklets, unless they are there already."""

    def __init__(self, shop: Workshop, holdings: Holdings) -> None:
        self._shop, self._holdings = shop, holdings

    async def _notice(self, page: Page, size: Size) -> bytes:
        return await self._shop.engraver.ask(GetPdf(await compute(notice, page, size)))

    async def with_opening(
        self, name: str, score: Output, pages: Sequence[Page], size: Size
    ) -> Output:
        """Put a cover and the like before a score. Its music still begins on the right."""
        pages = [*pages, *[BLANK] * (len(pages) % 2)]
        key = digest(score.file.key, pages)
        if kept := await compute(self._holdings.made_before, name, key, score.file.identity):
            return kept
        runs = [*[await self._notice(page, size) for page in pages], score.content]
        properties = await compute(pdf.properties_of, score.content)
        joined = await compute(pdf.joined, [(run, None) for run in runs], properties, size)
        prints = [*(digest(page, size) for page in pages), *score.file.prints]
        return Output.of(score.file.identity, joined, key, score.file.music, prints)

    async def copy(self, name: str, label: str, flat: Output) -> Output:
        """Print a desk's number on every page of some music."""
        key, identity = (
            digest(paths.fingerprint(flat.content), label),
            f"{flat.file.identity} {label}",
        )
        if kept := await compute(self._holdings.made_before, name, key, identity):
            return kept
        # The running number has the outer corner.
        stamps = [
            pdf.Stamp(at, label, on_the_left=not at % 2) for at in range(len(prints_of(flat)))
        ]
        stamped = await compute(pdf.stamped, flat.content, stamps)
        prints = [digest(page, label) for page in prints_of(flat)]
        return Output.of(identity, stamped, key, flat.file.music, prints)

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
        if kept := await compute(self._holdings.made_before, name, key, name):
            return kept
        runs, prints = [], list[str]()
        for section in sections:
            content = (
                files[section.file].content
                if section.file
                else await self._notice(section.notice, size)
            )
            pages = prints_of(files[section.file]) if section.file else [digest(section.notice)]
            if stamps := list(_stamps(section, len(pages))):
                # On the folder's paper first, so that every number stands in the same place.
                content = await compute(pdf.joined, [(content, None)], {}, size)
                content = await compute(pdf.stamped, content, stamps)
            for at, page in enumerate(pages):
                prints.append(digest(page, size, *(s[1:] for s in stamps if s.page == at)))
            runs.append((content, section.bookmark))
        joined = await compute(pdf.joined, runs, {"Title": title}, size)
        return Output.of(name, joined, key, digest([part.file.music for part in parts]), prints)

    async def booklet(
        self, name: str, title: str, flat: Output, *, opens_on_the_left: bool = False
    ) -> Output:
        """Pad pages to a multiple of four, and set them two to a side for folding."""
        key = digest(paths.fingerprint(flat.content), opens_on_the_left)
        identity = f"{flat.file.identity} booklet"
        if kept := await compute(self._holdings.made_before, name, key, identity):
            return kept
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
