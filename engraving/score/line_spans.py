"""How far a line such as a hairpin or a pedal mark reaches."""

from itertools import takewhile

from castoff.engraving.score import outline, xml

# A line's hook at 45 degrees.
_SLANTED = "2"


def is_stub(line: xml.Element) -> bool:
    """Whether a line has no length, and starts with a real one of its kind. Editing leaves such."""
    spanner = line.getparent()
    if spanner is None or spanner.find("next/location/*") is not None:
        return False
    beside = (
        other
        for preceding in (True, False)
        for other in takewhile(
            lambda e: e.tag == "Spanner", spanner.itersiblings(preceding=preceding)
        )
    )
    return any(o.get("type") == line.tag and o.find("next/location/*") is not None for o in beside)


def _is_a_pedal_change(node: xml.Element, following: xml.Element) -> bool:
    """Whether a pedal ends in a notch, which is drawn under the next one's note in this measure."""
    if node.tag != "Pedal" or node.findtext("endHookType") != _SLANTED:
        return False
    opening = "voice/Spanner[not(preceding-sibling::Chord | preceding-sibling::Rest)]/Pedal"
    return _SLANTED in following.xpath(f"{opening}/beginHookType/text()")


def last_measure(node: xml.Element, measure: int, staff: list[xml.Element]) -> int:
    """Find the measure in which a line ends.

    One that runs up to a barline is written as ending at the start of the next measure.
    """
    end = next(node.itersiblings("next"), node)
    length = int(xml.number(end.findtext("location/measures"), 0))
    last = min(measure + max(length, 0), len(staff))
    if last == measure or _is_a_pedal_change(node, staff[last - 1]):
        return last
    fractions = -(outline.fraction(end.findtext("location/fractions")) or 0)
    for voice in staff[last - 1].iterchildren("voice"):
        for child in voice.iterchildren("Spanner", "Chord", "Rest", "location"):
            if child.tag != "Spanner":
                break
            if (
                child.get("type") == node.tag
                and child.findtext("prev/location/measures") == str(-length)
                and (outline.fraction(child.findtext("prev/location/fractions")) or 0) == fractions
            ):
                return last - 1
    return last
