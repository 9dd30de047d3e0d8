"""What MuseScore 4.0 needs to import MusicXML and old scores as later versions do."""

from collections.abc import Iterator
from fractions import Fraction

from castoff.engraving.score import archive, outline, voices, xml
from castoff.engraving.score.apply import apply_style
from castoff.engraving.score.edits import SetStyle

_REPEAT_SIGNS = "attributes/measure-style/measure-repeat"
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


def _repeated(part: xml.Element) -> Iterator[xml.Element]:
    """Yield each measure of a MusicXML part that is printed as a repeat sign."""
    under = False
    for measure in part.iterchildren("measure"):
        for sign in measure.iterfind(_REPEAT_SIGNS):
            under = sign.get("type") == "start"
        if under:
            yield measure


def with_marked_repeats_written_out(musicxml: bytes) -> bytes:
    """Print the notes instead of a part's repeat signs, if one of those has a mark.

    4.0 drops the words and dynamics of a measure that is a repeat sign.
    """
    if b"measure-repeat" not in musicxml:
        return musicxml
    root = xml.parse(musicxml)
    for part in root.iterchildren("part"):
        repeated = list(_repeated(part))
        has_notes = all(measure.xpath("note[not(rest)]") for measure in repeated)
        if has_notes and any(measure.xpath("direction | harmony") for measure in repeated):
            for sign in part.findall(f"measure/{_REPEAT_SIGNS}"):
                xml.remove(sign)
    return xml.serialise(root)


def hiding_empty_staves(mscz: bytes) -> bytes:
    """Make a converted score hide each staff on the systems where it is empty."""
    files = archive.unzip(mscz)
    sheet = xml.parse(files[archive.STYLE])
    apply_style(sheet.findall("Style")[0], _HIDE_WHEN_EMPTY)
    return archive.zipped(files | {archive.STYLE: xml.serialise(sheet)})


def drop_template_names(score: xml.Element, musicxml: xml.Element) -> bool:
    """Unname each instrument whose name the file hides or lacks. Say whether there was one.

    4.0 prints the name of the first template with its sound: a guitar becomes a "Cavaquinho".
    """
    dropped = False
    listed = musicxml.iterfind("part-list/score-part")
    for entry, instrument in zip(listed, score.iterfind("Part/Instrument"), strict=False):
        shown = "part-name[not(@print-object='no')] | part-name-display[not(@print-object='no')]"
        if not any(xml.plain_text(name) for name in entry.xpath(shown)):
            xml.remove_all(instrument, "longName", "shortName")
            dropped = True
    return dropped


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
