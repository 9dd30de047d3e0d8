"""Finds the clefs and key signatures that only restate those in force.

An old file may store the ones that began each of its lines. Once the lines end elsewhere, those
stand in the middle of one, where a player takes them for a change.
"""

from collections.abc import Hashable, Iterator, Sequence

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.score import outline, xml
from castoff.engraving.score.document import Document
from castoff.engraving.score.edits import DropRestated
from castoff.engraving.score.signatures import wording_of


def _default_clef(setup: xml.Element) -> Hashable:
    """Give the clef of a staff that begins with none of its own."""
    both = setup.findtext("defaultClef", "G")
    clef = xml.holding(
        "Clef",
        concertClefType=setup.findtext("defaultConcertClef", both),
        transposingClefType=setup.findtext("defaultTransposingClef", both),
    )
    return wording_of(clef)


def _restating(measures: Sequence[xml.Element], tag: str, in_force: Hashable) -> Iterator[int]:
    """Yield the measures of one staff whose signs of one kind all say nothing new."""
    own: list[list[Hashable]] = [
        [wording_of(sign) for sign in measure.iter(tag)] for measure in measures
    ]
    # Where a staff has several, one that is said again may be a reminder after a jump.
    only_one = len({*(own[0] or [in_force]), *(sign for signs in own for sign in signs)}) == 1
    for index, (measure, signs) in enumerate(zip(measures, own, strict=True), 1):
        stale = only_one or measure.find("voice/Clef[isHeader='1']") is not None
        changes_hands = measure.find("voice/InstrumentChange") is not None
        if index > 1 and {*signs} == {in_force} and stale and not changes_hands:
            yield index
        in_force = signs[-1] if signs else in_force


def _found(document: Document) -> list[DropRestated]:
    score, found = outline.score_of(document.lean_tree()), list[DropRestated]()
    staves = zip(score.iterfind("Part/Staff"), score.iterchildren("Staff"), strict=False)
    for number, (setup, staff) in enumerate(staves, 1):
        if measures := outline.measures_of(staff):
            clefs = _restating(measures, "Clef", _default_clef(setup))
            found += (DropRestated(number, at, "Clef") for at in clefs)
            keys = _restating(measures, "KeySig", None)
            found += (DropRestated(number, at, "KeySig") for at in keys)
    return found


def restated(draft: Draft) -> list[DropRestated]:
    """List the edits that take those signs out. One that opens a movement or a coda stays."""
    apart = {frame.after + 1 for frame in draft.outline.frames}
    apart |= {end + 1 for end in draft.section_ends}
    return [edit for edit in draft.document.derived(_found) if edit.measure not in apart]
