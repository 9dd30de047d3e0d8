"""Gives imported tablature back the strings, frets and capo that its MusicXML file has.

MuseScore 4.0 takes another instrument's tuning, and 4.7 drops the capo. Both then choose new frets.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from castoff.engraving.music.pitch import Pitch
from castoff.engraving.rewriting.marks import put_at
from castoff.engraving.score import outline, partwise, voices, xml
from castoff.engraving.score.voices import whole


class _Stop(NamedTuple):
    """A note's place on the neck. Strings count from 0, the highest."""

    string: int
    fret: int


def _midi(node: xml.Element, prefix: str = "") -> int:
    step, octave = node.findtext(f"{prefix}step", "C"), whole(node.findtext(f"{prefix}octave"))
    natural = Pitch.named(f"{step.strip() if step.strip() in tuple('ABCDEFG') else 'C'}0")
    return natural.midi + 12 * octave + whole(node.findtext(f"{prefix}alter"))


def _stops(measure: xml.Element, staff: int) -> dict[int, list[_Stop | None]]:
    """List where a MusicXML measure's notes are stopped, by written pitch and in order of time."""
    timed = []
    for node, start in partwise.times(measure)[0].items():
        if (pitch := node.find("pitch")) is not None and whole(node.findtext("staff"), 1) == staff:
            string, fret = (node.findtext(f"notations/technical/{t}") for t in ("string", "fret"))
            stop = _Stop(whole(string) - 1, whole(fret)) if string and fret else None
            timed.append((start, _midi(pitch), stop))
    stops = defaultdict(list)
    for _, midi, stop in sorted(timed, key=lambda each: each[0]):
        stops[midi].append(stop)
    return stops


def _matched(
    part: xml.Element, staff: int, music: xml.Element, semitones: int
) -> Iterator[tuple[xml.Element, int, _Stop]]:
    """Yield each imported note that the file frets, with its written pitch and its stop."""
    for source, measure in zip(
        part.iterchildren("measure"), outline.measures_of(music), strict=False
    ):
        stops = _stops(source, staff)
        events = (
            event for voice in measure.iterchildren("voice") for event in voices.events(voice)
        )
        for event in sorted(events, key=lambda event: event.at):
            for note in event.element.iterchildren("Note"):
                written = whole(note.findtext("pitch")) - semitones
                if stops.get(written) and (stop := stops[written].pop(0)):
                    yield note, written, stop


def _restore(
    part: xml.Element, details: xml.Element, instrument: xml.Element, staves: list[xml.Element]
) -> None:
    """Tune an instrument as the `<staff-details>` of its tablature say, and fret its notes."""
    lines = sorted(details.iterchildren("staff-tuning"), key=lambda line: whole(line.get("line")))
    tuning = [_midi(line, "tuning-") for line in reversed(lines)]
    number, capo = whole(details.get("number"), 1), whole(details.findtext("capo"))
    if not 1 <= number <= len(staves):
        return
    semitones = whole(instrument.findtext("transposeChromatic"))
    matched = _matched(part, number, staves[number - 1], semitones)
    notes = [each for each in matched if 0 <= each[2].string < len(tuning)]
    # Programs differ on whether the capo is in the pitches, and on the octave of the tuning.
    raised = Counter(written - tuning[stop.string] - stop.fret for _, written, stop in notes)
    by = raised.most_common(1)[0][0] if raised else capo
    strings = xml.holding("StringData", frets=str(max([24, *(stop.fret for *_, stop in notes)])))
    strings.extend(xml.new("string", str(pitch + by)) for pitch in reversed(tuning))
    xml.remove_all(instrument, "StringData")
    instrument.append(strings)
    for note, _, stop in notes:
        xml.remove_all(note, "fret", "string")
        note.extend([xml.new("fret", str(stop.fret)), xml.new("string", str(stop.string))])
    said = " ".join(part.xpath("measure[position() < 3]//words/text() | ../credit//text()"))
    if capo and "capo" not in said.lower().replace("da capo", ""):
        first = outline.measures_of(staves[0])[0]
        put_at(first, voices.ZERO, xml.holding("StaffText", text=f"Capo {capo}"))


def restore_tablature(score: xml.Element, musicxml: xml.Element) -> bool:
    """Mend a `<Score>` just imported from this file. Returns whether it has any tablature."""
    parts = {part.get("id"): part for part in musicxml.iterchildren("part")}
    staves, restored = score.findall("Staff"), False
    listed = musicxml.iterfind("part-list/score-part")
    for entry, imported in zip(listed, score.iterchildren("Part"), strict=False):
        count = len(imported.findall("Staff"))
        own, staves = staves[:count], staves[count:]
        part, instrument = parts.get(entry.get("id")), imported.find("Instrument")
        if part is None or instrument is None or imported.find("*/*[@group='tablature']") is None:
            continue
        for details in part.findall("measure/attributes/staff-details[staff-tuning]")[:1]:
            _restore(part, details, instrument, own)
            restored = True
    return restored
