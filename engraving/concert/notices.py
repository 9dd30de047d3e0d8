"""Pages that hold only words. An engine draws them, in the type and scripts of the music."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lxml import etree
from lxml.builder import E

from castoff.engraving import words
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.score import archive, xml

# Width and height, in inches.
Size = tuple[float, float]

_POINTS_PER_INCH, _SPATIUM_POINTS = 72, 5
# In inches. A page whose shorter side is under `_SMALL` has smaller type and margins.
_MARGIN, _SMALL = 0.8, 6
# In ems: a letter's usual width, a line's height, and the room for a row's right-hand column.
_LETTER, _LEADING, _COLUMN = 0.55, 1.3, 7
# In points: what the staff that is not drawn needs at the foot.
_FOR_THE_STAFF = 40


class Row(NamedTuple):
    """A paragraph of a page."""

    text: str
    points: float = 12
    centred: bool = False
    bold: bool = False
    # What stands at its right-hand end, such as a page's number.
    right: str = ""
    # The white above it, in its own lines.
    gap: float = 0
    # Whether it stays on the page of the row before it.
    follows: bool = False


Page = tuple[Row, ...]


def statement(*lines: str) -> Page:
    """Make a page that says a few things, large and in its middle."""
    return tuple(Row(text, 16, True, gap=1 if at else 5) for at, text in enumerate(lines))


BLANK = statement("This page is blank on purpose")


def _scale(size: Size) -> float:
    return 0.7 if min(size) < _SMALL else 1.0


def _lines(row: Row, size: Size) -> list[str]:
    """Wrap a row. A frame's text does not wrap by itself."""
    ems = (size[0] - 2 * _MARGIN * _scale(size)) * _POINTS_PER_INCH / (row.points * _scale(size))
    letters = int((ems - (0 if row.centred else _COLUMN)) / _LETTER)
    return textwrap.wrap(words.one_line(words.printable(row.text)), max(letters, 8)) or [""]


def _height(row: Row, size: Size) -> float:
    """Give a row's height in points, with the white above it."""
    return (len(_lines(row, size)) + row.gap) * _LEADING * row.points * _scale(size)


def paged(rows: Sequence[Row], size: Size) -> list[Page]:
    """Share rows out among as many pages as they need."""
    room = (size[1] - 2 * _MARGIN * _scale(size)) * _POINTS_PER_INCH - _FOR_THE_STAFF
    pages: list[list[Row]] = [[]]
    for at, row in enumerate(rows):
        following = rows[at + 1 : at + 2] if rows[at + 1 :] and rows[at + 1].follows else ()
        needed = sum(_height(each, size) for each in (*pages[-1], row, *following))
        if pages[-1] and needed > room and not row.follows:
            pages.append([])
        pages[-1].append(row)
    return list(map(tuple, pages))


def _texts(row: Row, size: Size) -> Iterator[xml.Element]:
    lines = _lines(row, size)
    cells = [("\n".join(lines), "center" if row.centred else "left")]
    for text, side in cells + [("\n" * (len(lines) - 1) + row.right, "right")] * bool(row.right):
        look = E.style("frame"), E.size(f"{row.points * _scale(size):g}")
        fixed = E.spatiumSizeDependent("0"), E.bold(str(int(row.bold))), E.align(f"{side},bottom")
        yield E.Text(*look, *fixed, E.text(text))


def notice(page: Page, size: Size) -> Draft:
    """Make a page of this size with some rows of text, and a staff that is not drawn."""
    hidden = E.StaffType(E.clef("0"), E.barlines("0"), E.timesig("0"), E.invisible("1"))
    hidden.set("group", "pitched")
    frames = (
        E.VBox(
            E.height(f"{_height(row, size) / _SPATIUM_POINTS:g}"),
            E.boxAutoSize("0"),
            *_texts(row, size),
        )
        for row in page
    )
    score = E.Score(
        E.Division("480"),
        E.showInvisible("0"),
        E.Part(E.Staff(hidden, id="1"), E.Instrument(E.Channel()), id="1"),
        E.Staff(
            *frames, E.Measure(E.voice(E.Rest(E.visible("0"), E.durationType("whole")))), id="1"
        ),
    )
    files = {"notice.mscx": etree.tostring(E.museScore(score, version="4.00"), encoding="UTF-8")}
    files[archive.CONTAINER] = archive.container(list(files))
    margin = _MARGIN * _scale(size)
    return Score.of(archive.zipped(files)).full.styled(
        pageWidth=size[0],
        pageHeight=size[1],
        pagePrintableWidth=size[0] - 2 * margin,
        pageOddLeftMargin=margin,
        pageOddTopMargin=margin,
        pageOddBottomMargin=0,
        spatium=_SPATIUM_POINTS * 25.4 / _POINTS_PER_INCH,
        systemFrameDistance=0,
        frameSystemDistance=0,
        staffUpperBorder=0,
        staffLowerBorder=0,
        enableVerticalSpread=False,
        showHeader=False,
        showFooter=False,
    )
