"""The signs that a proofreader looks for, by what they mean: dynamics, pauses, letters and tempos.

The words here are model-labelled.
"""

import re
import string
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from castoff.engraving.music import senses
from castoff.engraving.music.reading import Instrument, Music
from castoff.engraving.music.signs import OWN_WORDS, PLAIN_TEXTS, Sign
from castoff.engraving.music.staff import LEVELS, Staff
from castoff.engraving.music.strokes import strokes_of
from castoff.engraving.music.vocabulary import plain_words

_WORDS = (*PLAIN_TEXTS, "PlayTechAnnotation", "SystemText", "Tempo", "GradualTempoChange")
_LETTERS = re.compile("p{1,6}|f{1,6}|m[pf]|s?f{1,3}(?:z|p{1,2}|zp)|sf{1,3}|ri?n?fz?|pf")
_SYMBOL = re.compile(r"\bdynamic([A-Z]\w*)\s*(?=dynamic)|\bdynamic([A-Z]\w*)")
_SYMBOLS = {"Sforzato": "sfz", "Forzando": "fz", "Sforzando1": "sf", "Rinforzando1": "rf"}
_SPELT_OUT = {"piano": "p", "pia": "p", "forte": "f", "pianissimo": "pp", "fortissimo": "ff"}
# A dynamic's letters in the wrong order. "pm" is left out, since it is a palm mute.
_MISSPELT = {"fs": "sf", "fm": "mf", "zf": "fz", "fsz": "sfz", "szf": "sfz", "fsp": "sfp"}
# Older music has these in place of a dynamic.
_FOR_A_DYNAMIC = re.compile(r"dol(?:c\w+)?|sotto|mezza|solo|soli")
_WORDED_LINES = {"2": "cresc.", "3": "dim."}
_LOUDER, _SOFTER = re.compile(r"(?i)\bcres"), re.compile(r"(?i)\b(?:dim(?:in|\b)|decres)")
_GRADUAL = re.compile(r"(?:de)?cres\w*|dim\w*|smorz\w*|morendo|calando")
_SLOWING = re.compile(r"rit|rall|allarg|slent\w*|ced(?:ez|endo)|retenu|zuruckhalten\w*")
_FREE = re.compile(
    r"\b(?:[ck]adenz\w*|ad lib\w*|a piacere|recit\w*|senza (?:misura|tempo)|free\w*|frei|libre\w*"
    r"|colla (?:voce|parte)|rubato|eingang|volonte)\b"
)
_REMINDER = re.compile(r"^\W*[(\[]|\b(?:sempre|toujours|immer|still)\b", re.IGNORECASE)


class Dynamic(NamedTuple):
    """A dynamic that is printed, as a sign or in a text."""

    time: int
    # Such as "mf". Empty for a word that only stands in for one, such as "dolce".
    letters: str
    sign: Sign

    @property
    def level(self) -> int | None:
        """How loud it leaves the player. None for an accent."""
        return LEVELS.get(self.letters)

    @property
    def is_plain(self) -> bool:
        """Whether it is a dynamic's sign and says nothing more."""
        return self.sign.tag == "Dynamic" and spelt_out(self.sign.text) in ("", self.letters)


# What MuseScore prints for a dynamic that it could not import.
UNREAD = "other-dynamics"
# In measures: the longest figure whose repetitions are counted.
_LONGEST_FIGURE = 4
_FIGURES = re.compile(r"[\dIV][\dIV ,+-]*\.?|\(\d+\)")


def spelt_out(text: str) -> str:
    """Write the symbols of a dynamic in a text as their letters."""

    def letters(found: re.Match[str]) -> str:
        name = found[1] or found[2]
        return _SYMBOLS.get(name) or re.sub("[^A-Z]", "", name).lower()

    return _SYMBOL.sub(letters, text).strip()


@lru_cache(4096)
def _letters_in(text: str) -> str | None:
    words = [_SPELT_OUT.get(word, word) for word in re.findall(r"[^\W\d]+", spelt_out(text))]
    said = [word for word in words if _LETTERS.fullmatch(word)]
    if said:
        return next((word for word in reversed(said) if word in LEVELS), said[0])
    return "" if any(_FOR_A_DYNAMIC.fullmatch(word.lower()) for word in words) else None


def _dynamics(music: Music) -> dict[Instrument, list[Dynamic]]:
    def read(staff: Staff) -> Iterator[Dynamic]:
        for sign in (*staff.nuances, *staff.signs):
            if sign.visible and sign.tag in ("Dynamic", "HairPin", *OWN_WORDS[:-1]):
                letters = _letters_in(sign.text)
                if sign.tag == "Dynamic" and not letters and not _GRADUAL.search(sign.text):
                    letters = _letters_in(sign.subtype) or ""
                if letters is not None:
                    yield Dynamic(clock.time(sign.position), letters, sign)

    clock = strokes_of(music)
    return {
        each: sorted((d for staff in each.audible for d in read(staff)), key=lambda d: d.time)
        for each in music.instruments
    }


def dynamics_of(music: Music) -> dict[Instrument, list[Dynamic]]:
    """List each instrument's dynamics, in the order of time."""
    return music.derived(_dynamics)


def meant_dynamic(sign: Sign) -> str | None:
    """Give the dynamic that a sign misspells, as "fs" does sf."""
    return _MISSPELT.get(spelt_out(sign.text))


def swell_in(text: str) -> str | None:
    """Give "cresc." or "dim." if some words say one of those."""
    return "cresc." if _LOUDER.search(text) else "dim." if _SOFTER.search(text) else None


