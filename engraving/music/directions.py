"""Reads a text of the score as typed directions: to everyone, or to some of a staff's players.

MusicXML has only one kind of text, and many people use no other, so the words have to tell.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple, cast, get_args

from castoff.engraving.music import names
from castoff.engraving.music.catalogue import Meaning
from castoff.engraving.music.identity import meanings_of
from castoff.engraving.music.vocabulary import number_of, patterns, words_of

JumpRole = Literal["da capo", "dal segno", "to coda", "coda", "segno", "fine"]

# A longer text is a remark that mentions a jump or a tempo.
_MOST_WORDS = 10
_LONGEST_PHRASE = 4
# "string." is short for stringendo only with its stop.
_A_STRING = re.compile(r"\bstring(?![.e])", re.IGNORECASE)
_FOR_ALL = ("tempo", "mood", "heading", "section")
_WHO = ("number", "together", "unison", "solo", "only", "joins", "tacet", "player")
_LASTING = ("mute_on", "mute_off", "pizzicato", "arco", "technique", "ordinary", "change")
# These make a text one player's own, whatever else it says.
_OWN = ("mute_on", "pizzicato", "arco", "solo", "divided", "unison", "effect", "cue")


class Sense(NamedTuple):
    """What a text tells everyone, and whether that is beyond doubt."""

    kind: Literal["tempo", "jump", "heading", "general pause"]
    certain: bool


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
    muted: bool | None = None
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
    # The words that castoff cannot read.
    unknown: tuple[str, ...] = ()


class _Phrase(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


def _plain(text: str) -> list[str]:
    short = patterns("short").items()
    words = (word.text for word in words_of(text))
    return [next((name for name, long in short if long.fullmatch(w)), w) for w in words]


def _is(kind: str, word: str) -> bool:
    return patterns("words")[kind].fullmatch(word) is not None


@lru_cache(4096)
def tokens_of(text: str) -> frozenset[str]:
    """Reduce a text to what it says, whatever its case, accents, stops and abbreviations."""
    words = _plain(text)
    if any(_is("tempo", word) for word in words):
        words = [word for word in words if not _is("manner", word) and word not in ("e", "ed")]
    return frozenset(words)


def has_manner(text: str) -> bool:
    """Whether a text also says how to play, which its tokens leave out."""
    return any(_is("manner", word) for word in _plain(text))


def only_qualifies(text: str) -> bool:
    """Whether a text is such as "più" or "sempre", and so goes before what it is said of."""
    return all(_is("qualifier", word) for word in _plain(text))


def may_follow(text: str) -> bool:
    """Whether a text can stand after a dynamic: "pp sempre" is read, and "f più" is not."""
    return not only_qualifies(text) or {*_plain(text)} <= {"sempre", "subito", "sub"}


def is_numeral(text: str) -> bool:
    """Whether a text is only a Roman numeral, which may number a movement, player or string."""
    return re.fullmatch("[ivx]{1,5}", " ".join(_plain(text))) is not None


@lru_cache(4096)
def says(text: str, what: str) -> bool:
    """Whether a whole text matches an entry of the vocabulary, such as "attacca"."""
    return patterns("whole")[what].fullmatch(" ".join(_plain(text))) is not None


@lru_cache(4096)
def jump_role(text: str) -> JumpRole | None:
    """Give the part that a text plays in a D.C. or D.S., if it plays one."""
    words = _plain(text)
    if len(words) > _MOST_WORDS or {"tacet", "only", "on", "play"} & {*words}:
        return None  # "Tacet on D.S." is one player's.
    return cast(JumpRole | None, next((r for r in get_args(JumpRole) if says(text, r)), None))


@lru_cache(4096)
def sense_of(text: str, *, prominent: bool) -> Sense | None:
    """Say what a text tells everyone. None if it is one player's own.

    It is `prominent` if it stands where a tempo does: over the top staff.
    """
    words = _plain(_A_STRING.sub("cord", text))
    if not words or len(words) > _MOST_WORDS:
        return None
    if jump_role(text):
        return Sense("jump", True)
    if says(text, "general pause"):
        return Sense("general pause", True)
    headline = prominent and text.lstrip("([ ")[:1].isupper()
    plain = all(any(_is(kind, w) for kind in (*_FOR_ALL, "qualifier", "manner")) for w in words)
    own = any(_is(kind, word) for word in words for kind in _OWN) or "soli" in words
    leading = next((word for word in words if not _is("qualifier", word)), "")

    def has(kind: str) -> bool:
        return any(_is(kind, word) for word in words)

    def sure(kind: str) -> bool:
        return not own and (plain or (headline and _is(kind, leading)))

    if has("tempo") or ("=" in words and words[0].startswith(("metnote", "\u2669", "\u266a"))):
        return Sense("tempo", sure("tempo"))
    if has("heading"):
        return Sense("heading", sure("heading"))
    if plain and (has("mood") or has("section")):
        return Sense("tempo" if has("mood") else "heading", headline)
    return None


def _kind_of(phrase: str, printed: str) -> str | None:
    if number_of(phrase):
        return "number"
    kind = next((kind for kind in patterns("words") if _is(kind, phrase)), None)
    numbered = any(map(number_of, phrase.split()))
    # "Piano" and "B." are seldom an instrument here, and "Arpa" is no arpeggio.
    if kind not in (None, "effect") or len(phrase) == 1 or numbered:
        return kind
    known = any(_is(each, word) for word in phrase.split() for each in (*_WHO[1:], *_LASTING))
    return "instrument" if not known and any(m.usual for m in meanings_of(printed)) else kind


def _phrases(text: str) -> Iterator[_Phrase]:
    """Cut a text into the longest phrases that the vocabulary has, and single unknown words."""
    words, plain = words_of(text), _plain(text)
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


def _players_only(phrases: list[_Phrase]) -> Iterator[_Phrase]:
    """Take the numbers that count something else, as in "2nd time" or "Tempo I", for that."""
    kinds = ["", *(phrase.kind for phrase in phrases), ""]
    for before, phrase, after in zip(kinds, phrases, kinds[2:], strict=False):
        counts = after in ("lap", "unit") or before in _FOR_ALL or after == "heading"
        if re.fullmatch(r"\d+(?:st|nd|rd|th)?x", phrase.text):
            yield phrase._replace(kind="lap")
        else:
            yield phrase._replace(kind="unit") if phrase.kind == "number" and counts else phrase


def _clauses(phrases: list[_Phrase]) -> Iterator[list[_Phrase]]:
    """Start a new clause at a number, once an earlier number has been told something."""
    clause: list[_Phrase] = []
    for phrase in phrases:
        kinds = [each.kind for each in clause]
        numbered = {"number", "together"} & {*kinds}
        if phrase.kind == "number" and numbered and {*kinds} & {*_LASTING, "solo", "tacet"}:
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
    return numbers if numbers and not {*kinds} & {*_LASTING, "effect"} else None


def _direction(text: str, clause: list[_Phrase]) -> Direction:
    kinds = [phrase.kind for phrase in clause]
    numbers = tuple(number_of(p.text) or 0 for p in clause if p.kind == "number")
    plays, conditional = _who_plays(kinds, numbers), "lap" in kinds
    named = [p for p in clause if p.kind == "instrument"]
    key = re.search(
        r"\b(?:in|en|to|nach) (\S+(?:[ -]flat)?)", text[clause[0].start : clause[-1].end]
    )
    tonic = names.parse(f"in {key[1].rstrip('.')}").tonic if key else None
    kept = clause
    if (numbers or plays) and not conditional:
        # In "Fl. 2 muta in Picc.", the first instrument is only a way to name the player.
        naming = named[:1] if numbers and "change" not in kinds[: kinds.index("number")] else []
        naming = [p for p in naming if "change" not in kinds[: clause.index(p)]]
        kept = [p for p in clause if p.kind not in _WHO and p not in naming]
        kept = kept if any(p.kind != "qualifier" or len(p.text) > 3 for p in kept) else []
    words = text[kept[0].start : kept[-1].end] if kept else ""
    if kept == clause and clause[0].start <= 1:
        words = text[: clause[-1].end + text[clause[-1].end :].startswith(")")]
    technique = next((p for p in clause if p.kind in ("technique", "ordinary")), None)
    return Direction(
        words,
        whose=numbers,
        plays=plays,
        stops=numbers if "tacet" in kinds else (),
        muted=_switch(kinds, "mute_on", "mute_off"),
        plucked=_switch(kinds, "pizzicato", "arco"),
        divided=_switch(kinds, "divided", "unison"),
        technique=technique and (technique.text if technique.kind == "technique" else ""),
        announces="change" in kinds and bool(named or tonic),
        instrument=tuple(meanings_of(text[named[-1].start : named[-1].end])) if named else (),
        tonic=tonic,
        is_cue="cue" in kinds,
        conditional=conditional,
        unknown=tuple(
            p.text for p in clause if p.kind in ("unknown", "others") and not (tonic and key)
        ),
    )


@lru_cache(4096)
def directions_in(text: str) -> tuple[Direction, ...]:
    """Read what a text tells the players of its own staff: one direction for each clause."""
    phrases = list(_players_only(list(_phrases(text))))
    return tuple(_direction(text, clause) for clause in _clauses(phrases) if clause)
