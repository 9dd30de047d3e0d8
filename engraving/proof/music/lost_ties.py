"""Finds a note that is struck again, where its doublings, its chord or its repetition hold it."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from castoff.engraving.music.catalogue import WINDS
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Instrument
from castoff.engraving.music.strokes import Stroke
from castoff.engraving.music.tremolos import has_tremolo
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.levels import SEVERAL
from castoff.engraving.proof.music.remarks import Remark, at_a_place, bars, names

# Singers repeat a note for a syllable, and keyboards and drums because it has died away.
_SUSTAINING = (*WINDS, "strings")
# So many notes after the two make it the same passage.
_THE_SAME_FIGURE = 4

_Pair = tuple[Instrument, Stroke, Stroke]
# Two notes with no tie, and why there should be one.
_Lost = tuple[_Pair, str]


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


def _of_a_line(lines: Sequence[list[_Pair]]) -> Iterator[_Lost]:
    for pairs in lines:
        holding = [pair for pair in pairs if not pair[2].struck]
        striking = [pair for pair in pairs if pair[2].struck]
        if len(striking) == 1 and holding[1:]:
            # Strings often repeat what the winds hold.
            fellows = [each for each, _, _ in holding if each.family == striking[0][0].family]
            if fellows[1:] and not _is_explained(striking[0], holding[0][2]):
                others = names(each for each, _, _ in holding)
                yield striking[0], f"as it is in {others}, who have the same line"


def _of_a_chord(lines: Sequence[list[_Pair]]) -> Iterator[_Lost]:
    """Find the one wind player who strikes again in a chord that their partner and others hold."""
    chords: dict[Hashable, list[_Pair]] = defaultdict(list)
    for pair in (pair for pairs in lines for pair in pairs if pair[0].family in WINDS):
        chords[pair[1].start, pair[2].start, pair[2].end].append(pair)
    for pairs in chords.values():
        holding = [pair for pair in pairs if not pair[2].struck]
        striking = [pair for pair in pairs if pair[2].struck]
        if len(striking) == 1 and len(holding) >= SEVERAL:
            partner = any(each.type is striking[0][0].type for each, _, _ in holding)
            if partner and not _is_explained(striking[0], holding[0][2]):
                yield striking[0], f"where {names(each for each, _, _ in holding)} hold the chord"


def _lost_by_one(copy: Copy) -> Iterator[Remark]:
    """Report a player's lost ties in neighbouring bars as one."""
    found: dict[Instrument, dict[Position, tuple[Stroke, str]]] = defaultdict(dict)
    lines = list(_pairs(copy))
    for (instrument, first, _), why in (*_of_a_line(lines), *_of_a_chord(lines)):
        found[instrument].setdefault(first.position, (first, why))
    for instrument, own in found.items():
        runs: list[list[Position]] = []
        for here in sorted(own):
            if not runs or here.measure > runs[-1][-1].measure + 1:
                runs.append([])
            runs[-1].append(here)
        for here, *more in runs:
            first, why = own[here]
            said = (
                f"{first.notes[0].written.name} on beat {copy.music.beat(here):g} is not tied to "
                f"the next note, {why}. Is a tie missing?"
            )
            if more:
                said += f" So it is with {len(more)} more, up to {bars(copy.music, more[-1][0])}."
            yield at_a_place(copy.music, "bad_tie", "warning", instrument, here, said, None, "lost")


def _figures(copy: Copy) -> Iterator[list[_Pair]]:
    """Group the places where a player has the same two notes of one pitch, and the same next."""
    found: dict[Hashable, list[_Pair]] = defaultdict(list)
    for instrument, own in copy.players.items():
        strokes = own.strokes if instrument.family in _SUSTAINING else []
        for at, (first, second) in enumerate(pairwise(strokes)):
            pitches = [note.sounding.midi for note in first.notes]
            again = pitches == [note.sounding.midi for note in second.notes]
            if pitches and again and first.struck and first.end == second.start:
                shape = [
                    (s.start - first.start, s.end - s.start, *(n.sounding.midi for n in s.notes))
                    for s in strokes[at : at + 2 + _THE_SAME_FIGURE]
                ]
                place = copy.movement(first.measure), first.chord.at
                found[instrument, place, *shape].append((instrument, first, second))
    yield from found.values()


def _lost_by_all(copy: Copy) -> Iterator[Remark]:
    striking: dict[tuple[Position, int], list[Instrument]] = defaultdict(list)
    for pairs in _figures(copy):
        held = [pair for pair in pairs if not pair[2].struck]
        struck = [pair for pair in pairs if pair[2].struck]
        if held and len(struck) == 1 and not _is_explained(struck[0], held[0][2]):
            for _, tied, _ in held:
                striking[struck[0][1].position, tied.measure].append(struck[0][0])
    told = set[Position]()
    for (here, model), (first, *others) in striking.items():
        if len(others) + 1 >= SEVERAL and here not in told:
            told.add(here)
            said = (
                f"the note on beat {copy.music.beat(here):g} is not tied to the next, as it is in "
                f"the same passage in {bars(copy.music, model)}. Is a tie missing? The same goes "
                f"for {names(others)}."
            )
            remark = at_a_place(copy.music, "bad_tie", "warning", first, here, said, None, "lost")
            yield replace(remark, others=tuple(others))


def lost_ties(copy: Copy) -> Iterator[Remark]:
    """Report each tie that one player of a line lacks, or that several have only another time."""
    yield from _lost_by_one(copy)
    yield from _lost_by_all(copy)
