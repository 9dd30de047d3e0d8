"""Makes a new score that sounds higher or lower, with its linked parts and its layout."""

import re
from collections.abc import Iterator
from statistics import multimode
from typing import NamedTuple

from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.music import registers
from castoff.engraving.music.pitch import ENHARMONIC, C, Interval, letter_of
from castoff.engraving.music.position import Position
from castoff.engraving.music.readers import tonic_in
from castoff.engraving.music.reading import Music, music_of
from castoff.engraving.music.repeats import playing_orders
from castoff.engraving.music.settings import (
    Wanted,
    has_no_signature,
    plainest,
    settings_of,
    usual_keys,
)
from castoff.engraving.music.version_words import naming_notes
from castoff.engraving.music.versions import has_pitches
from castoff.engraving.music.vocabulary import for_people
from castoff.engraving.rewriting.transposing import Transposer, free_the_stems, leave_out_diagrams
from castoff.engraving.score import archive, outline, roster, xml
from castoff.engraving.score.document import Document
from castoff.engraving.score.part_edits import AddCue

_MODE = re.compile(r"\s*(?:(?P<minor>(?i:minor|min\.?|moll)|m)|(?i:major|maj\.?|dur))$")
# In fifths, from a major key's tonic to that of the minor key with its signature.
# In fifths above the root: a major third, and a minor one.
_THIRDS = (4, -3)
_RELATIVE_MINOR = 3
_MOST_SHARPS = 7


class Transposed(NamedTuple):
    """A score in another key, as an .mscz."""

    zipped: bytes
    # Such as "E minor".
    before: str
    after: str
    semitones: int
    warnings: list[Caution]


def _ending(music: Music) -> tuple[int, int] | None:
    """Find the last measure that is played, and the spelling of its last bass note."""
    staves = [staff for staff in music.shown if staff.kind != "percussion"]
    for measure in reversed(next(playing_orders(music.bars, *music.movements()[0]))):
        if chords := [chord for staff in staves for chord in staff.played(measure)]:
            end = max(chord.at for chord in chords)
            last = (note for c in chords if c.end > end or c.at == end for note in c.notes)
            return measure, min(note.sounding for note in last).tpc
    return None


def _is_minor(music: Music, key: int) -> bool | None:
    """Tell the mode by the last bass note that is played. None if that does not tell."""
    if (ending := _ending(music)) is None:
        return None
    # A lead sheet's last note need not be the root of its chord.
    symbols = any(each.has_chord_symbols for staff in music.shown for each in staff.measures)
    minor = {0: False, _RELATIVE_MINOR: True}.get((ending[1] - C - key) % ENHARMONIC)
    # E flat major may end in C major, and so may C minor.
    moved = usual_keys(music).at(Position(ending[0])) not in (None, key)
    return None if symbols or (minor and moved) else minor


def _check_mode(music: Music, key: int, *, minor: bool) -> None:
    """Refuse a key for a tune that ends outside its signature's own chord, as a Dorian one does."""
    ending, tonic = _ending(music), C + key + _RELATIVE_MINOR * minor
    if ending is None or usual_keys(music).at(Position(ending[0])) not in (None, key):
        return
    if (ending[1] - tonic) % ENHARMONIC not in (0, 1, _THIRDS[minor] % ENHARMONIC):
        raise InvalidArgument(
            f"The score has the signature of {_key_name(key, minor=minor)}, but ends on "
            f"{letter_of(ending[1])}, so its key is in doubt. Send semitones."
        )


def _first_key(music: Music) -> int:
    """Give the opening key. Where only brass play, and show no signature, it is that of most."""
    if (usual := usual_keys(music).at(Position(1))) is not None:
        return usual
    own = (staff.keys.at(Position(1)) for staff in music.shown if staff.kind == "pitched")
    return next(iter(multimode(key.concert for key in own if key.ordinary)), 0)


def _key_name(key: int, *, minor: bool | None) -> str:
    if minor is None:
        return " or ".join(_key_name(key, minor=each) for each in (False, True))
    return f"{letter_of(C + key + _RELATIVE_MINOR * minor)} {'minor' if minor else 'major'}"


