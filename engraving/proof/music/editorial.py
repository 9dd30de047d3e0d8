"""Finds what an editor or a transcriber noted on a staff, and so prints in a player's part."""

from collections.abc import Iterator

from castoff.engraving.music.catalogue import WINDS
from castoff.engraving.music.editors_notes import editors_notes, last_key_in, note_in_name
from castoff.engraving.music.pitch import C, letter_of
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Instrument
from castoff.engraving.music.signs import Sign
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.remarks import Remark
from castoff.engraving.proof.music.stray_dynamics import stray
from castoff.engraving.proof.music.transpositions import may_mean

_QUOTED = 60


def _remark(copy: Copy, instrument: Instrument, sign: Sign) -> Remark:
    own, time = copy.players[instrument], copy.strokes.time(sign.position)
    said, sure = f"{sign.text[:_QUOTED]!r} reads as an editor's note, and prints in the part.", True
    key = last_key_in(sign.text) if instrument.family in WINDS else None
    if key is not None and (entry := own.next_from(time)):
        written = C + instrument.held.at(entry.position).transposition.fifths
        if written not in may_mean(key):
            said += (
                f" The notes after it are written in {letter_of(written)}, so a player who changes "
                f"to {letter_of(key)} is in the wrong key."
            )
        # At the head of a movement, "orig. in D" is what a transposed part should say.
        start = copy.strokes.time(Position(copy.movement(sign.measure)[0]))
        sure = bool(own.between(start, time)) or any(each.announces for each in sign.directions)
    return stray(copy, sign, sure, f"{said} Does the player need it? The fix hides it.", "editor")


def _in_a_name(instrument: Instrument) -> Iterator[Remark]:
    """A librarian may well want "(orig. in D)" at the head of a part, so this is only a note."""
    if aside := note_in_name(instrument.name.plain):
        said = (
            f"The name {instrument.name.plain[:_QUOTED]!r} holds an editor's note, which will head "
            "its part. Does the player need it? If not, rename the part with parts_edit."
        )
        yield Remark("stray_mark", "note", said, instrument=instrument, subject=aside)


def printed_notes(copy: Copy) -> Iterator[Remark]:
    """Report each text that speaks of the source, and tells the player nothing to do."""
    for instrument in copy.players:
        yield from _in_a_name(instrument)
        for staff in instrument.audible:
            yield from (_remark(copy, instrument, sign) for sign in editors_notes(staff))
