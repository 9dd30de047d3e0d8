"""Says in which key a part begins, where its player changes crook or clarinet later."""

from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Instrument, Music
from castoff.engraving.rewriting.marks import put_at
from castoff.engraving.score import outline, voices, xml


def name_the_first_crook(staff: xml.Element, music: Music, instrument: Instrument) -> None:
    """Print "in D" over the first movement that a "Horn in D, E" plays, unless the score does."""
    spans = (span for span in music.movements() if instrument.leading(*span))
    start = next(spans, (1, 1))[0]
    first = instrument.held.at(Position(start))
    keys = {held.key for held in instrument.held.values if held.type is first.type}
    said = (each for sign, each in instrument.staves[0].directions() if sign.measure == start)
    changes = len(keys) > 1 and first is instrument.held.first
    if changes and first.key and all(each.tonic is None for each in said):
        words = xml.holding("StaffText", text=f"in {first.key}")
        put_at(outline.measures_of(staff)[start - 1], voices.ZERO, words)
