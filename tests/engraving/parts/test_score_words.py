import pytest

from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.parts.score_words import for_a_part
from tests.support.notation import piece
from tests.support.scores import as_score


@pytest.mark.parametrize(
    ("words", "kept"),
    [
        ("Little Suite - Full Score", "Little Suite"),
        ("Full Score: Little Suite", "Little Suite"),
        ("for winds\nScore in C", "for winds"),
        ("Concert pitch\nfor winds", "for winds"),
        ("Suite (Score in C), Op. 3", "Suite, Op. 3"),
        ("Score in C (all instruments sound as written)", ""),
        ("Score in C. Duration: 3 minutes", "Duration: 3 minutes"),
        *((gone, "") for gone in ("Full Score (Concert)", "Score (Concert Key)", "Untransposed")),
        *((same, same) for same in ("Concert March", "Suite (in C)", "Op. 3, No. 2")),
        *(
            (same, same)
            for same in (
                "Concerto in C",
                "Settle the Score",
                "A. Smith, conductor",
                "(c) 2020 A. B., arr. C",
            )
        ),
    ],
)
def test_what_is_said_of_the_score_alone_is_left_out(words, kept):
    assert for_a_part(words) == kept


def test_a_transposed_part_does_not_say_that_it_is_at_concert_pitch():
    subtitle = b"<Text><style>subtitle</style><text>for winds\nScore in C</text></Text></VBox>"
    style = {"showFooter": 1, "oddFooterC": "Suite - Full Score"}
    content = piece({"Clarinet in Bb": "c5:1", "Cello": "c3:1"}, title="Suite", style=style)
    part = with_new_parts(as_score(content.replace(b"</VBox>", subtitle))).parts[0]
    assert part.document.tree().xpath("//VBox/Text[style='subtitle']/text/text()") == ["for winds"]
    assert part.raw_style("oddFooterC") == "Suite"
