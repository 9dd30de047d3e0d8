"""Rewrites a shared staff as one player's: a single voice, with rests where the other plays."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from copy import deepcopy
from fractions import Fraction

from lxml import etree

from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Instrument, Music
from castoff.engraving.music.shared_signs import ASPECTS, SharedSigns, Told
from castoff.engraving.music.sharing import Sharing, sharing_of
from castoff.engraving.music.signs import Sign
from castoff.engraving.music.staff import Staff
from castoff.engraving.music.who_plays import Who
from castoff.engraving.rewriting.lines import rejoin_lines
from castoff.engraving.rewriting.marks import move
from castoff.engraving.rewriting.rests import rest, rests
from castoff.engraving.rewriting.system_marks import is_system_mark
from castoff.engraving.score import outline, voices, xml
from castoff.engraving.score.voices import ZERO, Event, whole

# A note with its graces, a rest, or a whole tuplet.
_Block = list[Event]
_MUSIC = ("Chord", "Rest", "Tuplet", "endTuplet", "MeasureRepeat")
_FOR_BOTH = ("Clef", "KeySig", "TimeSig", "BarLine", "InstrumentChange", "Breath")
# These told two voices apart.
_SIDES = ("StemDirection", "up", "direction", "anchor", "voiceAssignment")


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


def _joined(events: list[Event]) -> xml.Element:
    """Write events as a voice. At one time, a tuplet ends, then come marks, and then notes."""

    def order(event: Event) -> tuple[Fraction, bool, bool]:
        return event.at, event.element.tag != "endTuplet", event.element.tag in _MUSIC

    voice, now = xml.new("voice"), ZERO
    for element, at, length in sorted(events, key=order):
        voice.extend([move(at - now), element] if at != now else [element])
        now = at + length
    return voice


def _lines(measure: xml.Element) -> list[list[Event]]:
    return [list(voices.events(voice)) for voice in measure.iterchildren("voice")]


def _reworded(mark: xml.Element, sign: Sign, words: str) -> xml.Element:
    if words != sign.text:
        mark.replace(mark.findall("text")[0], xml.new("text", words))
    return mark


def _said_again(sign: Sign, told: Told) -> xml.Element:
    """Write what a sign has left in force. An accent such as "fp" is not played again."""
    if sign.tag == "Dynamic" and told.value != sign.subtype:
        return xml.holding("Dynamic", subtype=str(told.value))
    mark = xml.holding("StaffText", text=sign.text) if sign.tag == "Fingering" else sign.parsed()
    xml.remove_all(mark, "eid")
    return _reworded(mark, sign, told.words or sign.text)


class _Player:
    """Writes one player's measures, in order. It reads the staff's own, and leaves them whole."""

    def __init__(
        self, staff: Staff, sharing: Sharing, player: int, measures: list[xml.Element]
    ) -> None:
        self._staff, self._sharing, self._player, self._source = staff, sharing, player, measures
        self._signs = SharedSigns(staff, sharing)
        self._shown = self._signs.shown[player]
        self._sign_of = {
            each: sign
            for sign in self._signs.signs
            for found in [voices.element_at(measures[sign.measure - 1], sign.voice or 0, sign.slot)]
            for each in ([found] if found.tag != "Chord" else found.iter(sign.tag))
            if found.tag != "Chord" or not xml.plain_text(each.find("text")).isdigit()
        }
        self._restatements: dict[str, tuple[Position, object]] = {}

    def _shares(self, number: int) -> dict[tuple[int, int], tuple[int, ...]]:
        shares = self._sharing.shares[self._player].get(number, ())
        return {(share.chord.voice, share.chord.slot): share.own for share in shares}

    def _copy(self, event: Event, own: tuple[int, ...] | None) -> Iterator[Event]:
        """Copy an event of a block: a chord with this player's notes, or a rest in its place."""
        source = event.element
        if source.tag == "Chord" and own is None:
            fields = {str(e.tag): e.text or "" for e in source.iterchildren("dots", "durationType")}
            if event.length:
                yield rest(event.at, event.length, **fields)
            return
        copy, heads = deepcopy(source), source.findall("Note")
        for original, each in list(zip(source.iter(), copy.iter(), strict=True)):
            sign = self._sign_of.get(original)
            if sign and sign in self._shown:
                _reworded(each, sign, self._shown[sign])
            elif sign or (original in heads and heads.index(original) not in (own or ())):
                xml.remove(each)
        if copy.tag == "Rest":
            xml.remove_all(copy, "offset", "visible")
        yield event._replace(element=copy)

    def _music(self, number: int) -> tuple[list[Event], list[Event]]:
        """Write the player's notes and rests, and any notes that need a second voice."""
        shares, own = self._shares(number), self._sharing.voices[number - 1][self._player]
        model = number
        while earlier := self._staff.measures[model - 1].model:
            model = earlier
        lines = _lines(self._source[model - 1])
        notes = {lines[voice][slot].element: heads for (voice, slot), heads in shares.items()}
        blocks = [list(_blocks(line)) for line in lines] + [[], []]
        main: list[_Block] = []
        spare: list[_Block] = []
        for block in (b for each in (blocks[own], *blocks[:own], *blocks[own + 1 :]) for b in each):
            if any(event.element in notes for event in block):
                (main if _is_clear(block, main) else spare).append(block)
        # The composer's own rests stay beside the notes.
        for block in blocks[own] if main else ():
            if block[0].element.tag == "Rest" and _is_clear(block, main):
                main.append(block)
        main.sort(key=_end)
        first, second = (
            [copy for block in each for e in block for copy in self._copy(e, notes.get(e.element))]
            for each in (main, spare)
        )
        length, metre = self._staff.meters[number - 1][0], self._staff.metre(number)
        gaps = zip([ZERO, *map(_end, main)], [*(b[0].at for b in main), length], strict=True)
        first += [each for gap in gaps for each in rests(*gap, length, metre)]
        for event in (*first, *second) if model != number else ():
            etree.strip_elements(event.element, "eid", with_tail=False)
        return first, second

    def _is_theirs(self, mark: Event, number: int) -> bool:
        """Whether a mark that is no sign, such as a symbol, stands at the other player's note."""
        sounding = [
            any(s.chord.at <= mark.at < s.chord.end for s in own.get(number, ()))
            for own in self._sharing.shares
        ]
        return any(sounding) and not sounding[self._player]

    def _marks(self, number: int) -> Iterator[Event]:
        """Yield the marks that are this player's. Of two that are alike, the own voice's."""
        found: dict[object, dict[int, list[Event]]] = defaultdict(dict)
        for voice, line in enumerate(_lines(self._source[number - 1])):
            for event in line:
                mark, sign = event.element, self._sign_of.get(event.element)
                general = mark.tag in _FOR_BOTH or is_system_mark(mark)
                if mark.tag in (*_MUSIC, "Beam") or (sign and sign not in self._shown):
                    continue
                copy = event._replace(element=deepcopy(mark))
                if sign:
                    _reworded(copy.element, sign, self._shown[sign])
                    alike = self._shown[sign] or sign.subtype * (sign.tag != "Fermata")
                    found[event.at, sign.tag, alike].setdefault(voice, []).append(copy)
                # The end of a line goes to both, and is dropped later if its start did not.
                elif mark.find("prev") is not None:
                    found[event.at, mark][voice] = [copy]
                elif general or not self._is_theirs(event, number):
                    found[event.at, mark.tag, mark.get("type")].setdefault(voice, []).append(copy)
        own = self._sharing.voices[number - 1][self._player]
        for by_voice in found.values():
            yield from by_voice.get(own) or next(iter(by_voice.values()))

    def _restated(self, number: int) -> Iterator[Event]:
        """Yield what changed while the player rested, at the note where they come in."""
        for share in self._sharing.shares[self._player].get(number, ()):
            # "open" ends both a mute and stopping, and is said once.
            said: dict[tuple[Sign, str], Told] = {}
            for aspect in ASPECTS:
                told = self._signs.in_force(self._player, aspect, share.position)
                since, known = self._restatements.get(aspect, (Position(0), None))
                read_at, read = self._signs.last_read(self._player, aspect, share.position)
                if told.sign and told.value != (known if since >= read_at else read):
                    self._restatements[aspect] = share.position, told.value
                    said[told.sign, told.words] = told
            for (sign, _), told in said.items():
                yield Event(_said_again(sign, told), share.position.at, ZERO)

    def _keeps_repeat(self, number: int) -> bool:
        """Whether a measure has a repeat sign that is true of this player, for all its group."""
        measures = self._staff.measures
        if (span := number - (measures[number - 1].model or number)) == 0:
            return False
        first = number + 1 - whole(self._source[number - 1].findtext("measureRepeatCount"), 1)
        group = [self._shares(m) for m in range(first, first + span)]
        return any(group) and group == [self._shares(m) for m in range(first - span, first)]

    def measure(self, number: int) -> xml.Element:
        """Write the player's copy of a measure."""
        measure, read = deepcopy(self._source[number - 1]), self._staff.measures[number - 1]
        if not read.model and (not read.events or (read.cue and not read.played)):
            return measure  # The author's cues serve both players as they are.
        if self._keeps_repeat(number):
            music, spare = [e for e in _lines(measure)[0] if e.element.tag in _MUSIC], list[Event]()
        else:
            music, spare = self._music(number)
            xml.remove_all(measure, "measureRepeatCount")
        # A fermata needs a note or rest of its own. The others come back with the instructions.
        starts = {self._staff.meters[number - 1][0], *(event.at for event in music)}
        marks = [m for m in self._marks(number) if m.element.tag != "Fermata" or m.at in starts]
        xml.remove_all(measure, "voice")
        measure.append(_joined([*music, *marks, *self._restated(number)]))
        if spare:
            measure.append(_joined(spare))
        else:
            etree.strip_elements(measure, *_SIDES, with_tail=False)
            for side in measure.xpath("voice/Dynamic/placement | .//HairPin/placement"):
                xml.remove(side)
        return measure


