"""Rewrites a shared staff as one player's: a single voice, with rests where the other plays."""

from collections import defaultdict
from collections.abc import Iterator
from copy import deepcopy
from fractions import Fraction

from lxml import etree

from castoff.engraving.music.notes import reach_of
from castoff.engraving.music.reading import Instrument
from castoff.engraving.music.sharing import FIRST, SECOND, Sharing, read_sharing
from castoff.engraving.rewriting.marks import move
from castoff.engraving.rewriting.system_marks import is_system_mark
from castoff.engraving.score import outline, voices, xml
from castoff.engraving.score.voices import Event

# A note with its graces, a rest, or a whole tuplet.
_Block = list[Event]
_MUSIC = ("Chord", "Rest", "Tuplet", "endTuplet")
_FOR_BOTH = ("Clef", "KeySig", "TimeSig", "BarLine", "InstrumentChange", "Fermata", "Breath")
# These told two voices apart.
_SIDES = ("StemDirection", "up", "direction", "anchor", "voiceAssignment")
_LEVELS = frozenset({"pppp", "ppp", "pp", "p", "mp", "mf", "f", "ff", "fff", "ffff"})
_VALUES = ("whole", "half", "quarter", "eighth", "16th", "32nd", "64th", "128th", "256th")


def _blocks(line: list[Event]) -> Iterator[_Block]:
    block, depth = [], 0
    for event in (event for event in line if event.element.tag in _MUSIC):
        block.append(event)
        depth += (event.element.tag == "Tuplet") - (event.element.tag == "endTuplet")
        if depth <= 0 and (event.length or event.element.tag == "endTuplet"):
            yield block
            block, depth = [], 0


def _end(block: _Block) -> Fraction:
    return block[-1].at + block[-1].length


def _is_clear(block: _Block, taken: list[_Block]) -> bool:
    return all(_end(block) <= other[0].at or _end(other) <= block[0].at for other in taken)


def _rest(at: Fraction, length: Fraction, **fields: str) -> Event:
    rest = xml.new("Rest")
    rest.extend(xml.new(tag, value) for tag, value in fields.items())
    return Event(rest, at, length)


def _rests(start: Fraction, stop: Fraction, length: Fraction, beat: Fraction) -> Iterator[Event]:
    """Fill a gap with the fewest rests that show the beats of a measure of this length."""
    if not start and stop == length:
        duration = f"{length.numerator}/{length.denominator}"
        yield _rest(start, length, durationType="measure", duration=duration)
        return
    values = [
        (value, dots, name)
        for halvings, name in enumerate(_VALUES)
        for dots in (1, 0)
        if (value := Fraction(2 + dots, 2 ** (halvings + 1)))
        and (not length % value and not value % beat if value >= beat else not beat % value)
        and (not dots or value >= beat)
    ]
    while fits := [v for v in values if not start % v[0] and start + v[0] <= stop]:
        value, dots, name = fits[0]
        yield _rest(start, value, dots=str(dots), durationType=name)
        start += value


def _joined(events: list[Event]) -> xml.Element:
    """Write events as a voice. At one time, a tuplet ends, then come marks, and then notes."""

    def order(event: Event) -> tuple[Fraction, bool, bool]:
        return event.at, event.element.tag != "endTuplet", event.element.tag in _MUSIC

    voice, now = xml.new("voice"), voices.ZERO
    for element, at, length in sorted(events, key=order):
        voice.extend([move(at - now), element] if at != now else [element])
        now = at + length
    return voice


