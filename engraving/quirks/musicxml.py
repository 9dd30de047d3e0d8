"""Prepares MusicXML for an import, and mends the result, so that nothing written is lost."""

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.quirks.crooks import restate_crooks
from castoff.engraving.quirks.garbling import (
    drop_repeated_fermatas,
    join_rights,
    restate_augmented_ninths,
)
from castoff.engraving.quirks.importing import drop_template_names
from castoff.engraving.quirks.line_ends import drop_stray_ends, number_apart, release_first
from castoff.engraving.quirks.lost_marks import hints_of, restore_dashes, restore_rehearsal_marks
from castoff.engraving.quirks.movements import restore_movements, restore_title
from castoff.engraving.quirks.page_setup import drop_sizeless_pages, lost_setup
from castoff.engraving.quirks.tablature import restore_tablature
from castoff.engraving.quirks.tempi import join_tempi, keep_spaces
from castoff.engraving.rewriting.jumps import promote
from castoff.engraving.score import archive, outline, xml
from castoff.engraving.score.apply import apply_style, apply_to_score
from castoff.engraving.score.document import Document

_RESTATEMENTS = (
    join_tempi,
    restate_crooks,
    drop_sizeless_pages,
    release_first,
    drop_stray_ends,
    number_apart,
    drop_repeated_fermatas,
    join_rights,
    restate_augmented_ninths,
)


def for_import(musicxml: bytes) -> bytes:
    """Restate what any MuseScore would lose of a file."""
    root = xml.parse(musicxml)
    changes = [restate(root) for restate in _RESTATEMENTS]
    return xml.serialise(root) if any(changes) else musicxml


def mended(mscz: bytes, musicxml: bytes, *, by_studio: bool) -> bytes:
    """Give back to an .mscz what its import from this file lost."""
    entry = archive.main_entry(archive.names(mscz))
    document, original = Document(mscz, entry), xml.parse(musicxml)
    root, files = document.tree(), {}
    score = outline.score_of(root)
    changes = [restore_tablature(score, original), restore_movements(score, original)]
    changes.append(restore_title(score, original))
    if by_studio:
        if lost := lost_setup(Draft(document), original):
            sheet = document.style_tree()
            apply_to_score(root, lost)
            apply_style(sheet.findall("Style")[0], lost)
            files[archive.STYLE] = xml.serialise(sheet)
        changes += (promote(score, hints_of(original)), restore_rehearsal_marks(score, original))
        changes += (restore_dashes(score, original), keep_spaces(score))
    else:
        changes.append(drop_template_names(score, original))
    if not (files or any(changes)):
        return mscz
    return archive.zipped(archive.unzip(mscz) | files | {entry: xml.serialise(root)})
