"""Copies a whole score for another reader, with its own lines and pages, as for a lead sheet."""

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.music.reading import music_of
from castoff.engraving.music.versions import version_of
from castoff.engraving.parts.lineup import PartPlan
from castoff.engraving.parts.titles import drop_instruments_name, head_first_page
from castoff.engraving.rewriting.versions import note_left_out, write_version
from castoff.engraving.score import links, outline, roster, xml
from castoff.engraving.score.apply import apply_style
from castoff.engraving.score.edits import SetStyle

_WRITTEN_PITCH = [SetStyle("concertPitch", "0")]


def _label(staff: xml.Element, name: str, draft: Draft) -> None:
    """Put the name in the corner of the title's frame, where it takes no room from the music."""
    if staff[0].tag != "VBox":
        head_first_page(staff, name, draft.document)
        return
    for old in staff[0].findall("Text[style='instrument_excerpt']"):
        xml.remove(old)
    staff[0].append(xml.holding("Text", style="instrument_excerpt", text=name))


def whole_version(full: Draft, plan: PartPlan) -> tuple[xml.Element, xml.Element]:
    """Make the tree and the style sheet of such a part."""
    (root, sheet), music = full.trees(), music_of(full.document)
    score, version = outline.score_of(root), version_of(music, plan.recipe)
    xml.remove_all(score, "Score", "name")
    staves = score.findall("Staff")
    for staff in staves:
        for rest in staff.findall("Measure[multiMeasureRest]"):
            staff.remove(rest)
    entries, left_out = roster.entries_of(full.document), list[str]()
    for instrument, entry, setup in zip(
        music.instruments, entries, score.findall("Part"), strict=True
    ):
        setup.set("id", entry.id)
        own = [staves[staff.number - 1] for staff in instrument.staves]
        source = (music, instrument, full.outline.version)
        left_out += write_version(version, source, setup, own, None)
    note_left_out(score, left_out)
    if not music.instruments[1:]:
        drop_instruments_name(staves[0], music.instruments[0].type)
    _label(staves[0], plan.name, full)
    for tag in score.findall("metaTag[@name='partName']"):
        score.remove(tag)
    score[:0] = [xml.new("name", plan.name), xml.new("metaTag", plan.name, name="partName")]
    apply_style(sheet.findall("Style")[0], _WRITTEN_PITCH)
    for inline in score.iterchildren("Style"):
        apply_style(inline, _WRITTEN_PITCH, add=False)
    links.unlink(root)
    return root, sheet
