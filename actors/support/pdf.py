"""Draws, labels and binds PDFs. PDFium is not thread-safe, so all calls to it are here, locked."""

import ctypes
import hashlib
import io
import math
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from typing import TYPE_CHECKING, NamedTuple

import pypdfium2
from PIL import Image

from castoff.engraving import limits
from castoff.engraving.errors import TooLarge

if TYPE_CHECKING:
    import pypdf

POINTS_PER_INCH = 72
_COMPARED_PIXELS = 1000
_SAME_POINTS = 4

# Left, top, right and bottom, in inches from the page's top left corner.
Region = tuple[float, float, float, float]

# In points: how far a stamp stands from the side of the paper, and from its top or foot.
_STAMP_SIDE, _STAMP_EDGE = 22, 14


class Stamp(NamedTuple):
    """Some ASCII for a corner of one page, which counts from 0."""

    page: int
    text: str
    at_the_top: bool = False
    on_the_left: bool = False
    points: float = 10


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


def _written(writer: "pypdf.PdfWriter", properties: Mapping[str, str], duplex: str) -> bytes:
    """Give a PDF its properties, and ask that it be printed at full size on both sides."""
    from pypdf.generic import NameObject

    writer.add_metadata({f"/{name}": text for name, text in properties.items()})
    # Some viewers prefer the title that MuseScore has put here, which is the score's.
    writer.root_object.pop("/Metadata", None)
    preferences = writer.create_viewer_preferences()
    for name, value in (("PrintScaling", "None"), ("Duplex", f"DuplexFlip{duplex}Edge")):
        preferences[NameObject(f"/{name}")] = NameObject(f"/{value}")
    writer.write(out := io.BytesIO())
    return out.getvalue()


def labelled(
    data: bytes, properties: Mapping[str, str], bookmarks: Iterable[tuple[str, int]]
) -> bytes:
    """Give a PDF properties such as its Title, and bookmarks to pages, which count from 1."""
    import pypdf  # It takes a while to import, and only saving needs it.

    writer = pypdf.PdfWriter(clone_from=io.BytesIO(data))
    for title, page in bookmarks:
        writer.add_outline_item(title=title, page_number=page - 1)
    return _written(writer, properties, "Long")


def properties_of(data: bytes) -> dict[str, str]:
    """Read a PDF's title, author and subject."""
    with _opened(data) as document:
        found = {name: document.get_metadata_value(name) for name in ("Title", "Author", "Subject")}
    return {name: text for name, text in found.items() if text}


def size_of(data: bytes) -> tuple[float, float]:
    """Give the width and height of a PDF's first page, in inches."""
    with _opened(data) as document:
        width, height = document.get_page_size(0)
    return width / POINTS_PER_INCH, height / POINTS_PER_INCH


def _fit(page: "pypdf.PageObject", inches: tuple[float, float]) -> None:
    """Put a page in the middle of another paper, the same way up, smaller if need be."""
    import pypdf

    box = page.mediabox
    sides = sorted((side * POINTS_PER_INCH for side in inches), reverse=box.width > box.height)
    if math.dist(sides, (box.width, box.height)) > _SAME_POINTS:
        scale = min(sides[0] / box.width, sides[1] / box.height, 1)
        across, up = (sides[0] - scale * box.width) / 2, (sides[1] - scale * box.height) / 2
        moved = pypdf.Transformation().translate(-box.left, -box.bottom).scale(scale)
        page.add_transformation(moved.translate(across, up))
        for name in ("/CropBox", "/BleedBox", "/TrimBox", "/ArtBox"):
            page.pop(name, None)
        page.mediabox = pypdf.generic.RectangleObject((0, 0, sides[0], sides[1]))


def _flattened(data: bytes) -> bytes:
    """Make what people have drawn on the pages a part of them, so that it moves with the music."""
    raw, out = pypdfium2.raw, io.BytesIO()
    with _opened(data) as document:
        for page in document:
            with closing(page):
                if raw.FPDFPage_GetAnnotCount(page):
                    page.render(scale=0.1).close()  # That gives a stroke with no picture its own.
                    raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
        document.save(out)
    return out.getvalue()


def joined(
    runs: Iterable[tuple[bytes, str | None]],
    properties: Mapping[str, str],
    inches: tuple[float, float],
) -> bytes:
    """Join PDFs on one paper. Each keeps its own bookmarks, under the one that it is given."""
    import pypdf

    writer = pypdf.PdfWriter()
    for data, bookmark in runs:
        source = pypdf.PdfReader(io.BytesIO(data))
        if any(page.annotations and page.annotations.get_object() for page in source.pages):
            source = pypdf.PdfReader(io.BytesIO(_flattened(data)))
        writer.append(source, bookmark)
    for page in writer.pages:
        _fit(page, inches)
    return _written(writer, properties, "Long")


def stamped(data: bytes, stamps: Iterable[Stamp]) -> bytes:
    """Print figures and short words in the margins of a PDF's pages."""
    raw, out = pypdfium2.raw, io.BytesIO()
    with _opened(data) as document:
        for stamp in stamps:
            with closing(document[stamp.page]) as page:
                text = raw.FPDFPageObj_NewTextObj(document, b"Times-Bold", stamp.points)
                letters = ctypes.create_string_buffer(f"{stamp.text}\0".encode("utf-16-le"))
                raw.FPDFText_SetText(text, ctypes.cast(letters, raw.FPDF_WIDESTRING))
                page.insert_obj(placed := pypdfium2.PdfObject(text, pdf=document))
                (left, bottom, right, top), size = page.get_cropbox(), placed.get_bounds()
                across = left + _STAMP_SIDE if stamp.on_the_left else right - _STAMP_SIDE - size[2]
                up = top - _STAMP_EDGE - size[3] if stamp.at_the_top else bottom + _STAMP_EDGE
                placed.transform(pypdfium2.PdfMatrix().translate(across, up))
                page.gen_content()
        document.save(out)
    return out.getvalue()


def two_to_a_side(data: bytes, pairs: Iterable[tuple[int, int]], title: str) -> bytes:
    """Set pairs of pages, from 0, side by side at their own size. They stay vectors."""
    import pypdf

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
    return _written(pypdf.PdfWriter(clone_from=out), {"Title": title}, "Short")


def prints(data: bytes) -> list[str]:
    """Hash each page's pixels. What is not a PDF has none."""
    found = []
    with suppress(pypdfium2.PdfiumError), _opened(data) as document:
        for page in document:
            with closing(page):
                scale = _COMPARED_PIXELS / max(page.get_size())
                with closing(page.render(scale=scale, grayscale=True)) as bitmap:
                    pixels = bitmap.to_pil().tobytes() + repr(page.get_size()).encode()
            found.append(hashlib.blake2b(pixels, digest_size=8).hexdigest())
    return found


def differing(old: Sequence[str], new: Sequence[str]) -> list[int]:
    """List the pages whose prints have changed. If some were lost from the end, the last has."""
    pages = enumerate(new, 1)
    return [n for n, page in pages if page not in old[n - 1 : n] or n == len(new) < len(old)]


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
