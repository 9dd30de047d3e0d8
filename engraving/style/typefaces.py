"""The font families that MuseScore carries with it, and how wide they set."""

import re

# What every MuseScore 4 has, with or without " Text". ScoreText is the score's music font.
_BUNDLED = frozenset({
    "edwin", "freeserif", "freesans", "campania", "leland", "bravura", "emmentaler", "mscore",
    "gonville", "gootville", "musejazz", "petaluma", "petalumascript", "finalemaestro",
    "finalebroadway", "mscoretabulature", "mscorebc", "score",
})  # fmt: skip
_LOOK_ALIKES = {"sans|arial|helvetica": "FreeSans", "times": "FreeSerif"}
USUAL = "Edwin"
POINTS_PER_INCH = 72


def plain(family: str) -> str:
    """Reduce a family's name to what every spelling of it shares."""
    return "".join(filter(str.isalnum, family.casefold())).removesuffix("text")


def is_bundled(family: str) -> bool:
    return not plain(family) or plain(family) in _BUNDLED


def nearest_bundled(family: str) -> str:
    """Choose the one of MuseScore's own fonts that looks most like this one."""
    if is_bundled(family):
        return family
    alike = (name for words, name in _LOOK_ALIKES.items() if re.search(words, plain(family)))
    return next(alike, USUAL)


def ems_of(text: str) -> float:
    """Judge by its letters the most that a line of a title takes, in units of its size."""
    return sum(0.8 if letter.isupper() else 0.54 for letter in text)