def swell_word(sign: Sign) -> str | None:
    """Give "cresc." or "dim." for a sign that says so in words, with or without a line."""
    if sign.tag != "HairPin":
        return swell_in(sign.text)
    kind = _WORDED_LINES.get(sign.subtype)
    # People retype the words of a line, and those are what is read.
    return kind and (swell_in(sign.text) or kind)


def swells(staff: Staff) -> list[Sign]:
    """List a staff's hairpins, and its words such as "cresc."."""
    signs = (sign for sign in (*staff.nuances, *staff.signs) if sign.visible)
    return [s for s in signs if s.tag == "HairPin" or _GRADUAL.search(s.text)]


def texts(staff: Staff) -> list[Sign]:
    """List the words that are printed on a staff, tempos included."""
    return [sign for sign in staff.signs if sign.tag in _WORDS and sign.visible and sign.tokens]


def fermatas(staff: Staff) -> list[Sign]:
    return [sign for sign in staff.signs if sign.tag == "Fermata" and sign.visible]


def octave_lines(staff: Staff) -> list[Sign]:
    return [sign for sign in staff.signs if sign.tag == "Ottava" and sign.visible]


def rehearsal_marks(music: Music) -> list[Sign]:
    """List the rehearsal marks, and the lone capitals and boxed figures that are typed for them."""
    found = {
        sign.position: sign
        for sign in reversed(music.signs)
        if sign.visible and sign.tokens
        if sign.tag == "RehearsalMark"
        or (sign.tag in _WORDS and b"<frameType>1" in sign.markup and len(sign.text) <= 3)
        or (sign.tag == "SystemText" and re.fullmatch("[A-HK-U]", sign.text))
    }
    return [found[position] for position in sorted(found)]


def jump_signs(music: Music) -> list[Sign]:
    """List each D.C., D.S., segno, coda and Fine that is printed, as a sign or in words."""
    return [
        sign
        for sign in music.signs
        if sign.visible
        if sign.tag in ("Marker", "Jump") or (sign.tag in _WORDS and senses.jump_role(sign.text))
    ]


def has_printed_metre(music: Music) -> bool:
    return any(sign.tag == "TimeSig" and sign.visible for sign in music.signs)


def _pauses(music: Music) -> frozenset[int]:
    return frozenset(sign.measure for sign in music.signs if sign.tag in ("Fermata", "Breath"))


def paused_measures(music: Music) -> frozenset[int]:
    """Find the measures that have a fermata, a comma or a caesura on any staff."""
    return music.derived(_pauses)


def free_measures(music: Music) -> set[int]:
    """Find the measures that say "cadenza", "ad lib." or the like."""
    said = (sign for staff in music.staves for sign in texts(staff))
    return {sign.measure for sign in said if _FREE.search(" ".join(plain_words(sign.text)))}


def is_reminder(sign: Sign) -> bool:
    """Whether a text only recalls what holds already: "(pizz.)", or "sempre pizz."."""
    return _REMINDER.search(sign.text) is not None


def is_slowing(sign: Sign) -> bool:
    words = plain_words(sign.text)
    return "tempo" not in words and any(_SLOWING.fullmatch(word) for word in words)


def is_tempo(sign: Sign) -> bool:
    """Whether a text is, or may be, a tempo or a change of tempo."""
    if sign.tag in ("Tempo", "GradualTempoChange"):
        return True
    sense = senses.sense_of(sign.text, prominent=True, opening=True)
    return sense is not None and sense.kind == "tempo"


def opening_texts(music: Music) -> list[Sign]:
    """List the texts of the frames before the first measure."""
    top = music.staves[0].signs
    return [s for s in top if s.tag == "Text" and s.measure == 1 and s.visible and s.tokens]


def may_head(sign: Sign) -> bool:
    """Whether a text stands where a tempo would, and is no direction that castoff knows."""
    own = sign.directions
    return sign.staff == 1 and not sign.below and (not own or any(d.unknown for d in own))


def was_dragged(sign: Sign) -> bool:
    """Whether somebody has moved a sign from its automatic place."""
    return b"<offset" in sign.markup


def _figures(staff: Staff) -> list[Sign]:
    return [sign for sign in texts(staff) if _FIGURES.fullmatch(sign.text)]


def counted_bars(staff: Staff, players: Collection[int]) -> list[Sign]:
    """List the figures that count upward by even steps, with numbers that call no player.

    Any pair may also be called as 1 and 2.
    """
    read = ((sign.text.strip("()."), sign) for sign in _figures(staff))
    figures = [(int(digits[:9]), sign) for digits, sign in read if digits.isdecimal()]

    def form(sign: Sign) -> str:
        return sign.text.strip(string.digits)[-1:]

    def step(pair: tuple[tuple[int, Sign], tuple[int, Sign]]) -> tuple[int, int]:
        (first, earlier), (second, later) = pair
        rise = second - first if form(earlier) == form(later) else 0
        return rise, later.measure - earlier.measure

    found = []
    for (rise, measures), pairs in groupby(pairwise(figures), step):
        run = [figure for pair in pairs for figure in pair]
        calls = any({number for number, _ in run} <= {*own} for own in (players, (1, 2)))
        if rise > 0 and 0 < measures <= _LONGEST_FIGURE and not calls:
            found += [sign for _, sign in run]
    return found


def counts(staff: Staff) -> list[Sign]:
    """List the bare figures that may be slide positions, valves or a count of bars.

    A player's number usually has a point, and a staff has no more than two.
    """
    figures = _figures(staff)
    many = len({sign.text.rstrip(".") for sign in figures}) > 2
    return [sign for sign in figures if many or not sign.text.endswith(".")]
