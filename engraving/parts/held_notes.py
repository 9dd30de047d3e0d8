"""Sets in time the marks that were dragged along a held note, to mean a later moment.

A part does not keep the score's offsets, and its bars have other widths. Left on their beat,
"open", "+" and "open" would be printed one over the other.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from castoff.engraving.rewriting.marks import put_at
from castoff.engraving.score import elements, outline, voices, xml
from castoff.engraving.score.placement import along_its_note, side_of

_MARKS = ("Dynamic", "Expression", "StaffText", "PlayTechAnnotation")
_HELD = Fraction(1, 2)
# In sp: about how wide a letter is, and the white after which words no longer read as one phrase.
_A_LETTER, _APART = 0.9, 1.0


def _is_below(mark: xml.Element) -> bool:
    side = side_of(mark)
    return side == "below" or (side == "auto" and mark.tag in ("Dynamic", "Expression"))


def _width(mark: xml.Element) -> float:
    words = xml.plain_text(mark.find("text")) if mark.tag != "Dynamic" else ""
    return _A_LETTER * len(words or mark.findtext("subtype", ""))


def _moments(marks: Sequence[xml.Element]) -> list[list[xml.Element]]:
    """Group a row of marks that is read from left to right. The first group is on the beat."""
    moments, edge = [list[xml.Element]()], 0.0
    for mark in sorted(marks, key=along_its_note):
        if (x := along_its_note(mark)) and x >= edge + _APART:
            moments.append([])
        moments[-1].append(mark)
        edge = max(edge, x + _width(mark))
    return moments


def _later(
    beat: Sequence[xml.Element], note: voices.Event
) -> Iterator[tuple[Fraction, xml.Element]]:
    """Yield a time for each dragged mark of a note. Each halves what is left of it."""
    marks = [each for each in beat if each.tag in _MARKS and elements.is_visible(each)]
    hairpins = sum(each.find("HairPin") is not None for each in beat)
    for below in (False, True):
        _, *moments = _moments([mark for mark in marks if _is_below(mark) == below])
        # One hairpin takes most of the note to reach its dynamic.
        is_a_goal = below and hairpins == 1 and len(moments) == 1
        for nth, moment in enumerate(moments, 1 + is_a_goal):
            yield from ((note.at + note.length * (1 - Fraction(1, 2**nth)), m) for m in moment)


def set_marks_in_time(staff: xml.Element) -> None:
    """Move each mark that was dragged along a half note or longer to a later time in that note."""
    measures = outline.measures_of(staff)
    for measure, (_, stretch) in zip(measures, voices.meters(measures), strict=True):
        for voice in measure.xpath("voice[1][*/offset]"):
            events = list(voices.events(voice, stretch))
            for note in (e for e in events if e.element.tag == "Chord" and e.length >= _HELD):
                beat = [each.element for each in events if each.at == note.at]
                for at, mark in list(_later(beat, note)):
                    # With no id, MuseScore does not link it to the score's mark.
                    xml.remove_all(mark, "eid", "offset")
                    put_at(measure, at, mark)
