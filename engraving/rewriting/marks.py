"""Writes the marks that castoff adds into a document's XML. No pitch is touched."""

from collections.abc import Iterable
from fractions import Fraction

from castoff.engraving.music.pitch import Pitch
from castoff.engraving.music.position import Position
from castoff.engraving.score import outline, voices, xml
from castoff.engraving.score.edits import AddMark

_ACCIDENTALS = {-2: "DoubleFlat", -1: "Flat", 0: "Natural", 1: "Sharp", 2: "DoubleSharp"}
_SIGNATURES = ("Clef", "KeySig", "TimeSig", "BarLine", "Ambitus")
# A measure has one of each of these.
_FLAGS = ("startRepeat", "endRepeat", "breakMultiMeasureRest")


def _first_voice(measure: xml.Element) -> xml.Element:
    voice = measure.find("voice")
    if voice is None:
        measure.append(voice := xml.new("voice"))
    return voice


def move(by: Fraction) -> xml.Element:
    """Make the element that moves a voice on by some time, or back."""
    location = xml.new("location")
    location.append(xml.new("fractions", f"{by.numerator}/{by.denominator}"))
    return location


def line_end(
    kind: str, here: Position, there: Position, line: xml.Element | None = None
) -> xml.Element:
    """Make one end of a line, slur or tie. Its start holds the `line` itself."""
    beats, spanner = there.at - here.at, xml.new("Spanner", type=kind)
    if line is not None:
        spanner.append(line)
    spanner.append(way := xml.new("prev" if line is None else "next"))
    fractions = f"{beats.numerator}/{beats.denominator}"
    way.append(
        xml.holding("location", measures=str(there.measure - here.measure), fractions=fractions)
    )
    return spanner


def put_at(measure: xml.Element, at: Fraction, mark: xml.Element) -> None:
    """Put a mark at a time in a measure, before those that are there.

    It is reached from the start of the measure and back, so no note has to be found.
    """
    voice = _first_voice(measure)
    start = next((i for i, e in enumerate(voice) if e.tag not in _SIGNATURES), len(voice))
    voice[start:start] = [move(at), mark, move(-at)] if at else [mark]


def _put_fermata(measure: xml.Element, stretch: Fraction, at: Fraction, mark: xml.Element) -> None:
    """Put a fermata on the note, rest or barline at a time, or else on the last barline.

    MuseScore gives a fermata to whichever of those it reads next.
    """
    for voice in measure.iterchildren("voice"):
        for event in voices.events(voice, stretch):
            if event.at == at and (event.length or (at and event.element.tag == "BarLine")):
                event.element.addprevious(mark)
                return
    voice = _first_voice(measure)
    voice.append(mark)
    reached = list(voices.events(voice, stretch))[-1].at
    if reached != at:
        mark.addprevious(move(at - reached))


def show_accidental(note: xml.Element, *, concert_pitch: bool = False, bracket: str = "") -> None:
    """Have a note's accidental drawn, whatever came before it in its measure."""
    if (accidental := note.find("Accidental")) is None:
        tpc = (not concert_pitch and note.findtext("tpc2")) or note.findtext("tpc")
        sharps = min(max(Pitch(0, voices.whole(tpc, 14)).sharps, -2), 2)
        accidental = xml.holding("Accidental", subtype=f"accidental{_ACCIDENTALS[sharps]}")
        if bracket:
            accidental.append(xml.new("bracket", bracket))
        note.insert(0, accidental)
    xml.remove_all(accidental, "role")
    accidental.append(xml.new("role", "1"))


def _caution(measure: xml.Element, at: Fraction, mark: xml.Element, *, concert_pitch: bool) -> None:
    bracket, only = mark.findtext("bracket", ""), mark.get("pitchClass")
    for voice in measure.iterchildren("voice"):
        for event in (each for each in voices.events(voice) if each.at == at and each.length):
            for note in event.element.iterchildren("Note"):
                if only in (None, str(voices.whole(note.findtext("pitch")) % 12)):
                    show_accidental(note, concert_pitch=concert_pitch, bracket=bracket)


def add_marks(
    staves: list[xml.Element], edits: Iterable[AddMark], *, concert_pitch: bool = False
) -> None:
    """Write these marks into a document's staves."""
    music = {number: outline.measures_of(staff) for number, staff in enumerate(staves, 1)}
    for edit in sorted(edits, key=lambda edit: edit.slot):
        measures, mark = music[edit.staff], xml.parse(edit.markup.encode())
        measure, at = measures[edit.measure - 1], Fraction(edit.at)
        if mark.tag in _FLAGS:
            xml.remove_all(measure, str(mark.tag))
        if mark.tag == "TimeSig":  # It takes the place of a hidden one.
            for hidden in measure.findall("voice/TimeSig[visible='0']")[:1]:
                xml.remove(hidden)
        if mark.tag in (*_FLAGS, "Marker", "Jump"):
            _first_voice(measure).addprevious(mark)
        elif mark.tag == "Accidental":
            _caution(measure, at, mark, concert_pitch=concert_pitch)
        elif mark.tag == "Fermata":
            _, stretch = list(voices.meters(measures[: edit.measure]))[-1]
            _put_fermata(measure, stretch, at, mark)
        else:
            put_at(measure, at, mark)


def break_rests_at(measure: xml.Element) -> None:
    """Keep a measure out of any multimeasure rest that begins earlier."""
    xml.remove_all(measure, "breakMultiMeasureRest")
    measure.insert(0, xml.new("breakMultiMeasureRest", "1"))
