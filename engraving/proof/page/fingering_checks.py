"""Finds the fingerings that touch nothing, and are read with the wrong note all the same."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from castoff.engraving import words
from castoff.engraving.geometry import around
from castoff.engraving.ink.marks import Mark, Staff
from castoff.engraving.ink.sheet import Sheet
from castoff.engraving.ink.strays import is_a_fingering
from castoff.engraving.proof.findings import Evidence, Finding, Fix, put_back
from castoff.engraving.proof.page.mark_checks import is_dragged

# In sp: an offset that is smaller than this was not meant, and "12" and "23" need this much white.
_MOVED, _APART = 0.5, 0.8
# In sp: the white between two notes that parts a trumpet's longest fingerings.
_FOR_VALVES = 2.4


def _by_line(sheet: Sheet) -> dict[Staff, list[Mark]]:
    lines = defaultdict(list)
    for mark in sheet.marks.values():
        if mark.staff and is_a_fingering(mark):
            lines[mark.staff].append(mark)
    return lines


def _floating(evidence: Evidence, sheet: Sheet, staff: Staff, own: list[Mark]) -> Iterator[Finding]:
    """Report a line whose fingerings were dragged so far that some read as another line's."""
    astray = [
        m for m in own if (to := sheet.strays.get(m.id)) and to.staff.system is not staff.system
    ]
    if astray := [mark for mark in astray if is_dragged(evidence.draft, mark, _MOVED)]:
        numbers = dict.fromkeys(evidence.draft.music.number(mark.measure) for mark in astray)
        said = (
            f"Fingerings in measure {words.listing(numbers, 6)} were dragged nearer to the next "
            "system's music than to their own. The fix puts back all on that line."
        )
        fix = put_back([mark for mark in own if is_dragged(evidence.draft, mark, _MOVED)])
        where = (sheet.page, astray[0].measure, said, around([mark.rect for mark in astray]))
        yield Finding("ambiguous_mark", "warning", *where, fix, subject=astray[0].id)


def _read_as_one(left: Mark, right: Mark) -> bool:
    """Whether two neighbours are level and close, and one has several figures, as valves do."""
    level = abs(left.rect.y - right.rect.y) < left.rect.height / 2
    several = any(len(mark.element.text or "") > 1 for mark in (left, right))
    return several and level and 0 <= right.rect.left - left.rect.right < _APART


def _run_together(evidence: Evidence, sheet: Sheet, own: list[Mark]) -> Iterator[Finding]:
    row = sorted(own, key=lambda mark: mark.rect.left)
    if pairs := [pair for pair in pairwise(row) if _read_as_one(*pair)]:
        left, right = pairs[0]
        wider = Fix("style_set", {"values": {"minNoteDistance": _FOR_VALVES}})
        said = f"The fingerings “{left.element.text}” and “{right.element.text}” run together"
        said += f", in {words.count(len(pairs), 'place')} on that line." if pairs[1:] else "."
        fix = wider if evidence.draft.number("minNoteDistance") < _FOR_VALVES else None
        where = (sheet.page, left.measure, said, around([left.rect, right.rect]))
        yield Finding("ambiguous_mark", "warning", *where, fix, subject=f"{left.id} {right.id}")


def unclear_fingerings(evidence: Evidence, sheet: Sheet) -> Iterator[Finding]:
    """Report each line whose fingerings float towards the next, or run together."""
    for staff, own in _by_line(sheet).items():
        yield from _floating(evidence, sheet, staff, own)
        yield from _run_together(evidence, sheet, own)
