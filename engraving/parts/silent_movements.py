"""Finds the movements in which a part's player is silent."""

from collections.abc import Iterator
from itertools import pairwise

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.music.reading import music_of
from castoff.engraving.music.signs import OWN_WORDS
from castoff.engraving.music.silence import activity_of
from castoff.engraving.score.part_edits import AddTacet
from castoff.engraving.score.roster import held_by


def tacets(part: Draft) -> Iterator[AddTacet]:
    """Yield a tacet for each movement that others play and this player does not."""
    assert part.document.full_score is not None
    plays, cued = activity_of(part.music)
    everyone = music_of(part.document.full_score).instruments
    for before, last in pairwise([0, *sorted(part.section_ends | {part.measure_count})]):
        measures = range(before + 1, last + 1)
        if len(measures) < 2 or not (plays | cued).isdisjoint(measures):
            continue
        bars = [part.music.bars[m] for m in measures]
        # A trio's "D.C." leads back to music that the player has, and must be seen.
        leads_back = before and any(b.jump for b in bars) and not any(b.labels for b in bars)
        # So must a narrator's lines, or a call for another instrument.
        staves = [staff for at in held_by(part.document) for staff in everyone[at - 1].audible]
        said = (sign for staff in staves for sign in staff.signs if sign.tag in OWN_WORDS)
        told = any(sign.measure in measures and sign.tokens - {"tacet"} for sign in said)
        if not (leads_back or told) and any(each.leading(before + 1, last) for each in everyone):
            yield AddTacet(before + 1, last)
