"""Turns a staff at concert pitch into the pitch that its player reads.

A note already holds both its spellings, and a clef both its forms. Key signatures and chord
symbols hold only what is shown. Intervals here are counted in fifths.
"""

from collections.abc import Iterator
from fractions import Fraction

from castoff.engraving.score import outline, voices, xml
from castoff.engraving.score.player.reader import ENHARMONIC as ENHARMONIC
from castoff.engraving.score.player.reader import fifths_up as fifths_up
from castoff.engraving.score.voices import whole

FIRST_VERSION_WITH_CONCERT_KEYS = 410
# By the part's `preferSharpFlat`: the flattest and the sharpest key that it is written in.
_KEYS = {"auto": (-6, 6), "sharps": (-4, 7), "flats": (-7, 4)}
_ANY_KEY = (-7, 7)
_SPELLINGS = (-1, 33)  # F double flat to B double sharp

_Time = tuple[int, Fraction]  # a measure, from 0, and the time in it
_START = (0, voices.ZERO)


def _within(fifths: int, bounds: tuple[int, int]) -> int:
    low, high = bounds
    if fifths < low:
        return low + (fifths - low) % ENHARMONIC
    return high - (high - fifths) % ENHARMONIC if fifths > high else fifths


def _ensure_key(measure: xml.Element, tag: str) -> None:
    """Write out C major, which goes unwritten, because the key that it becomes cannot."""
    for voice in measure.findall("voice")[:1]:
        start = next((i for i, e in enumerate(voice) if e.tag not in ("Clef", "BarLine")), None)
        if start is not None and voice[start].tag != "KeySig":
            voice.insert(start, xml.new("KeySig"))
            voice[start].append(xml.new(tag, "0"))


def _timed(measures: list[xml.Element], *tags: str) -> Iterator[tuple[_Time, xml.Element]]:
    """Yield a staff's elements that have these tags, each with its measure and time."""
    for index, (_, stretch) in enumerate(voices.meters(measures)):
        if next(measures[index].iter(*tags), None) is not None:
            for voice in measures[index].iterchildren("voice"):
                for element, at, _ in voices.events(voice, stretch):
                    yield from (((index, at), found) for found in element.iter(*tags))


def _changes(staves: list[xml.Element]) -> dict[_Time, int]:
    """Find when the player takes up another instrument, and its interval."""
    return {
        time: fifths_up(instrument)
        for staff in staves
        for time, change in _timed(outline.measures_of(staff), "InstrumentChange")
        for instrument in change.iterchildren("Instrument")
    }


def to_written_pitch(part: xml.Element, staves: list[xml.Element], version: int) -> None:
    """Transpose the keys and chord symbols of one instrument's staves."""
    both_keys = version >= FIRST_VERSION_WITH_CONCERT_KEYS
    tags = ("concertKey", "actualKey") if both_keys else ("accidental", "accidental")
    bounds = _KEYS.get(part.findtext("preferSharpFlat", "auto" if both_keys else ""), _ANY_KEY)
    intervals = {_START: fifths_up(part.findall("Instrument")[0])} | _changes(staves)
    for setup, staff in zip(part.iterchildren("Staff"), staves, strict=False):
        if any(intervals.values()) and setup.find("StaffType[@group='percussion']") is None:
            _transpose(outline.measures_of(staff), intervals, bounds, *tags)


def _transpose(
    measures: list[xml.Element],
    intervals: dict[_Time, int],
    bounds: tuple[int, int],
    concert_tag: str,
    written_tag: str,
) -> None:
    """Transpose one staff, through the player's changes of instrument."""
    _ensure_key(measures[0], concert_tag)
    interval = shift = 0
    signs = _timed(measures, "KeySig", "Harmony")
    # At one time: the change of instrument, then the key, then the chord symbols.
    steps: list[tuple[_Time, int, xml.Element | None]] = [(time, 0, None) for time in intervals]
    steps += [(time, 1 if e.tag == "KeySig" else 2, e) for time, e in signs]
    for time, _, element in sorted(steps, key=lambda step: step[:2]):
        if element is None:
            interval = shift = intervals[time]
        elif element.tag == "Harmony":
            for note in element.iter("root", "bass", "base"):
                note.text = str(_within(whole(note.text) + shift, _SPELLINGS))
        elif element.find(concert_tag) is not None and element.findtext("mode") != "none":
            concert = whole(element.findtext(concert_tag))
            written = _within(concert + interval, bounds) if interval else concert
            shift = written - concert  # Chords follow a key that is respelt.
            xml.remove_all(element, written_tag)
            element.append(xml.new(written_tag, str(written)))
