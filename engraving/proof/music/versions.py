"""Finds what is doubtful in a version: a crook, a chord, or what a substitute cannot play."""

from collections.abc import Iterator, Sequence

from castoff.engraving import words
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.music import registers
from castoff.engraving.music.catalogue import WINDS
from castoff.engraving.music.reading import Music, music_of
from castoff.engraving.music.registers import Played
from castoff.engraving.music.signs import Sign
from castoff.engraving.music.version_words import typed_chords, unmade_changes
from castoff.engraving.music.versions import version_of
from castoff.engraving.parts.lineup import recipe_of
from castoff.engraving.proof.findings import Severity
from castoff.engraving.proof.music.remarks import Remark, bars

_ONE_NOTE_AT_A_TIME = (*WINDS, "voice")


def _question(music: Music, part: Draft, found: Sequence[Played], what: str, ask: str) -> Remark:
    numbers = sorted({music.number(each.position.measure) for each in found})
    message = f"{part.name}, bar {words.ranges(numbers)}: {what}. {ask} If so, accept this."
    first, instrument = found[0].position, music.instruments[recipe_of(part).instruments[0] - 1]
    subject = f"{part.name} {what}"
    return Remark("out_of_range", "question", message, *first, instrument, subject=subject)


def _of_a_version(music: Music, part: Draft) -> Iterator[Remark]:
    version = version_of(music, recipe_of(part))
    staff, kind = version.main, version.holding.type
    if not staff.bounds:
        return
    octaves = staff.octaves
    out = [e for e in staff.line if registers.out_of(staff.bounds, [e], octaves.at(e.position))]
    if out:
        low, high = (bound.name for bound in staff.bounds)
        what = f"some notes lie outside the usual range, which sounds from {low} to {high}"
        if version.holding.any_octave:  # How it sounds depends on who reads it.
            up = version.holding.transposition.inverse
            low, high = (bound.moved(up).name for bound in staff.bounds)
            what = f"some notes lie outside the usual range, which is written from {low} to {high}"
        yield _question(music, part, out, what, "Can the player reach them?")
    if not (version.is_substitute and kind):
        return
    touched = [e for e in staff.line if any(n.head.startswith("diamond") for n in e.notes)]
    chords = [e for e in staff.line if e.pitched[1:] and kind.family in _ONE_NOTE_AT_A_TIME]
    if touched:
        what = "these are harmonics, written for another instrument's strings"
        yield _question(music, part, touched, what, "Will the player be told what to sound?")
    if chords := [each for each in chords if each not in touched]:
        what = "there are chords, and one player has only one note"
        yield _question(music, part, chords, what, "Will the player choose one?")


def _in_another_key(
    music: Music, part: Draft, sign: Sign, severity: Severity, what: str, subject: str
) -> Remark:
    """Remark on a text of the score that does not agree with a version's key."""
    message, about = f"{part.name}, {bars(music, sign.measure)}: {what}", f"{part.name} {subject}"
    owner = music.owner(sign.staff)
    return Remark("wrong_transposition", severity, message, *sign.position, owner, subject=about)


def _of_crooks(music: Music, part: Draft) -> Iterator[Remark]:
    for planned in version_of(music, recipe_of(part)).staves.values():
        for sign in () if planned.is_unchanged else unmade_changes(planned.staff):
            what = (
                f"the score says {sign.text[:40]!r}, but has no change of instrument there, so the "
                "notes were written as MuseScore plays them. Does the score play back right? If "
                "not, add the change in MuseScore."
            )
            yield _in_another_key(music, part, sign, "question", what, "crook")


def _of_typed_chords(music: Music, part: Draft) -> Iterator[Remark]:
    """Report the chords that are mere text among chord symbols, and so keep their old key."""
    for planned in version_of(music, recipe_of(part)).staves.values():
        moved = any(setting.notes for setting in planned.settings.values)
        among_symbols = moved and part.outline.has_chord_symbols
        typed = typed_chords(planned.staff) if among_symbols else ()
        for sign in {(each.measure, each.text): each for each in typed}.values():
            what = (
                f"{sign.text[:40]!r} is typed as text, so it is still in the old key. Enter it as "
                "a chord symbol in MuseScore, or accept this if it is no chord."
            )
            yield _in_another_key(music, part, sign, "error", what, sign.text)


def substitutes(score: Score) -> Iterator[Remark]:
    """Yield the questions about a score's versions for other instruments."""
    music = music_of(score.full.document)
    for part in (each for each in score.parts if each.is_a_version):
        yield from _of_crooks(music, part)
        yield from _of_typed_chords(music, part)
        yield from _of_a_version(music, part)
