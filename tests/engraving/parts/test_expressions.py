import pytest

from castoff.engraving.parts.derive import with_new_parts
from tests.support.marks import marked, text
from tests.support.scores import as_score, bar, score

BELOW = "<placement>below</placement>"


@pytest.mark.parametrize(
    ("words", "inside", "tag"),
    [
        ("dolce", BELOW, "Expression"),
        ("molto espressivo", BELOW, "Expression"),
        ("dolce", "", "StaffText"),
        ("pizz.", BELOW, "StaffText"),
        ("muta in A", BELOW, "StaffText"),
    ],
)
def test_words_under_the_staff_on_how_to_sound_join_the_dynamics(words, inside, tag):
    whole = as_score(score([marked(text(words, inside=inside)), bar()]))
    (part,) = with_new_parts(whole).parts
    assert [each.tag for each in part.document.tree().xpath("//*[text=$w]", w=words)] == [tag]
