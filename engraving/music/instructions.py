"""What a score tells every player, from whichever staff carries it, once each."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

from castoff.engraving.music import directions, movement_numbers, senses, vocabulary
from castoff.engraving.music.fermatas import general_pauses, second_pauses
from castoff.engraving.music.players import shared_staves
from castoff.engraving.music.reading import Music
from castoff.engraving.music.signs import PLAIN_TEXTS, Sign
from castoff.engraving.score import elements

Kind: TypeAlias = Literal[
    "tempo",
    "rehearsal mark",
    "time signature",
    "start repeat",
    "end repeat",
    "ending",
    "jump",
    "fermata",
    "caesura",
    "general pause",
    "heading",
    "text",
]

_NEAR_BY = 2  # in measures
_KINDS: dict[str, Kind] = {
    "Tempo": "tempo",
    "GradualTempoChange": "tempo",
    "TripletFeel": "tempo",
    "RehearsalMark": "rehearsal mark",
    "TimeSig": "time signature",
    "startRepeat": "start repeat",
    "endRepeat": "end repeat",
    "Volta": "ending",
    "Marker": "jump",
    "Jump": "jump",
    "Fermata": "fermata",
    "Breath": "caesura",
}
_IN_WORDS = ("tempo", "jump", "general pause", "heading", "text")
_WORDLESS = ("start repeat", "fermata", "caesura")


@dataclass(frozen=True)
class Instruction:
    """One thing that every part must show."""

    kind: Kind
    sign: Sign
    # The other time signatures that some staff has in its place.
    others: frozenset[str] = frozenset()

    @property
    def name(self) -> str:
        """What a message calls it."""
        if self.kind in (*_WORDLESS, "end repeat"):
            return self.kind
        return f"{self.kind} {vocabulary.for_people(self.sign.text)[: elements.MAX_TEXT]!r}"


@dataclass(frozen=True)
class Instructions:
    """A score's instructions, and the texts that may or may not be such."""

    certain: tuple[Instruction, ...]
    doubtful: tuple[Instruction, ...]


def family_of(sign: Sign) -> str:
    """Return the sign's category. All text marks share one."""
    kind = _KINDS.get(sign.tag, "text")
    return "words" if kind in _IN_WORDS else kind


def held_apart(fermatas: Iterable[Sign]) -> list[Sign]:
    """Keep one of the fermatas, or caesuras, that fall together in a measure."""
    apart: list[Sign] = []
    for sign in sorted(fermatas, key=lambda sign: (sign.until, sign.at)):
        if not apart or (sign.at >= apart[-1].until and sign.at != apart[-1].at):
            apart.append(sign)
    return apart


def _is_plain(sign: Sign) -> bool:
    """Whether MuseScore takes a text or line for one staff's own."""
    return sign.tag in (*PLAIN_TEXTS, "TextLine") and not sign.for_system


def _by_staff(signs: Iterable[Sign]) -> list[list[Sign]]:
    staves = defaultdict(list)
    for sign in signs:
        staves[sign.staff].append(sign)
    return list(staves.values())


def _pauses(signs: Sequence[Sign], kind: Kind) -> Iterator[Instruction]:
    """Yield one measure's fermatas, or its caesuras: as many as the staff with the most has.

    Staves often mark one pause on different beats, so theirs are never added up.
    """

    def together(sign: Sign) -> list[Sign]:
        return [s for s in signs if s.at == sign.at or (s.at < sign.until and sign.at < s.until)]

    staves = [held_apart(own) for own in _by_staff(signs)]
    for sign in max(staves, key=lambda own: (len(own), sum(len(together(s)) for s in own))):
        # The shortest note that is held tells best when the music stops.
        alone = (s for s in together(sign) if sign.at <= s.at and s.until <= sign.until)
        yield Instruction(kind, min(alone, key=lambda s: s.until - s.at))


def _metre(
    signs: Sequence[Sign], hidden: Sequence[Sign], staff_count: int
) -> Iterator[Instruction]:
    """Yield a measure's time signature, unless it is only a few staves' own.

    A score may print it on one staff and hide it on the rest.
    """
    usual = Counter(sign.text for sign in signs)
    if 2 * len(_by_staff([*signs, *(h for h in hidden if h.text in usual)])) > staff_count:
        sign = next(sign for sign in signs if sign.text == usual.most_common(1)[0][0])
        yield Instruction("time signature", sign, frozenset(usual))


