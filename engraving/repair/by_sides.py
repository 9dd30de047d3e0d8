"""Parts the words of two voices on one staff, which MuseScore prints on the same line."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.plan import LayOut, Plan, ask
from castoff.engraving.proof.findings import Evidence, Finding
from castoff.engraving.repair.cures import Terms
from castoff.engraving.score import elements
from castoff.engraving.score.document import Document
from castoff.engraving.score.edits import SetSide
from castoff.engraving.score.elements import Element

# The upper voice does not change sides for so few measures.
_A_BREATH = 1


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


def _duets(syllables: Sequence[Element], voices: Mapping[str, int]) -> list[range]:
    """List the runs of one staff's measures in which a lower voice has words of its own."""
    runs: list[range] = []
    for measure in sorted({each.measure for each in syllables if voices[each.id]}):
        joins = runs and measure - runs[-1].stop <= _A_BREATH
        runs.append(range(runs.pop().start if joins else measure, measure + 1))
    return runs


def _upper_words(
    syllables: Sequence[Element], voices: Mapping[str, int]
) -> Iterator[list[Element]]:
    """Yield each of the upper voice's words, as its syllables."""
    begun: dict[int, list[Element]] = defaultdict(list)
    for each in (syllable for syllable in syllables if not voices[syllable.id]):
        begun[each.verse].append(each)
        if not each.hyphenated:
            yield begun.pop(each.verse)
    yield from begun.values()


def upper_words_above(
    evidence: Evidence, findings: Sequence[Finding], terms: Terms
) -> Plan[list[Draft]]:
    """Offer the draft whose upper voice has its words above the staff, while the lower has others.

    Elsewhere they serve both voices, and stay under it. So the sides hold wherever lines break.
    """
    document, edits = evidence.draft.document, list[SetSide]()
    voices, clashes = document.derived(_voices), defaultdict[int, set[int]](set)
    for finding in findings:
        if len({voices[mark.element.id] > 0 for mark in finding.marks}) == 2:
            clashes[finding.marks[0].element.staff].update(m.element.measure for m in finding.marks)
    for staff, measures in clashes.items():
        own = [e for e in elements.elements_of(document) if e.id in voices and e.staff == staff]
        apart = {m for run in _duets(own, voices) if not measures.isdisjoint(run) for m in run}
        for word in _upper_words(own, voices):
            if any(syllable.measure in apart for syllable in word):
                edits += (SetSide(syllable.id, "above") for syllable in word)
    if not edits or not all(terms.allows(edit.slot, findings) for edit in edits):
        return []
    draft = evidence.draft.edited(edits)
    layout = yield from ask(LayOut(draft, to_survey=True))
    return [draft] * terms.fit(layout, evidence.layout)
