"""Turns a staff at concert pitch into the pitch that its player reads.

A note already holds both its spellings, and a clef both its forms. Key signatures and chord
symbols hold only what is shown. Intervals here are counted in fifths.
"""

from castoff.engraving.music.pitch import ENHARMONIC
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Instrument
from castoff.engraving.music.staff import timed
from castoff.engraving.score import outline, xml
from castoff.engraving.score.voices import whole

FIRST_VERSION_WITH_CONCERT_KEYS = 410
# By the part's `preferSharpFlat`: the flattest and the sharpest key that it is written in.
_KEYS = {"auto": (-6, 6), "sharps": (-4, 7), "flats": (-7, 4)}
_ANY_KEY = (-7, 7)
_SPELLINGS = (-1, 33)  # F double flat to B double sharp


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


def to_written_pitch(
    instrument: Instrument, part: xml.Element, staves: list[xml.Element], version: int
) -> None:
    """Transpose the keys and chord symbols of one instrument's staves."""
    both_keys = version >= FIRST_VERSION_WITH_CONCERT_KEYS
    tags = ("concertKey", "actualKey") if both_keys else ("accidental", "accidental")
    bounds = _KEYS.get(part.findtext("preferSharpFlat", "auto" if both_keys else ""), _ANY_KEY)
    held = [(Position(1), instrument.held.first), *instrument.held.changes]
    intervals = {position: -each.transposition.fifths for position, each in held}
    for read, staff in zip(instrument.staves, staves, strict=True):
        if any(intervals.values()) and read.kind != "percussion":
            _transpose(outline.measures_of(staff), intervals, bounds, *tags)


def _transpose(
    measures: list[xml.Element],
    intervals: dict[Position, int],
    bounds: tuple[int, int],
    concert_tag: str,
    written_tag: str,
) -> None:
    """Transpose one staff, through the player's changes of instrument."""
    _ensure_key(measures[0], concert_tag)
    interval = shift = 0
    signs = timed(measures, "KeySig", "Harmony", "FretDiagram", courtesies=True)
    # At one time: the change of instrument, then the key, then the chord symbols.
    steps: list[tuple[Position, int, xml.Element | None]] = [(time, 0, None) for time in intervals]
    steps += [(time, 1 if e.tag == "KeySig" else 2, e) for time, e in signs]
    for time, _, element in sorted(steps, key=lambda step: step[:2]):
        if element is None:
            interval = shift = intervals[time]
        elif element.tag != "KeySig":
            for note in element.iter("root", "bass", "base"):
                note.text = str(_within(whole(note.text) + shift, _SPELLINGS))
        elif element.find(concert_tag) is not None and element.findtext("mode") != "none":
            concert = whole(element.findtext(concert_tag))
            written = _within(concert + interval, bounds) if interval else concert
            shift = written - concert  # Chords follow a key that is respelt.
            xml.remove_all(element, written_tag)
            element.append(xml.new(written_tag, str(written)))
