"""The checks of a part's tempos, each of which must end before the next begins."""

from collections.abc import Iterator
from itertools import product

from castoff.engraving.geometry import around
from castoff.engraving.ink.marks import Mark
from castoff.engraving.ink.sheet import Sheet
from castoff.engraving.music.senses import is_a_tempo
from castoff.engraving.proof.findings import Evidence, Finding, by_layout_fix
from castoff.engraving.proof.page.mark_checks import called, subject_of
from castoff.engraving.style.typefaces import ems_of

# In sp: the white that parts a "rit." from the next tempo, how far it may reach over or under that
# and not seem to go with it, and the size of their letters.
BETWEEN_TEMPOS, _OVERLAP, _AN_EM = 1.5, 3.0, 2.8


def _is_a_tempo(mark: Mark) -> bool:
    typed = mark.type in ("STAFF_TEXT", "SYSTEM_TEXT") and is_a_tempo(mark.element.text or "")
    return typed or mark.type == "TEMPO_TEXT"


def _read_as_one(sheet: Sheet) -> Iterator[tuple[Mark, Mark, str]]:
    """Yield each "rit." line whose words end just before the next tempo, or run on over it."""
    slowings = (m for m in sheet.marks.values() if m.type == "GRADUAL_TEMPO_CHANGE")
    for a, b in product(slowings, filter(_is_a_tempo, sheet.marks.values())):
        # A line that leads up to the tempo parts the two.
        bare = a.rect.width <= ems_of(a.element.text or "") * _AN_EM
        near = bare and a.rect.grown(BETWEEN_TEMPOS, 0).meets(b.rect)
        over = a.rect.right > b.rect.left + _OVERLAP
        if a.staff is b.staff and a.rect.left < b.rect.left and (over or near):
            yield a, b, f"runs into {called(b)}, and the two read as one"


def _stacked(sheet: Sheet) -> Iterator[tuple[Mark, Mark, str]]:
    """Yield each tempo that runs on past the next one, or past a rehearsal mark."""
    marks = [m for m in sheet.marks.values() if _is_a_tempo(m) or m.type == "REHEARSAL_MARK"]
    for a in filter(_is_a_tempo, marks):
        b = next((m for m in marks if m.staff is a.staff and m.measure > a.measure), a)
        if a.rect.left < b.rect.left < a.rect.right:
            yield a, b, f"runs on past {called(b)}, so that one is over the other"


def stacked_tempos(evidence: Evidence) -> Iterator[Finding]:
    """Report each tempo of a part that runs into or past the next tempo or rehearsal mark."""
    for sheet in evidence.sheets if evidence.draft.document.is_part else ():
        touching = {frozenset(hit.ids) for hit in sheet.collisions}
        for a, b, fault in (*_read_as_one(sheet), *_stacked(sheet)):
            if {a.id, b.id} not in touching:
                said, area = f"{subject_of(a)} {fault}.", around([a.rect, b.rect])
                fix = by_layout_fix("tight_words")
                yield Finding(
                    "tight_words", "warning", sheet.page, a.measure, said, area, fix, (a, b)
                )
