"""Makes players' folders and booklets out of the parts' PDFs."""

from collections.abc import Mapping, Sequence

from castoff.actors.concert.steps import Run
from castoff.actors.engraver.actor import GetPdf
from castoff.actors.support import pdf
from castoff.actors.support.threads import compute
from castoff.engraving.concert.folders import Section, booklet_order
from castoff.engraving.concert.notices import BLANK, notice

BOOKLETS = "Booklets"
_A4 = (8.27, 11.69)


async def _drawn(run: Run, lines: tuple[str, ...], like: bytes | None) -> bytes:
    """Draw a notice, on the paper of a PDF."""
    inches = await compute(pdf.size_of, like) if like else _A4
    return await run.services.engraver.ask(GetPdf(await compute(notice, lines, inches)))


async def bound(
    run: Run, title: str, sections: Sequence[Section], files: Mapping[str, bytes]
) -> bytes:
    """Join a folder's sections. A notice is on the paper of the music before it, or else after."""
    paper = next((files[section.file] for section in sections if section.file), None)
    pages = []
    for section in sections:
        paper = files[section.file] if section.file else paper
        content = files[section.file] if section.file else await _drawn(run, section.notice, paper)
        pages.append((content, section.bookmark))
    return await compute(pdf.joined, pages, {"Title": title})


async def booklet(run: Run, data: bytes, *, opens_on_the_left: bool = False) -> bytes:
    """Pad pages to a multiple of four, and set them two to a side for folding."""
    count = await compute(pdf.page_count, data) + opens_on_the_left
    padding = -count % 4
    blank = [await _drawn(run, BLANK, data)] if padding or opens_on_the_left else []
    runs = [*blank * opens_on_the_left, data, *blank * padding]
    padded = await compute(pdf.joined, [(run, None) for run in runs], {})
    return await compute(pdf.two_to_a_side, padded, booklet_order(count + padding))
