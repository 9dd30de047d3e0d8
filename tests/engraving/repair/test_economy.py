"""A repair asks the engine only for what it cannot know already."""

import pytest

from castoff.engraving.ink.survey import ReadPages
from castoff.engraving.proof.page.earlier_evidence import recalled
from castoff.engraving.proof.proofreading import proofread
from castoff.engraving.repair.patching import redrawn
from castoff.engraving.score.edits import SetBreak, SetSpacer, SetStretch
from castoff.engraving.style.profiles import default_profile
from tests.engraving.proof.faulty import solo
from tests.support.marks import dynamic, marked


def paged(count):
    """A page for each measure, and a collision on each."""
    return solo(*[marked(dynamic("f", at=(0, -0.5)), breaks="page")] * count)


def evidence_of(toy, draft):
    return toy.run(proofread(draft, default_profile(draft))).evidence


def seen(sheet):
    return sheet.setting, {name: (mark.page, mark.rect) for name, mark in sheet.marks.items()}


def test_a_stretch_is_confirmed_by_drawing_its_page_alone(toy):
    known = evidence_of(toy, paged(6))
    wider = known.draft.edited([SetStretch(4, 1.2)])
    (question,) = next(redrawn(known, wider)).questions
    assert question == ReadPages(wider, [4], like=known.draft)
    after = toy.run(redrawn(known, wider))
    assert (after.layout, after.laid_out) == (toy.engine.layout(wider), known.draft)
    assert set(known.fullness) - set(after.fullness) == {4}


@pytest.mark.parametrize("edit", [SetSpacer(2, 500), SetBreak(3, frozenset())])
def test_an_edit_that_moves_music_to_another_page_needs_the_whole(toy, edit):
    known = evidence_of(toy, paged(4).edited([SetBreak(1, frozenset({"line"}))]))
    assert toy.run(redrawn(known, known.draft.edited([edit]))) is None


@pytest.mark.parametrize(("joined", "kept"), [((2, 3), [1, 3, 4, 5, 6, 7]), ((2,), [1])])
def test_a_page_that_only_has_another_number_is_not_drawn_again(toy, joined, kept):
    """Unless it has changed sides, which changes its margins and its header."""
    known = evidence_of(toy, paged(9))
    shorter = known.draft.edited(SetBreak(measure, frozenset()) for measure in joined)
    sheets, _ = recalled(known, shorter, toy.engine.layout(shorter))
    assert [sheet.page for sheet in sheets] == kept
    assert [seen(sheet) for sheet in sheets] == [seen(toy.engine.sheet(shorter, p)) for p in kept]
