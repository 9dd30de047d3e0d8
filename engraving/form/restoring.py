"""Gives a score back the instructions that MuseScore Studio's import of MusicXML left out."""

from castoff.engraving.form import jumps
from castoff.engraving.score import archive, outline, voices, xml
from castoff.engraving.score.additions import put_at
from castoff.engraving.score.document import Document

__all__ = ["restore_rehearsal_marks", "with_instructions"]


def restore_rehearsal_marks(score: xml.Element, musicxml: xml.Element) -> bool:
    """Add each rehearsal mark whose measure has none. Returns whether there were any.

    Studio drops some that are only in a lower part.
    """
    staves = [outline.measures_of(staff) for staff in score.iterchildren("Staff")]
    restored = False
    for part in musicxml.iterchildren("part"):
        for source, *measures in zip(part.iterchildren("measure"), *staves, strict=False):
            for mark in source.iterfind("direction/direction-type/rehearsal"):
                words = (mark.text or "").strip()
                if words and all(m.find("voice/RehearsalMark") is None for m in measures):
                    made = xml.new("RehearsalMark")
                    made.append(xml.new("text", words))
                    put_at(measures[0], voices.ZERO, made)
                    restored = True
    return restored


def with_instructions(mscz: bytes, musicxml: bytes) -> bytes:
    """Give real jumps and every rehearsal mark to an .mscz just converted from this MusicXML."""
    entry = archive.main_entry(archive.names(mscz))
    root, original = Document(mscz, entry).tree(), xml.parse(musicxml)
    score = outline.score_of(root)
    changes = (
        jumps.promote(score, jumps.hints_of(original)),
        restore_rehearsal_marks(score, original),
    )
    if not any(changes):
        return mscz
    return archive.zipped(archive.unzip(mscz) | {entry: xml.serialise(root)})
