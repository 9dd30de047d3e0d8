"""Writes a staff in another key: its notes, signatures and chord symbols."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from lxml import etree

from castoff.engraving.errors import InvalidArgument
from castoff.engraving.music.pitch import ENHARMONIC, C, Key, Pitch
from castoff.engraving.music.position import Position, Timeline
from castoff.engraving.music.settings import Setting
from castoff.engraving.music.staff import Staff, timed
from castoff.engraving.rewriting import ornaments
from castoff.engraving.rewriting.marks import put_at
from castoff.engraving.rewriting.written_pitch import FIRST_VERSION_WITH_CONCERT_KEYS
from castoff.engraving.score import voices, xml
from castoff.engraving.score.voices import whole

# On the line of fifths: F double flat to B double sharp, and F flat to B sharp.
_SPELLINGS, _SINGLE = range(-1, 34), range(6, 27)
# C flat to B sharp.
_PLAIN = range(7, 27)
# Counted from a key's tonic: from its minor sixth to its raised fifth and ninth. A double sharp or
# flat among these is the key's own.
_OF_THE_KEY = range(-4, 10)
# What shows fingers or pitches in a way that cannot be moved, and what a message calls it.
_LEFT_OUT = {
    "FretDiagram": "chord diagrams",
    "HarpPedalDiagram": "harp pedals",
    "FiguredBass": "figured bass",
    "Capo": "capo marks",
    "StringTunings": "string tunings",
    "Ambitus": "the range at the start",
}
_OF_A_KEY = ("concertKey", "actualKey", "accidental", "custom", "CustDef", "KeySym")
_HIGHEST = 127


def _spelt(tpc: int, key: int | None) -> int:
    """Respell a double sharp or flat that is foreign to its key, or that has no key."""
    own = key is not None and tpc - C - key in _OF_THE_KEY and tpc in _SPELLINGS
    while not own and tpc not in _SINGLE:
        tpc += ENHARMONIC if tpc < C else -ENHARMONIC
    return tpc


def _set(node: xml.Element, tag: str, value: object) -> None:
    if (field_ := node.find(tag)) is None:
        node.append(field_ := xml.new(tag))
    field_.text = str(value)


@dataclass
class Transposer:
    """Rewrites one staff's measures. `read` is the staff as it was."""

    read: Staff
    settings: Timeline[Setting]
    file_version: int
    # Whether it was shown at concert pitch, and whether it is to be.
    was_concert: bool = False
    is_concert: bool = False
    octaves: Timeline[int] = field(default_factory=lambda: Timeline(0))

    @cached_property
    def _has_chord_symbols(self) -> bool:
        return any(measure.has_chord_symbols for measure in self.read.measures)

    def _spelt(self, tpc: int, key: Key, sharps: int) -> int:
        """Spell a note. Under chord symbols it is as plain as they are, unless its key has it."""
        if not self._has_chord_symbols:
            return _spelt(tpc, sharps if key.ordinary else None)
        in_key = key.ordinary and Pitch(0, tpc).is_in(sharps)
        while not in_key and tpc not in _PLAIN:
            tpc += ENHARMONIC if tpc < C else -ENHARMONIC
        return tpc

    def _note(self, note: xml.Element, position: Position) -> None:
        setting, octaves = self.settings.at(position), self.octaves.at(position)
        up = -self.read.held.at(position).transposition.fifths
        concert = whole(note.findtext("tpc"), C)
        written = whole(note.findtext("tpc2"), concert + up)
        if (written - concert - up) % ENHARMONIC:  # MuseScore goes by what is shown.
            written, concert = (
                (concert + up, concert) if self.was_concert else (written, written - up)
            )
        midi = whole(note.findtext("pitch")) + setting.sound.semitones + 12 * octaves
        if not 0 <= midi <= _HIGHEST:
            raise InvalidArgument(f"Measure {position.measure} would be beyond any instrument.")
        key = setting.key
        if setting.sound.fifths:
            concert = self._spelt(concert + setting.sound.fifths, key, key.concert)
        if setting.notes:
            written = self._spelt(written + setting.notes, key, key.written)
        for tag, value in (("pitch", midi), ("tpc", concert), ("tpc2", written)):
            _set(note, tag, value)
        if setting.sound.semitones or octaves:
            xml.remove_all(note, "fret", "string")
        self._accidental(note, position, concert if self.is_concert else written)

    def _accidental(self, note: xml.Element, position: Position, tpc: int) -> None:
        """Keep an accidental that a person asked for. MuseScore works the others out."""
        for accidental in note.findall("Accidental"):
            if accidental.findtext("subtype") not in ornaments.SHARPS:
                if self.settings.at(position).chords:
                    raise InvalidArgument(
                        f"Measure {position.measure} has a quarter tone or another accidental "
                        "that castoff cannot transpose. Transpose it in MuseScore."
                    )
            elif accidental.findtext("role") == "1" or accidental.find("bracket") is not None:
                _set(accidental, "subtype", f"accidental{ornaments.NAMES[Pitch(0, tpc).sharps]}")
            else:
                note.remove(accidental)

    def _shown(self, note: xml.Element, position: Position) -> Pitch:
        by = self.read.held.at(position).transposition.semitones * (not self.was_concert)
        tpc = ornaments.spelling_in(note, concert_pitch=self.was_concert)
        return Pitch(whole(note.findtext("pitch")) - by, tpc)

    def _chord(
        self, chord: xml.Element, before: list[xml.Element], position: Position, seen: list[Pitch]
    ) -> None:
        heads = {note: self._shown(note, position) for note in chord.iterchildren("Note")}
        for note in chord.iter("Note"):
            self._note(note, position)
        if not heads:
            return
        top, old = max(heads, key=heads.__getitem__), self.read.keys.at(position)
        if not self.settings.at(position).implies_the_same:
            key = (old.concert if self.was_concert else old.written) * old.ordinary
            ornaments.pin_intervals(chord, before, heads[top], key, seen)
        new = ornaments.spelling_in(top, concert_pitch=self.is_concert)
        ornaments.respell_accidentals(chord, before, heads[top].tpc, new)
        seen += heads.values()

    def _notes(self, measures: Sequence[xml.Element]) -> None:
        for number, (measure, (_, stretch)) in enumerate(
            zip(measures, self.read.meters, strict=True), 1
        ):
            lines = (voices.events(voice, stretch) for voice in measure.iterchildren("voice"))
            events = sorted((event for line in lines for event in line), key=lambda e: e.at)
            seen: list[Pitch] = []
            for at, together in groupby(events, lambda event: event.at):
                here = list(together)
                marks = [e.element for e in here if e.element.tag not in ("Chord", "Rest")]
                for event in (each for each in here if each.element.tag == "Chord"):
                    # The marks at a time belong to its first chord that is no grace note.
                    own, marks = (marks, []) if event.length else ([], marks)
                    self._chord(event.element, own, Position(number, at), seen)

    def _chord_symbols(self, measures: Sequence[xml.Element]) -> None:
        for position, holder in timed(measures, "Harmony", "FretDiagram"):
            if not (by := self.settings.at(position).chords):
                continue
            for chord in holder.xpath("descendant-or-self::*[root or bass or base]"):
                notes = list(chord.iterchildren("root", "bass", "base"))
                moved = [whole(note.text) + by for note in notes]
                # A chord and its bass note are respelt together.
                ways = (0, ENHARMONIC, -ENHARMONIC)
                shift = next((s for s in ways if all(t + s in _SINGLE for t in moved)), 0)
                for note, tpc in zip(notes, moved, strict=True):
                    note.text = str(_spelt(tpc + shift, None))

    def _write_key(self, sign: xml.Element, setting: Setting) -> None:
        key = setting.key
        shown = key.concert if self.is_concert else key.written
        xml.remove_all(sign, *_OF_A_KEY)
        if not key.ordinary or sign.findtext("mode") == "none":
            xml.remove_all(sign, "mode")
        if not key.ordinary:
            fields: dict[str, object] = {"custom": 1, "mode": "none"}
        elif self.file_version < FIRST_VERSION_WITH_CONCERT_KEYS:
            fields = {"accidental": shown}
        else:
            fields = {"concertKey": key.concert, "actualKey": shown}
        sign[:0] = [xml.new(tag, str(value)) for tag, value in fields.items()]

    def _keys(self, measures: Sequence[xml.Element]) -> None:
        """Write a signature wherever it changes, and none that would only repeat the last."""
        places = {sign: at for at, sign in timed(measures, "KeySig")}
        for courtesy in [s for m in measures for s in m.iter("KeySig") if s not in places]:
            xml.remove(courtesy)
        last = None
        for position, setting in self.settings.changes:
            own = [sign for sign, at in places.items() if at == position]
            key = setting.key if setting.key.ordinary else False
            afresh = not position.at and position.measure in self.read.starts
            if key == last and not (own and afresh):
                for sign in own:
                    xml.remove(sign)
                continue
            if not own and position.measure <= len(measures):
                own = [xml.new("KeySig")]
                _put_key(measures[position.measure - 1], position, own[0])
            for sign in own:
                self._write_key(sign, setting)
            last = key

    def rewrite(self, measures: Sequence[xml.Element]) -> None:
        self._notes(measures)
        self._chord_symbols(measures)
        self._keys(measures)


