"""Cuts a text on a staff into the phrases of the vocabulary, and says of what kind each is."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from castoff.engraving.music.identity import meanings_of
from castoff.engraving.music.vocabulary import is_a, number_of, patterns, plain_words, words_of

AFTER_A_JUMP = re.compile(r"\bD\.? ?[SC]\b")
# The kinds that say who plays, and those that hold until they are cancelled.
WHO = ("number", "together", "unison", "solo", "only", "joins", "tacet", "player")
LASTING = ("mute_on", "mute_off", "pizzicato", "arco", "technique", "ordinary", "change")
_LONGEST = 5


class Phrase(NamedTuple):
    """Some plain words, and where they stand in their text."""

    # A list of the vocabulary, or "number", "instrument" or "unknown".
    kind: str
    text: str
    start: int
    end: int


def _kind_of(phrase: str, printed: str) -> str | None:
    if number_of(phrase):
        return "number"
    kind = next((kind for kind in patterns("words") if is_a(kind, phrase)), None)
    numbered = any(map(number_of, phrase.split()))
    if AFTER_A_JUMP.search(printed):  # "D.S." is no snare drum.
        return kind
    # "Piano" and "B." are seldom an instrument here. "Vib." is one, and "vib." is not.
    if (kind and (kind != "effect" or printed.islower())) or len(phrase) == 1 or numbered:
        return kind
    known = any(is_a(each, word) for word in phrase.split() for each in (*WHO[1:], *LASTING))
    return "instrument" if not known and any(m.usual for m in meanings_of(printed)) else kind


def _longest(text: str) -> Iterator[Phrase]:
    words, plain = words_of(text), plain_words(text)
    at = 0
    while at < len(words):
        for stop in range(min(at + _LONGEST, len(words)), at, -1):
            start, end = words[at].start, words[stop - 1].end
            end += len(text[end:]) - len(text[end:].lstrip(".°"))
            phrase = " ".join(plain[at:stop])
            # "(1. espr.) a" and "2nd, mute" are not one phrase.
            parted = re.search(r"[,;()\[\]]", text[start:end])
            if (kind := not parted and _kind_of(phrase, text[start:end])) or stop == at + 1:
                yield Phrase(kind or "unknown", phrase, start, end)
                at = stop
                break


def _counts_something(text: str, phrases: list[Phrase], at: int) -> bool:
    """Whether a number is no player's, as in "2nd time", "4 bars", "1/2 valve" or "Tempo I"."""
    number, after = phrases[at], phrases[at + 1 : at + 4]
    if at and is_a("numbered", phrases[at - 1].text) and "tacet" not in (p.kind for p in after):
        return True
    if at and phrases[at - 1].kind in ("heading", "section"):
        return True
    if len(after) == 3 and after[0].text == "/":
        return after[2].kind in ("lap", "unit")
    if not after or text[number.end : after[0].start].strip(" -"):
        return False
    # "2 octaves" counts, and "2nd octave lower" may tell a player.
    if after[0].kind == "unit" and not is_a("place", after[0].text):
        return text[number.start : number.end].isdigit() and after[0].text[0].isalpha()
    return after[0].kind in ("lap", "unit", "heading", "section")


def _settled(text: str, phrases: list[Phrase]) -> Iterator[Phrase]:
    """Settle the phrases whose kind depends on their neighbours."""
    beside = ["open", "qualifier", "manner", "expression", *WHO]
    if sum(p.kind == "number" for p in phrases) > 1:  # "1st open, 2nd muted"
        beside += LASTING
    of_a_mute = all(p.kind in beside for p in phrases)
    for at, phrase in enumerate(phrases):
        kinds = [phrase.kind]
        if phrase.kind == "open":  # It ends a mute and stopping, unless it is said of a string.
            kinds = ["mute_off", "ordinary"] if of_a_mute else ["effect"]
        elif phrase.kind == "number" and _counts_something(text, phrases, at):
            lap = any(each.kind == "section" for each in phrases[at + 1 : at + 2])
            kinds = ["lap" if lap else "unit"]
        yield from (phrase._replace(kind=kind) for kind in kinds)


def phrases_in(text: str) -> list[Phrase]:
    """Cut a text into the longest phrases that the vocabulary has, and single unknown words."""
    return list(_settled(text, list(_longest(text))))
