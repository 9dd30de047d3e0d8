"""The head of a part's first page: the player's name, and the work's title and composer."""

import re
import textwrap
from itertools import pairwise, takewhile

from castoff.engraving.music.catalogue import InstrumentType
from castoff.engraving.music.identity import meanings_of
from castoff.engraving.music.movement_numbers import movement_number, with_its_number
from castoff.engraving.music.vocabulary import folded, patterns
from castoff.engraving.parts.score_words import for_a_part
from castoff.engraving.score import xml
from castoff.engraving.score.credits import is_a_files_name, lines_of
from castoff.engraving.score.document import Document
from castoff.engraving.score.lettering import set_size
from castoff.engraving.score.outline import PLACEHOLDERS
from castoff.engraving.style.typefaces import ems_of

# The most of a title that heads a page, in letters, and of it and the part's name, in ems.
_LONGEST_RUNNING_TITLE, _RUNNING_EMS = 60, 52
_CUT = "\N{HORIZONTAL ELLIPSIS}"
_AS_CATALOGUED = re.compile(
    r"(?P<last>[^\W\d][\w'-]+), (?P<first>[^\W\d][\w.'-]*(?: [^\W\d][\w.'-]*){0,3})"
    r"(?P<dates> \([\d\s\u2013-]+\))?"
)
# In sp: a frame that fits itself to its text is never lower than this, and a line of credits.
_LEAST_FITTED, _LINE = 10, 3
_CREDITS = ("composer", "lyricist", "poet")
# In points: the width of a part's line, and a title's usual size and least.
_LINE_POINTS, _USUAL_POINTS, _LEAST_POINTS = 515, 22, 12
# In points: the largest of the usual subtitles, and how much smaller than its title one must be.
_SUBTITLE_POINTS, _A_SIZE = 16, 2


def _composer(document: Document) -> str:
    texts = document.tree().iterfind("Score/Staff/VBox/Text")
    printed = (t.find("text") for t in texts if t.findtext("style", "").lower() == "composer")
    names = (*map(xml.plain_text, printed), document.outline.meta.get("composer", ""))
    # An import may give the title that style too.
    others = ("", document.outline.title, *PLACEHOLDERS)
    return next((name for name in names if name not in others), "")


def composer_of(full_score: Document) -> str:
    """Give the composer as printed, or else as the file's properties have it."""
    return full_score.derived(_composer)


def _are_one_person(one: str, other: str) -> bool:
    """Whether two credits have one surname, and initials that agree as far as they go."""
    names = (re.sub(r"\(.*?\)", "", as_spoken(credit)) for credit in (one, other))
    ours, theirs = (re.findall(r"[^\W\d]+", folded(name)) for name in names)
    agree = all(a[0] == b[0] for a, b in zip(ours[:-1], theirs[:-1], strict=False))
    return agree and ours[-1:] == theirs[-1:]


def composers_of(full_score: Document) -> str:
    """Name the composer, or each of them, where later movements are signed by others."""
    frames = full_score.tree().xpath("Score/Staff[1]/VBox[preceding-sibling::Measure]")
    later = (frame.xpath("Text[style='composer' or style='Composer']/text")[:1] for frame in frames)
    names = [composer_of(full_score)]
    for name in (xml.plain_text(text) for own in later for text in own):
        if name not in PLACEHOLDERS and not any(_are_one_person(name, each) for each in names):
            names.append(name)
    names = [name for name in names if name]
    return "; ".join(map(as_spoken, names)) if names[1:] else "".join(names)


def as_spoken(name: str) -> str:
    """Turn a catalogue's "Beethoven, Ludwig van" round. Two people's names stay as they are."""
    found = _AS_CATALOGUED.fullmatch(name.strip())
    forename = found and found["first"].split()[0]
    if not found or not patterns("names")["forename"].fullmatch(folded(forename or "").strip(".")):
        return name
    return f"{found['first']} {found['last']}{found['dates'] or ''}"


