"""Copies a whole score for another reader, with its own lines and pages, as for a lead sheet."""

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.music.reading import music_of
from castoff.engraving.music.versions import version_of
from castoff.engraving.parts.lineup import PartPlan
from castoff.engraving.parts.titles import drop_instruments_name, head_first_page, name_above
from castoff.engraving.rewriting.versions import note_left_out, write_version
from castoff.engraving.score import links, outline, roster, xml
from castoff.engraving.score.apply import apply_style
from castoff.engraving.score.credits import lines_of
from castoff.engraving.score.edits import SetStyle
from castoff.engraving.style.typefaces import ems_of

# One staff needs no name, and its own would be the wrong instrument's.
_FOR_ANOTHER_READER = [
    SetStyle("concertPitch", "0"),
    SetStyle("hideInstrumentNameIfOneInstrument", "1"),
]
_CLEAR_OF_THE_CORNER = ("title", "subtitle", "composer", "lyricist", "poet")
# In ems: a centred title that is no wider leaves room for a name beside it.
_SHORT_TITLE = 12


def _may_be_in_the_corner(text: xml.Element) -> bool:
    """Whether a text may stand at the top left of its frame, or reach there."""
    if text.findtext("style", "").lower() not in _CLEAR_OF_THE_CORNER:
        return True
    long = max([0, *map(ems_of, lines_of(text))]) > _SHORT_TITLE
    return long or text.findtext("align", "") == "left,top" or text.find("offset") is not None


def _label(staff: xml.Element, name: str, draft: Draft) -> None:
    """Put the name in the title frame's corner if that is free, so that it takes no room."""
    if staff[0].tag != "VBox":
        head_first_page(staff, name, draft.document)
        return
    for old in staff[0].findall("Text[style='instrument_excerpt']"):
        xml.remove(old)
    if any(map(_may_be_in_the_corner, staff[0].iterchildren("Text"))):
        name_above(staff, name)
    else:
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
    apply_style(sheet.findall("Style")[0], _FOR_ANOTHER_READER)
    for inline in score.iterchildren("Style"):
        apply_style(inline, _FOR_ANOTHER_READER, add=False)
    links.unlink(root)
    return root, sheet
