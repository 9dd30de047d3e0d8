"""Finds a barline that is hidden between two whole bars, which then read as one."""

from collections import defaultdict
from collections.abc import Iterator

from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Instrument
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.levels import SEVERAL
from castoff.engraving.proof.music.remarks import Remark, at_a_place, names

# A score that hides more than this does so on purpose, as for chant or a cadenza.
_A_SLIP = 3


def hidden_barlines(copy: Copy) -> Iterator[Remark]:
    """Report each in a score for several players, who count their rests by the barlines."""
    music, hidden = copy.music, defaultdict[int, list[Instrument]](list)
    for instrument in copy.players if len(copy.players) >= SEVERAL else ():
        for sign in (sign for staff in instrument.audible for sign in staff.signs):
            at_its_end = sign.at >= music.lengths[sign.measure - 1]
            if sign.tag == "BarLine" and not sign.visible and at_its_end:
                hidden[sign.measure].append(instrument)
    for measure, owners in hidden.items() if len(hidden) <= _A_SLIP else ():
        both = [m for m in (measure, measure + 1) if m <= copy.movement(measure)[1]]
        if [music.lengths[m - 1] == music.staves[0].metre(m).length for m in both] == [True] * 2:
            said = (
                f"the barline after it is hidden in {names(owners)}, so two bars read as one. Show "
                "it in MuseScore."
            )
            here = Position(measure)
            yield at_a_place(music, "measure_length", "warning", None, here, said, None, "hidden")
