"""The one idea of what makes a confirmed casting-off better than another.

`costs` guides the search on its model. This judges what the engine then laid out.
"""

from typing import NamedTuple

from castoff.engraving.layout import Layout

# Less gain than this in the cost of its turns is not worth the breaks that a part has.
_WORTH_RECASTING = 0.03


class Faults(NamedTuple):
    """What is wrong with a casting-off. A judge leaves at 0 what it does not look for."""

    # Neither of these may grow, whatever is gained.
    off_page: int = 0
    idle_breaks: int = 0
    # The gravest first. One may be traded for any number of those after it.
    crowded: int = 0
    stray: int = 0
    bad_turns: int = 0
    covers: int = 0  # a page for the title alone, which only a bad turn is worth
    tight_turns: int = 0
    sparse: int = 0
    # These only decide between equals.
    turn_cost: float = 0.0
    pages: int = 0
    # Marks that run past their line's end. They rank after `crowded`.
    overhanging: int = 0

    @property
    def graded(self) -> tuple[int, ...]:
        grave = self.crowded, self.overhanging, self.stray, self.bad_turns
        return *grave, self.covers, self.tight_turns, self.sparse


def holds(layout: Layout, most_pages: int | None, off_paper: int = 0) -> bool:
    """Whether a layout keeps to its pages, with staves off the paper on at most so many."""
    within = most_pages is None or layout.page_count <= most_pages
    return within and len(layout.pages_off_paper) <= off_paper


def is_better(new: Faults, old: Faults) -> bool:
    """Whether a casting-off with the `new` faults should replace one with the `old`."""
    if new.off_page > old.off_page or new.idle_breaks > old.idle_breaks:
        return False
    if new.graded != old.graded:
        return new.graded < old.graded
    return old.turn_cost - new.turn_cost >= _WORTH_RECASTING and new.pages <= old.pages
