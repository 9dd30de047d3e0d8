"""Where a full score's measures and staves are on its pages, to picture a place in its music."""

from collections.abc import Sequence

import msgspec

from castoff.engraving.geometry import Rect
from castoff.engraving.layout import Layout
from castoff.engraving.proof.findings import Evidence, area_of_measure, around_area
from castoff.engraving.proof.page.views import Highlight, View


class Places(msgspec.Struct, frozen=True):
    """It is stored."""

    layout: Layout
    spatium: float
    # The top and bottom of each staff that is drawn, by its system's first measure and its number.
    staves: dict[int, dict[int, tuple[float, float]]]

    @classmethod
    def of(cls, evidence: Evidence) -> "Places":
        staves: dict[int, dict[int, tuple[float, float]]] = {}
        for staff in (staff for sheet in evidence.sheets for staff in sheet.staves):
            staves.setdefault(staff.system.first, {})[staff.number] = (
                staff.rect.top,
                staff.rect.bottom,
            )
        return cls(evidence.layout, evidence.draft.spatium, staves)

    def view(self, first: int, last: int | None, staves: Sequence[int]) -> View:
        """Choose a picture of some measures, on these staves or else on all."""
        system, area = self.layout.system_of(first), area_of_measure(self.layout, first, last)
        drawn = self.staves.get(system.first, {})
        if edges := [edge for staff in staves for edge in drawn.get(staff, ())]:
            area = Rect(area.left, min(edges), area.right, max(edges))
        return View(system.page, around_area(area), (Highlight(area, ""),))
