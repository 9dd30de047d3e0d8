import pytest

from castoff.engraving.parts.derive import with_new_parts
from castoff.engraving.parts.score_words import for_a_part
from castoff.engraving.proof.music.questions import questions
from tests.support.notation import piece
from tests.support.scores import as_score


@pytest.mark.parametrize(
    ("words", "kept"),
    [
        ("Little Suite - Full Score", "Little Suite"),
        ("Score - Concert Pitch", ""),
        ("Partitur (klingend)", ""),
        ("Condensed Score in C", ""),
        ("Partition", ""),
        ("Full Conductor", ""),
        ("Partita", "Partita"),
        ("Conductor Score in Concert Pitch", ""),
        ("Symphony No. 1: Full Score", "Symphony No. 1"),
        ("for winds\nScore in C", "for winds"),
        ("Suite, Op. 3 (Score in C)", "Suite, Op. 3"),
        ("Score in C (all instruments sound as written)", ""),
        ("Score in C. All instruments are notated as they sound.", ""),
        *((gone, "") for gone in ("Full Score (Concert)", "Score (Concert Key)", "Untransposed")),
        *((same, same) for same in ("Concert March", "Suite (in C)", "Op. 3, No. 2")),
        *(
            (same, same)
            for same in (
                "Concerto in C",
                "Score in C\nAll instruments are at their true pitch",
                "Conductor:\nJohn Miller",
                "Edited from the Composer's Full Score",
                "John Smith\nConductor",
                "Full Score - Real pitches",
                "Score\n(sounds as written)",
                "Score in C, except the piccolo",
                "Score in C\nexcept the piccolo",
                "For the ossia, see the full score",
                "Harmonics (sounding pitch)",
                "Concert Key - F major",
                "Jane Doe - Conductor",
                "Score in C (with the usual octave transpositions)",
                "Harmonics sound as written, not an octave lower.",
                "Tune the lowest string to D (sounding pitch).",
                "Concert key: E-flat major",
                "Chorale No. 3: Concert Key",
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


def test_a_sentence_on_concert_pitch_stays_and_is_a_question_where_the_part_is_transposed():
    said = b"<Text><style>subtitle</style><text>Everything is at concert pitch</text></Text></VBox>"
    content = piece({"Clarinet in Bb": "c5:1", "Cello": "c3:1"}, title="Suite")
    (asked,) = questions(with_new_parts(as_score(content.replace(b"</VBox>", said))))
    assert asked.message.startswith("Clarinet in Bb: the first page says")


@pytest.mark.parametrize(
    ("header", "goes"),
    [("Arr. B. Jones", True), ("Licensed to A. Band", True), ("Suite", False), ("Page $p", False)],
)
def test_what_only_the_header_says_goes_to_the_foot(header, goes):
    content = piece({"Oboe": "c5:1"}, title="Suite", style={"showHeader": 1, "oddHeaderL": header})
    assert (header in with_new_parts(as_score(content)).parts[0].raw_style("oddFooterC")) == goes


def test_words_over_the_first_bar_that_put_a_transposed_part_in_c_are_a_question():
    made = with_new_parts(as_score(piece({"Clarinet in Bb": '"Score in C" c5:1', "Cello": "c3:1"})))
    assert ["for the score alone" in each.message for each in questions(made)].count(True) == 1


def test_a_credit_beside_the_page_number_goes_to_the_foot_without_it():
    style = {"showHeader": 1, "oddHeaderL": "arr. J. Doe - page $P of $n", "oddFooterC": ""}
    part = with_new_parts(as_score(piece({"Oboe": "c5:1"}, style=style))).parts[0]
    assert part.raw_style("oddFooterC") == "arr. J. Doe"


@pytest.mark.parametrize("foot", ["Conductor $p", "$:workTitle: Score"])
def test_a_footer_that_only_names_the_score_is_left_out(foot):
    content = piece({"Oboe": "c5:1"}, title="Suite", style={"showFooter": 1, "oddFooterL": foot})
    assert not with_new_parts(as_score(content)).parts[0].raw_style("oddFooterL")


@pytest.mark.parametrize(
    "words",
    [
        b"Full Score in C, 2nd edition",
        b"Fanfare Full Score",
        b"Op. 3\nScore - Real pitches",
        b"Score<br/>(as it sounds)",
    ],
)
def test_a_line_on_the_score_that_stays_is_a_question_for_every_part(words):
    said = b"<Text><style>poet</style><text>%s</text></Text></VBox>" % words
    content = piece({"Flute": "c5:1", "Cello": "c3:1"}, title="Suite")
    (asked,) = questions(with_new_parts(as_score(content.replace(b"</VBox>", said))))
    assert asked.message.startswith("Flute, Cello: the first page says")


def test_a_header_that_puts_the_score_in_c_is_a_question():
    style = {"showHeader": 1, "oddHeaderC": "Score in C - rev. 2021"}
    content = piece({"Clarinet in Bb": "c5:1", "Cello": "c3:1"}, title="Suite", style=style)
    (asked,) = questions(with_new_parts(as_score(content)))
    assert "'Score in C - rev. 2021'" in asked.message


def test_what_stands_under_the_scores_name_in_its_corner_stays():
    said = (
        b"<Text><style>instrument_excerpt</style><text>Full Score\nDuration: 3</text></Text></VBox>"
    )
    content = piece({"Oboe": "c5:1"}, title="Suite").replace(b"</VBox>", said)
    root = with_new_parts(as_score(content)).parts[0].document.tree()
    assert root.xpath("//Text[style='frame']/text/text()") == ["Full Score\nDuration: 3"]


@pytest.mark.parametrize(
    "foot",
    [
        "Air - Full Score - Page $p",
        "Conductor - rev. 2024",
        "Full Score rev. 2024",
        "Score page $p",
    ],
)
def test_a_footer_that_names_the_score_among_other_words_is_a_question(foot):
    content = piece({"Oboe": "c5:1"}, title="Air", style={"showFooter": 1, "oddFooterL": foot})
    (asked,) = questions(with_new_parts(as_score(content)))
    assert foot in asked.message


def test_a_dedication_in_the_style_of_a_parts_name_stays():
    said = b"<Text><style>instrument_excerpt</style><text>for Anna, on her birthday</text></Text>"
    content = piece({"Oboe": "c5:1"}, title="Air").replace(b"</VBox>", said + b"</VBox>")
    root = with_new_parts(as_score(content)).parts[0].document.tree()
    assert root.xpath("//Text[style='frame']/text/text()") == ["for Anna, on her birthday"]
