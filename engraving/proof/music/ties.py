"""Finds ties that lead to another pitch, over other notes, or to nothing."""

from collections.abc import Iterator

from castoff.engraving.music.notes import Note
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Instrument
from castoff.engraving.music.strokes import Stroke
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.remarks import Remark, at_a_place

# On these a note rings on while others are played, and a tie into nothing says to let it.
_RINGING = ("keyboard", "plucked", "percussion")


def _over_other_notes(
    copy: Copy, instrument: Instrument, stroke: Stroke, note: Note, time: int
) -> Remark | None:
    """Report a tie whose own voice has other notes before the `time` at which it ends."""
    between = copy.players[instrument].between(stroke.end - 2, time - 2)
    own = [each for each in between if each.chord.voice == stroke.chord.voice and each.notes]
    if instrument.family in _RINGING or not own:
        return None
    said = (
        f"the tie from {note.written.name} passes over {own[0].notes[-1].written.name}. Is it "
        "meant for a slur, or is a note wrong?"
    )
    return at_a_place(copy.music, "bad_tie", "warning", instrument, stroke.position, said)


def _fault(copy: Copy, instrument: Instrument, stroke: Stroke, note: Note) -> Remark | None:
    assert note.tie is not None
    time = copy.strokes.time(
        Position(stroke.measure + note.tie.measure, stroke.chord.at + note.tie.at)
    )
    # Times in tuplets are rounded.
    strokes = copy.players[instrument].between(time - 2, time + 3)
    there = [n for each in strokes if each is not stroke for n in each.chord.notes]
    if any(note.sounding.midi == n.sounding.midi or note.written == n.written for n in there):
        return _over_other_notes(copy, instrument, stroke, note, time)
    target = stroke.measure + note.tie.measure
    # It may end on a grace note, or on a small one that is taken for a cue.
    measures = (m for staff in instrument.staves for m in staff.measures[target - 1 : target])
    unplayed = (event for each in measures for event in each.events if event.grace or event.small)
    if any(n.tied_over and n.sounding == note.sounding for e in unplayed for n in e.notes):
        return None
    if tied := [each for each in there if each.tied_over]:
        other = min(tied, key=lambda each: abs(each.sounding.midi - note.sounding.midi))
        said = (
            f"{note.written.name} is tied to {other.written.name}. Is one of them wrong, or is the "
            "tie meant for a slur?"
        )
        return at_a_place(copy.music, "bad_tie", "error", instrument, stroke.position, said)
    if instrument.family in _RINGING:
        return None
    said = f"the tie from {note.written.name} leads to no such note. Is a note missing?"
    return at_a_place(copy.music, "bad_tie", "warning", instrument, stroke.position, said)


def bad_tie(copy: Copy) -> Iterator[Remark]:
    """Report each chord with a tie that does not end on its own pitch."""
    for instrument in copy.players:
        for staff in instrument.audible:
            for stroke in copy.strokes.on[staff].strokes:
                tied = [note for note in stroke.notes if note.tie]
                # A repeat sign has its model's notes, but not the note that they are tied to.
                if tied and not any(
                    m.model for m in staff.measures[stroke.measure - 1 : stroke.measure + 1]
                ):
                    faults = (_fault(copy, instrument, stroke, note) for note in tied)
                    yield from [fault for fault in faults if fault][:1]
