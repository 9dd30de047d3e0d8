"""What a staff takes along, and leaves behind, when it is copied into another document."""

from castoff.engraving.music.names import Name
from castoff.engraving.score import xml
from castoff.engraving.score.voices import whole

# What only the top staff's measures hold.
FOR_EVERYONE = (
    *("eid", "irregular", "noOffset", "measureNumberMode", "breakMultiMeasureRest"),
    *("startRepeat", "endRepeat", "Marker", "Jump", "LayoutBreak"),
)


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
