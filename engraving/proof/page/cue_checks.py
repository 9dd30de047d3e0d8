"""The check for an entry that a player has to count up to with no help."""

from collections.abc import Iterator

from castoff.engraving import words
from castoff.engraving.cues import entries
from castoff.engraving.music.reading import music_of
from castoff.engraving.proof.findings import Evidence, Finding, Fix, area_of_measure


def long_rest(evidence: Evidence) -> Iterator[Finding]:
    """Note each entry of a part that follows a long rest, and could have a cue but has none."""
    part, score = evidence.draft, evidence.draft.document.full_score
    if score is None or entries.unusable(part):
        return
    for rest in entries.uncued_rests(part, entries.Patience()):
        if entries.last_heard(music_of(score), rest) is not None:
            entry = rest.last + 1
            yield Finding(
                "long_rest",
                "note",
                evidence.layout.system_of(entry).page,
                entry,
                f"The entry in measure {part.outline.measures[entry - 1].no} follows "
                f"{words.count(rest.length, 'measure')} of rest, with no cue.",
                area_of_measure(evidence.layout, entry),
                Fix("parts_cues", {"apply": True}),
            )
