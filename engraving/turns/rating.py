"""Where a player has to turn the page, and how much time there is for it.

    booklet        | 1 ||  2 | 3  ||  4 | 5  ||      a turn follows each page with an odd number
    side_by_side   | 1 | 2  ||  3 | 4  ||  5         or each with an even number
    tablet         | 1 || 2 || 3 || 4 || 5           or every page

A repeat or a jump that leads from one spread to another is a turn too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from castoff.engraving import words
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.layout import Layout
from castoff.engraving.music import silence
from castoff.engraving.music.position import Position
from castoff.engraving.music.silence import Passage
from castoff.engraving.rewriting.part import TURN_LABEL
from castoff.engraving.score.part_edits import AddCue, AddTurnSign, among

Rating = Literal["good", "tight", "bad"]
Faults = tuple[int, int]  # how many turns are bad, and how many tight
# What spoils a turn, however long its silence: it falls between two endings, or between a cue and
# its entry; or the page ends in notes, and nothing tells the player that a rest follows.
Flaw = Literal["endings", "cue", "overleaf"]

MIN_SECONDS = 2.0
# A bad turn in a long part is worth so many pages.
PAGES_FOR_A_TURN = 3


@dataclass(frozen=True, slots=True)
class Turn:
    """One page turn, and the time that there is for it."""

    page: int  # the page that is left
    measure: int  # the last one played before the turn
    target: int  # the first one played after it
    seconds: float
    rating: Rating
    ends_movement: bool
    # How many of the seconds come after the turn.
    overleaf: float = 0.0
    flaw: Flaw | None = None
    # Whether "V.S." stands before it.
    signed: bool = False

    @property
    def backward(self) -> bool:
        return self.target <= self.measure


def rate(passage: Passage, min_seconds: float) -> Rating:
    """Rate a turn by its silence."""
    seconds = round(passage.seconds, 2)  # As reported, so that the two never disagree.
    if passage.free or seconds >= min_seconds:
        return "good"
    return "tight" if seconds >= min_seconds / 2 else "bad"


def is_unseen(passage: Passage, min_seconds: float) -> bool:
    """Whether a page that ends here ends in notes, with its rest overleaf."""
    seen = round(passage.seconds - passage.overleaf, 2)
    onward = passage.target == passage.source + 1 and passage.overleaf > 0
    return onward and seen < min_seconds / 2 and rate(passage, min_seconds) != "bad"


def flawed_barlines(draft: Draft) -> dict[int, Flaw]:
    """Find the measures after which a turn would part a cue from its entry, or two endings."""
    timed, found = silence.timing_of(draft.music), dict[int, Flaw]()
    for cue in among(draft.edits.values(), AddCue):
        leads_in = cue.last < draft.measure_count and not timed.quiet[cue.last + 1].throughout
        found |= dict.fromkeys(range(cue.first, cue.last + leads_in), "cue")
    for a, b in pairwise(bar.ending for bar in draft.music.bars.values()):
        if a and b and a.last + 1 == b.first:
            found |= dict.fromkeys(range(a.first, a.last + 1), "endings")
    return found


def _signs(draft: Draft) -> set[int]:
    """Find the measures that show "V.S.", by an edit or since the file was saved."""
    added = (sign.measure for sign in among(draft.edits.values(), AddTurnSign))
    saved = (m for m, bar in draft.music.bars.items() if TURN_LABEL in bar.labels)
    written = (sign.measure for sign in draft.music.signs if sign.text == "V.S." and sign.visible)
    return {*saved, *written, *(measure for measure in added if "page" in draft.breaks(measure))}


def _spread(draft: Draft, page: int) -> int:
    number = page + draft.outline.first_page_number - 1
    return {"booklet": number // 2, "side_by_side": (number + 1) // 2}.get(draft.binding, number)


def find_turns(draft: Draft, layout: Layout, min_seconds: float = MIN_SECONDS) -> list[Turn]:
    """List a layout's turns in order. Turning a cover, before any music, is not one."""
    return turns_between(draft, layout.measure_pages, min_seconds)


def turns_between(draft: Draft, pages: Sequence[int], min_seconds: float) -> list[Turn]:
    """List the turns, given the page of each measure: one for each way that leaves a spread."""
    spreads = [_spread(draft, page) for page in pages]
    last_measures = {spread: measure for measure, spread in enumerate(spreads, 1)}
    flaws, signs, turns = flawed_barlines(draft), _signs(draft), []
    for way in silence.passages(draft.music, draft.movements):
        here, there = spreads[way.source - 1], spreads[way.target - 1]
        if here == there:
            continue
        page, rating, flaw = pages[way.source - 1], rate(way, min_seconds), None
        signed = way.source in signs and here < there
        if here < there:
            page += _spread(draft, page + 1) == here
            unseen = is_unseen(way, min_seconds) and not signed
            flaw = flaws.get(last_measures[here], "overleaf" if unseen else None)
        if flaw:
            rating = "bad" if flaw == "endings" or rating == "bad" else "tight"
        seconds, overleaf = round(way.seconds, 2), round(way.overleaf, 2)
        turns.append(
            Turn(page, way.source, way.target, seconds, rating, way.free, overleaf, flaw, signed)
        )
    return sorted(turns, key=lambda turn: (turn.page, turn.measure, turn.target))


def faults(turns: Sequence[Turn]) -> Faults:
    """Count the bad turns and the tight ones."""
    ratings = [turn.rating for turn in turns]
    return ratings.count("bad"), ratings.count("tight")


def assumption(draft: Draft) -> str | None:
    """Say what was assumed for want of a tempo mark, if anything was."""
    clock = silence.turn_clock_of(draft.music)
    if not (unmarked := sorted(clock.unmarked)):
        return None
    where = "" if len(unmarked) == draft.measure_count else f" in measure {words.ranges(unmarked)}"
    rates = sorted({round(clock.rate(Position(measure)) * 60) for measure in unmarked})
    return (
        f"No tempo is marked{where}, so {' or '.join(map(str, rates))} quarter notes a minute was "
        "assumed."
    )
