"""A mend that was made to one movement, when that movement is joined with others."""

import pytest

from castoff.engraving.concert.joining import Work
from castoff.engraving.drafts.ends import forced_ends
from castoff.engraving.drafts.version import Score
from castoff.engraving.revising.aligning import Movement, align
from castoff.engraving.revising.mends import mended_like
from castoff.engraving.score.edits import RemoveFrame, SetBreak, SetFrameSize, SetLock, SetVisible
from castoff.engraving.score.elements import elements_of
from tests.support.scores import as_score, frame, score, tune

BARS = 12
LINE = frozenset({"line"})
EMPTY = "<VBox><height>9</height></VBox>"


def movement(*opening):
    bars = tune(BARS)
    return as_score(score([*opening, *bars[:6], frame("Trio"), *bars[6:]], names=["Flute"]))


def joined_after(mend, which=1, *, opening=None, auto=(), lines=()):
    """Mend one of two movements, and give the joined score with that mend, and what was lost."""
    both = [movement(*(opening or [frame("Suite")])) for _ in range(2)]
    work = Score.of(Work(both, ["1", "2"]).zipped()).full
    before = both[which].full.edited(auto)
    span = Movement(range(BARS), range(which * BARS, (which + 1) * BARS))
    match = align(before.document, work.document, [span])
    return mended_like(before, before.edited(mend(before)), work.edited(lines), match)


def printed(draft):
    kept = {each.index for each in draft.frames}
    return [e.text for e in elements_of(draft.shown) if e.frame in kept and e.visible]


def hiding(words):
    return lambda d: [SetVisible(e.id, False) for e in elements_of(d.shown) if e.text == words]


@pytest.mark.parametrize("which", [0, 1])
def test_an_empty_frame_that_was_removed_takes_no_title_with_it(which):
    work, lost = joined_after(lambda _: [RemoveFrame(1)], which, opening=[EMPTY, frame("Suite")])
    assert (len(work.frames), lost) == (len(work.outline.frames), [])


def test_the_height_of_a_later_movements_title_block_is_not_the_works():
    work, lost = joined_after(lambda _: [SetFrameSize(1, 30)])
    assert (work.frames, len(lost)) == (work.outline.frames, 1)


def test_a_title_that_was_hidden_in_a_later_movement_leaves_the_works():
    work, lost = joined_after(hiding("Suite"))
    assert ("Suite" in printed(work), lost) == (True, [])


def test_a_heading_that_was_hidden_is_hidden_in_its_own_movement():
    work, _ = joined_after(hiding("Trio"))
    assert printed(work) == ["Suite", "Movement 1", "Trio", "Movement 2"]


def test_a_line_that_was_ended_by_hand_ends_in_its_own_movement():
    work, lost = joined_after(lambda _: [SetBreak(2, LINE)])
    assert ({2, BARS + 2} & {*forced_ends(work)}, lost) == ({BARS + 2}, [])


def test_a_new_casting_off_of_one_movement_leaves_the_others_lines_and_is_asked_about():
    work, lost = joined_after(
        lambda _: [SetLock(1, 4), SetLock(5, 6), SetLock(7, 9)],
        auto=[SetLock(1, 3), SetLock(7, 10)],
        lines=[SetBreak(3, LINE)],
    )
    assert (3 in forced_ends(work), [each.kind for each in lost]) == (True, ["casting-off"])
