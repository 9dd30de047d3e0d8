"""Stacks systems and frames on pages, and spreads each full page down to its foot."""

from dataclasses import dataclass, field
from itertools import pairwise

from tests.support.toy import ink, lines
from tests.support.toy.ink import STAFF_HEIGHT
from tests.support.toy.lines import System
from tests.support.toy.reading import Frame

# Between the lowest ink of one staff and the highest of the next.
CLEARANCE = 1.0


@dataclass(eq=False)
class Row:
    """A system or a frame. Its `y` is that of its top line, from the top of the paper."""

    content: System | Frame
    staves: list[list[ink.Ink]]
    gaps: list[float] = field(default_factory=list)  # between its staves
    # How much spreading has added to each of those.
    swell: float = 0.0
    y: float = 0.0

    @property
    def is_frame(self):
        return isinstance(self.content, Frame)

    @property
    def tops(self):
        """Of its staves, from its own."""
        return [
            sum(self.gaps[:at]) + (STAFF_HEIGHT + self.swell) * at for at in range(len(self.staves))
        ]

    @property
    def height(self):
        return self.content.size if self.is_frame else self.tops[-1] + STAFF_HEIGHT


@dataclass
class Page:
    left: float
    top: float
    foot: float
    rows: list[Row] = field(default_factory=list)

    @property
    def systems(self):
        return [row for row in self.rows if not row.is_frame]


def _needed(upper, lower):
    """The gap between two staves that keeps their ink apart."""
    below = max(y for each in upper if each.solid for _, y in each.points) - STAFF_HEIGHT
    above = -min(y for each in lower if each.solid for _, y in each.points)
    return below + above + CLEARANCE


def _limit(style, spread_key, plain_key):
    return style.number(spread_key if style.number("enableVerticalSpread") else plain_key)


def _rows(piece, swollen):
    contents, style = lines.fill(piece), piece.style
    marks = ink.marks_by_system(piece, [each for each in contents if isinstance(each, System)])
    least = _limit(style, "minStaffSpread", "staffDistance")
    for each in contents:
        if isinstance(each, Frame):
            yield Row(each, [list(ink.draw_frame(each, style))])
        else:
            numbers = range(len(piece.staff_colours))
            staves = [ink.draw_staff(piece, each, staff, marks[each]) for staff in numbers]
            gaps = [max(least, _needed(a, b)) for a, b in pairwise(staves)]
            yield Row(each, staves, gaps, swollen.get(each.span, 0.0))


def _new_page(style, number):
    side = "Even" if style.number("pageTwosided") and number % 2 == 0 else "Odd"
    left, top, foot = (style.spaces(f"page{side}{e}Margin") for e in ("Left", "Top", "Bottom"))
    return Page(left, top, style.spaces("pageHeight") - foot - style.number("staffLowerBorder"))


def _next_y(style, page, row):
    if not page.rows:
        return page.top + (0 if row.is_frame else style.number("staffUpperBorder"))
    above = page.rows[-1]
    if above.is_frame or row.is_frame:
        own = above.content.gap if above.is_frame else None
        gap = (own or style.number("frameSystemDistance")) * (above.is_frame != row.is_frame)
    else:
        least = _limit(style, "minSystemSpread", "minSystemDistance")
        spacers = (measure.spacer for box in row.content.boxes for measure in box.measures)
        gap = max(least, _needed(above.staves[-1], row.staves[0]), *spacers)
    return above.y + above.height + gap


def _spread(style, page):
    """Share the spare room between systems, and with vertical spread between staves too."""
    inside = bool(style.number("enableVerticalSpread"))
    shares = len(page.systems) - 1 + inside * sum(len(row.gaps) for row in page.systems)
    most = _limit(style, "maxSystemSpread", "maxSystemDistance")
    most -= _limit(style, "minSystemSpread", "minSystemDistance")
    spare = page.foot - page.rows[-1].y - page.rows[-1].height
    share, shift = max(min(spare / max(shares, 1), most), 0), 0.0
    for row in page.rows:
        row.y += shift
        if not row.is_frame:
            row.swell += share * inside
            shift += share * (1 + inside * len(row.gaps))


def lay_out(piece, swollen=None):
    """Its pages. `swollen` gives, by their spans, the systems that start out already spread."""
    style = piece.style
    pages = [_new_page(style, 1)]
    for row in _rows(piece, swollen or {}):
        page = pages[-1]
        full = _next_y(style, page, row) + row.height > page.foot + 1e-6
        if page.rows and (full or "page" in page.rows[-1].content.breaks):
            _spread(style, page)
            pages.append(page := _new_page(style, len(pages) + 1))
        row.y = _next_y(style, page, row)
        page.rows.append(row)
    return pages
