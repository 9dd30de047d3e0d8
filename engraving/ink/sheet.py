"""What is kept of a drawn page: its marks, their collisions, and the ways out of them."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import groupby
from typing import NamedTuple

from castoff.engraving.geometry import Rect, around
from castoff.engraving.ink.drawing import DOWN, UP, Contact, Drawing
from castoff.engraving.ink.marks import Mark, Setting, Staff
from castoff.engraving.ink.sides import over_their_notes
from castoff.engraving.ink.spacing import Band, Gap, bands, tight_gaps
from castoff.engraving.ink.strays import Stray, strays
from castoff.engraving.layout import System
from castoff.engraving.score.elements import Element

# A mark that lies on the music touches a dozen shapes. That is one collision, named for the
# first of these that it touches, or for a staff line only if it touches nothing else.
_TELLING = ("NOTE", "REST", "ACCIDENTAL", "BEAM", "STEM")
_LEAST_TELLING = ("LEDGER_LINE", "STAFF_LINES", "BAR_LINE")
_FAR_REST = 2.9  # in sp
# What a header or footer is drawn as.
_RUNNING = ("TEXT", "PAGE")
# A shape's SVG tag, its class, and its colour unless it has the usual black.
_SHAPE = re.compile(rb'<(\w+) class="(\w+)"(?:[^>#]{0,60}#([0-9a-f]{6}))?')

# Each shape has a line to itself. These are the staves, and the lines whose words have no colour.
_SKIMMED = re.compile(rb'^<\w+ class="(?:StaffLines|(?!Slur|Tie)\w+Segment)".*', re.MULTILINE)


class Escapes(NamedTuple):
    """Each of these moves alone leaves a mark clear. None where there is no such move."""

    up: float | None
    down: float | None
    sideways: float | None

    @property
    def vertical(self) -> list[float]:
        """The smaller first."""
        return sorted((dy for dy in (self.up, self.down) if dy is not None), key=abs)


def _drawing(packed_svg: bytes, elements: Sequence[Element], setting: Setting) -> Drawing:
    return Drawing(zlib.decompress(packed_svg), elements, setting)


class _WaysOut(Mapping[str, Escapes]):
    """The escapes of a page's colliding marks, found when first asked for: most never are."""

    def __init__(self, names: set[str], draw: Callable[[], Drawing]) -> None:
        self._names, self._draw = names, draw

    @cached_property
    def _found(self) -> dict[str, Escapes]:
        drawing = self._draw()
        groups = {name: [drawing.marked[name]] for name in self._names}
        return {
            name: Escapes(drawing.escape(own, UP), drawing.escape(own, DOWN), drawing.sidestep(own))
            for name, own in groups.items()
        }

    def __getitem__(self, name: str) -> Escapes:
        return self._found[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


@dataclass(frozen=True, slots=True)
class Collision:
    """A mark on other ink."""

    a: Mark
    b: Mark | None  # None for ink that cannot be moved
    other: str  # the type of `b`, or of that ink
    rect: Rect  # where they touch
    measure: int

    @property
    def marks(self) -> tuple[Mark, ...]:
        return (self.a, self.b) if self.b else (self.a,)

    @property
    def ids(self) -> tuple[str, ...]:
        return tuple(mark.id for mark in self.marks)


class Census:
    """What shapes a page has, and in which colours. It knows nothing of where they are."""

    def __init__(self, svg: bytes) -> None:
        # How many there are of each of MuseScore's classes, and of each class in each colour.
        self.classes = Counter[str]()
        self.shapes = Counter[tuple[str, int]]()
        self.bitmaps = 0
        for (tag, name, colour), count in Counter(_SHAPE.findall(svg)).items():
            self.classes[name.decode()] += count
            if name != b"Image":  # A picture's colours are its own, and name nothing.
                self.shapes[name.decode(), int(colour or b"0", 16)] += count
            elif tag == b"image":
                self.bitmaps += count
        self.colours = frozenset(colour for _, colour in self.shapes)


@dataclass(frozen=True, eq=False)
class Sheet:
    """What has been read of one drawn page."""

    setting: Setting
    staves: list[Staff]
    marks: dict[str, Mark]
    collisions: list[Collision]
    escapes: Mapping[str, Escapes]
    # Where notes or accidentals of one voice touch.
    crowded: list[Rect]
    blank: bool
    packed_svg: bytes = field(repr=False)
    bands: Sequence[Band] = ()
    # For each mark that goes by its notes, whether it is above them.
    over: Mapping[str, bool] = field(default_factory=dict)
    pictures: Sequence[Rect] = ()
    # For each frame text, the white between it and the music under it, where there is any.
    over_music: Mapping[str, float] = field(default_factory=dict)
    # Where ink with no id lies on other ink, with the type of each, and the staff texts with none.
    unnamed: Sequence[tuple[str, str, Rect]] = ()
    labels: Sequence[Rect] = ()
    # The rests that stand well away from every staff.
    far_rests: Sequence[Rect] = ()
    # Where a rest or a time signature lies on a note, or a clef on a beam, with the type of each.
    unguarded: Sequence[tuple[str, str, Rect]] = ()
    # The titles, headers and other texts with no id.
    plain_texts: Sequence[Rect] = ()
    # The marks that lie by another staff.
    strays: Mapping[str, Stray] = field(default_factory=dict)
    # The highest and the lowest of the notes and clefs.
    outermost: Sequence[Rect] = ()

    @cached_property
    def tight(self) -> list[Gap]:
        """The words and chord symbols that run together."""
        return list(tight_gaps(self.marks.values()))

    def system_of(self, measure: int) -> System:
        return next(system for system in self.setting.systems if measure <= system.last)

    def is_over(self, mark: Mark) -> bool:
        """Whether a mark is above its notes, if it goes by them, or else above its staff."""
        return self.over.get(mark.id, not mark.below)

    def system_at(self, rect: Rect) -> System:
        return min(self.setting.systems, key=lambda s: max(s.y - rect.y, rect.y - s.bottom))

    def measure_at(self, rect: Rect) -> int:
        system = self.system_at(rect)
        return max((box.first for box in system.boxes if box.x <= rect.left), default=system.first)

    @property
    def cramped(self) -> set[System]:
        """The systems in which notes touch or words run together."""
        worded = {gap.left.staff.system for gap in self.tight if gap.left.staff}
        return worded | set(map(self.system_at, self.crowded))

    @property
    def page(self) -> int:
        return self.setting.page

    @cached_property
    def census(self) -> Census:
        return Census(zlib.decompress(self.packed_svg))

    def drawing(self, elements: Sequence[Element]) -> Drawing:
        return _drawing(self.packed_svg, elements, self.setting)


def pack(svg: bytes) -> bytes:
    """Compress a page's SVG, without the title, which differs from one export to the next."""
    start, end = svg.find(b"<title>"), svg.find(b"</title>")
    return zlib.compress(svg[:start] + svg[end + 8 :] if 0 <= start < end else svg, 1)


def _rank(contact: Contact) -> int:
    name = contact.b.type
    if name in _TELLING:
        return _TELLING.index(name) - len(_TELLING)
    return _LEAST_TELLING.index(name) + 1 if name in _LEAST_TELLING else 0


def _measure_at(mark: Mark, x: float) -> int:
    if mark.segment is None or mark.staff is None:
        return mark.measure
    passed = [box.first for box in mark.staff.system.boxes if box.x <= x]
    return min(max([mark.measure, *passed]), mark.element.last)


def _in_order(a: Mark, b: Mark) -> tuple[Mark, Mark]:
    """Put first the one of two marks that should give way."""
    if a.type == b.type:  # MuseScore draws two lines on one beat in another order each time.
        first, second = sorted((a, b), key=lambda mark: (len(mark.element.id), mark.id))
        return first, second
    # A slur belongs with its notes.
    return (b, a) if a.type == "SLUR" else (a, b)


def _collisions(drawing: Drawing) -> Iterator[Collision]:
    """Group a page's contacts into one collision for each mark and what it lies on."""
    grouped: dict[tuple[Mark, Mark | None], list[Contact]] = defaultdict(list)
    for contact in drawing.contacts():
        a, b = contact.a.mark, contact.b.mark
        assert a is not None
        grouped[_in_order(a, b) if b else (a, None)].append(contact)
    for (a, b), contacts in grouped.items():
        rect = around([contact.rect for contact in contacts])
        other = b.type if b else min(contacts, key=_rank).b.type
        yield Collision(a, b, other, rect, _measure_at(a, rect.x))


def _pictures(drawing: Drawing) -> list[Rect]:
    """Find each picture's outline. A drawing is a run of shapes, and a bitmap is one."""
    runs = groupby(drawing.figures, lambda figure: figure.type == "IMAGE")
    return [around([figure.rect for figure in run]) for is_picture, run in runs if is_picture]


def _far_rests(drawing: Drawing) -> list[Rect]:
    rests = (figure.rect for figure in drawing.figures if figure.type == "REST" and drawing.staves)
    return [rect for rect in rests if min(s.distance(rect) for s in drawing.staves) > _FAR_REST]


def _outermost(drawing: Drawing) -> list[Rect]:
    rects = [f.rect for f in drawing.figures if f.type in ("NOTE", "CLEF", "BEAM", "STEM")]
    return [min(rects, key=lambda r: r.top), max(rects, key=lambda r: r.bottom)] if rects else []


def _over_music(drawing: Drawing) -> Iterator[tuple[str, float]]:
    """Yield the white between each frame text and the nearest ink of the music under it."""
    texts = [figure for figure in drawing.figures if figure.mark and figure.type == "TEXT"]
    for text in texts if drawing.staves else ():
        under = [
            other.rect.top
            for other in drawing.figures
            if other.type not in (*_RUNNING, "IMAGE") and other.rect.y > text.rect.y
            if other.rect.left < text.rect.right and text.rect.left < other.rect.right
        ]
        if under and text.mark:
            yield text.mark.id, min(under) - text.rect.bottom


def read_sheet(packed_svg: bytes, elements: Sequence[Element], setting: Setting) -> Sheet:
    """Read a page's marks and collisions from its packed SVG."""
    drawing = _drawing(packed_svg, elements, setting)
    collisions = sorted(_collisions(drawing), key=lambda c: (c.measure, c.rect.top, c.ids))
    names = {name for collision in collisions for name in collision.ids}
    escapes = _WaysOut(names, partial(_drawing, packed_svg, elements, setting))
    marks = [figure.mark for figure in drawing.figures if figure.mark]
    return Sheet(
        setting,
        drawing.staves,
        {m.id: m for m in sorted(marks, key=lambda m: (m.measure, m.element.staff, m.rect.left))},
        collisions,
        escapes,
        [contact.rect for contact in drawing.crowding()],
        not marks and all(figure.type in _RUNNING for figure in drawing.figures),
        packed_svg,
        bands(drawing.figures, drawing.staves),
        over_their_notes(drawing.figures, drawing.staves),
        _pictures(drawing),
        dict(_over_music(drawing)),
        [(each.a.type, each.b.type, each.rect) for each in drawing.unnamed_contacts()],
        [f.rect for f in drawing.figures if f.type == "STAFF_TEXT" and not f.mark],
        _far_rests(drawing),
        [(each.a.type, each.b.type, each.rect) for each in drawing.unguarded_contacts()],
        [f.rect for f in drawing.figures if f.type in _RUNNING and not f.mark],
        strays(drawing.figures, drawing.staves),
        _outermost(drawing),
    )


def skim_sheet(packed_svg: bytes, elements: Sequence[Element], setting: Setting) -> Sheet:
    """Read only what tells whether everything is drawn, which takes a tenth of the time."""
    svg = zlib.decompress(packed_svg)
    head = svg[: svg.find(b">", svg.find(b"<svg")) + 1]
    drawing = Drawing(b"".join([head, *_SKIMMED.findall(svg), b"</svg>"]), elements, setting)
    marks = {name: figure.mark for name, figure in drawing.marked.items() if figure.mark}
    return Sheet(setting, drawing.staves, marks, [], {}, [], False, packed_svg)
