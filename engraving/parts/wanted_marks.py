"""Turns a mark that a person asks for into the edits of one document, or refuses it."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple

from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.music.directions import directions_in
from castoff.engraving.music.pitch import Pitch
from castoff.engraving.music.players import figures_of
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Instrument, Music, music_of
from castoff.engraving.music.signs import Sign, sign_of
from castoff.engraving.music.silence import clock_of
from castoff.engraving.music.speeds import rate_by_words
from castoff.engraving.music.staff import LEVELS, Staff
from castoff.engraving.music.vocabulary import for_people
from castoff.engraving.parts import lineup
from castoff.engraving.rewriting import new_marks
from castoff.engraving.score import xml
from castoff.engraving.score.edits import AddMark

MarkKind = Literal["text", "dynamic", "tempo", "rehearsal", "fermata", "cautionary"]


class Wanted(NamedTuple):
    """One mark, as it is asked for. With no staff it is for everyone."""

    kind: MarkKind
    measure: int
    staff: str | int | None = None
    beat: float = 1
    text: str | None = None
    editorial: bool = False


def _next_sound(instrument: Instrument, here: Position) -> Position | None:
    """Find the first time, from here on, at which an instrument sounds."""
    for measure in range(here.measure, len(instrument.staves[0].measures) + 1):
        since = here.at if measure == here.measure else Fraction()
        chords = (chord for staff in instrument.staves for chord in staff.played(measure))
        if starts := [max(chord.at, since) for chord in chords if chord.end > since]:
            return Position(measure, min(starts))
    return None


def sign_for(mark: AddMark) -> Sign:
    """Read a mark that is to be added as the sign that it will be."""
    here = Position(mark.measure, Fraction(mark.at))
    return sign_of(xml.parse(mark.markup.encode()), mark.staff, here)


def is_a_level(sign: Sign) -> bool:
    return sign.visible and sign.tag == "Dynamic" and sign.subtype in LEVELS


def _unmarked(music: Music, here: Position) -> Iterator[tuple[Instrument, Position]]:
    """Yield where each instrument sounds from here on, unless it gets a dynamic on the way."""
    last = next(last for _, last in music.movements() if last >= here.measure)
    for instrument in music.instruments:
        at = _next_sound(instrument, here)
        levels = (s.position for staff in instrument.staves for s in staff.nuances if is_a_level(s))
        if at and at.measure <= last and (at == here or not any(here <= p <= at for p in levels)):
            yield instrument, at


def _for_everyone(draft: Draft, markup: str, here: Position) -> Iterator[AddMark]:
    """Give a dynamic to whoever plays, and a lasting one to those who come in in that measure."""
    lasts = is_a_level(sign_for(AddMark(here.measure, str(here.at), markup)))
    for instrument, at in _unmarked(draft.music, here):
        if at == here or (lasts and at.measure == here.measure):
            yield AddMark(at.measure, str(at.at), markup, instrument.staves[0].number)


def cautions_for(draft: Draft, wanted: Sequence[Wanted]) -> Iterator[Caution]:
    """Ask about those who rest through a dynamic for everyone, and have none at their entry."""
    music = draft.music
    for each in (w for w in wanted if w.kind == "dynamic" and w.staff is None and w.text in LEVELS):
        later = _unmarked(music, music.position(each.measure, each.beat))
        entries = [
            f"{i.name.plain} in {at.measure}" for i, at in later if at.measure > each.measure
        ]
        if entries:
            yield Caution(
                "next_step",
                f"The {each.text} of measure {each.measure} went to those who play there. These "
                f"come in later with no dynamic: {words.listing(entries)}. Should they have it?",
            )


def _staves(draft: Draft, wanted: Wanted) -> list[Staff]:
    """Find the staves that a mark goes on. A name means its instrument's first."""
    music = music_of(draft.document)
    if isinstance(wanted.staff, str):
        return [music.instruments[lineup.position_of(draft.document, wanted.staff) - 1].staves[0]]
    if wanted.staff is not None:
        if not 1 <= wanted.staff <= len(music.staves):
            raise InvalidArgument(
                f"There is no staff {wanted.staff}. Send 1 to {len(music.staves)}."
            )
        return [music.staves[wanted.staff - 1]]
    said = directions_in(wanted.text or "") if wanted.kind == "text" else ()
    if music.instruments[1:] and any(
        d.plucked is not None or d.muted is not None or d.technique for d in said
    ):
        raise InvalidArgument(f"{wanted.text!r:.40} tells one player how to play. Send its staff.")
    return music.shown if wanted.kind in ("fermata", "cautionary") else [music.staves[0]]


def _named_note(draft: Draft, wanted: Wanted, here: Position) -> Pitch | None:
    """Find the sound of the note that a cautionary's text names as it is written, such as "F4"."""
    if not wanted.text:
        return None
    chords = (c for s in _staves(draft, wanted) for c in s.played(here.measure) if c.at == here.at)
    notes = {note.written.name: note.sounding for chord in chords for note in chord.notes}
    name = wanted.text[:1].upper() + wanted.text[1:].replace("#", "♯").replace("b", "♭")
    if notes and name not in notes:
        raise InvalidArgument(
            f"No {wanted.text!r:.20} is written there. Send {words.listing(notes)}, or no text."
        )
    return notes.get(name)


