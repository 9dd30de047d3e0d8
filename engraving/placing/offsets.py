"""From a move on the page to the offset that makes it.

A mark is drawn at its anchor, plus its offset, plus whatever automatic placement adds. Only the
offset is in the file, and often not even that. So a first guess is drawn, and corrected by what
it missed.
"""

from dataclasses import dataclass
from enum import Enum

import msgspec

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.ink.marks import Mark
from castoff.engraving.score import xml
from castoff.engraving.score.edits import SetOffset
from castoff.engraving.score.elements import KINDS, Point, Stored
from castoff.engraving.score.placement import SNAPS
from castoff.engraving.style import catalogue

# In sp. Half of what is promised, which leaves room for the rounding of a reply.
TOLERANCE = 0.025
# What MuseScore itself writes for a mark that is dragged into the staff.
NO_DISTANCE = -999.0
USUAL_DISTANCE = 0.5  # What most styles keep clear around a mark.
# In sp. A mark that has moved less has not been seen to.
UNSEEN = 0.1
# A frame's text in one of these styles has its offset in mm, unless it follows the staff's size.
_FRAME_STYLES = {
    "title": "title",
    "subtitle": "subTitle",
    "composer": "composer",
    "poet": "lyricist",
    "lyricist": "lyricist",
    "translator": "translator",
    "instrument_excerpt": "partInstrument",
    "frame": "frame",
}


class Hold(Enum):
    """What automatic placement may do to a mark."""

    AS_IT_IS = "as it is"
    ON = "on"  # pushes it clear of the music
    PINNED = "pinned"  # makes room for it, and lines it up with its neighbours, but never pushes
    OFF = "off"  # ignores it


def in_the_base(draft: Draft, mark: Mark) -> Stored:
    """Give how a mark is placed without any offset edit."""
    return Stored() if draft.is_reset(mark.element.id) else mark.element.placing(mark.segment)


def stored_edit(draft: Draft, mark: Mark) -> SetOffset | None:
    """Find the draft's offset edit for a mark, if it has one."""
    edit = draft.edits.get(SetOffset(mark.element.id, 0, 0, mark.segment).slot)
    return edit if isinstance(edit, SetOffset) else None


def is_autoplaced(draft: Draft, mark: Mark) -> bool:
    """Whether automatic placement is on for a mark."""
    edit = stored_edit(draft, mark)
    if edit and edit.autoplace is not None:
        return edit.autoplace
    return in_the_base(draft, mark).autoplace


def units_per_space(draft: Draft, mark: Mark) -> float:
    """Give how many units of a mark's offset make one sp."""
    style = _FRAME_STYLES.get((mark.element.style or "").lower(), "default")
    in_mm = mark.type == "TEXT" and not draft.number(f"{style}FontSpatiumDependent")
    return draft.spatium if in_mm else 1.0


def offset_of(draft: Draft, mark: Mark) -> Point:
    """Give a mark's offset: edited, the file's, or the style's."""
    if edit := stored_edit(draft, mark):
        return edit.x, edit.y
    return in_the_base(draft, mark).offset or usual_offset(draft, mark)


def usual_offset(draft: Draft, mark: Mark) -> Point:
    """Give the style's offset for a mark.

    It is only likely, as a file need not say which side a mark is on.
    """
    key = f"{mark.element.kind.style}Pos{'Below' if hangs_below(draft, mark) else 'Above'}"
    if mark.type == "TEXT":
        key = f"{_FRAME_STYLES.get((mark.element.style or '').lower())}Offset"
    point = draft.raw_style(key) if key in catalogue.keys() else None  # noqa: SIM118
    if not isinstance(point, dict):
        return 0.0, 0.0
    return xml.number(point.get("x"), 0), xml.number(point.get("y"), 0)


