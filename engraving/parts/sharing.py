"""Reads a staff that two players share: who has which notes, and where the score does not say."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import groupby

from castoff.engraving.parts.names import Name
from castoff.engraving.score import outline, voices, xml
from castoff.engraving.score.player.ensemble import sound_of
from castoff.engraving.score.player.playing import played
from castoff.engraving.score.voices import Event, whole

__all__ = ["FIRST", "SECOND", "Sharing", "players_of", "read_sharing"]

FIRST, SECOND = 0, 1
Who = frozenset[int]
_BOTH: Who = frozenset({FIRST, SECOND})
_TEXTS = ("StaffText", "Expression", "Fingering")
_ORDINAL = r"(?:\.?[º°oª]\.?|\.|st|nd|rd|th|er|mo|do)?"
_TOGETHER = r"(?:[aà]|zu)\.? ?(?:2|due|deux|zwei)\b\.?|unis(?:ono|on)?\b\.?|both\b|tutti\b|soli\b"
_DIRECTION = re.compile(
    rf"\(?(?:(?P<both>{_TOGETHER})|(?P<number>[1-8]|IV|I{{1,3}}){_ORDINAL}(?: sol[oa]\b\.?)?"
    r"|(?P<solo>sol[oa]\b\.?))\)?(?:[ ,]+|$)",
    re.IGNORECASE,
)
_WINDS = ("wind", "brass")
_ROMAN = {"i": "1", "ii": "2", "iii": "3", "iv": "4"}


def _figure(number: str) -> str:
    return _ROMAN.get(number.lower(), number[0])


def players_of(part: xml.Element, name: Name, staff: xml.Element) -> tuple[str, ...]:
    """Number the wind players on a staff, by its name or its "a 2". Empty for any other staff."""
    own_time = next(staff.iter("stretchN"), None) is not None
    if len(part.findall("Staff")) > 1 or own_time or not sound_of(part).startswith(_WINDS):
        return ()
    texts = (xml.plain_text(text.find("text")) for text in staff.iter(*_TEXTS))
    two = name.is_plural or any(re.match(r"(?:[aà]|zu) ?2\b", text) for text in texts)
    return name.numbers or (("1", "2") if two else ())


@dataclass
class Sharing:
    """How a staff's music is shared out. Each list has an entry for each player."""

    # The voice that each player reads, in each measure.
    voices: list[tuple[int, int]] = field(default_factory=list)
    # The notes that a player has of each chord. A chord that is absent is not theirs.
    notes: tuple[dict[xml.Element, list[xml.Element]], ...] = field(
        default_factory=lambda: ({}, {})
    )
    # The texts that say who plays, each with whatever else it says.
    directions: dict[xml.Element, str] = field(default_factory=dict)
    # The measures, from 1, with one line and no word; and those with more than two lines.
    unsaid: set[int] = field(default_factory=set)
    crowded: set[int] = field(default_factory=set)


def _is_tied_over(chord: xml.Element) -> bool:
    return chord.find("Note/Spanner[@type='Tie']/prev") is not None


def _pitch(note: xml.Element) -> int:
    return whole(note.findtext("pitch"))


