"""Reads an .mscz into the little that the toy engraver lays out."""

import csv
import io
import re
import zipfile
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

QUARTER = 480
WHOLE = 4 * QUARTER
MM_PER_INCH = 25.4
BLACK = "#000000"

_LENGTHS = ("whole", "half", "quarter", "eighth", "16th", "32nd")
_FRAMES = ("VBox", "TBox", "HBox")
# Each of these is drawn as a dot at the start of its measure. It knows no other signs.
_SIGNS = ("Rest", "Clef", "KeySig", "TimeSig", "Tie", "MeasureRepeat")
# The marks that it draws, in the order in which they are placed: the stem of each one's style
# keys, and its usual side.
MARKS = {
    "Slur": (None, "above"),
    "Fermata": ("fermata", "above"),
    "Dynamic": ("dynamics", "below"),
    "HairPin": ("hairpin", "below"),
    "Expression": ("expression", "below"),
    "Lyrics": ("lyrics", "below"),
    "Pedal": ("pedal", "below"),
    "Harmony": ("chordSymbolA", "above"),
    "StaffText": ("staffText", "above"),
    "SystemText": ("systemText", "above"),
    "Volta": ("volta", "above"),
    "Tempo": ("tempo", "above"),
    "RehearsalMark": ("rehearsalMark", "above"),
}


@cache
def _default_style():
    table = Path(__file__).parents[3] / "data/style-keys.tsv"
    rows = csv.reader(table.read_text("utf-8").splitlines(), delimiter="\t")
    return {row[0]: row[2] for row in rows}


class Style(dict):
    """Each key's value as text. A point reads "x=0 y=2"."""

    def number(self, key):
        return float(self[key])

    def spaces(self, key):
        """A length that is stored in inches."""
        return self.number(key) * MM_PER_INCH / self.number("spatium")

    def point(self, key):
        found = dict(re.findall(r"([xy])=(\S+)", self.get(key, "")))
        return float(found.get("x", 0)), float(found.get("y", 0))


class Placing(NamedTuple):
    """With no offset, the style's applies."""

    offset: tuple[float, float] | None = None
    autoplace: bool = True
    min_distance: float = 0.5


class Head(NamedTuple):
    staff: int  # from 0
    tick: int
    y: float  # below the top line
    colour: str


@dataclass
class Mark:
    tag: str
    text: str
    colour: str
    below: bool
    verse: int
    # By the number of the segment. None stands for the mark itself, and any other segment.
    placings: dict[int | None, Placing]
    snaps: bool
    staff: int = 0
    tick: int = 0
    end: int | None = None  # of a line

    def placing(self, segment=None):
        return self.placings.get(segment, self.placings[None])


@dataclass(eq=False)
class Measure:
    number: int
    tick: int
    end: int
    breaks: set[str]
    stretch: float
    # Whether the section that it may end is followed by an indent.
    indents: bool
    splits_rest: bool
    spacer: float  # above its system
    heads: list[Head] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    signs: list[tuple[int, str, str]] = field(default_factory=list)  # staff, tag and colour


@dataclass(eq=False)
class Frame:
    vertical: bool
    size: float
    breaks: set[str]
    texts: list[Mark]
    gap: float | None = None  # under it
    pictures: list[tuple[float, float]] = field(default_factory=list)


@dataclass
class Piece:
    style: Style
    staff_colours: list[str]
    entries: list[Measure | Frame]
    locks: dict[int, int]  # first measure to last

    @property
    def measures(self):
        return [entry for entry in self.entries if isinstance(entry, Measure)]


def _ticks(fraction):
    return int(Fraction(fraction) * WHOLE)


def _colour(node, path="color"):
    found = node.find(path)
    return BLACK if found is None else "#" + bytes(int(found.get(c)) for c in "rgb").hex()


def _breaks(entry):
    return {mark.findtext("subtype") for mark in entry.findall("LayoutBreak")}


def _placing(node, usual):
    at = node.find("offset")
    return Placing(
        None if at is None else (float(at.get("x")), float(at.get("y"))),
        node.findtext("autoplace", str(int(usual.autoplace))) == "1",
        float(node.findtext("minDistance", usual.min_distance)),
    )


def _mark(node, usual_side):
    own = _placing(node, Placing())
    segments = node.findall("Segment") + node.findall("SlurSegment")
    placings = {int(s.get("no", at)): _placing(s, own) for at, s in enumerate(segments)}
    words = node.find("text")
    text = node.findtext("subtype", "") if node.tag == "Dynamic" else "sign"
    return Mark(
        node.tag,
        text if words is None else "".join(words.itertext()),
        _colour(node),
        node.findtext("placement", usual_side) == "below",
        int(node.findtext("no", 0)),
        {None: own} | placings,
        node.findtext("snapBefore") != "0",
    )


