"""Hands back to automatic placement the marks that were placed by hand for the score's pages."""

from collections.abc import Sequence

from castoff.engraving.score import xml
from castoff.engraving.score.placement import A_LETTER, rows_of

_PLACED_BY_HAND = ("offset", "minDistance", "autoplace")
_SEGMENTS = ("Segment", "SlurSegment", "TieSegment")
# These stand against their own notes, wherever the system breaks.
_KEEP_THEIR_PLACE = ("Chord", "Rest", "Beam", "Symbol", "Image")
# In sp: the white that keeps "f" and "p" from reading as "fp".
_APART = 2.0


def _says_something(segment: xml.Element) -> bool:
    """Whether a segment's shape has a meaning.

    A hairpin is cut short to say where it ends, as with a swell and fade on one long note.
    """
    unbroken = segment.tag == "Segment" and segment.findtext("subtype") == "0"
    unbroken &= next(segment.iterancestors()).tag == "HairPin"
    shortened = any(abs(xml.number(end.get("x"), 0)) >= 1 for end in segment.iterchildren("off2"))
    return (unbroken and shortened) or segment.findtext("visible") == "0"


def _close_up(row: Sequence[xml.Element]) -> None:
    """Set a row of marks side by side from their note. Its old width may be several bars here."""
    y = next(offset.get("y", "0") for mark in row for offset in mark.iterchildren("offset"))
    x = 0.0
    for mark in row:
        xml.remove_all(mark, *_PLACED_BY_HAND)
        mark.append(xml.new("offset", x=f"{x:g}", y=y))
        letters = mark.findtext("subtype", "") if mark.tag == "Dynamic" else ""
        x += A_LETTER * len(letters or xml.plain_text(mark.find("text"))) + _APART


def forget_placing(staff: xml.Element) -> None:
    """Take the places and shapes off a staff's marks. Those of a row keep their order."""
    for segment in list(staff.iter(*_SEGMENTS)):
        if not _says_something(segment):
            xml.remove(segment)
    rows = [row for measure in staff.iterchildren("Measure") for row in rows_of(measure)]
    in_turn = {mark for row in rows for mark in row}
    for setting in list(staff.iter(*_PLACED_BY_HAND)):
        owner, *above = setting.iterancestors()
        on_a_beat = above[0].tag in ("voice", "Measure") and owner.tag not in _KEEP_THEIR_PLACE
        if (on_a_beat and owner not in in_turn) or owner.tag == "Lyrics":
            owner.remove(setting)
    for row in rows:
        _close_up(row)
