"""Pages that are drawn by hand, with one system whose staff has its top line at y = 0."""

from typing import NamedTuple

from castoff.engraving.ink import colours
from castoff.engraving.ink.marks import Setting
from castoff.engraving.ink.sheet import pack, read_sheet
from castoff.engraving.layout import Box, System
from castoff.engraving.score.elements import KINDS, Element, Stored
from tests.support.toy import ink, writing
from tests.support.toy.reading import BLACK

# Where that staff's top left corner is on the page, and the page's side.
ORIGIN, SIDE = 20, 100


class Blot(NamedTuple):
    """A rectangle of ink. `name` is a mark's tag in a score, or another shape's class in an SVG."""

    name: str
    left: float
    top: float
    width: float
    height: float
    backed: bool = False
    masked: bool = False
    colour: int = 0
    style: str | None = None

    def moved(self, dx, dy):
        return self._replace(left=self.left + dx, top=self.top + dy)


def staff_lines():
    return [Blot("StaffLines", 0, y - 0.05, 60, 0.1, colour=colours.STAFF + 1) for y in range(5)]


def _element(blot, earlier):
    kind = KINDS[blot.name]
    name = f"{kind.type}#{sum(other.kind is kind for other in earlier)}"
    return Element(name, kind, 1, 1, 1, None, True, blot.backed, 0, blot.style, (Stored(),))


def read_page(*blots):
    """The sheet and the drawing of a page that has these blots and a staff."""
    elements, inks = [], []
    for blot in (*staff_lines(), *blots):
        colour = blot.colour
        if blot.name in KINDS:
            elements.append(_element(blot, elements))
            colour = len(elements)
        name = "Masked" + blot.name if blot.masked else blot.name
        drawn = ink.box(name, f"#{colour:06x}" if colour else BLACK, *blot[1:5])
        inks.append(drawn.moved(ORIGIN, ORIGIN))
    svg = writing.svg_of(inks, SIDE, SIDE, scale=100)
    svg = svg.replace(b'class="Masked', b'clip-path="url(#gap)" class="')
    system = System(1, ORIGIN, 4, (Box(1, 1, ORIGIN, 60),))
    sheet = read_sheet(pack(svg), elements, Setting(1, SIDE, SIDE, (system,), ()))
    return sheet, sheet.drawing(elements)
