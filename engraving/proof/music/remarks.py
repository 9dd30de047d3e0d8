"""What a proofreader of the music reports: a place in the score, and no place on a page."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from castoff.engraving import words
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Instrument, Music
from castoff.engraving.proof.findings import Fix, Severity


@dataclass(frozen=True)
class Remark:
    """One fault or doubt in the music."""

    kind: str
    severity: Severity
    message: str
    # None for one about the whole piece.
    measure: int | None = None
    at: Fraction | None = None
    # None for one about everyone.
    instrument: Instrument | None = None
    fix: Fix | None = None
    # Tells it from others of its kind in its measure.
    subject: str = ""
    # The last measure that it is about, where there are several.
    last: int | None = None
    # The other instruments that have the same fault at the same place.
    others: tuple[Instrument, ...] = ()


def bars(music: Music, first: int, last: int | None = None) -> str:
    """Name measures as a player would: "bar 12", or "bars 12-15"."""
    a, b = music.number(first), music.number(last or first)
    return f"bar {a}" if (last or first) == first else f"bars {words.span(a, b)}"


def place(music: Music, instrument: Instrument, first: int, last: int | None = None) -> str:
    """Open a message: "Viola, bar 84"."""
    return f"{instrument.name.plain[:60]}, {bars(music, first, last)}"


def names(instruments: Iterable[Instrument]) -> str:
    """Name some instruments in a sentence: "Flute and Oboe", or "Flute, Oboe and 3 others"."""
    *most, last = dict.fromkeys(each.name.plain[:40] or "an unnamed staff" for each in instruments)
    if len(most) > 2:
        most, last = most[:2], f"{len(most) - 1} others"
    return f"{', '.join(most)} and {last}" if most else last


def at_a_place(
    music: Music,
    kind: str,
    severity: Severity,
    instrument: Instrument | None,
    position: Position,
    said: str,
    fix: Fix | None = None,
    subject: str = "",
    last: int | None = None,
) -> Remark:
    """Make a remark whose message opens with its place. With no instrument it is everyone's."""
    measure, at = position
    where = bars(music, measure, last).capitalize()
    if instrument and instrument.name.plain:
        where = place(music, instrument, measure, last)
    return Remark(kind, severity, f"{where}: {said}", measure, at, instrument, fix, subject, last)
