"""Takes from an instrument's staves the settings that suit only the full score."""

from collections.abc import Sequence

from lxml import etree

from castoff.engraving.music.reading import Music
from castoff.engraving.music.staff import SWITCHED
from castoff.engraving.rewriting.staves import cut_loose
from castoff.engraving.score import xml

# A staff's "Small staff" and "Scale".
_SIZES = ("small", "mag")
_FOR_DRUMS = (("percussion", "timesig"), ("percussion", "barlines"))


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


def _with_every_sign(setup: xml.Element, staves: Sequence[xml.Element], music: Music) -> None:
    """Show the time signatures, barlines and clefs that a score leaves to other staves."""
    for tag in SWITCHED:
        shown = (each.findtext(f"StaffType/{tag}") != "0" for each in setup.iterchildren("Staff"))
        if not any(shown) and any(tag not in staff.switched_off for staff in music.shown):
            for kind in _types(setup, staves):
                # Tablature has none of its own, and a drum's single line needs no clef.
                if kind.get("group") == "pitched" or (kind.get("group"), tag) in _FOR_DRUMS:
                    xml.remove_all(kind, tag)


def _with_every_measure(staves: Sequence[xml.Element]) -> None:
    """Show the silent measures that a score cuts away. Left blank, they would not be counted."""
    for column in zip(*(staff.iterchildren("Measure") for staff in staves), strict=False):
        silent = all(measure.find("voice/Chord") is None for measure in column)
        if silent and all(measure.findtext("visible") == "0" for measure in column):
            for measure in column:
                xml.remove_all(measure, "visible")


def _with_every_line(staves: Sequence[xml.Element]) -> None:
    """Draw the staff, and its barlines, where a change of its type cuts away a silence."""
    for staff in staves if len(staves) == 1 else ():
        kind = None
        for measure in staff.iterchildren("Measure"):
            if (change := measure.find("StaffTypeChange/StaffType")) is not None:
                _draw(kind)
                kind = change
            if measure.find("voice/Chord") is not None:
                kind = None
        _draw(kind)


def _draw(kind: xml.Element | None) -> None:
    if kind is not None and kind.findtext("invisible") == "1":
        xml.remove_all(kind, "invisible", *SWITCHED)


def set_apart(setup: xml.Element, staves: Sequence[xml.Element], music: Music) -> None:
    """Show an instrument in full, and cut the brackets and barlines that join it to others.

    `setup` is its `<Part>`, `staves` have its measures, and `music` is the whole score's.
    """
    xml.remove_all(setup, "show", "hideWhenEmpty")
    own = setup.findall("Staff")
    if own[-1].findtext("barLineSpan", "0") != "0":  # They may run only between the staves.
        xml.remove_all(own[-1], "barLineSpanFrom", "barLineSpanTo")
    cut_loose(setup)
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
    _with_every_sign(setup, staves, music)
    _with_every_measure(staves)
    _with_every_line(staves)
    for metre in (each for staff in staves for each in staff.iter("TimeSig")):
        xml.remove_all(metre, "scale")  # A conductor's may be several staves high.
