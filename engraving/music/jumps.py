"""Finds each D.C., D.S., segno, coda and Fine that is only a text, and where it leads."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from castoff.engraving.music import directions, senses
from castoff.engraving.music.senses import JumpRole
from castoff.engraving.music.signs import Sign

_TEXTS = ("StaffText", "SystemText", "Expression")
# MuseScore's labels: a jump plays until "coda", and goes on at "codab".
_LABELS: dict[JumpRole, str] = {
    "segno": "segno",
    "coda": "codab",
    "to coda": "coda",
    "fine": "fine",
}
AT_THE_START = ("segno", "coda")

# What MusicXML says that a text does, by its measure and its tokens.
Hints = Mapping[tuple[int, frozenset[str]], JumpRole]


@dataclass(frozen=True)
class Jump:
    """A D.C. or D.S.: the labels that it goes to, plays until, and then goes on from."""

    to: str
    until: str
    then: str
    repeats: bool = False
    in_words: bool = False


class InWords(NamedTuple):
    """A text that is a jump or else a label, in the measure that it belongs to."""

    measure: int
    role: JumpRole
    sign: Sign
    jump: Jump | None = None

    @property
    def label(self) -> str | None:
        return _LABELS.get(self.role)


def _find(signs: Sequence[Sign], lengths: Sequence[Fraction], hints: Hints) -> Iterator[InWords]:
    for sign in signs:
        if sign.tag not in _TEXTS or not sign.tokens or sign.measure > len(lengths):
            continue
        if role := hints.get((sign.measure, sign.tokens)) or senses.jump_role(sign.text):
            # A target at the very end of a measure is the next one's.
            late = role in AT_THE_START and sign.at >= lengths[sign.measure - 1]
            yield InWords(min(sign.measure + late, len(lengths)), role, sign)


def _sorted_out(found: Sequence[InWords]) -> Iterator[InWords]:
    """Tell the coda sign that leads away, before the jump, from the one that heads the coda."""
    jumps = [f for f in found if f.role in ("da capo", "dal segno")]
    for each in found:
        before = [jump for jump in jumps if jump.measure < each.measure]
        since = before[-1].measure if before else 0
        following = next((jump for jump in jumps if jump.measure >= each.measure), None)
        between = [f for f in found if since < f.measure <= (following or each).measure]
        leads_away = (
            each.role == "coda"
            and following is not None
            and "coda" in following.sign.tokens
            and all(f.role != "to coda" for f in between)
            and each.measure == max(f.measure for f in between if f.role == "coda")
        )
        if leads_away:  # Such a sign stands over the barline at which the player leaves.
            each = InWords(max(each.sign.measure - (not each.sign.at), 1), "to coda", each.sign)
        yield each


def _jump(found: InWords, earlier: Sequence[JumpRole]) -> Jump:
    """Work out where a jump leads. `earlier` are the roles since the last one."""
    tokens = found.sign.tokens
    to_fine = any(directions.says(word, "fine") for word in tokens)
    to_coda = "coda" in tokens or ("to coda" in earlier and not to_fine)
    until = "coda" if to_coda else "fine" if to_fine or "fine" in earlier else "end"
    repeats = directions.says(found.sign.text, "with repeats")
    to = "start" if found.role == "da capo" else "segno"
    return Jump(to, until, "codab" if to_coda else "", repeats, in_words=True)


def in_words(
    signs: Sequence[Sign], lengths: Sequence[Fraction], hints: Hints | None = None
) -> Iterator[InWords]:
    """Yield such texts in order, from every staff that has them."""
    earlier: list[JumpRole] = []
    for each in _sorted_out(sorted(_find(signs, lengths, hints or {}), key=lambda f: f.measure)):
        yield each if each.label else each._replace(jump=_jump(each, earlier))
        earlier = [*earlier, each.role] if each.label else []
