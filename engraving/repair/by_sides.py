"""Parts the words of two voices on one staff, which MuseScore prints on the same line."""

from collections.abc import Sequence

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.plan import LayOut, Plan, ask
from castoff.engraving.proof.findings import Evidence, Finding
from castoff.engraving.repair.cures import Terms
from castoff.engraving.score import elements
from castoff.engraving.score.document import Document
from castoff.engraving.score.edits import SetSide


def _voices(document: Document) -> dict[str, int]:
    """Give each syllable's voice, from 0."""
    return {
        found.id: len(list(voice.itersiblings("voice", preceding=True)))
        for found in elements.walk(document.tree())
        if found.nodes[0].tag == "Lyrics"
        for voice in found.nodes[0].iterancestors("voice")
    }


def is_of_two_voices(finding: Finding) -> bool:
    """Whether two syllables of one verse lie on each other, as those of two voices would."""
    sung = [mark for mark in finding.marks if mark.type == "LYRICS" and mark.below]
    return len(sung) == 2 and len({(mark.staff, mark.element.verse) for mark in sung}) == 1


def upper_words_above(
    evidence: Evidence, findings: Sequence[Finding], terms: Terms
) -> Plan[list[Draft]]:
    """Offer the draft whose upper voice has its words above the staff, along these systems."""
    voices = evidence.draft.document.derived(_voices)
    staves = {
        finding.marks[0].staff
        for finding in findings
        if len({voices[mark.element.id] > 0 for mark in finding.marks}) == 2
    }
    marks = (mark for sheet in evidence.sheets for mark in sheet.marks.values())
    upper = [m.element.id for m in marks if m.staff in staves and voices.get(m.element.id) == 0]
    edits = [SetSide(name, "above") for name in upper]
    if not edits or not all(terms.allows(edit.slot, findings) for edit in edits):
        return []
    draft = evidence.draft.edited(edits)
    layout = yield from ask(LayOut(draft, to_survey=True))
    return [draft] * terms.fit(layout, evidence.layout)
