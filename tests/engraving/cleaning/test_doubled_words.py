import pytest

from castoff.engraving.cleaning.doubles import doubled_words
from tests.support.marks import dynamic, marked, text
from tests.support.scores import as_draft, score

FURTHER = '<offset x="9" y="-1"/>'


@pytest.mark.parametrize(
    ("marks", "hidden"),
    [
        ((text("dolce"), text("dolce")), 1),
        ((text("open"), text("open", inside=FURTHER)), 0),
        ((text("+"), text("+")), 0),
        ((dynamic("pp"), dynamic("ff"), dynamic("pp")), 0),
    ],
)
def test_only_words_that_stand_in_one_place_are_doubles(marks, hidden):
    assert len(doubled_words(as_draft(score([marked(*marks)])))) == hidden
