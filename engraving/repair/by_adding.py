"""Cures a part by adding what its score tells everyone."""

from collections.abc import Sequence

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.plan import Plan, Say
from castoff.engraving.proof.findings import Evidence, Finding
from castoff.engraving.proof.page.part_checks import omissions
from castoff.engraving.repair.cures import Terms


def with_missing_marks(
    evidence: Evidence, findings: Sequence[Finding], _terms: Terms
) -> Plan[list[Draft]]:
    """Offer the part with these marks added, however many pages that takes."""
    wanted = {finding.key for finding in findings}
    edits = [e for found, cure in omissions(evidence) if found.key in wanted for e in cure]
    if not edits:
        return []
    yield Say("Adding the score's instructions")
    return [evidence.draft.edited(edits)]
