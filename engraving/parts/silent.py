"""Finds the movements in which a part's player is silent."""

from collections.abc import Iterator
from itertools import pairwise

from castoff.engraving.form import silence
from castoff.engraving.score.draft import Draft
from castoff.engraving.score.ends import section_ends
from castoff.engraving.score.part_edits import AddTacet
from castoff.engraving.score.player.ensemble import players_in
from castoff.engraving.score.player.playing import activity_of

__all__ = ["tacets"]


def tacets(part: Draft) -> Iterator[AddTacet]:
    """Yield a tacet for each movement that others play and this player does not."""
    assert part.document.full_score is not None
    plays, cued = activity_of(part.document)
    for before, last in pairwise([0, *sorted(section_ends(part) | {part.measure_count})]):
        measures = range(before + 1, last + 1)
        if len(measures) < 2 or not (plays | cued).isdisjoint(measures):
            continue
        bars = silence.timing(part).bars[before:last]
        # A trio's "D.C." leads back to music that the player has, and must be seen.
        leads_back = before and any(b.jump for b in bars) and not any(b.labels for b in bars)
        others = players_in(part.document.full_score)
        if not leads_back and any(each.leading(before + 1, last) for each in others):
            yield AddTacet(before + 1, last)
