"""One nudge on its way to being confirmed, over a few drawings of its page."""

from collections.abc import Sequence

from msgspec.structs import replace

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.ink.sheet import Sheet
from castoff.engraving.placing.landing import Landing
from castoff.engraving.placing.offsets import Hold
from castoff.engraving.repair.nudge import Nudge
from castoff.engraving.score.edits import Edit

MOST_CORRECTIONS = 2
# In sp. A nudge that works and lands this near is not worth another drawing, and automatic
# placement may push one that is left to it a little further.
NEAR_ENOUGH, _PUSHED = 0.12, 0.35
# Horizontal spacing depends on these, and they should follow their notes if it changes.
_SPACED = ("LYRICS", "HARMONY")


class Trial:
    """A nudge that is being tried. `edits` is what to draw next.

    A pinned mark lands where its offset says, so one drawing shows the offset that it needs. A mark
    that moves outward is then drawn without the pin, and if it stays there it goes on making way
    for whatever its author writes next.
    """

    def __init__(self, draft: Draft, nudge: Nudge, sheet: Sheet) -> None:
        """`sheet` is the page as it stands before the nudge."""
        self.nudge = nudge
        self.edits: Sequence[Edit] = nudge.edits(draft)
        self._landing = Landing(draft, nudge.aims, MOST_CORRECTIONS, NEAR_ENOUGH, _SPACED)
        self._may_unpin = nudge.aimed and all(
            aim.hold == Hold.PINNED
            and aim.mark.type != "FINGERING"
            and aim.dy * (-1 if sheet.is_over(aim.mark) else 1) >= 0
            for aim in nudge.aims
        )
        self._unpinned = False

    def correct(self, sheet: Sheet) -> bool:
        """Take in a drawing of `edits`. True if they were changed, to be drawn again."""
        if self._unpinned:
            misses = (aim.miss(sheet.marks[aim.mark.id]) for aim in self.nudge.aims)
            return any(max(map(abs, miss)) > _PUSHED for miss in misses) and self.pin()
        if again := self.nudge.aimed and self._landing.correct(sheet.marks):
            self.edits = self._landing.edits
        if self._may_unpin:
            self.edits = [replace(edit, min_distance=None) for edit in self._landing.edits]
            self._may_unpin, self._unpinned = False, True
        return again or self._unpinned

    def pin(self) -> bool:
        """Go back to the pinned edits. True if they were being tried without the pin."""
        unpinned, self._unpinned = self._unpinned, False
        if unpinned:
            self.edits = self._landing.edits
        return unpinned
