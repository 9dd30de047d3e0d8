"""Finds the movements in which a part's player is silent."""

from collections.abc import Iterator
from itertools import pairwise

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.music.reading import Music, music_of
from castoff.engraving.music.shared_signs import SharedSigns
from castoff.engraving.music.sharing import sharing_of
from castoff.engraving.music.signs import OWN_WORDS, Sign
from castoff.engraving.music.silence import activity_of, running_on
from castoff.engraving.parts.lineup import recipe_of
from castoff.engraving.score.part_edits import AddTacet


def _own_words(part: Draft, whole: Music) -> list[Sign]:
    """List what the score says to a part's player, and not to the other one of a shared staff."""
    recipe = recipe_of(part)
    staves = [staff for at in recipe.instruments for staff in whole.instruments[at - 1].audible]
    said = [sign for staff in staves for sign in staff.signs if sign.tag in OWN_WORDS]
    if recipe.player is None or not staves:
        return said
    sharing = sharing_of(whole, recipe.instruments[0], recipe.who_plays)
    theirs = SharedSigns(staves[0], sharing).shown[recipe.player]
    return [sign for sign in said if sign in theirs]


def tacets(part: Draft) -> Iterator[AddTacet]:
    """Yield a tacet for each movement that others play and this player does not."""
    assert part.document.full_score is not None
    plays, cued = activity_of(part.music)
    whole = music_of(part.document.full_score)
    everyone = whole.instruments
    ends = sorted(part.section_ends | {part.measure_count})
    going_on = running_on(whole, whole.movements())
    # A player must count such a movement, to be ready for the next.
    counted = {a for a, b in pairwise(ends) if a in going_on and any(a < m <= b for m in plays)}
    for before, last in pairwise([0, *ends]):
        measures = range(before + 1, last + 1)
        if len(measures) < 2 or last in counted or not (plays | cued).isdisjoint(measures):
            continue
        bars = [part.music.bars[m] for m in measures]
        # A trio's "D.C." leads back to music that the player has, if only in another file.
        leads_back = any(b.jump for b in bars) and not any(b.labels for b in bars)
        # A narrator's lines, or a call for another instrument, must be seen too.
        said = _own_words(part, whole)
        told = any(sign.measure in measures and sign.tokens - {"tacet"} for sign in said)
        if not (leads_back or told) and any(each.leading(before + 1, last) for each in everyone):
            yield AddTacet(before + 1, last)
