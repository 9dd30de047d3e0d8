"""Warns when another edit spoils a part's page turns."""

from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.plan import Plan
from castoff.engraving.style.profiles import default_profile
from castoff.engraving.turns.planning import TurnLimits, rated


def spoiled(before: Draft, after: Draft) -> Plan[list[Caution]]:
    """Warn if the reader has to turn pages, and now has more bad turns, or more tight ones."""
    if before.key == after.key or not default_profile(after).turns_pages:
        return []
    old, new = (yield from rated(before, TurnLimits())), (yield from rated(after, TurnLimits()))
    if new.faults <= old.faults:
        return []
    known = {(turn.measure, turn.rating) for turn in old.turns}
    pages = {t.page for t in new.turns if t.rating != "good" and (t.measure, t.rating) not in known}
    return [
        Caution(
            "fell_short",
            f"This spoils the turn after page {words.listing(sorted(pages))}: the player has too "
            "little time. layout_page_turns, with apply and max_extra_pages 0, seeks a better "
            "place.",
        )
    ]
