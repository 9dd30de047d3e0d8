"""Gives an import back its movements. MusicXML has no frames or sections, only words over a bar."""

import re
from itertools import pairwise

from castoff.engraving.rewriting.joining import heading
from castoff.engraving.score import outline, voices, xml
from castoff.engraving.score.apply import set_breaks

_NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII")


def _numbered(measure: xml.Element, movement: int) -> xml.Element | None:
    """Find the text at a measure's start that begins with a movement's number."""
    figures = "|".join((rf"{movement}\.", *_NUMERALS[movement - 1 : movement]))
    for voice in measure.iterchildren("voice"):
        for element, at, _ in voices.events(voice):
            words = xml.plain_text(element.find("text"))
            plain = not at and element.tag in ("StaffText", "SystemText")
            if plain and re.match(rf"(?:{figures})(?:$|[.\s])", words):
                return element
    return None


def restore_movements(score: xml.Element, musicxml: xml.Element) -> bool:
    """Head each movement with a frame, and end a section before it. Say whether there were any.

    One begins where the measures count afresh under its number. A Trio that counts afresh has no
    number, and stays in its movement, where its D.C. leads.
    """
    measures = outline.measures_of(score.findall("Staff")[0])
    numbers = [xml.number(m.get("number"), -1) for m in musicxml.iterfind("part[1]/measure")]
    found: dict[int, xml.Element] = {}
    for at, (before, number) in enumerate(pairwise(numbers), 1):
        afresh = 0 <= number <= 1 < before and len(numbers) == len(measures)
        if afresh and (text := _numbered(measures[at], len(found) + 2)) is not None:
            found[at] = text
    if found and (text := _numbered(measures[0], 1)) is not None:
        found[0] = text
    for at, text in found.items():
        measures[at].addprevious(heading(" ".join(xml.plain_text(text.find("text")).split())))
        xml.remove(text)
        if at:
            xml.remove_all(measures[at], "noOffset")
            ended = measures[at - 1]
            set_breaks(ended, outline.breaks_of(ended) - {"line"} | {"section"})
    return bool(found)
