"""Finds the texts, lines, pauses and signs on a staff that may be instructions to everyone."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from castoff.engraving.form import wording
from castoff.engraving.score import elements, outline, voices, xml
from castoff.engraving.score.signatures import taking_effect

__all__ = ["PLAIN_TEXTS", "Sign", "reach", "signs_of"]

PLAIN_TEXTS = ("StaffText", "Expression")
_TEXTS = (*PLAIN_TEXTS, "Tempo", "RehearsalMark", "SystemText", "TripletFeel")
_LINES = ("Volta", "GradualTempoChange", "TextLine")
_IN_A_VOICE = (*_TEXTS, *_LINES, "Fermata", "Breath")
_ON_A_MEASURE = ("startRepeat", "endRepeat", "Marker", "Jump")


@dataclass(frozen=True)
class Sign:
    """One element of a parsed tree, and when it falls. A line is its `<Volta>` or the like."""

    element: xml.Element
    staff: int  # from 1
    measure: int  # from 1
    at: Fraction
    # Where a fermata's note ends.
    until: Fraction = voices.ZERO

    @property
    def tag(self) -> str:
        return str(self.element.tag)

    @property
    def is_line(self) -> bool:
        return self.tag in _LINES

    @property
    def visible(self) -> bool:
        return elements.is_visible(self.element)

    @cached_property
    def text(self) -> str:
        """What it says, or what tells it from others of its tag."""
        element = self.element
        if self.tag == "TimeSig":
            return f"{element.findtext('sigN')}/{element.findtext('sigD')}"
        if self.tag == "endRepeat":
            return str(voices.whole(element.text, 2))
        words = wording.spelt(element.find("beginText" if self.is_line else "text"))
        return words or element.findtext("endings", "")

    @cached_property
    def tokens(self) -> frozenset[str]:
        return wording.tokens_of(self.text)


def reach(spanner: xml.Element, way: str) -> tuple[int, Fraction]:
    """Give how many measures, and how much further into the measure, a line's other end is."""
    return (
        voices.whole(spanner.findtext(f"{way}/location/measures")),
        outline.fraction(spanner.findtext(f"{way}/location/fractions")) or voices.ZERO,
    )


def _in_voice(
    voice: xml.Element, stretch: Fraction
) -> Iterator[tuple[xml.Element, Fraction, Fraction]]:
    """Yield a voice's signs, each with its start and end."""
    events = list(voices.events(voice, stretch))
    for index, (element, at, _) in enumerate(events):
        if element.tag == "Spanner":
            yield from ((line, at, at) for line in element.iterchildren(*_LINES))
        elif element.tag == "Fermata":
            held = next((e for e in events[index:] if e.length or e.element.tag == "BarLine"), None)
            start = held.at if held else at
            # One on a barline has no length, but must overlap another on that barline.
            yield element, start, start + (held.length if held and held.length else voices.INSTANT)
        elif element.tag == "Breath":
            if "caesura" in element.findtext("symbol", "").lower():
                yield element, at, at
        elif element.tag in _IN_A_VOICE:
            yield element, at, at


def signs_of(score: xml.Element) -> Iterator[Sign]:
    """Yield the signs of every staff, top to bottom. A frame's texts are the next measure's."""
    for number, staff in enumerate(score.iterchildren("Staff"), 1):
        measures = outline.measures_of(staff)
        metres = taking_effect(measures, "TimeSig")
        for index, (length, stretch) in enumerate(voices.meters(measures), 1):
            measure = measures[index - 1]
            yield from (Sign(metre, number, index, voices.ZERO) for metre in next(metres))
            if next(measure.iter(*_IN_A_VOICE, *_ON_A_MEASURE), None) is None:
                continue
            for element in measure.iterchildren(*_ON_A_MEASURE):
                at = length if element.tag in ("endRepeat", "Jump") else voices.ZERO
                yield Sign(element, number, index, at)
            for voice in measure.iterchildren("voice"):
                for element, at, until in _in_voice(voice, stretch):
                    yield Sign(element, number, index, at, until)
        for entry, following, _ in outline.spans_of(staff) if number == 1 else ():
            if entry.tag != "Measure" and 1 < following <= len(measures):
                for text in entry.iterchildren("Text"):
                    yield Sign(text, number, following, voices.ZERO)