def _is_drawn(node):
    return node.tag in MARKS and node.findtext("visible") != "0"


def _read_marks(node, measures, measure, staff, tick):
    """Add the mark or line that `node` is, or those that a chord holds."""
    for child in node if node.tag in ("Chord", "Rest") else [node]:
        body = child.find(child.get("type")) if child.tag == "Spanner" else child
        if body is None or not _is_drawn(body):
            continue
        mark = _mark(body, MARKS[body.tag][1])
        mark.staff, mark.tick = staff, tick
        if (way := child.find("next/location")) is not None:
            later = measure.number + int(way.findtext("measures", 0))
            start = measures[later - 1].tick if later <= len(measures) else measures[-1].end
            mark.end = start + tick - measure.tick + _ticks(way.findtext("fractions", "0"))
        measure.marks.append(mark)


def _read_voice(voice, measures, measure, staff):
    tick = measure.tick
    measure.signs += [(staff, e.tag, _colour(e)) for e in voice.iter() if e.tag in _SIGNS]
    for node in voice:
        _read_marks(node, measures, measure, staff, tick)
        for note in node.findall("Note"):
            # The top line is F5, and seven steps of half a space make twelve semitones.
            y = round((77 - int(note.findtext("pitch"))) * 7 / 12) / 2
            measure.heads.append(Head(staff, tick, y, _colour(note)))
        if node.tag == "location":
            tick += _ticks(node.findtext("fractions", "0"))
        elif (length := node.findtext("durationType")) in _LENGTHS:
            tick += WHOLE >> _LENGTHS.index(length)


def _entries(top_staff):
    number, tick, time = 0, 0, WHOLE
    for node in top_staff:
        if node.tag in _FRAMES:
            size = float(node.findtext("width" if node.tag == "HBox" else "height", 10))
            texts = [_mark(text, "above") for text in node.findall("Text")]
            gap = node.findtext("bottomGap")
            pictures = [(float(s.get("w")), float(s.get("h"))) for s in node.findall("Image/size")]
            yield Frame(
                node.tag != "HBox", size, _breaks(node), texts, gap and float(gap), pictures
            )
        elif node.tag == "Measure":
            for sign in node.iter("TimeSig"):
                time = _ticks(f"{sign.findtext('sigN')}/{sign.findtext('sigD')}")
            number, end = number + 1, tick + (_ticks(node.get("len", "0")) or time)
            yield Measure(
                number,
                tick,
                end,
                _breaks(node),
                float(node.findtext("stretch", 1)),
                node.findtext("LayoutBreak/firstSystemIndentation") != "0",
                node.find("breakMultiMeasureRest") is not None,
                float(node.findtext("vspacerUp", 0)),
            )
            tick = end


def _locks(score):
    """A lock that starts or ends on a frame holds the measures beside it."""
    firsts, lasts, count = {}, {}, 0
    for node in score.find("Staff"):
        firsts[node.findtext("eid")] = count + 1
        count += node.tag == "Measure"
        lasts[node.findtext("eid")] = count
    return {
        firsts[lock.findtext("startMeasure")]: lasts[lock.findtext("endMeasure")]
        for lock in score.iter("systemLock")
    }


def read(mscz):
    with zipfile.ZipFile(io.BytesIO(mscz)) as archive:
        score = ElementTree.fromstring(archive.read("score.mscx")).find("Score")
        sheet = ElementTree.fromstring(archive.read("score_style.mss"))
    for staff in score.findall("Staff"):  # It finds multimeasure rests by itself.
        staff[:] = [node for node in staff if node.find("multiMeasureRest") is None]
    style = Style(_default_style())
    for entry in (*sheet.findall("Style/*"), *score.findall("Style/*")):
        style[entry.tag] = " ".join(f"{k}={v}" for k, v in entry.items()) or entry.text or ""
    colours = [_colour(staff, "StaffType/color") for staff in score.findall("Part/Staff")]
    piece = Piece(style, colours, list(_entries(score.find("Staff"))), _locks(score))
    measures = piece.measures
    for staff, music in enumerate(score.findall("Staff")):
        for measure, node in zip(measures, music.findall("Measure"), strict=True):
            for voice in node.findall("voice"):
                _read_voice(voice, measures, measure, staff)
    return piece
