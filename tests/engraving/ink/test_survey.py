"""From a document, through its coloured copy, back to its marks."""

from castoff.engraving.ink.colours import coloured
from castoff.engraving.ink.survey import BATCH, read_into, unmatched
from castoff.engraving.plan import Together, ask
from castoff.engraving.score.edits import SetStyle
from tests.support.marks import dynamic, line, marked, text
from tests.support.scores import as_draft, bar, frame, lyric, note, score


def test_each_mark_is_found_with_its_own_staff_measure_and_side(toy):
    singer = [frame(), bar(), bar(text() + note(inside=lyric("la")) + note() * 3)]
    marks = toy.marks(as_draft(score(singer, [marked(dynamic()), bar()])))
    assert {n: (m.staff and m.staff.number, m.measure, m.below) for n, m in marks.items()} == {
        "TEXT#0": (None, 1, False),
        "STAFF_TEXT#0": (1, 2, False),
        "LYRICS#0": (1, 2, True),
        "DYNAMIC#0": (2, 1, True),
    }


def test_a_lines_segments_are_counted_on_over_the_page(toy):
    start, end = line(measures=3)
    draft = as_draft(score([marked(start, breaks="line"), bar(breaks="page"), bar(), marked(end)]))
    found = [(mark.id, mark.page, mark.measure) for mark in toy.marks(draft).values()]
    assert found == [("HAIRPIN#0.0", 1, 1), ("HAIRPIN#0.1", 1, 2), ("HAIRPIN#0.2", 2, 3)]


def test_the_users_own_colours_are_not_taken_for_ids(toy):
    blue = {"r": "0", "g": "0", "b": "1", "a": "255"}
    words = text(inside='<color r="0" g="0" b="1" a="255"/>')
    draft = as_draft(score([marked(dynamic()), marked(words)]))
    assert toy.marks(draft)["DYNAMIC#0"].rect.width < 3
    tinted = draft.edited([SetStyle("lyricsOddColor", blue)])
    assert coloured(tinted).raw_style("lyricsOddColor")["b"] == "0"


def test_what_the_engine_left_out_is_named_but_not_what_is_hidden(toy):
    unknown_to_the_toy = text("R", tag="Sticking")
    hidden = text(inside="<visible>0</visible>")
    draft = as_draft(score([frame(), marked(dynamic(), hidden, unknown_to_the_toy)]))
    lost = unmatched(draft, toy.engine.layout(draft), [toy.engine.sheet(draft, 1)])
    assert [element.id for element in lost] == ["STICKING#0"]


def test_a_long_score_is_read_in_order_with_word_of_progress(toy):
    pages = range(1, BATCH + 3)
    draft = as_draft(score([bar(note(65, "whole"), breaks="page")] * len(pages)))
    sheets = {}
    toy.run(ask(Together(read_into(sheets, draft, pages))))
    assert [sheet.page for sheet in sheets.values()] == list(pages)
    assert toy.said == ["Read page 1-7", "Read page 8-14"]
