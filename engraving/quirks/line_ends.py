"""Restates a MusicXML file's lines, so that MuseScore's import pairs their starts and ends.

It keeps an end that it cannot pair for the next line of that number, whose own end then goes to the
line after. So one slip makes every later pedal mark or "dim." vanish, or run on for pages.
"""

from collections import defaultdict
from collections.abc import Iterator

from castoff.engraving.score import partwise, xml

_LINES = ("pedal", "wedge", "octave-shift", "dashes", "bracket")
# MuseScore tells these apart only by their numbers, of which it has so many.
_ALIKE, _NUMBERS = ("wedge", "dashes", "bracket"), 16
_ENDS = ("stop", "discontinue")


def _signs(part: xml.Element) -> Iterator[list[xml.Element]]:
    """Yield the starts and ends of each kind and number of line, in the order of the file."""
    lines = defaultdict(list)
    for sign in part.iter(*_LINES):
        if sign.get("type") != "continue":
            lines[sign.tag, "1" if sign.tag == "pedal" else sign.get("number", "1")].append(sign)
    return iter(lines.values())


def _lead(start: xml.Element, end: xml.Element) -> float | None:
    """Give how long before an end a start comes. None unless they are such, in one measure."""
    (starting, measure), (ending, other) = (
        each.xpath("ancestor::direction | ancestor::measure")[::-1] for each in (start, end)
    )
    if measure is not other or start.get("type") in _ENDS or end.get("type") not in _ENDS:
        return None
    times, _ = partwise.times(measure)
    early, late = (times[at] + xml.number(at.findtext("offset"), 0) for at in (starting, ending))
    return late - early


def _strays(signs: list[xml.Element]) -> Iterator[xml.Element]:
    """Yield each end that has no start, and each start of dashes that has no end."""
    running, spoken_for, dashed = None, None, signs[0].tag == "dashes"
    for sign, following in zip(signs, [*signs[1:], None], strict=True):
        if sign.get("type") not in _ENDS:
            if running is not None and dashed:
                yield running
            running = None if sign is spoken_for else sign
        elif running is not None:
            running = None
        # A lower voice is written later, and may have the start of this end.
        elif following is not None and (_lead(following, sign) or 0) > 0:
            spoken_for = following
        else:
            yield sign
    if running is not None and dashed:
        yield running


def release_first(musicxml: xml.Element) -> bool:
    """Put each pedal's release before the next "Ped." of that moment. Say whether any were not."""
    changed = False
    for part in musicxml.iterchildren("part"):
        signs = [sign for sign in part.iter("pedal") if sign.get("type") != "continue"]
        for before, start, end in zip(signs, signs[1:], signs[2:], strict=False):
            if before.get("type") not in _ENDS and _lead(start, end) == 0:
                changed, own = True, (dict(start.attrib), dict(end.attrib))
                for sign, values in zip((end, start), own, strict=True):
                    sign.attrib.clear()
                    sign.attrib.update(values)
    return changed


def drop_stray_ends(musicxml: xml.Element) -> bool:
    """Take out each end of a line that has not begun. Say whether there were any.

    Dashes that never end go too, and their words stay: they would run on to the next line's end.
    """
    parts = musicxml.iterchildren("part")
    strays = [stray for part in parts for signs in _signs(part) for stray in _strays(signs)]
    for stray in strays:
        xml.remove(stray)
    return bool(strays)


def number_apart(musicxml: xml.Element) -> bool:
    """Give dashes and brackets numbers that no other kind of line has. Say whether any changed."""
    changed = False
    for part in musicxml.iterchildren("part"):
        lines = [signs for signs in _signs(part) if signs[0].tag in _ALIKE]
        lines.sort(key=lambda signs: _ALIKE.index(str(signs[0].tag)))
        numbers = [signs[0].get("number", "1") for signs in lines]
        free = (str(n) for n in range(1, _NUMBERS + 1) if str(n) not in numbers)
        shared = (signs for at, signs in enumerate(lines) if numbers[at] in numbers[:at])
        for signs, number in zip(shared, free, strict=False):
            changed = True
            for sign in signs:
                sign.set("number", number)
    return changed
