"""The top and bottom of some ink, in narrow columns.

Two skylines tell at once every vertical move that would bring their ink together:

      ▄▄█▄▄      this one, moved down by dy, meets
        ▲ low    that one when low < dy < high
     ▂▂▃█▃▂▂▂
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from castoff.engraving.ink.svg import Points, Shape

COLUMN = 0.05  # In sp: about half a stem, the thinnest ink that there is.


class Skyline(NamedTuple):
    """The top and bottom of ink in each column. An empty one's are plus and minus infinity."""

    first: int
    tops: Points
    bottoms: Points

    def moved(self, dx: float, dy: float) -> "Skyline":
        """Shift it, to the nearest column."""
        first = self.first + round(dx / COLUMN)
        return (
            Skyline(first, self.tops + dy, self.bottoms + dy) if dy else self._replace(first=first)
        )

    def grown(self, margin: float) -> "Skyline":
        """Add everything that is within `margin` of it."""
        reach, count = math.ceil(margin / COLUMN), len(self.tops)
        tops, bottoms = np.full(count + 2 * reach, np.inf), np.full(count + 2 * reach, -np.inf)
        for step in range(2 * reach + 1):
            # Ink in neighbouring columns may be no distance apart.
            across = max(abs(step - reach) - 1, 0) * COLUMN
            rise, part = math.sqrt(margin**2 - across**2), slice(step, step + count)
            tops[part] = np.minimum(tops[part], self.tops - rise)
            bottoms[part] = np.maximum(bottoms[part], self.bottoms + rise)
        return Skyline(self.first - reach, tops, bottoms)

    def forbidden_by(self, other: "Skyline") -> tuple[float, float]:
        """Give the range of dy over which it would meet the other."""
        start = max(self.first, other.first)
        stop = min(self.first + len(self.tops), other.first + len(other.tops))
        if stop <= start:
            return math.inf, -math.inf
        ours, theirs = (slice(start - s.first, stop - s.first) for s in (self, other))
        low = (other.tops[theirs] - self.bottoms[ours]).min()
        return float(low), float((other.bottoms[theirs] - self.tops[ours]).max())


def _dense(shape: Shape) -> Iterator[Points]:
    """Yield a shape's corners, and a point in every column between them."""
    for ring in shape.rings:
        if shape.filled:
            ring = np.concatenate([ring, ring[:1]])
        steps = np.floor(np.abs(np.diff(ring[:, 0])) / COLUMN) + 1
        corners = np.concatenate([[0], np.cumsum(steps)])
        along = np.arange(corners[-1] + 1)
        yield np.stack([np.interp(along, corners, ring[:, axis]) for axis in (0, 1)], axis=1)


def _of_points(points: Points) -> Skyline:
    columns = np.floor(points[:, 0] / COLUMN).astype(np.int64)
    first = int(columns.min())
    count = int(columns.max()) - first + 1
    tops, bottoms = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(tops, columns - first, points[:, 1])
    np.maximum.at(bottoms, columns - first, points[:, 1])
    return Skyline(first, tops, bottoms)


def of_shapes(shapes: Sequence[Shape]) -> Skyline:
    """Make the skyline of some shapes."""
    points = []
    for shape in shapes:
        half = shape.stroke / 2
        edges = [(0, -half), (0, half), (-half, 0), (half, 0), (0, 0)] if half else [(0, 0)]
        points += [ring + edge for ring in _dense(shape) for edge in edges]
    return _of_points(np.concatenate(points))
