"""Links the copies of a tempo or rehearsal mark on lower staves as MuseScore 4.0 expects.

It moves any that is not linked to the top staff, where the mark then stands twice.
"""

from lxml import etree

from castoff.engraving.score import xml

_FOR_ALL = ("Tempo", "RehearsalMark", "SystemText", "Marker", "Jump", "Volta", "GradualTempoChange")


def _link(copy: xml.Element, main: xml.Element, staves: int) -> None:
    if main.find("linkedMain") is None:
        main.insert(0, xml.new("linkedMain"))
    link = xml.new("linked")
    link.append(xml.new("score", "same"))
    etree.SubElement(link, "location").append(xml.new("staves", str(-staves)))
    copy.insert(0, link)


def link_copies(score: xml.Element) -> None:
    """Link each mark on a staff that repeats the system's marks to its like on the top staff."""
    staves = score.findall("Staff")
    for instance in score.iterfind("SystemObjects/Instance"):
        below = int(xml.number(instance.get("staffId"), 0)) - 1
        if not 0 < below < len(staves):
            continue
        pairs = zip(staves[0].iterfind("Measure"), staves[below].iterfind("Measure"), strict=False)
        for top, lower in pairs:
            for tag in {str(mark.tag) for mark in lower.iter(*_FOR_ALL)}:
                for main, copy in zip(top.iter(tag), lower.iter(tag), strict=False):
                    if copy.find("linked") is None:
                        _link(copy, main, below)
