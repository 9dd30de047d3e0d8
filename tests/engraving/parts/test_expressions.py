import pytest

from castoff.engraving.parts.derive import with_new_parts
from tests.support.marks import marked, text
from tests.support.notation import piece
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


@pytest.mark.parametrize(
    ("line", "tag"),
    [
        (r"\p \< c5:2 \! d5", "StaffText"),
        (r"\p c5:4 \f d5 e5:2", "StaffText"),
        (r"\p c5:4 \< d5 e5:2 | \! c5:1", "StaffText"),
        (r"\p \< c5:4 d5 e5 f5 | c5 d5 e5 f5 | \! \f c5:1", "Expression"),
        (r"\p c5:1 | c5", "Expression"),
    ],
)
def test_a_word_that_has_no_room_beside_its_dynamic_goes_under_it(line, tag):
    said = b"</Dynamic><Expression><text>espressivo</text></Expression>"
    (part,) = with_new_parts(as_score(piece({"Oboe": line}).replace(b"</Dynamic>", said, 1))).parts
    (word,) = part.document.tree().xpath("//*[text='espressivo']")
    assert (word.tag, word.findtext("placement", "below")) == (tag, "below")


def test_a_singers_word_that_has_no_room_keeps_away_from_the_lyrics():
    said = b"</Dynamic><Expression><placement>below</placement><text>dolce</text></Expression>"
    song = piece({"Alto": r"\p \< c4:4=la \! d4=la e4:2=la", "Oboe": "R"})
    part = with_new_parts(as_score(song.replace(b"</Dynamic>", said, 1))).parts[0]
    assert part.document.tree().xpath("//*[text='dolce']/placement/text()") == ["above"]


def test_long_words_that_follow_closely_do_not_step_down_the_page():
    said = b"</Dynamic><Expression><text>sempre legato</text></Expression>"
    line = r"\pp c5:2 \f d5 | \p c5:1 | R*4"
    content = piece({"Oboe": line}).replace(b"</Dynamic>", said, 2)
    (part,) = with_new_parts(as_score(content)).parts
    assert part.document.tree().xpath("//StaffText/placement/text()") == ["below", "above"]


def test_a_third_long_word_gets_its_room_from_the_notes():
    said = b"</Dynamic><Expression><text>sempre legato</text></Expression>"
    content = piece({"Oboe": r"\pp c5:4 \f d5 \p e5 \f f5 | R*4"}).replace(b"</Dynamic>", said, 3)
    tree = with_new_parts(as_score(content)).parts[0].document.tree()
    assert tree.xpath("//StaffText/placement/text()") == ["below", "above", "below"]
    assert tree.xpath("sum(//Segment/leadingSpace)") > 8
