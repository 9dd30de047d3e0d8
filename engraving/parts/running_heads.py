"""The line at the top of a part's pages: the work, the player and the page's number."""

import math
import re
from collections.abc import Iterator

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.music.markings import opening_texts
from castoff.engraving.parts.score_words import for_a_part
from castoff.engraving.parts.titles import composer_of
from castoff.engraving.score.credits import credits_in
from castoff.engraving.score.defaults import defaults
from castoff.engraving.score.edits import SetStyle
from castoff.engraving.style.typefaces import POINTS_PER_INCH, ems_of

# MuseScore fills these in from the tags, so they follow a new title or name.
WORK, _PLAYER, _PAGE = "$:workTitle:", "$i", "$p"
_ON_ONE_LINE, _ON_TWO = f"{WORK} \N{EN DASH} {_PLAYER}", f"{WORK}\n{_PLAYER}"
# In ems: the dash and its spaces, and a page's number at either side with some white.
_DASH, _NUMBERS = 1.5, 5
_PLAYER_FROM_THE_FIRST = "$I"
_NAMING = ("title", "instrument_excerpt")
_SIDES = ("odd", "even")
_AS_BY_DEFAULT = (
    *("showHeader", "headerFirstPage", "headerOddEven", "headerOffset", "headerAlign"),
    *("headerFontSize", "headerFontStyle", "headerFontSpatiumDependent"),
)
_ONLY_A_NUMBER = re.compile(r"\W*\$[pPN]\W*")
_RIGHTS = re.compile(r"\$c|\$:(?:copyright|arranger):", re.IGNORECASE)
_MACRO = re.compile(r"\$(?::\w*:|.)")
_PAGE_NUMBER = re.compile(
    r"[\s,|\u2013-]*(?:(?i:page|seite|p[aá]g\w*|p)\.? ?)?\$[pPN](?: ?(?:/|\w+) ?\$n)?[\s,|\u2013-]*"
)


def _printed(score: Draft, line: str, side: str) -> dict[str, str]:
    """Give what a score prints in its "Header" or "Footer", by the keys of one side."""
    source = side if score.number(f"{line.lower()}OddEven") else "odd"
    shown = score.number(f"show{line}")
    return {
        f"{side}{line}{at}": str(score.raw_style(f"{source}{line}{at}")) if shown else ""
        for at in "LCR"
    }


def footer_lines(draft: Draft) -> list[str]:
    """List the lines that a document prints at the foot of its pages."""
    cells = (cell for side in _SIDES for cell in _printed(draft, "Footer", side).values())
    return list(dict.fromkeys(line for cell in cells for line in cell.splitlines()))


def _for_a_part(cell: str) -> str:
    """Empty a cell whose own words only name the score, as in "Conductor $p"."""
    own = _MACRO.sub("", cell).strip()
    return "" if own and not for_a_part(own) and not _RIGHTS.search(cell) else for_a_part(cell)


def _says_more(score: Draft, text: str) -> bool:
    """Whether a header has words that a part's own lacks, such as a licence or an arranger."""
    known = f"{score.outline.title} {composer_of(score.document)} full score conductor".casefold()
    own = re.findall(r"\w+", _MACRO.sub("", text).casefold())
    return any(word not in known for word in own) or _RIGHTS.search(text) is not None


def _feet(score: Draft, side: str) -> dict[str, str]:
    """Give the score's footer without its page number, and with what else its header says."""
    feet = {
        key: "" if _ONLY_A_NUMBER.fullmatch(text) else _for_a_part(text)
        for key, text in _printed(score, "Footer", side).items()
    }
    # With no name before it but the work's, "Conductor" is no credit.
    theirs = (key for key, text in feet.items() if "conductor" in text.casefold())
    feet |= {key: "" for key in theirs if not _says_more(score, _PAGE_NUMBER.sub(" ", feet[key]))}
    cells = _printed(score, "Header", side).values()
    heads = (_for_a_part(_PAGE_NUMBER.sub(" ", text).strip()) for text in cells)
    rights = [text for text in heads if _says_more(score, text) and text not in feet.values()]
    middle = f"{side}FooterC"
    return feet | {middle: "\n".join(filter(None, (feet[middle], *rights)))}


