"""Finds how fast the music goes: by its tempo marks, and by tempos typed as plain text."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from castoff.engraving.music import senses
from castoff.engraving.music.directions import says
from castoff.engraving.music.movement_names import movement_names
from castoff.engraving.music.movement_numbers import numbered
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Music
from castoff.engraving.music.signs import Sign
from castoff.engraving.music.staff import Metre
from castoff.engraving.music.vocabulary import for_people, is_a, patterns, plain_words
from castoff.engraving.score import xml
from castoff.engraving.score.voices import ZERO

# Quarter notes a minute where no tempo is marked, as in MuseScore.
ASSUMED_TEMPO = 120
# In quarter notes.
BEATS = {"quarter": 1, "half": 2, "eighth": 0.5, "8th": 0.5, "♩": 1, "♪": 0.5}
BEATS |= {"q": 1, "h": 2, "e": 0.5}
# Unicode's and SMuFL's own signs for a half, a quarter, an eighth and a dot.
_NOTES = {
    "\U0001d157\U0001d165|\U0001d15e|\ueca3": " half",
    "\U0001d158\U0001d165\U0001d16e|\U0001d160|\ueca7": " eighth",
    "\U0001d158\U0001d165|\U0001d15f|\ueca5": " quarter",
    " ?[\U0001d16d\uecb7]": ".",
}
METRONOME = re.compile(
    rf"(?<!\w)(?P<dotted>dotted[ -])?(?P<beat>{'|'.join(BEATS)})(?: note)?(?P<dot>\.?) ?= ?"
    r"(?P<about>ca?\.? ?)?(?P<rate>\d{1,3})",
    re.IGNORECASE,
)
# A metronome mark whose note is in some font's own sign, or is left out.
_A_NUMBER = re.compile(r"(?:=|M\. ?M\.)\D{0,7}(\d{2,3})\b|\b(\d{2,3}) ?bpm", re.IGNORECASE)
_COMPARING = frozenset({"piu", "meno", "plus", "moins", "more", "less", "not", "nicht", "pas"})
# How many times quicker the quarters of a tempo's word go where the beat is a half.
_ALLA_BREVE = 1.5
_TYPED = ("StaffText", "SystemText", "Expression")


class Speed(NamedTuple):
    """Quarter notes a second, and whether the score says so."""

    rate: float
    is_marked: bool
    # What page turns go by. Mere words are not trusted to give a player time.
    quickest: float

    @classmethod
    def stated(cls, rate: float) -> "Speed":
        return cls(rate, True, rate)

    @classmethod
    def guessed(cls, rate: float) -> "Speed":
        return cls(rate, False, max(rate, ASSUMED_TEMPO / 60))


UNMARKED = Speed.guessed(ASSUMED_TEMPO / 60)


def rate_of(mark: re.Match[str]) -> float:
    """Give the quarter notes a second of a match of `METRONOME`."""
    beat = BEATS[mark["beat"].lower()] * (1.5 if mark["dotted"] or mark["dot"] else 1)
    return max(int(mark["rate"]), 1) * beat / 60


def _by_figure(text: str) -> float | None:
    said = for_people(text)
    for signs, name in _NOTES.items():
        said = re.sub(signs, name, said)
    mark = METRONOME.search(said)
    return rate_of(mark) if mark else None


def _by_bare_number(text: str) -> float | None:
    number = _A_NUMBER.search(text)
    return int(number[1] or number[2]) / 60 if number else None


def _by_word(text: str) -> float | None:
    """Go by the first speed word. None for "più lento" and its like."""
    words, speeds = plain_words(text), patterns("speeds").items()
    if not text.lstrip("([ ")[:1].isupper() or not _COMPARING.isdisjoint(words):
        return None
    return next((int(n) / 60 for w in words for n, forms in speeds if forms.fullmatch(w)), None)


def rate_by_words(music: Music, text: str, measure: int) -> float | None:
    """Give the quarter notes a second of a typed tempo, unless its measure has a mark."""
    if music.bars[measure].sets_tempo:
        return None
    return _by_figure(text) or _by_bare_number(text) or _by_word(text)


def _sense(sign: Sign) -> senses.Sense | None:
    return senses.sense_of(sign.text, prominent=sign.staff == 1) if sign.tag in _TYPED else None


def _is_a_tempo(sign: Sign) -> bool:
    return sign.tag in ("Tempo", "GradualTempoChange") or _sense(sign) == ("tempo", True)


def _may_be_a_tempo(sign: Sign) -> bool:
    """Whether words that castoff is not sure of, such as "With energy", head the top staff."""
    heads = sign.staff == 1 and sign.text[:1].isupper()
    return heads and _sense(sign) in (("tempo", False), ("text", False))


def _is_passing(sign: Sign) -> bool:
    """Whether a tempo only bends the one in force, as "rit." does."""
    return sign.tag == "GradualTempoChange" or says(sign.text, "passing tempo")


def _typed(text: str, now: Speed, metre: Metre) -> Speed:
    """Give the speed of a new tempo in plain text. "Tempo di Valse" has only an assumed one."""
    if rate := _by_figure(text):
        return Speed.stated(rate)
    if rate := _by_bare_number(text):  # Its beat may be no quarter.
        return Speed.guessed(rate)
    if rate := _by_word(text):
        # The beat of 3/8 may be an eighth, and that of 2/2 is longer than a quarter.
        slowest = rate / 2 if metre == (3, 8) else rate
        quickest = rate * _ALLA_BREVE if metre[1] == 2 else rate
        return Speed(slowest, True, max(quickest, UNMARKED.rate))
    if says(text, "slower"):
        return now._replace(is_marked=False)
    relative = any(word in _COMPARING or is_a("mood", word) for word in plain_words(text))
    rate = now.rate if relative else max(now.rate, UNMARKED.rate)
    return Speed.guessed(rate)


def _changes(
    music: Music, signs: Sequence[Sign], first: int, start: Speed
) -> Iterator[tuple[Sign, Speed]]:
    """Yield each of one movement's tempos that sets a speed, with that speed."""
    # `before` is what "a tempo" goes back to.
    opening = now = before = start
    for sign in signs:
        metre = music.staves[0].metre(sign.measure)
        as_at_first = says(sign.text, "tempo primo")
        returns = as_at_first or says(sign.text, "a tempo")
        if sign.tag == "Tempo":
            speed = Speed.stated(xml.number(sign.parsed().findtext("tempo"), 0))
        elif music.bars[sign.measure].sets_tempo:
            continue
        elif not _is_a_tempo(sign):
            if now.quickest >= UNMARKED.rate:
                continue
            speed = Speed.guessed(now.rate)
        elif sign.tag in _TYPED and rate_by_words(music, sign.text, sign.measure):
            speed = _typed(sign.text, now, metre)
        elif returns:
            # After a slow introduction, "Tempo I" means the main tempo.
            speed = max(opening, before) if as_at_first else before
        elif _is_passing(sign):
            before = now
            continue
        else:
            speed = _typed(sign.text, now, metre)
        if speed.rate > 0:
            # The first may stand after an upbeat.
            if now is start and sign.measure <= first + 1:
                opening = now = speed
            before, now = speed if returns else now, speed
            yield sign, speed


def speeds_of(music: Music) -> dict[Position, Speed]:
    """Find where the speed is set. A movement that has no tempo goes by its heading, if it can."""
    speeds, now, spans = dict[Position, Speed](), UNMARKED, music.movements()
    found = (sign for sign in music.signs if _is_a_tempo(sign) or _may_be_a_tempo(sign))
    # A tempo that is typed over several staves is one.
    once = {(sign.position, sign.tag == "Tempo", sign.text): sign for sign in found}
    signs = sorted(once.values(), key=lambda sign: sign.position)
    for (first, last), name in zip(spans, movement_names(music, spans), strict=True):
        heading = parts.rest if (parts := numbered(name)) else name
        now = start = _typed(heading, now, music.staves[0].metre(first)) if spans[1:] else UNMARKED
        own = [sign for sign in signs if first <= sign.measure <= last]
        for sign, now in _changes(music, own, first, start):
            speeds.setdefault(Position(sign.measure, max(sign.at, ZERO)), now)
        speeds.setdefault(Position(first), start)
    return speeds
