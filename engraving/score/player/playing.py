"""Which notes a player plays. Cues, and hidden notes that only serve playback, are not played."""

from typing import NamedTuple

from castoff.engraving.score import outline, xml
from castoff.engraving.score.document import Document
from castoff.engraving.score.elements import shown_staves

__all__ = ["Activity", "activity_of", "played", "repeats_a_measure", "staves_to_read"]


def _all_notes(chord: xml.Element, tag: str, value: str) -> bool:
    return all(note.findtext(tag) == value for note in chord.iterchildren("Note"))


def _seen(measure: xml.Element) -> set[xml.Element]:
    return {c for c in measure.iterfind("voice/Chord") if not _all_notes(c, "visible", "0")}


def played(measure: xml.Element) -> set[xml.Element]:
    """Find the chords of a measure that are played.

    Small notes among full-size ones are an ornament or a cadenza, unless they are muted.
    """
    if next(measure.iter("small", "visible"), None) is None:
        return set(measure.iter("Chord"))
    chords = _seen(measure)
    small = {c for c in chords if c.findtext("small") == "1" or _all_notes(c, "small", "1")}
    if small == chords:
        return set()
    return chords - {chord for chord in small if _all_notes(chord, "play", "0")}


def repeats_a_measure(measure: xml.Element) -> bool:
    return next(measure.iter("measureRepeatCount", "MeasureRepeat"), None) is not None


def staves_to_read(score: xml.Element) -> list[xml.Element]:
    """List the staves that are shown, or all if none is."""
    shown, staves = shown_staves(score), score.findall("Staff")
    return [staff for number, staff in enumerate(staves, 1) if number in shown] or staves


class Activity(NamedTuple):
    """The measures, from 1, in which a part's player has something to do or to follow."""

    plays: frozenset[int]
    # Those with nothing but cue notes that its author wrote.
    cued: frozenset[int]


def _activity(part: Document) -> Activity:
    plays, cued = set(), set()
    for staff in staves_to_read(outline.score_of(part.tree())):
        for index, measure in enumerate(outline.measures_of(staff), 1):
            # A player who reads chord symbols over empty measures is playing.
            has_chords = next(measure.iter("Harmony"), None) is not None
            if played(measure) or repeats_a_measure(measure) or has_chords:
                plays.add(index)
            elif _seen(measure):
                cued.add(index)
    return Activity(frozenset(plays), frozenset(cued - plays))


def activity_of(part: Document) -> Activity:
    return part.derived(_activity)
