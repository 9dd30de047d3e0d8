"""Finds a brass player's fingering, or slide position, that does not give its note.

Valves and a slide lower the tube's harmonics by known steps. Which tube it is, such as a tuba in
B flat or in E flat, is read from the fingerings themselves, since most of them are right.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from castoff.engraving import words
from castoff.engraving.music import markings
from castoff.engraving.music.reading import Instrument
from castoff.engraving.music.strokes import Stroke
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.remarks import Remark, at_a_place

# In semitones: how far each valve lowers a note, and the harmonics above the fundamental.
_VALVES = {"0": 0, "1": 2, "2": 1, "3": 3, "4": 5}
_HARMONICS = frozenset({0, 12, 19, 24, 28, 31, 34, 36, 38, 40, 43})
# As MIDI pitches, the highest first: the fundamentals that each kin's tubes have. A horn has two.
_FUNDAMENTALS = {"trumpet": range(58, 44, -1), "trombone": (39, 34), "tuba": range(36, 21, -1)}
# Below E2 a trombone uses its trigger, which changes every position.
_LOWEST_ON_THE_SLIDE = 40
# A staff needs so many fingerings, and this share of them must fit one tube.
_ENOUGH, _MOSTLY = 8, 0.7
_BARS_NAMED = 8


class _Fingered(NamedTuple):
    stroke: Stroke
    text: str
    # The harmonic that it lowers to reach its note, as a MIDI pitch.
    open_note: int


def _lowering(text: str, *, slide: bool) -> int | None:
    """Give the semitones by which a fingering lowers the tube. None if it is no fingering."""
    if slide:
        return int(text) - 1 if re.fullmatch("[1-7]", text) else None
    valves = re.sub(r"[\s+.,-]", "", text)
    return (
        sum(map(_VALVES.__getitem__, valves)) if re.fullmatch("0|(?=.)1?2?3?4?", valves) else None
    )


def _fingered(copy: Copy, instrument: Instrument, *, slide: bool) -> Iterator[_Fingered]:
    # Some bands type them as plain text.
    typed = {sign.position: sign.text for sign in markings.texts(instrument.audible[0])}
    for stroke in (each for each in copy.players[instrument].strokes if len(each.notes) == 1):
        text = (stroke.chord.fingering or typed.get(stroke.position, "")).strip()
        pitch = stroke.notes[0].sounding.midi
        lowered = _lowering(text, slide=slide) if text else None
        if lowered is not None and not (slide and pitch < _LOWEST_ON_THE_SLIDE):
            yield _Fingered(stroke, text, pitch + lowered)


def _wrong(notes: Sequence[_Fingered], fundamentals: Sequence[int]) -> list[_Fingered]:
    """Pick out those that do not fit the tube which most of them fit."""
    tried = ([n for n in notes if n.open_note - low not in _HARMONICS] for low in fundamentals)
    wrong = min(tried, key=len)
    return wrong if len(notes) >= _ENOUGH and len(wrong) <= (1 - _MOSTLY) * len(notes) else []


def wrong_fingerings(copy: Copy) -> Iterator[Remark]:
    """Report each staff's first wrong fingering, and name the bars of the others."""
    for instrument in copy.players:
        kind = instrument.type
        if not kind or kind.kin not in _FUNDAMENTALS or instrument.name.doubles:
            continue
        slide = kind.kin == "trombone"
        notes = list(_fingered(copy, instrument, slide=slide))
        if not (wrong := _wrong(notes, _FUNDAMENTALS[kind.kin])):
            continue
        (stroke, text, _), noun = wrong[0], "position" if slide else "fingering"
        said = f"the {noun} {text} does not give {stroke.notes[0].written.name}"
        same = (n for n in notes if n.stroke.notes[0].sounding == stroke.notes[0].sounding)
        for usual, _ in Counter(n.text for n in same if n not in wrong).most_common(1):
            said += f", which has {usual} elsewhere"
        said += f". Is the {noun} wrong, or the note?"
        if wrong[1:]:
            numbers = dict.fromkeys(copy.music.number(each.stroke.measure) for each in wrong)
            said += f" There are {len(wrong)} such, in bars {words.listing(numbers, _BARS_NAMED)}."
        here = stroke.position
        yield at_a_place(copy.music, "stray_mark", "warning", instrument, here, said, None, noun)