def _put_key(measure: xml.Element, position: Position, sign: xml.Element) -> None:
    put_at(measure, position.at, sign)
    if (metre := sign.getprevious()) is not None and metre.tag == "TimeSig":
        metre.addprevious(sign)


def leave_out_diagrams(measures: Sequence[xml.Element]) -> Iterator[str]:
    """Remove what would be wrong in another key, and yield what each was. A chord's name stays."""
    for each in [found for measure in measures for found in measure.iter(*_LEFT_OUT)]:
        for name in each.findall("Harmony"):
            xml.remove_all(name, "offset", "placement")
            each.addprevious(name)
        xml.remove(each)
        yield _LEFT_OUT[str(each.tag)]
    # Valves, slide positions and strings are other ones too. Words that were typed so stay.
    for each in [found for measure in measures for found in measure.iter("Fingering")]:
        if not re.search(r"[^\W\dIVX]{2}", xml.plain_text(each.find("text"))):
            xml.remove(each)
            yield "fingerings"
    # Some bands type them as plain text. Figures that count measures are one to a measure.
    texts = (text for measure in measures for text in measure.iterfind("voice/StaffText"))
    typed = [text for text in texts if xml.plain_text(text.find("text")).isdigit()]
    played = sum(measure.find("voice/Chord") is not None for measure in measures)
    for each in typed if len(typed) > played else ():
        xml.remove(each)
        yield "fingerings"


def free_the_stems(measures: Sequence[xml.Element]) -> None:
    """Leave stems, beams and curves to MuseScore again, except where they tell voices apart."""
    for measure in measures:
        for beam in measure.iter("Beam"):
            xml.remove_all(beam, "l1", "l2", "Fragment")
        etree.strip_elements(measure, "SlurSegment", "TieSegment", with_tail=False)
        if len(measure.xpath("voice[Chord]")) < 2:
            for side in measure.xpath(
                ".//StemDirection | .//Slur/up | .//Tie/up | .//Tuplet/direction"
            ):
                if side.getparent().find("Note/head") is None:  # Slashes keep theirs.
                    xml.remove(side)
