"""Paper by name."""

import math
import re

from castoff.engraving.drafts.draft import MM_PER_INCH, Draft
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.score.edits import SetStyle


def _inches(width: float, height: float) -> tuple[float, float]:
    return width * MM_PER_INCH, height * MM_PER_INCH


# Width and height in mm, upright. A tablet's is its screen.
PAPERS = {
    "a3": (297.0, 420.0),
    "a4": (210.0, 297.0),
    "a5": (148.0, 210.0),
    "b4": (250.0, 353.0),
    "jis_b4": (257.0, 364.0),
    "b5": (176.0, 250.0),
    "letter": _inches(8.5, 11),
    "legal": _inches(8.5, 14),
    "tabloid": _inches(11, 17),
    "octavo": _inches(6.75, 10.5),
    "9x12": _inches(9, 12),
    "9.5x12.5": _inches(9.5, 12.5),
    "10x13": _inches(10, 13),
    "11x14": _inches(11, 14),
    "tablet_11": (160.0, 230.0),
    "tablet_13": (197.0, 263.0),
}
# In mm: a staff of 3.6 mm, which is that of a study score. Music that needs less needs other paper.
SMALLEST_SPATIUM = 0.9
_SAME_MM = 2
_ALIASES = {"us_letter": "letter", "8.5x11": "letter", "11x17": "tabloid", "tablet": "tablet_13"}


def size_of(name: str) -> tuple[float, float]:
    """Find a paper's width and height in mm, or refuse its name."""
    plain = re.sub(r"(?<=\d)_?[x\u00d7]_?", "x", re.sub(r"[\s-]+", "_", name.strip().lower()))
    if (size := PAPERS.get(_ALIASES.get(plain, plain))) is None:
        raise InvalidArgument(
            f"There is no paper {name[:80]!r}. Send one of: {', '.join(PAPERS)}. For another "
            "size, set pageWidth, pageHeight and pagePrintableWidth with style_set."
        )
    return size


def name_of(width: float, height: float) -> str | None:
    """Name the paper that has this size in inches, either way up."""
    sides = sorted(_inches(width, height))
    return next((name for name, own in PAPERS.items() if math.dist(own, sides) < _SAME_MM), None)


def on_paper(draft: Draft, name: str | None, landscape: bool | None) -> list[SetStyle]:
    """List the edits that put a draft on a paper, or turn its own, and keep its margins.

    A paper that is named is upright unless `landscape`.
    """
    old = draft.number("pageWidth"), draft.number("pageHeight")
    sides = old if name is None else [mm / MM_PER_INCH for mm in size_of(name)]
    width, height = sorted(sides, reverse=bool(landscape))
    left = draft.number("pageOddLeftMargin")
    right = old[0] - left - draft.number("pagePrintableWidth")
    # Lines that ran off the old paper have no right margin to keep.
    line = width - left - (right if right >= 0 else left)
    values = {"pageWidth": width, "pageHeight": height, "pagePrintableWidth": line}
    return [SetStyle(key, f"{inches:g}") for key, inches in values.items()]
