"""Adds marks that a person asks for to the score, and to each part that should have them."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Literal, NamedTuple

from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.errors import InvalidArgument
from castoff.engraving.music.directions import directions_in
from castoff.engraving.music.instructions import instructions_of
from castoff.engraving.music.pitch import Pitch
from castoff.engraving.music.players import figures_of
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import Instrument, music_of
from castoff.engraving.music.registers import line_of
from castoff.engraving.music.signs import Sign, sign_of
from castoff.engraving.music.silence import clock_of
from castoff.engraving.music.staff import LEVELS, Staff
from castoff.engraving.music.vocabulary import for_people
from castoff.engraving.parts import lineup, missing_marks
from castoff.engraving.plan import Plan, Proposal
from castoff.engraving.rewriting import new_marks
from castoff.engraving.score import elements, xml
from castoff.engraving.score.edits import AddMark, SetVisible, is_added

MarkKind = Literal["text", "dynamic", "tempo", "rehearsal", "fermata", "cautionary"]


class Wanted(NamedTuple):
    """One mark, as it is asked for. With no staff it is for everyone."""

    kind: MarkKind
    measure: int
    staff: str | int | None = None
    beat: float = 1
    text: str | None = None
    editorial: bool = False


def _next_sound(instrument: Instrument, here: Position) -> Fraction | None:
    """Find the first time in a measure, from here on, at which an instrument sounds."""
    chords = (chord for staff in instrument.staves for chord in staff.played(here.measure))
    return min((max(chord.at, here.at) for chord in chords if chord.end > here.at), default=None)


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
    if wanted.kind == "dynamic":
        here = music.position(wanted.measure, wanted.beat)
        playing = [i.staves[0] for i in music.instruments if _next_sound(i, here) is not None]
        return playing or music.shown[:1]
    said = directions_in(wanted.text or "") if wanted.kind == "text" else ()
    if music.instruments[1:] and any(d.plucked is not None or d.technique for d in said):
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
        return new_marks.tempo(said, clock_of(draft.music).rate(here), editorial=editorial)
    for_all = wanted.staff is None and not draft.document.is_part
    tag = (
        "RehearsalMark" if wanted.kind == "rehearsal" else "SystemText" if for_all else "StaffText"
    )
    return new_marks.words(tag, said, editorial=editorial)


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
        return {"dynamic"} if sign.subtype in LEVELS else set()
    return {"rehearsal mark"} if sign.tag == "RehearsalMark" else set()


def _has(draft: Draft, mark: AddMark) -> bool:
    """Whether a staff has such a mark there already. One that says otherwise refuses it."""
    own, here = draft.music.staves[mark.staff - 1], Position(mark.measure, Fraction(mark.at))
    new = sign_of(xml.parse(mark.markup.encode()), mark.staff, here)
    every = (*own.signs, *own.nuances)
    there = [s for s in every if s.visible and (s.position, s.tag) == (here, new.tag)]
    said = new.subtype if new.tag == "Dynamic" else new.text
    for sign in there:
        if new.tag == "Fermata" or said == (sign.subtype if new.tag == "Dynamic" else sign.text):
            return True
    for sign in there:
        for what in sorted(_tells(sign) & _tells(new)):
            theirs = sign.subtype if new.tag == "Dynamic" else for_people(sign.text)
            raise InvalidArgument(
                f"Measure {mark.measure} has the {what} {theirs!r:.40} there already. First hide "
                "it with element_set, in the score and its parts, or undo it if it was added."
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
        sounds = _next_sound(music.owner(staff.number), here)
        for_all = wanted.kind == "dynamic" and wanted.staff is None and sounds is not None
        number = 1 if wanted.kind in ("tempo", "rehearsal") else staff.number
        mark = AddMark(measure, str(sounds if for_all else at), markup, number)
        if wanted.kind == "cautionary" or not _has(draft, mark):
            yield mark


def _at_the_entry(
    part: Draft, theirs: Staff, own: Staff, mark: AddMark
) -> Iterator[AddMark | SetVisible]:
    """Give one player of a shared staff a dynamic that came while they rested, when they enter."""
    since = Position(mark.measure, Fraction(mark.at))
    entry = next((each.position for each in line_of(own) if each.position >= since), None)
    levels = [s for s in theirs.nuances if s.visible and _tells(s) == {"dynamic"}]
    if entry is None or any(since < sign.position <= entry for sign in levels):
        return
    # The part may restate the dynamic that held before.
    signs = [s for s in own.nuances if (s.tag, s.measure) == ("Dynamic", entry.measure)]
    every = elements.elements_of(part.shown)
    place = (elements.KINDS["Dynamic"], own.number, entry.measure)
    named = [each for each in every if (each.kind, each.staff, each.measure) == place]
    for element, sign in zip(named, signs, strict=False):
        if sign.position == entry and _tells(sign):
            yield SetVisible(element.id, visible=False)
    yield AddMark(entry.measure, str(entry.at), mark.markup, own.number)


def _own_marks(
    full: Draft, part: Draft, marks: Sequence[AddMark]
) -> Iterator[AddMark | SetVisible]:
    """Restate the score's marks that are on this part's staves."""
    assert part.document.full_score is not None
    whole, music = music_of(part.document.full_score), music_of(part.document)
    recipe = lineup.recipe_of(part)
    staves = [
        s.number for position in recipe.instruments for s in whole.instruments[position - 1].staves
    ]
    for mark in marks:
        if mark.staff in staves[: len(music.staves)] and mark.markup.startswith(
            ("<Dyn", "<Staff", "<Acc", "<Fer")
        ):
            own = music.staves[staves.index(mark.staff)]
            lasts = mark.markup.startswith("<Staff")
            if recipe.player is None or lasts or own.played(mark.measure):
                yield AddMark(mark.measure, mark.at, mark.markup, own.number)
            elif _tells(sign_of(xml.parse(mark.markup.encode()), 1, Position(mark.measure))):
                yield from _at_the_entry(part, full.music.staves[mark.staff - 1], own, mark)


def has_mark(part: Draft, mark: AddMark) -> bool:
    """Whether a part was written with a mark, or has no such staff for it."""
    staves = music_of(part.document).staves
    if mark.staff > len(staves):
        return True
    here = Position(mark.measure, Fraction(mark.at))
    added = sign_of(xml.parse(mark.markup.encode()), mark.staff, here)
    there = (*staves[mark.staff - 1].signs, *staves[mark.staff - 1].nuances)
    wanted = (here, added.tag, added.text, added.subtype)
    return any((sign.position, sign.tag, sign.text, sign.subtype) == wanted for sign in there)


def passed_on(full: Draft, part: Draft, marks: Sequence[AddMark]) -> Draft:
    """Give a part those of the score's new marks that it should have."""
    if part.measure_count != full.measure_count:
        return part
    part, measures = part.edited(_own_marks(full, part, marks)), {mark.measure for mark in marks}
    there = [each for each in instructions_of(full.music).certain if each.sign.measure in measures]
    standings = [
        each
        for each in (missing_marks.compare(part.music, there) if there else [])
        if is_added(each.instruction.sign.markup.decode()) or each.instruction.kind == "fermata"
    ]
    return part.edited(edit for each in standings for edit in (*each.marks, *each.splits))


def with_marks(score: Score, part: str | int | None, wanted: Sequence[Wanted]) -> Score:
    """Add marks to one part, or to the score and its parts."""
    draft = score.draft(part)
    marks = [edit for each in wanted for edit in edits_for(draft, each)]
    score = score.with_draft(draft.edited(marks))
    for each in score.parts if marks else ():
        if part is None:
            score = score.with_draft(passed_on(score.full, each, marks))
        elif each.is_a_version and lineup.recipe_of(each).model == lineup.recipe_of(draft).reader:
            score = score.with_draft(each.edited(m for m in marks if not has_mark(each, m)))
    return score


def add_marks(
    score: Score, part: str | int | None, wanted: Sequence[Wanted]
) -> Plan[tuple[Proposal[None], list[Caution]]]:
    """`with_marks` as an edit."""
    yield from ()
    did = (
        f"added {words.listing(f'{w.text or w.kind!s:.30} in measure {w.measure}' for w in wanted)}"
    )
    return Proposal(with_marks(score, part, wanted), did, None), []
