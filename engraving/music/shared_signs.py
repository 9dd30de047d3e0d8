"""Which texts, dynamics and lines of a shared staff are each player's, and what holds for them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Literal, NamedTuple

from castoff.engraving.music.directions import Direction, says
from castoff.engraving.music.position import Position, Timeline
from castoff.engraving.music.sharing import Doubt, Share, Sharing
from castoff.engraving.music.signs import OWN_WORDS, Sign
from castoff.engraving.music.staff import LEVELS, Staff
from castoff.engraving.music.who_plays import BOTH, FIRST, LOWER, NOBODY, SECOND, UPPER, Guess, Who

Aspect = Literal["dynamic", "muted", "technique"]
ASPECTS: tuple[Aspect, ...] = ("dynamic", "muted", "technique")
_SPREAD = ("HairPin", "Ottava", "Pedal", "TextLine")
_SHARED_OUT = (*OWN_WORDS, *_SPREAD, "Dynamic", "Trill", "Fermata")


class Told(NamedTuple):
    """Something that holds for a player until they are told otherwise."""

    value: str | bool | None
    # What said it, and its words without the player's number.
    sign: Sign | None = None
    words: str = ""


_AT_FIRST: dict[Aspect, Told] = {"dynamic": Told(None), "muted": Told(False), "technique": Told("")}


def level_of(dynamic: str | None) -> str | None:
    """Give the level at which a dynamic leaves the player: "p" for "fp"."""
    return dynamic.lstrip("sf") if dynamic and dynamic.endswith("p") else dynamic


def _value(direction: Direction, aspect: Aspect) -> str | bool | None:
    """Say what a direction leaves in force. One mute is not another."""
    if aspect == "muted":
        return direction.muted and (direction.mute or True)
    return direction.technique


def _timeline(aspect: Aspect, changes: list[tuple[Position, Told]]) -> Timeline[Told]:
    """Keep a "senza sord." in force over a movement's end, for a player who has yet to read it."""
    kept: list[tuple[Position, Told]] = []
    for position, told in sorted(changes, key=lambda change: change[0]):
        if told.sign or (kept and kept[-1][1].value):
            kept.append((position, told))
    return Timeline(_AT_FIRST[aspect], kept)


def _lasts(sign: Sign) -> bool:
    return any(each.lasts or each.tonic is not None for each in sign.directions)


def _is_assigned(sign: Sign) -> bool:
    """Whether its author gave a sign to one voice. That holds even while the other rests."""
    return b"currentVoiceOnly" in sign.markup


def _is_above(sign: Sign) -> bool:
    return b"<placement>above" in sign.markup or b"<direction>up" in sign.markup


