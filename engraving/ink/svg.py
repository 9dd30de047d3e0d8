"""The shapes of a page, from MuseScore's SVG: flat paths of absolute M, L and C, and polylines.

Lengths are in sp. A page has thousands of shapes and few of them are near a mark, so only boxes
are worked out at once, and outlines on demand.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import shapely
from numpy.typing import NDArray

from castoff.engraving.errors import BadFile, EngineFailed
from castoff.engraving.geometry import Rect
from castoff.engraving.score import xml
from castoff.engraving.score.elements import PAPER

Points: TypeAlias = NDArray[np.float64]

_SEPARATORS = bytes.maketrans(b"MLCZz,", b"      ")
_NOT_COMMANDS = bytes(set(range(256)) - set(b"MLC"))
# A slur is two long curves, and a letter is dozens of short ones.
_FEW_COMMANDS, _FINE, _COARSE = 8, 24, 3


class Path(NamedTuple):
    """A flattened outline in the SVG's own units, before any transform."""

    rings: Sequence[Points]
    box: Rect


@lru_cache(maxsize=2)
def _bernstein(steps: int) -> Points:
    t = np.linspace(0, 1, steps + 1)[1:]
    return np.stack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3], axis=1)


class _Rings(Sequence[Points]):
    """A path's rings, which are made only when they are first looked at."""

    def __init__(self, make: Callable[[], list[Points]]) -> None:
        self._make = make

    @cached_property
    def _rings(self) -> list[Points]:
        return self._make()

    def __len__(self) -> int:
        return len(self._rings)

    def __getitem__(self, at: Any) -> Any:
        return self._rings[at]


def read_path(data: str) -> Path | None:
    """Parse a path's `d` or a polyline's `points`. None if it has no points."""
    numbers = list(map(float, data.encode().translate(_SEPARATORS).split()))
    if not numbers:
        return None
    if "C" not in data and data.count("M") < 2:
        xs, ys = numbers[::2], numbers[1::2]
        rings = _Rings(lambda: [np.array(numbers).reshape(-1, 2)])
        return Path(rings, Rect(min(xs), min(ys), max(xs), max(ys)))
    controls, steps, starts = _curves(data.encode().translate(None, _NOT_COMMANDS))
    flat = (_bernstein(steps) @ np.array(numbers).reshape(-1, 2)[controls]).reshape(-1, 2)
    across = np.ascontiguousarray(flat.T)
    box = Rect(*across.min(axis=1).tolist(), *across.max(axis=1).tolist())
    return Path(_Rings(lambda: np.split(flat, starts)), box)


@lru_cache(maxsize=2048)
def _curves(letters: bytes) -> tuple[NDArray[np.int64], int, NDArray[np.int64]]:
    """Plan the flattening of any path with these commands.

    Returns each curve's four control points, the steps to a curve, and where later rings start.
    """
    commands = np.frombuffer(letters, np.uint8)
    curved, moves = commands == ord("C"), commands == ord("M")
    ends = np.cumsum(np.where(curved, 3, 1)) - 1
    steps = _FINE if len(commands) <= _FEW_COMMANDS else _COARSE
    # A straight line is a curve whose four control points are all at its end.
    controls = ends[:, None] - np.arange(3, -1, -1) * curved[:, None]
    return controls, steps, np.flatnonzero(moves)[1:] * steps


# A glyph is the same path wherever it stands, under a different transform, and a repair reads the
# same words again and again. This many take some 15 MB.
_read_curved = lru_cache(maxsize=4096)(read_path)


