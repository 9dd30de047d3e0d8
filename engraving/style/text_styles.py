"""Which of the style's text styles a text follows, and how large that makes it."""

from functools import cache

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.score import xml
from castoff.engraving.score.defaults import defaults
from castoff.engraving.score.elements import Element

# In mm. Text that follows the staff's size has its nominal size at this spatium.
USUAL_SPATIUM = 1.75
# In points. Words whose nominal size is under this are too small for their staff.
TINY = 8
# The text style of each tag that holds a direction in words.
DIRECTION_STYLES = {
    "Tempo": "tempo",
    "SystemText": "systemText",
    "StaffText": "staffText",
    "Expression": "expression",
    "PlayTechAnnotation": "staffText",
}
# A type's text style, where that is not what its offsets are named for.
_STYLES = {
    "LYRICS": "lyricsOdd",
    "FINGERING": "fingering",
    "TUPLET": "tuplet",
    "MARKER": "repeatLeft",
    "JUMP": "repeatRight",
    "TEXT": "default",
}
_RENAMED = {"poet": "lyricist", "instrumentexcerpt": "partinstrument"}


@cache
def text_styles() -> dict[str, str]:
    """Give what each text style's keys start with, such as `subTitle`, by its lower case."""
    found = (key.removesuffix("FontFace") for key in defaults() if key.endswith("FontFace"))
    return {style.lower(): style for style in found}


def named(style: str) -> str | None:
    """Find the text style that a file calls this."""
    plain = style.replace("_", "").lower()
    return text_styles().get(_RENAMED.get(plain, plain))


def text_style(element: Element) -> str | None:
    """Find the text style that an element follows, if it has one."""
    usual = _STYLES.get(element.type, element.kind.style)
    if element.type == "LYRICS" and element.verse % 2:
        usual = "lyricsEven"
    return named(element.style or "") or named(usual or "")


def own_points(node: xml.Element) -> float:
    """Give the size of a text's largest letters, where it has its own. Otherwise 0."""
    own = [xml.number(font.get("size"), 0) for font in node.iterfind("text//font")]
    return max(own, default=0) or xml.number(node.findtext("size"), 0)


def points_of(draft: Draft, node: xml.Element, style: str) -> float:
    """Give the size of a text's largest letters: its own, or else this text style's."""
    return own_points(node) or draft.number(f"{style}FontSize")
