"""The unit of ink that can touch another."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

import numpy as np
import shapely

from castoff.engraving.geometry import Rect
from castoff.engraving.ink import skyline
from castoff.engraving.ink.marks import Mark
from castoff.engraving.ink.svg import Points, Shape


@dataclass(eq=False)
class Figure:
    """A mark with all its shapes, or one shape of the music."""

    type: str
    rect: Rect
    shapes: list[Shape]
    mark: Mark | None
    # Where a repair that is being planned has put it.
    shift: tuple[float, float] = (0.0, 0.0)
    _outlines: dict[float, skyline.Skyline] = field(default_factory=dict)

    @cached_property
    def ink(self) -> shapely.Geometry:
        inks = [shape.ink for shape in self.shapes]
        return inks[0] if len(inks) == 1 else shapely.union_all(inks)

    def may_touch(self, other: "Figure") -> bool:
        """Test cheaply whether two figures can touch. Most whose boxes meet do not."""
        return any(
            shapely.dwithin(part, b.core, (a.stroke + b.stroke) / 2).any()
            for a in self.shapes
            for b in other.shapes
            if a.box.grown(*[a.stroke + b.stroke] * 2).meets(b.box) and b.core
            for part in a.core
        )

    def outline(self, margin: float = 0.0) -> skyline.Skyline:
        """Give its skyline where it now stands, grown by `margin`."""
        if margin not in self._outlines:
            plain = self.outline() if margin else skyline.of_shapes(self.shapes)
            self._outlines[margin] = plain.grown(margin) if margin else plain
        return self._outlines[margin].moved(*self.shift)


def boxes_of(figures: Sequence[Figure]) -> Points:
    """Make the array that has each figure's rectangle as a row."""
    edges = chain.from_iterable(figure.rect for figure in figures)
    return np.fromiter(edges, np.float64, 4 * len(figures)).reshape(-1, 4)
