"""Turns a copy of a 4.1 to 4.7 document into what MuseScore 4.0 can draw.

That engraver refuses no version and drops what it does not know, so each change of the format
needs a rule here. The result is only ever drawn.
"""

import copy

from lxml import etree

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.quirks.old_forms import restate_elements
from castoff.engraving.quirks.old_style import restate_style
from castoff.engraving.quirks.system_copies import link_copies
from castoff.engraving.score import outline, xml
from castoff.engraving.score.apply import set_breaks
from castoff.engraving.score.elements import segments_of
from castoff.engraving.style import typefaces

NEWEST_VERSION = 470
_MOST_SEGMENTS = 8


def _locks_to_breaks(score: xml.Element) -> None:
    measures = outline.measures_of(score.findall("Staff")[0])
    for end in {end for _, first, last in outline.locks_of(score) for end in (first - 1, last)}:
        if 0 < end < len(measures) and outline.breaks_of(measures[end - 1]) <= {"nobreak"}:
            set_breaks(measures[end - 1], frozenset({"line"}))
    xml.remove_all(score, "SystemLocks")


def _colour_segments(slur: xml.Element) -> None:
    """In 4.0 only the segments that are written down have their slur's or tie's colour."""
    colour = slur.find("color")
    if colour is not None:
        barlines = xml.number(
            next(slur.itersiblings("next"), slur).findtext("location/measures"), 0
        )
        for segment in segments_of(slur, min(int(barlines), _MOST_SEGMENTS) + 1).values():
            if segment.find("color") is None:
                segment.append(copy.copy(colour))


def _replace_fonts(score: xml.Element, style: xml.Element) -> None:
    """For a font that it lacks it would take one for chord symbols, which turns o into a ring."""
    keys = (entry for entry in style if str(entry.tag).endswith("FontFace"))
    for name in (*keys, *score.iter("family", "beginFontFace", "continueFontFace", "endFontFace")):
        name.text = typefaces.nearest_bundled(name.text or "")
    for font in score.iterfind(".//font[@face]"):
        font.set("face", typefaces.nearest_bundled(font.get("face", "")))


def _name_font(score: xml.Element, family: str) -> None:
    """Left to itself it takes Chinese characters only from a font that is made for Chinese."""
    for text in list(score.iter("text", "longName", "shortName")):
        if outline.CJK.search("".join(text.itertext())):
            first = xml.new("font", face=family)
            first.tail, text.text = text.text, None
            text.insert(0, first)
            for font in text.iterfind(".//font[@face]"):
                if typefaces.plain(font.get("face", "")) != "score":
                    font.set("face", family)


def engine_copy(draft: Draft, cjk_family: str | None = None) -> bytes:
    root, sheet = draft.alone()
    score = outline.score_of(root)
    style = sheet.findall("Style")[0]
    for inline in score.findall("Style"):  # 4.0 reads only the .mss.
        style.extend(inline)
        score.remove(inline)
    restate_style(style, draft.outline.version)
    if draft.outline.version > 400:
        _locks_to_breaks(score)
        etree.strip_elements(root, "LastEID", "eid", with_tail=False)
        restate_elements(score, draft)
    link_copies(score)
    _replace_fonts(score, style)
    if cjk_family:
        _name_font(score, cjk_family)
    for slur in list(score.iter("Slur", "Tie")):
        _colour_segments(slur)
    for offset in score.iterfind(".//Lyrics/offset"):  # 4.0 adds a syllable's x twice.
        offset.set("x", f"{xml.number(offset.get('x'), 0) / 2:g}")
    root.set("version", "4.00")
    sheet.set("version", "4.00")
    return draft.pack(xml.serialise(root), xml.serialise(sheet))
