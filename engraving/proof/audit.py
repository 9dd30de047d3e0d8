"""Reads a part back, as it will be drawn, and compares what it would sound with the score.

This shares nothing with the writers in `rewriting/` but the reading of the music.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from msgspec.structs import replace

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.music.notes import Event, Note
from castoff.engraving.music.pitch import ENHARMONIC, Interval
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Instrument, Music, music_of
from castoff.engraving.music.settings import usual_keys
from castoff.engraving.music.shared_signs import SharedSigns, level_of
from castoff.engraving.music.sharing import sharing_of
from castoff.engraving.music.staff import Staff
from castoff.engraving.music.tracks import spare_tracks
from castoff.engraving.music.versions import version_of
from castoff.engraving.parts.lineup import recipe_of
from castoff.engraving.proof.findings import Fix
from castoff.engraving.proof.music.remarks import Remark
from castoff.engraving.score import outline, xml
from castoff.engraving.score.document import Document
from castoff.engraving.score.edits import ADDED
from castoff.engraving.score.part_edits import AddCue, AddTacet, MadeFrom, among

# By what a cue's label says: the octaves by which it may be written above its sound.
_SHIFTS = {"8va": (-1,), "15ma": (-2,), "sounds higher": (-3, -4)}
_SHIFTS |= {"8vb": (1,), "15mb": (2,), "sounds lower": (3, 4)}
# Each chord that somebody plays, with the notes that they have of it.
_Line = list[tuple[Position, Event, list[Note]]]


class Difference(NamedTuple):
    """One way in which a measure of a part is not the score's."""

    measure: int
    what: str


class _Sound(NamedTuple):
    position: Position
    length: Fraction
    midi: int
    name: str
    tied_on: bool


def _line_of(staff: Staff) -> _Line:
    return [
        (Position(number, chord.at), chord, [note for note in chord.notes if note.visible])
        for number, measure in enumerate(staff.measures, 1)
        for chord in measure.played
    ]


def _sounds(line: _Line) -> Counter[_Sound]:
    """List a line's notes. A tie counts only if its player has the note that it leads to."""
    struck = {(here, note.sounding.midi) for here, _, notes in line for note in notes}
    return Counter(
        _Sound(
            here,
            chord.length,
            note.sounding.midi,
            note.sounding.name,
            note.tie is not None and (here.plus(note.tie), note.sounding.midi) in struck,
        )
        for here, chord, notes in line
        for note in notes
    )


def _notes_differ(wanted: _Line, found: _Line) -> Iterator[Difference]:
    theirs, ours = _sounds(wanted), _sounds(found)
    for extra, what in (
        (theirs - ours, "lacks the score's {}"),
        (ours - theirs, "has a note {} that is not its own"),
    ):
        yield from (Difference(each.position.measure, what.format(each.name)) for each in extra)


def _state(staff: Staff, position: Position) -> dict[str, object]:
    state = staff.state_at(position)
    return {
        "transposition": state.instrument.transposition,
        "clef": state.clef.written,
        "key": state.key.concert % ENHARMONIC if state.key.ordinary and state.key.written else None,
        "dynamic": level_of(state.dynamic),
        "mute": state.muted,
        "pizzicato": state.plucked,
    }


def _states_differ(
    wanted: Callable[[Position], dict[str, object]], staff: Staff, line: _Line
) -> Iterator[Difference]:
    wrong: set[str] = set()
    for here, _, notes in line:
        theirs, ours = wanted(here), _state(staff, here)
        now = {name for name, value in theirs.items() if ours[name] != value}
        fifths = staff.held.at(here).transposition.fifths
        if any((note.sounding.tpc - fifths - note.written.tpc) % ENHARMONIC for note in notes):
            now.add("written pitch")
        yield from (
            Difference(here.measure, f"has another {name} than the score") for name in now - wrong
        )
        wrong = now


def _hidden_words(staff: Staff) -> int:
    return sum(not sign.visible and each.lasts for sign, each in staff.directions(hidden=True))


def _moved(notes: list[Note], octaves: int) -> list[Note]:
    return [replace(n, sounding=n.sounding.moved(Interval.octaves(octaves))) for n in notes]


