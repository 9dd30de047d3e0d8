"""What a staff takes along, and leaves behind, when it is copied into another document."""

from collections.abc import Sequence

from castoff.engraving.music.names import Name
from castoff.engraving.score import xml
from castoff.engraving.score.voices import whole

# What only the top staff's measures hold.
FOR_EVERYONE = (
    *("eid", "irregular", "noOffset", "measureNumberMode", "breakMultiMeasureRest"),
    *("startRepeat", "endRepeat", "Marker", "Jump", "LayoutBreak"),
)

# In half spaces: how far a barline of MuseScore's own stands out of its staff, as a tick does.
_A_TICK = 2


def rename(setup: xml.Element, name: Name) -> None:
    """Give a `<Part>` another printed name."""
    for instrument in setup.findall("Instrument")[:1]:
        xml.remove_all(instrument, "longName", "shortName")
        instrument[:0] = [xml.new("longName", name.plain), xml.new("shortName", name.short)]


def keep_within(staff: xml.Element, reach: range) -> None:
    """Drop what leads to another instrument's staff. `reach` is counted from this one."""
    for step in staff.findall(".//Spanner/*/location/staves"):
        if whole(step.text) not in reach:
            xml.remove(next(step.iterancestors("Spanner")))
    if 1 not in reach:
        for span in staff.findall("Measure/voice/BarLine/span"):
            xml.remove(span)
    # A barline that was dragged towards the next staff would stick out into nothing.
    for tag, way in (("spanFromOffset", -1), ("spanToOffset", 1)):
        for offset in staff.findall(f"Measure/voice/BarLine/{tag}") if way not in reach else ():
            if whole(offset.text) * way > _A_TICK:
                xml.remove(offset)


def cut_loose(setup: xml.Element) -> None:
    """Cut the brackets and barlines that join a `<Part>` to the instruments after it."""
    staves = setup.findall("Staff")
    for at, staff in enumerate(staves):
        for bracket in staff.findall("bracket"):
            if len(staves) == 1 or whole(bracket.get("span")) > len(staves) - at:
                staff.remove(bracket)
    xml.remove_all(staves[-1], "barLineSpan")


def bracket_together(setups: Sequence[xml.Element], *, barlines: bool = True) -> None:
    """Join some `<Part>`s that were cut loose with a bracket, and draw their barlines through."""
    staves = [staff for setup in setups for staff in setup.iterchildren("Staff")]
    column = str(len(staves[0].findall("bracket")))
    staves[0].append(xml.new("bracket", type="0", span=str(len(staves)), col=column))
    for staff in staves[:-1] if barlines else ():
        xml.remove_all(staff, "barLineSpan")
        staff.append(xml.new("barLineSpan", "1"))
