"""Reads a joined score back against the files that it was made from."""

from collections import Counter
from collections.abc import Iterator, Sequence

from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Music
from castoff.engraving.music.staff import Staff
from castoff.engraving.rewriting.joining import Row

_Notes = Counter[tuple[object, ...]]


def _notes(staff: Staff, measure: int, *, sounding: bool) -> _Notes:
    """List a measure's notes, each with the clef and key that it is read in."""
    found = _Notes()
    for chord in staff.played(measure):
        state = staff.clefs.at(here := Position(measure, chord.at)).written, staff.keys.at(here)
        read = (state[0], state[1].written) if staff.kind == "pitched" else ()
        for note in (each for each in chord.notes if each.visible):
            found[chord.at, chord.length, note.written, sounding and note.sounding, read] += 1
    return found


def _agrees(found: Sequence[Sequence[_Notes]], wanted: Sequence[_Notes]) -> bool:
    """Compare the staves of one instrument, or of the two players that it was split into."""
    if len(found) > 1:  # Both have a unison.
        return {note for staves in found for note in staves[0]} == {*wanted[0]}
    return list(found[0]) == [*wanted, *[_Notes()] * (len(found[0]) - len(wanted))]


def differences(
    joined: Music, movements: Sequence[Music], rows: Sequence[Row]
) -> Iterator[tuple[int, int]]:
    """Yield an instrument and a measure, for the first difference in each of its movements.

    Every note of every file must be there, and none that is not the instrument's own. A staff
    that two sections read is compared as written, since a bass sounds an octave below a cello.
    """
    before = 0
    for at, music in enumerate(movements):
        sources = dict(zip(joined.instruments, (row.sources[at] for row in rows), strict=True))
        kept = {source.position for source in sources.values() if source}
        if len(kept) < len(music.instruments):
            yield 1, before + 1
        for instrument, source in sources.items():
            theirs = music.instruments[source.position - 1].staves if source else ()
            readers, sounding = [instrument], not (source and source.shared)
            if source and source.player is not None:
                readers = [own for own, s in sources.items() if s and s.position == source.position]
            for measure in range(1, len(music.bars) + 1):
                found = [
                    [_notes(staff, before + measure, sounding=sounding) for staff in own.staves]
                    for own in readers
                ]
                if not _agrees(found, [_notes(s, measure, sounding=sounding) for s in theirs]):
                    yield instrument.position, before + measure
                    break
        before += len(music.bars)
