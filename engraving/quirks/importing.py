"""What MuseScore 4.0 needs to import MusicXML and old scores as later versions do."""

from fractions import Fraction

from castoff.engraving.score import archive, outline, voices, xml
from castoff.engraving.score.apply import apply_style
from castoff.engraving.score.edits import SetStyle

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


def _bring_back(voice: xml.Element, length: Fraction, stretch: Fraction) -> bool:
    """Move a voice's texts from past its end to the time of the score's. Say whether any were."""
    late = [event.element for event in voices.events(voice, stretch) if event.at > length]
    offsets = [offset for text in late for offset in text.iterfind("linked/location/fractions")]
    step = late[0].getprevious() if offsets else None
    if step is None or step.tag != "location":
        return False
    back = outline.fraction(offsets[0].text) or 0
    for node, change in (
        *((n, back) for n in step.iter("fractions")),
        *((n, -back) for n in offsets),
    ):
        time = (outline.fraction(node.text) or Fraction()) + change
        node.text = f"{time.numerator}/{time.denominator}"
    return True


def with_texts_in_their_measures(mscz: bytes) -> bytes:
    """Mend the parts of a converted MuseScore 2 file.

    4.0 times a system text in a part as if it stood in the last measure. Its own measure then grows
    to reach it, and runs off the paper.
    """
    files, mended = archive.unzip(mscz), {}
    for name in (n for n in files if n.startswith(archive.EXCERPTS) and n.endswith(".mscx")):
        root = xml.parse(files[name])
        staves = (outline.measures_of(staff) for staff in root.iterfind("Score/Staff"))
        moved = [
            _bring_back(voice, *meter)
            for measures in staves
            for measure, meter in zip(measures, voices.meters(measures), strict=True)
            for voice in measure.iterchildren("voice")
        ]
        if any(moved):
            mended[name] = xml.serialise(root)
    return archive.zipped(files | mended) if mended else mscz