class _Player:
    """Writes one player's measures, in order."""

    def __init__(self, sharing: Sharing, player: int, measures: list[xml.Element]) -> None:
        def find(measure: int, voice: int | None, slot: int) -> xml.Element:
            return voices.element_at(measures[measure - 1], voice or 0, slot)

        self._player = player
        self._all = [
            {(c := find(*at)): [c.findall("Note")[n] for n in own] for at, own in notes.items()}
            for notes in sharing.notes
        ]
        self._notes = self._all[player]
        self._said = {
            text: words
            for sign, words in sharing.directions.items()
            for text in find(sign.measure, sign.voice, sign.slot).iter(sign.tag)
        }
        # The other's last dynamic while this player rested, and this player's own last.
        self._missed: xml.Element | None = None
        self._known: str | None = None

    def _own(self, event: Event) -> Iterator[Event]:
        """Copy an event of a block: a chord with this player's notes, or a rest in its place."""
        source = event.element
        if source.tag == "Chord" and source not in self._notes:
            fields = {str(e.tag): e.text or "" for e in source.iterchildren("dots", "durationType")}
            yield from [_rest(event.at, event.length, **fields)] * bool(event.length)
            return
        copy = deepcopy(source)
        for original, each in list(zip(source.iter(), copy.iter(), strict=True)):
            others = original.tag == "Note" and original not in self._notes[source]
            if others or original in self._said:
                xml.remove(each)
        if copy.tag == "Rest":
            xml.remove_all(copy, "offset", "visible")
        yield event._replace(element=copy)

    def _is_meant(self, mark: Event, lines: list[list[Event]]) -> bool:
        """Whether a mark is this player's: by who starts a note at it, or else by who holds one."""
        events = [event for line in lines for event in line]
        starting, holding = (
            [
                player
                for player in (FIRST, SECOND)
                for e in events
                if e.element in self._all[player]
                and (e.at == mark.at if starts else e.at <= mark.at < e.at + e.length)
            ]
            for starts in (True, False)
        )
        if starting or holding:
            return self._player in (starting or holding)
        is_nuance = mark.element.tag == "Dynamic" or mark.element.get("type") == "HairPin"
        return not is_nuance or any(event.element in self._notes for event in events)

    def _marks(self, lines: list[list[Event]], own: int) -> Iterator[Event]:
        """Yield the marks that are this player's. Where each voice has one, the own voice's."""
        found: dict[tuple[object, ...], dict[int, list[Event]]] = defaultdict(dict)
        for voice, line in enumerate(lines):
            for event in line:
                mark = event.element
                only_theirs = mark.findtext(".//voiceAssignment") == "currentVoiceOnly"
                said = self._said.get(mark)
                if mark.tag in (*_MUSIC, "Beam") or said == "" or (only_theirs and voice != own):
                    continue
                # The end of a line goes to both, and is dropped later if its start did not.
                if mark.find("prev") is not None:
                    found[event.at, mark][voice] = [event]
                elif mark.tag in _FOR_BOTH or is_system_mark(mark) or self._is_meant(event, lines):
                    found[event.at, mark.tag, mark.get("type")].setdefault(voice, []).append(event)
        for by_voice in found.values():
            for event in by_voice.get(own) or next(iter(by_voice.values())):
                copy = deepcopy(event.element)
                if said := self._said.get(event.element):
                    copy.replace(copy.findall("text")[0], xml.new("text", said))
                yield event._replace(element=copy)

    def _restated(self, lines: list[list[Event]], own: list[Event]) -> Iterator[Event]:
        """Yield the dynamic that the other player was given while this one rested."""
        theirs = [
            (e.at, 0, e.element) for line in lines for e in line if e.element.tag == "Dynamic"
        ]
        mine = [(e.at, 1, e.element) for e in own if e.element.tag in ("Dynamic", "Chord")]
        notes = [e for e in own if e.element.tag == "Chord"]
        marked = {e.at for e in own if e.element.tag == "Dynamic"}
        for at, is_mine, element in sorted(theirs + mine, key=lambda step: step[:2]):
            level = element.findtext("subtype")
            if element.tag == "Chord":
                missed, self._missed = self._missed, None
                if (
                    missed is not None
                    and at not in marked
                    and missed.findtext("subtype") != self._known
                ):
                    self._known = missed.findtext("subtype")
                    yield Event(deepcopy(missed), at, voices.ZERO)
            elif level in _LEVELS and is_mine:
                self._missed, self._known = None, level
            elif level in _LEVELS and not any(e.at <= at < e.at + e.length for e in notes):
                self._missed = element

    def measure(self, measure: xml.Element, own: int, length: Fraction, beat: Fraction) -> None:
        """Replace a measure's voices with this player's. `own` is the voice that they read."""
        lines = [list(voices.events(voice)) for voice in measure.iterchildren("voice")]
        blocks = [list(_blocks(line)) for line in lines]
        main: list[_Block] = []
        spare: list[_Block] = []
        for block in (
            b for voice in (blocks[own], *blocks[:own], *blocks[own + 1 :]) for b in voice
        ):
            if any(event.element in self._notes for event in block):
                (main if _is_clear(block, main) else spare).append(block)
        # The composer's own rests stay beside the notes.
        for block in blocks[own] if main else ():
            if block[0].element.tag == "Rest" and _is_clear(block, main):
                main.append(block)
        main.sort(key=_end)
        events = [copy for block in main for event in block for copy in self._own(event)]
        gaps = zip([voices.ZERO, *map(_end, main)], [*(b[0].at for b in main), length], strict=True)
        events += [rest for gap in gaps for rest in _rests(*gap, length, beat)]
        # A fermata needs a note or rest of its own. The others come back with the instructions.
        starts = {length, *(event.at for event in events)}
        events += [
            m for m in self._marks(lines, own) if m.element.tag != "Fermata" or m.at in starts
        ]
        events += list(self._restated(lines, events))
        xml.remove_all(measure, "voice")
        measure.append(_joined(events))
        if spare:
            measure.append(_joined([c for block in spare for e in block for c in self._own(e)]))


