"""Where a player has to turn the page, and how much time there is for it.

    | 1 ||  2 | 3  ||  4 | 5  ||      a turn follows each page with an odd number

A repeat or a jump that leads from one spread to an earlier one is a turn too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from castoff.engraving import words
from castoff.engraving.form import silence
from castoff.engraving.form.silence import Passage
from castoff.engraving.layout import Layout
from castoff.engraving.score.draft import Draft

Rating = Literal["good", "tight", "bad"]
Faults = tuple[int, int]  # how many turns are bad, and how many tight

MIN_SECONDS = 2.0


@dataclass(frozen=True, slots=True)
class Turn:
    """One page turn, and the time that there is for it."""

    page: int  # the page that is left
    measure: int  # the last one played before the turn
    target: int  # the first one played after it
    seconds: float
    rating: Rating
    ends_movement: bool

    @property
    def backward(self) -> bool:
        return self.target <= self.measure


def rate(passage: Passage, min_seconds: float) -> Rating:
    """Rate a turn by its silence."""
    seconds = round(passage.seconds, 2)  # As reported, so that the two never disagree.
    if passage.free or seconds >= min_seconds:
        return "good"
    return "tight" if seconds >= min_seconds / 2 else "bad"


def _spread(draft: Draft, page: int) -> int:
    return (page + draft.outline.first_page_number - 1) // 2


def find_turns(draft: Draft, layout: Layout, min_seconds: float = MIN_SECONDS) -> list[Turn]:
    """List a layout's turns in order. Turning a cover, before any music, is not one."""
    return turns_between(draft, layout.measure_pages, min_seconds)


def turns_between(draft: Draft, pages: Sequence[int], min_seconds: float) -> list[Turn]:
    """List the turns, given the page of each measure."""
    forward: dict[int, Passage] = {}
    turns: list[tuple[int, Passage]] = []
    for passage in silence.passages(draft):
        here, there = (_spread(draft, pages[m - 1]) for m in (passage.source, passage.target))
        if there < here:
            turns.append((pages[passage.source - 1], passage))
        elif there > here:
            # A second ending or a coda may be reached over the same turn. The worst way counts.
            known = forward.get(here, passage)
            forward[here] = min(known, passage, key=lambda way: (way.free, way.seconds))
    turns += [
        (2 * spread + 2 - draft.outline.first_page_number, p) for spread, p in forward.items()
    ]
    return [
        Turn(page, p.source, p.target, round(p.seconds, 2), rate(p, min_seconds), p.free)
        for page, p in sorted(turns, key=lambda turn: (turn[0], turn[1].source, turn[1].target))
    ]


def faults(turns: Sequence[Turn]) -> Faults:
    """Count the bad turns and the tight ones."""
    ratings = [turn.rating for turn in turns]
    return ratings.count("bad"), ratings.count("tight")


def assumption(draft: Draft) -> str | None:
    """Say what was assumed for want of a tempo mark, if anything was."""
    unmarked = silence.timing(draft).unmarked
    if not unmarked:
        return None
    where = "" if unmarked == draft.measure_count else f" in measure {words.span(1, unmarked)}"
    return (
        f"No tempo is marked{where}, so {silence.ASSUMED_TEMPO} quarter notes a minute was assumed."
    )
