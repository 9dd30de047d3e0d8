"""Rectangles, and the one place where a page's measurements are worked out."""

from typing import NamedTuple

from castoff.engraving.drafts.draft import Draft


class Rect(NamedTuple):
    """A rectangle in sp, with y downward. `x` and `y` are its middle."""

    left: float
    top: float
    right: float
    bottom: float

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2

    @property
    def y(self) -> float:
        return (self.top + self.bottom) / 2

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def meets(self, other: "Rect") -> bool:
        """Whether the two overlap."""
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom

    def grown(self, across: float, down: float) -> "Rect":
        return Rect(self.left - across, self.top - down, self.right + across, self.bottom + down)

    def moved(self, dx: float, dy: float) -> "Rect":
        return Rect(self.left + dx, self.top + dy, self.right + dx, self.bottom + dy)


def around(rects: "list[Rect]") -> Rect:
    """Find the least rectangle that holds all these."""
    lefts, tops, rights, bottoms = zip(*rects, strict=True)
    return Rect(min(lefts), min(tops), max(rights), max(bottoms))


def way_in(rect: Rect, bounds: Rect) -> tuple[float, float]:
    """Find the move that brings `rect` inside `bounds`."""
    dx = max(bounds.left - rect.left, 0) or min(bounds.right - rect.right, 0)
    return dx, max(bounds.top - rect.top, 0) or min(bounds.bottom - rect.bottom, 0)


class PageGeometry(NamedTuple):
    """One page, in sp from its top left corner."""

    paper: Rect
    # The paper less its margins. Its right edge is where the lines end, even off the paper.
    printable: Rect
    # What is left for staves inside the borders at the top and the foot.
    staves: Rect


def page_geometry(draft: Draft, page: int) -> PageGeometry:
    """Measure a page, counted from 1. Its printed number decides which margins it has."""
    number = page + draft.outline.first_page_number - 1
    side = "Even" if draft.number("pageTwosided") and number % 2 == 0 else "Odd"
    left, top, foot = (draft.in_spaces(f"page{side}{e}Margin") for e in ("Left", "Top", "Bottom"))
    paper = Rect(0, 0, draft.in_spaces("pageWidth"), draft.in_spaces("pageHeight"))
    right, bottom = left + draft.in_spaces("pagePrintableWidth"), paper.bottom - foot
    upper, lower = draft.number("staffUpperBorder"), draft.number("staffLowerBorder")
    return PageGeometry(
        paper, Rect(left, top, right, bottom), Rect(left, top + upper, right, bottom - lower)
    )


class Sides(NamedTuple):
    """A draft's two kinds of page, which alternate."""

    first: PageGeometry
    second: PageGeometry

    @classmethod
    def of(cls, draft: Draft) -> "Sides":
        return cls(page_geometry(draft, 1), page_geometry(draft, 2))

    def page(self, page: int) -> PageGeometry:
        return self.first if page % 2 else self.second
