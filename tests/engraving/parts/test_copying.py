import pytest

from castoff.engraving.errors import InvalidArgument
from castoff.engraving.parts.copying import Skipped, copy_layout, copy_to_parts
from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.score.edits import SetBreak, SetFrameBreak, SetLock
from tests.engraving.parts.music import busy, tacet
from tests.support.scores import as_draft, as_score, bar, note, score

LINE, PAGE = frozenset({"line"}), frozenset({"page"})
SLOW = [bar(note(65, "whole"))] * 12
BAND = with_new_parts(
    as_score(
        score(
            SLOW,
            SLOW,
            SLOW[:2] + tacet(4) + SLOW[:6],
            busy(12),
            names=["First", "Second", "Resting", "Busy"],
        )
    )
)


def copied(toy, edits, target, *, with_style=False, **style):
    whole = BAND.with_draft(BAND.draft("First").edited(edits).styled(**style))
    proposal, warnings = toy.run(copy_to_parts(whole, "First", [target], with_style=with_style))
    assert proposal.score.draft("First") is whole.draft("First")
    return proposal.score.draft(target), proposal.result[0].skipped, warnings


def test_a_desk_partner_gets_the_same_lines_pages_and_cover(toy):
    edits = [SetFrameBreak(1, PAGE), SetBreak(3, LINE), SetBreak(7, PAGE), SetLock(8, 10)]
    draft, skipped, warnings = copied(toy, edits, "Second")
    found = [(s.page, s.first, s.last) for s in toy.engine.layout(draft).systems]
    assert found == [(2, 1, 3), (2, 4, 7), (3, 8, 10), (3, 11, 12)]
    assert (draft.locks, skipped, warnings) == ({8: 10}, [], [])


def test_an_engine_without_locks_gets_line_breaks_round_them(old_toy):
    draft, _, _ = copied(old_toy, [SetLock(4, 6)], "Second")
    assert (draft.locks, old_toy.systems(draft)) == ({}, [(1, 3), (4, 6), (7, 12)])


def test_a_break_inside_the_other_parts_rest_is_skipped_and_named(toy):
    draft, skipped, _ = copied(toy, [SetBreak(4, PAGE), SetBreak(8, LINE)], "Resting")
    assert skipped == [Skipped(4, "page", "inside the multimeasure rest 3-6")]
    assert toy.systems(draft) == [(1, 8), (9, 12)]


def test_a_busier_part_that_overflows_is_warned_of(toy):
    _, _, (warning,) = copied(toy, [SetBreak(6, LINE)], "Busy")
    assert str(warning).startswith("Busy: too full for the copied systems")


@pytest.mark.parametrize("with_style", [True, False])
def test_the_style_goes_along_only_on_request(toy, with_style):
    draft, _, _ = copied(toy, [], "Second", with_style=with_style, spatium=2.1)
    assert (draft.spatium == 2.1) == with_style


def test_the_targets_own_breaks_go(toy):
    target = BAND.draft("Second").edited([SetBreak(2, PAGE), SetLock(3, 4)])
    copy = toy.run(copy_layout(BAND.draft("First"), target, with_style=False))
    assert toy.systems(copy.draft) == toy.systems(BAND.draft("First"))


def test_a_part_is_not_copied_onto_itself_or_onto_other_music(toy):
    with pytest.raises(InvalidArgument, match="from_part is among to_parts"):
        toy.run(copy_to_parts(BAND, 1, ["Second", "First"], with_style=False))
    with pytest.raises(InvalidArgument, match="has 3 measures where First has 12"):
        toy.run(copy_layout(BAND.draft(1), as_draft(score(busy(3))), with_style=False))
