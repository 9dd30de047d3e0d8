"""Prepares MusicXML for an import, and mends the result, so that nothing written is lost."""

from castoff.engraving.quirks.crooks import restate_crooks
from castoff.engraving.quirks.importing import drop_template_names
from castoff.engraving.quirks.lost_marks import hints_of, restore_rehearsal_marks
from castoff.engraving.quirks.tablature import restore_tablature
from castoff.engraving.quirks.tempi import join_tempi
from castoff.engraving.rewriting.jumps import promote
from castoff.engraving.score import archive, outline, xml
from castoff.engraving.score.document import Document


def for_import(musicxml: bytes) -> bytes:
    """Restate what any MuseScore would lose of a file."""
    root = xml.parse(musicxml)
    changes = (join_tempi(root), restate_crooks(root))
    return xml.serialise(root) if any(changes) else musicxml


def mended(mscz: bytes, musicxml: bytes, *, by_studio: bool) -> bytes:
    """Give back to an .mscz what its import from this file lost."""
    entry = archive.main_entry(archive.names(mscz))
    root, original = Document(mscz, entry).tree(), xml.parse(musicxml)
    score = outline.score_of(root)
    changes = [restore_tablature(score, original)]
    if by_studio:
        changes += (promote(score, hints_of(original)), restore_rehearsal_marks(score, original))
    else:
        changes.append(drop_template_names(score, original))
    if not any(changes):
        return mscz
    return archive.zipped(archive.unzip(mscz) | {entry: xml.serialise(root)})
