"""Finds a wrong or missing note by its doublings, its repetitions, its chord or its partner."""

from collections.abc import Iterator

from castoff.engraving.proof.music.clashes import clashing_notes
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.doublings import odd_in_doublings
from castoff.engraving.proof.music.gaps import dropped_notes
from castoff.engraving.proof.music.lines import lines_of
from castoff.engraving.proof.music.pairs import lost_unisons
from castoff.engraving.proof.music.remarks import Remark
from castoff.engraving.proof.music.repetitions import odd_in_repetitions
from castoff.engraving.proof.music.tunings import untuned_notes
from castoff.engraving.proof.music.unisons import split_unisons


def odd_note(copy: Copy) -> Iterator[Remark]:
    """Report each odd note once, with the surest reason for it."""
    lines, told = list(lines_of(copy)), set[object]()
    found = [*odd_in_doublings(copy, lines), *odd_in_repetitions(copy), *split_unisons(copy, lines)]
    found += [*dropped_notes(copy, lines), *clashing_notes(copy), *lost_unisons(copy)]
    found += untuned_notes(copy)
    for remark in sorted(found, key=lambda each: (each.severity == "note", not each.others)):
        places = {(who, remark.measure, remark.at) for who in (remark.instrument, *remark.others)}
        if told.isdisjoint(places):
            told |= places
            yield remark