def _to_key(text: str, key: int, *, minor: bool | None) -> tuple[Interval, bool]:
    """Find the nearest way to a key, downward if both are as far, and say if that key is minor."""
    mode = _MODE.search(text)
    tonic = tonic_in(text[: mode.start()] if mode else text.strip())
    if tonic is None:
        raise InvalidArgument(f'{text!r:.40} is no key. Send one such as "Bb" or "F# minor".')
    major, relative = (_key_name(key, minor=each) for each in (False, True))
    if mode is None and minor is None:
        raise InvalidArgument(
            f"The score may be in {major} or {relative}. Send key as '{letter_of(tonic)} major' or "
            f"'{letter_of(tonic)} minor', whichever it is to stay, or send semitones."
        )
    if mode and minor is not None and minor != bool(mode["minor"]):
        raise InvalidArgument(
            f"The score ends in {relative if minor else major}, and transposing does not change "
            f"its mode. Send a {'minor' if minor else 'major'} key, or semitones."
        )
    minor = bool(mode["minor"] if mode else minor)
    wanted = tonic - C - _RELATIVE_MINOR * minor
    if abs(wanted) > _MOST_SHARPS:
        raise InvalidArgument(
            f"{_key_name(wanted, minor=minor)} has no key signature. Send "
            f"{_key_name(plainest(wanted), minor=minor)}."
        )
    semitones = (7 * (wanted - key) + 6) % 12 - 6
    return Interval((7 * semitones - wanted + key) // ENHARMONIC, semitones), minor


def _by_semitones(semitones: int, keys: list[int]) -> Interval:
    """Spell a distance so that the keys have the fewest sharps and flats, and rather flats."""
    each = (Interval(round(semitones * 7 / 12) + more, semitones) for more in (0, 1, -1))
    ways = [way for way in each if abs(keys[0] + way.fifths) <= _MOST_SHARPS]
    if not semitones % 12:
        return ways[0]
    return min(ways, key=lambda way: (sum(abs(key + way.fifths) for key in keys), way.fifths))


def _rewritten(document: Document, sound: Interval, left_out: set[str]) -> bytes:
    music, root = music_of(document), document.tree()
    score = outline.score_of(root)
    staves, setups = score.findall("Staff"), score.findall("Part/Staff")
    whole = music_of(document.full_score or document)
    held = roster.held_by(document) if document.is_part else range(1, len(whole.instruments) + 1)
    models = [staff for at in held for staff in whole.instruments[at - 1].staves]
    bare = {at for at, staff in enumerate(models, 1) if has_no_signature(whole, staff)}
    for read, staff, setup in zip(music.staves, staves, setups, strict=True):
        if read.kind == "percussion":
            continue
        for entry in staff.findall("Measure[multiMeasureRest]"):
            # Their signatures are those of the old key. MuseScore makes them again.
            for old in entry.findall("voice/KeySig") + entry.findall("voice/Harmony"):
                xml.remove(old)
        measures, shown = outline.measures_of(staff), music.concert_pitch
        signatures = "none" if read.number in bare else "own"
        wanted = Wanted(sound, lambda each: each.transposition, shown, signatures)
        settings = settings_of(music, read, wanted)
        Transposer(read, settings, document.outline.version, shown, shown).rewrite(measures)
        free_the_stems(measures)
        left_out.update(leave_out_diagrams(measures))
        if read.kind == "tablature" and read.shown:
            left_out.add("tablature")
            setup.append(xml.new("isStaffVisible", "0"))
    return xml.serialise(root)


def _out_of_range(music: Music, semitones: int) -> Iterator[Caution]:
    """Warn of the notes that were within a player's usual range, and are no longer."""
    for instrument in music.instruments:
        measures = set[int]()
        for staff in (each for each in instrument.staves if each.kind == "pitched" and each.shown):
            for each in registers.line_of(staff):
                kind = staff.held.at(each.position).type
                for low, high in filter(None, (kind.amateur, kind.professional) if kind else ()):
                    inside = range(low.midi, high.midi + 1)
                    pitches = (note.sounding.midi for note in each.pitched)
                    if any(midi in inside and midi + semitones not in inside for midi in pitches):
                        measures.add(music.number(each.position.measure))
        if measures:
            way = "high" if semitones > 0 else "low"
            text = f"It now goes too {way} for its usual range in bar {words.ranges(measures)}."
            yield Caution("fell_short", text, instrument.name.plain)


def _cautions(score: Score, semitones: int, left_out: set[str]) -> Iterator[Caution]:
    yield from _out_of_range(music_of(score.full.document), semitones)
    named = (f"{for_people(sign.text)[:40]!r}" for sign in naming_notes(score.full.music))
    if semitones % 12 and (texts := list(dict.fromkeys(named))[:8]):
        said = words.listing(texts)
        yield Caution("fell_short", f"These words still speak of the old key: {said}.")
    for each in music_of(score.full.document).instruments:
        if each.type and each.type.kin == "timpani" and each.name.tonic is not None:
            yield Caution("fell_short", "Its name still has the old tuning.", each.name.plain)
    if left_out:
        said = words.listing(sorted(left_out))
        yield Caution("fell_short", f"These cannot be transposed, and are left out: {said}.")
    cued = any(isinstance(edit, AddCue) for part in score.parts for edit in part.edits.values())
    if score.left_out or cued:
        yield Caution(
            "next_step",
            "The new score has no cues, nor the parts that stood alone. score_prepare makes them.",
        )


def transposed(score: Score, key: str | None, semitones: int | None) -> Transposed:
    """Transpose a version to a key, or by some semitones. Drums stay as they are."""
    if (key is None) == (semitones is None):
        raise InvalidArgument("Send either key or semitones.")
    music = music_of(score.full.document)
    for each in music.instruments:
        if not has_pitches(each) and any(s.kind == "tablature" and s.shown for s in each.staves):
            raise InvalidArgument(
                f"{each.name.plain} has only tablature, and cannot be transposed."
            )
    usual = usual_keys(music)
    keys = [_first_key(music), *(each for _, each in usual.changes if each is not None)]
    minor = _is_minor(music, keys[0])
    sound = _by_semitones(semitones or 0, keys)
    if key is not None:
        sound, minor = _to_key(key, keys[0], minor=minor)
        _check_mode(music, keys[0], minor=minor)
    if not any(sound):
        raise InvalidArgument(f"The score is in {_key_name(keys[0], minor=minor)} already.")
    files, left_out = archive.unzip(packed := score.pack()), set[str]()
    for draft in Score.of(packed).drafts:
        files[draft.document.entry] = _rewritten(draft.document, sound, left_out)
    before, after = (_key_name(keys[0] + by, minor=minor) for by in (0, sound.fifths))
    warnings = list(_cautions(score, sound.semitones, left_out))
    return Transposed(archive.zipped(files), before, after, sound.semitones, warnings)