class SharedSigns:
    """A shared staff's signs, sorted by player."""

    def __init__(self, staff: Staff, sharing: Sharing) -> None:
        self._staff, self._sharing = staff, sharing
        every = (s for s in (*staff.signs, *staff.nuances) if s.tag in _SHARED_OUT)
        self._signs = sorted((s for s in every if not s.for_system), key=lambda s: s.position)
        self._beside: dict[tuple[Position, str], list[Sign]] = defaultdict(list)
        for sign in self._signs:
            self._beside[sign.position, sign.tag].append(sign)
        self._changes: list[dict[Aspect, list[tuple[Position, Told]]]] = [
            {
                aspect: [(Position(first), _AT_FIRST[aspect]) for first in staff.starts]
                for aspect in ASPECTS[1:]
            }
            | {"dynamic": []}
            for _ in BOTH
        ]
        # What each player reads of each sign. One that is not theirs is left out.
        self.shown: tuple[dict[Sign, str], ...] = ({}, {})
        self.doubts: list[Doubt] = []
        for sign in self._signs:
            self._share(sign)
        self._timelines = [
            {aspect: _timeline(aspect, own[aspect]) for aspect in ASPECTS} for own in self._changes
        ]
        self.doubts += self._unheard()

    @property
    def signs(self) -> Sequence[Sign]:
        """All that were shared out."""
        return self._signs

    def in_force(self, player: int, aspect: Aspect, position: Position) -> Told:
        return self._timelines[player][aspect].at(position)

    def last_read(self, player: int, aspect: Aspect, position: Position) -> tuple[Position, object]:
        """Find the last value that a player has read where it stands, and that place."""
        changes = self._timelines[player][aspect].changes
        for place, told in reversed(changes[: bisect_right(changes, position, key=lambda c: c[0])]):
            if told.sign is None:  # A new movement: whether the mute is still on is anyone's guess.
                return place, None
            if told.sign.position == place and self._has_read(player, told):
                return place, told.value
        return Position(1), _AT_FIRST[aspect].value

    def _unheard(self) -> Iterator[Doubt]:
        """Yield each entry after a mute on or off that had no number, and came in a rest."""
        for player, aspect in product(BOTH, ASPECTS[1:]):
            seen, was = set[Sign](), False
            for share in self._sharing.played(player):
                told = self.in_force(player, aspect, share.position)
                changes, was = bool(told.value) or (was and aspect == "muted"), bool(told.value)
                if not (changes and told.sign) or told.sign in seen:
                    continue
                seen.add(sign := told.sign)
                numbered = any((sign, each) in self._sharing.addressed for each in sign.directions)
                # Where both rest, it is for whoever had the mute on.
                alone = bool(told.value) or self._sounding(sign.position) == BOTH - {player}
                if alone and not (numbered or self._has_read(player, told)):
                    at = share.position.measure
                    yield Doubt(at, at, frozenset({player}), Guess("told", sign.text))

    def _has_read(self, player: int, told: Told) -> bool:
        shown = self.shown[player].get(told.sign) if told.sign else None
        return shown is not None and told.words in shown

    def _during(self, player: int, start: Position, end: Position) -> Iterator[Share]:
        """Yield a player's notes that sound at `start`, or begin before `end`."""
        for measure in range(start.measure, min(end.measure, len(self._staff.meters)) + 1):
            for share in self._sharing.shares[player].get(measure, ()):
                if start < share.end and (share.position <= start or share.position < end):
                    yield share

    def _sounding(self, start: Position, end: Position | None = None) -> Who:
        return frozenset(p for p in BOTH if next(self._during(p, start, end or start), None))

    def _by_voice(self, sign: Sign) -> Who | None:
        """Find whose a sign is by its voice or its side, where two voices leave no doubt."""
        voices = self._sharing.voices[sign.measure - 1]
        assigned, together = _is_assigned(sign), self._sounding(sign.position, sign.end) == BOTH
        if voices[FIRST] == voices[SECOND] or not (together or assigned):
            return None
        # "espr." in the other voice is no answer to "con sord.".
        beside = self._beside[sign.position, sign.tag]
        twins = [s for s in beside if s is not sign and _lasts(s) >= _lasts(sign)]
        alone = assigned or sign.tag == "Trill" or says(sign.text, "a solo")
        if alone or any(twin.voice != sign.voice for twin in twins):
            return frozenset(player for player in BOTH if voices[player] == sign.voice) or None
        if sign.tag not in ("Dynamic", "HairPin"):
            return None
        return UPPER if _is_above(sign) else LOWER if any(map(_is_above, twins)) else None

    def _owners(self, sign: Sign) -> Who:
        """Find whose a sign is: by its voice, by who starts a note at it, or by who holds one."""
        if (by_voice := self._by_voice(sign)) is not None:
            return by_voice
        here = sign.position
        if sign.tag in _SPREAD and sign.end:
            return self._sounding(here, sign.end) or BOTH
        starting = (p for p in BOTH if any(s.position == here for s in self._during(p, here, here)))
        if sign.tag != "Fermata" and (who := frozenset(starting)):
            # It is an entering player's own. Within a phrase it is also for one who holds a note.
            shares = (s for p in who for s in self._sharing.shares[p].get(here.measure, ()))
            goes_on = not sign.voice and any(share.end == here for share in shares)
            return self._sounding(here) if goes_on else who
        if sign.tag == "Dynamic":  # Under a rest, it is for whoever comes in next in its measure.
            return self._sounding(here) or self._sounding(here, Position(here.measure + 1)) or BOTH
        return self._sounding(here) or BOTH

    def _tell(self, who: Who, aspect: Aspect, told: Told, position: Position) -> None:
        for player in who:
            self._changes[player][aspect].append((position, told))

    def _share(self, sign: Sign) -> None:
        owners, here = self._owners(sign), sign.position
        if sign.tag == "Dynamic" and sign.subtype in LEVELS:
            own = _is_assigned(sign) and self._by_voice(sign) is not None
            resting = NOBODY if own else BOTH - self._sounding(here)
            self._tell(owners | resting, "dynamic", Told(level_of(sign.subtype), sign), here)
        directions = sign.directions if sign.visible else ()
        addressed = any((sign, each) in self._sharing.addressed for each in directions)
        if directions and all(each.divided for each in directions) and not addressed:
            # It was said of the two, unless a player's own line goes on to divide.
            ahead = (here, Position(here.measure + 2))
            owners = frozenset(p for p in owners if any(s.own[1:] for s in self._during(p, *ahead)))
        if not (directions and (addressed or _lasts(sign))):
            # Whoever comes in later must know on which lap to play.
            for player in BOTH if any(each.conditional for each in directions) else owners:
                self.shown[player][sign] = sign.text
            if any(each.may_last for each in directions):
                self._may_be_cancelled(owners, sign)
            return
        said: tuple[list[str], ...] = ([], [])
        for direction in directions:
            for player in self._direct(sign, direction):
                said[player].append(direction.words)
        for player in BOTH:
            if words := ", ".join(filter(None, said[player])):
                self.shown[player][sign] = words

    def _may_be_cancelled(self, readers: Who, sign: Sign) -> None:
        """Note words such as "in stand" or "8vb", so that their readers get "open" or "loco"."""
        for player in readers:
            earlier = (c for c in self._changes[player]["technique"] if c[0] <= sign.position)
            if not max(list(earlier)[::-1], key=lambda change: change[0])[1].value:
                told = Told(sign.text, sign, sign.text)
                self._tell(frozenset({player}), "technique", told, sign.position)

    def _direct(self, sign: Sign, direction: Direction) -> Who:
        """Note what a direction changes, and return who is to read it where it stands."""
        here, addressed = sign.position, self._sharing.addressed.get((sign, direction))
        whose = self._by_voice(sign) or BOTH if addressed is None else addressed
        if direction.plays == "all" and direction.muted is None:
            self._rejoin(sign)
        for aspect in ASPECTS[1:]:
            if (value := _value(direction, aspect)) is not None and not direction.conditional:
                self._tell(whose, aspect, Told(value, sign, direction.words), here)
        if direction.announces and direction.instrument and addressed is None and whose == BOTH:
            self._ask_whose(sign)
        if addressed is not None or direction.announces or direction.tonic is not None:
            return whose
        return whose & (self._sounding(here) or BOTH)

    def _ask_whose(self, sign: Sign) -> None:
        """Ask about a change of instrument with no number, unless both come in together next."""
        end = Position(len(self._staff.meters) + 1)
        firsts = [next(self._during(player, sign.position, end), None) for player in BOTH]
        if len({share and share.position.measure for share in firsts}) > 1:
            self.doubts.append(Doubt(sign.measure, sign.measure, BOTH, Guess("change", sign.text)))

    def _rejoin(self, sign: Sign) -> None:
        """At "a 2", let a player who has rested take the mute off as the other has."""
        last = [
            max((c for c in own["muted"][::-1] if c[0] <= sign.position), key=lambda c: c[0])
            for own in self._changes
        ]
        if bool(last[FIRST][1].value) == bool(last[SECOND][1].value):
            return
        since, told = max(last, key=lambda change: change[0])
        rested = BOTH - self._sounding(since, sign.position)
        self._tell(NOBODY if told.value else rested, "muted", told, sign.position)
        unmuted = (
            BOTH
            if rested and not told.value
            else frozenset(p for p in BOTH if not last[p][1].value)
        )
        words = told.sign.text if told.sign else ""
        self.doubts.append(Doubt(sign.measure, sign.measure, unmuted, Guess("mute", words)))
