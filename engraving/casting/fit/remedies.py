"""What a fit may do to a draft, and how far.

A player wants large notes, so the staff shrinks last. The remedies, mildest first:

    tighten   close up the space between staves and systems
    reflow    take out the line breaks, page breaks and locks that were not meant
    density   pack the notes closer
    spatium   shrink the staff
"""

from dataclasses import dataclass, field

from castoff.engraving.casting import meant
from castoff.engraving.casting.meant import Keeping
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.score.edits import Slot
from castoff.engraving.style.profiles import default_profile

TIGHT = {"minSystemDistance": 7.5, "staffDistance": 5, "akkoladeDistance": 5}
# In sp: how much further apart systems stay than their staves, for the eye to tell the two.
APART = 2.5
# In sp: systems take up the room that is left on a page, until they are this far apart.
ROOMY = 15.0
# In sp. Fuller lines set words at their least distance, and MuseScore's own runs them together.
WORDS_APART = 0.6
DENSITIES = (1.05, 1.1, 1.15, 1.2)
FLOOR_MM = 1.0
FLOOR_SHARE = 0.8


@dataclass(frozen=True)
class FitLimits:
    """The page count to reach, and what may be done to reach it."""

    pages: int
    tighten: bool = True
    reflow: bool = True
    min_spatium: float | None = None
    max_spatium: float | None = None
    keeping: Keeping = field(default_factory=Keeping)
    # The slots of the edits that a person chose. Their breaks and locks go last.
    by_hand: frozenset[Slot] = frozenset()


@dataclass(frozen=True)
class Remedies:
    """One choice of how far each remedy goes."""

    spatium: float
    tighten: bool = False
    reflow: bool = False
    density: float = 1.0
    # Spreading lets staves come closer than `tighten` puts them. This keeps that.
    close_staves: bool = False


def _tightened(draft: Draft, *, close_staves: bool) -> dict[str, float]:
    values = {key: min(draft.number(key), most) for key, most in TIGHT.items()}
    inside = ("staffDistance", "akkoladeDistance")
    for key in inside if close_staves else ():
        values[key] = min(values[key], draft.number("minStaffSpread"))
    staves = max(values[key] for key in inside)
    if draft.outline.staff_count == 1:
        staves = min(staves, TIGHT["staffDistance"] - APART)
    values["minSystemDistance"] = min(max(values["minSystemDistance"], staves + 1), staves + APART)
    values["maxSystemDistance"] = max(draft.number("maxSystemDistance"), ROOMY)
    return values | {"enableVerticalSpread": False}


def remedied(draft: Draft, remedies: Remedies, keeping: Keeping | None = None) -> Draft:
    """Apply remedies to a draft."""
    values: dict[str, float] = {"spatium": remedies.spatium}
    if remedies.tighten:
        values |= _tightened(draft, close_staves=remedies.close_staves)
    if remedies.density != 1:
        values["spacingDensity"] = draft.number("spacingDensity") * remedies.density
    if draft.music.has_lyrics and (remedies.reflow or remedies.spatium != draft.spatium):
        values["lyricsMinDistance"] = max(draft.number("lyricsMinDistance"), WORDS_APART)
    styled = draft.styled(**values)
    return meant.freed(styled, keeping or Keeping()) if remedies.reflow else styled


def spatium_range(draft: Draft, limits: FitLimits) -> tuple[float, float]:
    """Give the least and the greatest staff space that a fit may use, in mm."""
    own, floor, ceiling = draft.spatium, limits.min_spatium, limits.max_spatium
    if floor is not None and ceiling is not None and floor > ceiling:
        raise InvalidArgument(f"min_spatium_mm ({floor:g}) is over max_spatium_mm ({ceiling:g}).")
    if floor is None and draft.document.is_part:
        floor = min(default_profile(draft).min_staff_mm / 4, own)
    elif floor is None:
        floor = min(FLOOR_MM, FLOOR_SHARE * own)
    ceiling = max(own, floor) if ceiling is None else ceiling
    return min(floor, ceiling), ceiling