def _once_each(found: Sequence[tuple[Sign, Kind]]) -> Iterator[Instruction]:
    """Yield one measure's texts, lines and signs, without those that another staff repeats."""
    kept: list[Sign] = []
    # A proper mark before plain words, and the fuller wording first.
    for sign, kind in sorted(found, key=lambda f: (_is_plain(f[0]), -len(f[0].tokens))):
        if not any(
            family_of(other) == family_of(sign)
            and (sign.tokens <= other.tokens if _is_plain(sign) else sign.tokens == other.tokens)
            and (other.staff != sign.staff or other.at == sign.at or kind == "ending")
            for other in kept
        ):
            kept.append(sign)
            yield Instruction(kind, sign)


def _sense(sign: Sign, top: int, starts: set[int], numbered: set[int]) -> tuple[Kind, bool] | None:
    """Give the kind of instruction that a sign is, and whether that is certain."""
    if sign.tag in _KINDS:
        kind = _KINDS[sign.tag]
        return (kind, True) if sign.tokens or kind in _WORDLESS else None
    if sign.tag == "Text":
        titled = sign.style in ("title", "subtitle")
        is_heading = titled or directions.is_numeral(sign.text) or _says_heading(sign.text)
        return ("heading", True) if is_heading and sign.tokens else None
    above = not sign.below and sign.tag != "Expression"
    opening = sign.measure in starts
    sense = senses.sense_of(sign.text, prominent=above and sign.staff == top, opening=opening)
    if not _is_plain(sign):
        return (sense.kind if sense else "text", True) if sign.tokens else None
    if _is_numbered(sign.text) and sign.staff == top and sign.measure in numbered:
        # Alone, a "I." over the first measure may be for the first player.
        return ("heading", len(numbered) > 1) if above and not sign.at else None
    return sense


def _says_heading(text: str) -> bool:
    return senses.sense_of(text, prominent=True) == ("heading", True)


def _is_numbered(text: str) -> bool:
    """Whether a text is such as "II." or "No. 2 Aria", and not "II. solo" or "I. con sord."."""
    if not (found := movement_numbers.numbered(text)):
        return False
    rest = found.rest.strip(" .):-\u2013")
    # A bare figure is a player's or a finger's, and "12 Variations" counts something.
    if text[0].isdigit() and not (found.sure and (rest or text[-1].isalpha())):
        return False
    return not rest or (rest[0].isupper() and not _tells_a_player(rest))


def _tells_a_player(text: str) -> bool:
    return any(
        not each.unknown and (each.plays or each.lasts) for each in directions.directions_in(text)
    )


def _starts(music: Music) -> set[int]:
    """Find the first measure of each movement, and of each new count of measures."""
    afresh = (measure.index for measure in music.measures if measure.no <= 1)
    return {*afresh, *(first for first, _ in music.movements())}


def _numbered_movements(starts: set[int], signs: Iterable[Sign]) -> set[int]:
    """Find the first measures of the movements that open with a number."""
    texts = (sign for sign in signs if sign.measure in starts and sign.tag in PLAIN_TEXTS)
    return {sign.measure for sign in texts if _is_numbered(sign.text)}


def candidates(music: Music) -> list[Sign]:
    """List the signs that are of a kind that can be an instruction to everyone."""
    return [
        sign
        for sign in music.signs
        if sign.tag in (*_KINDS, *PLAIN_TEXTS, "SystemText", "TextLine", "Text")
        and (sign.tag != "Text" or 1 < sign.measure <= len(music.bars))
        and (sign.tag != "Breath" or "caesura" in sign.subtype.lower())
    ]


def _unsettled(doubtful: list[Instruction], certain: list[Instruction]) -> Iterator[Instruction]:
    """Yield the doubtful ones, but for those that a certain one of their measure says too."""
    said = defaultdict(list)
    for each in (one for one in certain if one.kind != "fermata"):
        said[each.sign.measure, family_of(each.sign)].append(each.sign.tokens)
    for each in doubtful:
        if not any(each.sign.tokens <= t for t in said[each.sign.measure, family_of(each.sign)]):
            yield each