def running_heads(score: Draft, *, titled: bool) -> Iterator[SetStyle]:
    """Yield the edits that make every page of a part say whose it is.

    The score's own header goes, since it names no player and may say "Full score".
    """
    yield from (SetStyle(key, defaults()[key].value) for key in _AS_BY_DEFAULT)
    middle = _ON_ONE_LINE if titled else _PLAYER
    for side, outer in zip(_SIDES, "RL", strict=True):
        cells = dict.fromkeys("LR", "") | {"C": middle, outer: _PAGE}
        yield from (SetStyle(f"{side}Header{at}", text) for at, text in cells.items())
    feet = {key: text for side in _SIDES for key, text in _feet(score, side).items()}
    changed = {key: text for key, text in feet.items() if text != score.raw_style(key)}
    if changed and any(feet.values()):
        changed["showFooter"] = "1"
    yield from (SetStyle(key, text) for key, text in changed.items())


def fitted_heads(part: Draft) -> Draft:
    """Suit a running head to its title and paper: on one line where there is room, else on two."""
    keys = [f"{side}HeaderC" for side in _SIDES]
    forms = (_ON_ONE_LINE, _ON_TWO, *[_PLAYER] * part.is_made)
    if any(part.raw_style(key) not in forms for key in keys):
        return part
    tags = (part.document.full_score or part.document).outline.meta | part.outline.meta
    tagged = "" if part.raw_style(keys[0]) == _PLAYER else tags.get("workTitle", "")
    if not (title := ems_of(credits_in(part.edits.values()).get("title", tagged))):
        return part.edited(SetStyle(key, _PLAYER) for key in keys)
    points = part.number("pagePrintableWidth") * POINTS_PER_INCH
    usual = part.number("headerFontSize")
    fits = (title + _DASH + ems_of(part.name) + _NUMBERS) * usual <= points
    size = min(usual, math.floor(2 * points / (title + _NUMBERS)) / 2)
    heads = (SetStyle(key, _ON_ONE_LINE if fits else _ON_TWO) for key in keys)
    return part.edited(heads).styled(headerFontSize=size)


def with_its_title(score: Draft) -> Draft:
    """Put the title at the top of a score's later pages, if they have only their numbers.

    It is the title of the file's tags, which follows any later change.
    """
    title = credits_in(score.edits.values()).get("title", score.outline.meta.get("workTitle", ""))
    title = title if title == score.shown.outline.title else ""
    heads = {key: text for side in _SIDES for key, text in _printed(score, "Header", side).items()}
    numbers = [key for key, text in heads.items() if _ONLY_A_NUMBER.fullmatch(text)]
    bare = all(key in numbers or not text for key, text in heads.items())
    if not (title and numbers and bare) or score.number("headerFirstPage"):
        return score
    room = score.number("pagePrintableWidth") * POINTS_PER_INCH / score.number("headerFontSize")
    middles = [f"{side}HeaderC" for side in _SIDES]
    fits = ems_of(title) + _NUMBERS <= room and not any(heads[key] for key in middles)
    return score.edited(SetStyle(key, WORK) for key in middles if fits)


def labelled(part: Draft, title: str) -> Draft:
    """Head every page of a file's own part, if its first names neither the work nor the player."""
    names = [name.casefold() for name in (title, part.name) if name]
    texts = opening_texts(part.music)
    named = any(t.style in _NAMING or any(n in t.text.casefold() for n in names) for t in texts)
    lines = [line for line in ("Header", "Footer") if part.number(f"{line.lower()}FirstPage")]
    printed = (text for line in lines for text in _printed(part, line, "odd").values())
    worded = any(t and not (_ONLY_A_NUMBER.fullmatch(t) or _RIGHTS.search(t)) for t in printed)
    if worded or named:
        return part
    # The file's tags may lack the title, so it is written out, with nothing that MuseScore reads.
    work = " ".join(re.sub("[<>]", " ", title).split()).replace("$", "$$")
    middle = " \N{EN DASH} ".join(filter(None, (work, _PLAYER_FROM_THE_FIRST)))
    heads = (SetStyle(f"{side}HeaderC", middle) for side in _SIDES)
    return part.edited([*running_heads(part, titled=False), *heads]).styled(headerFirstPage=True)
