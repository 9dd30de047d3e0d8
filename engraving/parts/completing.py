"""Gives a part that is being made whatever it still lacks of the score's instructions."""

from collections import defaultdict
from collections.abc import Sequence

from castoff.engraving import words
from castoff.engraving.form import wording
from castoff.engraving.form.instructions import Instruction, family_of, instructions_of
from castoff.engraving.form.signs import PLAIN_TEXTS, signs_of
from castoff.engraving.parts import lacking
from castoff.engraving.score import xml
from castoff.engraving.score.additions import add_marks
from castoff.engraving.score.document import Document
from castoff.engraving.score.elements import MAX_TEXT

__all__ = ["complete", "doubts"]


def _drop_echoes(score: xml.Element) -> None:
    """Remove the player's own copy of words that now stand over the part for everyone."""
    signs = [sign for sign in signs_of(score) if sign.visible and family_of(sign) == "words"]
    everyones = {(s.measure, s.tokens) for s in signs if s.tag in ("Tempo", "SystemText")}
    for sign in signs:
        echoes = sign.tag in PLAIN_TEXTS and (sign.measure, sign.tokens) in everyones
        if echoes and not wording.has_manner(sign.text):
            xml.remove(sign.element)


def complete(score: xml.Element, instructions: Sequence[Instruction]) -> None:
    """Add to a new part's `<Score>` each instruction that it does not show."""
    _drop_echoes(score)
    standings = lacking.compare(score, instructions)
    edits = {edit for standing in standings for edit in (*standing.marks, *standing.splits)}
    add_marks(score.findall("Staff"), edits)


def doubts(full_score: Document) -> list[str]:
    """Warn of the texts that may be for everyone, and were left with their own players."""
    measures: dict[str, list[int]] = defaultdict(list)
    for doubt in instructions_of(full_score).doubtful:
        measures[doubt.text[:MAX_TEXT]].append(full_score.outline.measures[doubt.measure - 1].no)
    texts = [
        f"{text!r} (measure {words.listing(dict.fromkeys(numbers), most=3)})"
        for text, numbers in measures.items()
    ]
    warning = (
        f"These may be meant for everyone, but are only in their own staff's part: "
        f"{words.listing(texts)}. If one is, make it a system text in MuseScore."
    )
    return [warning] if texts else []
