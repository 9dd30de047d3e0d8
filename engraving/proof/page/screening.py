"""Picks out the systems whose fullness can matter, since measuring them all costs a layout."""

import math
from collections import Counter
from collections.abc import Sequence

from castoff.engraving.casting import probes
from castoff.engraving.ink import colours
from castoff.engraving.layout import Box, System
from castoff.engraving.proof.findings import Evidence
from castoff.engraving.proof.page.inventory import inventory_of
from castoff.engraving.proof.page.page_checks import FAIR
from castoff.engraving.score.document import Document

# In sp: the room that MuseScore gives a quarter note, and the least that a note and a clef take.
_QUARTER, _HEAD, _CLEF = 3.5, 1.2, 3.0
# A system is measured unless this share of its estimate passes the limit. On real scores the
# engines' own figures are from 0.98 of the estimate upward.
_MARGIN = 0.95


def _most_chords(document: Document) -> dict[int, int]:
    """Count the chords of each measure's busiest voice."""
    voices = {
        measure: Counter(colours.voice_of(item.colour) for item in items if item.kind == "Note")
        for measure, items in inventory_of(document).items.items()
    }
    return {measure: max(counts.values(), default=0) for measure, counts in voices.items()}


def estimated_fullness(evidence: Evidence, system: System) -> float:
    """Estimate a system's fullness as if its busiest voice were alone, and in even notes.

    Other voices, accidentals and words only add to that, so it errs low.
    """
    draft = evidence.draft
    chords, lengths = draft.document.derived(_most_chords), inventory_of(draft.document).lengths
    power = math.log2(max(draft.number("measureSpacing"), 1))
    quarter = _QUARTER / max(draft.number("spacingDensity"), 1)
    lead = draft.number("barNoteDistance")
    clef = _CLEF * draft.number("genClef")

    def width(box: Box) -> float:
        count = max(chords.get(box.first, 0), 1)
        each = quarter * (4 * lengths[box.first - 1] / count) ** power
        notes = count * max(each * min(draft.stretch(box.first), 1), _HEAD)
        return float(min(notes + lead, box.w))

    return (clef + sum(map(width, system.boxes))) / probes.line_width(draft, system)


def maybe_sparse(evidence: Evidence, systems: Sequence[System]) -> list[System]:
    """Keep the systems that their estimate does not show to be full enough."""

    def enough(system: System) -> float:
        return max(evidence.profile.min_system, FAIR * (len(system.boxes) <= 2))

    return [s for s in systems if _MARGIN * estimated_fullness(evidence, s) < enough(s)]


def worth_measuring(evidence: Evidence, systems: Sequence[System]) -> list[System]:
    """Keep the systems that may be too empty, are locked, or have notes or words that touch."""
    cramped = {system.first for sheet in evidence.sheets for system in sheet.cramped}
    sparse, locks = set(maybe_sparse(evidence, systems)), evidence.draft.locks
    return [s for s in systems if s in sparse or s.first in cramped or s.first in locks]
