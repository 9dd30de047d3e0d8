"""One way to repair a finding by moving marks, and the edits that make it."""

from collections.abc import Sequence
from dataclasses import dataclass

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.ink.marks import Mark
from castoff.engraving.ink.sides import BY_NOTES
from castoff.engraving.placing import offsets
from castoff.engraving.placing.offsets import Aim
from castoff.engraving.proof.findings import Finding
from castoff.engraving.repair.constraints import RESTORING
from castoff.engraving.score.edits import BendSlur, Placing, ResetElement, SetOffset, SetSide, Side


@dataclass(frozen=True)
class Freeing(Aim):
    """A move of words that leave automatic placement, and so lose the push that it gave them."""

    # Where they stand, which tells that push and saves a second drawing.
    baseline: float = 0.0

    def guess(self, draft: Draft) -> SetOffset:
        mark, push = self.mark, 0.0
        if mark.staff and offsets.is_autoplaced(draft, mark):
            lines = mark.staff.rect
            anchor = lines.bottom if offsets.hangs_below(draft, mark) else lines.top
            push = self.baseline - anchor - offsets.offset_of(draft, mark)[1]
        return Aim(mark, self.dx, self.dy + push, self.hold).guess(draft)


@dataclass(frozen=True)
class Nudge:
    """Some marks, where they are sent, and what that costs."""

    finding: Finding
    aims: tuple[Aim, ...]
    cost: float
    # Without it the marks are handed back to automatic placement, which moves the staves apart
    # if it must, and they land where it says.
    aimed: bool = True
    # The side that a mark which is handed back is flipped to.
    flip: Side | None = None
    # How far a slur's middle is pulled. It then keeps its ends, and is not handed back.
    bend: tuple[float, float] | None = None
    # Words that are set beside their dynamic are still at its note.
    beside: bool = False

    @property
    def ids(self) -> frozenset[str]:
        return frozenset(aim.mark.id for aim in self.aims)

    @property
    def is_free(self) -> bool:
        """Whether it means to take its marks further than their type may otherwise go."""
        return self.flip is not None or self.beside or is_lost(self.finding)

    @property
    def way(self) -> tuple[object, ...]:
        """The same for two nudges that would fail for the same reason."""
        aim = self.aims[0]
        signs = ((aim.dx > 0) - (aim.dx < 0), (aim.dy > 0) - (aim.dy < 0))
        return (self.finding.key, self.ids, aim.hold, self.aimed, self.flip, self.bend, signs)

    def edits(self, draft: Draft) -> Sequence[Placing]:
        if self.aimed:
            return [aim.guess(draft) for aim in self.aims]
        if self.bend:
            return [BendSlur(a.mark.element.id, *self.bend, a.mark.segment or 0) for a in self.aims]
        if self.flip:
            return [SetSide(aim.mark.element.id, self.flip) for aim in self.aims]
        return [_automatic(draft, aim.mark, lost=self.is_free) for aim in self.aims]


def is_lost(finding: Finding) -> bool:
    """Whether a finding is of a mark that is far from its place, and may go all the way back."""
    return finding.kind in ("off_page", "far_mark") or finding.doubtful


def _automatic(draft: Draft, mark: Mark, *, lost: bool) -> Placing:
    """Make the edit that gives a mark its automatic place and shape, on the side that it is on."""
    near = lost or abs(offsets.astray(draft, mark)) <= RESTORING
    # A reset would also undo the length of a line, and would not undo an earlier edit.
    is_line = mark.segment is not None and mark.type != "SLUR"
    if is_line or not near or offsets.stored_edit(draft, mark):
        return offsets.handed_back(draft, mark, sideways=near)
    outside = mark.staff is not None and mark.staff.distance(mark.rect) > 0
    if outside and mark.type not in BY_NOTES and mark.below != offsets.hangs_below(draft, mark):
        return SetSide(mark.element.id, "below" if mark.below else "above")
    return ResetElement(mark.element.id)
