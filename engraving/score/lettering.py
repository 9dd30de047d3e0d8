"""Writes the edits to how texts are set into a document's XML: their fonts, roles and sizes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from xml.sax.saxutils import escape

from lxml import etree

from castoff.engraving.errors import BadFile
from castoff.engraving.score import elements, markup, outline, xml
from castoff.engraving.score.edits import (
    BackText,
    DropReminder,
    Edit,
    ResetFonts,
    SetRole,
    SetTextSize,
    TrimText,
)

# Each kind of text, with the tags that give its face and its size.
_FONT_TAGS = {
    "text": ("family", "size"),
    **{f"{end}Text": (f"{end}FontFace", f"{end}FontSize") for end in ("begin", "continue", "end")},
}
_NAMES = ("longName", "shortName")
_INSIDE_A_TEXT = (*_FONT_TAGS, *_NAMES, "b", "i", "u", "s", "sub", "sup", "font")
_SIGNS_OF_A_FONT = ("font", *(tag for tags in _FONT_TAGS.values() for tag in tags))
# A picture's size is no font's, and figured bass is drawn by its font.
_NOT_TEXT = ("Image", "FiguredBass")
_BACKING = {"frameType": "1", "frameWidth": "0", "framePadding": "0.3", "z": "20000"}
# What places a text in its frame.
_PLACE = ("style", "align", "position", "offset", "offsetType", "autoplace", "minDistance")


def places_of(score: xml.Element) -> Iterator[tuple[int, xml.Element]]:
    """Yield each instrument, measure and frame, with the number that `ResetFonts` knows it by."""
    yield from ((0, part) for part in score.iterchildren("Part"))
    for staff in score.iterchildren("Staff"):
        count = len(outline.measures_of(staff))
        yield from ((min(first, count), entry) for entry, first, _ in outline.spans_of(staff))


def _reset_text(text: xml.Element, face: str) -> None:
    """Reset one text. The markup of a line's words is stored escaped."""
    if text.tag in ("text", *_NAMES) or len(text):
        markup.without_fonts(text, face)
        return
    with suppress(BadFile):  # Then it is no markup, but words with a "<" in them.
        parsed = xml.parse(f"<text>{text.text or ''}</text>".encode())
        markup.without_fonts(parsed, face)
        inside = (etree.tostring(child, encoding="unicode") for child in parsed)
        text.text = escape(parsed.text or "") + "".join(inside)


def reset_fonts(place: xml.Element) -> None:
    """Take the faces and sizes off every text inside an element."""
    escaped = (t for t in place.iter(*_FONT_TAGS) if t.tag != "text" and "<font" in (t.text or ""))
    owners = {
        next(a for a in sign.iterancestors() if a.tag not in _INSIDE_A_TEXT)
        for sign in (*place.iter(*_SIGNS_OF_A_FONT), *escaped)
    }
    for owner in (owner for owner in owners if owner.tag not in _NOT_TEXT):
        for name in owner.iterchildren(*_NAMES):
            _reset_text(name, "")
        for tag, (face, size) in _FONT_TAGS.items():
            for text in owner.iterchildren(tag):
                _reset_text(text, owner.findtext(face, ""))
            xml.remove_all(owner, face, size)


def _set_role(node: xml.Element, edit: SetRole) -> None:
    xml.remove_all(node, *_PLACE)
    node.insert(0, xml.new("style", edit.style))  # First, since it resets what stands before it.
    if edit.align:
        node.insert(1, xml.new("align", edit.align))


def set_size(node: xml.Element, points: float) -> None:
    """Set all of a text's letters in one size."""
    for text in node.findall("text"):
        markup.without_sizes(text)
        xml.remove_all(node, "size")
        text.addprevious(xml.new("size", f"{points:g}"))
        if node.tag == "Text":  # MuseScore drops a frame text's own size from a linked part.
            (font := xml.new("font", size=f"{points:g}")).tail, text.text = text.text, None
            text.insert(0, font)


def _back(node: xml.Element) -> None:
    """Frame a text in white, with no line, and draw it after the hairpins."""
    xml.remove_all(node, *_BACKING, "frameFgColor", "frameBgColor")
    node.extend(xml.new(tag, text) for tag, text in _BACKING.items())
    node.append(xml.new("frameFgColor", r="255", g="255", b="255", a="0"))
    node.append(xml.new("frameBgColor", r="255", g="255", b="255", a="255"))


def letter(root: xml.Element, edits: Sequence[Edit]) -> None:
    """Write each edit to how a text is set."""
    if measures := {edit.measure for edit in edits if isinstance(edit, ResetFonts)}:
        for number, place in places_of(outline.score_of(root)):
            if number in measures:
                reset_fonts(place)
    own = [
        edit
        for edit in edits
        if isinstance(edit, SetRole | SetTextSize | TrimText | BackText | DropReminder)
    ]
    nodes = {found.id: found.nodes for found in elements.walk(root)} if own else {}
    for edit in own:
        for node in nodes.get(edit.element, ()):  # An excerpt lacks most of them.
            match edit:
                case SetRole():
                    _set_role(node, edit)
                case SetTextSize():
                    set_size(node, edit.points)
                case BackText():
                    _back(node)
                case DropReminder():
                    xml.remove_all(node, "continueText")
                    node.append(xml.new("continueText", ""))
                case TrimText():
                    for text in node.iterchildren("text"):
                        markup.cut(text, edit.start, edit.stop)
