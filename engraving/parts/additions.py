"""What `add` asks for: rehearsal letters for everyone, and cautionary accidentals in the parts."""

from collections.abc import Collection, Mapping
from typing import Literal

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.music.cautionaries import doubtful_notes
from castoff.engraving.parts.added_marks import with_marks
from castoff.engraving.parts.letters import letters_for
from castoff.engraving.parts.wanted_marks import Wanted
from castoff.engraving.rewriting import new_marks
from castoff.engraving.score.edits import AddMark

Addition = Literal["letters", "cautionaries"]


def with_letters(score: Score, earlier: Mapping[int, str]) -> Score:
    """Give each long movement that has no rehearsal marks its letters, in the score and parts."""
    every = (each for letters in letters_for(score.full, earlier) for each in letters)
    wanted = [Wanted("rehearsal", measure, text=letter) for measure, letter in every]
    return with_marks(score, None, wanted) if wanted else score


def with_cautionaries(draft: Draft) -> Draft:
    """Give an accidental in brackets to each note that was altered in the bar before."""
    music = draft.music
    found = (
        each
        for instrument in music.instruments
        for staff in instrument.audible
        for each in doubtful_notes(music, staff)
    )
    return draft.edited(
        AddMark(
            each.position.measure,
            str(each.position.at),
            new_marks.cautionary(each.note.sounding),
            each.staff.number,
        )
        for each in found
    )


def with_additions(
    score: Score, asked: Collection[str], letters: Mapping[int, str], *, with_parts: bool
) -> Score:
    """Add what is asked for. Where there are no parts, the score is what the players read.

    `letters` are those of an earlier printing, by their measures.
    """
    if "letters" in asked:
        score = with_letters(score, letters)
    if "cautionaries" in asked:
        for draft in score.parts if with_parts else [score.full]:
            score = score.with_draft(with_cautionaries(draft))
    return score
