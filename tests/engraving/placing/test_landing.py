from dataclasses import replace

import pytest

from castoff.engraving.placing.landing import Landing
from castoff.engraving.placing.offsets import Aim
from tests.support.marks import dynamic, marked
from tests.support.scores import as_draft, score

DRAFT = as_draft(score([marked(dynamic(at=(0, 3)))]))


@pytest.fixture
def mark(toy):
    return toy.marks(DRAFT)["DYNAMIC#0"]


def drawn(mark, dx, dy):
    return {mark.id: replace(mark, rect=mark.rect.moved(dx, dy))}


def test_a_miss_is_added_to_the_offset_until_the_mark_lands(mark):
    landing = Landing(DRAFT, [Aim(mark, 0, 2)], corrections=3)
    assert landing.edits[0].y == 5
    assert landing.correct(drawn(mark, 0, 1.5))
    assert landing.edits[0].y == 5.5
    assert not landing.correct(drawn(mark, 0, 2))
    assert landing.helped


def test_it_gives_up_on_a_mark_that_comes_no_nearer(mark):
    landing = Landing(DRAFT, [Aim(mark, 0, 2)], corrections=3)
    assert [landing.correct(drawn(mark, 0, 0)) for _ in range(2)] == [True, False]
    assert not landing.helped


def test_it_makes_no_more_corrections_than_it_is_allowed(mark):
    landing = Landing(DRAFT, [Aim(mark, 0, 2)], corrections=1)
    assert [landing.correct(drawn(mark, 0, dy)) for dy in (0.5, 1)] == [True, False]


def test_a_mark_that_follows_its_note_sideways_is_not_pulled_back(mark):
    landing = Landing(DRAFT, [Aim(mark, 0, 2)], corrections=3, drifting=["DYNAMIC"])
    assert not landing.correct(drawn(mark, 4, 2))
    assert landing.edits[0].x == 0
