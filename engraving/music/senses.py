"""Tells whether a text is for everyone: a tempo, a jump, a heading or a general pause.

MusicXML has only one kind of text, and many people use no other, so the words have to tell.
"""

import re
from functools import lru_cache
from typing import Literal, NamedTuple, cast, get_args

from castoff.engraving.music.directions import directions_in, says
from castoff.engraving.music.vocabulary import is_a, patterns, plain_words

JumpRole = Literal["da capo", "dal segno", "to coda", "coda", "segno", "fine"]

# A longer text is a remark that mentions a jump or a tempo.
_MOST_WORDS = 10
# "string." is short for stringendo only with its stop.
_A_STRING = re.compile(r"\bstring(?![.e])", re.IGNORECASE)
# "D, C" and "in D. C." are notes to tune to.
_NOTE_NAMES = re.compile(r"\b[Dd]\s*[,&/-]\s*[Cc]\b|\b(?i:in|en) D\b|\b[A-H][b#♭♯]?\W+D\W+C\b")
_SPELT_OUT = re.compile(
    r"\b(?:d\. ?[cs]\.|capo|dacapo|dalsegno|segno|zeichen|anfang|vorne?)", re.IGNORECASE
)
_FOR_ALL = ("tempo", "speed", "mood", "heading", "section", "qualifier", "manner")
# These make a text one player's own, whatever else it says.
_OWN = ("mute_on", "pizzicato", "arco", "solo", "divided", "unison", "effect", "cue")


class Sense(NamedTuple):
    """What a text tells everyone, and whether that is beyond doubt."""

    kind: Literal["tempo", "jump", "heading", "general pause", "text"]
    certain: bool


def _is_own(text: str) -> bool:
    words = plain_words(text)
    changes = any(direction.announces for direction in directions_in(text))
    return changes or "soli" in words or any(is_a(kind, w) for w in words for kind in _OWN)


def _may_be_for_all(text: str) -> bool:
    """Whether nothing in a text ties it to one staff, and some of it is a mood or is not known."""
    said = directions_in(text)
    told = any(each.whose or each.plays or each.instrument or each.lasts for each in said)
    if told or any(each.unparsed for each in said) or _is_own(text) or _NOTE_NAMES.search(text):
        return False
    unread = any(len(word) > 2 for each in said for word in each.unknown)
    return unread or any(is_a("mood", word) for word in plain_words(text))


@lru_cache(4096)
def jump_role(text: str) -> JumpRole | None:
    """Give the part that a text plays in a D.C. or D.S., if it plays one."""
    for wording in dict.fromkeys((re.sub(r"\([^)]*\)", " ", text), text)):
        words = [word for word in plain_words(wording) if word]
        role = next((role for role in get_args(JumpRole) if says(wording, role)), None)
        if role is None or len(words) > _MOST_WORDS:
            continue
        if role in ("da capo", "dal segno"):
            plain = all(is_a("jump", word) or is_a("heading", word) for word in words)
            # "Tacet on D.S." is one player's.
            own = says(wording, "condition") or _is_own(wording) or _NOTE_NAMES.search(wording)
            if own or not (plain or _SPELT_OUT.search(wording)):
                return None
        return cast(JumpRole, role)
    return None


@lru_cache(4096)
def sense_of(text: str, *, prominent: bool, opening: bool = False) -> Sense | None:
    """Say what a text tells everyone. None if it is one player's own.

    It is `prominent` if it stands over the top staff, and `opening` at the start of a movement.
    """
    line = " ".join(plain_words(_A_STRING.sub("cord", text)))
    words = re.sub(rf"\b(?:{patterns('whole')['tempo'].pattern})\b", "tempo", line).split()
    if not words or len(words) > _MOST_WORDS:
        return None
    if jump_role(text):
        return Sense("jump", True)
    if says(text, "general pause"):
        return Sense("general pause", True)
    if says(text, "repeat count"):  # "2x" may also be the lap on which one player comes in.
        return Sense("text", prominent and not re.fullmatch("[12] ?x", line))
    if says(text, "beats"):  # Under the top staff, "in 3" may be how a section divides.
        return Sense("tempo", prominent)
    headline = prominent and text.lstrip("([ ")[:1].isupper()
    plain = all(any(is_a(kind, word) for kind in _FOR_ALL) for word in words)
    leading = next((word for word in words if not is_a("qualifier", word)), "")

    def has(kind: str) -> bool:
        return any(is_a(kind, word) for word in words)

    def sure(kind: str) -> bool:
        return not _is_own(text) and (plain or (headline and is_a(kind, leading)))

    if has("tempo") or ("=" in words and words[0].startswith(("metnote", "\u2669", "\u266a"))):
        return Sense("tempo", sure("tempo"))
    if has("speed"):  # "Fast and furious" heads a piece, and "Fast air" is advice.
        if any(direction.announces for direction in directions_in(text)):
            return None
        return Sense("tempo", sure("speed") and (plain or opening))
    if has("heading"):
        return Sense("heading", sure("heading"))
    if has("mood") and (plain or (headline and opening)):
        return Sense("tempo", sure("mood") and headline)
    if plain and has("section"):
        return Sense("heading", headline)
    return Sense("text", False) if headline and _may_be_for_all(text) else None


def is_a_tempo(text: str) -> bool:
    """Whether words over the top staff are surely a tempo, or a change of tempo."""
    return sense_of(text, prominent=True) == Sense("tempo", True)
