import pytest

from castoff.engraving.concert.staff_size import within_the_paper
from castoff.engraving.geometry import page_geometry
from tests.support.scores import as_draft, frame, score, tune


def titled(staves):
    return as_draft(score([frame("Symphony"), *tune(12)], *[tune(12)] * (staves - 1)))


@pytest.mark.parametrize("staves", [18, 22])
def test_a_tall_score_is_shrunk_until_it_is_inside_the_margins_and_under_its_title(toy, staves):
    small = toy.run(within_the_paper(titled(staves)))
    systems = toy.engine.layout(small).systems
    assert (small.spatium < titled(staves).spatium, systems[0].page) == (True, 1)
    assert all(s.bottom <= page_geometry(small, s.page).printable.bottom + 0.5 for s in systems)


def test_a_score_that_fits_is_left_and_one_that_cannot_is_given_up(toy):
    assert toy.run(within_the_paper(titled(4))).key == titled(4).key
    assert toy.run(within_the_paper(titled(60))) is None