def title_texts(document: Document) -> list[xml.Element]:
    """List the texts of the frames that stand before a document's music."""
    return list(document.tree().xpath("Score/Staff[1]/*[not(preceding-sibling::Measure)]/Text"))


def _movement(document: Document) -> str:
    frames = title_texts(document)
    printed = (t.find("text") for t in frames if t.findtext("style", "").lower() == "subtitle")
    tags, title = document.outline.meta, document.outline.title
    number, name = (tags.get(f"movement{tag}", "").strip() for tag in ("Number", "Title"))
    subtitle = next((text for text in map(xml.plain_text, printed) if text not in PLACEHOLDERS), "")
    if subtitle and not subtitle.isdigit():
        return subtitle
    name = "" if is_a_files_name(name) or name.casefold() == (title or "").casefold() else name
    name, number = "" if name in (title, number) else name, subtitle or number
    return with_its_number(number, name) if name else f"Movement {number}" * bool(number)


def movement_of(full_score: Document) -> str:
    """Give what tells a score from others of its title: its subtitle, or its movement."""
    return full_score.derived(_movement)


def running_title(full_score: Document) -> str:
    """Give the title for the top of a page: as printed, or as tagged if that says more of it."""
    title, tagged = full_score.outline.title or "", full_score.outline.meta.get("workTitle", "")
    if title in ("", *PLACEHOLDERS):
        return ""
    title, tagged = for_a_part(title) or title, for_a_part(tagged)
    if tagged.startswith(title) and len(tagged) <= _LONGEST_RUNNING_TITLE and tagged.isprintable():
        return tagged
    if len(title) <= _LONGEST_RUNNING_TITLE:
        return title
    return textwrap.wrap(title, _LONGEST_RUNNING_TITLE - 1)[0] + _CUT


def beside(title: str, name: str) -> str:
    """Cut a running title at a word, until it clears the page's number with a part's name."""
    kept = title.removesuffix(_CUT).split()
    while len(kept) > 1 and ems_of(title) + ems_of(name) > _RUNNING_EMS:
        title = " ".join(kept := kept[:-1]) + _CUT
    return title


def _frame(height: int, **texts: str) -> xml.Element:
    frame = xml.holding("VBox", height=str(height))
    if height < _LEAST_FITTED:
        frame.append(xml.new("boxAutoSize", "0"))
    for style, words in texts.items():
        if words:
            frame.append(text := xml.new("Text"))
            text.extend([xml.new("style", style), xml.new("text", words)])
    return frame


def _opening(staff: xml.Element) -> list[xml.Element]:
    return list(takewhile(lambda entry: entry.tag in ("VBox", "TBox"), staff))


def _add_a_line(frame: xml.Element) -> None:
    """Make a frame taller, so that the credits at its foot clear a wide subtitle."""
    height = max(xml.number(frame.findtext("height"), 0), _LEAST_FITTED) + _LINE
    xml.remove_all(frame, "height", "boxAutoSize")
    frame[:0] = [xml.new("height", f"{height:g}"), xml.new("boxAutoSize", "0")]


def _name_the_movement(texts: list[xml.Element], full_score: Document) -> None:
    """Spell out a subtitle that is only a number, if the properties name the movement."""
    if full_score.outline.meta.get("movementTitle", "").strip():
        for text in (t for t in texts if t.findtext("style", "").lower() == "subtitle"):
            for words in text.iterchildren("text"):
                number, name = xml.plain_text(words), movement_of(full_score)
                if number.isdigit() and name.startswith(f"{number}. "):
                    words[:], words.text = [], name
                    _add_a_line(next(text.iterancestors()))


def _lacks_a_title(texts: list[xml.Element]) -> bool:
    """Whether the texts before the music are only credits, and a first movement's heading."""
    styled = ((text.findtext("style", "").lower(), text.find("text")) for text in texts)
    return all(
        style in _CREDITS or (style != "title" and movement_number(xml.plain_text(words)) == 1)
        for style, words in styled
    )


