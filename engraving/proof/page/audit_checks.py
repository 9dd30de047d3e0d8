"""Puts the differences between a part and its score on the part's pages."""

from collections.abc import Iterator
from itertools import groupby

from castoff.engraving.proof.audit import differences
from castoff.engraving.proof.findings import Evidence, Finding, area_of_measure


def wrong_notes(evidence: Evidence) -> Iterator[Finding]:
    """Report each run of measures in which a part is not true to its score."""
    found = {each.measure: each for each in reversed(differences(evidence.draft))}
    for _, run in groupby(enumerate(sorted(found)), lambda pair: pair[1] - pair[0]):
        first, *others = (measure for _, measure in run)
        numbers = [evidence.draft.outline.measures[m - 1].no for m in (first, *others)]
        more = f" It differs as far as measure {numbers[-1]}." if others else ""
        yield Finding(
            "wrong_notes",
            "error",
            evidence.layout.system_of(first).page,
            first,
            f"In measure {numbers[0]} the part {found[first].what}.{more} Do not hand it out.",
            area_of_measure(evidence.layout, first),
        )
