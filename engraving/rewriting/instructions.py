"""Writes the score's instructions to everyone as XML that is fit to go into any part."""

from lxml import etree

from castoff.engraving.music.signs import PLAIN_TEXTS, Sign
from castoff.engraving.rewriting.marks import line_end
from castoff.engraving.score import xml

# A copy belongs to its part alone, and is placed afresh on that part's page.
_NOT_COPIED = (
    *("eid", "linkedTo", "linked", "linkedMain", "positionLinkedToMaster", "track"),
    *("appearanceLinkedToMaster", "offset", "minDistance", "autoplace", "placement", "Segment"),
    *("color", "lineColor", "frameFgColor", "frameBgColor", "scale"),
)
# All that plain words take with them: the rest, such as a change of sound, is their own staff's.
_TYPOGRAPHY = ("text", "family", "size", "bold", "italic", "underline", "frameType")


def markup_for_a_part(sign: Sign) -> str:
    """Copy a sign. Plain words become a system text, which stands above."""
    copy = sign.parsed()
    if sign.tag in (*PLAIN_TEXTS, "Text"):
        kept = list(copy.iterchildren(*_TYPOGRAPHY))
        copy = xml.new("SystemText", **dict(copy.attrib))
        if "expression" in (sign.tag.lower(), sign.style):
            copy.append(xml.new("italic", "1"))
        copy.extend(kept)
    xml.remove_all(copy, *_NOT_COPIED)
    if sign.tag == "TextLine":
        copy.set("system", "1")
    if sign.tag == "Fermata":
        for subtype in copy.iterchildren("subtype"):
            subtype.text = (subtype.text or "").replace("Below", "Above")
    if sign.is_line and sign.end:
        copy = line_end(sign.tag, sign.position, sign.end, copy)
    return etree.tostring(copy, encoding="unicode")


def closing_markup(line: Sign) -> str:
    """Write the far end of a line."""
    assert line.end is not None
    return etree.tostring(line_end(line.tag, line.end, line.position), encoding="unicode")
