"""Rectangles, and the one place where a page's measurements are worked out."""

from typing import NamedTuple


class Rect(NamedTuple):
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

    def meets(self, other: "Rect") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom

    def grown(self, across: float, down: float) -> "Rect":
        return Rect(self.left - across, self.top - down, self.right + across, self.bottom + down)

    def moved(self, dx: float, dy: float) -> "Rect":
        return Rect(self.left + dx, self.top + dy, self.right + dx, self.bottom + dy)


def around(rects: "list[Rect]") -> Rect:
    lefts, tops, rights, bottoms = zip(*rects, strict=True)
    return Rect(min(lefts), min(tops), max(rights), max(bottoms))


def way_in(rect: Rect, bounds: Rect) -> tuple[float, float]:
    """The move that brings `rect` inside."""
    dx = max(bounds.left - rect.left, 0) or min(bounds.right - rect.right, 0)
    return dx, max(bounds.top - rect.top, 0) or min(bounds.bottom - rect.bottom, 0)
