"""Restates a MusicXML part's changes of transposition as changes of instrument.

MuseScore's import heeds a later `<transpose>` only where the notes name another instrument too.
"""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import replace

from castoff.engraving.music import catalogue, names
from castoff.engraving.music.catalogue import InstrumentType
from castoff.engraving.music.directions import directions_in
from castoff.engraving.music.identity import Clues, identify
from castoff.engraving.music.pitch import C, Interval, letter_of
from castoff.engraving.score import xml
from castoff.engraving.score.voices import whole

# What may stand before a note's <instrument>.
_BEFORE = ("grace", "cue", "chord", "pitch", "unpitched", "rest", "duration", "tie")


def _interval(transpose: xml.Element) -> Interval:
    steps, semitones, octaves = (
        whole(transpose.findtext(tag)) for tag in ("diatonic", "chromatic", "octave-change")
    )
    return Interval(steps + 7 * octaves, semitones + 12 * octaves)


def _fits(kind: InstrumentType, interval: Interval) -> bool:
    return interval in (*kind.transpositions, kind.treble) or not kind.transpositions


def _taken_up(entry: xml.Element, interval: Interval, said: list[str]) -> InstrumentType | None:
    """Find the instrument that transposes so: one that was named, the first, or its relative."""
    sound = entry.findtext("score-instrument/instrument-sound", "")
    first = identify(Clues(entry.findtext("part-name", ""), sound))
    named = [m.type for text in said[::-1] for d in directions_in(text) for m in d.instrument]
    kin = [kind for kind in catalogue.types().values() if first and kind.kin == first.kin]
    kin.sort(key=lambda kind: len(kind.transpositions) or 99)
    return next((kind for kind in (*named, first, *kin) if kind and _fits(kind, interval)), first)


def _listed(entry: xml.Element, interval: Interval, said: list[str]) -> xml.Element:
    """Add an instrument of this transposition to a `<score-part>`."""
    kind, own = _taken_up(entry, interval, said), names.parse(entry.findtext("part-name", ""))
    name = kind.name if kind else replace(own, numbers=(), printed="").keyless
    if not kind or (len({each.fifths for each in kind.transpositions}) != 1 and not kind.in_key):
        name += f" in {letter_of(C + interval.fifths)}"
    listed = xml.holding("score-instrument", **{"instrument-name": name})
    listed.set("id", f"{entry.get('id')}-change-{len(entry.findall('score-instrument'))}")
    if kind and kind.sounds:
        listed.append(xml.new("instrument-sound", kind.sounds[0].rstrip("*")))
    before = [*entry.iterchildren("part-name", "part-abbreviation", "score-instrument")]
    before[-1].addnext(listed)
    for midi in map(deepcopy, entry.findall("midi-instrument")[:1]):
        midi.set("id", listed.get("id", ""))
        entry.append(midi)
    return listed


def _runs(part: xml.Element) -> Iterator[tuple[Interval, list[str], list[xml.Element]]]:
    """Yield each transposition in turn, with the words that led up to it and its notes."""
    interval, said, leading, notes = Interval(), list[str](), list[str](), list[xml.Element]()
    for node in part.iter("transpose", "words", "note"):
        if node.tag == "note":
            notes.append(node)
        elif node.tag == "words":
            (said if notes else leading).append(" ".join((node.text or "").split()))
        elif node.get("number", "1") == "1" and _interval(node) != interval:
            if notes:
                yield interval, leading, notes
                leading, said, notes = said, [], []
            interval = _interval(node)
    yield interval, leading, notes


def restate_crooks(musicxml: xml.Element) -> bool:
    """Give each later transposition an instrument of its own. Returns whether there was any."""
    entries = {entry.get("id"): entry for entry in musicxml.iterfind("part-list/score-part")}
    restated = False
    for part in musicxml.iterchildren("part"):
        entry, runs = entries.get(part.get("id")), list(_runs(part))
        # A file whose notes name their instruments has said it already.
        named = {each.get("id") for each in part.iterfind("measure/note/instrument")}
        if entry is None or len(runs) < 2 or len(named) > 1 or entry.find("part-name") is None:
            continue
        if entry.find("score-instrument") is None:
            _listed(entry, runs[0][0], [])
        ids = {runs[0][0]: entry.findall("score-instrument")[0].get("id", "")}
        for interval, said, notes in runs:
            if interval not in ids:
                ids[interval] = _listed(entry, interval, said).get("id", "")
            for note in notes:
                xml.remove_all(note, "instrument")
                at = sum(child.tag in _BEFORE for child in note)
                note.insert(at, xml.new("instrument", id=ids[interval]))
        restated = True
    return restated
