"""Reads a text on a staff as typed directions to its players, or to some of them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import groupby
from typing import Literal, NamedTuple

from castoff.engraving.music import names
from castoff.engraving.music.catalogue import Meaning
from castoff.engraving.music.identity import meanings_of
from castoff.engraving.music.vocabulary import is_a, number_of, patterns, plain_words, words_of

_A_SENTENCE = 3
_GOES_TO = re.compile(r"\b(?:cut|go|jump|skip|back|on|repeat) to\b", re.IGNORECASE)
_ALONG_WITH = ("with", "w", "col", "coll", "colla", "con", "mit", "avec")
_AFTER_A_JUMP = re.compile(r"\bD\.? ?[SC]\b")
_LONGEST_PHRASE = 5
_FOR_ALL = ("tempo", "speed", "mood", "heading", "section")
_WHO = ("number", "together", "unison", "solo", "only", "joins", "tacet", "player")
_SOLOS = ("solo", "sola", "soli")
_LASTING = ("mute_on", "mute_off", "pizzicato", "arco", "technique", "ordinary", "change")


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
    # Whether it announces a change of instrument or crook.
    announces: bool = False
    instrument: tuple[Meaning, ...] = ()
    tonic: int | None = None
    is_cue: bool = False
    # Whether it holds only on some laps of a repeat.
    conditional: bool = False
    # Whether it speaks of "the others", which castoff does not follow.
    others: bool = False
    # The words that castoff cannot read.
    unknown: tuple[str, ...] = ()

    @property
    def lasts(self) -> bool:
        """Whether it changes how, or on what, a player goes on playing."""
        return self.announces or (self.muted, self.plucked, self.technique) != (None, None, None)


class _Phrase(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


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


def is_numeral(text: str) -> bool:
    """Whether a text is only a Roman numeral, which may number a movement, player or string."""
    return re.fullmatch("[ivx]{1,5}", " ".join(plain_words(text))) is not None


@lru_cache(4096)
def says(text: str, what: str) -> bool:
    """Whether a whole text matches an entry of the vocabulary, such as "attacca"."""
    return patterns("whole")[what].fullmatch(" ".join(plain_words(text))) is not None


def _kind_of(phrase: str, printed: str) -> str | None:
    if number_of(phrase):
        return "number"
    kind = next((kind for kind in patterns("words") if is_a(kind, phrase)), None)
    numbered = any(map(number_of, phrase.split()))
    if _AFTER_A_JUMP.search(printed):  # "D.S." is no snare drum.
        return kind
    # "Piano" and "B." are seldom an instrument here. "Vib." is one, and "vib." is not.
    if (kind and (kind != "effect" or printed.islower())) or len(phrase) == 1 or numbered:
        return kind
    known = any(is_a(each, word) for word in phrase.split() for each in (*_WHO[1:], *_LASTING))
    return "instrument" if not known and any(m.usual for m in meanings_of(printed)) else kind


def _phrases(text: str) -> Iterator[_Phrase]:
    """Cut a text into the longest phrases that the vocabulary has, and single unknown words."""
    words, plain = words_of(text), plain_words(text)
    at = 0
    while at < len(words):
        for stop in range(min(at + _LONGEST_PHRASE, len(words)), at, -1):
            start, end = words[at].start, words[stop - 1].end
            end += len(text[end:]) - len(text[end:].lstrip(".°"))
            phrase = " ".join(plain[at:stop])
            if (kind := _kind_of(phrase, text[start:end])) or stop == at + 1:
                yield _Phrase(kind or "unknown", phrase, start, end)
                at = stop
                break


def _players_only(phrases: list[_Phrase]) -> list[_Phrase]:
    """Take the numbers that count something else, as in "2nd time" or "Tempo I", for that."""
    read: list[_Phrase] = []
    for at, phrase in reversed(list(enumerate(phrases))):
        before, after = phrases[at - 1] if at else None, read[0].kind if read else ""
        counted = before is not None and (before.kind in _FOR_ALL or before.text == "play")
        counted &= after != "tacet"
        is_fraction = after == "qualifier" and read[0].text == "/" and read[1:2] != []
        # "2nd 8vb" tells a player, and "2 octaves" counts.
        if after == "unit" and re.fullmatch("8v[ab]?", read[0].text):
            after = ""
        if re.fullmatch(r"\d+(?:st|nd|rd|th)?x", phrase.text):
            phrase = phrase._replace(kind="lap")
        elif phrase.kind == "number" and (
            counted or (read[1].kind if is_fraction else after) in ("lap", "unit", "heading")
        ):
            phrase = phrase._replace(kind="unit")
        read.insert(0, phrase)
    return read


def _counts(text: str, phrases: list[_Phrase]) -> list[_Phrase]:
    """Take "2 players" for a count, "-2" for one who stops, and "2 Fl." for what it cannot tell."""
    if not phrases or phrases[0].kind != "number":
        return phrases
    first, *rest = phrases
    if re.fullmatch(r"[(\s]*[-\u2013]\s*", text[: first.start]) and not rest:
        return [first, first._replace(kind="tacet")]
    if not (rest and re.fullmatch("[2-8]", text[first.start : first.end])):
        return phrases
    noun = text[rest[0].start : rest[0].end]
    if rest[0].kind == "player" or (rest[0].kind == "instrument" and names.parse(noun).is_plural):
        kind = "together" if noun.endswith("s") or rest[0].kind == "instrument" else "unknown"
    elif rest[0].kind == "instrument" and not {p.kind for p in rest} & {*_LASTING}:
        kind = "unknown"
    elif rest[0].text in ("feel", "beat"):
        kind = "unit"
    else:
        return phrases
    return [first._replace(kind=kind, end=rest[0].end), *rest[1:]]


def _joins_or_leaves(text: str, phrases: list[_Phrase]) -> list[_Phrase]:
    """Read "senza 2." as one who stops, and "and 2nd" as one who joins in."""
    named = [at for at, p in enumerate(phrases) if p.kind in ("number", "instrument", "player")]
    who = phrases[named[0] : named[-1] + 1] if named else []
    if len(who) != len(named) or not any(each.kind == "number" for each in who):
        return phrases
    before, after = text[: who[0].start].strip("( "), text[who[-1].end :].strip(" ).!")
    if before.casefold() == "no.":  # It stands for "number".
        return [who[0]._replace(start=phrases[0].start), *who[1:], *phrases[named[-1] + 1 :]]
    if says(before, "without") and not after:
        return [*who, who[0]._replace(kind="tacet")]
    if (before == "&" or says(before, "and")) if not after else says(after, "comes in"):
        return [who[0]._replace(kind="joins"), *who]
    return phrases


def _opened(phrases: list[_Phrase]) -> list[_Phrase]:
    """Take "open" for the end of a mute or of stopping, unless it is said of something else."""
    beside = ["open", "qualifier", "manner", "expression", *_WHO]
    if sum(p.kind == "number" for p in phrases) > 1:  # "1st open, 2nd muted"
        beside += _LASTING
    of_a_mute = all(p.kind in beside for p in phrases)
    kinds = ("mute_off", "ordinary") if of_a_mute else ("effect",)
    return [
        phrase._replace(kind=kind)
        for phrase in phrases
        for kind in (kinds if phrase.kind == "open" else (phrase.kind,))
    ]


def _opens_brackets(text: str, phrase: _Phrase) -> bool:
    return text[: phrase.start].endswith(("(", "["))


def _clauses(text: str, phrases: list[_Phrase]) -> Iterator[list[_Phrase]]:
    """Start a clause at a number in an aside, or once an earlier one has been told something."""
    clause: list[_Phrase] = []
    for phrase in phrases:
        kinds = [each.kind for each in clause]
        numbered = {"number", "together", "unison"} & {*kinds}
        of_all = {"together", "unison"} & {*kinds} and "number" not in kinds
        aside = (of_all or _opens_brackets(text, phrase)) and phrases[-1].kind != "number"
        told = {*kinds} & {*_LASTING, "solo", "tacet"}
        told |= {*kinds} & {"only", "player"} if phrases[-1].kind == "tacet" else set()
        if phrase.kind == "number" and numbered and (told or aside):
            yield clause
            clause = []
        clause.append(phrase)
    yield clause


def _switch(kinds: Sequence[str], on: str, off: str) -> bool | None:
    return next((kind == on for kind in reversed(kinds) if kind in (on, off)), None)


def _who_plays(
    kinds: Sequence[str], numbers: tuple[int, ...]
) -> tuple[int, ...] | Literal["all", "solo"] | None:
    if "tacet" in kinds:
        return None
    if {"together", "unison"} & {*kinds} or (numbers and kinds[0] == "joins"):
        return "all"
    if "solo" in kinds:
        return numbers or "solo"
    # A number before an instruction says whose that is, and not who plays.
    return numbers if numbers and not {*kinds} & {*_LASTING, "effect", "unit", "unknown"} else None


def _together(clause: list[_Phrase]) -> int:
    """Count the players of "a 3" or "zu zweit"."""
    said = [phrase.text for phrase in clause if phrase.kind == "together"]
    counts = patterns("together").items()
    return max((int(n) for n, forms in counts if any(map(forms.fullmatch, said))), default=0)


def _mute(clause: list[_Phrase]) -> str:
    words = (word for phrase in clause if phrase.kind == "mute_on" for word in phrase.text.split())
    shapes = patterns("mutes").items()
    return next((name for word in words for name, forms in shapes if forms.fullmatch(word)), "")


def _rejoins(clause: list[_Phrase]) -> bool:
    """Whether it ends a divisi, as "zus." does. To strings, "a 2" may begin one."""
    together = (phrase.text for phrase in clause if phrase.kind == "together")
    divides = any(phrase.kind == "divided" for phrase in clause)
    return not divides and any(
        not re.match("(a|zu) ?", words) or words[:3] in ("zus", "all") for words in together
    )


def _words(text: str, clause: list[_Phrase], numbers: tuple[int, ...]) -> str | None:
    """Give a clause without the words that say who plays or whose it is. None if it has none."""
    kinds = [phrase.kind for phrase in clause]
    # In "Fl. 2 muta in Picc.", the first instrument is only a way to name the player.
    named = [
        p for at, p in enumerate(clause) if p.kind == "instrument" and "change" not in kinds[:at]
    ]
    naming = (
        named[:1]
        if numbers and clause.index(named[0] if named else clause[0]) <= kinds.index("number") + 1
        else []
    )
    # A player likes to know of a solo.
    kept = [p for p in clause if (p.kind not in _WHO or p.text in _SOLOS) and p not in naming]
    # A sentence makes no sense without its numbers.
    if kept == clause or kinds.count("unknown") >= _A_SENTENCE:
        return None
    if all(p.kind == "qualifier" and len(p.text) <= 3 for p in kept):
        return ""
    runs = (list(run) for is_kept, run in groupby(clause, kept.__contains__) if is_kept)
    return " ".join(text[run[0].start : run[-1].end] for run in runs).strip(" &+/")


def _direction(text: str, clause: list[_Phrase]) -> Direction:
    kinds = [phrase.kind for phrase in clause]
    numbers = tuple(number_of(p.text) or 0 for p in clause if p.kind == "number")
    # "Cued in 2nd" and "1st only on D.S." hold only sometimes, as "2nd time" does.
    sometimes = "cue" in kinds or _AFTER_A_JUMP.search(text) is not None
    plays, conditional = _who_plays(kinds, numbers), "lap" in kinds or (sometimes and bool(numbers))
    named = [p for p in clause if p.kind == "instrument"]
    said = text[clause[0].start : clause[-1].end]
    key = names.parse(re.sub(r"\b(?i:to|nach) (?=[A-H]\W*$|[A-H][b♭])", "in ", said).rstrip("."))
    # In "1st only to B", that is a rehearsal letter.
    goes_to = not {"only", "tacet", "lap", "player"}.isdisjoint(kinds) or _GOES_TO.search(said)
    to_a_letter = goes_to and " in " not in said
    tonic = key.tonic if key.key and not to_a_letter else None
    if tonic is not None and isinstance(plays, tuple):
        plays = None
    words = _words(text, clause, numbers) if (numbers or plays) and not conditional else None
    if words is None:
        start = 0 if clause[0].start <= 1 else clause[0].start
        words = text[start : clause[-1].end + text[clause[-1].end :].startswith(")")]
        words = words if "(" in words else words.removesuffix(")")
    technique = next((p for p in clause if p.kind in ("technique", "ordinary")), None)
    return Direction(
        words,
        whose=numbers,
        plays=plays,
        stops=numbers if "tacet" in kinds else (),
        together=_together(clause),
        muted=_switch(kinds, "mute_on", "mute_off"),
        mute=_mute(clause),
        plucked=_switch(kinds, "pizzicato", "arco"),
        divided=False if _rejoins(clause) else _switch(kinds, "divided", "unison"),
        technique=technique and (technique.text if technique.kind == "technique" else ""),
        announces="change" in kinds and bool(named or tonic),
        instrument=meanings_of(text[named[-1].start : named[-1].end]) if named else (),
        tonic=tonic,
        is_cue="cue" in kinds or "section_name" in kinds,
        conditional=conditional,
        others="others" in kinds,
        unknown=tuple(p.text for p in clause if p.kind == "unknown" and not tonic),
    )


def _afterthought(text: str, phrases: list[_Phrase]) -> tuple[list[_Phrase], list[Direction]]:
    """Take "with Ob." or "no 2nd" off the end of a text that has said who plays."""
    for at, phrase in enumerate(phrases):
        head, tail = phrases[:at], phrases[at:]
        if {"number", "together", "solo"}.isdisjoint(each.kind for each in head):
            continue
        kinds = [each.kind for each in tail]
        if says(phrase.text, "without") and kinds[1:] == ["number"]:
            return head, [_direction(text, [tail[1], tail[1]._replace(kind="tacet")])]
        if "instrument" in kinds and (phrase.text in _ALONG_WITH or "cue" in kinds[:2]):
            words, said = text[phrase.start :], _direction(text, tail)
            words = words if "(" in words else words.removesuffix(")")
            # Its numbers are another staff's, or else it is a question.
            return head, [replace(said, words=words, whose=(), plays=None, stops=(), others=True)]
    return phrases, []


@lru_cache(4096)
def directions_in(text: str) -> tuple[Direction, ...]:
    """Read what a text tells the players of its own staff: one direction for each clause."""
    phrases = _counts(text, _players_only(list(_phrases(text))))
    phrases, last = _afterthought(text, _opened(_joins_or_leaves(text, phrases)))
    found: list[Direction] = []
    for clause in filter(None, _clauses(text, phrases)):
        said = _direction(text, clause)
        # In "a 2 (1. espr.)", the aside says whose its words are, and not who plays.
        bracketed = _opens_brackets(text, clause[0])
        aside = found and (found[0].plays == "all" or (found[0].plays and bracketed))
        found.append(replace(said, plays=None) if aside else said)
    return (*found, *last)
