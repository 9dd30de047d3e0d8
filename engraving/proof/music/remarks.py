"""What a proofreader of the music reports: a place in the score, and no place on a page."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from castoff.engraving import words
from castoff.engraving.music.movement_names import movement_names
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


def _movements(music: Music) -> list[tuple[int, str]]:
    """List each movement's last measure and name, if they count their measures afresh."""
    spans = music.movements()
    afresh = any(music.number(first) <= music.number(first - 1) for first, _ in spans[1:])
    named = zip(spans, movement_names(music, spans), strict=True) if afresh else ()
    return [(last, name) for (_, last), name in named]


def movement_at(music: Music, measure: int) -> str | None:
    """Name a measure's movement, where its number alone would not find it."""
    return next((name[:40] for end, name in music.derived(_movements) if measure <= end), None)


def bars(music: Music, first: int, last: int | None = None) -> str:
    """Name measures as a player would: "bar 12", or "bars 12-15 of 'II. Andante'"."""
    a, b = music.number(first), music.number(last or first)
    # The numbers begin again in a trio, or a new movement.
    if last and (b < a or movement_at(music, first) != movement_at(music, last)):
        return f"{bars(music, first)} to {bars(music, last)}"
    named = f"bar {a}" if (last or first) == first else f"bars {words.span(a, b)}"
    return f"{named} of {movement!r}" if (movement := movement_at(music, first)) else named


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
    where = f"B{bars(music, measure, last)[1:]}"
    if instrument and instrument.name.plain:
        where = place(music, instrument, measure, last)
    return Remark(kind, severity, f"{where}: {said}", measure, at, instrument, fix, subject, last)
