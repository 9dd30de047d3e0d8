"""What is drawn on one staff of one system, measured from the left margin and the top line.

A mark stands at its offset. With automatic placement it is then pushed away from the staff until
it is its minimum distance clear of what is already there, and the staves make room for it. A
hairpin and the dynamic at its start are kept level.
"""

from typing import NamedTuple

from tests.support.toy.lines import LETTER
from tests.support.toy.reading import BLACK, MARKS

STAFF_HEIGHT = 4.0
HEAD_WIDTH = 1.3
DOT = 0.2
TEXT_HEIGHT = 1.5
VERSE_HEIGHT = 2.2
# A hairpin starts this far after its note, which leaves room for a dynamic of two letters.
HAIRPIN_GAP = 2.5


class Ink(NamedTuple):
    name: str  # the class that MuseScore gives it in an SVG
    colour: str
    points: tuple[tuple[float, float], ...]
    filled: bool = False
    # Whether automatic placement keeps other things clear of it.
    solid: bool = True

    @property
    def bounds(self):
        xs, ys = zip(*self.points, strict=True)
        return min(xs), min(ys), max(xs), max(ys)

    def moved(self, dx, dy):
        return self._replace(points=tuple((x + dx, y + dy) for x, y in self.points))


def box(name, colour, left, top, width, height):
    right, bottom = left + width, top + height
    return Ink(name, colour, ((left, top), (right, top), (right, bottom), (left, bottom)), True)


def _music(system, staff, colour):
    left = system.boxes[0].x
    for y in range(5):
        yield Ink("StaffLines", colour, ((left, y), (system.right, y)))
    for each in system.boxes:
        end = each.x + each.width
        yield Ink("BarLine", BLACK, ((end, 0), (end, STAFF_HEIGHT)))
        for on, tag, ink in (sign for measure in each.measures for sign in measure.signs):
            if on == staff:
                yield box(tag, ink, each.x + DOT, STAFF_HEIGHT / 2, DOT, DOT)
        for head in each.measures[0].heads:
            if head.staff == staff:
                x = system.places[head.tick]
                yield box("Note", head.colour, x, head.y - 0.5, HEAD_WIDTH, 1)


def _x(system, tick):
    return next((x for at, x in system.places.items() if at >= tick), system.right)


def _shape(system, mark, heads):
    """A mark or segment before any offset, hanging from the line on its own side."""
    x, y = _x(system, mark.tick), STAFF_HEIGHT * mark.below
    if mark.end is None:
        y += VERSE_HEIGHT * mark.verse - TEXT_HEIGHT
        return box(mark.tag, mark.colour, x, y, LETTER * len(mark.text), TEXT_HEIGHT)
    end = _x(system, mark.end)
    if mark.tag == "Slur":
        y = min((ink.bounds[1] for ink in heads if x <= ink.bounds[0] <= end), default=0) - 0.5
        return Ink("SlurSegment", mark.colour, ((x, y), ((x + end) / 2, y - 1), (end, y)))
    if mark.tag == "HairPin":
        wedge = ((end - 1, y - 0.5), (x + HAIRPIN_GAP, y), (end - 1, y + 0.5))
        return Ink("HairpinSegment", mark.colour, wedge)
    return Ink(f"{mark.tag}Segment", mark.colour, ((x, y), (end - 1, y), (end - 1, y - 1)))


def _pushed(ink, below, distance, drawn):
    left, top, right, bottom = ink.bounds
    near = [b for b in (d.bounds for d in drawn if d.solid) if b[0] < right and left < b[2]]
    if below:
        return ink.moved(0, max([0, *(b[3] + distance - top for b in near)]))
    return ink.moved(0, min([0, *(b[1] - distance - bottom for b in near)]))


def _level(drawn, first, second):
    """Bring the inner of two marks below the staff down to the outer."""
    middles = {at: (drawn[at].bounds[1] + drawn[at].bounds[3]) / 2 for at in (first, second)}
    for at, middle in middles.items():
        drawn[at] = drawn[at].moved(0, max(middles.values()) - middle)


def draw_staff(piece, system, staff, marks):
    """`marks` holds each of the system's marks with the number of its segment here."""
    drawn = list(_music(system, staff, piece.staff_colours[staff]))
    heads = [ink for ink in drawn if ink.name == "Note"]
    dynamics = {}
    for mark, segment in sorted(marks, key=lambda pair: list(MARKS).index(pair[0].tag)):
        if mark.staff != staff:
            continue
        placing = mark.placing(segment)
        usual = piece.style.point(f"{MARKS[mark.tag][0]}Pos{'Below' if mark.below else 'Above'}")
        ink = _shape(system, mark, heads).moved(*(placing.offset or usual))
        if placing.autoplace and mark.tag != "Slur":
            ink = _pushed(ink, mark.below, placing.min_distance, drawn)
        drawn.append(ink._replace(solid=placing.autoplace))
        if placing.autoplace and mark.below and mark.snaps:
            if mark.tag == "Dynamic":
                dynamics[mark.tick] = len(drawn) - 1
            elif mark.tag == "HairPin" and not segment and mark.tick in dynamics:
                _level(drawn, dynamics[mark.tick], len(drawn) - 1)
    return drawn


def marks_by_system(piece, systems):
    """For each system, its marks with the numbers of their segments."""
    found = {system: [] for system in systems}
    for mark in (mark for measure in piece.measures for mark in measure.marks):
        # A slur ends on a note, and any other line before one.
        last = mark.tick if mark.end is None else mark.end - (mark.tag != "Slur")
        homes = (s for s in systems if s.ticks[0] <= last and mark.tick < s.ticks[1])
        for segment, system in enumerate(homes):
            found[system].append((mark, None if mark.end is None else segment))
    return found


def draw_frame(frame, style):
    """Its texts, centred at its top. Their offsets are in mm. Its pictures are at its left."""
    yield from (box("Image", BLACK, 0, 0, *size) for size in frame.pictures)
    for text in frame.texts:
        width = 2 * LETTER * len(text.text)
        left = (style.spaces("pagePrintableWidth") - width) / 2
        dx, dy = (mm / style.number("spatium") for mm in text.placing().offset or (0, 0))
        yield box("Text", text.colour, left + dx, dy, width, 2 * TEXT_HEIGHT)
