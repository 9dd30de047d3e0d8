"""Joins up the lines, slurs and ties of a staff that has lost some of its notes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from castoff.engraving.music.notes import reach_of
from castoff.engraving.music.position import Position
from castoff.engraving.rewriting.marks import line_end
from castoff.engraving.score import voices, xml


class _End(NamedTuple):
    """One end of a line, and where it and its other end are."""

    spanner: xml.Element
    here: Position
    there: Position
    voice: int


def _placed(measures: list[xml.Element]) -> Iterator[tuple[Position, int, voices.Event]]:
    for number, measure in enumerate(measures, 1):
        for voice, line in enumerate(measure.iterchildren("voice")):
            yield from ((Position(number, e.at), voice, e) for e in voices.events(line))


def _note_of(end: _End) -> xml.Element | None:
    return next(end.spanner.iterancestors("Note"), None)


def _join(start: _End, stop: _End) -> None:
    """Point two ends at each other's voice and note."""
    for here, there in ((start, stop), (stop, start)):
        places = (
            0 if note is None else len(list(note.itersiblings("Note", preceding=True)))
            for note in map(_note_of, (there, here))
        )
        steps = {"voices": there.voice - here.voice, "notes": next(places) - next(places)}
        for location in here.spanner.findall("*/location"):
            xml.remove_all(location, *steps)
            location.extend(xml.new(tag, str(by)) for tag, by in steps.items() if by)


class _Chords:
    """A staff's chords, for a slur or tie that needs a new end."""

    def __init__(self, measures: list[xml.Element]) -> None:
        self._by_measure = defaultdict(list)
        for here, voice, event in _placed(measures):
            if event.element.tag == "Chord" and event.length and not voice:
                self._by_measure[here.measure].append((here, event))
        # The spans of the slurs that are whole.
        self.slurred: set[tuple[Position, Position]] = set()

    def _between(self, start: Position, stop: Position) -> list[tuple[Position, xml.Element]]:
        each = (c for m in range(start.measure, stop.measure + 1) for c in self._by_measure[m])
        return [(here, event.element) for here, event in each if start <= here <= stop]

    def _sounds_at(self, position: Position) -> bool:
        own = self._by_measure[position.measure]
        return any(event.at <= position.at < event.at + event.length for _, event in own)

    def tie_on(self, start: _End) -> None:
        """Tie a note to the player's own next one, where that has the same pitch."""
        note = _note_of(start)
        for here, chord in self._between(start.there, start.there) if note is not None else ():
            for head in chord.iterchildren("Note"):
                free = head.find("Spanner[@type='Tie']/prev") is None
                if free and note is not None and head.findtext("pitch") == note.findtext("pitch"):
                    head.insert(0, end := line_end("Tie", here, start.here))
                    _join(start, _End(end, here, start.here, 0))
                    return
        xml.remove(start.spanner)

    def start_at_a_note(self, start: _End, stop: _End) -> None:
        """Begin a hairpin at the player's entry, if it began while only the other played."""
        under = self._between(start.here, stop.here)
        if self._sounds_at(start.here) or not under or under[0][0] == stop.here:
            return
        (first, chord), line = under[0], start.spanner.find("HairPin")
        if line is not None:
            chord.addprevious(line_end("HairPin", first, stop.here, line))
            stop.spanner.addprevious(line_end("HairPin", stop.here, first))
            xml.remove(start.spanner)
            xml.remove(stop.spanner)

    def slur_anew(self, end: _End) -> None:
        """Draw a slur that has one end left over those of the player's notes that it covered."""
        start, stop = sorted((end.here, end.there))
        xml.remove(end.spanner)
        under = self._between(start, stop)
        # Somebody who had other notes where it began was not under it.
        if len(under) < 2 or (end.here == stop and self._sounds_at(start)):
            return
        (first, opening), (last, closing) = under[0], under[-1]
        if not any(a < last and first < b for a, b in self.slurred):
            self.slurred.add((first, last))
            opening.findall("Note")[0].addprevious(line_end("Slur", first, last, xml.new("Slur")))
            closing.findall("Note")[0].addprevious(line_end("Slur", last, first))


def rejoin_lines(measures: list[xml.Element]) -> None:
    """Point the two ends of each line at each other. One with one end gets another, or goes."""
    ends: dict[object, tuple[list[_End], list[_End]]] = defaultdict(lambda: ([], []))
    for here, voice, event in _placed(measures):
        for spanner in event.element.iter("Spanner"):
            starts = spanner.find("next") is not None
            there = here.plus(reach_of(spanner, "next" if starts else "prev"))
            note = _note_of(end := _End(spanner, here, there, voice))
            pitch = note is not None and spanner.get("type") == "Tie" and note.findtext("pitch")
            ends[spanner.get("type"), pitch, *sorted((here, there))][not starts].append(end)
    chords, loose = _Chords(measures), list[_End]()
    for starting, stopping in ends.values():
        loose += starting[len(stopping) :] + stopping[len(starting) :]
        for start, stop in zip(starting, stopping, strict=False):
            _join(start, stop)
            if start.spanner.get("type") == "Slur":
                chords.slurred.add((start.here, stop.here))
            elif start.spanner.get("type") == "HairPin":
                chords.start_at_a_note(start, stop)
    # The loose ends of ties go first, since a note takes only one.
    for end in sorted(loose, key=lambda end: end.here < end.there):
        if end.spanner.get("type") == "Slur":
            chords.slur_anew(end)
        elif end.spanner.get("type") == "Tie" and end.here < end.there:
            chords.tie_on(end)
        else:
            xml.remove(end.spanner)
