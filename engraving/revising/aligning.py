"""Which instruments and measures of a revised score are those of the score before it."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import NamedTuple

from lxml import etree

from castoff.engraving.music.notes import Measure
from castoff.engraving.music.reading import music_of
from castoff.engraving.score import outline, roster, xml
from castoff.engraving.score.document import Document
from castoff.engraving.score.elements import elements_of

# These differ between two saves of the same music.
_NOT_MUSIC = ("eid", "linkedTo", "linked", "linkedMain", "LayoutBreak", "stretch")
# How far a rewritten passage is searched for its measures, beyond what its length has changed.
_DRIFT = 16

# For each staff, each measure's fingerprint.
_Prints = list[list[bytes]]
_Column = tuple[bytes, ...]


def _digest(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=8).digest()


def _notes(document: Document) -> _Prints:
    """Fingerprint each measure's pitches and rhythm. Silence is empty."""

    def heard(measure: Measure) -> bytes:
        each = [(e.value, e.dots, [n.sounding.midi for n in e.notes]) for e in measure.events]
        return _digest(repr(each).encode()) if any(pitches for _, _, pitches in each) else b""

    return [[heard(measure) for measure in staff.measures] for staff in music_of(document).staves]


def _prints(document: Document) -> _Prints:
    """Fingerprint each measure of each staff by all that it holds."""
    score = outline.score_of(document.tree())
    etree.strip_elements(score, *_NOT_MUSIC)
    for final in score.xpath("Staff/Measure/voice/BarLine[subtype='end']"):
        xml.remove(final)  # A file's last measure has one whether it says so or not.
    staves = [outline.measures_of(staff) for staff in score.findall("Staff")]
    return [[_digest(b"".join(etree.tostring(m).split())) for m in staff] for staff in staves]


def paired(*keys: tuple[Sequence[object], Sequence[object]]) -> dict[int, int]:
    """Pair the places of an old and a new list, by each kind of key in turn. Equals go in order."""
    pairs: dict[int, int] = {}
    for old, new in keys:
        for at, key in enumerate(old):
            free = (n for n, other in enumerate(new) if other == key and n not in pairs.values())
            if key and at not in pairs and (found := next(free, None)) is not None:
                pairs[at] = found
    return pairs


class Movement(NamedTuple):
    """Where one file's measures were in the earlier score, and where they are now, from 0."""

    was: range
    now: range


@dataclass(frozen=True)
class Alignment:
    """From the earlier score to the revised one. What was taken out is in neither map."""

    instruments: Mapping[int, int]
    measures: Mapping[int, int]
    # Whether the earlier score is now only one movement among several.
    joined: bool = False
    # How many measures come before that movement.
    start: int = 0
    # The earlier measures that are now in another piece, which takes their mends.
    elsewhere: frozenset[int] = frozenset()

    @classmethod
    def identity(cls, full_score: Document) -> "Alignment":
        """Align a score with itself."""
        counts = len(roster.entries_of(full_score)), len(full_score.outline.measures)
        instruments, measures = ({n: n for n in range(1, count + 1)} for count in counts)
        return cls(instruments, measures)

    def end(self, measure: int) -> int:
        """Give the new place of the barline after an old measure, which may itself be gone."""
        earlier = (self.measures[m] for m in range(measure, 0, -1) if m in self.measures)
        return next(earlier, self.start)


def _likeness(old: _Column, new: _Column) -> float:
    """Score a pair of measures. Any pair is a little better than none."""
    return 0.1 + sum(1 if a else 0.1 for a, b in zip(old, new, strict=True) if a == b)


def _likeliest(old: Sequence[_Column], new: Sequence[_Column]) -> Iterator[tuple[int, int]]:
    """Pair two passages' measures in order, so that the most staves have the same notes."""
    low, high = (f(0, len(new) - len(old)) + by for f, by in ((min, -_DRIFT), (max, _DRIFT)))
    best: dict[tuple[int, int], float] = {}
    for i in reversed(range(len(old))):
        for j in reversed(range(max(i + low, 0), min(i + high + 1, len(new)))):
            both = best.get((i + 1, j + 1), 0) + _likeness(old[i], new[j])
            best[i, j] = max(both, best.get((i + 1, j), 0), best.get((i, j + 1), 0))
    i = j = 0
    while (i, j) in best:
        if best[i, j] == best.get((i + 1, j + 1), 0) + _likeness(old[i], new[j]):
            yield i, j
            i, j = i + 1, j + 1
        elif best[i, j] == best.get((i + 1, j), 0):
            i += 1
        else:
            j += 1