def _complete_titles(staff: xml.Element, full_score: Document, untitled: str) -> None:
    """Print what the properties know of a title block, and the score's own frames leave out."""
    frames = _opening(staff)
    texts = [text for frame in frames for text in frame.iterchildren("Text")]
    _name_the_movement(texts, full_score)
    for words in (t.find("text") for t in texts if t.findtext("style", "").lower() == "composer"):
        if words is not None and (spoken := as_spoken(plain := xml.plain_text(words))) != plain:
            words[:], words.text = [], spoken
    title = full_score.outline.title or ""
    title, composer = (
        untitled if title in ("", *PLACEHOLDERS) else title,
        as_spoken(composer_of(full_score)),
    )
    credited = [text for text in texts if text.findtext("style", "").lower() in _CREDITS]
    if title and credited and _lacks_a_title(texts):
        credited[0].addnext(xml.holding("Text", style="title", text=title))
        return
    if (title and _lacks_a_title(texts)) or (composer and not frames):
        for empty in [frame for frame in frames if not frame.xpath("Text | Image | HBox")]:
            staff.remove(empty)
        staff.insert(0, _frame(_LEAST_FITTED if title else _LINE, title=title, composer=composer))
        return
    # An import may print the composer in any style, and in other words than the properties.
    printed = " ".join(xml.plain_text(text.find("text")) for text in texts).casefold()
    named = any(word in printed for word in re.findall(r"\w{3,}", composer.casefold()))
    styles = {text.findtext("style", "").lower() for text in texts}
    if (
        composer
        and frames
        and not named
        and styles <= {"title", "subtitle"}
        and frames[0].tag == "VBox"
    ):
        frames[0].append(xml.holding("Text", style="composer", text=composer))


def _fit_the_title(staff: xml.Element) -> None:
    """Set a title smaller if it would be wider than a part's page, and its subtitle to match."""
    texts = (text for frame in _opening(staff) for text in frame.iterchildren("Text"))
    unsized = [text for text in texts if not text.xpath("size | text//font[@size]")]
    titles, subtitles = (
        [text for text in unsized if text.findtext("style", "").lower() == style]
        for style in ("title", "subtitle")
    )
    for title in titles:
        points = max(int(_LINE_POINTS / max([1, *map(ems_of, lines_of(title))])), _LEAST_POINTS)
        if points < _USUAL_POINTS:
            set_size(title, points)
        for subtitle in subtitles if points <= _SUBTITLE_POINTS else ():
            set_size(subtitle, points - _A_SIZE)


def drop_instruments_name(staff: xml.Element, kind: InstrumentType | None) -> None:
    """Remove a text of the title block that only names an instrument which is no longer right."""
    for text in [text for frame in _opening(staff) for text in frame.iterchildren("Text")]:
        meanings = meanings_of(xml.plain_text(text.find("text")))
        if text.findtext("style", "").lower() != "title" and any(m.type is kind for m in meanings):
            xml.remove(text)


def head_first_page(
    staff: xml.Element, name: str, full_score: Document, untitled: str = ""
) -> None:
    """Give a part its title block, under the player's name. `untitled` stands in for no title."""
    _complete_titles(staff, full_score, untitled)
    _fit_the_title(staff)
    name_above(staff, name)


def name_above(staff: xml.Element, name: str) -> None:
    """Put the player's name in a frame of its own, where no title can run into it."""
    staff.insert(0, _frame(_LINE + 2, instrument_excerpt=name))
    # The style parts two frames as far as two systems, which costs the page a line of music.
    for at, (upper, lower) in enumerate(pairwise(_opening(staff))):
        for frame, tag in ((upper, "bottomGap"), (lower, "topGap")):
            xml.remove_all(frame, tag)
            frame.insert(0, xml.new(tag, "1" if at else "0"))
