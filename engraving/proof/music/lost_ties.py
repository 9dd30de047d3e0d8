"""Finds a note that one player strikes again, where all who double the line hold it."""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from castoff.engraving.music.catalogue import WINDS
from castoff.engraving.music.reading import Instrument
from castoff.engraving.music.strokes import Stroke
from castoff.engraving.music.tremolos import has_tremolo
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.remarks import Remark, at_a_place, names

# Singers repeat a note for a syllable, and keyboards and drums because it has died away.
_SUSTAINING = (*WINDS, "strings")

_Pair = tuple[Instrument, Stroke, Stroke]


def _pairs(copy: Copy) -> Iterator[list[_Pair]]:
    """Group the players who come from one note, or a rest, to the same two notes of one pitch."""
    found: dict[Hashable, list[_Pair]] = defaultdict(list)
    for instrument, own in copy.players.items():
        strokes = own.strokes if instrument.family in _SUSTAINING else []
        for before, first, second in zip([None, *strokes], strokes, strokes[1:], strict=False):
            pitch = [note.sounding.midi for note in first.notes]
            again = pitch == [note.sounding.midi for note in second.notes]
            if len(pitch) == 1 and again and first.struck and first.end == second.start:
                lead = before.notes[-1:] if before and before.end == first.start else ()
                way = tuple(note.sounding.midi % 12 for note in (*lead, *first.notes))
                found[way, first.start, second.start, second.end].append(
                    (instrument, first, second)
                )
    yield from found.values()


def _is_explained(pair: _Pair, held: Stroke) -> bool:
    """Whether the second note has a sign or a grace note of its own, or something joins the two."""
    instrument, first, second = pair
    beside = (chord for staff in instrument.audible for chord in staff.played(second.measure))
    graced = any(chord.grace and chord.at == second.chord.at for chord in beside)
    marked = has_tremolo(first.chord) or len(second.chord.signs) > len(held.chord.signs)
    # A slur between two notes of one pitch looks like a tie, and is played as one.
    slurred = any(first.position.plus(reach) == second.position for reach in first.chord.slurs)
    return graced or marked or slurred or first.notes[0].tie is not None


def lost_ties(copy: Copy) -> Iterator[Remark]:
    """Report each tie that all the others of a line have, and one player lacks."""
    for pairs in _pairs(copy):
        holding = [pair for pair in pairs if not pair[2].struck]
        striking = [pair for pair in pairs if pair[2].struck]
        if len(striking) != 1 or not holding[1:]:
            continue
        instrument, first, _ = striking[0]
        # Strings often repeat what the winds hold.
        fellows = [each for each, _, _ in holding if each.family == instrument.family]
        if fellows[1:] and not _is_explained(striking[0], holding[0][2]):
            said = (
                f"{first.notes[0].written.name} on beat {copy.music.beat(first.position):g} is not "
                f"tied to the next note, as it is in {names(each for each, _, _ in holding)}, who "
                "have the same line. Is a tie missing?"
            )
            here = first.position
            yield at_a_place(copy.music, "bad_tie", "warning", instrument, here, said, None, "lost")
