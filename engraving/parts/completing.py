"""Gives a part that is being made whatever it still lacks of the score's instructions."""

from collections.abc import Sequence

from lxml import etree
from msgspec.structs import replace

from castoff.engraving.music import directions
from castoff.engraving.music.instructions import Instruction
from castoff.engraving.music.reading import Music
from castoff.engraving.music.signs import PLAIN_TEXTS
from castoff.engraving.parts import missing_marks
from castoff.engraving.rewriting.marks import add_marks
from castoff.engraving.score import outline, voices, xml
from castoff.engraving.score.edits import AddMark

_HIDEABLE = (*PLAIN_TEXTS, "Text", "SystemText", "Tempo", "RehearsalMark", "Fermata")


def _drop_echoes(score: xml.Element) -> None:
    """Remove the player's own copy of words that now stand over the part for everyone."""
    signs = [sign for sign in Music(score).signs if sign.visible]
    everyones = {(s.measure, s.tokens) for s in signs if s.tag in ("Tempo", "SystemText")}
    staves = [outline.measures_of(staff) for staff in score.iterchildren("Staff")]
    echoes = [
        voices.element_at(staves[sign.staff - 1][sign.measure - 1], sign.voice or 0, sign.slot)
        for sign in signs
        if sign.tag in PLAIN_TEXTS and (sign.measure, sign.tokens) in everyones
        if not directions.has_manner(sign.text)
    ]
    for echo in echoes:
        xml.remove(echo)


def complete(score: xml.Element, instructions: Sequence[Instruction]) -> None:
    """Add to a new part's `<Score>` each instruction that it does not show."""
    _drop_echoes(score)
    standings = missing_marks.compare(Music(score), instructions)
    edits = {edit for standing in standings for edit in (*standing.marks, *standing.splits)}
    add_marks(score.findall("Staff"), edits)


def _unseen(mark: AddMark) -> AddMark:
    element = xml.parse(mark.markup.encode())
    element.append(xml.new("visible", "0"))
    return replace(mark, markup=etree.tostring(element, encoding="unicode"))


def add_hidden(score: xml.Element, instructions: Sequence[Instruction]) -> None:
    """Give a new part, unseen, the marks for everyone that have been hidden in its score.

    A part is checked against the score as it was opened, so a repair would print them again.
    """
    signs = [each for each in instructions if each.sign.tag in _HIDEABLE]
    standings = missing_marks.compare(Music(score), signs) if signs else []
    marks = (mark for each in standings if each.state == "absent" for mark in each.marks)
    add_marks(score.findall("Staff"), map(_unseen, marks))
