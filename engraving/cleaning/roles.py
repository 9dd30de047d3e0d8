"""Tells what each text of a title block is: the title, the composer, a dedication and so on.

An import guesses from where a credit stood on the page, and often wrongly. So a text's own words
come first, then the score's tags, then the style that it was given, and its place last.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple, TypeAlias

Role: TypeAlias = Literal[
    "dedication", "title", "subtitle", "composer", "lyricist", "part", "note", "number"
]
# These stand in the middle, from the top down.
CENTRE: tuple[Role, ...] = ("dedication", "title", "subtitle", "note")


class Credit(NamedTuple):
    """One text of a frame."""

    id: str
    words: str
    style: str  # as the file names it, or ""
    align: str  # "left", "center" or "right"
    points: float
    lines: int


_WORDINGS: dict[Role, str] = {
    "number": r"(page |- )?\d{1,3}( -)?$",
    "part": r"((full|concert|transposed|conductor.?s?) )?(score( in c)?|partitura?)$",
    "note": r"©|\(c\) |copyright\b",
    "composer": r"((words|lyrics) (and|&) )?(music|musik|musique|m[uú]sica)( by| von| de| di|\s*:)"
    r"|(composed|arranged|transcribed|edited|harmoni[sz]ed) by|(arr|bearb|harm)\b|satz\s*:",
    "lyricist": r"(words|lyrics?|text|poem|paroles|testo|letra|worte|gedicht)"
    r"( by| von| de| di|\s*:)|translat(ed|ion)\b",
    "dedication": r"(dedicated|dédiée?|in memory|in memoriam|commissioned)\b|.*\bgewidmet\b",
}
# "To Music" may as well be a title, so this counts only for small print.
_TO_SOMEONE = re.compile(r"(to|à|for (my|our)) ", re.IGNORECASE)
_TAGS: dict[str, Role] = {
    "composer": "composer",
    "arranger": "composer",
    "lyricist": "lyricist",
    "poet": "lyricist",
    "translator": "lyricist",
}
_STYLES: dict[str, Role] = {
    "title": "title",
    "subtitle": "subtitle",
    "composer": "composer",
    "poet": "lyricist",
    "lyricist": "lyricist",
    "translator": "lyricist",
    "instrument_excerpt": "part",
}
_PLACES: dict[str, Role] = {"left": "lyricist", "center": "subtitle", "right": "composer"}
# In points, and in characters. A credit that is longer is prose.
_SMALL_PRINT, _LONGEST_CREDIT = 12, 160


def plain(words: str) -> str:
    """Reduce a text to what its repetitions share."""
    return "".join(filter(str.isalnum, words.casefold()))


def _role(credit: Credit, meta: Mapping[str, str]) -> Role:
    styled = _STYLES.get(credit.style)
    tagged = (
        r for tag, r in _TAGS.items() if plain(meta.get(tag, "")) == plain(credit.words) != ""
    )
    if styled in ("title", "part") or (styled == "subtitle" and credit.words.isdigit()):
        return styled
    for role, pattern in _WORDINGS.items():
        if re.match(pattern, credit.words, re.IGNORECASE):
            return role
    if len(credit.words) > _LONGEST_CREDIT:
        return "note"
    if credit.points <= _SMALL_PRINT and _TO_SOMEONE.match(credit.words):
        return "dedication"
    return next(tagged, None) or styled or _PLACES[credit.align]


def roles_of(texts: Sequence[Credit], meta: Mapping[str, str]) -> dict[str, Role]:
    """Give each text's role by its id. `meta` has the score's tags."""
    roles = {credit.id: _role(credit, meta) for credit in texts}
    if "title" not in roles.values():
        names = {plain(meta.get(tag, "")) for tag in ("workTitle", "movementTitle")} - {""}
        named = [credit for credit in texts if plain(credit.words) in names]
        centred = [credit for credit in texts if roles[credit.id] == "subtitle"]
        longer = [credit for credit in texts if plain(credit.words).startswith(tuple(names))]
        if found := named or centred or longer:
            roles[max(found, key=lambda credit: credit.points).id] = "title"
    return roles
