"""Takes from an instrument's staves the settings that suit only the full score."""

from collections.abc import Sequence

from lxml import etree

from castoff.engraving.music.reading import Music
from castoff.engraving.rewriting.staves import cut_loose
from castoff.engraving.score import xml

# A staff's "Small staff" and "Scale".
_SIZES = ("small", "mag")


def _types(setup: xml.Element, staves: Sequence[xml.Element]) -> list[xml.Element]:
    """List the staff types that an instrument begins with, and those that it changes to."""
    changes = (each for staff in staves for each in staff.iterfind(".//StaffTypeChange/StaffType"))
    return [*setup.iterfind("Staff/StaffType"), *changes]


def _at_full_size(setup: xml.Element, staves: Sequence[xml.Element]) -> None:
    """Take off a size that all the staves have, as a solo line has in its accompanist's score."""
    own = setup.findall("Staff")
    for tag in _SIZES:
        first, *others = (staff.findtext(f".//{tag}") for staff in own)
        if first is not None and all(size == first for size in others):
            # MuseScore 2 has it beside the staff's type.
            for holder in (*own, *_types(setup, staves)):
                if holder.findtext(tag) == first:
                    xml.remove_all(holder, tag)


def _with_metres(setup: xml.Element, staves: Sequence[xml.Element], music: Music) -> None:
    """Show the time signatures that a score leaves to other instruments' staves."""
    shown = (each.findtext("StaffType/timesig") != "0" for each in setup.iterchildren("Staff"))
    if not any(shown) and any(staff.shows_metres for staff in music.shown):
        for kind in _types(setup, staves):
            if kind.get("group") != "tablature":
                xml.remove_all(kind, "timesig")


def set_apart(setup: xml.Element, staves: Sequence[xml.Element], music: Music) -> None:
    """Show an instrument in full, and cut the brackets and barlines that join it to others.

    `setup` is its `<Part>`, `staves` have its measures, and `music` is the whole score's.
    """
    xml.remove_all(setup, "show", "hideWhenEmpty")
    cut_loose(setup)
    own = setup.findall("Staff")
    # One hidden staff among others serves playback, and one that is cut away is an ossia.
    for tag, value in (("isStaffVisible", "0"), ("cutaway", "1")):
        if all(staff.findtext(tag) == value for staff in own):
            etree.strip_elements(setup, tag, "hideWhenEmpty", with_tail=False)
    for at, staff in enumerate(own):
        if "id" in staff.attrib:
            staff.set("id", str(at + 1))
        xml.remove_all(staff, "distOffset")
        if len(own) == 1:
            xml.remove_all(staff, "hideWhenEmpty")
    _at_full_size(setup, staves)
    _with_metres(setup, staves, music)
