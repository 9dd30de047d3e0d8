from castoff.engraving.placing.settle import settle, settle_score
from castoff.engraving.score.edits import SetBreak, SetOffset
from tests.support.marks import dynamic, line, marked
from tests.support.scores import as_score, bar, score

START, END = line(measures=2)
WHOLE = as_score(score([marked(dynamic(), START), bar(), marked(END), bar()]))
MOVED = WHOLE.full.edited([SetOffset("HAIRPIN#0", 0, 4, 0), SetOffset("DYNAMIC#0", 0, 4)])


def broken(draft, measure):
    return draft.edited([SetBreak(measure, frozenset({"line"}))])


def test_a_line_that_breaks_differently_loses_its_offset_and_a_dynamic_does_not(toy):
    before, after = WHOLE.with_draft(MOVED), WHOLE.with_draft(broken(MOVED, 1))
    settled, (warning,) = toy.run(settle_score(before, after, {}))
    assert [edit.element for edit in settled.full.offsets] == ["DYNAMIC#0"]
    assert warning.text.endswith("offsets were reset: HAIRPIN#0.")


def test_a_break_elsewhere_leaves_the_offset(toy):
    after = broken(MOVED, 3)
    assert toy.run(settle(MOVED, after)) == (after, [])


def test_an_offset_that_came_with_the_break_was_meant_for_it(toy):
    after = broken(MOVED, 1)
    assert toy.run(settle(WHOLE.full, after)) == (after, [])
