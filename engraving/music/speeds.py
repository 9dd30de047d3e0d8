"""Finds how fast the music goes: by its tempo marks, and by tempos typed as plain text."""

import re
from collections.abc import Iterator, Sequence

from castoff.engraving.music import senses
from castoff.engraving.music.directions import says
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Music
from castoff.engraving.music.signs import Sign
from castoff.engraving.music.vocabulary import for_people, patterns, plain_words
from castoff.engraving.score import xml
from castoff.engraving.score.voices import ZERO

# Quarter notes a minute where no tempo is marked, as in MuseScore.
ASSUMED_TEMPO = 120
# In quarter notes.
BEATS = {"quarter": 1, "half": 2, "eighth": 0.5, "8th": 0.5, "♩": 1, "♪": 0.5, "q": 1}
METRONOME = re.compile(
    rf"(?<!\w)(?P<dotted>dotted[ -])?(?P<beat>{'|'.join(BEATS)})(?: note)?(?P<dot>\.?) ?= ?"
    r"(?P<about>ca?\.? ?)?(?P<rate>\d{1,3})",
    re.IGNORECASE,
)
# A metronome mark whose note is in some font's own sign, or is left out.
_A_NUMBER = re.compile(r"(?:=|M\. ?M\.)\D{0,7}(\d{2,3})\b|\b(\d{2,3}) ?bpm", re.IGNORECASE)
_COMPARING = frozenset({"piu", "meno", "plus", "moins", "more", "less", "not", "nicht", "pas"})
_TYPED = ("StaffText", "SystemText", "Expression")


def rate_of(mark: re.Match[str]) -> float:
    """Give the quarter notes a second of a match of `METRONOME`."""
    beat = BEATS[mark["beat"].lower()] * (1.5 if mark["dotted"] or mark["dot"] else 1)
    return max(int(mark["rate"]), 1) * beat / 60


def rate_by_words(music: Music, text: str, measure: int) -> float | None:
    """Give the quarter notes a second of a typed tempo: by its number, or its first speed word.

    None where the measure has a mark, and for "più lento" and its like.
    """
    if music.bars[measure].sets_tempo:
        return None
    if mark := METRONOME.search(for_people(text)):
        return rate_of(mark)
    if number := _A_NUMBER.search(text):
        return int(number[1] or number[2]) / 60
    words, speeds = plain_words(text), patterns("speeds").items()
    if not text.lstrip("([ ")[:1].isupper() or not _COMPARING.isdisjoint(words):
        return None
    return next((int(n) / 60 for w in words for n, forms in speeds if forms.fullmatch(w)), None)


def _is_a_tempo(sign: Sign) -> bool:
    typed = sign.tag in _TYPED and sign.staff == 1 and senses.is_a_tempo(sign.text)
    return typed or sign.tag in ("Tempo", "GradualTempoChange")


def _changes(music: Music, signs: Sequence[Sign], first: int) -> Iterator[tuple[Sign, float]]:
    """Yield each of one movement's tempos that sets a speed, with that speed."""
    # `before` is what "a tempo" goes back to.
    opening = now = before = 0.0
    for sign in signs:
        if sign.tag == "Tempo":
            rate = xml.number(sign.parsed().findtext("tempo"), 0)
        elif music.bars[sign.measure].sets_tempo:
            continue
        elif typed := sign.tag in _TYPED and rate_by_words(music, sign.text, sign.measure):
            rate = typed
        elif says(sign.text, "tempo primo"):
            # After a slow introduction it means the main tempo. The quicker leaves less to turn in.
            rate = max(opening, before)
        else:
            rate = before if says(sign.text, "a tempo") else 0
        if rate <= 0:
            before = now
            continue
        opening = opening or (rate if sign.measure <= first + 1 else ASSUMED_TEMPO / 60)
        returns = says(sign.text, "tempo primo") or says(sign.text, "a tempo")
        before, now = rate if returns else now or opening, rate
        yield sign, rate


def rates_of(music: Music) -> dict[Position, float]:
    """Find where the speed is set, in quarter notes a second. Mere words hold for one movement."""
    rates: dict[Position, float] = {}
    signs, typed = sorted(filter(_is_a_tempo, music.signs), key=lambda sign: sign.position), False
    for first, last in music.movements():
        was_typed, typed = typed, False
        for sign, rate in _changes(music, [s for s in signs if first <= s.measure <= last], first):
            rates.setdefault(Position(sign.measure, max(sign.at, ZERO)), rate)
            typed = sign.tag != "Tempo"
        if was_typed:
            rates.setdefault(Position(first), ASSUMED_TEMPO / 60)
    return rates
