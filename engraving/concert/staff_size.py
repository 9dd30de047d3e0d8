"""Shrinks a full score's staves until each system fits its page, and the first its title's."""

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.ends import is_cast_off
from castoff.engraving.geometry import page_geometry
from castoff.engraving.plan import LayOut, Plan, ask
from castoff.engraving.proof.page.mark_checks import SLACK
from castoff.engraving.style.papers import SMALLEST_SPATIUM
from castoff.engraving.style.profiles import choose_profile
from castoff.engraving.turns.covers import covers

_SHRINKINGS, _TO_SPARE = 3, 0.97
# Each try for the first page takes this share off, so that the staves stay as large as they can.
_STEP, _TRIES = 0.94, 4


def _overrun(draft: Draft) -> Plan[float]:
    """Give the largest share of a page's room that is taken by a system too tall to stand alone."""
    layout, shares = (yield from ask(LayOut(draft, fresh=False))), [0.0]
    for system in layout.systems:
        room = page_geometry(draft, system.page).printable
        if system.bottom > room.bottom + SLACK and system is layout.on_page(system.page)[0]:
            shares.append((system.bottom - room.top) / room.height)
    return max(shares)


def _title_stands_alone(draft: Draft) -> Plan[bool]:
    layout = yield from ask(LayOut(draft, fresh=False))
    return layout.systems[0].page == 2 and not covers(draft)


def _under_its_title(draft: Draft) -> Plan[Draft]:
    """Bring the first system back onto the title's page, if it can be read at that size."""
    if not (yield from _title_stands_alone(draft)):
        return draft
    least = choose_profile(draft, None).min_staff_mm / 4
    sizes = (round(draft.spatium * _STEP**steps, 3) for steps in range(1, _TRIES + 1))
    for smaller in (draft.styled(spatium=size) for size in sizes if size >= least):
        if not (yield from _title_stands_alone(smaller)) and not (yield from _overrun(smaller)):
            return smaller
    return draft


def within_the_paper(draft: Draft) -> Plan[Draft | None]:
    """Shrink a staff until the tallest system fits a page. None if that would be too small."""
    cast_off = is_cast_off(draft)
    for shrunk in range(_SHRINKINGS + 1):
        if not (share := (yield from _overrun(draft))):
            # Lines that were set for this size are worth more than a page.
            return draft if cast_off and not shrunk else (yield from _under_its_title(draft))
        if draft.spatium <= SMALLEST_SPATIUM:
            break
        spatium = round(draft.spatium * _TO_SPARE / share, 3)
        draft = draft.styled(spatium=max(spatium, SMALLEST_SPATIUM))
    return None
