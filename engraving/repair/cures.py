"""What a cure that changes the layout is given, and what it gives back."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, TypeAlias

from castoff.engraving.casting.faults import holds
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.layout import Layout
from castoff.engraving.plan import Plan
from castoff.engraving.proof.findings import Evidence, Finding
from castoff.engraving.score.edits import Casting, Slot


class Terms(NamedTuple):
    """What every cure must keep to."""

    most_pages: int
    # The breaks and locks that were set through castoff, which only an error may cost.
    held: tuple[Casting, ...] = ()
    # The slots of everything that was.
    chosen: frozenset[Slot] = frozenset()

    def fit(self, layout: Layout, before: Layout) -> bool:
        """Whether a layout keeps to the pages, and is no further off the paper than it was."""
        return holds(layout, self.most_pages, len(before.pages_off_paper))

    def allows(self, slot: Slot, findings: Sequence[Finding]) -> bool:
        """Whether a value may be changed to cure these findings."""
        return slot not in self.chosen or any(f.severity == "error" for f in findings)


# Offers drafts that may be laid out otherwise. Only the first is tried.
Redraft: TypeAlias = Callable[[Evidence, Sequence[Finding], Terms], Plan[list[Draft]]]


# A vital cure comes first, and is kept whatever other faults it brings. A last resort comes after
# the marks have been moved, and must leave them where they are.
Stage: TypeAlias = Literal["vital", "layout", "last resort"]


class Cure(NamedTuple):
    """One way to change the layout. The kinds of finding that share it are cured together."""

    redraft: Redraft
    # Which of their findings it is for. None stands for all.
    serves: Callable[[Finding], bool] | None = None
    # It has already had the engine confirm its gain, and weighed that against what it costs.
    judged: bool = False
    stage: Stage = "layout"
