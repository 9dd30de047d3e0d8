"""Restates what later MuseScores misread in a file of MuseScore 1."""

from castoff.engraving.score import xml

_MARKS_WITH_A_TIME = "*[not(self::Chord or self::Rest or self::Tuplet)]/tick"


def state_times_first(root: xml.Element) -> None:
    """Put each element's time before it, in the measures where a mark has one of its own.

    MuseScore 1 wrote the time inside the element. Later versions look for it only in the measure,
    and so would pile a bar's chord symbols onto its first beat.
    """
    for measure in root.iterfind("Staff/Measure"):
        for time in measure.findall("*/tick") if measure.xpath(_MARKS_WITH_A_TIME) else ():
            owner = next(time.iterancestors())
            owner.addprevious(xml.new("tick", time.text))
            # A tuplet's own is still read.
            if owner.tag != "Tuplet":
                xml.remove(time)