def _markup(draft: Draft, wanted: Wanted, here: Position) -> str:
    said, editorial = words.one_line(wanted.text or ""), wanted.editorial
    if wanted.kind == "fermata":
        return new_marks.fermata()
    if wanted.kind == "cautionary":
        return new_marks.cautionary(_named_note(draft, wanted, here), editorial=editorial)
    if not said:
        raise InvalidArgument(f"A {wanted.kind} mark needs text.")
    if wanted.kind == "dynamic":
        if not new_marks.DYNAMIC.fullmatch(said):
            raise InvalidArgument(
                f"{said!r:.60} is no dynamic. Send such as p, mf or sfz, or kind text."
            )
        return new_marks.dynamic(said, editorial=editorial)
    if wanted.kind == "tempo":
        rate = rate_by_words(draft.music, said, here.measure) or clock_of(draft.music).rate(here)
        return new_marks.tempo(said, rate, editorial=editorial)
    for_all = wanted.staff is None and not draft.document.is_part
    tag = (
        "RehearsalMark" if wanted.kind == "rehearsal" else "SystemText" if for_all else "StaffText"
    )
    sung = draft.music.owner(_staves(draft, wanted)[0].number).family == "voice"
    return new_marks.words(tag, said, editorial=editorial, sung=sung)


def _at_a_note(staff: Staff, wanted: Wanted, here: Position) -> Fraction | None:
    """Find where a fermata or an accidental goes on a staff. None if it has no place there."""
    events = [e for e in staff.measures[here.measure - 1].events if e.length and e.visible]
    if wanted.kind == "cautionary":
        return here.at if any(e.notes and e.at == here.at for e in events) else None
    return max((e.at for e in events if e.at <= here.at), default=here.at)


def _tells(sign: Sign) -> set[str]:
    """Name what a mark settles, so that no other may settle it otherwise at the same place."""
    if sign.tag == "Tempo":
        said, figure, _ = for_people(sign.text).partition("=")
        # The last word before the figure names its note.
        named = said.split()[: -1 if figure else None]
        return {what for what, so in (("tempo", named), ("metronome mark", figure)) if so}
    if sign.tag == "Dynamic":
        return {"dynamic"} if is_a_level(sign) else set()
    if sign.tag == "StaffText":
        told = [each for each in directions_in(sign.text) if not each.whose]
        plucked = {"direction" for each in told if each.plucked is not None}
        return plucked | {"mute" for each in told if each.muted is not None}
    return {"rehearsal mark"} if sign.tag == "RehearsalMark" else set()


def is_there(draft: Draft, mark: AddMark) -> bool:
    """Whether a staff has such a mark there already. One that says otherwise refuses it."""
    own, new = draft.music.staves[mark.staff - 1], sign_for(mark)
    every = (*own.signs, *own.nuances)
    there = [s for s in every if s.visible and (s.position, s.tag) == (new.position, new.tag)]
    said = new.subtype if new.tag == "Dynamic" else new.text
    for sign in there:
        if new.tag == "Fermata" or said == (sign.subtype if new.tag == "Dynamic" else sign.text):
            return True
    for sign in there:
        for what in sorted(_tells(sign) & _tells(new)):
            theirs = sign.subtype if new.tag == "Dynamic" else for_people(sign.text)
            raise InvalidArgument(
                f"Measure {mark.measure} of {draft.name or 'the score'} has the {what} "
                f"{theirs!r:.40} there already. First hide it with element_set, in the score and "
                "in each part, or undo it if it was added."
            )
    return False


def edits_for(draft: Draft, wanted: Wanted) -> Iterator[AddMark]:
    """Write one mark into the full score or a part, or refuse it."""
    music, (measure, _) = (
        music_of(draft.document),
        draft.check_measures(wanted.measure, wanted.measure),
    )
    here = music.position(measure, wanted.beat)
    if not 0 <= here.at < music.lengths[measure - 1]:
        last = music.beat(Position(measure, music.lengths[measure - 1]))
        raise InvalidArgument(
            f"Measure {measure} has no beat {wanted.beat:g}. Send 1 to under {last:g}."
        )
    staves, markup = _staves(draft, wanted), _markup(draft, wanted, here)
    if wanted.kind == "dynamic" and wanted.staff is None:
        if not (marks := list(_for_everyone(draft, markup, here))):
            raise InvalidArgument(f"Nobody plays in measure {measure} from beat {wanted.beat:g}.")
        yield from (mark for mark in marks if not is_there(draft, mark))
        return
    who = wanted.kind == "text" and any(
        d.whose or d.plays for d in directions_in(wanted.text or "")
    )
    shared = len(figures_of(music, music.owner(staves[0].number).position)) == 2
    if who and wanted.staff is not None and shared:
        raise InvalidArgument(
            "Say who plays with parts_assign. To tell one player something, send their part."
        )
    on_notes = wanted.kind in ("fermata", "cautionary")
    places = {s: _at_a_note(s, wanted, here) if on_notes else here.at for s in staves}
    if all(at is None for at in places.values()):
        raise InvalidArgument(f"No note starts on beat {wanted.beat:g} of measure {measure}.")
    for staff, at in places.items():
        if at is None:
            continue
        number = 1 if wanted.kind in ("tempo", "rehearsal") else staff.number
        mark = AddMark(measure, str(at), markup, number)
        if wanted.kind == "cautionary" or not is_there(draft, mark):
            yield mark
