from castoff.engraving.music.form import Label
from castoff.engraving.score.edits import SetBreak
from tests.engraving.parts.music import rehearsal
from tests.support.forms import DOUBLE, FINAL, hymn
from tests.support.marks import marked, text
from tests.support.scores import as_draft, bar, note, score


def form(*measures):
    return as_draft(score(list(measures))).form


def test_each_kind_of_section_is_found_at_its_first_measure():
    found = form(
        *[bar(), bar(note() * 4 + DOUBLE), bar(), marked(rehearsal("A"))],
        *[bar(properties="<startRepeat/>"), bar(properties="<endRepeat>2</endRepeat>")],
        *[bar(), marked(text("Trio")), bar(note() * 4 + FINAL), bar()],
    )
    assert found.sections == {
        1: "movement",
        3: "double barline",
        4: "rehearsal mark",
        5: "repeat",
        7: "repeat",
        8: "heading",
        10: "movement",
    }
    assert (found.marks, found.repeats) == ((Label(4, "A"),), ((5, 6),))
    assert found.movements == [(1, 9), (10, 10)]


def test_a_section_break_that_is_set_later_makes_a_movement():
    draft = as_draft(score([bar()] * 4)).edited([SetBreak(3, frozenset({"section"}))])
    assert draft.form.movements == [(1, 3), (4, 4)]


def test_a_mark_on_every_measure_numbers_them_and_divides_nothing():
    found = form(*(marked(rehearsal(str(number))) for number in range(1, 9)))
    assert (len(found.marks), found.sections) == (8, {1: "movement"})


def test_a_worksheets_texts_head_its_lines_and_a_stray_text_does_not():
    lines = [marked(text(name), breaks="line") for name in ("hits", "rims", "rolls")]
    assert [heading.text for heading in form(*lines).headings] == ["hits", "rims", "rolls"]
    assert form(lines[0], *[bar(breaks="line")] * 4).headings == ()


def test_the_lines_of_a_hymn_end_at_its_stops_and_capitals():
    poem = form(*hymn(lines=3, length=4, verses=2)).poem
    assert (poem.verses, poem.line_ends) == (2, {4, 8})
