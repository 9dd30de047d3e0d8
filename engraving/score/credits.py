"""Writes a score's title and credits: over its first measure, and in its tags.

A text that is there is reworded and keeps its id. One that is not is added after all the other
edits, and has none, so no stored id shifts.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from itertools import takewhile

from castoff.engraving.score import elements, outline, xml
from castoff.engraving.score.edits import Credit, SetCredit, TitleInHeader
from castoff.engraving.score.outline import PLACEHOLDERS

# By text style. An arranger shares the composer's text, and a footer prints the copyright's tag.
ROLES: dict[str, Credit] = {
    "title": "title",
    "subtitle": "subtitle",
    "composer": "composer",
    "lyricist": "lyricist",
    "poet": "lyricist",
}
_STYLES = {role: style for style, role in ROLES.items()}
_ARRANGED = r"arr(?:\b|anged|angement|anger)"
_ARRANGER = re.compile(rf"\W*{_ARRANGED}", re.IGNORECASE)
# How a credit to somebody else begins, or a work's number.
_OTHER = (
    r"(?:(?:words|lyrics?|text|poem|poetry|paroles|edited|transcri\w+|translat\w+|harmoni[sz]\w+"
    r"|orchestrat\w+|setting|adapted|from|opus|bwv|hwv)\b(?! (?:and|&) )"
    r"|(?:ed|trans|transcr|harm|orch|bearb|op)\.|(?:k|kv|d)\.? ?\d)"
)
_ANOTHER_CREDIT = re.compile(rf"\W*{_OTHER}", re.IGNORECASE)
# Where one of those, or an arranger, follows on the same line.
_NEXT_CREDIT = re.compile(rf"(?:(?<!\band)(?<!&)[ ,;/]+)(?=\(?(?:{_ARRANGED}|{_OTHER}))", re.I)
_BOTH = re.compile(rf"^(?:composed|music) (?:and|&) {_ARRANGED}\.?(?: by)?:? (.+)$", re.I | re.M)
_GOES_ON = re.compile(r"(\bby|:)\n", re.IGNORECASE)
# In sp: a title block's height, and that of one line of credits.
_FRAME_HEIGHT, _A_CREDIT = "12", 2.5


def is_a_files_name(title: str) -> bool:
    """Whether a title is a file's name, which some programs give a movement."""
    return re.search(r"(?i)\.(?:mxl|xml|musicxml|mid|krn|msc[xz])$", title) is not None


def credits_in(edits: Iterable[object]) -> dict[Credit, str]:
    return {edit.role: edit.text for edit in edits if isinstance(edit, SetCredit)}


def _opening(score: xml.Element) -> list[xml.Element]:
    entries = score.findall("Staff")[0].iterchildren("Measure", *outline.FRAME_TAGS)
    return list(takewhile(lambda entry: entry.tag != "Measure", entries))


def _printed(score: xml.Element) -> dict[Credit, xml.Element]:
    """Find the first text that is seen, of each role."""
    texts = [text for frame in _opening(score) for text in frame.iter("Text")]
    return {
        role: text
        for text in reversed(texts)
        if elements.is_visible(text) and (role := ROLES.get(text.findtext("style", "").lower()))
    }


def lines_of(text: xml.Element | None) -> list[str]:
    """Give the words of a text, a line at a time."""
    words = None if text is None else text.find("text")
    if words is None:
        return []
    pieces = [words.text or ""]
    for child in words:
        pieces += ["\n" if child.tag == "br" else xml.plain_text(child), child.tail or ""]
    return [line.strip() for line in "".join(pieces).splitlines() if line.strip()]


def of(root: xml.Element, role: Credit) -> str:
    """Give a credit as its file prints it."""
    return "\n".join(lines_of(_printed(outline.score_of(root)).get(role)))


def _wording(role: Credit, asked: dict[Credit, str], old: xml.Element | None) -> str | None:
    """Give what a role's text is to say. None if nothing was asked of it."""
    if role != "composer" or not asked.keys() & {"composer", "arranger"}:
        return asked.get(role)
    own = (line for line in lines_of(old) if line not in PLACEHOLDERS)
    whole = _BOTH.sub(r"\1\narr. \1", _GOES_ON.sub(r"\1 ", "\n".join(own)))
    lines = [each for line in whole.splitlines() for each in _NEXT_CREDIT.split(line)]
    arranged = [line for line in lines if _ARRANGER.match(line)]
    composed = [line for line in lines if line not in arranged]
    if "composer" in asked:
        theirs = [not _ANOTHER_CREDIT.match(line) for line in composed]
        at = theirs.index(True) if any(theirs) else 0
        composed = [line for line, goes in zip(composed, theirs, strict=True) if not goes]
        composed.insert(at, asked["composer"])
    if (name := asked.get("arranger")) is not None:
        arranged = [name if not name or _ARRANGER.match(name) else f"arr. {name}"]
    return "\n".join(filter(None, (*composed, *arranged)))


def set_tag(score: xml.Element, name: str, words: str) -> None:
    """Set one of a score's properties, such as its composer."""
    found = [tag for tag in score.iterchildren("metaTag") if tag.get("name") == name]
    if not found:
        found = [xml.new("metaTag", name=name)]
        next(score.iterchildren("Part", "Staff")).addprevious(found[0])
    found[0].text = words


def reword(score: xml.Element, edits: Iterable[object]) -> None:
    """Set the tags, and the texts that the first page has already."""
    if not (asked := credits_in(edits)):
        return
    for role, words in asked.items():
        set_tag(score, "workTitle" if role == "title" else role, words)
    for role, text in _printed(score).items():
        if wording := _wording(role, asked, text):
            xml.remove_all(text, "text")
            text.append(xml.new("text", wording))
        elif wording is not None:
            xml.remove_all(text, "visible")
            text.append(xml.new("visible", "0"))


def _title_frame(score: xml.Element, texts: Mapping[str, str]) -> xml.Element:
    """Find the frame of the title, or make one for these. A part's name may have its own."""
    opening = _opening(score)
    for frame in (each for each in opening if each.tag == "VBox"):
        if {text.findtext("style") for text in frame.iter("Text")} != {"instrument_excerpt"}:
            return frame
    frame = xml.holding("VBox", height=_FRAME_HEIGHT)
    if texts.keys().isdisjoint(("title", "subtitle")):
        lines = max(len(text.splitlines()) for text in texts.values())
        frame = xml.holding("VBox", height=f"{lines * _A_CREDIT:g}", boxAutoSize="0")
    next(score.findall("Staff")[0].iterchildren("Measure", "HBox")).addprevious(frame)
    return frame


def add_missing(score: xml.Element, edits: Collection[object]) -> None:
    """Add the texts that the first page lacks."""
    if not (asked := credits_in(edits)):
        return
    printed = {*_printed(score), *(["title"] if TitleInHeader() in edits else [])}
    lacking = {
        name: wording
        for role, name in _STYLES.items()
        if role not in printed and (wording := _wording(role, asked, None))
    }
    for name, wording in lacking.items():
        _title_frame(score, lacking).append(xml.holding("Text", style=name, text=wording))
