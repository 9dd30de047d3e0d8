"""Follows the words on a staff that two players share: who plays, and whose each text is."""

import re
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from castoff.engraving.music.catalogue import InstrumentType
from castoff.engraving.music.directions import Direction, says
from castoff.engraving.music.signs import Sign
from castoff.engraving.music.vocabulary import is_a

FIRST, SECOND = 0, 1
Who = frozenset[int]
NOBODY: Who = frozenset()
UPPER: Who = frozenset({FIRST})
LOWER: Who = frozenset({SECOND})
BOTH: Who = UPPER | LOWER

# The reasons for a guess, the most doubtful first.
Why = Literal[
    "words",
    "wording",
    "crossed",
    "change",
    "mute",
    "told",
    "order",
    "long ago",
    "marked",
    "phrase",
    "crowded",
    "unsaid",
]
_A_NUMERAL = re.compile(r"(?:[IVX]+|No)\b")
# A bare figure may count repeated bars, and "all legato" or "both muted" may speak of how to play.
_MAY_MEAN_ELSE = re.compile(r"\(?\d\)?|(?:all|alle|both|beide|tous) (?!play).+", re.IGNORECASE)


class Guess(NamedTuple):
    why: Why
    # The text that it rests on.
    words: str = ""


class Entry(NamedTuple):
    """The note that some words lead to."""

    # Whether it is the only note that sounds, and whether silence came before it.
    alone: bool
    after_rest: bool
    # Whether the next word on who plays is "a 2", which implies that one player has stopped.
    before_both: bool


