"""Takes the ends that have no line out of a MusicXML file.

MuseScore's import keeps such an end for the next line of its kind. That line then has no length,
and its own end is kept for the next: one stray release spoils every later pedal mark of the piece.
"""

from collections import defaultdict
from collections.abc import Iterator

from castoff.engraving.score import partwise, xml

_LINES = ("pedal", "wedge", "octave-shift", "dashes", "bracket")
_ENDS = ("stop", "discontinue")


def _signs(part: xml.Element) -> Iterator[list[xml.Element]]:
    """Yield the starts and ends of each kind and number of line, in the order of the file."""
    lines = defaultdict(list)
    for sign in part.iter(*_LINES):
        if sign.get("type") != "continue":
            lines[sign.tag, "1" if sign.tag == "pedal" else sign.get("number", "1")].append(sign)
    return iter(lines.values())


def _closes(end: xml.Element, start: xml.Element) -> bool:
    """Whether an end belongs to a start that is written after it, as one in a lower voice is."""
    (ending, measure), (starting, other) = (
        each.xpath("ancestor::direction | ancestor::measure")[::-1] for each in (end, start)
    )
    if measure is not other or start.get("type") in _ENDS:
        return False
    times, _ = partwise.times(measure)
    late, early = (times[at] + xml.number(at.findtext("offset"), 0) for at in (ending, starting))
    return early < late


def _strays(signs: list[xml.Element]) -> Iterator[xml.Element]:
    running, spoken_for = False, None
    for sign, following in zip(signs, [*signs[1:], None], strict=True):
        if sign.get("type") not in _ENDS:
            running = sign is not spoken_for
        elif running:
            running = False
        elif following is not None and _closes(sign, following):
            spoken_for = following
        else:
            yield sign


def drop_stray_ends(musicxml: xml.Element) -> bool:
    """Take out each end of a line that has not begun. Say whether there were any."""
    parts = musicxml.iterchildren("part")
    strays = [stray for part in parts for signs in _signs(part) for stray in _strays(signs)]
    for stray in strays:
        xml.remove(stray)
    return bool(strays)
