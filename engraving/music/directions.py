"""Reads a text on a staff as typed directions to its players, or to some of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from typing import Literal

from castoff.engraving.music import names
from castoff.engraving.music.catalogue import Meaning
from castoff.engraving.music.clauses import Clause, clauses_in
from castoff.engraving.music.identity import meanings_of
from castoff.engraving.music.phrases import AFTER_A_JUMP, LASTING, Phrase, phrases_in
from castoff.engraving.music.vocabulary import is_a, number_of, patterns, plain_words

_GOES_TO = re.compile(r"\b(?:cut|go|jump|skip|back|on|repeat) to\b", re.IGNORECASE)
_SOLOS = ("solo", "sola", "soli")


@dataclass(frozen=True)
class Direction:
    """One clause of a text on a staff. What it does not speak of is None or empty."""

    # Its words, without those that say who plays or whose it is.
    words: str
    # The numbers of the players that it is for.
    whose: tuple[int, ...] = ()
    # Who plays from here on, and who stops.
    plays: tuple[int, ...] | Literal["all", "solo"] | None = None
    stops: tuple[int, ...] = ()
    # How many it says play together, as in "a 3".
    together: int = 0
    muted: bool | None = None
    # Which mute, such as "cup", where it says.
    mute: str = ""
    plucked: bool | None = None
    divided: bool | None = None
    # Such as "sul pont.". "" goes back to the ordinary way.
    technique: str | None = None
    # Whether it may be such a way that castoff does not know, or an octave's shift in words.
    may_last: bool = False
    # Whether it announces a change of instrument or crook.
    announces: bool = False
    instrument: tuple[Meaning, ...] = ()
    tonic: int | None = None
    is_cue: bool = False
    # Whether it holds only on some laps of a repeat.
    conditional: bool = False
    # Whether it speaks of "the others", which castoff does not follow.
    others: bool = False
    # Whether it speaks of players in words that castoff cannot follow to their end.
    unsure: bool = False
    # Whether even its beginning is in no form that castoff knows.
    unparsed: bool = False
    # The words that castoff cannot read.
    unknown: tuple[str, ...] = ()

    @property
    def lasts(self) -> bool:
        """Whether it changes how, or on what, a player goes on playing."""
        return self.announces or (self.muted, self.plucked, self.technique) != (None, None, None)


@lru_cache(4096)
def tokens_of(text: str) -> frozenset[str]:
    """Reduce a text to what it says, whatever its case, accents, stops and abbreviations."""
    words = plain_words(text)
    if any(is_a("tempo", word) or is_a("speed", word) for word in words):
        words = [word for word in words if not is_a("manner", word) and word not in ("e", "ed")]
    return frozenset(words)


def has_manner(text: str) -> bool:
    """Whether a text also says how to play, which its tokens leave out."""
    return any(is_a("manner", word) for word in plain_words(text))


def only_qualifies(text: str) -> bool:
    """Whether a text is such as "più" or "sempre", and so goes before what it is said of."""
    return all(is_a("qualifier", word) for word in plain_words(text))


def may_follow(text: str) -> bool:
    """Whether a text can stand after a dynamic: "pp sempre" is read, and "f più" is not."""
    return not only_qualifies(text) or {*plain_words(text)} <= {"sempre", "subito", "sub"}


def leads_to_a_dynamic(text: str) -> bool:
    """Whether a text is read before its dynamic, as "cresc. al" and "più" are."""
    *before, last = plain_words(text) or [""]
    # "poco a poco" goes with what is before it.
    leads = last in ("poco", "quasi") and before in ([], ["un"])
    return leads or last in ("al", "ad", "to", "ma", "piu", "meno")


def is_numeral(text: str) -> bool:
    """Whether a text is only a Roman numeral, which may number a movement, player or string."""
    return re.fullmatch("[ivx]{1,5}", " ".join(plain_words(text))) is not None


@lru_cache(4096)
def says(text: str, what: str) -> bool:
    """Whether a whole text matches an entry of the vocabulary, such as "attacca"."""
    return patterns("whole")[what].fullmatch(" ".join(plain_words(text))) is not None


def _switch(kinds: Sequence[str], on: str, off: str) -> bool | None:
    return next((kind == on for kind in reversed(kinds) if kind in (on, off)), None)


def _who_plays(
    clause: Clause, numbers: tuple[int, ...]
) -> tuple[int, ...] | Literal["all", "solo"] | None:
    kinds = {phrase.kind for phrase in clause.phrases}
    if "tacet" in kinds or clause.role in ("stops", "along"):
        return None
    if clause.role in ("all", "joins") or {"together", "unison"} & kinds:
        return "all"
    if "solo" in kinds:
        return numbers or "solo"
    # A number before an instruction says whose that is, and not who plays.
    told = clause.loose or kinds & {*LASTING, "effect", "unit"}
    return numbers if clause.role == "named" and not told else None


def _together(clause: Sequence[Phrase]) -> int:
    """Count the players of "a 3" or "zu zweit"."""
    said = [phrase.text for phrase in clause if phrase.kind == "together"]
    counts = patterns("together").items()
    return max((int(n) for n, forms in counts if any(map(forms.fullmatch, said))), default=0)


def _mute(clause: Sequence[Phrase]) -> str:
    words = (word for phrase in clause if phrase.kind == "mute_on" for word in phrase.text.split())
    shapes = patterns("mutes").items()
    return next((name for word in words for name, forms in shapes if forms.fullmatch(word)), "")


def _rejoins(clause: Sequence[Phrase]) -> bool:
    """Whether it ends a divisi, as "zus." does. To strings, "a 2" may begin one."""
    together = (phrase.text for phrase in clause if phrase.kind == "together")
    divides = any(phrase.kind == "divided" for phrase in clause)
    return not divides and any(
        not re.match("(a|zu) ?", words) or words[:3] in ("zus", "all") for words in together
    )


def _words(text: str, clause: Clause, *, whole: bool) -> str:
    """Give a clause without the words that say who plays or whose it is."""
    phrases = clause.phrases
    # A player likes to know of a solo.
    kept = [p for p in phrases if p not in clause.who or p.text in _SOLOS]
    if whole or len(kept) == len(phrases):
        start = 0 if phrases[0].start <= 1 else phrases[0].start
        words = text[start : phrases[-1].end + text[phrases[-1].end :].startswith(")")]
        return words if "(" in words else words.removesuffix(")")
    runs = (list(run) for is_kept, run in groupby(phrases, kept.__contains__) if is_kept)
    words = " ".join(text[run[0].start : run[-1].end] for run in runs).strip(" &+/")
    return words + ")" * (words.count("(") - words.count(")"))


def _tonic(text: str, phrases: Sequence[Phrase]) -> int | None:
    """Read the key of "muta in Es". In "1st only to B", that is a rehearsal letter."""
    said = text[phrases[0].start : phrases[-1].end]
    key = names.parse(re.sub(r"\b(?i:to|nach) (?=[A-H]\W*$|[A-H][b♭])", "in ", said).rstrip("."))
    limited = any(phrase.kind in ("only", "tacet", "lap", "player") for phrase in phrases)
    to_a_letter = (limited or _GOES_TO.search(said)) and " in " not in said
    return key.tonic if key.key and not to_a_letter else None


def _direction(text: str, clause: Clause) -> Direction:
    phrases, role = clause.phrases, clause.role
    kinds = [phrase.kind for phrase in phrases]
    # The figure of "2 players" counts them, and those of "with Ob. 1" are another staff's.
    numbered = () if role in ("all", "along") else (p for p in phrases if p.kind == "number")
    numbers = tuple(number_of(phrase.text) or 0 for phrase in numbered)
    # "Cued in 2nd" and "1st only on D.S." hold only sometimes, as "2nd time" does.
    sometimes = "cue" in kinds or AFTER_A_JUMP.search(text) is not None
    named = [phrase for phrase in phrases if phrase.kind == "instrument"]
    tonic = _tonic(text, phrases)
    technique = next((p for p in phrases if p.kind in ("technique", "ordinary")), None)
    return Direction(
        _words(text, clause, whole=role == "along" or (clause.loose and tonic is None)),
        whose=numbers,
        plays=_who_plays(clause, numbers),
        stops=numbers if role == "stops" else (),
        together=_together(phrases),
        muted=_switch(kinds, "mute_on", "mute_off"),
        mute=_mute(phrases),
        plucked=_switch(kinds, "pizzicato", "arco"),
        divided=False if _rejoins(phrases) else _switch(kinds, "divided", "unison"),
        technique=technique and (technique.text if technique.kind == "technique" else ""),
        may_last=not {"unknown", "effect", "unit"}.isdisjoint(kinds),
        announces="change" in kinds and bool(named or tonic),
        instrument=meanings_of(text[named[-1].start : named[-1].end]) if named else (),
        tonic=tonic,
        is_cue="cue" in kinds or "section_name" in kinds,
        conditional="lap" in kinds or (sometimes and bool(numbers)),
        others="others" in kinds or role == "along",
        unsure=clause.loose and tonic is None and role != "along",
        unknown=tuple(p.text for p in phrases if p.kind == "unknown" and not tonic),
    )


def _agree(said: Sequence[Direction]) -> bool:
    """Whether a text's clauses can all be followed. In "1. (2. ad lib.)", the second may play."""
    first, *rest = said
    if rest and any(each.unsure for each in said):
        return False
    if first.plays in (None, "all"):
        return first.plays == "all" or bool(first.stops) or not any(each.plays for each in rest)
    return all(each.lasts or each.tonic or each.stops or each.others for each in rest)


@lru_cache(4096)
def directions_in(text: str) -> tuple[Direction, ...]:
    """Read what a text tells the players of its own staff: one direction for each clause."""
    if not (phrases := phrases_in(text)):
        return ()
    said = [_direction(text, clause) for clause in clauses_in(text, phrases) or ()]
    if not said or not _agree(said):
        whole = _direction(text, Clause("nobody", phrases))
        return (replace(whole, words=text, unsure=True, unparsed=True),)
    first, *rest = said
    # In "a 2 (1. espr.)", the aside says whose its words are, and not who plays.
    return (first, *(replace(each, plays=None) if first.plays == "all" else each for each in rest))
