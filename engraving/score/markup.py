"""The markup inside a MuseScore text.

`<b>` and `<i>` enclose their words, but `<font face=""/>` and `<font size=""/>` are empty, and
hold until the next of their kind. `<sym>` is one musical symbol, whose text is its name.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lxml import etree

from castoff.engraving.score import xml

# What follows a symbol font has to name some face. This is that of MuseScore's text styles.
_USUAL_FACE = "Edwin"
_EMPHASES = {"i": "italic|oblique|kursiv", "b": "bold|black|heavy|demi"}
# In these fonts a letter draws something else: "q" is a quarter note in Finale's and Sibelius's.
_OF_SIGNS = re.compile("scoretext|campania|mscorebc|dings|dingbats|^symbol$|figur", re.IGNORECASE)
# These have signs too, but some of their families also spell words.
_OF_MUSIC = re.compile(
    "maestro|engraver|petrucci|opus|helsinki|inkpen|reprise|sonata|jazz|broadway|tamburo|kousaku|"
    "bravura|leland|petaluma|emmentaler|gonville|gootville|mscore|november|metronom|^bach$",
    re.IGNORECASE,
)
_WORD = re.compile(r"(?![pmfszrn]+\b)\b[^\W\d_]{3,}")
_PRIVATE = re.compile("[\ue000-\uf8ff]")


class Run(NamedTuple):
    """Some characters with no markup among them: the text of a node, or its tail."""

    node: xml.Element
    is_tail: bool

    @property
    def text(self) -> str:
        return (self.node.tail if self.is_tail else self.node.text) or ""

    def write(self, text: str) -> None:
        setattr(self.node, "tail" if self.is_tail else "text", text or None)


def runs_of(text: xml.Element) -> Iterator[Run]:
    """Yield a text's runs in the order in which they are read, the empty ones too."""
    if isinstance(text.tag, str) and text.tag != "sym":
        yield Run(text, is_tail=False)
    for child in text:
        yield from runs_of(child)
        yield Run(child, is_tail=True)


def cut(text: xml.Element, start: int, stop: int) -> None:
    """Leave out some of a text's characters."""
    at = 0
    for run in runs_of(text):
        old = run.text
        run.write(old[: max(start - at, 0)] + old[max(stop - at, 0) :])
        at += len(old)


def emphasis_of(face: str) -> list[str]:
    """List the tags for what a face such as "Garamond Bold Italic" says by its name."""
    return [tag for tag, words in _EMPHASES.items() if re.search(words, face, re.IGNORECASE)]


def _draws_signs(face: str, characters: str) -> bool:
    """Whether these characters would be other things in another font."""
    if not face or not characters.strip():
        return False
    if _OF_SIGNS.search(face) or _PRIVATE.search(characters):
        return True
    return bool(_OF_MUSIC.search(face)) and not _WORD.search(characters)


def _put_before(run: Run, element: xml.Element) -> None:
    """Put an element in the place of a run's characters."""
    run.write("")
    if run.is_tail:
        run.node.addnext(element)
    else:
        run.node.insert(0, element)


def _emphasise(run: Run, tags: list[str]) -> None:
    around = {node.tag for node in run.node.iterancestors()}
    around |= set() if run.is_tail else {run.node.tag}
    words = run.text
    for tag in (tag for tag in tags if tag not in around):
        _put_before(run, wrapper := xml.new(tag, words))
        run = Run(wrapper, is_tail=False)


def without_fonts(text: xml.Element, face: str) -> None:
    """Take the faces and sizes out of a text that starts in `face`.

    A face that is italic or bold by its name leaves that markup, and a symbol font stays.
    """
    old, standing = list(text.iter("font")), None
    for run in list(runs_of(text)):
        if run.node.tag == "font" and not run.is_tail:
            face = run.node.get("face", face)
        if not run.text.strip():
            continue
        wanted = face if _draws_signs(face, run.text) else None
        if wanted != standing:
            words = run.text
            _put_before(run, font := xml.new("font", face=wanted or _USUAL_FACE))
            font.tail, run, standing = words, Run(font, is_tail=True), wanted
        if wanted is None:
            _emphasise(run, emphasis_of(face))
    _drop(text, old)


def without_sizes(text: xml.Element) -> None:
    """Take the sizes out of a text."""
    for font in text.iter("font"):
        font.attrib.pop("size", "")
    _drop(text, [font for font in text.iter("font") if not font.attrib])


def _drop(text: xml.Element, nodes: list[xml.Element]) -> None:
    """Remove some markup, and keep the characters in and after it."""
    for node in nodes:
        node.tag = "dropped"
    etree.strip_tags(text, "dropped")
