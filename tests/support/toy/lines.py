"""Spaces the measures, and fills systems with as many as fit."""

from dataclasses import dataclass, field
from itertools import pairwise

from tests.support.toy.reading import QUARTER, Frame, Measure

CLEF = 4.0
PADDING = 1.5  # after a barline
QUARTER_SPACE = 3.5
LEAST_SPACE = 1.6
LETTER = 1.0
WORD_PADDING = 0.25
REST_WIDTH = 12.0  # of a multimeasure rest
ENDING = {"line", "page", "section"}


@dataclass(eq=False)
class Box:
    """A measure, or the measures of a multimeasure rest."""

    measures: list[Measure]
    # The natural width that follows each tick at which something starts.
    columns: dict[int, float]
    gap: float = 0.0  # a horizontal frame before it
    x: float = 0.0  # from the left margin
    width: float = 0.0

    @property
    def natural(self):
        return PADDING + sum(self.columns.values())

    @property
    def breaks(self):
        """Those inside a multimeasure rest are ignored."""
        return self.measures[-1].breaks


@dataclass(eq=False)
class System:
    boxes: list[Box]
    indent: float
    breaks: set[str]
    # Where each column stands, from the left margin.
    places: dict[int, float] = field(default_factory=dict)

    @property
    def span(self):
        return self.boxes[0].measures[0].number, self.boxes[-1].measures[-1].number

    @property
    def ticks(self):
        return self.boxes[0].measures[0].tick, self.boxes[-1].measures[-1].end

    @property
    def right(self):
        return self.boxes[-1].x + self.boxes[-1].width


def _columns(measure, style):
    ticks = sorted({measure.tick, *(head.tick for head in measure.heads), measure.end})
    loose = QUARTER_SPACE * measure.stretch / style.number("spacingDensity")
    columns = {a: max(loose * ((b - a) / QUARTER) ** 0.6, LEAST_SPACE) for a, b in pairwise(ticks)}
    space = style.number("lyricsMinDistance") + WORD_PADDING
    for mark in measure.marks:
        if mark.tag == "Lyrics" and mark.tick in columns:
            columns[mark.tick] = max(columns[mark.tick], LETTER * len(mark.text) + space)
    return columns


def _joins_rest(before, measure):
    if not isinstance(before, Box) or measure.heads or measure.marks or measure.splits_rest:
        return False
    return not before.measures[-1].heads and "section" not in before.breaks


def _boxes_and_frames(piece):
    found = []
    rests = piece.style.number("createMultiMeasureRests")
    for entry in piece.entries:
        if isinstance(entry, Frame):
            found.append(entry)
        elif rests and found and _joins_rest(found[-1], entry):
            found[-1].measures.append(entry)
            found[-1].columns = {found[-1].measures[0].tick: REST_WIDTH}
        else:
            found.append(Box([entry], _columns(entry, piece.style)))
    return found


class _Filler:
    def __init__(self, piece):
        self.style, self.locks = piece.style, piece.locks
        self.line = self.style.spaces("pagePrintableWidth")
        self.rows, self.waiting = [], []
        self.opens_section = True

    @property
    def indent(self):
        wanted = self.opens_section and self.style.number("enableIndentationOnFirstSystem")
        return self.style.number("firstSystemIndentationValue") if wanted else 0.0

    @property
    def clef(self):
        return CLEF if self.opens_section or self.style.number("genClef") else 0.0

    def room(self, boxes):
        return self.line - self.indent - self.clef - sum(box.gap for box in boxes)

    def add(self, box):
        first, last = box.measures[0].number, box.measures[-1].number
        held = any(start < first <= end for start, end in self.locks.items())
        boxes = [*self.waiting, box]
        if first in self.locks:
            self.end_system()
        elif not held and sum(each.natural for each in boxes) > self.room(boxes):
            free = [at for at, b in enumerate(self.waiting, 1) if "nobreak" not in b.breaks]
            self.end_system(max(free, default=None))
        self.waiting.append(box)
        if box.breaks & ENDING or last in self.locks.values():
            self.end_system()

    def end_system(self, count=None, *, last=False):
        """Make a system of the first `count` boxes that wait, or of all."""
        boxes = self.waiting[:count]
        if not boxes:
            return
        del self.waiting[:count]
        system = System(boxes, self.indent, set(boxes[-1].breaks))
        scale = self.room(boxes) / sum(box.natural for box in boxes)
        closes = last or "section" in system.breaks
        if closes and scale > 1 and 1 / scale < self.style.number("lastSystemFillLimit"):
            scale = 1.0
        x = system.indent
        for box in boxes:
            box.x = x + box.gap
            x = box.x + self.clef * (box is boxes[0]) + PADDING * scale
            for tick, width in box.columns.items():
                system.places[tick], x = x, x + width * scale
            box.width = x - box.x
        self.rows.append(system)
        self.opens_section = "section" in system.breaks and boxes[-1].measures[-1].indents


def fill(piece):
    """The systems and the vertical frames, in order."""
    filler, gap = _Filler(piece), 0.0
    for entry in _boxes_and_frames(piece):
        if isinstance(entry, Box):
            entry.gap, gap = gap, 0.0
            filler.add(entry)
        elif entry.vertical:
            filler.end_system()
            filler.rows.append(entry)
        else:
            gap += entry.size
    filler.end_system(last=True)
    return filler.rows
