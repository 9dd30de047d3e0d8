"""Finds the opus or catalogue number that a work's movements share, which is printed once."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

_NUMBER = re.compile(
    r"\b(?:(?i:op(?:us)?|bwv|hwv|twv|woo|kv)|K|D|RV|Hob)\.? ?(?:[IVX]+[a-z]?[:/.] ?)?\d+[a-z]?\b"
)
_BETWEEN = " ,;:/-\N{EN DASH}\N{EM DASH}"


def _plain(number: str) -> str:
    return re.sub(r"\W", "", number.casefold().replace("opus", "op"))


def shared_opus(blocks: Sequence[Collection[str]]) -> str:
    """Give the number that several title blocks have, as the first of them spells it."""
    found = [[n for text in sorted(block) for n in _NUMBER.findall(text)] for block in blocks]
    counts = Counter(each for numbers in found for each in {*map(_plain, numbers)})
    return next((n for numbers in found for n in numbers if counts[_plain(n)] > 1), "")


def without(opus: str, text: str) -> str:
    """Take that number out of a text, however it is spelt there, with the comma or dash by it."""
    for found in _NUMBER.finditer(text):
        if _plain(found[0]) == _plain(opus):
            before, after = text[: found.start()], text[found.end() :]
            if before.rstrip().endswith("(") and after.lstrip().startswith(")"):
                before, after = before.rstrip()[:-1], after.lstrip()[1:]
            sides = before.rstrip(_BETWEEN), after.lstrip(f"{_BETWEEN}.")
            return ", ".join(filter(None, sides))
    return text
