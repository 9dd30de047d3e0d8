"""Draws, labels and binds PDFs. PDFium is not thread-safe, so all calls to it are here, locked."""

import io
import math
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager

import pypdfium2
from PIL import Image

from castoff.engraving import limits
from castoff.engraving.errors import TooLarge

POINTS_PER_INCH = 72
_COMPARED_DPI = 100

# Left, top, right and bottom, in inches from the page's top left corner.
Region = tuple[float, float, float, float]

_lock = threading.Lock()


@contextmanager
def _opened(data: bytes) -> Iterator[pypdfium2.PdfDocument]:
    with _lock, closing(pypdfium2.PdfDocument(data)) as document:
        yield document


def page_count(data: bytes) -> int:
    """Count a PDF's pages. What is not a PDF has 0."""
    try:
        with _opened(data) as document:
            return len(document)
    except pypdfium2.PdfiumError:
        return 0


def labelled(
    data: bytes, properties: Mapping[str, str], bookmarks: Iterable[tuple[str, int]]
) -> bytes:
    """Give a PDF properties such as its Title, and bookmarks to pages, which count from 1."""
    import pypdf  # It takes a while to import, and only saving needs it.

    writer, out = pypdf.PdfWriter(clone_from=io.BytesIO(data)), io.BytesIO()
    writer.add_metadata({f"/{name}": text for name, text in properties.items()})
    for title, page in bookmarks:
        writer.add_outline_item(title=title, page_number=page - 1)
    writer.write(out)
    return out.getvalue()


def size_of(data: bytes) -> tuple[float, float]:
    """Give the width and height of a PDF's first page, in inches."""
    with _opened(data) as document:
        width, height = document.get_page_size(0)
    return width / POINTS_PER_INCH, height / POINTS_PER_INCH


def joined(runs: Iterable[tuple[bytes, str | None]], properties: Mapping[str, str]) -> bytes:
    """Join PDFs. One that is given a bookmark keeps its own bookmarks under that."""
    import pypdf

    writer, out = pypdf.PdfWriter(), io.BytesIO()
    for data, bookmark in runs:
        writer.append(io.BytesIO(data), bookmark, import_outline=bookmark is not None)
    writer.add_metadata({f"/{name}": text for name, text in properties.items()})
    writer.write(out)
    return out.getvalue()


def two_to_a_side(data: bytes, pairs: Iterable[tuple[int, int]]) -> bytes:
    """Set pairs of pages, from 0, side by side at their own size. They stay vectors."""
    out = io.BytesIO()
    with _opened(data) as source, closing(pypdfium2.PdfDocument.new()) as imposed:
        sizes = [source.get_page_size(index) for index in range(len(source))]
        width, height = map(max, zip(*sizes, strict=True))
        for pair in pairs:
            side = imposed.new_page(2 * width, height)
            for half, index in enumerate(pair):
                page = source.page_as_xobject(index, imposed).as_pageobject()
                across, up = (width - sizes[index][0]) / 2, (height - sizes[index][1]) / 2
                page.transform(pypdfium2.PdfMatrix().translate(half * width + across, up))
                side.insert_obj(page)
            side.gen_content()
        imposed.save(out)
    return out.getvalue()


def differing(old: bytes | None, new: bytes) -> list[int]:
    """List the pages of `new` that do not look like the page of `old` with the same number.

    If pages were lost from the end, the last one counts as changed.
    """
    had, has = page_count(old) if old else 0, page_count(new)

    def differs(page: int) -> bool:
        if old is None or page > had or page == has < had:
            return True
        return rasterise(old, page, _COMPARED_DPI) != rasterise(new, page, _COMPARED_DPI)

    return list(filter(differs, range(1, has + 1)))


def rasterise(data: bytes, number: int, dpi: float, region: Region | None = None) -> Image.Image:
    """Draw a page, or a region of it, on white."""
    scale = dpi / POINTS_PER_INCH
    with _opened(data) as document, closing(document[number - 1]) as page:
        width, height = page.get_size()
        left, top, right, bottom = [edge * POINTS_PER_INCH for edge in region or (0, 0, 1e6, 1e6)]
        left, top = min(max(left, 0), width - 4), min(max(top, 0), height - 4)
        right, bottom = min(max(right, left + 4), width), min(max(bottom, top + 4), height)
        if math.prod((right - left, bottom - top, scale, scale)) > limits.PAGE_PIXELS:
            raise TooLarge(
                f"At {dpi:g} dpi the page has over {limits.PAGE_PIXELS:,} pixels. Lower the dpi."
            )
        crop = (left, height - bottom, width - right, top)
        with closing(page.render(scale=scale, crop=crop)) as bitmap:
            image: Image.Image = bitmap.to_pil().convert("RGB")
            return image