def _top_staves(music: Music, signs: Sequence[Sign]) -> dict[int, int]:
    """Find each measure's top staff. A piccolo that has no part in a movement is not that one's."""
    tops, movements = dict[int, int](), music.movements()
    for first, last in movements:
        worded = {sign.staff for sign in signs if _is_plain(sign) and first <= sign.measure <= last}
        there = (
            staff
            for staff in music.shown
            if not movements[1:]
            or staff.number in worded
            or any(map(staff.played, range(first, last + 1)))
        )
        tops |= dict.fromkeys(range(first, last + 1), next(there, music.shown[0]).number)
    return tops


def overruled_endings(signs: Iterable[Sign]) -> set[Sign]:
    """Find the endings that a higher staff has too, there or near by. MuseScore plays its own.

    An old file may keep a copy on each staff, which stays behind when the top one is moved.
    """
    endings = [sign for sign in signs if sign.tag == "Volta" and sign.visible]
    return {
        sign
        for sign in endings
        if any(
            other.staff < sign.staff and abs(other.measure - sign.measure) <= _NEAR_BY
            for other in endings
            if other.tokens == sign.tokens
        )
    }


def _stray_jumps(signs: Sequence[Sign], tops: dict[int, int]) -> set[Sign]:
    """Find a "D.C." in words on one lower staff, where the top staff has it in another measure."""
    said = [sign for sign in signs if _is_plain(sign) and senses.jump_role(sign.text)]
    on_top = {sign.tokens for sign in said if sign.staff == tops[sign.measure]}
    counts = Counter((sign.measure, sign.tokens) for sign in said)
    lower = (sign for sign in said if sign.staff != tops[sign.measure] and sign.tokens in on_top)
    return {sign for sign in lower if counts[sign.measure, sign.tokens] == 1}


def _read(music: Music) -> Instructions:
    shown = [staff.number for staff in music.staves if staff.shown] or [1]
    every = candidates(music)
    hidden_metres = [sign for sign in every if sign.tag == "TimeSig" and not sign.visible]
    signs = [
        sign
        for sign in every
        if sign.visible and not sign.excluded
        # MuseScore prints a hidden staff's system marks over the next staff.
        if sign.staff in shown or not (_is_plain(sign) or sign.tag in ("Fermata", "Breath"))
    ]
    overruled = overruled_endings(signs)
    signs = [sign for sign in signs if sign not in overruled]
    starts, tops = _starts(music), _top_staves(music, signs)
    numbered = _numbered_movements(starts, signs)
    opening = [s.text for s in signs if s.measure in numbered and _is_numbered(s.text)]
    alike = len(starts) == 1 or (len(numbered) > 1 and len({*opening}) == 1)
    if alike and music.owner(shown[0]).position in shared_staves(music):
        numbered = set()  # That "I." is for the first player.
    groups: dict[tuple[int, str, bool], list[tuple[Sign, Kind]]] = defaultdict(list)
    strays = _stray_jumps(signs, tops)
    pauses = general_pauses(music, (sign for sign in signs if sign.tag == "Fermata"))
    for sign in signs:
        if sign.tag == "Fermata":
            groups[sign.measure, "fermata", sign in pauses].append((sign, "fermata"))
        elif sense := _sense(sign, tops[sign.measure], starts, numbered):
            sure = sense[1] and sign not in strays
            groups[sign.measure, family_of(sign), sure].append((sign, sense[0]))
    found: dict[bool, list[Instruction]] = {True: [], False: []}
    for (measure, family, certain), group in sorted(groups.items()):
        own, kind = [sign for sign, _ in group], group[0][1]
        if family in ("fermata", "caesura"):
            chosen = list(_pauses(own, kind))
            found[certain] += chosen
            if certain and family == "fermata":
                more = second_pauses(music, own, [each.sign for each in chosen])
                found[False] += (Instruction(kind, sign) for sign in held_apart(more))
        elif family == "time signature":
            hidden = [sign for sign in hidden_metres if sign.measure == measure]
            found[certain] += _metre(own, hidden, len(music.staves))
        else:
            found[certain] += _once_each(group)
    return Instructions(tuple(found[True]), tuple(_unsettled(found[False], found[True])))


def instructions_of(full_score: Music) -> Instructions:
    """Read a score's instructions, in the order of its measures."""
    return full_score.derived(_read)