@dataclass
class Shape:
    """One path of a page, in sp."""

    name: str  # MuseScore's, such as Note or HairpinSegment
    colour: int
    box: Rect
    path: Path
    matrix: tuple[float, ...]
    filled: bool
    stroke: float
    # MuseScore cuts gaps in a barline where text crosses it.
    masked: bool

    @cached_property
    def rings(self) -> list[Points]:
        matrix = np.array(self.matrix).reshape(3, 2)
        return [ring @ matrix[:2] + matrix[2] for ring in self.path.rings]

    @cached_property
    def core(self) -> list[shapely.Geometry]:
        """Its ink less the width of its stroke, which is far quicker to make."""
        return [
            shapely.Polygon(ring) if self.filled and len(ring) > 3 else shapely.LineString(ring)
            for ring in self.rings
            if len(ring) > 1
        ]

    @cached_property
    def ink(self) -> shapely.Geometry:
        """The area that it covers. A mark in the bowl of a letter is not clear, so holes are
        filled.
        """
        rings = self.rings
        parts: list[shapely.Geometry] = []
        if self.filled:
            closed = [shapely.Polygon(ring) for ring in rings if len(ring) > 3]
            parts += list(shapely.make_valid(closed, method="structure", keep_collapsed=False))
        if self.stroke:
            lines = shapely.MultiLineString([ring for ring in rings if len(ring) > 1])
            parts.append(lines.buffer(self.stroke / 2, cap_style="flat", join_style="bevel"))
        return parts[0] if len(parts) == 1 else shapely.union_all(parts)


@lru_cache(maxsize=4096)
def _colour(text: str | None) -> int | None:
    """Parse a colour as a number. None for what leaves no ink."""
    if text is None or text == "none":
        return None
    channels = bytes.fromhex(text[1:])
    return None if min(channels) >= PAPER else int.from_bytes(channels, "big")


def _shape(node: xml.Element, scale: float) -> Shape | None:
    """Read one SVG node. None if it leaves no ink, or is the paper."""
    get = dict(node.items()).get
    fill = None if get("fill-opacity") == "0" else _colour(get("fill", "#000000"))
    line = None if get("stroke-opacity") == "0" else _colour(get("stroke"))
    colour, name, transform = line if fill is None else fill, get("class"), get("transform")
    if colour is None or not name:
        return None
    data = get("d") or get("points") or _frame_of(node)
    if (path := (_read_curved if transform or "C" in data else read_path)(data)) is None:
        return None
    if transform:
        a, b, c, d, e, f = map(float, transform[7:-1].split(","))
        matrix = (a * scale, b * scale, c * scale, d * scale, e * scale, f * scale)
    else:
        matrix = (scale, 0.0, 0.0, scale, 0.0, 0.0)
    a, b, c, d, e, f = matrix
    left, top, right, bottom = path.box
    if b or c or a < 0 or d < 0:
        xs = [a * x + c * y + e for x in (left, right) for y in (top, bottom)]
        ys = [b * x + d * y + f for x in (left, right) for y in (top, bottom)]
        left, top, right, bottom = min(xs), min(ys), max(xs), max(ys)
    else:  # Nearly every shape is upright, and a page has thousands.
        left, top, right, bottom = a * left + e, d * top + f, a * right + e, d * bottom + f
    stroke = 0.0 if line is None else float(get("stroke-width", 1)) * (a * a + b * b) ** 0.5
    # A line is no longer for being thick.
    across, down = stroke / 2 * (top != bottom), stroke / 2 * (left != right)
    box = Rect(left - across, top - down, right + across, bottom + down)
    masked = get("clip-path") is not None or get("mask") is not None
    # A picture's colours are its own, and name nothing.
    colour = 0 if name == "Image" else colour
    return Shape(name, colour, box, path, matrix, fill is not None, stroke, masked)


def _frame_of(image: xml.Element) -> str:
    x, y, w, h = (float(image.get(name, 0)) for name in ("x", "y", "width", "height"))
    return f"{x},{y} {x + w},{y} {x + w},{y + h} {x},{y + h}" if w and h else ""


def read_shapes(data: bytes, page_width: float) -> list[Shape]:
    """Read everything that leaves ink, on a page that is `page_width` sp wide."""
    try:
        root = xml.parse(data)
        scale = page_width / float(root.attrib["viewBox"].split()[2])
        nodes = root.iter("{*}path", "{*}polyline", "{*}image")
        shapes = (_shape(node, scale) for node in nodes)
        return [shape for shape in shapes if shape]
    except (BadFile, ArithmeticError, LookupError, ValueError) as error:
        raise EngineFailed(f"The engine drew a page that cannot be read ({error}).") from None
