"""When things happen in a measure of a MusicXML file."""

from castoff.engraving.score import xml

TAKING_TIME = ("note", "backup", "forward")


def times(measure: xml.Element) -> tuple[dict[xml.Element, float], float]:
    """Give the time of each child of a measure, and how far the measure reaches, in divisions."""
    found, start, now, furthest = {}, 0.0, 0.0, 0.0
    for node in measure:
        if node.find("chord") is not None:
            found[node] = start
            continue
        found[node] = now
        if node.tag in TAKING_TIME:
            length = xml.number(node.findtext("duration"), 0)
            start, now = now, max(now - length, 0) if node.tag == "backup" else now + length
            furthest = max(furthest, now)
    return found, furthest
