"""Widens each multimeasure rest that is too short for the tempo over it.

MuseScore spaces a rest without regard to its words, so the next tempo is stacked on them, or runs
off the paper. Once the lines are cast off there is seldom room to mend that.
"""

import re
from collections.abc import Iterator
from fractions import Fraction

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.music.senses import is_a_tempo
from castoff.engraving.music.signs import Sign
from castoff.engraving.music.silence import activity_of
from castoff.engraving.score.edits import SetStretch
from castoff.engraving.score.part_edits import AddCue, AddTacet
from castoff.engraving.score.placement import room_for
from castoff.engraving.style.typefaces import ems_of

# In sp: the size of a tempo's letters, and the white after its words.
_AN_EM, _AFTER = 2.6, 3.0
# A rest grows by a beat for each measure after its second, up to so many.
_MOST_BEATS = 8
# MuseScore's limit.
_MOST_STRETCH = 10.0
_A_SYMBOL = re.compile(r"met[A-Z]\w+")


def _is_a_tempo(sign: Sign) -> bool:
    typed = sign.tag in ("StaffText", "SystemText") and is_a_tempo(sign.text)
    return typed or sign.tag in ("Tempo", "GradualTempoChange")


def _stretches(part: Draft) -> Iterator[SetStretch]:
    music, edits = part.music, part.edits.values()
    signs = [sign for sign in music.signs if sign.visible]
    tempos = [sign for sign in signs if _is_a_tempo(sign)]
    stops = {sign.measure for sign in signs if sign.tag == "RehearsalMark" or sign in tempos}
    stops |= {end + 1 for end in (*part.section_ends, part.measure_count)}
    plays, cued = activity_of(music)
    spans = (each for each in edits if isinstance(each, AddCue | AddTacet))
    busy = {*plays, *cued, *(m for each in spans for m in range(each.first, each.last + 1))}
    for sign in tempos:
        rest = range(sign.measure, min(stop for stop in stops if stop > sign.measure))
        if len(rest) > 1 and busy.isdisjoint(rest):
            beats, beat = music.staves[0].metre(sign.measure)
            room = room_for(Fraction(beats + min(len(rest) - 2, _MOST_BEATS), beat))
            wanted = ems_of(_A_SYMBOL.sub("M", sign.text)) * _AN_EM + _AFTER
            yield SetStretch(sign.measure, round(min(wanted / room, _MOST_STRETCH), 1))


def with_room_for_tempos(part: Draft) -> Draft:
    """Stretch each rest that lasts from a tempo to the next tempo or letter, to hold its words."""
    if not part.number("createMultiMeasureRests"):
        return part
    wider = (each for each in _stretches(part) if each.value > part.stretch(each.measure))
    return part.edited(sorted(wider, key=lambda each: each.value))
