"""The checks that read a part against its score."""

from collections.abc import Iterator
from typing import NamedTuple

from castoff.engraving import words
from castoff.engraving.music import vocabulary
from castoff.engraving.music.keys import odd_keys
from castoff.engraving.music.reading import music_of
from castoff.engraving.parts.missing_marks import Standing, standings
from castoff.engraving.proof.findings import (
    Evidence,
    Finding,
    Severity,
    area_of_measure,
    by_layout_fix,
)
from castoff.engraving.score import roster
from castoff.engraving.score.document import Document
from castoff.engraving.score.edits import AddMark
from castoff.engraving.score.elements import MAX_TEXT
from castoff.engraving.score.part_edits import AddTacet, among


class Omission(NamedTuple):
    """A `missing_mark`, and the edits that cure it. There are none where a person must decide."""

    finding: Finding
    cure: tuple[AddMark, ...] = ()


def _omission(
    evidence: Evidence,
    severity: Severity,
    measure: int,
    message: str,
    subject: str,
    cure: tuple[AddMark, ...] = (),
) -> Omission:
    system, area = evidence.layout.system_of(measure), area_of_measure(evidence.layout, measure)
    fix = by_layout_fix("missing_mark") if cure else None
    found = Finding(
        "missing_mark", severity, system.page, measure, message, area, fix, subject=subject
    )
    return Omission(found, cure)


def _of_standing(evidence: Evidence, standing: Standing) -> Iterator[Omission]:
    wanted = standing.instruction
    number = evidence.draft.outline.measures[wanted.sign.measure - 1].no
    what = f"the score's {wanted.name} in measure {number}"
    severity: Severity = "warning" if wanted.kind == "text" else "error"
    box, cure = evidence.layout.box_of(wanted.sign.measure), standing.marks + standing.splits
    if standing.state == "absent":
        message = f"The part lacks {what}."
    elif standing.state == "differs":
        instead = vocabulary.for_people(standing.instead)[:MAX_TEXT]
        message = f"The part has {instead!r} in place of {what}."
    elif standing.state == "hidden":
        severity, message, cure = "note", f"The part hides {what}.", ()
    elif any(box.first < split.measure <= box.last for split in standing.splits):
        message = f"A multimeasure rest runs over {what}."
    else:
        return
    subject = f"{wanted.sign.measure} {wanted.sign.at} {wanted.name}"
    yield _omission(evidence, severity, wanted.sign.measure, message, subject, cure)


def omissions(evidence: Evidence) -> Iterator[Omission]:
    """Yield what a part lacks of its score's measures and instructions."""
    draft, score = evidence.draft, evidence.draft.document.full_score
    if score is None:
        return
    own, theirs = draft.outline.measures, score.outline.measures
    if len(own) != len(theirs):
        message = (
            f"The part has {words.count(len(own), 'measure')} and the score {len(theirs)}, so "
            "their marks cannot be compared."
        )
        yield _omission(evidence, "error", min(len(own), len(theirs)), message, "total")
        return
    for a, b in [(a, b) for a, b in zip(own, theirs, strict=True) if a.no != b.no][:1]:
        message = f"The part counts the score's measure {b.no} as {a.no}."
        yield _omission(evidence, "warning", a.index, message, "numbers")
    tacets = among(draft.edits.values(), AddTacet)
    for standing in standings(draft):
        if not any(each.first <= standing.instruction.sign.measure <= each.last for each in tacets):
            yield from _of_standing(evidence, standing)


def missing_mark(evidence: Evidence) -> Iterator[Finding]:
    """Report each instruction to everyone that a part does not show."""
    return (omission.finding for omission in omissions(evidence))


def _signature(key: int) -> str:
    return words.count(abs(key), "sharp" if key > 0 else "flat") if key else "no sharps or flats"


def odd_key(evidence: Evidence) -> Iterator[Finding]:
    """Note a staff whose concert key is not the others', in the score and in its own part."""
    document: Document = evidence.draft.document
    for odd in odd_keys(music_of(document.full_score or document)):
        elsewhere = document.is_part and odd.instrument.position not in roster.held_by(document)
        if not elsewhere and odd.measure <= evidence.draft.measure_count:
            name = odd.instrument.name.plain[:MAX_TEXT]
            message = (
                f"At concert pitch {name} has {_signature(odd.key)} "
                f"where the others have {_signature(odd.usual)}."
            )
            yield _omission(
                evidence, "note", odd.measure, message, f"key {odd.instrument.position}"
            ).finding
