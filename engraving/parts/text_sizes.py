"""Brings a score's words to a size that suits a player's page.

A conductor's are made large, to be read beside small staves. An import's may be tiny, since
MusicXML gives the printed size, and MuseScore then shrinks that again with the staff.
"""

from collections.abc import Iterator

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.score import markup, xml
from castoff.engraving.score.defaults import defaults
from castoff.engraving.score.edits import SetStyle
from castoff.engraving.style.text_styles import DIRECTION_STYLES, TINY, own_points, text_styles

# In points: the most for each text style, and the marks that may have a size of their own.
_MOST = {"measureNumber": 12, "measureNumberAlternate": 12, "rehearsalMark": 18} | dict.fromkeys(
    ("tempo", "tempoChange", "metronome", "systemText", "staffText", "expression"), 16
)
_STYLES = DIRECTION_STYLES | {"RehearsalMark": "rehearsalMark", "GradualTempoChange": "tempoChange"}
# These are small so as to fit their line, or their notes.
_MAY_BE_TINY = ("footer", "copyright", "fingering")
_OWN_SIZES = ("size", "beginFontSize", "continueFontSize")


def style_sizes(score: Draft) -> Iterator[SetStyle]:
    """Yield the edits that give the style's texts a player's sizes."""
    for style in text_styles().values():
        if (key := f"{style}FontSize") in defaults():
            usual = defaults()[key].value
            if style in _MOST and score.number(key) > _MOST[style]:
                yield SetStyle(key, str(_MOST[style]))
            elif (
                score.number(key) < TINY <= xml.number(str(usual), 0) and style not in _MAY_BE_TINY
            ):
                yield SetStyle(key, usual)


def _without_a_tiny_size(mark: xml.Element) -> None:
    own = own_points(mark) or max(
        (xml.number(size, 0) for size in mark.xpath("beginFontSize/text() | beginText//@size")),
        default=0,
    )
    is_a_figure = mark.tag == "StaffText" and xml.plain_text(mark.find("text")).isdigit()
    if 0 < own < TINY and mark.tag != "Fingering" and not is_a_figure:
        xml.remove_all(mark, *_OWN_SIZES)
        for text in mark.iterchildren("text", "beginText", "continueText"):
            markup.without_sizes(text)


def fit_own_sizes(staff: xml.Element) -> None:
    """Give a player's size to each mark of a staff whose own is too large or too small."""
    for mark in staff.xpath("Measure//*[text or beginText or beginFontSize]"):
        _without_a_tiny_size(mark)
    for mark in staff.iter(*_STYLES):
        most = _MOST[_STYLES[str(mark.tag)]]
        for size in mark.iterchildren(*_OWN_SIZES):
            if xml.number(size.text, 0) > most:
                size.text = str(most)
        for font in mark.iter("font"):
            if xml.number(font.get("size"), 0) > most:
                font.set("size", str(most))