def placed(draft: Draft, mark: Mark, offset: Point, hold: Hold) -> SetOffset:
    """Make the edit that gives a mark this offset and hold."""
    old = stored_edit(draft, mark)
    autoplace, distance = (old.autoplace, old.min_distance) if old else (None, None)
    if hold != Hold.AS_IT_IS:
        on = hold != Hold.OFF
        autoplace = None if on == in_the_base(draft, mark).autoplace else on
        if not on and any(mark.element.kind is KINDS[tag] for tag in SNAPS):
            autoplace = False  # Even if it was off, since that frees it of the marks at its ends.
        distance = NO_DISTANCE if hold == Hold.PINNED else None
    x, y = (round(value, 3) + 0.0 for value in offset)
    return SetOffset(mark.element.id, x, y, mark.segment, autoplace, distance)


def is_placed_by_hand(draft: Draft, mark: Mark) -> bool:
    """Whether someone has moved a mark, or turned its automatic placement off."""
    usual = usual_offset(draft, mark)
    moved = any(abs(a - b) > UNSEEN for a, b in zip(offset_of(draft, mark), usual, strict=True))
    return moved or in_the_base(draft, mark).reshaped or not is_autoplaced(draft, mark)


def astray(draft: Draft, mark: Mark) -> float:
    """Measure how far a mark has been moved to the right of its beat, in sp."""
    moved = offset_of(draft, mark)[0] - usual_offset(draft, mark)[0]
    return moved / units_per_space(draft, mark)


def hangs_below(draft: Draft, mark: Mark) -> bool:
    """Whether a mark hangs from the bottom line, which is the one that its offset leads back to."""
    edit, stored = stored_edit(draft, mark), in_the_base(draft, mark).offset
    y = edit.y if edit else stored[1] if stored else 0.0
    return mark.staff is not None and mark.rect.y - y > mark.staff.rect.y


def handed_back(draft: Draft, mark: Mark, *, sideways: bool = True) -> SetOffset:
    """Make the edit that returns a mark to automatic placement, and `sideways` to its beat."""
    x, y = usual_offset(draft, mark)
    edit = placed(draft, mark, (x if sideways else offset_of(draft, mark)[0], y), Hold.ON)
    return msgspec.structs.replace(edit, min_distance=USUAL_DISTANCE)


def travel(before: Mark, after: Mark) -> tuple[float | None, float]:
    """Measure how far a mark went from its own staff. dx is None if its system has changed."""
    dx, dy = after.rect.left - before.rect.left, after.rect.top - before.rect.top
    if before.staff is None or after.staff is None:
        return dx, dy
    old, new = before.staff, after.staff
    same = (old.system.first, old.system.last) == (new.system.first, new.system.last)
    return dx - new.rect.left + old.rect.left if same else None, dy - new.rect.top + old.rect.top


@dataclass(frozen=True)
class Aim:
    """A move of a mark from where it is drawn."""

    mark: Mark
    dx: float
    dy: float
    hold: Hold = Hold.AS_IT_IS

    def guess(self, draft: Draft) -> SetOffset:
        """Make the edit that would land it if nothing pushed it."""
        (x, y), units = offset_of(draft, self.mark), units_per_space(draft, self.mark)
        return placed(draft, self.mark, (x + self.dx * units, y + self.dy * units), self.hold)

    def miss(self, after: Mark) -> Point:
        """Measure how much further it had to go."""
        dx, dy = travel(self.mark, after)
        return 0.0 if dx is None else self.dx - dx, self.dy - dy

    def hit(self, after: Mark) -> bool:
        """Whether it landed within the tolerance."""
        return max(map(abs, self.miss(after))) <= TOLERANCE

    def correction(self, tried: Draft, after: Mark, *, across: bool = True) -> SetOffset:
        """Make the edit that adds what it missed by."""
        edit, units = stored_edit(tried, self.mark), units_per_space(tried, self.mark)
        assert edit is not None
        dx, dy = (miss * units if abs(miss) > TOLERANCE / 5 else 0 for miss in self.miss(after))
        return msgspec.structs.replace(
            edit, x=round(edit.x + dx * across, 3), y=round(edit.y + dy, 3)
        )
