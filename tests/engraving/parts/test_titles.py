import pytest

from castoff.engraving.parts.derive import with_new_parts
from tests.support.scores import as_score, bar, frame, score


def block(*frames, **tags):
    extra = "".join(f'<metaTag name="{name}">{text}</metaTag>' for name, text in tags.items())
    (part,) = with_new_parts(as_score(score([*frames, bar()], names=["Oboe"], extra=extra))).parts
    texts = part.document.tree().iterfind(".//VBox/Text")
    return [text.findtext("text") for text in texts]


def with_text(style, words):
    text = f"<Text><style>{style}</style><text>{words}</text></Text>"
    return frame("Suite").replace("</VBox>", f"{text}</VBox>")


def test_a_composer_who_is_only_in_the_properties_is_printed():
    assert block(composer="A. Smith") == ["Oboe", "A. Smith"]
    assert block(frame("Suite"), composer="A. Smith") == ["Oboe", "Suite", "A. Smith"]


def test_a_composer_who_is_printed_in_other_words_is_not_printed_again():
    found = block(with_text("subtitle", "by Anne Smith"), composer="Smith, A.")
    assert found == ["Oboe", "Suite", "by Anne Smith"]


def test_a_movements_bare_number_gets_its_name():
    numbered = with_text("subtitle", "3")
    assert block(numbered, movementTitle="Scherzo") == ["Oboe", "Suite", "3. Scherzo"]
    assert block(numbered) == ["Oboe", "Suite", "3"]


def test_the_first_movements_heading_stands_close_under_the_title():
    (part,) = with_new_parts(as_score(score([frame("Suite"), frame("I."), bar()]))).parts
    assert [each.gap for each in part.frames] == [0, 1, None]


def test_the_name_takes_one_line_and_a_named_movement_gets_one_more():
    tag = '<metaTag name="movementTitle">Scherzo</metaTag>'
    (part,) = with_new_parts(as_score(score([with_text("subtitle", "3"), bar()], extra=tag))).parts
    assert [(each.height, each.fits_text) for each in part.frames] == [(5, False), (13, False)]


def test_a_frame_stays_tall_enough_for_a_text_that_was_dragged_down():
    low = '<Text><offset x="0" y="18"/><text>II.</text></Text><boxAutoSize>0</boxAutoSize></VBox>'
    tall = frame(height=27).replace("</VBox>", low)
    (part,) = with_new_parts(as_score(score([tall, bar()], style={"spatium": 1}))).parts
    assert (part.frames[1].height, part.frames[1].fits_text) == (21, False)


@pytest.mark.parametrize("words", ["Full Score", "Conductor's score", "(Score in C)", "Partitur"])
def test_a_part_does_not_call_itself_the_score(words):
    assert block(with_text("frame", words)) == ["Oboe", "Suite"]
    assert block(with_text("subtitle", "Four Score")) == ["Oboe", "Suite", "Four Score"]


def test_a_placeholder_in_the_properties_is_no_title():
    whole = as_score(score([bar()], extra='<metaTag name="workTitle">Title</metaTag>'))
    assert whole.full.outline.title is None
