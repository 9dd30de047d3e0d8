"""Finds the movements in which a part's player is silent."""

from collections.abc import Iterator
from itertools import pairwise

from castoff.engraving.form import silence
from castoff.engraving.score.draft import Draft
from castoff.engraving.score.ends import section_ends
from castoff.engraving.score.part_edits import AddTacet
from castoff.engraving.score.player.ensemble import players_in
from castoff.engraving.score.player.playing import activity_of
from castoff.engraving.score.roster import held_by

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
        everyone = players_in(part.document.full_score)
        # So must a narrator's lines, or a call for another instrument.
        staves = [stave for at in held_by(part.document) for stave in everyone[at].staves]
        said = {word for s in staves for m in measures for word in s.words.get(m, "").split()}
        told = any(word.strip(".()").casefold() != "tacet" for word in said)
        if not (leads_back or told) and any(each.leading(before + 1, last) for each in everyone):
            yield AddTacet(before + 1, last)
