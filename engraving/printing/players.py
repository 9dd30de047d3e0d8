"""Who plays from which part, through the pieces of a concert."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from castoff.engraving import words
from castoff.engraving.parts.names import parse

__all__ = ["Casting", "Role", "cast_players"]

# In English, Italian, German and French, without accents. The first that matches holds.
_INSTRUMENTS = {
    "Piccolo Trumpet": r"picc\w*\.? (?:trump|tpt)",
    "Piccolo": r"picc|ottavino|kleine flote|petite flute",
    "Alto Flute": r"alto? ?fl",
    "Recorder": r"^recorder|^blockfl|^flauto dolce",
    "Flute": r"^(?:grande? |grosse )?fl(?:[uoa]+t|t?s?\b)",
    "English Horn": r"english h|cor angl|corno ingl|englischh|^e\.? ?h\b|^eng\.? h",
    "Oboe": r"^(?:obo[ei]\w*|hoboen?|hautbois|obs?\.?|htb\.?)$",
    "Bass Clarinet": r"^bass ?[ck]l|[ck]larinett?[eo]? bass|^b\.? ?cl",
    "Clarinet": r"^(?:[ck]larin\w*|[ck]l(?:ar|s|t)?\.?)$",
    "Contrabassoon": r"[ck]ontr[ae](?:basso+n|fag)|controfag|double bassoon|^c\.? ?bs?n\b",
    "Bassoon": r"^(?:basso+n|fag|fg\b|bsn|bn\b)",
    "Soprano Saxophone": r"^s\w*\.? ?sax|sax\w* sopr",
    "Alto Saxophone": r"^a\w*\.? ?sax|sax\w* (?:contr)?alto",
    "Tenor Saxophone": r"^t\w*\.? ?sax|sax\w* tenor",
    "Baritone Saxophone": r"^bar\w*\.? ?sax|sax\w* bar",
    "Cornet": r"^[ck]ornet",
    "Horn": r"^(?:french |wald)?(?:horn|hns?\b|hr\b|corn[oi]\b|cors?\b)",
    "Bass Trombone": r"^bass ?(?:tromb|posaun|tbn)|trombone bass|^b\.? ?t(?:bn|rb)",
    "Trombone": r"^(?:tenor ?)?(?:trombon|posaun|tbn|trb|pos\b)",
    "Trumpet": r"^(?:trump|tromp|tromb[ae]\b|tpt|trp|tr\b)",
    "Tuba": r"^(?:bass ?)?(?:tuba|tba\b)",
    "Timpani": r"^(?:t[iy]mp|pauk|timbales|pk\b)",
    "Percussion": r"^(?:perc|schlagz|batteri)",
    "Harp": r"^(?:harpe?s?|harfen?|arp[ae]|hp\.?)$",
    "Piano": r"^(?:piano(?:forte)?|klavier|pno\.?|pf\.?)$",
    "Cello": r"^(?:violoncel|cell[oi]|vcl?\b|vlc\b)",
    "Double Bass": r"^(?:double ?bass|string bass|[ck]ontr[ae]b+ass|violone|[cdk]b\b)",
    "Violin": r"^(?:violin\w*|violons?|geigen?|v(?:l|ln|n|ni|no|lns)\.?)$",
    "Viola": r"^(?:viol[ae]s?|bratschen?|vl?a\.?|vle\.?|br\.?)$",
}
# For a name that a singer has too, such as "Bass", or the French "Alto".
_BY_SOUND = {"strings.viola": "Viola", "strings.contrabass": "Double Bass"}
_SUNG_TOO = ("alto", "bass", "basso", "bassi", "basse")
_ORDINALS = (
    r"first|prim[oaie]|erste[rs]?|premiere?s?|1(?:ere?|re|o|°|º)",
    r"seconde?s?|second[oai]|zweite[rs]?|deuxiemes?|2(?:e|eme|de|o|°|º)",
    r"third|terz[oaie]|dritte[rs]?|troisiemes?|3(?:e|eme|o|°|º)",
    r"fourth|quart[oaie]|vierte[rs]?|quatriemes?|4(?:e|eme|o|°|º)",
)
_ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII")
_JOINED = re.compile(r" (?:&|and|und|ed?|et) (?=[^\W\d]{3})(?!I+\b)| ?/ ?(?=[^\W\d]{3})(?!I+\b)")
# What is doubled, and an instrument's key or the drums' tuning before its name.
_ASIDE = re.compile(r"\(doubling [^)]*\)|^(?:[A-H](?:[♭♯b#]|-flat)?[, &-]+)+(?=\w{3})")


class Role(NamedTuple):
    """A part, or an instrument of a piece that has no parts, with MusicXML's name for its sound."""

    name: str
    sound: str = ""


class _Chair(NamedTuple):
    instrument: str
    number: int = 0

    @property
    def name(self) -> str:
        return f"{self.instrument} {self.number}" if self.number else self.instrument


