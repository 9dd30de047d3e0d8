"""Finds space that was put before every note by hand, to fill the lines of another paper."""

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.score import outline
from castoff.engraving.score.document import Document
from castoff.engraving.score.edits import DropLeadingSpace


def _is_padded(document: Document) -> bool:
    """Whether most notes have it. Space before a few makes room for something."""
    voices = outline.score_of(document.lean_tree()).findall("Staff[1]/Measure/voice")
    spaces = sum(len(voice.findall("Segment/leadingSpace")) for voice in voices)
    return 2 * spaces > sum(len(voice.findall("Chord")) for voice in voices)


def unpadded(part: Draft) -> Draft:
    """Take that space out, since no fit or casting-off can narrow it."""
    return part.edited([DropLeadingSpace()]) if part.document.derived(_is_padded) else part