def _measures(old: list[_Column], new: list[_Column]) -> dict[int, int]:
    """Pair the measures: first the runs that are the same on every staff, and then the rest."""
    # Music repeats itself, so a short run in common may be a passage from somewhere else.
    blocks = SequenceMatcher(None, old, new, autojunk=False).get_matching_blocks()
    anchors = [b for b in blocks if b.size >= 4 * _DRIFT and abs(b.a - b.b) < b.size]
    pairs: dict[int, int] = {}
    a = b = 0
    for next_a, next_b, size in (*anchors, blocks[-1]):
        pairs |= {a + i + 1: b + j + 1 for i, j in _likeliest(old[a:next_a], new[b:next_b])}
        pairs |= {next_a + k + 1: next_b + k + 1 for k in range(size)}
        a, b = next_a + size, next_b + size
    return pairs


def staves_between(old: Document, new: Document, instruments: Mapping[int, int]) -> dict[int, int]:
    """Map the staves of paired instruments."""
    theirs, ours = roster.entries_of(old), roster.entries_of(new)
    each = (
        zip(theirs[a - 1].staves, ours[b - 1].staves, strict=False) for a, b in instruments.items()
    )
    return dict(pair for pairs in each for pair in pairs)


def _instruments(old: Document, new: Document) -> dict[int, int]:
    """Pair instruments by name, or else by type and number, or else by type."""
    names = [[each.name.casefold() for each in roster.entries_of(d)] for d in (old, new)]
    both = [music_of(d).instruments for d in (old, new)]
    players = [[e.type and (e.type, e.name.figures) for e in own] for own in both]
    types = [[each.type for each in own] for own in both]
    # A plain "Voice" is often given a character's name and a range in one revision.
    sung = [[each.family == "voice" for each in own] for own in both]
    places = paired(*((keys[0], keys[1]) for keys in (names, players, types, sung)))
    return {a + 1: b + 1 for a, b in places.items()}


def align(old: Document, new: Document, movements: Sequence[Movement] = ()) -> Alignment:
    """Match two full scores' instruments, and their measures by their notes.

    Where it is known which `movements` they share, a measure is looked for only in its own.
    """
    instruments = _instruments(old, new)
    staves = staves_between(old, new, instruments)
    theirs, ours = (
        list(zip(*(document.derived(_notes)[staff - 1] for staff in own), strict=False))
        for document, own in ((old, staves.keys()), (new, staves.values()))
    )
    measures: dict[int, int] = {}
    for was, now in movements or [Movement(range(len(theirs)), range(len(ours)))]:
        found = _measures(theirs[was.start : was.stop], ours[now.start : now.stop])
        measures |= {was.start + m: now.start + n for m, n in found.items()}
    joined = len(movements) == 1 and len(movements[0].now) < len(ours)
    return Alignment(instruments, measures, joined, movements[0].now.start if joined else 0)


def unchanged(
    old: Document, new: Document, staves: Mapping[int, int], measures: Mapping[int, int]
) -> set[tuple[int, int]]:
    """Find each staff and measure of the new document that holds what it held."""
    theirs, ours = old.derived(_prints), new.derived(_prints)
    return {
        (b, n)
        for a, b in staves.items()
        for m, n in measures.items()
        if theirs[a - 1][m - 1 : m] == ours[b - 1][n - 1 : n] != []
    }


def frames_between(old: Document, new: Document, match: Alignment) -> dict[int, int]:
    """Pair the frames that stand at one barline: first those with the same words.

    Joining writes a movement's opening frames anew, so those are paired by their words alone.
    """
    theirs = [(match.end(f.after), f.vertical) for f in old.outline.frames]
    ours = [(f.after, f.vertical) for f in new.outline.frames]
    worded = [*zip(theirs, _words(old), strict=True)], [*zip(ours, _words(new), strict=True)]
    inner = [
        place if frame.after or not match.joined else None
        for place, frame in zip(theirs, old.outline.frames, strict=True)
    ]
    return {a + 1: b + 1 for a, b in paired(worded, (inner, ours)).items()}


def _words(document: Document) -> list[list[str | None]]:
    """List the texts of each frame."""
    texts = [each for each in elements_of(document) if each.frame]
    return [[t.text for t in texts if t.frame == f.index] for f in document.outline.frames]
