"""Splits a part's multimeasure rests where MuseScore would draw them wrongly."""

from collections.abc import Iterator, Sequence

from castoff.engraving.music.staff import timed
from castoff.engraving.rewriting.marks import break_rests_at
from castoff.engraving.score import outline, xml
from castoff.engraving.score.signatures import is_trailing

_SWALLOWED = ("HarpPedalDiagram", "Fermata", "FretDiagram", "FiguredBass")


def _opening_clefs(staff: xml.Element) -> Iterator[int]:
    """Yield each measure after the first that opens with a clef of its own, other than the last."""
    shown = None
    for position, clef in timed(outline.measures_of(staff), "Clef"):
        kind = clef.findtext("transposingClefType")
        if position.measure > 1 and not (position.at or is_trailing(clef)) and kind != shown:
            yield position.measure
        shown = kind


def split_rests(staves: Sequence[xml.Element]) -> None:
    """Give a measure of rest that has certain signs a measure of its own.

    A multimeasure rest swallows them. It is also headed with the clef before it, so a movement that
    opens with rests in a new clef would have its first line printed in the old one.
    """
    columns = list(zip(*(staff.findall("Measure") for staff in staves), strict=False))
    clefs = {measure for staff in staves for measure in _opening_clefs(staff)}
    for at, column in enumerate(columns):
        tags = {node.tag for measure in column for node in measure.iter("Chord", *_SWALLOWED)}
        if (tags or at + 1 in clefs) and "Chord" not in tags:
            for top, *_ in columns[at + (not tags) : at + 2]:
                break_rests_at(top)