def _rejoin_lines(measures: list[xml.Element]) -> None:
    """Point the two ends of each line, slur and tie at each other. One with one end goes."""
    ends: dict[tuple[object, ...], dict[str, list[tuple[xml.Element, int, int]]]] = {}
    for index, measure in enumerate(measures):
        for voice, line in enumerate(measure.iterchildren("voice")):
            for element, at, _ in voices.events(line):
                for spanner in element.iter("Spanner"):
                    way = "next" if spanner.find("next") is not None else "prev"
                    bars, beats = reach_of(spanner, way)
                    note = next(spanner.iterancestors("Note"), None)
                    pitch = (
                        note is not None and spanner.get("type") == "Tie" and note.findtext("pitch")
                    )
                    key = (
                        spanner.get("type"),
                        pitch,
                        *sorted([(index, at), (index + bars, at + beats)]),
                    )
                    place = 0 if note is None else element.findall("Note").index(note)
                    ends.setdefault(key, {"next": [], "prev": []})[way].append(
                        (spanner, voice, place)
                    )
    for starts, stops in (both.values() for both in ends.values()):
        for spanner, _, _ in (*starts[len(stops) :], *stops[len(starts) :]):
            xml.remove(spanner)
        for pair in zip(starts, stops, strict=False):
            for (spanner, voice, place), (_, to_voice, to_place) in (pair, pair[::-1]):
                for location in spanner.findall("*/location"):
                    xml.remove_all(location, "voices", "notes")
                    steps = {"voices": to_voice - voice, "notes": to_place - place}
                    location.extend(xml.new(tag, str(by)) for tag, by in steps.items() if by)


def keep_one_player(staff: xml.Element, instrument: Instrument, player: int) -> None:
    """Leave on an exact copy of an instrument's staff only what one of its two players plays."""
    sharing, measures = read_sharing(instrument), outline.measures_of(staff)
    writer, read = _Player(sharing, player, measures), instrument.staves[0]
    for number, (measure, music) in enumerate(zip(measures, read.measures, strict=True), 1):
        # Repeat signs and the author's cues serve both players as they are.
        if music.events and not (music.model or (music.cue and not music.played)):
            own, (length, _) = sharing.voices[number - 1][player], read.meters[number - 1]
            writer.measure(measure, own, length, read.metre(number).beat)
            if len(measure.findall("voice")) == 1:
                etree.strip_elements(measure, *_SIDES, with_tail=False)
                for side in measure.xpath("voice/Dynamic/placement | .//HairPin/placement"):
                    xml.remove(side)
    _rejoin_lines(measures)