def _drop_idle_changes(measures: list[xml.Element], staff: Staff, played: list[Position]) -> None:
    """Hide each change to an instrument that this player never sounds, and the change back."""
    held, changes = staff.held.first, staff.held.changes
    ends = [*(position for position, _ in changes[1:]), Position(len(measures) + 1)]
    for (start, taken), end in zip(changes, ends, strict=False):
        idle = not any(start <= position < end for position in played)
        same = (taken.type, taken.transposition) == (held.type, held.transposition)
        for change in (
            measures[start.measure - 1].findall("voice/InstrumentChange") if idle or same else ()
        ):
            xml.remove_all(change, "visible")
            change.append(xml.new("visible", "0"))
        held = held if idle else taken


def keep_one_player(
    staff: xml.Element,
    music: Music,
    instrument: Instrument,
    player: int,
    assigned: Mapping[int, Who],
) -> None:
    """Leave on an exact copy of an instrument's staff only what one of its two players plays."""
    sharing, source = sharing_of(music, instrument.position, assigned), outline.measures_of(staff)
    writer = _Player(instrument.staves[0], sharing, player, source)
    measures = [writer.measure(number) for number in range(1, len(source) + 1)]
    for old, new in zip(source, measures, strict=True):
        staff.replace(old, new)
    rejoin_lines(measures)
    played = [share.position for share in sharing.played(player)]
    _drop_idle_changes(measures, instrument.staves[0], played)
