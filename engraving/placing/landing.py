"""The one way that a move is confirmed: guess its offsets, draw, and correct by the miss."""

import math
from collections.abc import Collection, Mapping, Sequence

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.ink.marks import Mark
from castoff.engraving.placing.offsets import TOLERANCE, Aim


class Landing:
    """Some marks on their way to where they were aimed. `edits` is what to draw next.

    Whoever drives it does the drawing, so that one drawing can serve many landings.
    """

    def __init__(
        self,
        draft: Draft,
        aims: Sequence[Aim],
        corrections: int,
        tolerance: float = TOLERANCE,
        drifting: Collection[str] = (),
    ) -> None:
        """Marks of the `drifting` types may follow their notes sideways."""
        self.edits = [aim.guess(draft) for aim in aims]
        # False once a correction has brought the marks no nearer, as when MuseScore pushes back.
        self.helped = True
        self._draft, self._aims, self._left = draft, aims, corrections
        self._tolerance, self._drifting = tolerance, drifting
        self._miss = math.inf

    def correct(self, drawn: Mapping[str, Mark]) -> bool:
        """Take in where `edits` put the marks. True if they were corrected, to be drawn again."""
        pairs = [
            (aim, drawn[aim.mark.id], aim.mark.type not in self._drifting) for aim in self._aims
        ]
        misses = [(aim.miss(mark), across) for aim, mark, across in pairs]
        miss = max(max(abs(dx) * across, abs(dy)) for (dx, dy), across in misses)
        landed = miss <= self._tolerance
        self.helped, self._miss = landed or miss <= self._miss - TOLERANCE, miss
        if landed or not self.helped or not self._left:
            return False
        self._left -= 1
        tried = self._draft.edited(self.edits)
        self.edits = [aim.correction(tried, mark, across=across) for aim, mark, across in pairs]
        return True
