"""Says in which key a part begins, where its player changes crook or clarinet later."""

from castoff.engraving.music.pitch import C, letter_of
from castoff.engraving.music.reading import Instrument
from castoff.engraving.rewriting.marks import put_at
from castoff.engraving.score import outline, voices, xml


def name_the_first_crook(staff: xml.Element, instrument: Instrument) -> None:
    """Print "in D" over the first measure of a "Horn in D, E", unless the score does."""
    first = instrument.held.first
    keys = {held.transposition.fifths for held in instrument.held.values if held.type is first.type}
    said = (each for sign, each in instrument.staves[0].directions() if sign.measure == 1)
    if len(keys) > 1 and all(each.tonic is None for each in said):
        words = xml.holding("StaffText", text=f"in {letter_of(C + first.transposition.fifths)}")
        put_at(outline.measures_of(staff)[0], voices.ZERO, words)
