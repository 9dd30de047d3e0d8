"""Words on one staff that call on the players of another."""

import pytest

from castoff.engraving.proof.music.questions import questions
from tests.support.notation import with_parts


@pytest.mark.parametrize(("lower", "asked"), [("R", 1), ('"a 2" c4:1', 0)])
def test_a_4_is_a_question_where_the_other_horns_rest(lower, asked):
    score = with_parts({"Horns 1, 2 in F": '"a 4" c4:1', "Horns 3, 4 in F": lower})
    assert sum("Do they play too?" in each.message for each in questions(score)) == asked
