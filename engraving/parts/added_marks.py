"""Adds marks that a person asks for to the score, and to each part that should have them."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial

from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.music.directions import directions_in
from castoff.engraving.music.instructions import instructions_of
from castoff.engraving.music.position import Position
from castoff.engraving.music.reading import music_of
from castoff.engraving.music.registers import line_of
from castoff.engraving.music.signs import Sign
from castoff.engraving.music.staff import Staff
from castoff.engraving.music.version_words import is_foreign, without
from castoff.engraving.music.versions import version_of
from castoff.engraving.parts import lineup, missing_marks
from castoff.engraving.parts.wanted_marks import (
    Wanted,
    cautions_for,
    edits_for,
    is_a_level,
    is_there,
    sign_for,
)
from castoff.engraving.plan import Plan, Proposal
from castoff.engraving.score import elements
from castoff.engraving.score.edits import AddMark, SetVisible, is_added


def _at_the_entry(
    part: Draft, theirs: Staff, own: Staff, mark: AddMark
) -> Iterator[AddMark | SetVisible]:
    """Give one player of a shared staff a dynamic that came while they rested, when they enter."""
    since = Position(mark.measure, Fraction(mark.at))
    entry = next((each.position for each in line_of(own) if each.position >= since), None)
    levels = filter(is_a_level, theirs.nuances)
    if entry is None or any(since < sign.position <= entry for sign in levels):
        return
    # The part may restate the dynamic that held before.
    signs = [s for s in own.nuances if (s.tag, s.measure) == ("Dynamic", entry.measure)]
    every = elements.elements_of(part.shown)
    place = (elements.KINDS["Dynamic"], own.number, entry.measure)
    named = [each for each in every if (each.kind, each.staff, each.measure) == place]
    for element, sign in zip(named, signs, strict=False):
        if sign.position == entry and is_a_level(sign):
            yield SetVisible(element.id, visible=False)
    yield AddMark(entry.measure, str(entry.at), mark.markup, own.number)


def _concerns(theirs: Staff, own: Staff, sign: Sign) -> bool:
    """Whether a mark on a shared staff is for one player: it lasts, or is not the other's."""
    chords = own.played(sign.measure)
    if sign.tag == "StaffText":
        lasts = any(each.lasts for each in directions_in(sign.text))
        others, ours = (any(c.end > sign.at for c in s.played(sign.measure)) for s in (theirs, own))
        return lasts or ours or not others
    sounding = any(chord.at <= sign.at < chord.end for chord in chords)
    return sounding or (sign.tag == "Fermata" and bool(chords))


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
            theirs, own = full.music.staves[mark.staff - 1], music.staves[staves.index(mark.staff)]
            sign = sign_for(mark)
            held = any(chord.at < sign.at < chord.end for chord in own.played(mark.measure))
            if recipe.player is not None and is_a_level(sign) and not held:
                yield from _at_the_entry(part, theirs, own, mark)
            elif (recipe.player is None or _concerns(theirs, own, sign)) and _suits(part, mark):
                yield AddMark(mark.measure, mark.at, mark.markup, own.number)


def _suits(part: Draft, mark: AddMark) -> bool:
    """Whether a part's reader can obey any of a mark. A clarinettist has no use for arco."""
    if not part.is_a_version or not mark.markup.startswith("<Staff"):
        return True
    assert part.document.full_score is not None
    planned = version_of(music_of(part.document.full_score), lineup.recipe_of(part)).main
    text, foreign = sign_for(mark).text, partial(is_foreign, planned)
    return not any(map(foreign, directions_in(text))) or bool(without(text, foreign))


def has_mark(part: Draft, mark: AddMark) -> bool:
    """Whether a part was written with a mark, or has no staff or no use for it."""
    staves = music_of(part.document).staves
    if mark.staff > len(staves) or not _suits(part, mark):
        return True
    added = sign_for(mark)
    there = (*staves[mark.staff - 1].signs, *staves[mark.staff - 1].nuances)
    wanted = (added.position, added.tag, added.text, added.subtype)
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


def _check_parts(score: Score, wanted: Sequence[Wanted]) -> None:
    """Refuse a mark for the score that one of its parts would contradict."""
    marks = [edit for each in wanted for edit in edits_for(score.full, each)]
    for part in (each for each in score.parts if each.measure_count == score.full.measure_count):
        own = list(_own_marks(score.full, part, marks))
        cleared = part.edited(each for each in own if isinstance(each, SetVisible))
        for_all = (mark for mark in marks if mark.markup.startswith(("<Tempo", "<Rehearsal")))
        for mark in (*for_all, *(each for each in own if isinstance(each, AddMark))):
            is_there(cleared, mark)


def add_marks(
    score: Score, part: str | int | None, wanted: Sequence[Wanted]
) -> Plan[tuple[Proposal[None], list[Caution]]]:
    """`with_marks` as an edit."""
    yield from ()
    if part is None:
        _check_parts(score, wanted)
    did = (
        f"added {words.listing(f'{w.text or w.kind!s:.30} in measure {w.measure}' for w in wanted)}"
    )
    marked = with_marks(score, part, wanted)
    return Proposal(marked, did, None), list(cautions_for(marked.draft(part), wanted))
