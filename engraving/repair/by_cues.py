"""Cures for a cue's own ink, which has no marks to nudge."""

from collections.abc import Sequence

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.ink.drawing import CLEARANCE
from castoff.engraving.placing import cue_labels
from castoff.engraving.plan import LayOut, Plan, Say, ask
from castoff.engraving.proof.findings import Evidence, Finding
from castoff.engraving.repair.cures import Terms
from castoff.engraving.score.part_edits import FlipInCue, MoveCueLabel


def is_in_a_cue(finding: Finding) -> bool:
    return finding.in_cue is not None


def _cleared(draft: Draft, finding: Finding, terms: Terms) -> Plan[Draft]:
    assert finding.in_cue is not None
    assert finding.area is not None
    cue, ink = finding.in_cue
    if ink in ("SLUR", "TUPLET"):
        return draft.edited([FlipInCue(cue.first, "Slur" if ink == "SLUR" else "Tuplet")])
    if not terms.allows(MoveCueLabel(cue.first, 0, 0).slot, [finding]):
        return draft
    dx, dy = finding.move or (0, -finding.area.height - CLEARANCE)
    return (yield from cue_labels.move(draft, cue, dx, dy, absolute=False)).draft


def clear_cues(evidence: Evidence, findings: Sequence[Finding], terms: Terms) -> Plan[list[Draft]]:
    """Offer the draft whose cues have these slurs and tuplets flipped, and these labels moved."""
    yield Say("Clearing the cues")
    draft = evidence.draft
    for finding in findings:
        draft = yield from _cleared(draft, finding, terms)
    layout = yield from ask(LayOut(draft, to_survey=True))
    held = all(layout.sets_like(evidence.layout, n + 1) for n in range(layout.page_count))
    return [draft] * (held and draft.key != evidence.draft.key)
