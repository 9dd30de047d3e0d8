"""Draws and labels PDFs. PDFium is not thread-safe, so every call to it is here, under one lock."""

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
