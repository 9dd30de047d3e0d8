"""Finds what a good edition has: a title, a first tempo, cautionary accidentals and letters."""

import re
from collections.abc import Iterator

from castoff.engraving import words
from castoff.engraving.drafts.ends import forced_ends
from castoff.engraving.music import markings
from castoff.engraving.music.cautionaries import doubtful_notes
from castoff.engraving.music.pitch import letter_of
from castoff.engraving.music.position import Position
from castoff.engraving.music.tracks import has_a_tracks_name
from castoff.engraving.parts.letters import letters_for
from castoff.engraving.proof.findings import Fix, Severity
from castoff.engraving.proof.music.desk import Copy
from castoff.engraving.proof.music.remarks import Remark, at_a_place, bars
from castoff.engraving.score.credits import ROLES, credits_in
from castoff.engraving.score.edits import Credit
from castoff.engraving.score.outline import PLACEHOLDERS

_KIND = "missing_text"
_AN_ENSEMBLE = 3


def _setting(role: Credit, text: str) -> Fix:
    return Fix("score_titles", {role: text})


def _credits(copy: Copy) -> Iterator[Remark]:
    texts = markings.opening_texts(copy.music)
    printed = {ROLES[s.style]: s.text for s in reversed(texts) if s.style in ROLES}
    printed |= {role: text for role, text in credits_in(copy.draft.edits.values()).items() if text}
    unnamed = [sign for sign in texts if sign.style not in (*ROLES, "instrument_excerpt")]
    tags = copy.draft.shown.outline.meta
    known: dict[Credit, tuple[str, ...]] = {
        "title": (tags.get("workTitle", ""), tags.get("movementTitle", ""), copy.file_name),
        "composer": (tags.get("composer", ""),),
    }
    guesses = {
        role: next((words.one_line(text) for text in own if text and text not in PLACEHOLDERS), "")
        for role, own in known.items()
    }
    for role, text in printed.items():
        if text in PLACEHOLDERS:
            guess = guesses.get(role, "")
            cure = f"makes it {guess[:60]!r}" if guess else "takes it off"
            said = f"The {role} is still the template's {text!r}. The fix {cure}."
            yield Remark(_KIND, "warning", said, fix=_setting(role, guess), subject=role)
    for role, guess in guesses.items():
        # A text of no style, or a header, may be doing the job.
        if role not in printed and not unnamed:
            cure = f"The fix prints {guess[:60]!r}." if guess else "Give it with score_titles."
            # The parts that castoff makes print a title that the tags have.
            nowhere = not printed and copy.draft.outline.title in (None, *PLACEHOLDERS)
            severity: Severity = "warning" if role == "title" and nowhere else "note"
            fix = _setting(role, guess) if guess else None
            yield Remark(
                _KIND, severity, f"No {role} is printed on the score. {cure}", fix=fix, subject=role
            )


def _first_tempo(copy: Copy) -> Iterator[Remark]:
    music = copy.music
    opening = [s for staff in music.staves for s in markings.texts(staff) if s.measure <= 2]
    headed = any(markings.is_tempo(sign) for sign in markings.opening_texts(music))
    # Any words of the system's, or over the top staff, may be a tempo in a language unknown here.
    if not headed and not any(markings.is_tempo(s) or markings.may_head(s) for s in opening):
        said = "there is no tempo at the start. Add one with marks_add."
        yield at_a_place(music, _KIND, "note", None, Position(1), said, None, "tempo")


def _names(copy: Copy) -> Iterator[Remark]:
    tracks = [each for each in copy.players if has_a_tracks_name(each)]
    for each in tracks:
        name = each.name.plain[:60]
        said = f"{name!r} is the name of a track, and will head its part. "
        if each.type:
            plain = re.sub(r"\b0(?=\d)", "", f"{each.type.name} {' '.join(each.name.numbers)}")
            said += f"Should it be {plain.strip()!r}? "
        else:
            said += "castoff cannot tell its instrument, so its range is not checked. "
        said += "Rename it in MuseScore, or its part with parts_edit."
        yield Remark(_KIND, "warning", said, instrument=each, subject="name")


def missing_text(copy: Copy) -> Iterator[Remark]:
    """Report a title, composer, first tempo or instrument's name that nobody has filled in."""
    for find in (_credits, _first_tempo, _names):
        yield from find(copy)


def cautionary(copy: Copy) -> Iterator[Remark]:
    """Report each note that could do with an accidental in brackets."""
    music, starts = copy.music, {end + 1 for end in forced_ends(copy.draft)}
    for instrument in copy.players:
        for staff in instrument.audible:
            for _, here, note, before in doubtful_notes(music, staff, starts):
                said = f"{note.written.name} is tied over from the line before, with no accidental."
                if before:
                    said = (
                        f"{note.written.name} follows the {letter_of(before.tpc)} of "
                        f"{bars(music, here.measure - 1)}. A cautionary accidental would help."
                    )
                fix = copy.adding("cautionary", here, staff.number, note.written.name)
                subject = note.written.name
                yield at_a_place(music, "cautionary", "note", instrument, here, said, fix, subject)


def no_letters(copy: Copy) -> Iterator[Remark]:
    """Report each long movement for an ensemble that has no rehearsal marks."""
    for letters in letters_for(copy.draft, {}) if len(copy.players) >= _AN_ENSEMBLE else ():
        first, last = copy.movement(letters[0][0])
        marks = [copy.mark("rehearsal", Position(m), None, letter) for m, letter in letters]
        said = (
            f"there are no rehearsal marks. The fix puts {words.count(len(marks), 'letter')} at "
            "sections and entries, in the score and every part."
        )
        fix, here = Fix("marks_add", {"marks": marks}), Position(first)
        yield at_a_place(copy.music, "no_letters", "note", None, here, said, fix, last=last)
