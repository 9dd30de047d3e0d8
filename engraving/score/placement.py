"""Writes the edits that place a mark into a document's XML: its side, its shape and its offset."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction

from castoff.engraving.score import elements, voices, xml
from castoff.engraving.score.edits import (
    BendSlur,
    Edit,
    Placing,
    ResetElement,
    SetOffset,
    SetSide,
    Side,
)

# What keeps a line level with the marks at its ends, even where automatic placement is off.
SNAPS = {"HairPin": ("snapBefore", "snapAfter"), "GradualTempoChange": ("snapAfter",)}
# What dragging writes: a place, a slur's four handles, a line's end and a bracket's two.
_BY_HAND = ("offset", "autoplace", "minDistance", "o1", "o2", "o3", "o4", "off2", "p1", "p2")
# In sp: about how wide a dynamic's letter is, and MuseScore's least room for a quarter note.
A_LETTER, _A_QUARTER = 1.1, 3.5
# A note that is twice as long gets this many times the room.
_SLOPE = 1.5
_PIECES = ("Segment", "SlurSegment", "Number")
# These take the side of their notes, and name it as a direction.
_DIRECTION_TAGS = {"Slur": "up", "Tuplet": "direction"}
# These add to what a reset leaves.
_ON_TOP = (SetOffset, BendSlur)
_DIRECTIONS = {"above": "up", "below": "down"}
# These go by their anchor, whatever their placement says.
_ANCHORED = ("Articulation", "Ornament")
# In sp: how far apart two dynamics stand when they are read in turn. Words stand twice as far.
SIDE_BY_SIDE = 2
IN_A_ROW = ("Dynamic", "Expression", "StaffText", "PlayTechAnnotation")
_ANCHORS = {"above": "0", "below": "1"}


def place_marks(root: xml.Element, edits: Sequence[Edit]) -> None:
    """Write each edit on its element, and on the copy that a multimeasure rest has."""
    placings = [edit for edit in edits if isinstance(edit, Placing)]
    if not placings:
        return
    nodes = {found.id: found.nodes for found in elements.walk(root)}
    for edit in sorted(placings, key=lambda edit: (isinstance(edit, _ON_TOP), edit.slot)):
        for node in nodes.get(edit.element, ()):  # An excerpt lacks most of them.
            match edit:
                case ResetElement():
                    _reset(node)
                case SetSide():
                    _reset(node)
                    _set_side(node, edit.side)
                case SetOffset():
                    _set_offset(node, edit)
                case BendSlur():
                    _bend(elements.segments_of(node, edit.segment + 1)[edit.segment], edit)


def is_placed(node: xml.Element) -> bool:
    """Whether a mark has a place or a shape of its own, which a reset would take away."""
    pieces = (node, *node.iterchildren(*_PIECES))
    return any(next(each.iterchildren(*_BY_HAND), None) is not None for each in pieces)


def room_for(length: Fraction) -> float:
    """Give about how far a note of this length stands from the next on a full line, in sp."""
    return _A_QUARTER * math.pow(_SLOPE, math.log2(4 * length))


def shift_of(node: xml.Element) -> float:
    """Give how far a mark, or the start of a line, was dragged to the right, in sp."""
    return xml.number(node.xpath("string((offset | Segment[1]/offset)/@x)"), 0)


def _is_below(mark: xml.Element) -> bool:
    side = side_of(mark)
    return side == "below" or (side == "auto" and mark.tag in ("Dynamic", "Expression"))


def rows_of(measure: xml.Element) -> Iterator[list[xml.Element]]:
    """Yield the dynamics, or the words, of one beat that were dragged apart, from the left.

    Only their places tell the order of "pp", "ff" and "pp" under one note.
    """
    for beat in voices.by_time(measure, *IN_A_ROW) if measure.xpath("voice/*/offset") else ():
        rows = defaultdict(list)
        for mark in sorted(filter(elements.is_visible, beat), key=shift_of):
            rows[mark.tag, _is_below(mark)].append(mark)
        for (tag, _), row in rows.items():
            least = SIDE_BY_SIDE if tag == "Dynamic" else 2 * SIDE_BY_SIDE
            if shift_of(row[-1]) - shift_of(row[0]) >= least:
                yield row


def side_of(node: xml.Element) -> Side:
    """Read the side that a mark is held to."""
    names = {"above": "above", "up": "above", "below": "below", "down": "below"}
    said = [
        names.get(each.text or "") for each in node.iterchildren("placement", "direction", "up")
    ]
    if node.tag in _ANCHORED:  # 3 and 4 are how MuseScore 4.0 says 0 and 1.
        anchors = {"0": "above", "3": "above", "1": "below", "4": "below"}
        said = [anchors.get(node.findtext("anchor", ""))]
    return "above" if "above" in said else "below" if "below" in said else "auto"


def _reset(node: xml.Element) -> None:
    for each in (node, *node.iterchildren(*_PIECES)):
        xml.remove_all(each, *_BY_HAND)
    _unlink(node)


def _set_side(node: xml.Element, side: Side) -> None:
    tag = _DIRECTION_TAGS.get(str(node.tag), "placement")
    xml.remove_all(node, tag, "direction", *["anchor"] * (node.tag in _ANCHORED))
    if side != "auto":
        if node.tag in _ANCHORED:
            node.append(xml.new("anchor", _ANCHORS[side]))
        node.append(xml.new(tag, side if tag == "placement" else _DIRECTIONS[side]))


def _set_offset(node: xml.Element, edit: SetOffset) -> None:
    """Write one offset on an element, or on a segment of a line."""
    at = edit.segment
    target = node if at is None else elements.segments_of(node, at + 1)[at]
    properties = [xml.new("offset", x=f"{edit.x:g}", y=f"{edit.y:g}")]
    if edit.autoplace is not None:
        properties.append(xml.new("autoplace", str(int(edit.autoplace))))
    if edit.min_distance is not None:
        properties.append(xml.new("minDistance", f"{edit.min_distance:g}"))
    xml.remove_all(target, *(str(added.tag) for added in properties))
    # Last, because reading a text's `<style>` resets what stands before it.
    target.extend(properties)
    _unlink(target)
    if edit.autoplace is False and (snaps := SNAPS.get(str(node.tag))):
        xml.remove_all(node, *snaps)
        node.extend(xml.new(tag, "0") for tag in snaps)


def _bend(segment: xml.Element, edit: BendSlur) -> None:
    for tag in ("o2", "o3"):  # The handles of its two shoulders.
        old = segment.find(tag)
        x, y = (0.0 if old is None else xml.number(old.get(axis), 0) for axis in "xy")
        xml.remove_all(segment, tag)
        segment.append(xml.new(tag, x=f"{x + edit.x:g}", y=f"{y + edit.y:g}"))


def _unlink(node: xml.Element) -> None:
    """Keep a part's mark from going back to where the full score has it."""
    if node.find("linkedTo") is not None and node.find("positionLinkedToMaster") is None:
        node.append(xml.new("positionLinkedToMaster", "0"))