class _Reading:
    """Goes through a staff in order, remembering the last word on who plays."""

    def __init__(self, numbers: tuple[str, ...]) -> None:
        self.sharing = Sharing()
        self._figures = [_figure(number) for number in numbers]
        self._said: Who | None = None
        # The pitch that each player last had, for a tie to follow.
        self._held: list[int | None] = [None, None]

    def _who(self, found: re.Match[str]) -> Who | None:
        if found["both"]:
            return _BOTH
        figure = _figure(found["number"] or self._figures[FIRST])
        known = self._figures if figure in self._figures else ["1", "2"]
        return frozenset({known.index(figure)}) if figure in known else None

    def _words(self, events: list[Event]) -> Iterator[tuple[Fraction, Who]]:
        for element, at, _ in events:
            for text in element.iter(*_TEXTS):
                words = xml.plain_text(text.find("text"))
                found = _DIRECTION.match(words)
                if text.tag == "Fingering" and words.isdigit():
                    continue
                if found and (who := self._who(found)):
                    self.sharing.directions[text] = words[found.end() :]
                    # "2. solo" may be written as two texts, and then the number decides.
                    if not found["solo"] or not any(
                        (other := _DIRECTION.match(xml.plain_text(e.element.find("text"))))
                        and other["number"]
                        for e in events
                        if e.at == at
                    ):
                        yield at, who

    def _give(self, chord: xml.Element, who: Who) -> None:
        """Give a chord's top note to the first player and its lowest to the second."""
        notes = sorted(chord.iterchildren("Note"), key=_pitch)
        for player in who:
            own = notes if len(who) == 1 else notes[:1] if player else notes[1:] or notes
            self.sharing.notes[player][chord] = own
            self._held[player] = _pitch(own[-1])

    def _one_line(self, measure: int, chord: xml.Element, *, fresh: bool) -> None:
        notes = chord.findall("Note")
        tied = frozenset(p for p in _BOTH if self._held[p] == _pitch(notes[0]))
        if len(notes) > 1:
            self._said = None
            self._give(chord, _BOTH)
        elif not fresh and self._said is None and tied and _is_tied_over(chord):
            self._give(chord, tied)
        else:
            self.sharing.unsaid.update([measure] * (self._said is None))
            self._give(chord, self._said or _BOTH)
        self.sharing.crowded.update([measure] * (len(notes) > 2))

    def measure(self, number: int, measure: xml.Element) -> None:
        """Share out one measure."""
        chords = {chord for chord in played(measure) if chord.find("Note") is not None}
        lines = [list(voices.events(voice)) for voice in measure.iterchildren("voice")]
        said = dict(self._words([event for line in lines for event in line]))
        sounding = [v for v, line in enumerate(lines) if any(e.element in chords for e in line)]
        resting = [
            v
            for v, line in enumerate(lines)
            if v not in sounding
            and any(e.element.tag == "Rest" and e.element.findtext("visible") != "0" for e in line)
        ]
        # A voice of rests beside one of notes is the other player's.
        used = sorted(sounding + resting[: 2 - len(sounding)] * bool(sounding)) or [0]
        upper, lower = used[0], used[:2][-1]
        if used == [1]:  # The first voice is hidden, so its player is silent.
            upper = 0
        if (upper % 2, lower % 2) == (1, 0):  # The third voice has its stems up, the second down.
            upper, lower = lower, upper
        self.sharing.voices.append((upper, lower))
        self.sharing.crowded.update([number] * (len(sounding) > 2))
        steps = [(e.at, v, e.element) for v in sounding for e in lines[v] if e.element in chords]
        second = lines[lower] if upper != lower else []
        covered = [(e.at, e.at + e.length) for e in second if _is_seen(e)]
        for at, group in groupby(sorted(steps, key=lambda step: step[:2]), lambda step: step[0]):
            due = [said.pop(time) for time in sorted(said) if time <= at]
            self._said = due[-1] if due else self._said
            for _, voice, chord in group:
                if voice == upper and not any(start <= at < stop for start, stop in covered):
                    self._one_line(number, chord, fresh=bool(due))
                else:
                    who = frozenset({FIRST if voice == upper else SECOND})
                    # Two-part writing ends a word. Notes against the other's rests do not.
                    self._said = self._said if due or self._said == who else None
                    self._give(chord, who)
        self._said = said[max(said)] if said else self._said


def _is_seen(event: Event) -> bool:
    return bool(event.length) and event.element.findtext("visible") != "0"


def read_sharing(staff: xml.Element, numbers: tuple[str, ...]) -> Sharing:
    """Share a staff's notes between the two players who have these numbers."""
    reading = _Reading(numbers)
    for number, measure in enumerate(outline.measures_of(staff), 1):
        reading.measure(number, measure)
    return reading.sharing
