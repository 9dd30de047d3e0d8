"""Reads the number with which a movement's heading begins."""

import re
from typing import NamedTuple

_ROMAN = {"I": 1, "V": 5, "X": 10}
_NUMBERED = re.compile(
    r"(?P<called>(?i:movement|mvt\.?|n[or]\.?) ?)?"
    r"(?:(?P<roman>(?=[IVX])X{0,3}(?:IX|IV|V?I{0,3}))(?![\w'\u2019-])|(?P<arabic>\d{1,3})(?!\d))"
    r"(?P<closed>$|[.:)](?!\d)|(?:st|nd|rd|th) (?i:mov\w*|mvt)\W?)?(?(closed)|(?=[\s,]))"
)


class Numbered(NamedTuple):
    """A heading's number, and the words after it."""

    number: int
    rest: str
    # False for "I Got Rhythm" and "12 Variations", which may be no numbers of movements.
    sure: bool


def _value(roman: str) -> int:
    steps = [_ROMAN[letter] for letter in roman]
    return sum(-a if a < b else a for a, b in zip(steps, [*steps[1:], 0], strict=True))


def numbered(heading: str) -> Numbered | None:
    """Read "II. Andante", "2nd movement", "No. 2" and their like. None if there is no number."""
    if not (found := _NUMBERED.match(heading)):
        return None
    roman, rest = found["roman"], heading[found.end() :].strip()
    is_no_word = roman and (roman != "I" or re.fullmatch(r"[A-Z]\w+", rest))
    sure = bool(found["called"] or found["closed"] is not None or is_no_word)
    return Numbered(_value(roman) if roman else int(found["arabic"]), rest, sure)


def movement_number(heading: str) -> int | None:
    """Give a heading's number, if it surely is one."""
    found = numbered(heading)
    return found.number if found and found.sure else None


def with_its_number(number: str, name: str) -> str:
    """Head a movement's name with its number, unless it has one."""
    has_one = not number or re.match(rf"{re.escape(number)}\b", name) or movement_number(name)
    return name if has_one else f"{number}. {name}"
