"""Finds a timpani note that none of the drums is tuned to."""

from collections import Counter
from collections.abc import Iterator

from castoff.engraving.music.pitch import letter_of
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.remarks import Remark, at_a_place

# So many notes on so few pitches are for drums that are never retuned.
_MANY_NOTES, _FEW_DRUMS = 40, 3
_A_SLIP = 2  # notes


def untuned_notes(copy: Copy) -> Iterator[Remark]:
    """Report a pitch that a movement has once or twice, beside its two or three others."""
    for who, own in copy.players.items():
        for span in copy.draft.movements if who.type and who.type.kin == "timpani" else ():
            strokes = [each for each in copy.strokes.in_measures(own, *span) if each.notes]
            counts = Counter(each.notes[0].sounding.tpc for each in strokes)
            usual = [tpc for tpc, count in counts.items() if count > _A_SLIP]
            if len(strokes) < _MANY_NOTES or len(usual) > _FEW_DRUMS:
                continue
            for stroke in (each for each in strokes if each.notes[0].sounding.tpc not in usual):
                said = (
                    f"{stroke.notes[0].written.name}, where the drums have only "
                    f"{', '.join(map(letter_of, usual))} in this movement. Is it a slip?"
                )
                yield at_a_place(copy.music, "odd_note", "warning", who, stroke.position, said)
