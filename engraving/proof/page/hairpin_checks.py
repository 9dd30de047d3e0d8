"""Finds the hairpins that have been pushed away from their notes by the words before them."""

from collections.abc import Iterator

from castoff.engraving.ink.marks import Mark, Staff
from castoff.engraving.ink.sheet import Sheet
from castoff.engraving.music.position import Position
from castoff.engraving.proof.findings import Evidence, Finding
from castoff.engraving.proof.page.mark_checks import called, is_dragged, subject_of

# In sp: the width to which MuseScore shrinks a hairpin that has no room, and its gap after a word.
_SHRUNK, _AFTER_A_WORD = 1.4, 1.0


def _is_squeezed_out(sheet: Sheet, hairpin: Mark, *, in_a_part: bool) -> bool:
    """Whether a word before a hairpin has taken all of its room, or in a part a dynamic."""
    kinds = ("EXPRESSION", "DYNAMIC") if in_a_part else ("EXPRESSION",)
    before = hairpin.rect.moved(-_AFTER_A_WORD, 0)
    words = (m for m in sheet.marks.values() if m.type in kinds and m.staff is hairpin.staff)
    shrunk = hairpin.segment is None or hairpin.element.last == hairpin.element.measure
    shrunk &= hairpin.rect.width < _SHRUNK
    return shrunk and any(w.rect.meets(before) and w.rect.x < hairpin.rect.left for w in words)


def _timed(
    evidence: Evidence, sheet: Sheet, staff: Staff, kind: str, tag: str
) -> list[tuple[Position, Mark]]:
    """Pair one line's marks of a kind with their times. None are, if the two do not tally."""
    own = (m for m in sheet.marks.values() if m.staff is staff and m.type == kind and not m.segment)
    marks = sorted(own, key=lambda mark: (mark.measure, mark.rect.left))
    signs = evidence.draft.music.staves[staff.number - 1].nuances if marks else ()
    first, last = staff.system.first, staff.system.last
    times = sorted(
        s.position for s in signs if s.tag == tag and s.visible and first <= s.measure <= last
    )
    tally = [time.measure for time in times] == [mark.measure for mark in marks]
    pairs = zip(times, marks, strict=True) if tally else ()
    return [(time, mark) for time, mark in pairs if not is_dragged(evidence.draft, mark)]


def late_hairpins(evidence: Evidence, sheet: Sheet) -> Iterator[Finding]:
    """Report each hairpin that is printed after its own notes, or after a later dynamic."""
    for staff in sheet.staves:
        hairpins = _timed(evidence, sheet, staff, "HAIRPIN", "HairPin")
        dynamics = _timed(evidence, sheet, staff, "DYNAMIC", "Dynamic") if hairpins else ()
        for start, hairpin in hairpins:
            later = (
                mark for time, mark in dynamics if time > start and mark.below == hairpin.below
            )
            if goal := next((mark for mark in later if mark.rect.x < hairpin.rect.left), None):
                said = f"{subject_of(hairpin)} leads to {called(goal)}, and is printed after it."
            elif _is_squeezed_out(sheet, hairpin, in_a_part=evidence.draft.is_made):
                said = f"{subject_of(hairpin)} has no room, and reads as an accent."
            else:
                continue
            where = (sheet.page, hairpin.measure)
            yield Finding(
                "ambiguous_mark", "warning", *where, said, hairpin.rect, subject=hairpin.id
            )
