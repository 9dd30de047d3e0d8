"""Leaves a leader's solo staff out of the lines in which it rests."""

from castoff.engraving.music.senses import sense_of
from castoff.engraving.music.vocabulary import spelt
from castoff.engraving.score import xml
from castoff.engraving.score.hiding import hide_when_empty


def show_only_its_solos(setup: xml.Element, staff: xml.Element, file_version: int) -> None:
    """Hide the staff where it is empty. A tempo in plain text becomes the system's.

    As the staff's own, that would keep it on the page.
    """
    hide_when_empty(setup.findall("Staff")[0], file_version, True)
    for text in staff.findall("Measure/voice/StaffText") if staff.get("id") == "1" else ():
        sense = sense_of(spelt(text.find("text")), prominent=True)
        if sense and sense.certain:
            text.tag = "SystemText"