def _keys_differ(whole: Music, theirs: Staff, ours: Staff) -> Iterator[Difference]:
    """Yield where a transposed staff's signature is neither its model's nor the music's."""
    usual, movements = usual_keys(whole), whole.movements()
    for position in sorted(
        {Position(1), *(at for s in (theirs, ours) for at, _ in s.keys.changes)}
    ):
        key, by = ours.keys.at(position), ours.held.at(position).transposition.fifths
        fair = (theirs.keys.at(position).concert, usual.at(position))
        last = next((b for _, b in movements if position.measure <= b), 0)
        # A tacet line has no changes of key.
        played = any(measure.played for measure in theirs.measures[position.measure - 1 : last])
        if (
            played
            and key.ordinary
            and all(k is None or (key.written + by - k) % ENHARMONIC for k in fair)
        ):
            yield Difference(position.measure, "has another key than the score")


def _staff_differs(
    whole: Music, theirs: Staff, ours: Staff, recipe: MadeFrom
) -> Iterator[Difference]:
    wanted, signs, player = _line_of(theirs), None, recipe.player
    if player is not None:
        shared = sharing_of(whole, recipe.instruments[0], recipe.who_plays)
        wanted = [(share.position, share.chord, share.notes) for share in shared.played(player)]
        signs = SharedSigns(theirs, shared)
    # Whoever hides a "con sord." in the score means it to be gone from the part.
    unchecked = ["mute", "pizzicato"] if _hidden_words(ours) > _hidden_words(theirs) else []
    version = version_of(whole, recipe).staves.get(theirs.number) if recipe.version else None
    if version:
        wanted = [(at, chord, _moved(notes, version.octaves.at(at))) for at, chord, notes in wanted]
        unchecked += ["clef", "key"]
        unchecked += ["mute", "pizzicato"] if version.changes_family else []

    def state(position: Position) -> dict[str, object]:
        found = _state(theirs, position)
        if signs and player is not None:
            found["dynamic"] = signs.in_force(player, "dynamic", position).value
            found["mute"] = bool(signs.in_force(player, "muted", position).value)
        if version:
            found["transposition"] = version.holdings[theirs.held.at(position)].transposition
        if whole.concert_pitch:  # The part has been put at written pitch.
            del found["key"]
        return {name: value for name, value in found.items() if name not in unchecked}

    found = _line_of(ours)
    yield from _notes_differ(wanted, found)
    yield from _states_differ(state, ours, found)
    if version:
        yield from _keys_differ(whole, theirs, ours)


def _heard(
    source: Instrument, position: Position, length: Fraction, *, last: bool
) -> Iterator[int]:
    """Yield the pitches that a cue's note may stand for. Its last may be cut short at the entry."""
    for staff in source.staves:
        kind = staff.held.at(position).type
        for chord in staff.played(position.measure):
            lasts = chord.length == length or (last and chord.length > length)
            if chord.at == position.at and lasts:
                yield chord.heard(kind.strings if kind else ()).midi


def _cue_differs(whole: Music, uncued: Music, part: Music, cue: AddCue) -> Iterator[Difference]:
    source = whole.instruments[cue.source - 1]
    measures = range(cue.first, min(cue.last + 1, len(part.bars)) + 1)
    quoted = [
        (s, Position(m, c.at), c)
        for s in part.staves
        for m in measures
        for c in s.measures[m - 1].cue
        if c.muted
    ]
    if not quoted:
        yield Difference(cue.first, "lacks its cue")
        return
    staff = quoted[0][0]
    labels = (s.text for s in staff.signs if s.measure in measures and s.text.startswith(cue.label))
    said = re.search(r"\(([\w ]+)\)$", next(labels, "")[len(cue.label) :])
    shifts = _SHIFTS.get(said[1] if said else "", (0,))
    for _, here, chord in quoted:
        heard = list(_heard(source, here, chord.length, last=chord is quoted[-1][2]))
        as_rhythm = source.unpitched or staff.held.at(here).drum is not None
        in_tune = any(chord.top.sounding.midi - 12 * octaves in heard for octaves in shifts)
        if not heard or not (as_rhythm or in_tune):
            yield Difference(here.measure, f"has a cue note that {source.name.plain} does not play")
    # The player's own change of clef may fall in a cue. The one that is made for it may not.
    own = uncued.staves[staff.number - 1].clefs
    if len({staff.clefs.at(at) for _, at, _ in quoted}) > len({own.at(at) for _, at, _ in quoted}):
        yield Difference(quoted[-1][1].measure, "changes clef inside its cue")
    yield from _accidentals_lost(staff, quoted[-1][1].measure)


