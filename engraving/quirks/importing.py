"""What MuseScore 4.0 needs to import MusicXML as later versions do."""

from castoff.engraving.score import archive, xml
from castoff.engraving.score.apply import apply_style
from castoff.engraving.score.edits import SetStyle

__all__ = ["hiding_empty_staves", "with_staves_shown"]

_HIDE_WHEN_EMPTY = (SetStyle("hideEmptyStaves", "1"), SetStyle("dontHideStavesInFirstSystem", "0"))


def with_staves_shown(musicxml: bytes) -> tuple[bytes, bool]:
    """Take out the marks that hide a staff, and say whether there were any.

    Finale and Sibelius write one for each system on which a staff is empty. 4.0 takes the first as
    hiding the staff throughout.
    """
    root = xml.parse(musicxml)
    hiding = root.findall("part/measure/attributes/staff-details[@print-object='no']")
    for details in hiding:
        del details.attrib["print-object"]
    return (xml.serialise(root), True) if hiding else (musicxml, False)


def hiding_empty_staves(mscz: bytes) -> bytes:
    """Make a converted score hide each staff on the systems where it is empty."""
    files = archive.unzip(mscz)
    sheet = xml.parse(files[archive.STYLE])
    apply_style(sheet.findall("Style")[0], _HIDE_WHEN_EMPTY)
    return archive.zipped(files | {archive.STYLE: xml.serialise(sheet)})
