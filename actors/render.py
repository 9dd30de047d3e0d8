"""Pixels of drafts: pages, crops, marks and differences."""

import io
from collections.abc import Sequence
from typing import Any

import msgspec
from PIL import Image, ImageChops, ImageDraw, ImageFont

from castoff.actors.engraver.actor import GetPdf
from castoff.actors.support import pdf
from castoff.actors.support.cache import Cache
from castoff.actors.support.threads import compute
from castoff.engraving.drafts.draft import MM_PER_INCH, Draft
from castoff.engraving.limits import MEGABYTE
from castoff.engraving.proof.page.views import Highlight, View
from castoff.kernel import Actor, Address, Ask

# What clients take: pixels a side, and base64 in one reply.
MAX_SIDE = 1568
MAX_BASE64_BYTES = 900_000
CACHED_PNG_BYTES = 32 * MEGABYTE
MARK_COLOUR = (220, 0, 0)
# A pixel counts as changed past this, which is more than anti-aliasing alone moves it.
CHANGE_THRESHOLD = 48
# A PNG shrinks about as its dpi does to the power of 1.4, so this guesses the dpi that will fit.
_SHRINKING = 0.7


class Pictures(msgspec.Struct, frozen=True):
    """PNG images, and the dpi that they were drawn at."""

    images: list[bytes]
    dpi: int


class Draw(Ask[Pictures], frozen=True):
    """Asks for a PNG of each view."""

    draft: Draft
    views: Sequence[View]
    dpi: int
    # Lower the dpi until the images fit in a reply. A file for the user is never reduced.
    for_reply: bool = True


class Differ(Ask[float], frozen=True):
    """Asks for the share of a page's pixels that differ between two drafts."""

    before: Draft
    after: Draft
    page: int
    dpi: int


class Render(Actor):
    """The actor that turns PDFs into pixels."""

    def __init__(self, engraver: Address) -> None:
        self._engraver = engraver
        self._images = Cache[bytes](CACHED_PNG_BYTES, len)
        self._differences = Cache[float](4096)

    async def handle(self, message: Ask[Any]) -> object:
        match message:
            case Draw():
                return await self._draw(message)
            case Differ():
                key = (message.before.key, message.after.key, message.page, message.dpi)
                return await self._differences.get(key, lambda: self._differ(message))
        raise TypeError(message)

    async def _draw(self, draw: Draw) -> Pictures:
        """Draw the views, at a lower dpi if they would not fit in a reply."""
        dpi = draw.dpi
        if draw.for_reply:
            longest = max(_longest_side(draw.draft, view) for view in draw.views)
            dpi = max(min(dpi, int((MAX_SIDE - 2) / longest)), 1)
        while True:
            images = [await self._png(draw, view, dpi) for view in draw.views]
            share = sum(len(image) + 2 for image in images) * 4 / 3 / MAX_BASE64_BYTES
            if share <= 1 or not draw.for_reply or dpi == 1:
                return Pictures(images, dpi)
            dpi = max(min(int(dpi / share**_SHRINKING), dpi - 1), 1)

    async def _png(self, draw: Draw, view: View, dpi: int) -> bytes:
        """Draw one view, unless that has been done."""
        # Crops and marks are placed by exact geometry, and a saved file must be exact too.
        fresh = bool(view.area or view.marks or not draw.for_reply)

        async def make() -> bytes:
            document = await self._engraver.ask(GetPdf(draw.draft, fresh))
            return await compute(paint, document, view, dpi, draw.draft.spatium / MM_PER_INCH)

        return await self._images.get((draw.draft.key, view, dpi, fresh), make)

    async def _differ(self, differ: Differ) -> float:
        documents = [await self._engraver.ask(GetPdf(d)) for d in (differ.before, differ.after)]
        return await compute(_changed_share, documents, differ.page, differ.dpi)


def _longest_side(draft: Draft, view: View) -> float:
    """Measure a view's longer side, in inches."""
    if view.area is None:
        return max(draft.number("pageWidth"), draft.number("pageHeight"))
    spaces = max(view.area.right - view.area.left, view.area.bottom - view.area.top)
    return spaces * draft.spatium / MM_PER_INCH


def paint(document: bytes, view: View, dpi: int, inches_per_space: float) -> bytes:
    """Draw one view of a PDF as a PNG."""
    region, left, top = None, 0.0, 0.0
    if area := view.area:
        left, top = max(area.left, 0), max(area.top, 0)
        a, b, c, d = (edge * inches_per_space for edge in (left, top, area.right, area.bottom))
        region = (a, b, c, d)
    image = pdf.rasterise(document, view.page, dpi, region)
    if view.marks:
        _outline(image, view.marks, left, top, inches_per_space * dpi)
    else:
        red, green, blue = image.split()
        if red.tobytes() == green.tobytes() == blue.tobytes():
            image = red  # Most music is black, and grey takes less than half the bytes.
    buffer = io.BytesIO()
    image.save(buffer, "PNG", dpi=(dpi, dpi))
    return buffer.getvalue()


def _outline(
    image: Image.Image, marks: Sequence[Highlight], left: float, top: float, pixels_per_space: float
) -> None:
    """Draw a labelled box around each highlight."""
    pen = ImageDraw.Draw(image)
    font = ImageFont.load_default(11)
    for mark in marks:
        x0, x1 = ((x - left) * pixels_per_space for x in (mark.area.left, mark.area.right))
        y0, y1 = ((y - top) * pixels_per_space for y in (mark.area.top, mark.area.bottom))
        pen.rectangle((x0 - 2, y0 - 2, x1 + 2, y1 + 2), outline=MARK_COLOUR)
        x = max(min(x0, image.width - pen.textlength(mark.label, font)), 0)
        at = (x, max(y0 - 16, 0))
        pen.text(at, mark.label, MARK_COLOUR, font, stroke_width=1, stroke_fill="white")


def _changed_share(documents: Sequence[bytes], page: int, dpi: int) -> float:
    pages = [pdf.rasterise(document, page, dpi).convert("L") for document in documents]
    size = (max(p.width for p in pages), max(p.height for p in pages))
    sheets = [Image.new("L", size, 255) for _ in pages]
    for sheet, image in zip(sheets, pages, strict=True):
        sheet.paste(image)
    counts = ImageChops.difference(*sheets).histogram()
    return sum(counts[CHANGE_THRESHOLD:]) / sum(counts)