class Words:
    """The last word on who plays. It holds until the next, two-part writing or a new movement."""

    def __init__(
        self, figures: Sequence[int], kind: InstrumentType | None, everyones: Collection[Sign]
    ) -> None:
        """`everyones` are the score's instructions, such as a movement's number."""
        self._figures, self._kind, self._everyones = figures, kind, everyones
        self._taken_up: dict[InstrumentType, Who] = {}
        # Whether a staff of players 2 and 3 has said "1.", so that its "2." may mean either.
        self._counts_afresh = False
        # Whom the last word told to stop.
        self._stopped = NOBODY
        self.said: Who | None = None
        # Set where `said` is castoff's reading, and not the score's plain word.
        self.guess: Guess | None = None
        # The texts that castoff could not follow, until they have been asked about.
        self.unfollowed: list[Sign] = []
        # Whom each direction is addressed to, where that is not simply whoever plays.
        self.addressed: dict[tuple[Sign, Direction], Who] = {}

    def forget(self) -> None:
        self.said, self.guess, self._stopped = None, None, NOBODY

    def _numbered(self, numbers: Collection[int]) -> Who:
        """Horns 3 and 4 are also called the first and second of their staff."""
        known = self._figures if {*numbers} & {*self._figures} else (1, 2)
        return frozenset(at for at, figure in enumerate(known) if figure in numbers)

    def _is_about_others(self, sign: Sign, direction: Direction) -> bool:
        """Whether its numbers are no players of this staff, as in "col Viol. I" or a "3"."""
        kin = self._kind and self._kind.kin
        named = direction.instrument and not direction.announces
        foreign = named and all(each.type.kin != kin for each in direction.instrument)
        stray = direction.whose and not self._numbered(direction.whose)
        calls = direction.unparsed and (direction.whose or direction.plays == "all")
        if sign in self._everyones and not (direction.conditional and direction.whose):
            # "II. Largo" numbers a movement, and "Largo II." may name a player.
            if direction.whose and sign.text[:1].isalpha() and not _A_NUMERAL.match(sign.text):
                self.unfollowed.append(sign)
            return True
        if calls or (foreign and not self._holder(direction)):
            return not calls
        # "3." on a staff of two may hand the line to a player who reads another staff.
        absent = any(not self._numbered([number]) for number in direction.whose)
        if absent and not sign.text.isdigit():
            self.unfollowed.append(sign)
        return bool(stray)

    def _holder(self, direction: Direction) -> Who:
        """Find who was told to take up the instrument that a direction names."""
        each = (self._taken_up.get(meaning.type) for meaning in direction.instrument)
        return next(filter(None, each), NOBODY)

    def _say(self, who: Who, guess: Guess | None = None) -> bool:
        self.said, self.guess, self._stopped = who, guess, NOBODY
        return True

    def _plain_word(self, sign: Sign, direction: Direction) -> bool:
        """Take in a direction that says outright who plays. Returns whether it is one."""
        whose = self._numbered(direction.whose)
        if direction.unparsed or direction.conditional:
            # Both get the notes and the words, and so can follow them as they would in the score.
            if direction.whose or direction.plays == "all" or (direction.plays and not self.said):
                self.addressed[sign, direction] = BOTH
                return self._say(BOTH, Guess("words", sign.text))
            return False
        if direction.stops:
            self.addressed[sign, direction] = NOBODY
            sure = BOTH - whose and not direction.words
            self._say(BOTH - whose or BOTH, None if sure else Guess("words", sign.text))
            self._stopped = whose
            return True
        if direction.plays not in (None, "solo"):
            who = BOTH if direction.plays == "all" else whose
            self.addressed[sign, direction] = who
            self._counts_afresh |= self._figures[0] == 2 and 1 in direction.whose
            unsure = direction.unsure or direction.others or (self._counts_afresh and who != BOTH)
            unsure |= who != self.said and _MAY_MEAN_ELSE.fullmatch(sign.text) is not None
            # After "2. tacet", "2. play" need not silence the first.
            if who == self._stopped != BOTH:
                plays = any(is_a("player", word) for word in sign.tokens)
                who, unsure = BOTH if plays else who, True
            return self._say(who, Guess("words", sign.text) if unsure else None)
        if says(sign.text, "end of a solo"):
            self.forget()
        return False

    def _hint(self, sign: Sign, direction: Direction, entry: Entry) -> bool:
        """Take in any other direction that leads to a single line. Returns whether it decides."""
        whose, one = self.addressed.get((sign, direction)), self.said in (UPPER, LOWER)
        doubt = Guess("words", sign.text)
        if direction.plays == "solo":
            return not one and self._say(UPPER, Guess("marked", sign.text))
        if direction.unparsed and (direction.plays or not direction.conditional):
            return self._say(self.said or (UPPER if "only" in sign.tokens else BOTH), doubt)
        if says(sign.text, "doubling"):
            return self._say(BOTH, doubt)
        if direction.announces:
            return False
        if whose and whose != self.said:
            label = bool(direction.instrument)
            both_go_on = self.said == BOTH and not (entry.after_rest or entry.before_both)
            if label or not (one or both_go_on):
                return self._say(whose, doubt)
            if entry.after_rest or both_go_on or whose == BOTH or not direction.lasts:
                self.guess = doubt
        elif self.said is None and says(sign.text, "alone"):
            return self._say(UPPER, Guess("marked", sign.text))
        elif not whose and (direction.others or self._is_unread(direction)):
            return self._say(self.said or BOTH, doubt)
        return False

    def _is_unread(self, direction: Direction) -> bool:
        relative = any(each.type is not self._kind for each in direction.instrument)
        return relative or bool(direction.unknown)

    def _take_in(
        self, sign: Sign, direction: Direction, told: Sequence[tuple[Sign, Direction]]
    ) -> bool:
        """Note whom a direction is addressed to. Returns whether it is for this staff's players."""
        if self._is_about_others(sign, direction):
            return False
        whose = self._numbered(direction.whose)
        if direction.announces and direction.instrument and not (whose or direction.tonic):
            beside = (each.plays for other, each in told if other.position == sign.position)
            whose = self._numbered(next((b for b in beside if isinstance(b, tuple)), ()))
        if direction.announces and whose:
            self._taken_up |= {meaning.type: whose for meaning in direction.instrument}
        if whose := whose or (NOBODY if direction.announces else self._holder(direction)):
            self.addressed[sign, direction] = whose
        return True

    def _weigh(self, own: Sequence[tuple[Sign, Direction]]) -> None:
        """Ask where the words on who plays do not agree."""
        for sign, direction in own:
            # "2. col Fl. 1" names this staff's other player.
            along = direction.others and direction.instrument and not direction.whose
            if along and self.said in (UPPER, LOWER):
                self._say(BOTH, Guess("words", sign.text))
            # A concerto's "Tutti" may stand beside a "1.".
            beside = (each.plays for other, each in own if other.position == sign.position)
            one = next((each for each in beside if isinstance(each, tuple) and not each[1:]), None)
            if one and direction.plays == "all" and sign.position == own[-1][0].position:
                self._say(self._numbered(one), Guess("words", sign.text))

    def hear(self, told: Sequence[tuple[Sign, Direction]], entry: Entry | None) -> bool:
        """Take in the directions up to a note, or to the end. Say whether one tells who plays."""
        own = [each for each in told if self._take_in(*each, told)]
        self.unfollowed += (
            sign for sign, each in own if each.unsure and (each.whose or each.plays == "all")
        )
        decided = [self._plain_word(*each) for each in own]
        if any(decided):
            self._weigh(own)
            # A number that stands at a cue may be for the cue alone.
            beside = {sign.position for (sign, _), sure in zip(own, decided, strict=True) if sure}
            cues = [sign for sign, each in told if each.is_cue and sign.position in beside]
            self.guess = Guess("words", cues[0].text) if cues and self.said != BOTH else self.guess
        if not any(decided) and entry and entry.alone:
            decided = [self._hint(*each, entry) for each in own]
        return any(decided)
