"""A new part's style: the score's typefaces and notation, on a player's page."""

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.parts.running_heads import running_heads
from castoff.engraving.parts.titles import running_title
from castoff.engraving.score.edits import SetStyle
from castoff.engraving.style import presets

# One side of Letter, Legal, Tabloid, and the 9 by 12 and octavo of American publishers, in inches.
_AMERICAN_SIDES = (8.5, 11, 12, 10.5)


def usual_paper(score: Draft) -> str:
    """Name the paper of a score's new parts: that of its own part of the world."""
    sides = (score.number("pageWidth"), score.number("pageHeight"))
    american = any(abs(side - inches) < 0.03 for side in sides for inches in _AMERICAN_SIDES)
    return "letter" if american else "a4"


def _numbers_every_measure(score: Draft) -> bool:
    keys = ("showMeasureNumber", "measureNumberSystem", "measureNumberInterval")
    return [score.number(key) for key in keys] == [1, 0, 1]


def part_style(score: Draft) -> list[SetStyle]:
    """List the style edits that turn the score's style into a part's."""
    edits = [
        *presets.preset(f"part_{usual_paper(score)}").edits_for(score),
        SetStyle("concertPitch", "0"),
    ]
    if _numbers_every_measure(score):  # A band is rehearsed by those numbers.
        edits = [edit for edit in edits if not edit.key.startswith("measureNumber")]
    return [*edits, *running_heads(score, titled=bool(running_title(score.shown)))]
