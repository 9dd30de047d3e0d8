"""Finds a wrong note by what the score says twice: a doubled line, or a repeated passage."""

from collections.abc import Iterator

from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.doublings import odd_in_doublings
from castoff.engraving.proof.music.remarks import Remark
from castoff.engraving.proof.music.repetitions import odd_in_repetitions


def odd_note(copy: Copy) -> Iterator[Remark]:
    """Report each odd note once, with the surest reason for it."""
    found, told = [*odd_in_doublings(copy), *odd_in_repetitions(copy)], set()
    for remark in sorted(found, key=lambda each: each.severity == "note"):
        if (place := (remark.instrument, remark.measure, remark.at)) not in told:
            told.add(place)
            yield remark
