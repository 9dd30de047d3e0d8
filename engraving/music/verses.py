"""Where the lines of a sung text end, as far as its punctuation and capitals tell."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import astuple

from castoff.engraving.music.staff import Staff

_STOP = re.compile(r"[,.;:!?\u2014\u3001\u3002]\W*$")
_FIRST_LETTER = re.compile(r"[^\W\d_]")
# A verse votes for a line's end with its stop and its capital. One verse alone needs the stop.
_FOR_A_STOP, _FOR_A_CAPITAL, _ENOUGH = 0.6, 0.4, 0.5
# A second verse makes a song strophic if it has this share of the first's syllables.
_A_WHOLE_VERSE = 0.4


class Poem(NamedTuple):
    """The words of the staff that sings most."""

    verses: int = 0
    # The measures after which a line ends. One that ends inside a measure is not among them.
    line_ends: frozenset[int] = frozenset()
    # The barlines between one syllable and the next, by the measure before each.
    sung: frozenset[int] = frozenset()


class _Syllable(NamedTuple):
    measure: int
    text: str
    ends_word: bool


def _verses(staff: Staff) -> list[list[_Syllable]]:
    found: dict[int, list[_Syllable]] = defaultdict(list)
    for number, measure in enumerate(staff.measures if staff.has_syllables else (), 1):
        for verse, text, syllabic, _ in (astuple(s) for e in measure.events for s in e.syllables):
            if text:
                found[verse].append(_Syllable(number, text, syllabic not in ("begin", "middle")))
    return list(found.values())


def _votes(verse: Sequence[_Syllable]) -> Iterator[tuple[int, float]]:
    """Yield each barline that a verse crosses, and how much it looks like the end of a line."""
    for last, first in pairwise(verse):
        letter = _FIRST_LETTER.search(first.text)
        vote = _FOR_A_STOP * bool(_STOP.search(last.text))
        vote += _FOR_A_CAPITAL * bool(letter and letter[0].isupper())
        for measure in range(last.measure, first.measure):
            # A line is over when its last note is, which may be tied up to the next syllable.
            yield measure, vote * last.ends_word * (measure == first.measure - 1)


def read_poem(staves: Sequence[Staff]) -> Poem:
    """Read the words of whichever of these staves has the most."""
    verses = max(map(_verses, staves), key=lambda each: sum(map(len, each)), default=[])
    longest = max(map(len, verses), default=0)
    votes: dict[int, float] = defaultdict(float)
    voters = Counter[int]()
    for measure, vote in (each for verse in verses for each in _votes(verse)):
        votes[measure] += vote
        voters[measure] += 1
    ends = (
        measure
        for measure, count in voters.items()
        if round(votes[measure] / count, 2) >= (_FOR_A_CAPITAL if count > 1 else _ENOUGH)
    )
    whole = sum(len(verse) >= _A_WHOLE_VERSE * longest for verse in verses)
    return Poem(whole, frozenset(ends), frozenset(voters))
