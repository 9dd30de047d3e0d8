"""What a MusicXML file says of its bars, and an import forgets.

The import fills a part's short bar with a hidden rest, and counts a bar that is marked implicit.
"""

from fractions import Fraction
from typing import NamedTuple

from castoff.engraving.score import intake, partwise, xml
from castoff.engraving.score.document import Document


class ImportedBars(NamedTuple):
    """Both are empty for a score that is no import, or whose bars cannot be matched."""

    implicit: frozenset[int]
    # How far each part's notes, rests and gaps reach, by its position and the measure.
    reaches: dict[tuple[int, int], Fraction]


def _reach(measure: xml.Element, divisions: Fraction) -> tuple[Fraction, Fraction]:
    """Give a measure's length in whole notes, and the divisions of a quarter that it leaves."""
    for stated in measure.iterfind("attributes/divisions"):
        divisions = Fraction(xml.number(stated.text, 0)) or divisions
    _, furthest = partwise.times(measure)
    return Fraction(furthest) / divisions / 4, divisions


def _read(document: Document) -> ImportedBars:
    original = intake.musicxml_in(document.original())
    parts = [] if original is None else [p.findall("measure") for p in original.findall("part")]
    if {len(part) for part in parts} != {len(document.outline.measures)}:
        return ImportedBars(frozenset(), {})
    implicit, reaches = set(), {}
    for position, part in enumerate(parts, 1):
        divisions = Fraction(1)
        for number, measure in enumerate(part, 1):
            reaches[position, number], divisions = _reach(measure, divisions)
            if "yes" in (measure.get("implicit"), measure.get("non-controlling")):
                implicit.add(number)
    return ImportedBars(frozenset(implicit), reaches)


def imported_bars(document: Document) -> ImportedBars:
    """Read the bars of the MusicXML that a score came from. That parses it, so ask only in need."""
    return document.derived(_read)