def _plain(text: str) -> str:
    letters = unicodedata.normalize("NFD", text)
    return unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", letters))


def _figure(number: str) -> int:
    return _ROMAN.index(number) + 1 if number in _ROMAN else int(re.sub(r"\D", "", number))


def _chairs(role: Role) -> Iterator[tuple[_Chair, bool]]:
    """Yield each chair that a name speaks of, and whether it means all of that instrument."""
    for text in _JOINED.split(_ASIDE.sub("", role.name).strip()):
        for figure, pattern in enumerate(_ORDINALS, 1):
            if found := re.search(rf"\b(?:{pattern})(?!\w)", _plain(text), re.IGNORECASE):
                text = f"{_plain(text)[: found.start()]}{figure}{_plain(text)[found.end() :]}"
        name = parse(text)
        kind = _plain(name.kind).casefold()
        known = (each for each, pattern in _INSTRUMENTS.items() if re.search(pattern, kind))
        heard = _BY_SOUND.get(role.sound) if kind.rstrip("s") in (*_SUNG_TOO, "ba") else None
        instrument = heard or next(known, name.kind or text)
        for number in name.numbers or ("0",):
            yield _Chair(instrument, _figure(number)), name.is_plural and not name.numbers


def _seated(roles: Sequence[Role]) -> list[list[tuple[_Chair, bool]]]:
    """Find each role's chairs. Several with one bare name are numbered in score order."""
    each = [list(_chairs(role)) for role in roles]
    bare = Counter(own[0][0] for own in each if len(own) == 1 and not own[0][0].number)
    seen = Counter[_Chair]()
    for own in each:
        if len(own) == 1 and bare[chair := own[0][0]] > 1:
            seen[chair] += 1
            own[0] = (chair._replace(number=seen[chair]), False)
    return each


@dataclass(frozen=True)
class Casting:
    """For each player, the places of their roles in each piece. Then what was in doubt."""

    players: dict[str, list[list[int]]]
    unmatched: list[str]


def _roles_of(chair: _Chair, piece: list[list[tuple[_Chair, bool]]], first: int) -> list[int]:
    """Find a player's roles in a piece: the most particular of those that name them."""

    def fits(other: _Chair, everyone: bool) -> bool:
        unnumbered = not other.number and (everyone or chair.number == first)
        return other == chair or (other.instrument == chair.instrument and unnumbered)

    fitting = {
        at: (len(own), all(other != chair for other, _ in own))
        for at, own in enumerate(piece)
        if any(fits(*each) for each in own)
    }
    return [at for at, breadth in fitting.items() if breadth == min(fitting.values())]


def _matched(pieces: Sequence[Sequence[Role]]) -> dict[str, list[list[int]]]:
    seated = [_seated(roles) for roles in pieces]
    chairs = dict.fromkeys(chair for piece in seated for own in piece for chair, _ in own)
    order = list(dict.fromkeys(chair.instrument for chair in chairs))
    players = {}
    for chair in sorted(chairs, key=lambda c: (order.index(c.instrument), c.number)):
        numbers = [c.number for c in chairs if c.instrument == chair.instrument and c.number]
        if chair.number or not numbers:
            first = min(numbers, default=0)
            players[chair.name] = [_roles_of(chair, piece, first) for piece in seated]
    return players


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def cast_players(pieces: Sequence[Sequence[Role]], given: Mapping[str, Sequence[str]]) -> Casting:
    """Match roles across pieces by instrument and number. `given` names players and their parts."""
    names = [[_folded(role.name) for role in roles] for roles in pieces]
    chosen = {
        player: [[at for at, n in enumerate(own) if n in map(_folded, parts)] for own in names]
        for player, parts in given.items()
    }
    unmatched = [
        f"{player}: no piece has a part called {part!r}."
        for player, parts in given.items()
        for part in parts
        if not any(_folded(part) in own for own in names)
    ]
    taken = [{at for each in chosen.values() for at in each[p]} for p in range(len(pieces))]
    players = {player: each for player, each in chosen.items() if any(each)}
    named = {_folded(player): player for player in players}
    for player, each in _matched(pieces).items():
        left = [[at for at in own if at not in gone] for own, gone in zip(each, taken, strict=True)]
        if same := named.get(_folded(player)):
            players[same] = [a or b for a, b in zip(players[same], left, strict=True)]
        elif any(left):
            players[player] = left
            if len(own := [p + 1 for p, roles in enumerate(left) if roles]) == 1 < len(pieces):
                unmatched.append(f"{player} was found in piece {own[0]} alone.")
    for p, roles in enumerate(pieces):
        served = {at for each in players.values() for at in each[p]}
        if spare := [role.name for at, role in enumerate(roles) if at not in served]:
            unmatched.append(f"In piece {p + 1}, no folder has {words.listing(spare)}.")
    return Casting(players, unmatched)
