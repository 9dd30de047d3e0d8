"""Finds measures that are too long or too short."""

from collections.abc import Iterator
from fractions import Fraction

from castoff.engraving.music.reading import Music
from castoff.engraving.music.staff import Staff
from castoff.engraving.proof.music.remarks import Remark, place


def _beats(length: Fraction, staff: Staff, measure: int) -> str:
    beats = length * staff.metre(measure).unit
    whole, part = divmod(beats, 1)
    return " ".join(str(each) for each in (whole, part) if each) or "0"


def _filled(staff: Staff, measure: int) -> Fraction | None:
    """Give how far a measure's notes and rests reach, if that is not its length."""
    read, (length, _) = staff.measures[measure - 1], staff.meters[measure - 1]
    events = [event for event in read.events if event.length and event.value != "measure"]
    if read.model or not events:
        return None
    reach = max(event.end for event in events)
    # Only the first voice has to be full, and a gap may have been left in it on purpose.
    first = [event for event in read.events if not event.voice and event.length]
    short = reach < length and all(event.value != "measure" for event in first)
    return reach if reach > length or (short and sum(e.length for e in first) == reach) else None


def measure_length(music: Music) -> Iterator[Remark]:
    """Report each measure whose notes do not add up to it."""
    for instrument in music.instruments:
        for measure in music.bars:
            for staff in instrument.audible:
                if (reach := _filled(staff, measure)) is not None:
                    has, wanted = (
                        _beats(each, staff, measure)
                        for each in (reach, staff.meters[measure - 1][0])
                    )
                    message = (
                        f"{place(music, instrument, measure)}: it has {has} beats where the bar "
                        f"has {wanted}. Correct it in MuseScore."
                    )
                    yield Remark("measure_length", "error", message, measure, None, instrument)
                    break