def _accidentals_lost(staff: Staff, measure: int) -> Iterator[Difference]:
    """Yield the player's notes whose only accidental is that of a cue note before them."""
    cued = {note.written.step for chord in staff.measures[measure - 1].cue for note in chord.notes}
    for chord in sorted(staff.played(measure), key=lambda chord: chord.at):
        key = staff.keys.at(Position(measure, chord.at)).written
        for note in (each for each in chord.notes if each.written.step in cued):
            cued.discard(note.written.step)
            if not (note.accidental or note.tied_over or note.written.is_in(key)):
                yield Difference(
                    measure, f"leaves the accidental of its {note.written.name} to a cue"
                )


def _as_drawn(part: Draft) -> Music:
    """Read a part with its cues and tacets, and without what a person has added."""
    root, _ = part.alone()
    for added in root.xpath(f"//*[@{ADDED}]"):
        xml.remove(added)
    return Music(outline.score_of(root), concert_pitch=bool(part.number("concertPitch")))


def _out_of_step(theirs: Sequence[Staff], ours: Sequence[Staff]) -> Iterator[Difference]:
    """Yield each note of a file's own part that the score lacks. Such a part may leave some out."""
    known = {(s.position, s.midi) for staff in theirs for s in _sounds(_line_of(staff))}
    playing = {position for position, _ in known}
    for sound in (each for staff in ours for each in _sounds(_line_of(staff))):
        if sound.position in playing and (sound.position, sound.midi) not in known:
            yield Difference(sound.position.measure, f"has a note {sound.name} that is not its own")


def _differences(part: Draft) -> Iterator[Difference]:
    assert part.document.full_score is not None
    whole, read = music_of(part.document.full_score), _as_drawn(part)
    if len(read.bars) != len(whole.bars):
        return  # Its measures cannot be paired, which `missing_mark` reports.
    recipe = recipe_of(part)
    staves = [s for position in recipe.instruments for s in whole.instruments[position - 1].staves]
    if part.is_made:
        for theirs, ours in zip(staves, read.staves, strict=True):
            yield from _staff_differs(whole, theirs, ours, recipe)
    else:
        yield from _out_of_step(staves, music_of(part.document).staves)
    for cue in among(part.edits.values(), AddCue):
        yield from _cue_differs(whole, music_of(part.document), read, cue)


@dataclass(frozen=True)
class _Asked:
    """One part's audit. Only these of its edits bear on it, so a new layout needs no other."""

    edits: tuple[AddCue | AddTacet | MadeFrom, ...]

    def __call__(self, document: Document) -> list[Difference]:
        return sorted(set(_differences(Draft(document).edited(self.edits))))


def differences(part: Draft) -> list[Difference]:
    """List where a part is not true to its score, in order."""
    bearing = [e for e in part.edits.values() if isinstance(e, AddCue | AddTacet | MadeFrom)]
    if not part.document.is_part:
        return []
    return part.document.derived(_Asked(tuple(sorted(bearing, key=lambda edit: edit.slot))))


def untrue(part: Draft) -> Iterator[Remark]:
    """Report the first place at which a part is not true to its score."""
    for measure, what in differences(part)[:1]:
        message = f"In measure {part.outline.measures[measure - 1].no} {part.name} {what}."
        yield Remark("wrong_notes", "error", f"{message} Do not hand it out.", measure)


def _unserved(whole: Music, recipes: Iterable[MadeFrom]) -> Iterator[tuple[Instrument, str]]:
    players: dict[int, set[int | None]] = {}
    for recipe in recipes:
        for position in recipe.instruments:
            players.setdefault(position, set()).add(recipe.player)
    played = (each for each in whole.instruments if each not in spare_tracks(whole))
    for instrument in (each for each in played if each.leading(1, len(whole.bars))):
        served = players.get(instrument.position, set())
        if not served:
            yield instrument, instrument.name.plain
        elif None not in served and len(served) == 1:
            yield (
                instrument,
                f"the {'first' if 1 in served else 'second'} player of {instrument.name.plain}",
            )


def in_no_part(score: Score) -> Iterator[Remark]:
    """Report each player of the score whose notes no part has."""
    whole = music_of(score.full.document)
    parted = not all(part.is_a_version for part in score.parts)
    for instrument, who in _unserved(whole, map(recipe_of, score.parts)) if parted else ():
        first = next(m for m in whole.bars if instrument.sounds(m))
        message = f"No part has the notes of {who}."
        yield Remark(
            "wrong_notes",
            "error",
            message,
            first,
            None,
            instrument,
            Fix("parts_create", {"split": who != instrument.name.plain}),
        )
