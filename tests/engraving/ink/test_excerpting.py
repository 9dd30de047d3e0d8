"""An excerpt keeps what its pages need, under the ids and numbers of the whole."""

from castoff.engraving.ink import excerpting
from castoff.engraving.ink.colours import coloured
from castoff.engraving.layout import Box, System
from castoff.engraving.score import outline
from castoff.engraving.score.edits import SetOffset
from tests.support.driver import Driver
from tests.support.marks import dynamic, line, marked
from tests.support.scores import as_draft, bar, frame, lyric, measure_repeat, note, score

CLEF = "<Clef><concertClefType>F</concertClefType></Clef>"


def pages(**special):
    """Eight pages of three measures, with some replaced: `m5=...`."""
    return [special.get(f"m{n}") or bar(breaks="" if n % 3 else "page") for n in range(1, 25)]


def cut(measures, *wanted):
    draft, driver = as_draft(score(measures)), Driver()
    return excerpting.of_pages(draft, driver.engine.layout(draft), wanted), driver


def test_a_page_keeps_its_number_and_its_measures_theirs():
    excerpt, driver = cut(pages(), 5)
    assert excerpt.excerpt.measures == {1, 12, 13, 14, 15, 16}
    assert [(s.first, s.last) for s in driver.engine.layout(excerpt).on_page(5)] == [(13, 15)]
    top = excerpt.alone()[0].find("Score/Staff")
    assert [measure.no for measure in outline.read_measures(top)] == [1, 12, 13, 14, 15, 16]


def test_the_last_clef_and_the_whole_of_a_passing_line_are_kept():
    start, end = line(measures=9)
    excerpt, _ = cut(pages(m5=marked(CLEF), m11=marked(start), m20=marked(end)), 5)
    assert excerpt.excerpt.measures == {1, 5, *range(11, 21)}


def test_a_line_or_a_hyphen_that_leads_out_of_the_excerpt_is_cut():
    start, end = line(measures=4)
    word = note(inside=lyric("la").replace("<text>", "<syllabic>begin</syllabic><text>"))
    sung = {"m1": bar(word * 4), "m2": bar(note(inside=lyric("la")) * 4)}
    excerpt, _ = cut(pages(m16=marked(start), m20=marked(end), **sung), 5)
    assert excerpt.alone()[0].xpath("//Spanner | //syllabic") == []


def test_a_frame_keeps_the_pages_on_both_its_sides_whole():
    measures = pages()
    measures.insert(12, frame("Trio"))
    excerpt, _ = cut(measures, 5)
    assert excerpt.excerpt.measures == {1, *range(9, 17)}
    assert excerpt.alone()[0].findtext(".//VBox/Text/text") == "Trio"


def test_a_mark_has_the_colour_and_offset_that_it_has_in_the_whole():
    excerpt, _ = cut(pages(m5=marked(dynamic()), m14=marked(dynamic())), 5)
    moved = coloured(excerpt.edited([SetOffset("DYNAMIC#0", 0, 9), SetOffset("DYNAMIC#1", 0, 7)]))
    (mark,) = moved.alone()[0].iter("Dynamic")
    assert (mark.find("color").get("b"), mark.find("offset").get("y")) == ("2", "7")
    assert not mark.attrib


def test_an_excerpt_cuts_no_repeat_sign_in_two():
    draft = as_draft(score([bar(), bar(), *measure_repeat(2), bar(breaks="line"), bar(), bar()]))
    system = System(1, 0, 4, (Box(5, 5, 0, 10),))
    assert {3, 4} <= excerpting.measures_for(draft, [system])
